from itertools import permutations

import pytest

import kbedit
from kbedit.language.document.document import Document
from kbedit.language.syntax.terms import Atom, Literal
from kbedit.reasoning.reasoner import Reasoner
from kbedit.reasoning.resolution.answering import resolution_would_help


def reasoner(text):
    return Reasoner(Document(text).statements())


def causes(text, severity):
    return [p.cause for p in reasoner(text).problems() if p.severity == severity]


def test_a_loop_through_an_exception_is_listed_whole():
    assert causes("a\na -> p unless r\np -> q\nq -> r", "error") == [
        "a loop runs through an exception: p depends on r, which depends on q, which depends on p"
    ]


def test_recursion_through_an_exception_is_fine_without_a_ground_loop():
    kb = kbedit.loads("move(a, b)\nmove(b, c)\nmove(?x, ?y) -> wins(?x) unless wins(?y)")
    assert (kb.belief("wins(a)").low, kb.belief("wins(b)").low) == (0, 1)


def test_the_rest_of_a_base_with_a_faulty_loop_is_still_reasoned_on():
    faulty = reasoner("a\na -> p unless p\na -> fine [0.7, 1]")
    assert faulty.belief(Atom("fine")).low == 0.7


def test_a_loop_through_overrides_is_an_error():
    [cause] = causes("a\nx: a -> p\np -> q\ny: q -> not p [0.5, 1]\ny overrides x", "error")
    assert cause.startswith("a loop runs through y overrides x: p depends on q")


def test_a_cycle_of_priorities_is_an_error():
    [cause] = causes("x: a -> p\ny: b -> p\nx overrides y\ny overrides x", "error")
    assert "x overrides y, y overrides x" in cause


def test_an_automatic_override_lost_to_a_loop_is_a_warning():
    text = "a\nx: a -> p [0.9, 1]\np -> q [0.4, 1]\ny: a & q -> not p [0.5, 1]"
    assert any("y would override x" in cause for cause in causes(text, "warning"))


def test_a_default_written_without_its_range_gets_a_fix():
    text = "bird(?x) -> flies(?x)\nostrich(?x) -> bird(?x)\nostrich(?x) -> flies(?x) 0 of 20"
    [problem] = reasoner(text).problems()
    assert problem.fixes[0].replacement == "bird(?x) -> flies(?x) [0.9, 1]"


def test_a_contradiction_names_both_sides():
    [cause] = causes("rain\nrain -> wet\nnot wet", "warning")
    assert "`rain -> wet`" in cause
    assert "`not wet`" in cause


def test_an_exploding_join_is_refused_by_its_line_and_recovers():
    facts = "".join(f"p({n})\n" for n in range(2000))
    with pytest.raises(kbedit.KBError, match=r"^2001:1: error: .* share no variable"):
        kbedit.loads(facts + "p(?x) & p(?y) -> q(?x, ?y)")

    statements = Document(facts + "p(?x) & p(?y) -> q(?x, ?y)").statements()
    refusing = Reasoner(statements)
    assert refusing.belief(Atom("p", (1,))).low == 1
    refusing.update(statements[2:-1], [])
    assert (refusing.problems(), refusing.belief(Atom("q", (0, 1))).low) == ([], 1)


def test_a_default_written_as_its_own_exception_is_told_how_to_say_it():
    [cause] = causes("p(a)\np(?x) -> q(?x) unless not q(?x)", "error")
    assert cause.endswith("give a range such as [0.9, 1]")


def test_a_join_is_not_refused_for_facts_that_the_same_edit_removes():
    facts = Document("".join(f"p({n})\n" for n in range(2000))).statements()
    edited = Reasoner(facts)
    edited.update(facts[2:], Document("p(?x) & p(?y) -> q(?x, ?y)").statements())
    assert (edited.problems(), edited.belief(Atom("q", (0, 1))).low) == ([], 1)


@pytest.mark.parametrize(
    ("declared", "rule", "good", "bad"),
    [
        ("0 to 1", "given(?p, ?g) & ?v = ?g / 10", "5", "15"),
        ("{low, high}", "given(?p, ?v)", "low", "medium"),
        ("number", "given(?p, ?v)", "3", "three"),
        ("date", "given(?p, ?v)", '"2026-03-01"', "March"),
    ],
)
def test_a_rule_may_not_give_a_value_outside_the_declaration(declared, rule, good, bad):
    text = f"term level(?p, {declared})\n{rule} -> level(?p, ?v)\ngiven(Al, {good})\n"
    kb = kbedit.loads(text)
    with pytest.raises(kbedit.KBError, match=r"2:1: .* `level\(Bo, .* is no value of level"):
        kb.tell(f"given(Bo, {bad})")
    assert kb.text == text and kb.diagnostics() == []
    assert len(causes(f"{text}given(Bo, {bad})\ngiven(Cy, {bad})", "error")) == 1


def test_a_stray_value_that_cannot_hold_matters_only_in_a_closed_list():
    rest = "\ngiven(?v) -> level(?v)\nnot given(7)"
    assert causes("term level(0 to 5)" + rest, "error") == []
    assert causes("term level({1, 2, ...})" + rest, "error") == []
    assert len(causes("term level({1, 2})" + rest, "error")) == 1


LOOP_IN_EVERY_CASE = """
input event(?c, {delay, cancellation})
goal owed(?c)
event(?c, cancellation) -> owed(?c)
event(?c, ?e) -> not owed(?c) unless owed(?c)
"""


@pytest.mark.parametrize(
    "text",
    [
        LOOP_IN_EVERY_CASE,
        "a(?x) -> p(?x) unless r(?x)\np(?x) -> q(?x)\nq(?x) -> r(?x)",
        "age(?x, ?n) & ?n > 3 & unknown p(?x) -> p(?x)",
        "a(?x) | b(?x) -> p(?x) unless p(?x)",
        "one: a(?x) & p(?x) -> not p(?x)\ntwo: a(?x) -> p(?x)\none overrides two",
    ],
)
def test_a_loop_that_any_case_would_close_fails_the_check_before_there_is_one(text):
    [failure] = kbedit.loads(text).check()
    assert failure.cause.startswith("whenever its premises are met, a loop runs through")


@pytest.mark.parametrize(
    "text",
    [
        "move(?x, ?y) -> wins(?x) unless wins(?y)",
        "a(?x) -> p(?x) unless q(?x)\nb(?x) -> q(?x) unless p(?x)",
        "a(?x) -> not p(?x) unless q(?x)\np(?x) -> q(?x)",
    ],
)
def test_a_loop_that_a_case_need_not_close_passes_the_check(text):
    assert kbedit.loads(text).check() == []


def test_resolution_is_not_suggested_for_an_atom_on_a_faulty_loop():
    faulty = reasoner(LOOP_IN_EVERY_CASE + "event(Van, delay)")
    assert not resolution_would_help(faulty, Literal(Atom("owed", ("Van",))), [])


def test_the_search_for_a_hint_is_short():
    faulty = reasoner(
        "\n".join(f"p{i} & p{j} -> p{k} | q" for i, j, k in permutations(range(6), 3))
    )
    faulty.update([], Document("not q\nnot p5\np0 [0.5, 1]").statements())
    reports = []
    faulty.progress = lambda stage, done, total: reports.append(done * (stage == "Resolving"))
    resolution_would_help(faulty, Literal(Atom("p1")), [])
    assert 0 < max(reports) < 2000
