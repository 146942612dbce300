import datetime

import pytest

import kbedit
from tests.consulting.bases import CLINIC, DENTIST


@pytest.fixture
def kb():
    return kbedit.loads(CLINIC)


def said(case):
    return [str(each) for each in case.consultation.findings]


def test_answers_give_what_the_same_facts_would_and_leave_the_base_alone(kb):
    case = kb.case("Ann")
    for name, value in {"fever": True, "sputum": "green", "confused": (0.3, 0.4)}.items():
        case.answer(name, value)
    told = kbedit.loads(CLINIC + "fever(Ann)\nsputum(Ann, green)\nconfused(Ann) [0.3, 0.4]")
    names = ["dx(Ann, Pneumonia)", "dx(Ann, COPD)", "admit(Ann)"]
    assert [(str(a), b) for a, b in case.goals()] == [(n, told.belief(n)) for n in names]
    assert case.belief("not dx(Ann, COPD)") == told.belief("not dx(Ann, COPD)")
    assert "240 of 320" in case.why("dx(Ann, Pneumonia)")
    assert (kb.text, kb.beliefs()) == (CLINIC, {})


def test_an_answer_is_corrected_in_its_place_or_taken_back(kb):
    case = kb.case("Ann")
    for name, value in ("urea", 5), ("confused", True), ("urea", 9.1):
        case.answer(name, value)
    assert said(case) == ["urea(Ann, 9.1)", "confused(Ann)"]
    assert (case.scores(), case.belief("admit").low) == ({"curb(Ann)": (2, 2)}, 1)
    case.answer("urea", None)
    assert (case.scores(), case.belief("admit").low) == ({"curb(Ann)": (1, 2)}, 0)


@pytest.mark.parametrize(
    ("name", "value", "statement"),
    [
        ("fever", " No ", "not fever(Ann)"),
        ("fever", "[0.6, 0.9]", "fever(Ann) [0.6, 0.9]"),
        ("fever", (0, 0), "not fever(Ann)"),
        ("urea", "7.0", "urea(Ann, 7)"),
        ("sputum", "GREEN", "sputum(Ann, green)"),
        ("sputum(Ann, green)", False, "not sputum(Ann, green)"),
        ("seen", datetime.date(2026, 3, 1), 'seen(Ann, "2026-03-01")'),
    ],
)
def test_answers_are_read_as_people_give_them(kb, name, value, statement):
    case = kb.case("Ann")
    case.answer(name, value)
    assert said(case) == [statement]


@pytest.mark.parametrize(
    ("name", "value", "cause"),
    [
        ("confusion", True, "not an input"),
        ("fevr", True, "did you mean fever?"),
        ("admit", True, "the rules work it out"),
        ("fever", 39.5, "yes, no or a range"),
        ("fever", (0.9, 0.2), "from low to high"),
        ("urea", 101, "runs from 0 to 100"),
        ("urea", True, "is a number"),
        ("urea", "7,5", "such as 7 or 7.5"),
        ("urea", float("nan"), "is a number"),
        ("sputum", "red", "one of none, clear, green"),
        ("sputum(Ann, red)", True, "one of none, clear, green"),
        ("seen", "01/03/2026", "such as 2026-03-01"),
    ],
)
def test_a_bad_answer_is_refused_with_its_cause(kb, name, value, cause):
    case = kb.case("Ann")
    with pytest.raises(kbedit.KBError) as refusal:
        case.answer(name, value)
    assert cause in str(refusal.value)
    assert said(case) == []


def test_a_kept_case_passes_until_a_rule_changes(kb):
    case = kb.case("Ann Lee")
    case.answer("fever", True)
    case.keep()
    assert kb.text.startswith(CLINIC)
    assert 'expect best dx("Ann Lee", Pneumonia)' in kb.text
    assert kb.check() == []
    assert kbedit.loads(kb.text).case("Ann Lee").goals() == case.goals()
    kb.retract("hot")
    kb.tell("fever(?p) -> dx(?p, Pneumonia) 80 of 320")
    assert str(case.goals()[0][0]) == 'dx("Ann Lee", COPD)'
    assert any("to be best" in each.cause for each in kb.check())
    with pytest.warns(UserWarning, match="becomes"):
        case.keep()
    assert kb.check() == []
    assert kb.text.count("case ") == kb.text.count("expect best") == 1


def test_keep_leaves_comments_and_other_tests_in_the_case():
    written = "case Bo {\n  fever(Bo)  # 39.2\n  expect t fever(Bo) = 1\n}\n"
    kb = kbedit.loads(CLINIC + written)
    case = kb.case("Bo")
    case.answer("urea", 3)
    case.keep()
    assert "  fever(Bo)  # 39.2\n  urea(Bo, 3)\n  expect t fever(Bo) = 1\n" in kb.text


def test_keep_writes_beside_the_other_cases(tmp_path):
    main, cases = tmp_path / "main.kb", tmp_path / "cases.kb"
    main.write_text(text := 'include "cases.kb"\n' + CLINIC)
    cases.write_text("case Bo {\n  fever(Bo)\n}\n")
    kb = kbedit.load(main)
    kb.case("Ann").keep()
    kb.save()
    assert main.read_text() == text
    assert "case Ann {" in cases.read_text()


def test_a_models_variables_are_observed():
    kb = kbedit.loads(DENTIST.replace("0.1 0.9", "0 1"))
    case = kb.case()
    with pytest.raises(kbedit.KBError, match="yes or no"):
        case.answer("catch", (0.2, 0.4))
    case.answer("toothache", True)
    with pytest.raises(kbedit.KBError, match="probability zero"):
        case.answer("cavity", False)
    case.keep()
    assert "case Case1 {\n  observe toothache\n  expect cavity [1, 1]  # kept\n}" in kb.text


def test_an_undeclared_choice_can_have_several_values():
    case = kbedit.loads("has(?p, Fever) -> flu(?p)\nhas(?p, Rash) -> pox(?p)").case("Ann")
    case.answer("has", "Fever")
    assert [each.name for each in case.questions()] == ["has(Ann, Rash)"]
    case.answer("has", "Rash")
    assert [belief.low for _, belief in case.goals()] == [1, 1]


def test_an_answer_that_takes_a_computed_value_past_its_limits_is_refused():
    text = "input debt(?p, number)\ngoal share(?p, 0 to 1)\n"
    case = kbedit.loads(text + "debt(?p, ?d) & ?s = ?d / 100 -> share(?p, ?s)").case("Al")
    case.answer("debt", 50)
    with pytest.raises(kbedit.KBError, match=r"1\.5 is no value of share"):
        case.answer("debt", 150)
    assert case.belief("share(Al, 0.5)").low == 1
