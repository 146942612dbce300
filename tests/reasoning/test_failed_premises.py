"""A formula with no value, and premises that cannot hold together, are reported."""

import pytest

import kbedit
from kbedit.cli.main import main
from kbedit.workspace.checking import check


def warnings(text):
    return [(each.line, each.column, each.cause) for each in kbedit.loads(text).diagnostics()]


def test_a_date_moved_by_a_fraction_is_reported_at_its_premise():
    text = (
        'born(Ann, "2000-03-10")\nvisit(Ann, "2026-03-10")\n'
        "born(?p, ?b) & visit(?p, ?v) & ?b + 18 * 365.25 <= ?v -> adult(?p)"
    )
    [(line, column, cause)] = warnings(text)
    assert (line, column) == (3, 32)
    assert 'born(Ann, "2000-03-10")' in cause and "whole days, and not by 6574.5" in cause


FACTS = 'v(Ann, 0)\nv(Bo, 4)\nill(Ann)\nnot old(Ann)\nborn(Ann, "2000-03-10")\n'


@pytest.mark.parametrize(
    ("rule", "causes"),
    [
        ("v(?p, ?a) & 1 / ?a > 0 -> q(?p)", ["for v(Ann, 0): it divides by zero"]),
        ("v(?p, ?a) & ?b = ln(?a) & ?b + 1 > 0 -> q(?p)", ["no logarithm"]),
        ("v(?p, ?a) & ?b = ?a - 1 & sqrt(?b) > 0 -> q(?p)", ["v(Ann, 0): -1 is negative"]),
        ("v(?p, ?a) & ?b = 1e100 ^ 3 * 1e9 * ?a -> q(?b)", ["v(Bo, 4): the result is too large"]),
        ("v(?p, ?a) & 1 / ?a > 0 & ln(?a) > 0 -> q(?p)", ["by zero", "no logarithm"]),
        ("v(?p, ?a) & 1 / ?a in {1, 2} -> q(?p)", ["by zero"]),
        ("v(?p, ?a) & (old(?p) | 1 / ?a > 0) -> q(?p)", ["by zero"]),
        ("v(?p, ?a) -> q(?p) unless 1 / ?a > 0", ["by zero"]),
        ("score s(?p) { 1: v(?p, ?a) & 1 / ?a > 0 }", ["by zero"]),
        ("born(?p, ?b) & ?b < 2005 -> q(?p)", ["a date is compared with a number"]),
        ("v(?p, ?a) & 1 / ?a > 0 & ?a > 0 -> q(?p)", []),
        ("v(?p, ?a) & 1 / ?a > 0 & ?a * 2 != 0 -> q(?p)", []),
        ("v(?p, ?a) & 1 / ?a > 0 & old(?p) -> q(?p)", []),
        ("v(?p, ?a) & 1 / ?a > 0 & unknown ill(?p) -> q(?p)", []),
        ("v(?p, ?a) & 1 / ?a > 0 -> q(?p) unless ?a = 0", []),
        ("v(?p, ?a) & 1 / ?a > 0 -> q(?p) unless ill(?p)", []),
        ("v(?p, ?a) & (?a = 0 | 1 / ?a > 0) -> q(?p)", []),
        ("v(?p, ?a) & ?a > 0 & (old(?p) | 1 / ?a > 0) -> q(?p)", []),
    ],
)
def test_a_failure_is_reported_unless_the_rule_guards_against_it(rule, causes):
    found = [cause for *_, cause in warnings(FACTS + rule)]
    assert len(found) == len(causes), found
    assert all(part in cause for part, cause in zip(causes, found, strict=True)), found


def test_the_report_comes_and_goes_with_the_fact():
    kb = kbedit.loads("v(Bo, 4)\nv(?p, ?a) & 1 / ?a > 0 -> q(?p)")
    assert kb.diagnostics() == []
    kb.tell("v(Ann, 0)")
    assert "divides by zero" in kb.diagnostics()[0].cause
    kb.retract("v(Ann, 0)")
    assert kb.diagnostics() == []


def test_a_failure_in_a_kept_case_is_reported_without_failing_the_check():
    kb = kbedit.loads(
        "v(?p, ?a) & 1 / ?a > 0 -> q(?p)\ncase Ann { v(Ann, 0) }\ncase Bo { v(Bo, 0) }"
    )
    outcome = check(kb.reasoner, list(kb.document.statements()))
    [warning] = outcome.warnings
    assert "Ann" in warning.cause and "divides by zero" in warning.cause
    assert outcome.problems == []


DECLARED = (
    "term n(?p, whole 0 to 9)\nterm d(?p, date)\nterm c(?p, {a, b})\nscore s(?p) { 2: x(?p) }\n"
)


@pytest.mark.parametrize(
    ("rule", "clash"),
    [
        ("x(?p) & v(?p, ?a) & ?a > 5 & ?a < 3 -> q(?p)", "`?a > 5` and `?a < 3` cannot hold"),
        ("n(?p, ?a) & ?a > 1 & ?a < 2 -> q(?p)", "`n(?p, ?a)` and `?a > 1` and `?a < 2`"),
        ("d(?p, ?a) & ?b = ?a + 18 * 365.25 -> q(?p, ?b)", "365.25` cannot hold"),
        ("v(?p, ?a) & ?a / 0 > 1 -> q(?p)", "`?a / 0 > 1` cannot hold"),
        ("v(?p, ?a) & abs(?a) < 0 -> q(?p)", "`abs(?a) < 0` cannot hold"),
        ("c(?p, a) & c(?p, b) -> q(?p)", "`c(?p, a)` and `c(?p, b)`"),
        ("x(?p) & not x(?p) -> q(?p)", "`x(?p)` and `not x(?p)`"),
        ("s(?p) > 2 -> q(?p)", "`s(?p) > 2` cannot hold"),
        ("score t(?p) { 1: n(?p, ?a) & ?a > 9 }", "this criterion is never met"),
        ("v(?p, ?a) & ?a > 1 & ?a < 2 -> q(?p)", None),
        ("v(?p, a) & v(?p, b) -> q(?p)", None),
        ("c(?p, a) & c(?p, b) -> false", None),
    ],
)
def test_check_warns_of_premises_that_can_never_hold_together(rule, clash, tmp_path, capsys):
    (path := tmp_path / "base.kb").write_text(DECLARED + rule)
    assert main(["check", str(path)]) == 0
    lines = "".join(capsys.readouterr()).splitlines()
    found = [line for line in lines if "cannot hold" in line]
    assert [f"{path}:5:" in line and clash in line for line in found] == [True] * bool(clash)


def test_consult_and_its_report_warn_of_a_formula_with_no_value(tmp_path):
    kb = kbedit.loads("input v(?p, number)\ngoal q(?p)\nv(?p, ?v) & ln(?v) > 1 -> q(?p)")
    case = kb.case("Ann")
    case.answer("v", 0)
    [warning] = case.view().warnings
    assert "v(Ann, 0)" in warning and "no logarithm" in warning
    case.keep()
    kb.report(tmp_path / "ann.html", case="Ann")
    assert "no logarithm" in (tmp_path / "ann.html").read_text("utf-8")
