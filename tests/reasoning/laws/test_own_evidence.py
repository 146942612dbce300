"""What is known of an individual, and a class with enough trials, speak for themselves."""

from random import Random

import pytest

from kbedit.language.syntax.terms import Literal
from kbedit.reasoning.reasoner import Reasoner
from tests.oracle.checks import atom, parse
from tests.oracle.claims import wilson

Z_SQUARED = 1.959963984540054**2
STUDENTS = [
    "base employed(?p) [0.5]",
    "adult(?p) -> employed(?p) [0.8]",
    "student(?p) -> employed(?p) [0.2]",
    "student(?p) -> adult(?p) [0.9, 1]",
    "student(Di)",
]


def employed(reasoner, name="Di"):
    forward = reasoner.belief(goal := atom(f"employed({name})")).range
    assert reasoner.ask(Literal(goal))[0].belief.range == pytest.approx(forward)
    return forward


@pytest.mark.parametrize("head", ["ill(?x)", "dx(?x, A)"], ids=["yes or no", "attribute"])
def test_a_class_gives_way_only_while_it_is_vague_and_its_trials_are_few(head):
    outcomes = []
    for seed in range(150):
        random = Random(seed)
        usual, trials = random.randint(100, 1900), random.choice([1, 3, 8, 20, 60, 300])
        successes = sum(random.random() < usual / 2000 for _ in range(trials))
        lines = ["goal dx(?x, {A, B, C})", f"base {head} {usual} of 2000", "sign(Ann)"]
        lines.append(f"sign(?x) -> {head} {successes} of {trials}")
        own, parent = wilson(successes, trials, Z_SQUARED), wilson(usual, 2000, Z_SQUARED)
        rate = sum(parent) / 2
        is_vague, is_few = own[0] <= rate <= own[1], trials * min(rate, 1 - rate) < 5
        found = Reasoner(parse(lines)).belief(atom(head.replace("?x", "Ann")))
        assert found.range == pytest.approx(parent if is_vague and is_few else own), lines
        outcomes.append((is_vague, is_few))
    assert min(outcomes.count((True, True)), outcomes.count((True, False))) > 30


def test_a_stated_sign_counts_as_bayes_rule_has_it_though_it_usually_follows_from_another():
    for seed in range(40):
        random = Random(seed)
        prior = random.uniform(0.05, 0.6)
        smokes = [random.uniform(0.1, 0.9) for _ in range(2)]  # among the ill, and the well
        clear = [random.uniform(0.55, 0.95) for _ in range(2)]

        def posterior(ill, well, prior=prior):
            return prior * ill / (prior * ill + (1 - prior) * well)

        lines = [f"base ill [{prior:.12f}]", f"smoker -> ill [{posterior(*smokes):.12f}]"]
        lines += [f"clear -> ill [{posterior(*clear):.12f}]", "smoker -> clear [0.55, 1]", "smoker"]
        assert Reasoner(parse(lines)).belief(atom("ill")).low == pytest.approx(posterior(*smokes))
        seen = Reasoner(parse([*lines, "clear", "set signs = independent"])).belief(atom("ill"))
        truth = posterior(smokes[0] * clear[0], smokes[1] * clear[1])
        assert seen.range == pytest.approx((truth, truth)), lines


@pytest.mark.parametrize(
    ("evidence", "chance"),
    [
        (["adult(Di)"], 1),
        (["adult(Di) [0.5, 1]"], 0.95),
        (["age(Di, 30)", "age(?p, ?a) & ?a >= 18 -> adult(?p)"], 1),
        (["votes(Di)", "votes(?p) -> adult(?p) [0.8, 1]"], 0.98),
        (["not votes(Di)", "votes(?p) -> adult(?p) [0.8, 1]"], 0),
        (["base adult(?p) [0.7]"], 0),
        (["student(?p) -> person(?p)", "person(?p) -> adult(?p) [0.7, 1]"], 0),
        (["tall(Di)", "student(?p) & tall(?p) -> adult(?p) [0.95, 1]"], 0),
        (["adult(Di) [0, 0.9]"], 0),
    ],
)
def test_what_counts_as_evidence_of_its_own_under_edits(evidence, chance):
    """Where both classes count, their weights cancel and leave the base rate."""
    expected = pytest.approx((chance * 0.5 + (1 - chance) * 0.2,) * 2)
    assert employed(Reasoner(parse(STUDENTS + evidence))) == expected
    reasoner = Reasoner(parse(STUDENTS))
    for removed, added, now in ([], evidence, expected), (evidence, [], pytest.approx((0.2, 0.2))):
        reasoner.beliefs()
        reasoner.update(parse(removed), parse(added))
        assert employed(reasoner) == now


def test_equal_beliefs_in_a_premise_are_told_apart_by_where_they_come_from():
    lines = [
        line.replace("adult(?p) [0.9, 1]", "adult(?p) unless odd(?p) [0.9, 1]") for line in STUDENTS
    ]
    reasoner = Reasoner(parse([*lines, "student(Ed)", "odd(Ed)", "adult(Ed) [0.9, 1]"]))
    assert reasoner.belief(atom("adult(Di)")) == reasoner.belief(atom("adult(Ed)"))
    assert employed(reasoner) == pytest.approx((0.2, 0.2))
    assert employed(reasoner, "Ed") == pytest.approx((0.47, 0.47))


@pytest.mark.parametrize("premise", ["grown(?p)", "adult(?p) | old(?p)", "stage(?p, grown)"])
def test_a_usual_step_anywhere_on_the_way_to_the_premise_is_set_aside(premise):
    lines = [line.replace("adult(?p) ->", f"{premise} ->") for line in STUDENTS]
    lines += [
        "term stage(?p, {young, grown})",
        "adult(?p) -> grown(?p)",
        "adult(?p) -> stage(?p, grown)",
    ]
    assert employed(Reasoner(parse(lines))) == pytest.approx((0.2, 0.2))
    assert employed(Reasoner(parse([*lines, "adult(Di)"]))) == pytest.approx((0.5, 0.5))


def test_a_class_that_certainly_lies_within_another_stays_the_more_specific():
    lines = [line.replace(" [0.9, 1]", "") for line in STUDENTS]
    assert employed(Reasoner(parse([*lines, "adult(Di)"]))) == pytest.approx((0.2, 0.2))


def test_a_variable_of_a_network_has_no_evidence_of_its_own_for_being_supposed_true():
    lines = [line.replace("[0.9, 1]", "[0.9]") for line in STUDENTS]
    lines += ["employed(?p) -> paid(?p) [0.8]", "not employed(?p) -> paid(?p) [0.2]", "paid(Di)"]
    lines += ["student(Ed)", "adult(Ed) [0.9]", "paid(Ed)"]
    reasoner = Reasoner(parse(lines))
    # Being paid multiplies the odds by four. Ed's chance is 0.9 × 0.5 + 0.1 × 0.2 before that.
    assert employed(reasoner) == pytest.approx((0.5, 0.5))
    assert employed(reasoner, "Ed") == pytest.approx((4 * 0.47 / (4 * 0.47 + 0.53),) * 2)
