import pytest

import kbedit
from tests.consulting.bases import ALLERGY

COLOUR = "input colour(?p, {red, green, ...})\ngoal ripe(?p)\ncolour(?p, red) -> ripe(?p)\n"


def said(case):
    return [str(each) for each in case.consultation.findings]


@pytest.mark.parametrize("reply", ["no", " No. ", "n", "NONE", "false", "nothing", False])
@pytest.mark.parametrize("earlier", ["", "case Bo {\n  allergic(Bo, no)\n}\n"])
def test_no_is_not_a_name_and_closes_the_question(reply, earlier):
    case = kbedit.loads(ALLERGY + earlier).case("Ann")
    case.answer("allergic(Ann, ?d)", reply)
    assert (said(case), case.belief("caution").low, case.questions()) == ([], 0, [])
    assert [each.said for each in case.view().answers] == ["no"]
    case.answer("allergic(Ann, ?d)", None)
    assert case.questions()


@pytest.mark.parametrize("reply", ["yes", "Y", "true", True, "perhaps", "don’t know"])
@pytest.mark.parametrize(("text", "name"), [(ALLERGY, "allergic(Ann, ?d)"), (COLOUR, "colour")])
def test_yes_is_not_a_name_either(text, name, reply):
    case = kbedit.loads(text).case("Ann")
    with pytest.raises(kbedit.KBError, match="needs a name"):
        case.answer(name, reply)
    assert said(case) == []


def test_a_name_may_be_asked_for_any_argument():
    text = "input parent(?q, ?p)\ngoal cared_for(?p)\nparent(?q, ?p) -> cared_for(?p)\n"
    case = kbedit.loads(text).case("Ann")
    [question] = case.questions()
    case.answer(question.name, "no")
    assert (said(case), case.questions()) == ([], [])
    case.answer(question.name, "Bo")
    assert (said(case), case.belief("cared_for").low) == (["parent(Bo, Ann)"], 1)


def test_no_after_a_name_means_no_other():
    case = kbedit.loads(ALLERGY).case("Ann")
    case.answer("allergic(Ann, ?d)", "Penicillin")
    case.skip("allergic(Ann, ?d)")
    case.answer("allergic(Ann, ?d)", "no")
    assert said(case) == ["allergic(Ann, Penicillin)"]
    assert [each.said for each in case.view().answers] == ["yes", "no other"]


def test_no_rules_out_each_value_of_an_open_choice_until_one_is_given():
    case = kbedit.loads(COLOUR).case("Ann")
    case.answer("colour", "no")
    assert said(case) == ["not colour(Ann, red)", "not colour(Ann, green)"]
    case.answer("colour", "blue")
    assert [each.said for each in case.view().answers] == ["blue"]


@pytest.mark.parametrize(("reply", "value"), [("no", "no"), ("n", "no"), (True, "yes")])
def test_a_base_may_have_yes_and_no_as_values(reply, value):
    case = kbedit.loads("input smokes(?p, {yes, no, ...})\nsmokes(?p, yes) -> q(?p)").case("Ann")
    case.answer("smokes", reply)
    assert said(case) == [f"smokes(Ann, {value})"]
