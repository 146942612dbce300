"""Tables, with rules that run from a cause to its signs."""

from random import Random

import pytest

import kbedit
from kbedit.language.document.document import Document
from kbedit.language.syntax.settings import Settings
from kbedit.progress import quietly
from kbedit.tables.counting.counts import count_base
from kbedit.tables.counting.tallies import count_trials
from kbedit.tables.learning.drafts import Learning
from kbedit.tables.learning.exceptions import find_exceptions
from kbedit.tables.scoring import predictions
from kbedit.tables.scoring.scores import score_base
from kbedit.tables.storing import store_counts

LEAFLET = """base flu(?p) [0.1]
flu(?p) -> cough(?p) [0.9]
not flu(?p) -> cough(?p) [0.2]
"""
FEVER = "temp(?p, ?t) & ?t >= 38 -> fever(?p)\n"
NO_FEVER = "temp(?p, ?t) & ?t < 38 -> not fever(?p)\n"


def made_up_table(seed, causes=("yes", "no"), rows=60):
    random, lines = Random(seed), ["cough,rash,temp,flu"]
    for _ in range(rows):
        at = random.randrange(len(causes))
        cough = "yes" if random.random() < (0.8, 0.2, 0.0)[at] else "no"
        rash = random.choices(["none", "mild", "bad", "?"], [1 + 5 * at, 3, 2 - at, 1])[0]
        lines.append(f"{cough},{rash},{random.gauss(39 - at, 1):.1f},{causes[at]}")
    return "\n".join(lines) + "\n"


def ranges(statements, table, target):
    return predictions.infer_by_rules(
        statements, table, table.column(target), range(len(table)), quietly
    )


def written(load, base, rows):
    statements, table = load(base, rows)
    document = Document(base)
    document.apply(store_counts(document, *count_base(statements, table)))
    return document.text.splitlines()


def test_the_other_columns_flow_back_to_the_hidden_one(load):
    found = ranges(*load(LEAFLET, "flu,cough\nno,yes\nyes,no\nyes,?\n"), "flu")
    expected = [0.09 / 0.27, 0.01 / 0.73, 0.1]
    assert [found[row][True].low for row in range(3)] == pytest.approx(expected)


def test_rates_for_the_target_do_not_hide_its_signs(load):
    base = LEAFLET + "contact(?p) -> flu(?p) [0.5]"
    found = ranges(*load(base, "flu,cough,contact\n" + "no,yes,yes\nno,no,yes\n" * 9), "flu")
    assert (found[0][True].low, found[1][True].low) == pytest.approx((0.9 / 1.1, 0.1 / 0.9))


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("causes", [("yes", "no"), ("a", "b", "c")])
@pytest.mark.parametrize("signs", ["overlapping", "independent"])
def test_many_rows_at_once_give_what_each_gives_alone(load, monkeypatch, seed, causes, signs):
    statements, table = load(f"set signs = {signs}", made_up_table(seed, causes, 40))
    draft = Learning(statements, table, table.column("flu"), Settings()).from_cause()
    arguments = [*statements, *draft.statements], table, "flu"
    taken, quick = [], predictions._all_at_once
    monkeypatch.setattr(predictions, "_all_at_once", lambda *each: taken.append(quick(*each)) or {})
    alone = ranges(*arguments)
    for row, found in taken[0].items():
        told = {value: each for value, each in found.items() if each != (0, 1)}
        assert told == {value: pytest.approx(each) for value, each in alone[row].items()}
        middles = [alone[row][value].middle for value in told]
        assert [each.middle for each in told.values()] == pytest.approx(middles)
    assert len(taken[0]) == 40


@pytest.mark.parametrize(
    "rules",
    [
        "base flu(?p) [0.1]\nflu(?p) -> ill(?p)\nnot flu(?p) -> not ill(?p)\n"
        "temp(?p, ?t) & ?t < 38 -> not ill(?p)",
        "flu(?p) -> ill(?p)\ntemp(?p, ?t) & ?t < 38 -> not ill(?p)",
    ],
)
def test_a_missing_cell_is_not_filled_by_what_flows_back_or_is_denied(load, rules):
    base = f"not flu(?p) -> cough(?p) 0 of 0\n{rules}"
    tally = count_trials(*load(base, "flu,temp,cough\nno,37,no\n?,37,yes\n"))[0]
    assert tally.counts == (0, 1)


