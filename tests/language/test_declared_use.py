import random

import pytest

from kbedit.language import edits
from kbedit.language.document.document import Document
from kbedit.language.syntax.diagnostics import Fix, Problem
from tests.language.findings import as_lines, assert_found_and_mended

ILL = "input confused(?p); confused(?p) -> admit(?p); "
SPUTUM = "term sputum(?p, {clear, green}); "
DX = "goal dx(?p, {A, B}); "
SCORE = "score risk(?p) {;   1: old(?p); }; "
ERRORS = [
    (ILL + "confusion(Dan)", [3], "did you mean confused?", ILL + "confused(Dan)"),
    (
        ILL + "case Dan {;   confusion(Dan); }",
        [4],
        "confused?",
        ILL + "case Dan {;   confused(Dan); }",
    ),
    (ILL + "weight(Dan, 80)", [3], "`input weight(?x, ?x2)`", None),
    (ILL + "admit(Dan, now)", [3], "with 2 arguments", None),
    (ILL + "a | confuse(?p) -> b; a", [3], "nothing states", ILL + "a | confused(?p) -> b; a"),
    (ILL + SCORE, [4], "old is not declared", None),
    (ILL + "confused(Dan, yes)", [3], "wrong number of arguments", None),
    (SPUTUM + "sputum(Al, gren)", [2], "one of clear, green", SPUTUM + "sputum(Al, green)"),
    (SPUTUM + "sputum(?p, ?s) & ?s != red -> b", [2], "red is no value", None),
    (SPUTUM + "expect best sputum(Al, 3)", [2], "3 is no value", None),
    ("term age(?p, 0 to 120); case A {;   age(A, 0);   age(A, 121); }", [4], "0 to 120", None),
    ('term age(?p, number); a -> age(Al, "70")', [2], "is a number", None),
    ('term due(date); due("2026-02-30")', [2], "is a date", None),
    ("input a; goal a", [1, 2], "also declared on line 2", "goal a"),
    ("case A {; }; case A { b }", [1, 3], "also a case", None),
    (SCORE + "risk(Al)", [4], "is a score", None),
    (SCORE + "risc(?p) > 1 -> b", [4], "did you mean risk", SCORE + "risk(?p) > 1 -> b"),
    (SCORE + "risk > 1 -> b", [4], "wrong number", None),
    (SCORE + "goal risk(?p, number)", [4], "is a score", SCORE + "goal risk(?p)"),
    ("heat(?p) > 38 -> b", [1], "an atom has no value", "heat(?p, ?value) & ?value > 38 -> b"),
    ("n(?a) & ?b = ?a + 1 -> n(?b)", [1], "its own conclusion", None),
    ("n(?a) & ?b = ?a + 1 -> m(?b); m(?a) | k(?a) -> n(?a)", [1], "its own conclusion", None),
    ("not n(?a) & ?b = ?a + 1 -> m(?b); m(?a) & n(?a) -> false", [1], "own conclusion", None),
    (SCORE + "risk(?p) > 0 -> old(?p)", [2], "its own total", None),
    (DX + "base dx(?p, A) [0.6]; base dx(?q, B) [0.5]", [2, 3], "sum to 1.1", None),
    (DX + "f(?p) -> dx(?p, A) 90 of 100; f(?p) -> dx(?p, B) 90 of 100", [2, 3], "lows", None),
    (DX + "dx(Al, A) [0.6]; case C {;   dx(Al, B) [0.5]; }", [4], "sum to 1.1", None),
    (DX + "base dx(?p, ?v) [0.1]", [2], "names the value", None),
    ("variable w; case A {;   w; }", [3], "observed", "variable w; case A {;   observe w; }"),
]
WARNINGS = [
    (
        "confused(Al); confused(?p) -> b; confusion(Dan)",
        [3],
        "did you mean confused?",
        "confused(Al); confused(?p) -> b; confused(Dan)",
    ),
    (
        "fever(Al); fever(?p) -> b; case D {;   fevre(D); }",
        [4],
        "no rule reads fevre",
        "fever(Al); fever(?p) -> b; case D {;   fever(D); }",
    ),
    ("goal admit; a -> admitt", [2], "did you mean admit?", "goal admit; a -> admit"),
    (
        "case Anna {;   a(Anna);   b(Ana); }",
        [3],
        "about Anna",
        "case Anna {;   a(Anna);   b(Anna); }",
    ),
    ('due("1/3/2026"); due(?d) & ?d > "2026-01-01" -> b', [1], "a date is a real day", None),
    ("case A {;   heat(A, 37,5); }", [2], "two arguments", "case A {;   heat(A, 37.5); }"),
]


