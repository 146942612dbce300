import datetime
import random

import pytest

from kbedit import limits
from kbedit.belief.ranges import Range
from kbedit.language.document.document import Document
from kbedit.language.parsing.parser import parse_literal, parse_query, parse_statement
from kbedit.language.parsing.tokens import Kind, tokenize
from kbedit.language.syntax import model_statements as model
from kbedit.language.syntax import statements as st
from kbedit.language.syntax.diagnostics import KBError
from kbedit.language.syntax.terms import (
    HAS_VALUE,
    Arithmetic,
    Atom,
    Comparison,
    Form,
    Literal,
    Variable,
)
from tests.language import samples

X = Variable("x")
RAIN = Atom(HAS_VALUE, ("sky", "rain"))


def error_of(text):
    with pytest.raises(KBError) as caught:
        parse_statement(text)
    return caught.value.diagnostics[0]


def test_every_part_of_a_rule():
    text = "r: known p(?x) & 1 + ?x * 2 > 3 -> not q | s(?x) unless t(?y) [1/4, 50%] 3 of 4."
    assert parse_statement(text) == st.Rule(
        premises=(
            Literal(Atom("p", (X,)), Form.KNOWN),
            Comparison(">", Arithmetic("+", 1, Arithmetic("*", X, 2)), 3),
        ),
        conclusions=(Literal(Atom("q"), Form.FALSE), Literal(Atom("s", (X,)))),
        exceptions=((Literal(Atom("t", (Variable("y"),))),),),
        strength=st.Strength(Range(0.25, 0.5), st.Counts(3, 4)),
        name="r",
    )


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ('p(2.0, "2", -2.5, 1e23)', st.Fact(Atom("p", (2, "2", -2.5, 10**23)))),
        ("पक्षी(น้ำ, 3rd)", st.Fact(Atom("पक्षी", ("น้ำ", "3rd")))),
        (r'"not"("a\"\\\n#")', st.Fact(Atom("not", ('a"\\\n#',)))),
        ("not p [0.8]", st.Fact(Atom("p"), False, st.Strength(Range(0.8, 0.8)))),
        ("a overrides b", st.Override("a", "b")),
        ('trial a failure "n" on 2026-03-01', st.Trial("a", False, "n", datetime.date(2026, 3, 1))),
        ("SET Tag = Poss-Not", st.Setting("tag", "poss-not")),
        ("expect t contradiction", st.ExpectContradiction(Atom("t"))),
        ("expect t wind = 0.5", st.ExpectTag("t", Literal(Atom("wind")), "=", 0.5)),
        ("expect t sky = rain > 0.5", st.ExpectTag("t", Literal(RAIN), ">", 0.5)),
        ("expect P(a) [0, 1]", st.ExpectRange(Literal(Atom("P", ("a",))), Range(0, 1))),
        ("observe sky != rain", model.Observation(Literal(RAIN, Form.FALSE))),
        ('observe x = "true"', model.Observation(Literal(Atom(HAS_VALUE, ("x", "true"))))),
        ("variable w in {TRUE, False}", model.VariableDeclaration("w", ("true", "false"))),
        (
            "P(a | b, c) {\n 1, True: 0 1\n 2, x: 0.5,\n 50%\n}",
            model.Table(("a",), ("b", "c"), (((1, "true"), (0, 1)), ((2, "x"), (0.5, 0.5)))),
        ),
    ],
)
def test_statements(text, expected):
    assert parse_statement(text) == expected


@pytest.mark.parametrize(
    ("typed", "usual"),
    [
        ("a ∧ ¬b → c ∨ d", "a & not b -> c | d"),
        ("a AND Not b => c or d", "a & not b -> c | d"),
        ("p(“Tweety”)", "p(Tweety)"),
        ('Zoe\u0308("Zoe\u0308")', "Zoë(Zoë)"),
        ("\ufeffp(a,\xa0b)\u202f[0.9,\xa01]\u200b", "p(a, b) [0.9, 1]"),
        ("鸟（甲，乙）", "鸟(甲, 乙)"),
        ("p(?x) & ?x ≥ −1 -> q", "p(?x) & ?x >= -1 -> q"),
        ("wind = false & not sky != rain -> q", "not wind & sky = rain -> q"),
        ("p -> from from from", 'p -> "from" from "from"'),
        ("p [90.1%]", "p [0.901, 0.901]"),
    ],
)
def test_other_spellings(typed, usual):
    assert parse_statement(typed) == parse_statement(usual)


