"""Review, diff and rename, of bases that have an `otherwise`."""

from pathlib import Path

import kbedit

TABLE = (Path(__file__).parent / "tables" / "missing_row.kb").read_text()


def kinds(text):
    return [each.kind for each in kbedit.loads(text).review().findings]


def test_it_fills_missing_rows_and_neither_clashes_with_the_rules_nor_makes_them_redundant():
    assert "gap" in kinds(TABLE)
    assert kinds(f"{TABLE}otherwise discount(?p, Low)") == []


def test_its_rate_is_not_taken_for_a_second_study_of_the_base_rate():
    rates = "base ill(?p) 300 of 1000\nsign(?p) -> ill(?p) 290 of 500\n"
    assert kinds(f"{rates}otherwise ill(?p) 10 of 500") == []


def test_it_differs_from_a_base_rate_and_is_renamed_like_a_rule():
    kb = kbedit.loads("a(?p) -> ill(?p)\notherwise ill(?p) 1 of 50\n")
    [change] = kb.diff(kbedit.loads(kb.text.replace("otherwise", "base"))).statements
    assert {change.old.is_otherwise, change.new.is_otherwise} == {True, False}
    kb.rename("predicate", "ill", "otherwise")
    assert kb.text == "a(?p) -> otherwise(?p)\notherwise otherwise(?p) 1 of 50\n"