def test_a_sign_is_counted_from_a_reading_only_if_that_can_say_no(load):
    rule, rows = "flu(?p) -> fever(?p) 0 of 0\n", "flu,temp\nyes,39\nyes,37\nyes,?\nyes,40\nno,39\n"
    tally = count_trials(*load(rule + FEVER + NO_FEVER, rows))[0]
    assert (tally.successes, tally.failures, tally.skipped) == ([0, 3], [1], [2])
    assert count_trials(*load(rule + FEVER, rows))[0].counts == (0, 0)


def test_storing_counts_gives_the_cause_its_base_rate_and_not_the_signs(load):
    lines = [f"{no}flu(?p) -> {s}(?p) 0 of 0" for s in ("cough", "ache") for no in ("", "not ")]
    found = written(load, "\n".join(lines), "flu,cough,ache\nyes,yes,no\nno,no,no\nno,yes,yes\n")
    assert [line for line in found if line.startswith("base")] == ["base flu(?p) 1 of 3"]


def test_the_rest_is_counted_and_not_subtracted(load):
    rows = "fever,flu\n" + "yes,yes\n" * 4 + "no,no\n" * 5 + "no,yes\n" + "?,yes\n" * 3
    lines = written(load, "fever(?p) -> flu(?p) 0 of 0\n", rows)
    rates = ["fever(?p) -> flu(?p) 4 of 4", "not fever(?p) -> flu(?p) 1 of 6"]
    assert lines[:-3] == ["base flu(?p) 8 of 13", *rates]
    assert written(load, "\n".join(lines), rows) == lines


def test_learning_from_the_cause_gives_a_base_that_reads_numbers_and_scores_well(tmp_path, read):
    (path := tmp_path / "flu.csv").write_text(text := made_up_table(0, rows=200))
    kb = kbedit.learn(path, "flu", from_cause=True)
    ill = [line.split(",") for line in text.splitlines() if line.endswith("yes")]
    coughs = sum(row[0] == "yes" for row in ill)
    assert f"flu(?x) -> cough(?x) {coughs} of {len(ill)}" in kb.text.splitlines()
    statements, table = list(kb.document.statements()), read(text, kb.text)
    assert predictions.likely_target(statements, table) == "flu"
    rules, peer = score_base(statements, table, table.column("flu"), naive_bayes=True)
    assert (rules.folds, rules.guessed_right) == (5, pytest.approx(peer.guessed_right, abs=2))
    before = kb.text
    kb.learn(path, "flu")
    assert kb.text == before  # a rule from a sign would count it twice
    kb.tell("temp(Ann, 41)")
    assert kb.belief("flu(Ann)").low > 0.6


def test_no_exception_is_offered_that_would_close_a_loop(load):
    rows = "flu,cough,ache\n" + "yes,yes,yes\n" * 20 + "yes,no,no\n" * 15 + "no,no,no\n" * 20
    base = "base flu(?p) 0 of 0\nflu(?p) -> cough(?p) 0 of 0\nflu(?p) -> ache(?p) 0 of 0"
    found = find_exceptions(*load(base, rows), Settings())
    assert [bool(each.offers) for each in found] == [True, False]


def test_otherwise_is_counted_where_every_rule_is_ruled_out(load):
    base = "input flu(?p)\ninput cold(?p)\ninput temp(?p, number)\n"
    base += "otherwise fever(?p) 0 of 0\n" + FEVER + NO_FEVER
    base += "flu(?p) -> fever(?p) 0 of 0\ncold(?p) -> fever(?p) 0 of 0"
    rows = "flu,cold,temp\nno,no,39\nno,no,37\nno,yes,39\nyes,no,39\n?,no,39\nno,no,?\n"
    tally = count_trials(*load(base, rows))[0]
    assert (tally.successes, tally.failures, tally.skipped) == ([0], [1], [5])
