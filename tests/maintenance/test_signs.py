"""Review and diff, on rules that run from a cause to its signs or should."""

from random import Random

import numpy as np
import pytest

import kbedit
from kbedit.tables.storing import replace_rules
from tests.reasoning.laws.networks import AsRules, random_network

STUDY = """input fever(?p)
base flu(?p) [0.01]
fever(?p) -> flu(?p) 200 of 300
not fever(?q) -> not flu(?q) 650 of 700
"""
SIGNS = "base flu(?p) [0.3]\n" + "".join(
    f"flu(?p) -> {sign}(?p) [0.8]\nnot flu(?p) -> {sign}(?p) [0.2]\n" for sign in "abc"
)


def kinds(text, table=None):
    return [each.kind for each in kbedit.loads(text).review(table).findings]


def test_rules_counted_at_another_prevalence_are_turned_round():
    kb = kbedit.loads(STUDY)
    [finding] = kb.review().findings
    assert finding.kind == "other prevalence" and "250 of 1000" in finding.message
    kb.apply(replace_rules(kb.document, finding.rules[1:], finding.turned_round))
    assert kb.text.splitlines()[2:] == [
        "flu(?p) -> fever(?p) 200 of 250",
        "not flu(?p) -> fever(?p) 100 of 750",
    ]
    assert not kb.review().findings
    kb.tell("fever(Ann)")
    low, high = kb.belief("flu(Ann)").range
    assert low < 0.008 / (0.008 + 0.99 * 100 / 750) < high < 0.1


def test_the_values_of_a_cause_are_turned_round_together():
    text = "input a(?p)\ngoal dx(?p, {X, Y, Z})\nbase dx(?p, X) [0.05]\nbase dx(?p, Y) [0.3]\n"
    text += "a(?p) -> dx(?p, X) 60 of 100\na(?p) -> dx(?p, Y) 30 of 100\n"
    text += "not a(?p) -> dx(?p, X) 4 of 100\nnot a(?p) -> dx(?p, Y) 30 of 100\n"
    [finding] = kbedit.loads(text).review().findings
    assert list(map(str, finding.turned_round)) == [
        "dx(?p, X) -> a(?p) 60 of 64",
        "dx(?p, Y) -> a(?p) 30 of 60",
        "not dx(?p, X) & not dx(?p, Y) -> a(?p) 10 of 76",
    ]


def test_totals_that_agree_or_are_those_of_a_cause_raise_no_alarm():
    assert kinds(STUDY.replace("[0.01]", "[0.25]")) == []
    assert kinds(STUDY.replace("[0.01]", "[0.1]") + "base fever(?p) [0.05]") == []


@pytest.mark.parametrize("seed", range(4))
def test_a_network_written_as_rules_has_no_findings(seed):
    rules = AsRules(random_network(seed))
    for rows in None, rules.sample(500, np.random.default_rng(seed)):
        assert kinds("\n".join(rules.lines(rows))) == []


@pytest.fixture
def table(tmp_path):
    """In these made-up rows, b is a copy of a, and c depends on the cause alone."""
    random, lines = Random(0), ["flu,a,b,c"]
    for flu in (random.random() < 0.3 for _ in range(300)):
        a, c = (flu == (random.random() < 0.93) for _ in "ac")
        lines.append(",".join(str(int(each)) for each in (flu, a, a, c)))
    (tmp_path / "flu.csv").write_text("\n".join(lines))
    return tmp_path / "flu.csv"


def test_a_table_shows_signs_that_are_copies(table):
    [finding] = kbedit.loads(SIGNS).review(table).findings
    assert finding.kind == "alike signs"
    assert finding.message.startswith("a and b go together in 300 of 300 rows")


def test_diff_hides_the_cause_and_not_its_signs(table):
    moved = kbedit.loads(SIGNS.replace("[0.3]", "[0.001]")).diff(kbedit.loads(SIGNS), table).rows
    assert {change.atom.predicate for row in moved for change in row.changes} == {"flu"}
    assert any(answer.before == "yes" for row in moved for answer in row.answers)


def test_a_rule_is_used_where_evidence_flows_back_through_it():
    findings = kbedit.loads(SIGNS + "case Ann {\n a(Ann)\n not b(Ann)\n}").review().findings
    assert not [each for each in findings if each.rules[0].conclusions[0].atom.predicate != "c"]


def test_a_rule_that_only_denies_is_neither_dead_nor_unused():
    text = "input female(?p)\nterm pregnant(?p)\npregnant(?p) -> female(?p)\n"
    text += "not pregnant(?p) -> may_xray(?p)\n"
    assert kinds(text) == []
    assert kinds(text + "case Bob {\n not female(Bob)\n}") == []


def test_otherwise_is_no_rule_for_everyone():
    text = "input age(?p, 0 to 120)\ninput a(?p)\ngoal owed(?p)\notherwise not owed(?p)\n"
    text += "age(?p, ?a) & ?a > 65 -> owed(?p)\nage(?p, ?a) & ?a < 18 -> not owed(?p)\n"
    text += "otherwise b(?p) [0.05]\nbase b(?p) [0.3]\na(?p) -> b(?p) [0.9]"
    assert kinds(text) == []
