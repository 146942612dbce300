import pytest

import kbedit
from kbedit.language.entries.splicing import Hunk, build_edit

WARD = """\
input age(?p, 0 to 120)
input fever(?p)
term elderly(?p)
goal admit(?p)
age(?p, ?a) & ?a >= 85 -> elderly(?p)
fever(?p) -> admit(?p) [0.8, 1]
"""
COLDS = """\
input a(?p)
goal dx(?p, {Flu, Cold})
a(?p) -> dx(?p, Flu) [0.7]
"""


def after_keep(text, renew_all=False, **answers):
    kb = kbedit.loads(text)
    case = kb.case("Ann")
    for name, value in answers.items():
        case.answer(name, value)
    case.keep(*[True] * renew_all)
    return kb


@pytest.mark.parametrize(
    ("base", "answer", "test"),
    [
        (WARD, "fever", "expect elderly(Ann) [1, 1]   # agreed at review"),
        (WARD, "fever", "expect admit(Ann) [0.9, 1]"),
        (WARD, "fever", "expect not admit(Ann) [1, 1]"),
        (WARD, "fever", "expect admit(Ann) contradiction"),
        (WARD, "fever", "expect admit(Ann) [0.9, 1]  # kept, and agreed at review"),
        (COLDS, "a", "expect best dx(Ann, Cold)"),
    ],
)
def test_a_failing_test_that_keep_did_not_write_stays_and_still_fails(base, answer, test):
    kb = after_keep(base + f"case Ann {{\n  {test}\n}}\n", **{answer: True})
    assert f"\n  {test}\n" in kb.text
    assert len(kb.check()) == len(kb.case("Ann").keeping().failing) == 1


@pytest.mark.parametrize("ending", ["\n", "\r\n"])
def test_keep_tells_of_its_own_expectations_before_it_renews_them(ending):
    kb = after_keep(WARD.replace("\n", ending), fever=True)
    assert f"  expect admit(Ann) [0.8, 1]  # kept{ending}" in kb.text
    case, before = kb.case("Ann"), kb.text
    case.answer("fever", False)
    change = "`expect admit(Ann) [0.8, 1]` becomes `expect admit(Ann) [0, 1]`"
    assert ([*map(str, case.keeping().renewals)], kb.text) == ([change], before)
    with pytest.warns(UserWarning, match="becomes"):
        case.keep()
    block = "case Ann {\n  not fever(Ann)\n  expect admit(Ann) [0, 1]  # kept\n}\n"
    assert kb.text == f"{WARD}\n{block}".replace("\n", ending)


def test_a_contradiction_that_the_answers_bring_is_shown_and_not_expected():
    kb = kbedit.loads(WARD + "fever(?p) -> not elderly(?p)\n")
    case = kb.case("Ann")
    case.answer("age", 90)
    case.answer("fever", True)
    assert case.keeping().failing == ["elderly(Ann) is a contradiction"]
    assert "contradiction" not in str(case.keep())


def test_keeping_an_unchanged_case_changes_nothing():
    text = after_keep(COLDS, a=True).text
    assert after_keep(text).text == text


def test_an_expectation_that_lapses_goes_with_its_mark():
    with pytest.warns(UserWarning) as told:
        kb = after_keep(after_keep(COLDS, a=True).text, a=None)
    assert any("`expect best dx(Ann, Flu)` is removed" in str(each.message) for each in told)
    assert kb.text.count("# kept") == kb.text.count("expect") == 2


def test_a_case_with_no_marks_is_renewed_only_when_asked():
    """Version 0.2 wrote none."""
    old = WARD + "case Ann {\n  fever(Ann)\n  expect admit(Ann) [0.8, 1]\n}\n"
    assert after_keep(old).text == old
    assert after_keep(old, fever=False).text == old.replace("fever(Ann)", "not fever(Ann)")
    with pytest.warns(UserWarning, match="becomes"):
        kb = after_keep(old, renew_all=True, fever=False)
    assert kb.text.endswith("  not fever(Ann)\n  expect admit(Ann) [0, 1]  # kept\n}\n")


@pytest.mark.parametrize(
    ("typed", "left"),
    [("age(Ann, 70)", "age(Ann, 70)"), ("elderly(Ann)", "age(Ann, 90) elderly(Ann)")],
)
def test_a_line_written_by_hand_during_the_consultation_stays(typed, left):
    kb = kbedit.loads(WARD + "case Ann {\n  fever(Ann)\n}\n")
    case = kb.case("Ann")
    case.answer("age", 90)
    new = f"case Ann {{\n  fever(Ann)\n  {typed}\n}}"
    kb.apply(kbedit.language.edits.replace(kb.document, kb.document.case("Ann"), new))
    facts = [str(each) for each in case.keep().statements if "expect" not in str(each)]
    assert " ".join(facts) == f"fever(Ann) {left}"


@pytest.mark.parametrize(
    ("old", "new", "cause"), [("age", "years", "no longer has an input"), ("120", "86", "90")]
)
def test_answers_that_the_base_no_longer_takes_are_not_written(old, new, cause):
    kb = kbedit.loads(WARD)
    case = kb.case("Ann")
    case.answer("age", 90)
    hunk = Hunk(1, list(kb.document), WARD.replace(old, new))
    kb.apply(build_edit(kb.document.entries, [hunk]))
    with pytest.raises(kbedit.KBError, match=cause):
        case.keep()
    assert "case" not in kb.text
    case.answer("age", None)
    case.keep()
    assert kb.check() == []
