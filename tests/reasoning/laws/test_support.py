"""Support helps: facts and reasons take the reference's place, and the signs move them."""

from random import Random

import pytest

from kbedit.language.syntax.statements import Subject
from kbedit.reasoning.reasoner import Reasoner
from tests.oracle.checks import atom, parse
from tests.oracle.claims import wilson

SLACK = 1e-9
each_kind = pytest.mark.parametrize(
    "head", ["ill(?x)", "dx(?x, A)"], ids=["yes or no", "attribute"]
)


def belief(head, *lines):
    statements = parse(["goal dx(?x, {A, B, C})", *lines])
    return Reasoner([*statements, Subject("Ann")]).belief(atom(head.replace("?x", "Ann")))


def support_for(random, head, strength):
    """Return a fact, or for a one-sided strength perhaps a reason whose premise is certain."""
    if random.random() < 0.5 or not strength.endswith(" 1]"):
        return [f"{head.replace('?x', 'Ann')} {strength}"]
    return [f"test(?x) -> {head} {strength}", "test(Ann)"]


def signs(random, head, count):
    """Return signs with any counts, some of them in doubt."""
    lines = []
    for n in range(count):
        trials = random.choice([5, 40, 500])
        lines.append(f"s{n}(?x) -> {head} {random.randint(0, trials)} of {trials}")
        lines.append(f"s{n}(Ann) {random.choice(['', '', '[0.6, 1]'])}")
    return lines


@each_kind
def test_with_precise_rates_a_fact_is_the_prior_of_bayes_rule(head):
    for seed in range(60):
        random = Random(seed)
        prevalence, hits, false_alarms, prior = (random.randint(1, 99) / 100 for _ in range(4))

        def posterior(before, hits=hits, false_alarms=false_alarms):
            return before * hits / (before * hits + (1 - before) * false_alarms)

        lines = [
            f"base {head} [{prevalence}]",
            f"sign(?x) -> {head} [{posterior(prevalence):.14f}]",
        ]
        found = belief(head, *lines, "sign(Ann)", f"{head.replace('?x', 'Ann')} [{prior}]")
        assert found.range == pytest.approx((posterior(prior),) * 2, abs=1e-7), lines


@each_kind
def test_signs_above_the_reference_never_lower_what_support_gives(head):
    raised = 0
    for seed in range(80):
        random = Random(seed)
        usual, low = random.randint(1, 300), random.randint(1, 90) / 100
        strength = random.choice([f"[{low}, 1]", f"[{low}, {low + 0.05:.2f}]"])
        lines = [f"base {head} {usual} of 1000", *support_for(random, head, strength)]
        before = belief(head, *lines)
        for n in range(random.randint(1, 3)):
            successes = random.randint(1, 60)
            if wilson(successes, 60, 3.8415)[0] > wilson(usual, 1000, 3.8415)[1]:
                doubt = random.choice(["", "", "[0.5, 1]"])
                lines += [f"s{n}(?x) -> {head} {successes} of 60", f"s{n}(Ann) {doubt}"]
        after = belief(head, *lines)
        assert after.low >= before.low - SLACK and after.high >= before.high - SLACK, lines
        raised += after.low > before.low + 0.01
    assert raised > 40


@each_kind
def test_a_reason_never_moves_a_belief_the_wrong_way(head):
    moved = 0
    for seed in range(120):
        random = Random(seed)
        lines = [f"base {head} {random.randint(1, 999)} of 1000"]
        lines += signs(random, head, random.randint(0, 3))
        if random.random() < 0.3:
            lines.append(f"{head.replace('?x', 'Ann')} [{random.randint(1, 99) / 100}, 1]")
        denial, doubt = random.choice(["", "not "]), random.choice(["", "[0.7, 1]"])
        reason = [f"r(?x) -> {denial}{head} [{random.randint(1, 99) / 100}, 1]", f"r(Ann) {doubt}"]
        before, after = belief(head, *lines), belief(head, *lines, *reason)
        changes = [
            (b - a) * (-1 if denial else 1) for a, b in zip(before.range, after.range, strict=True)
        ]
        assert min(changes) > -SLACK, lines + reason
        moved += max(changes) > 0.01
    assert moved > 60