@pytest.mark.parametrize(
    ("severity", "text", "lines", "cause", "fixed"),
    [("error", *case) for case in ERRORS] + [("warning", *case) for case in WARNINGS],
)
def test_each_is_found_and_its_fix_mends_it(severity, text, lines, cause, fixed):
    document = Document(as_lines(text))
    found = document.errors() if severity == "error" else document.diagnostics()
    assert_found_and_mended(document, found, severity, lines, cause, fixed)


@pytest.mark.parametrize(
    "text",
    [
        ILL + "admit(Dan); not confused(?p) -> home(?p); confused(Al)",
        ILL + "ward(Al); ward(?p) -> b",
        ILL + "#off: ward(Al); ward(?p) -> b",
        ILL + "ward(Al); #off: ward(?p) -> b",
        ILL + "case Al { ward(Al) }; ward(?p) -> b",
        ILL + "variable sky in {sun, rain}; sky = rain -> wet",
        "term m(?x, {Ann, ...}); m(Al, Bo); term n(0 to 9); n(?n) & ?n < 10 -> b",
        'due("2026-03-01"); due(?d) & ?d - "2026-01-01" > 3 -> late',
        "n(a, ?x) & ?y = ?x + 1 -> n(b, ?y)",
        "w(?a) & ?b = ?a * 2 -> v(?b); w(?a) & v(?a) -> false",
        "w(?a) & ?b = ?a * 2 -> v(?b) | u(?b)",
        DX + "base dx(?p, A) [0.7]; base dx(?p, B) [0.3]; f(?p) -> dx(?p, B) [0.9]",
        DX + "f(?p) -> dx(?p, A) [0.9, 1]; f(?p) -> dx(?p, B) [0.9, 1]",
        DX + "r: f(?p) -> dx(?p, A) [0.9]; s: f(?p) -> dx(?p, B) [0.9]; r overrides s",
        DX + "case C { dx(Al, A) [0.9] }; case D { dx(Al, B) [0.9] }",
        "pressure_low(A); pressure_top(A); pressure_low(?x) -> b",
    ],
)
def test_no_false_alarm(text):
    assert Document(as_lines(text)).diagnostics() == []


def test_a_problem_inside_a_case_is_placed_and_fixed_on_its_line():
    document = Document("a\ncase A {\n  a  # seen\n  expect b [1]\n}\n")
    case = document.statements()[1]
    fixes = Fix("Change", "expect b [0, 1]"), Fix("Remove", "")
    (found,) = document.diagnostics(
        [Problem(case.statements[1], "error", "no", fixes, within=case)]
    )
    assert (found.line, found.column, found.end_column) == (4, 3, 15)
    assert [fix.replacement for fix in found.fixes] == [
        "case A {\n  a  # seen\n  expect b [0, 1]\n}",
        "case A {\n  a  # seen\n}",
    ]


def test_errors_from_an_edit_agree_with_checking_everything():
    pool = as_lines(
        ILL + DX + "ward(Al); ward(?p) -> b; case A { ward(A) }; dx(Al, A) [0.6]; dx(Al, B) [0.6]; "
        "r: base dx(?p, A) 3 of 3; base dx(?p, B) [0.5]; trial r success; set g = 0.9; dx(Al, C); "
        "score s(?p) { 1: confused(?p) }; s(?p) > 0 -> b; s(?p) > 0 -> confused(?p); n(1); "
        "n(?a) & ?b = ?a + 1 -> m(?b); m(?a) -> n(?a); p(x); p(x) -> q(x); #off: ward(Bo)"
    ).splitlines(keepends=True)
    rng, document, refused = random.Random(1), Document(), 0
    for _ in range(1500):
        line = rng.randint(1, document.line_count + 1)
        new = rng.choice(pool) if document.line_count < 14 and rng.random() < 0.8 else ""
        edit = edits.replace_lines(document, line, not new or rng.random() < 0.1, new)
        predicted = document.errors_from(edit)
        document.apply(edit)
        assert bool(predicted) == bool(Document(document.text).errors()), document.text
        if predicted:
            document.apply(edit.inverse())
            refused += 1
    assert 100 < refused < 1000
