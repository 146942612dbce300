import pytest

import kbedit
from kbedit.language.document.renaming import rename
from tests.consulting.bases import CLINIC

SKY = "variable sky in {sun, rain}\nP(sky) { 0.6 0.4 }\ngoal wet\nsky = rain -> wet\n"


def said(case):
    return [str(each) for each in case.consultation.findings]


@pytest.mark.parametrize(
    ("text", "name", "value", "renaming", "renamed"),
    [
        (CLINIC, "fever", True, ("predicate", "fever", "hot"), "hot(Ann)"),
        (CLINIC, "sputum", "green", ("individual", "green", "lime"), "sputum(Ann, lime)"),
        (CLINIC + "confused(Ann)\n", "fever", True, ("individual", "Ann", "Anne"), "fever(Anne)"),
        (SKY, "sky", "rain", ("predicate", "sky", "above"), "observe above = rain"),
        (SKY, "sky", "rain", ("individual", "rain", "drizzle"), "observe sky = drizzle"),
    ],
)
def test_a_rename_and_its_undo_carry_answers_that_are_not_kept(
    text, name, value, renaming, renamed
):
    kb = kbedit.loads(text)
    case = kb.case("Ann")
    case.answer(name, value)
    answers, beliefs = said(case), [belief for _, belief in case.goals()]
    kb.apply(edit := rename(kb.document, *renaming))
    assert (said(case), [belief for _, belief in case.goals()]) == ([renamed], beliefs)
    kb.apply(edit.inverse())
    assert (said(case), case.name) == (answers, "Ann")
    kb.apply(edit)
    case.keep()
    assert f"  {renamed}\n" in kb.text
    assert kb.check() == []


def test_skips_and_steps_back_are_renamed_too():
    kb = kbedit.loads(CLINIC)
    case = kb.case("Ann")
    case.skip("crackles")
    case.answer("fever", True)
    case.answer("fever", False)
    kb.rename("predicate", "fever", "hot")
    kb.rename("predicate", "crackles", "rales")
    case.step_back()
    assert {each.name: each.said for each in case.view().answers} == {
        "rales": "not known",
        "hot": "yes",
    }


def test_undoing_a_merge_parts_the_answers_again():
    kb = kbedit.loads("a(?p) -> q(?p)\nb(?p) -> r(?p)\nc(?p) -> s(?p)\n")
    case = kb.case("Ann")
    case.answer("a", True)
    case.answer("b", True)
    kb.apply(edit := rename(kb.document, "predicate", "a", "b"))
    assert said(case) == ["b(Ann)"]
    case.answer("c", False)
    kb.apply(edit.inverse())
    assert said(case) == ["a(Ann)", "b(Ann)", "not c(Ann)"]


def test_an_edit_that_only_looks_like_a_rename_leaves_the_answers():
    kb = kbedit.loads("takes(?p, Aspirin) -> bleeds(?p)\n")
    case = kb.case("Ann")
    case.answer("takes(Ann, Aspirin)", True)
    rule = next(iter(kb.document))
    kb.apply(kbedit.language.edits.replace(kb.document, rule, "takes(?p, Warfarin) -> bleeds(?p)"))
    assert said(case) == ["takes(Ann, Aspirin)"]


def test_a_rename_across_files_is_followed(tmp_path):
    (tmp_path / "cases.kb").write_text("case Ann {\n  fever(Ann)\n}\n")
    (tmp_path / "main.kb").write_text('include "cases.kb"\n' + CLINIC)
    kb = kbedit.load(tmp_path / "main.kb")
    case = kb.case("Ann")
    case.answer("fever", False)
    kb.rename("predicate", "fever", "hot")
    kb.rename("individual", "Ann", "Anne")
    assert (case.name, said(case)) == ("Anne", ["not hot(Anne)"])
