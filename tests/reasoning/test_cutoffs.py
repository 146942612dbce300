import pytest

import kbedit
from kbedit.language.document.document import Document
from kbedit.language.parsing.parser import parse_literal
from kbedit.reasoning.reasoner import Reasoner


def state(kb, atom):
    belief = kb.belief(atom)
    return pytest.approx(belief.low), belief.status


def asked(text, goal, **cutoffs):
    belief = kbedit.loads(text).ask(goal, **cutoffs)[0].belief
    return pytest.approx(belief.range), belief.status


def test_small_changes_are_held_until_they_add_up():
    kb = kbedit.loads("set c1 = 0.1\na [0.5, 1]\na -> b\nb -> c\n")
    kb.tell("a [0.1, 1]")  # 0.55
    assert (state(kb, "b"), state(kb, "c")) == ((0.5, "cutoff"), (0.5, "cutoff"))
    kb.tell("a [0.2, 1]")  # 0.64
    assert (state(kb, "b"), state(kb, "c")) == ((0.64, "exact"), (0.64, "exact"))


def test_changing_c1_recomputes_from_the_text():
    kb = kbedit.loads("set c1 = 0.1\na [0.5, 1]\na -> b\n")
    kb.tell("a [0.1, 1]")
    kb.set(c1=0.2)
    assert state(kb, "b") == (0.55, "exact")


def test_losing_all_support_always_gets_through():
    kb = kbedit.loads("set c1 = 0.1\na [0.5, 1]\na -> b [0.3, 1]\n")
    kb.tell("not a [0.6, 1]")  # b would be 0.3 × 0.2 / 0.7, which is within c1 of 0.15
    assert state(kb, "b") == (0.15, "cutoff")
    kb.tell("not a")
    assert state(kb, "b") == (0, "exact")


def test_at_one_only_certain_steps_are_taken():
    kb = kbedit.loads("set c1 = 1\na\na -> b\nb -> c [0.99, 1]\n")
    assert (state(kb, "b"), state(kb, "c")) == ((1, "exact"), (0, "cutoff"))


def test_a_certainty_that_no_longer_holds_is_not_left_standing():
    kb = kbedit.loads("set c1 = 0.1\na\na [0.99, 1]\na -> b\n")
    kb.retract("a")
    assert state(kb, "b") == (0.99, "exact")


GUARDED = "a\nx\nx -> e [0.05, 1]\n"


@pytest.mark.parametrize(
    "rules", ["a -> b unless e", "a & unknown e -> b", "k: a -> b\nm: e -> b 0 of 0\nm overrides k"]
)
def test_nothing_is_cut_beneath_what_holds_a_rule_back(rules):
    assert kbedit.loads(f"set c1 = 0.5\n{GUARDED}{rules}").belief("b").low == pytest.approx(0.95)
    assert asked(GUARDED + rules, "b", c1=0.5)[0] == (0.95, 1)


def test_evidence_against_a_premise_in_use_is_not_cut_for_giving_it_nothing():
    text = "bird\nbird -> flies [0.9, 1]\nnot flies\nflies -> nests [0.8, 1]"
    assert asked(text, "nests", c1=0.01) == ((0, 1), "exact")


def test_weights_multiply_down_the_path():
    text = "a [0.5, 1]\na -> b [0.5, 1]\nb -> c [0.5, 1]"
    assert asked(text, "c", c1=0.125) == ((0.125, 1), "exact")
    assert asked(text, "c", c1=0.13) == ((0, 1), "cutoff")


def test_c2_never_uses_a_rule_without_the_one_that_overrides_it():
    text = "ostrich\nostrich -> bird\nbird -> flies [0.9, 1]\nostrich -> flies [0.2, 0.4]"
    assert asked(text, "flies", c2=0)[0] == (0.2, 0.4)


def test_c2_passes_over_a_support_that_does_not_apply():
    text = "not a\nb\na -> g [0.9, 1]\nb -> g [0.6, 1]\ng [0.5, 1]"
    assert asked(text, "g", c2=0) == ((0.6, 1), "cutoff")


def test_asking_leaves_other_individuals_and_their_faults_alone():
    rules = "p(?x) -> q(?x) unless r(?x)\nq(?x) & odd(?x) -> r(?x)\n"
    document = Document(rules + "p(a)\np(b)\nodd(b)")
    reasoner = Reasoner(document.statements())
    [answer] = reasoner.ask(parse_literal("q(a)"))
    assert answer.belief.low == 1
    assert any("loop" in problem.cause for problem in reasoner.problems())


@pytest.mark.parametrize("c1", [0, 0.01])
def test_a_step_that_gave_nothing_says_why(c1):
    text = "o\nnot z\nk: o -> f [0.9, 1]\nm: o -> not f\nn: z -> f [0.5, 1]"
    [answer] = kbedit.loads(text).ask("f", c1=c1)
    idle = {step.statement.name: step.idle for step in answer.steps if step.statement.name}
    assert idle == {"k": "overridden", "m": None, "n": "does not apply"}


def test_at_one_evidence_that_is_shared_keeps_its_numbers():
    """0.4 of the bird rule counts, as without the cutoff. A plain uncertain step is cut."""
    kb = kbedit.loads(
        "set c1 = 1\nbird\nostrich [0.6, 1]\nostrich -> bird\nostrich -> not flies\n"
        "bird -> flies [0.9, 0.98]\nbird -> sings [0.9, 1]"
    )
    assert kb.belief("flies").range == pytest.approx((0.4 * 0.9, 0.4 * 0.98))
    assert state(kb, "sings") == (0, "cutoff")
