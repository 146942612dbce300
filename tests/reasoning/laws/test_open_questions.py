"""Law 6: no belief falls back to a rate that no answer could give. Every answer is tried."""

from itertools import product
from random import Random
from statistics import NormalDist

import pytest

from kbedit.language.syntax.terms import Literal
from kbedit.reasoning.reasoner import Reasoner
from tests.oracle.checks import atom, parse
from tests.oracle.claims import wilson

Z_SQUARED = NormalDist().inv_cdf(0.975) ** 2
DECLARATIONS = """
term chest(?p, {clear, dull, wheeze})
term age(?p, 0 to 120)
score signs(?p) {
  1: a(?p)
  1: b(?p)
  1: c(?p)
}
"""
ANSWERS = dict.fromkeys("abc", (True, False))
ANSWERS |= {"chest": ("clear", "dull", "wheeze"), "age": (30, 70)}
WORLDS = [dict(zip(ANSWERS, each, strict=True)) for each in product(*ANSWERS.values())]


def premise(name, answer):
    if name == "age":
        return f"age(?p, ?y) & ?y {'<' if answer < 50 else '>='} 50"
    return f"chest(?p, {answer})" if name == "chest" else f"{'not ' * (not answer)}{name}(?p)"


def tree(random, path=()):
    """Yield the premises of each leaf of a decision tree, with the worlds that reach it."""
    left = [name for name in ANSWERS if name not in dict(path)]
    if len(path) > 2 or (path and random.random() < 0.4):
        worlds = [w for w in WORLDS if all(w[name] == answer for name, answer in path)]
        yield " & ".join(premise(*step) for step in path), worlds
        return
    name = random.choice(left)
    for answer in ANSWERS[name]:
        yield from tree(random, (*path, (name, answer)))


def totals(random):
    for low, high in random.choice([[(0, 0), (1, 1), (2, 2), (3, 3)], [(0, 0), (1, 2), (3, 3)]]):
        worlds = [w for w in WORLDS if low <= w["a"] + w["b"] + w["c"] <= high]
        yield f"signs(?p) >= {low} & signs(?p) <= {high}", worlds


def findings(random):
    """Return some facts, and the worlds that they leave possible."""
    truth, facts, worlds = random.choice(WORLDS), ["not a(Bo)"], WORLDS
    for name in (name for name in ANSWERS if random.random() < 0.45):
        if name == "chest" and random.random() < 0.6:
            other = random.choice([each for each in ANSWERS[name] if each != truth[name]])
            facts.append(f"not chest(Al, {other})")
            worlds = [world for world in worlds if world[name] != other]
        else:
            fact = f"age(?p, {truth[name]})" if name == "age" else premise(name, truth[name])
            facts.append(fact.replace("?p", "Al"))
            worlds = [world for world in worlds if world[name] == truth[name]]
    return facts, worlds


@pytest.mark.parametrize("is_attribute", [False, pytest.param(True, marks=pytest.mark.sweep)])
@pytest.mark.parametrize("classes", [tree, totals])
def test_the_cover_replaces_a_general_rate_that_is_outside_it_or_partly_ruled_out(
    classes, is_attribute
):
    replaced = stood = 0
    for seed in range(60):
        random = Random(seed)
        leaves = [(*leaf, random.randint(100, 3900)) for leaf in classes(random)]
        usual = random.choice([20, 150, 500, 850])
        lines = ["base {} " + f"{usual} of 1000", "seen(?p) -> {} 0 of 0"]
        lines += [f"{premises} -> {{}} {count} of 4000" for premises, _, count in leaves]
        head = "dx(?p, flu)" if is_attribute else "dx(?p)"
        text = "\n".join(line.format(head) for line in lines)
        reasoner = Reasoner(parse(DECLARATIONS + "term dx(?p, {flu, no})\n" * is_attribute + text))
        goal, general = atom(head.replace("?p", "Al")), wilson(usual, 1000, Z_SQUARED)
        for _ in range(8):
            facts, worlds = findings(random)
            counts = [count for _, own, count in leaves if any(w in own for w in worlds)]
            low = wilson(min(counts), 4000, Z_SQUARED)[0]
            high = wilson(max(counts), 4000, Z_SQUARED)[1]
            is_replaced = len(counts) < len(leaves) or not low <= sum(general) / 2 <= high
            replaced += is_replaced and len(counts) > 1
            stood += not is_replaced
            reasoner.open_case(parse(["seen(Al)", *facts]))
            expected = pytest.approx((low, high) if is_replaced else general)
            assert reasoner.belief(goal).range == expected, (text, facts)
            assert reasoner.ask(Literal(goal))[0].belief.range == expected
    assert min(replaced, stood) > 20


CHEST = """
    term chest(?p, {clear, dull, wheeze})
    usual: base flu(?p) 300 of 900
    chest(?p, clear) -> flu(?p) 0 of 300
    chest(?p, dull) -> flu(?p) 140 of 300
    chest(?p, wheeze) -> flu(?p) 160 of 300
"""
USUAL = wilson(300, 900, Z_SQUARED)
DULL_OR_WHEEZE = wilson(140, 300, Z_SQUARED)[0], wilson(160, 300, Z_SQUARED)[1]


