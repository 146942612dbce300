"""Explanations of the classes that nobody wrote name the lines that those came from."""

from kbedit.explain.support_graph import support_graph
from kbedit.explain.text.opening import opening
from kbedit.explain.text.why import why
from kbedit.explain.what_matters import what_matters
from kbedit.language.syntax.terms import Literal
from kbedit.maintenance.logic.theory import Theory
from kbedit.maintenance.review.coverage import unused_rules
from kbedit.reasoning.reasoner import Reasoner
from tests.oracle.checks import atom, parse

BASE, FEVER = parse("usual: base flu(?p) 250 of 1000\nhot: fever(?p) -> flu(?p) 200 of 303")
GOAL = atom("flu(Al)")


def without_fever():
    return Reasoner([BASE, FEVER, *parse("not fever(Al)")])


def test_why_subtracts_the_lines_and_offers_the_result():
    lines = why(without_fever(), Literal(GOAL)).lines
    text = "\n".join(line.text for line in lines)
    assert "not fever(?p) -> flu(?p), the rest of usual less hot" in text
    assert "this line would narrow it: not fever(?p) -> flu(?p) 50 of 697" in text
    start = next(n for n, line in enumerate(lines) if line.text.endswith("worked out from:"))
    assert [line.subject for line in lines[start + 1 : start + 3]] == [BASE, FEVER]


def test_the_graph_names_the_lines():
    nodes = support_graph(without_fever(), Literal(GOAL)).nodes().values()
    assert "from usual and hot" in [node.subtitle for node in nodes]


def test_why_says_when_an_absence_counts_for_nothing():
    text = """
        term pulse(?p, number)
        base flu(?p) [0.1, 0.2]
        pulse(?p, ?r) & ?r > 100 -> flu(?p) [0.5, 0.6]
    """
    said = [opening(Reasoner(parse(f"{text}pulse(Al, {n})")), Literal(GOAL)) for n in (80, 120)]
    assert "counts for nothing: it has no rate, and there are no counts to subtract" in said[0]
    assert "counts for nothing" not in said[1]


def test_why_tells_of_the_classes_that_may_still_apply():
    text = """
        base flu(?p) 200 of 2000
        smoker(?p) & young(?p) -> flu(?p) 60 of 100
        smoker(?p) & not young(?p) -> flu(?p) 80 of 100
        smoker(Al)
    """
    told = str(why(Reasoner(parse(text)), Literal(GOAL)))
    assert "The general rate does not fit the answers that are still possible." in told
    assert "may still apply, from `smoker(?p) & young(?p) -> flu(?p) 60 of 100`" in told


def test_what_matters_tries_the_written_lines():
    found = what_matters(without_fever(), GOAL)
    assert {each.statement for each in found.removals if each.shift} == {
        BASE,
        FEVER,
        *parse("not fever(Al)"),
    }
    assert {each.statement for each in found.trials} <= {BASE, FEVER}


def test_a_rule_is_used_where_its_rest_applies():
    theory = Theory([BASE, FEVER], Reasoner([BASE, FEVER]))
    assert unused_rules(theory, [FEVER], iter([parse("not fever(Al)")]), 1) == []
    assert unused_rules(theory, [FEVER], iter([parse("cough(Al)")]), 1) == [FEVER]