def test_goals_and_queries():
    assert parse_literal("not flies(?x)") == Literal(Atom("flies", (X,)), Form.FALSE)
    a, b = Atom("a"), Atom("b")
    assert parse_query("P(a ∨ not b & sky = rain | (a or b))") == model.Query(
        model.Or((a, model.And((model.Not(b), RAIN)))), model.Or((a, b))
    )
    for read, text in [(parse_literal, "a b"), (parse_literal, ""), (parse_query, "P(a | b | c)")]:
        with pytest.raises(KBError):
            read(text)


@pytest.mark.parametrize(
    ("text", "column", "cause", "fixes"),
    [
        ("p 0.9 # c", 3, "bare number", ["p [0.9, 1] # c", "p [0.9] # c"]),
        ("p 3/4", 3, "bare number", ["p [3/4, 1]", "p [3/4]", "p 3 of 4"]),
        ("p [0,9]", 5, "point, not a comma", ["p [0.9]"]),
        ("p [0,01]", 5, "point, not a comma", ["p [0.01]"]),
        ("p [0,9, 1]", 5, "point, not a comma", ["p [0.9, 1]"]),
        ("set g = 0,05", 10, "point, not a comma", ["set g = 0.05"]),
        ("P(a) { 0,2 0,8 }", 9, "point, not a comma", ["P(a) { 0.2 0.8 }"]),
        ("p 3 of 1,000", 9, "thousands", ["p 3 of 1000"]),
        ("p 1 of 1.000", 3, "without a point", []),
        ("p [0.9, 0.2]", 3, "above the high end", ["p [0.2, 0.9]"]),
        ("p [90]", 4, "from 0 to 1", ["p [90%]"]),
        ("p [1/0]", 4, "by zero", []),
        ("p 5 of 4", 3, "more successes", ["p 4 of 5"]),
        ("p 0.5 of 4", 3, "whole numbers", []),
        ("set c1 = -1", 10, "c1 must be from 0 to 1", []),
        ("set method = gausian", 14, "gaussian or chebyshev", ["set method = gaussian"]),
        ("set h = 1", 5, "not a setting", []),
        ("bird(?x)", 6, "fact cannot hold a variable", []),
        ("expect p(?x) [0, 1]", 10, "cannot hold a variable", []),
        ("p(?x) -> q(?y)", 12, "?y is unbound", ["p(?x) -> q(?x)"]),
        ("unknown p(?x) -> q", 11, "?x is unbound", []),
        ("p -> q unless r(?n) unless ?n > 1", 28, "?n is unbound", []),
        ("p -> q from a(?x)", 15, "?x is unbound", []),
        ("p -> q [1] from a", 12, "cannot state one", []),
        ("p -> q from a 3 of 4", 8, "cannot state one", []),
        ("2 <= risk(?p) < 5 -> watch(?p)", 1, "a score comes before its number", []),
        ("70 > 65 -> old", 1, "must hold a variable", []),
        ("a, b -> c", 2, "joined with `&`", ["a & b -> c"]),
        ("a -> b & c", 8, "one conclusion", []),
        ("a -> b [1] unless c", 12, "before the strength", []),
        ("p(q(a))", 4, "arguments of its own", []),
        ("p(true)", 3, "reserved word", ['p("true")']),
        ("p(2026-03-01)", 3, "a date", ['p("2026-03-01")']),
        ("p(Mary-Ann)", 3, "hyphen", ['p("Mary-Ann")']),
        ('p("a)', 3, "not closed", []),
        (r'p("C:\data")', 3, "not an escape", []),
        ("p(€)", 3, "unexpected character `€`", []),
        ("trial a success on 2026-02-30", 20, "not a date", []),
        ("expect p > 0.5", 8, "needs a tag", ["expect t p > 0.5"]),
        ("variable a in {x, x}", 15, "listed twice", []),
        ("variable a in {true, maybe}", 15, "need quotes", []),
        ("p(X) :- q(X), not r(X).", 6, "Prolog", []),
    ],
)
def test_errors_give_place_cause_and_fixes(text, column, cause, fixes):
    error = error_of(text)
    assert (error.line, error.column, error.severity) == (1, column, "error")
    assert cause in error.cause
    assert [fix.replacement for fix in error.fixes] == fixes