@each_kind
def test_with_no_sign_support_keeps_its_range_unless_the_reference_is_stronger(head):
    for seed in range(40):
        random = Random(seed)
        usual, own = random.randint(1, 90) / 100, random.randint(1, 90) / 100
        base = f"base {head} [{usual}, {usual + 0.05:.2f}]"
        found = belief(head, base, *support_for(random, head, f"[{own}, 1]"))
        assert found.range == pytest.approx((max(own, usual), 1))
        found = belief(head, base, f"{head.replace('?x', 'Ann')} [{own}, {own + 0.05:.2f}]")
        assert found.range == pytest.approx((own, own + 0.05))


def test_a_class_that_a_reason_lies_within_does_not_move_it():
    lines = [
        "base ill(?x) [0.1]",
        "old(?x) -> ill(?x) [0.5]",
        "old(?x) & pale(?x) -> ill(?x) [0.75]",
    ]
    lines += ["old(?x) & test(?x) -> ill(?x) [0.8, 1]", "old(Ann)", "test(Ann)"]
    assert belief("ill(?x)", *lines).range == pytest.approx((0.8, 1))
    # Among the old, pallor triples the odds: from 4 to 12.
    assert belief("ill(?x)", *lines, "pale(Ann)").range == pytest.approx((12 / 13, 1))


def test_a_clash_of_reasons_is_still_shown_when_a_sign_moves_it():
    lines = ["base ill(?x) [0.5]", "pale(?x) -> ill(?x) [0.75]", "pale(Ann)", "a(Ann)", "b(Ann)"]
    found = belief("ill(?x)", *lines, "a(?x) -> ill(?x) [0.9, 1]", "b(?x) -> not ill(?x) [0.9, 1]")
    assert found.conflict == pytest.approx(0.81)
    assert found.range == pytest.approx((27 / 37, 30 / 39))  # odds of 9:10 and 10:9, tripled


def test_many_doubtful_instances_of_a_reason_are_weighed_exactly():
    lines = ["base ill(?x) [0.001]", "pale(?x) -> ill(?x) [0.001]", "pale(Ann)"]
    lines += ["met(?x, ?y) -> ill(?x) [0.1, 1]", *(f"met(Ann, P{n}) [0.5, 1]" for n in range(30))]
    found = belief("ill(?x)", *lines)
    assert (found.status, found.low) == ("exact", pytest.approx(1 - 0.95**30, abs=1e-9))


def test_with_no_reference_above_it_a_reason_meets_the_rates_by_dempsters_rule():
    lines = [
        "bird(?x) -> ill(?x) [0.9]",
        "odd(?x) -> not ill(?x) [0.5, 1]",
        "bird(Ann)",
        "odd(Ann)",
    ]
    assert belief("ill(?x)", *lines).range == pytest.approx((0.45 / 0.55,) * 2)


def test_a_small_change_in_a_fact_gets_past_c1_though_the_fact_is_pooled():
    lines = ["set c1 = 0.2", "base ill(?x) [0.1]", "ill(Ann) [0.5, 1]"]
    reasoner = Reasoner([*parse(lines), Subject("Ann")])
    reasoner.beliefs()
    reasoner.update(parse(lines[2:]), parse(["ill(Ann) [0.55, 1]"]))
    assert reasoner.belief(atom("ill(Ann)")).range == pytest.approx((0.55, 1))


def test_an_otherwise_rate_is_a_reference_above_the_reasons():
    text = """
        otherwise flu(?p) [0.1]
        swab(?p) -> flu(?p) [0.8, 1]
        cough(?p) -> flu(?p) [0.25]
        swab(Al)
        cough(Al)
    """
    # The cough triples the odds, from 4 to 12.
    assert Reasoner(parse(text)).belief(atom("flu(Al)")).range == pytest.approx((12 / 13, 1))
