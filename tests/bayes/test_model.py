from pathlib import Path

import pytest

import kbedit
from kbedit.bayes.enumeration import answer_by_enumeration
from kbedit.bayes.errors import QueryError
from kbedit.bayes.model import Model
from kbedit.language.parsing.parser import parse_query
from kbedit.resources import SAMPLES
from tests.bayes.random_models import model_of

CASES = Path(__file__).parents[1] / "cases" / "models"
A = "variable a\nP(a) { 0.2 0.8 }\n"
B = "variable b\nP(b | a) {\ntrue: 1 0\nfalse: 0.5 0.5\n}\n"


def ask(model, text):
    return model.answer(parse_query(text))


@pytest.mark.parametrize(
    ("path", "query", "expected"),
    [
        (CASES / "dentist.kb", "P(cavity)", 0.12 / 0.2),
        (CASES / "dentist.kb", "P(cavity | catch)", 0.108 / 0.124),
        (CASES / "sky_and_wind.kb", "P(sky = rain | wind)", 0.17 / 0.63),
        (CASES / "sky_and_wind.kb", "P(sky = rain or wind)", 0.64),
        (CASES / "sky_and_wind.kb", "P(sky != rain & wind = false)", 0.36),
        (SAMPLES / "meningitis.kb", "P(meningitis)", 0.000014 / (0.000014 + 0.0099998)),
    ],
)
def test_textbook_answers(path, query, expected):
    assert kbedit.load(path).prob(query) == pytest.approx(expected)


def test_rules_read_the_joint_posterior():
    assert kbedit.load(CASES / "sky_and_wind.kb").belief("storm").low == pytest.approx(0.17 * 0.8)
    assert kbedit.load(CASES / "dentist.kb").belief("needs_filling").low == pytest.approx(0.54)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("variable x", "x has no table"),
        ("P(A) { 0.5 0.5 }", "A is not a declared variable; did you mean a?"),
        ("P(a) { 0.5 0.5 }", "a already has a table"),
        ("variable a in {u, v}", "a is already declared, with other values"),
        ("variable x\nP(x) { 0.5 0.49 }", "the table sums to 0.99, not 1"),
        ("variable x\nP(x) { 0.5 0.3 0.2 }", "one number for each value of x (true, false)"),
        ("variable x\nP(x | a) { true: 1 0 }", "the row for false is missing"),
        ("variable x\nP(x | a) {\ntrue: 1 0\ntrue: 1 0\n}", "the row for true is given twice"),
        ("variable x\nP(x | a) {\ntrue: 1 0\nmaybe: 1 0\n}", "a has no value maybe"),
        ("variable x\nP(x | a) {\ntrue: 1 0\nfalse: 1 1\n}", "the row for false sums to 2"),
        ("variable x\nP(x | a) { 1 0 }", "should have a value of each of a"),
        ("variable x\nP(x | x) {\ntrue: 1 0\nfalse: 1 0\n}", "x is named twice"),
        ("observe nothing", "nothing is not a declared variable"),
        ("observe a = rain", "a has no value rain; it has true, false"),
    ],
)
def test_a_bad_statement_is_named_and_the_rest_still_answers(text, cause):
    model = model_of(A + text)
    (problem,) = model.problems
    assert cause in problem.cause
    assert model.marginal("a") == pytest.approx({"true": 0.2, "false": 0.8})


def test_a_cycle_is_listed_and_takes_out_what_depends_on_it():
    rows = "{\ntrue: 1 0\nfalse: 0 1\n}\n"
    tables = f"P(x | y) {rows}P(y | x) {rows}P(z | y) {rows}"
    model = model_of(f"{A}variable x\nvariable y\nvariable z\n{tables}")
    assert [problem.cause for problem in model.problems] == ["the tables form a cycle: x → y → x"]
    assert list(model.variables) == ["a"]
    with pytest.raises(QueryError, match="until the model's errors are fixed"):
        ask(model, "P(z)")


def test_rounded_numbers_are_accepted_and_scaled():
    model = model_of("variable x in {u, v, w}\nP(x) { 0.333 0.333 0.333 }")
    assert ask(model, "P(x = u)") == pytest.approx(1 / 3)


@pytest.mark.parametrize("table", ["", "P(x) { 0.3 0.3 }"])
def test_each_fix_mends_its_problem(table):
    (problem,) = model_of(f"variable x\n{table}").problems
    mended = model_of(f"variable x\n{problem.fixes[0].replacement}")
    assert (mended.problems, ask(mended, "P(x)")) == ([], 0.5)


def test_impossible_observations_are_named_without_the_innocent_ones():
    model = model_of(A + B + "variable c\nP(c) { 0.5 0.5 }\nobserve a\nobserve c\nobserve not b")
    (problem,) = model.problems
    assert problem.cause == "these observations have probability zero together: a, not b"
    assert (ask(model, "P(c)"), ask(model, "P(a)")) == (1, pytest.approx(0.2))


@pytest.mark.parametrize("answer", [Model.answer, answer_by_enumeration])
@pytest.mark.parametrize(
    ("observed", "given", "reason"),
    [
        ("observe c", "a & c & not b", "these never hold together: a, not b"),
        ("observe c\nobserve a", "not b", "these never hold together: not b, a (observed)"),
        ("", "c & not (a or not a)", "this never holds: not (a or not a)"),
    ],
)
def test_an_impossible_condition_names_the_parts_that_clash(answer, observed, given, reason):
    model = model_of(A + B + "variable c\nP(c) { 0.5 0.5 }\n" + observed)
    with pytest.raises(QueryError) as refusal:
        answer(model, parse_query(f"P(c | {given})"))
    assert str(refusal.value) == f"the condition has probability zero, because {reason}"


def test_opposite_observations_are_impossible():
    (problem,) = model_of(A + "observe a\nobserve not a").problems
    assert problem.cause.endswith("together: a, not a")


@pytest.mark.parametrize("query", ["P(x)", "P(x = TRUE)", 'P(x = "TRUE")', "P(not x = FALSE)"])
def test_true_and_false_may_be_declared_in_capitals_and_in_any_order(query):
    model = model_of('variable x in {"FALSE", "TRUE"}\nP(x) { 0.7 0.3 }')
    assert ask(model, query) == pytest.approx(0.3)


def test_not_false_is_not_true_where_there_is_a_third_value():
    model = model_of('variable x in {"true", "false", maybe}\nP(x) { 0.5 0.3 0.2 }')
    assert ask(model, 'P(x = "false")') == pytest.approx(0.3)
    with pytest.raises(QueryError, match="name one of its values"):
        ask(model, "P(x = false)")


@pytest.mark.parametrize("tenths", range(1, 10))
def test_an_observation_moves_only_what_it_bears_on(tenths):
    text = f"{A}variable b\nP(b) {{ 0.{tenths} 0.{10 - tenths} }}\nvariable c\nP(c | a, b) {{\n"
    text += "true, true: 0.9 0.1\ntrue, false: 0.7 0.3\n"
    text += "false, true: 0.8 0.2\nfalse, false: 0.1 0.9\n}\n"
    changes = kbedit.loads(text).tell("observe a")
    assert sorted(str(change.atom) for change in changes) == ["a", "c"]
