"""Declarations, base rates, scores, cases, includes and the richer premises, as text."""

import pytest

from kbedit.belief.ranges import Range
from kbedit.language.document.document import Document
from kbedit.language.parsing.parser import parse_statement
from kbedit.language.syntax import statements as st
from kbedit.language.syntax.canonical import canonical_key
from kbedit.language.syntax.declarations import Choices, Dates, Declaration, Numbers
from kbedit.language.syntax.scores import Criterion, Score
from kbedit.language.syntax.substitution import substitute_rule
from kbedit.language.syntax.terms import (
    Arithmetic,
    Assignment,
    AtLeast,
    Atom,
    Comparison,
    Literal,
    ScoreTest,
    Variable,
)

P, N = Variable("p"), Variable("n")
A, B, C = (Literal(Atom(name)) for name in "abc")
NEW_WORDS = (
    "input",
    "goal",
    "term",
    "base",
    "score",
    "case",
    "include",
    "best",
    "at",
    "least",
    "to",
    "number",
    "date",
)


def holds(name, *args):
    return Literal(Atom(name, args))


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ('Input ill(?p) "Ill?"', Declaration("input", "ill", (P,), None, "Ill?")),
        ("input heat(?p, -5 to 42.5)", Declaration("input", "heat", (P,), Numbers((-5, 42.5)))),
        ("term bmi(?p, number)", Declaration("term", "bmi", (P,), Numbers())),
        ("input today(date)", Declaration("input", "today", (), Dates())),
        ("goal dx(?p, {Flu,2,3})", Declaration("goal", "dx", (P,), Choices(("Flu", 2, 3)))),
        (
            "goal fault({\n  pump,\n  …\n})",
            Declaration("goal", "fault", (), Choices(("pump",), True)),
        ),
        ("term mother(?p, {...}).", Declaration("term", "mother", (P,), Choices((), True))),
        (
            "u: base not a [0.1]",
            st.Rule(
                (), parse_statement("not a").conclusions, (), st.Strength(Range(0.1, 0.1)), "u"
            ),
        ),
        ("a & b or c -> a", st.Rule((AtLeast(1, ((A, B), (C,))),), (A,))),
        ("(a & (b | c)) -> a", st.Rule((A, AtLeast(1, ((B,), (C,)))), (A,))),
        ("a -> b unless b | c", st.Rule((A,), (B,), ((AtLeast(1, ((B,), (C,))),),))),
        ("at least 2 of (\n  a,\n  b & c\n) -> a", st.Rule((AtLeast(2, ((A,), (B, C))),), (A,))),
        (
            "?p * 2 = ?n & w(?p) -> v(?n)",
            st.Rule((Assignment(N, Arithmetic("*", P, 2)), holds("w", P)), (holds("v", N),)),
        ),
        (
            "w(?p) & (?p + 1) = ?p -> a",
            st.Rule((holds("w", P), Comparison("=", Arithmetic("+", P, 1), P)), (A,)),
        ),
        ('include "a/b.kb"', st.Include("a/b.kb")),
        (
            "case Ann { a; expect best d(x) }",
            st.Case("Ann", (st.Fact(A.atom), st.ExpectBest(Atom("d", ("x",))))),
        ),
        ("case Ann\n{\na.\n\n  #off: b\n}", st.Case("Ann", (st.Fact(A.atom),))),
        ("case Ann {}", st.Case("Ann")),
        (
            'score s(?p) "S" {\n  1/2: w(?p) &  # both\n    a\n  -1: b\n}',
            Score(Atom("s", (P,)), (Criterion(0.5, (holds("w", P), A)), Criterion(-1, (B,))), "S"),
        ),
    ],
)
def test_statements(text, expected):
    document = Document(text)
    assert document.statements() == [expected]
    assert document.entry_at(1).diagnostic is None
    assert parse_statement(str(expected)) == expected


def test_a_score_is_compared_with_a_number():
    rule = parse_statement("s(?p) <= -1 & r >= 2 & r() = 3 -> home(?p)")
    tests = ScoreTest(Atom("s", (P,)), "<=", -1), ScoreTest(Atom("r"), ">=", 2)
    assert rule.premises == (*tests, ScoreTest(Atom("r"), "=", 3))


@pytest.mark.parametrize("word", NEW_WORDS)
def test_a_new_word_is_still_a_name(word):
    named = holds(word)
    meanings = {
        "W": st.Fact(named.atom),
        "W 1 of 2": st.Fact(named.atom, True, st.Strength(None, st.Counts(1, 2))),
        "W: W(W)": st.Fact(Atom(word, (word,)), name=word),
        "W & W -> W unless W": st.Rule((named, named), (named,), ((named,),)),
        "a ->\n  W from W": st.Rule((A,), (named,), derivations=((named,),)),
        "W overrides W": st.Override(word, word),
        "trial W success": st.Trial(word, True),
        "expect W contradiction": st.ExpectContradiction(named.atom),
        "expect W [0, 1]": st.ExpectRange(named, Range(0, 1)),
        "expect t W > 0": st.ExpectTag("t", named, ">", 0),
        "input W(?p, {W})": Declaration("input", word, (P,), Choices((word,))),
        "base W 1 of 2": st.Rule((), (named,), strength=st.Strength(None, st.Counts(1, 2))),
        "case W {\nW\n}": st.Case(word, (st.Fact(named.atom),)),
    }
    text = "\n".join(meanings).replace("W", word)
    assert Document(text).statements() == list(meanings.values())