def flu(reasoner):
    return reasoner.belief(atom("flu(Al)")).range


@pytest.mark.parametrize(
    "doubt",
    ["not chest(Al, clear) [0.6, 1]", "rattle(Al) [0.6, 1]\nrattle(?p) -> not chest(?p, clear)"],
)
def test_a_value_that_may_be_ruled_out_mixes_the_two_answers(doubt):
    expected = [0.6 * a + 0.4 * b for a, b in zip(DULL_OR_WHEEZE, USUAL, strict=True)]
    assert flu(Reasoner(parse(CHEST + doubt))) == pytest.approx(expected)


def test_a_rate_that_averages_over_an_answer_which_is_ruled_out_gives_way():
    text = """
        term chest(?p, {clear, dull, wheeze})
        base flu(?p) 250 of 1000
        chest(?p, dull) -> flu(?p) 150 of 200
        chest(?p, wheeze) -> flu(?p) 60 of 200
        not chest(Al, dull)
    """
    low, high = flu(Reasoner(parse(text)))
    assert low < (250 - 150) / (1000 - 200) < high < 0.4


def test_a_rest_that_is_stretched_to_the_general_rate_does_not_keep_it_standing():
    text = """
        term chest(?p, {clear, dull, wheeze})
        base flu(?p) 100 of 1000
        chest(?p, clear) -> flu(?p) 10 of 800
        chest(?p, dull) -> flu(?p) 50 of 100
        not chest(Al, clear)
    """
    # The table leaves 40 of 100 with a wheeze, so either answer gives far more than 10%.
    expected = wilson(100, 1000, Z_SQUARED)[0], wilson(50, 100, Z_SQUARED)[1]
    assert flu(Reasoner(parse(text))) == pytest.approx(expected)


@pytest.mark.parametrize(
    ("purpose", "case", "expected"),
    [
        ("input", "not chest(Al, clear)", (0.4, 0.5)),
        ("input", "not chest(Al, wheeze)", (0.0125, 0.5)),
        ("input", "chest(Al, wheeze)", (0.4, 0.4)),
        ("term", "not chest(Al, clear)", (0.4, 0.4)),  # nothing can conclude a dull one
    ],
)
def test_otherwise_is_the_class_of_the_answers_that_have_no_rule(purpose, case, expected):
    text = f"""
        {purpose} chest(?p, {{clear, dull, wheeze}})
        base flu(?p) [0.1]
        chest(?p, clear) -> flu(?p) [0.0125]
        chest(?p, dull) -> flu(?p) [0.5]
        otherwise flu(?p) [0.4]
        {case}
    """
    assert flu(Reasoner(parse(text))) == pytest.approx(expected)


def test_an_open_class_is_weighed_beside_other_signs():
    cough = "cough(?p) -> flu(?p) 150 of 250\ncough(Al)\n"
    written = f"sign(?p) -> flu(?p) [{DULL_OR_WHEEZE[0]}, {DULL_OR_WHEEZE[1]}]\nsign(Al)"
    found = flu(Reasoner(parse(CHEST + cough + "not chest(Al, clear)")))
    assert found == pytest.approx(flu(Reasoner(parse(CHEST + cough + written))))


def test_trials_can_take_the_general_rate_out_of_the_cover_and_back():
    text = "usual: base flu(?p) 50 of 100\nseen(Al)\nseen(?p) -> flu(?p) 0 of 0\n"
    reasoner = Reasoner(parse(text + "a(?p) -> flu(?p) 40 of 100\nnot a(?p) -> flu(?p) 60 of 100"))
    trials = parse(["trial usual failure"] * 400)
    assert flu(reasoner) == pytest.approx(wilson(50, 100, Z_SQUARED))
    reasoner.update([], trials)
    cover = wilson(40, 100, Z_SQUARED)[0], wilson(60, 100, Z_SQUARED)[1]
    assert flu(reasoner) == pytest.approx(cover)
    reasoner.update(trials, [])
    assert flu(reasoner) == pytest.approx(wilson(50, 100, Z_SQUARED))


def test_cases_of_one_table_that_went_unanswered_can_account_for_the_general_rate():
    text = """
        base flu(?p) 100 of 1000
        a(?p) -> flu(?p) 0 of 400
        not a(?p) -> flu(?p) 0 of 500
        seen(?p) -> flu(?p) 0 of 0
        seen(Al)
    """
    assert flu(Reasoner(parse(text))) == pytest.approx(wilson(100, 1000, Z_SQUARED))


def test_a_question_that_rests_on_the_conclusion_closes_no_loop():
    reasoner = Reasoner(parse(CHEST + "flu(?p) -> not chest(?p, clear) [0.5, 1]\nchest(Al, dull)"))
    assert not [problem for problem in reasoner.problems() if problem.severity == "error"]
