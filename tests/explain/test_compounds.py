"""Why and Why not for scores, alternatives, computed values and dates."""

import pytest

import kbedit
from kbedit.explain.what_matters import what_matters
from tests.oracle.checks import atom

SCORE = """
input urea(?p, number)
input age(?p, number)
score risk(?p) "Risk" {
  2: confused(?p)
  1: urea(?p, ?u) & ?u > 7
  0.5: age(?p, ?a) & ?a >= 65
  -1: fit(?p)
}
risk(?p) >= 2 -> admit(?p)
risk(?p) <= 2 -> home(?p)
confused(Al)
urea(Al, 5)
fit(Al) [0.2, 0.7]
"""


def lines(text, goal):
    return [line.strip() for line in kbedit.loads(text).why(goal).splitlines()]


def test_a_score_lists_its_criteria_and_its_sums():
    assert lines(SCORE, "risk(Al)")[:10] == [
        "Risk (Al): 1 to 2.5.",
        "It scores 2 for “confused”. Still open: “age” and “fit”.",
        "",
        "risk(Al), Risk, is 1 to 2.5.",
        "2 points, met: confused(Al).",
        "1 point, refuted: urea(Al, ?u) & ?u > 7. There is urea(Al, 5).",
        "0.5 points, open: age(Al, ?a) & ?a >= 65. Nothing is known of age(Al, ?a).",
        "-1 points, met with chance 0.2 and refuted with chance 0.3: fit(Al).",
        "The least total is 2 − 1 = 1.",
        "The greatest total is 2 + 0.5 = 2.5.",
    ]


@pytest.mark.parametrize(
    ("text", "goal", "expected"),
    [
        (SCORE, "admit(Al)", "It needs risk(Al) >= 2 (chance 0.3): the total is 1 to 2.5."),
        (
            SCORE,
            "admit(Bo)",
            "It lacks risk(Bo) >= 2: the total is -1 to 3.5, and only -1 is sure.",
        ),
        (SCORE + "not fit(Bo)", "home(Bo)", "the total is 0 to 3.5, and could still be 3.5."),
        ("score s {\n1: n(?n) & ?n > 3\n}\nn(2)", "s", "refutes it only if it is declared"),
        ("a [0.5, 1]\na | b -> z", "z", "Not met: b."),
        ("a\nat least 2 of (a, b, c) -> z", "z", "at least 2 of these, for only 1 has support:"),
        ("x\nx & (a | b) -> z", "z", "It lacks every one of these:"),
        ("x\nb\nx -> z unless a | b", "z", "It is blocked by an exception that needs one of these"),
        ("n(3)\nn(?a) & ?b = ?a / 2 -> m(?b)", "m(1.5)", "It works out ?b = 3 / 2 = 1.5."),
        ("n(3)\nn(?a) & ?b = ?a / 2 -> m(?b)", "m(2)", "The arithmetic gives 1.5."),
        ("n(3)\nn(?a) & ?b = ?a * 2 & ?b > 9 -> z", "z", "It needs ?b > 9, but 6 > 9 is false."),
        ("n(0)\nn(?a) & ?b = 1 / ?a & ?b > 9 -> z", "z", "?b = 1 / 0 cannot be worked out."),
        ('d("2026-03-01")\nd(?d) & ?d - "2026-02-01" > 30 -> z', "z", "The arithmetic gives 28."),
    ],
)
def test_each_form_is_told_as_it_was_written(text, goal, expected):
    told = lines(text, goal)
    assert any(expected in line for line in told), told


def test_an_open_criterion_is_worth_finding_out():
    kb = kbedit.loads(SCORE.replace(">= 2", ">= 2.5"))
    [question] = what_matters(kb.reasoner, atom("admit(Al)")).questions
    assert (question.atom.predicate, question.atom.args[1] >= 65) == ("age", True)
    assert (question.if_true.low, question.if_false.low) == (pytest.approx(0.3), 0)


def test_python_reads_a_score_by_its_totals():
    kb = kbedit.loads(SCORE)
    assert kb.total("risk(Al)") == kb.ask("risk(?p)")[0].totals == (1, 2.5)
    assert kb.totals() == {"risk(Al)": (1, 2.5)}
    with pytest.raises(kbedit.KBError, match="is a score"):
        kb.belief("risk(Al)")
    with pytest.raises(kbedit.KBError, match="no score"):
        kb.total("admit(Al)")


def test_what_matters_gives_no_range_for_a_score():
    told = str(what_matters(kbedit.loads(SCORE).reasoner, atom("risk(Al)")).explanation())
    assert told.startswith("risk(Al) is 1 to 2.5.")
    assert "[0, 1]" not in told
