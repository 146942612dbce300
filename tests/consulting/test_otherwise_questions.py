"""Consult asks what could bring an `otherwise` into force."""

from pathlib import Path

import pytest

import kbedit

CLAIMS = Path(__file__).parents[1] / "cases" / "laws" / "claims.kb"


def names(case):
    return {question.name for question in case.questions()}


def test_a_policy_is_asked_about_until_it_says_no():
    case = kbedit.load(CLAIMS).case()
    case.answer("event", "lost")
    assert "insured" in names(case)
    case.answer("insured", False)
    assert names(case) == set()


def test_a_rule_that_can_no_longer_apply_is_still_asked_about_until_it_is_ruled_out():
    text = "goal owed(?c)\na(?c) & b(?c) -> mid(?c)\nmid(?c) -> owed(?c)\notherwise not owed(?c)"
    case = kbedit.loads(text).case()
    case.skip("a")
    assert names(case) == {"b"}


POLICY = """
input kind(?c, {late, bumped})
input hours(?c, 0 to 72)
input weather(?c)
input age(?c, 0 to 100)
input staff(?c)
goal owed(?c)
kind(?c, late) & hours(?c, ?h) & ?h >= 3 -> qualifies(?c) unless weather(?c)
kind(?c, bumped) -> qualifies(?c)
age(?c, ?a) & ?a < 24 -> in_time(?c)
qualifies(?c) & in_time(?c) -> owed(?c) unless staff(?c)
otherwise not owed(?c)
"""


@pytest.mark.parametrize(
    "answers", [{"staff": True}, {"age": 30}, {"kind": "late", "weather": True}]
)
def test_a_refusal_that_nothing_could_undo_is_final_and_ends_the_interview(answers):
    case = kbedit.loads(POLICY).case()
    for name, value in answers.items():
        case.answer(name, value)
    assert (names(case), case.view().goals[0].verdict) == (set(), "No")
