"""Criteria that exclude each other never count together. The numbers are worked by hand."""

import pytest

from kbedit import loads

BANDS = """term pulse(?p, 20 to 250)
score warning(?p) {
  1: pulse(?p, ?r) & ?r > 90 & ?r <= 110
  2: pulse(?p, ?r) & ?r > 110
  1: pulse(?p, ?r) & ?r > 130
  2: pulse(?p, ?r) & ?r < 40
  1: confused(?p)
}
warning(?p) <= 4 -> under5(?p)
warning(?p) <= 3 -> under4(?p)
warning(?p) <= 2 -> under3(?p)
confused(Bo)
"""


def totals(base):
    return [tuple(each) for each in base.reasoner.scores().values()]


def test_exclusive_bands_count_once_and_nested_ones_add_up():
    base = loads(BANDS)
    assert totals(base) == [(1, 4)]
    assert [base.belief(f"under{n}(Bo)").low for n in (5, 4, 3)] == [1, 0, 0]
    base.tell("pulse(Bo, 120) [0.7, 1]")
    assert [base.belief(f"under{n}(Bo)").low for n in (5, 4, 3)] == pytest.approx([1, 0.7, 0])


def test_a_new_limit_changes_which_criteria_exclude_each_other():
    rows = "1: a(?p, ?a) & ?a > 8\n1: a(?p, ?a) & b(?p, ?b) & ?a + ?b < 5\n1: c(?p)"
    base = loads(f"term a(?p, number)\nterm b(?p, number)\nscore s(?p) {{\n{rows}\n}}\nc(Bo)")
    assert totals(base) == [(1, 3)]
    base.retract("term b(?p, number)")
    base.tell("term b(?p, 0 to 10)")
    assert totals(base) == [(1, 2)]