@pytest.mark.parametrize(
    ("text", "place", "cause"),
    [
        ("input age(?p, 9 to 1)", (1, 15), "above the upper"),
        ("input age(number, ?p)", (1, 17), "the last argument"),
        ("input age(Ann)", (1, 11), "`0 to 100`"),
        ("input sex(?p, {m, m})", (1, 15), "listed twice"),
        ("input ill(?p) Is it ill", (1, 15), "in double quotes"),
        ("base flu(?x)", (1, 1), "how often"),
        ("base flu(?x) -> ill(?x)", (1, 14), "no premises"),
        ("include rules.kb", (1, 9), "double quotes"),
        ("at least 3 of (a, b) -> c", (1, 10), "from 1 to 2"),
        ("a(?x) | b(?y) -> c(?x)", (1, 20), "on every side"),
        ("a(?x) & (b(?x) | ?y > 1) -> c", (1, 18), "?y is unbound"),
        ("at least 2 of (a(?x), b(?x), c) -> d", (1, 18), "only some of the alternatives"),
        ("a(?x) | b -> c unless d(?x)", (1, 25), "only some of the alternatives"),
        ("age(?p, ?a) & ?aa = 65 -> old(?p)", (1, 15), "?aa is unbound"),
        ("w(?w) & ?b = ?h * 2 -> c(?b)", (1, 14), "?h is unbound"),
        ("w & ?a = ?b & ?b = ?a -> c(?a)", (1, 10), "?b is unbound"),
        ("?n = 1 -> c(?n)", (1, 1), "needs an atom"),
        ("(" * 30 + "a" + ")" * 30 + " -> b", (1, 21), "nested"),
        ("expect best rain", (1, 8), "among rivals"),
        ("score s(?p) {\n  1: a(?p)\n  b(?p)\n}", (3, 3), "the points"),
        ("score s(?p) {\n  1: a(?p)\n  1: ?n > 2\n}", (3, 6), "?n is unbound"),
        ("score s(?p) {\n  1: a(?p)\n  1: b(?q)\n}", (3, 3), "about anyone"),
        ("score s(?p) {\n  1/3: a(?p)\n}", (2, 3), "as a decimal"),
        ("score s(?p) {\n  0,5: a(?p)\n}", (2, 4), "point, not a comma"),
        ("score s(?p) {\n}", (1, 1), "needs a criterion"),
        ("case A {\n  a(A\n  b(A)\n}", (2, 5), "a fact is like"),
        ("case A {\n  a\n  a -> b\n}", (3, 3), "belongs outside"),
        ("case A {\n  n: a\n}", (2, 3), "has no name"),
        ("case A {\n  a(?x)\n}", (2, 5), "cannot hold a variable"),
        ("case A {\n  a\n  A is ill\n  b 0.9\n}", (3, 3), "`ill(A)`"),
        ("case A {\n  a\n", (1, 8), "no closing"),
        ("case 7 {\n}", (1, 6), '"7"'),
    ],
)
def test_an_error_is_placed_and_explained(text, place, cause):
    (error,) = Document(text).errors()
    assert (error.line, error.column) == place
    assert cause in error.cause


@pytest.mark.parametrize(
    ("text", "kept"),
    [
        ("case A {\n  a\n\nb\n", ["b"]),
        ("case A {\na\nb -> c\n", ["b -> c"]),
        ("case A\n  a\nb\n", ["b"]),
        ("case A {\n  a\ncase B {\n}\n", ["case B {\n}"]),
        ("case A {\n  a(\n  b\n}\nc\n", ["c"]),
        ("score s {\n  1: a\nb\n", ["b"]),
        ("at least 2 of (\nb\n", ["b"]),
    ],
)
def test_a_bad_block_neither_leaks_nor_swallows(text, kept):
    document = Document(text)
    assert [str(statement) for statement in document.statements()] == kept
    assert len(document.errors()) == 1


@pytest.mark.parametrize(
    ("text", "names"),
    [
        ("base flu(?x, ?y) 1 of 2", "xy"),
        ("a(?x, ?u) | b(?x, ?u) -> c(?x)", "x"),
        ("at least 2 of (a(?x, ?u), b(?x)) -> c", "x"),
        ("a(?x) & ?y = ?x + 1 & s(?z) > 1 -> c(?y)", "xyz"),
        ("(a & ?n = 1 | b & ?n = 2) & ?m = ?n -> c(?m)", "nm"),
    ],
)
def test_the_variables_of_an_instance(text, names):
    assert parse_statement(text).variables() == [Variable(name) for name in names]


def test_the_order_of_alternatives_does_not_matter():
    def key(text):
        return canonical_key(parse_statement(text))

    one = key("(a(?p, ?u) & ?u > 1 | b(?p, ?v)) & c(?p) -> d(?p)")
    assert one == key("c(?x) & (b(?x, ?a) | ?b > 1 & a(?x, ?b)) -> d(?x)")
    assert one != key("c(?x) & at least 2 of (b(?x, ?a), ?b > 1 & a(?x, ?b)) -> d(?x)")


def test_substitution_reaches_every_kind_of_premise():
    rule = parse_statement("(a(?p) | s(?p) > 1) & ?n = ?p + 1 -> c(?n)")
    assert str(substitute_rule(rule, {P: 2, N: 3})) == "(a(2) | s(2) > 1) & 3 = 2 + 1 -> c(3)"
