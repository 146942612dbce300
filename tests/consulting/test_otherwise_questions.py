"""Consult asks what could bring an `otherwise` into force."""

from pathlib import Path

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