def test_an_error_on_a_later_line():
    error = error_of("a &\r\n  b ->\r\n  c(?x)")
    assert (error.line, error.column, error.end_column) == (3, 5, 7)
    assert str(error.in_file("a.kb")).startswith("a.kb:3:5: error: ?x is unbound")


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("p" * (limits.MAX_LINE_LENGTH + 1), "a line may have at most"),
        (("a" * 999 + " &\n") * 300 + "b -> c", "a statement may have at most"),
        ("p(?x) & " + "(" * 5000 + "?x -> q", "nested more than 20 brackets deep"),
        ("(" * 21 + "a" + ")" * 21 + " -> q", "nested more than 20 brackets deep"),
        ("at least 1 of (" * 21 + "a" + ")" * 21 + " -> q", "nested more than 20 brackets deep"),
        ("p(?x) & ?x" + " + 1" * 5000 + " > 0 -> q", "at most 100 brackets and operators"),
        ("p(?x) & " + "-" * 5000 + " ?x > 0 -> q", "at most 100 brackets and operators"),
        ("expect P(" + "(" * 51 + "a" + ")" * 52 + " = 1", "nested more than 50 brackets deep"),
        ("expect P(" + "(" * 5000 + "a", "nested more than 50 brackets deep"),
        ("expect P(" + "not " * 5000 + "a) = 1", "a `not` counts as half a bracket"),
        ("p & " * limits.MAX_CONDITIONS + "p -> q", "at most 500 premises"),
        ("p(" + "a," * limits.MAX_ARGUMENTS + "a)", "at most 1000 arguments"),
        ("p(" + "9" * 5000 + ")", "a number may have at most"),
        ("p(1e999999999)", "a number may be at most"),
        ("p 1 of 1e16", "trials"),
    ],
    ids=lambda value: value[:24],
)
def test_limits(text, cause, monkeypatch):
    monkeypatch.setattr(limits, "MAX_STATEMENT_LENGTH", 200_000)
    (error,) = Document(text).errors()
    assert cause in error.cause


def test_the_deepest_nesting_allowed_is_usable():
    depth = limits.MAX_NESTING
    for text in (
        "p(?x) & " + "(" * depth + "?x" + ")" * depth + " > 0 -> q",
        "a | b & (" * 20 + "c" + ")" * 20 + " -> q",
        "p(?x) & ?x" + " + 1" * depth + " > 0 -> q",
        "expect P(" + "a or b & (" * (depth // 2) + "a" + ")" * (depth // 2) + ") = 1",
    ):
        statement = parse_statement(text)
        assert Document(str(statement)).find(statement)


def test_a_printed_statement_parses_back():
    rng = random.Random(1)
    statements = [samples.statement(rng) for _ in range(2000)]
    for statement in statements:
        assert parse_statement(str(statement)) == statement, str(statement)
    assert Document("\n".join(map(str, statements))).statements() == statements


def test_a_document_reads_facts_as_the_parser_does():
    """Documents take a short cut for plain facts."""
    rng = random.Random(2)
    words = ["a", "Of", "2", "2.0", "-1", "1e3", "3rd", '"a"', '"a, b"', '"#"', '"', "e\u0308", ""]
    tails = ["", ".", " [0.5, 1]", "[0,01]", " 3 of 4", "3 of 2", " # (c)", " 0.9", "o", " . ."]
    tails += [" [90.1%, 1e-0]", "[0.1,1] 1 of 2.", " [1e-05]", " [0.6, 0.5]", " [101%]", " 07 of 9"]
    tails += [" [5%,0.5]", " [1.0]", " [0.5]3 of 4", " [00.5]", " [2]"]
    for _ in range(4000):
        arguments = rng.choice([", ", ",", " , "]).join(rng.choices(words, k=rng.randint(1, 2)))
        head = rng.choice(["", "", "not ", "n: ", "Of: ", "2: "]) + rng.choice(["p"] * 9 + words)
        arguments = rng.choice([f"({arguments})"] * 3 + [""])
        line = samples.mangled(rng, f"{head}{arguments}{rng.choice(tails)}", rng.random() < 0.2)
        entry = Document(f"\n{line}\n").entry_at(2)
        try:
            expected = parse_statement(entry.code)
        except KBError:
            expected = None
        assert repr(entry.statement) == repr(expected), line


def test_tokens_cover_a_bad_line():
    line = 'NOT p(?x, "a") → 2 @ # why'
    assert [(token.kind, line[token.start : token.end]) for token in tokenize(line)] == [
        *[(Kind.KEYWORD, "NOT"), (Kind.NAME, "p"), (Kind.SYMBOL, "("), (Kind.VARIABLE, "?x")],
        *[(Kind.SYMBOL, ","), (Kind.QUOTED, '"a"'), (Kind.SYMBOL, ")"), (Kind.SYMBOL, "→")],
        *[(Kind.NUMBER, "2"), (Kind.BAD, "@"), (Kind.COMMENT, "# why")],
    ]
