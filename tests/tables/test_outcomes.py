"""Outcomes as trials. The figures are made up, and the expected counts are worked by hand."""

import json
import random

import pytest

import kbedit
from kbedit.cli.main import main
from kbedit.language.syntax.statements import Rule
from kbedit.resources import SAMPLES
from kbedit.workspace.commands import log_class_trial

THROAT = """\
input pus(?p) "Pus?"
input swab(?p) "Swab?"
goal strep(?p) "Strep"
base strep(?p) 20 of 100
strep(?p) -> pus(?p) 11 of 20
not strep(?p) -> pus(?p) 21 of 80
strep(?p) -> swab(?p) 18 of 20
not strep(?p) -> swab(?p) 2 of 80
"""
UNTRIED = """\
input temperature(?p, 30 to 44)
input rash(?p)
input jab(?p)
input cough(?p, {dry, wet, none})
goal dx(?p, {flu, cold, measles})
goal admit(?p)
temperature(?p, ?t) & ?t >= 38 -> fever(?p)
temperature(?p, ?t) & ?t < 38 -> not fever(?p)
base dx(?p, flu) 0 of 0
rash(?p) -> dx(?p, measles) unless jab(?p) 0 of 0
dx(?p, flu) -> fever(?p) 0 of 0
dx(?p, cold) -> cough(?p, dry) 0 of 0
fever(?p) & rash(?p) -> admit(?p) 0 of 0
dx(?p, measles) -> admit(?p) 0 of 0
otherwise admit(?p) 0 of 0
"""


def counts(kb):
    rules = (each for each in kb.document.statements() if isinstance(each, Rule))
    return [tuple(rule.strength.counts) for rule in rules if rule.strength.counts]


def turned_out(kb, name, goal, value, **answers):
    case = kb.case(name)
    for question, answer in answers.items():
        case.answer(question, answer)
    return case.outcome(goal, value)


@pytest.fixture
def add(tmp_path):
    def add_(kb, rows, **options):
        (tmp_path / "cases.csv").write_text(rows, encoding="utf-8")
        found = kb.add_trials(tmp_path / "cases.csv", **options)
        return found.added, found.counted_before, found.waiting

    return add_


def test_the_outcome_is_a_premise_and_an_unanswered_sign_is_no_trial():
    kb = kbedit.loads(THROAT)
    gains = turned_out(kb, "Ann", "strep", True, pus=False, swab="perhaps")
    assert counts(kb) == [(21, 101), (11, 21), (21, 80), (18, 20), (2, 80)]
    assert [each.change for each in gains] == ["20 of 100 → 21 of 101", "11 of 20 → 11 of 21"]
    assert "  counted strep(Ann)\n" in kb.text
    assert kb.case("Ann").belief("strep").low < 1  # the outcome is no evidence
    assert not kb.check()


def test_a_kept_case_is_counted_once_and_its_trial_moves():
    kb = kbedit.loads(THROAT)
    turned_out(kb, "Ann", "strep", True, pus=True)
    kb = kbedit.loads(kb.text)
    kb.rename("individual", "Ann", "Anna")
    kb.rename("predicate", "strep", "gas")
    assert turned_out(kb, "Anna", "gas", "yes") == []
    turned_out(kb, "Anna", "gas", False)
    assert counts(kb) == [(20, 101), (11, 20), (22, 81), (18, 20), (2, 80)]
    case = kb.case("Anna")
    case.answer("pus", None)
    case.answer("swab", True)
    case.keep()
    assert counts(kb) == [(20, 101), (11, 20), (21, 80), (18, 20), (3, 81)]
    assert not kb.check()
    case.outcome("gas", None)
    assert counts(kb) == counts(kbedit.loads(THROAT))


def test_a_rule_written_since_has_no_trial_to_give_back():
    kb = kbedit.loads("goal late(?p)\nbase late(?p) 1 of 2\ninput far(?p)\n")
    turned_out(kb, "A", "late", True, far=True)
    kb.tell("far(?p) -> late(?p) 0 of 0")
    turned_out(kb, "A", "late", False)
    assert counts(kb) == [(1, 3), (0, 1)]


def test_a_range_gains_trials_as_in_the_paper_and_a_policy_does_not():
    rules = "a(?x) ->\n  b(?x)  [3/8, 15/16]{}  # ours\nc(?x) -> b(?x)\n"
    kb = kbedit.loads("set g = 5/12\nset method = chebyshev\n" + rules.format(""))
    (gain,) = turned_out(kb, "One", "b", True, a=True, c=True)
    assert gain.after == pytest.approx((0.455, 0.9504), abs=5e-5)
    assert rules.format(" 1 of 1") in kb.text


def test_a_rule_that_can_only_say_yes_gives_no_sign():
    kb = kbedit.loads(
        "input heat(?p, number)\ngoal flu(?p)\nheat(?p, ?t) & ?t > 38 -> fever(?p)\n"
        "flu(?p) -> fever(?p) 3 of 4\n"
    )
    assert turned_out(kb, "Ann", "flu", True, heat=39) == []


def test_an_exception_among_several_values_spares_the_rule():
    kb = kbedit.loads("ill(?p) -> mends(?p) unless takes(?p, gin) 3 of 4\n")
    kb.tell("case A {\n ill(A)\n takes(A, tea)\n takes(A, gin)\n}")
    kb.tell("case B {\n ill(B)\n takes(B, tea)\n takes(B, milk)\n}")
    assert turned_out(kb, "A", "mends", False) == []
    turned_out(kb, "B", "mends", False)
    assert counts(kb) == [(3, 5)]


@pytest.mark.parametrize(
    ("values", "second", "expected"),
    [
        ("a, b, c, d", 4, [(6, 11), (4, 11), (1, 11)]),
        ("a, b, c", 1, [(6, 11), (1, 11), (4, 11)]),  # the other three can only have been c
        ("a, b, c, d", 1, [(6, 11), (1, 11)]),  # nobody knows how many were c
    ],
)
def test_a_class_keeps_one_total(values, second, expected):
    text = (
        f"goal dx(?p, {{{values}}})\nx(?p) -> dx(?p, a) 6 of 10\nx(?q) -> dx(?q, b) {second} of 10"
    )
    kb, by_hand = kbedit.loads(text), kbedit.loads(text)
    turned_out(kb, "Ann", "dx", "c", x=True)
    by_hand.apply(log_class_trial(by_hand.document, by_hand.document.statements()[1], "c").edit)
    assert counts(kb) == counts(by_hand) == expected


@pytest.mark.parametrize(
    ("goal", "value", "cause"), [("pus", True, "name strep"), ("strep", "perhaps", "yes or no")]
)
def test_a_bad_outcome_changes_nothing(goal, value, cause):
    kb = kbedit.loads(THROAT)
    with pytest.raises(kbedit.KBError, match=cause):
        turned_out(kb, "Ann", goal, value)
    assert kb.text == THROAT


def test_one_by_one_is_the_table_is_counting_afresh(add, tmp_path, capsys):
    pick = random.Random(1).choice
    flag = ["yes", "no", ""]
    cells = {"temperature": ["37", "39.5", ""], "rash": flag, "jab": flag}
    cells |= {"cough": ["dry", "wet", "none", ""], "dx": ["flu", "cold", "measles"], "admit": flag}
    rows = [{name: pick(each) for name, each in cells.items()} for _ in range(16)]

    def table(*blank):
        lines = ([n, *("" if k in blank else v for k, v in r.items())] for n, r in enumerate(rows))
        return "\n".join(",".join(map(str, line)) for line in [["case_id", *cells], *lines])

    singly, staged, whole = (kbedit.loads(UNTRIED) for _ in range(3))
    for number, row in enumerate(rows):
        answers = {name: row[name] for name in list(cells)[:4] if row[name]}
        turned_out(singly, f"P{number}", "dx", row["dx"], **answers)
        turned_out(singly, f"P{number}", "admit", row["admit"] or None)
    add(staged, table("dx"))
    add(staged, table())
    add(whole, table())

    def rules(kb):
        return {each for each in kb.document.statements() if isinstance(each, Rule)}

    assert rules(singly) == rules(staged) == rules(whole)
    whole.save(tmp_path / "base.kb")
    assert main(["trials", str(tmp_path / "base.kb"), str(tmp_path / "cases.csv"), "--json"]) == 0
    afresh = json.loads(capsys.readouterr().out)["rules"][2:]
    assert [(each["successes"], each["trials"]) for each in afresh] == counts(whole)
    assert min(trials for _, trials in counts(whole)) > 0


@pytest.mark.filterwarnings("ignore:.*an earlier row")
def test_ids_are_known_again_in_a_longer_export_and_blanks_wait(add):
    kb = kbedit.loads(THROAT)
    assert add(kb, "no,pus,strep\n00731,y,y\n00732,n,\n00731,y,y\n", id_column="no") == (1, 1, 1)
    assert "731" not in kb.text
    again = "Strep;No;Pus\nno;733;\nno;732;no\nyes;731;yes\n"
    assert add(kb, again, id_column="no") == (2, 1, 0)
    assert counts(kb) == [(21, 103), (12, 21), (21, 81), (18, 20), (2, 80)]
    text = kb.text
    assert add(kb, again, id_column="no") == (0, 3, 0)
    assert kb.text == text


def test_a_kept_case_and_a_row_of_its_name_are_one_case(add):
    kb = kbedit.loads(THROAT)
    turned_out(kb, "A1", "strep", True)
    assert add(kb, "case_id,strep\nA1,yes\nA2,no\n") == (1, 1, 0)
    with pytest.raises(kbedit.KBError, match="already given the outcome of A2"):
        turned_out(kb, "A2", "strep", False)


@pytest.mark.parametrize(
    ("rows", "cause"),
    [
        ("case_id,strep\nA,yes\n,no\n", "row 2 under the header has an outcome but no id"),
        ("case_id,strep\nA,yes\nA,no\n", "both case A, but differ in strep"),
        ("case_id,pus\nA,yes\n", "no column of outcomes, named strep"),
    ],
)
@pytest.mark.filterwarnings("ignore")
def test_a_bad_table_changes_nothing(add, rows, cause):
    kb = kbedit.loads(THROAT)
    with pytest.raises(kbedit.KBError, match=cause):
        add(kb, rows)
    assert kb.text == THROAT


def test_without_ids_a_table_is_known_again_or_asked_about(add):
    kb = kbedit.loads(THROAT)
    assert add(kb, "pus,strep\ny,y\nn,\ny,y\n") == (2, 0, 1)
    assert add(kb, "STREP;pus\nTRUE;TRUE\n;FALSE\nTRUE;TRUE\n") == (0, 2, 1)
    assert add(kb, "pus,strep\ny,y\nn,n\ny,y\ny,n\n") == (2, 2, 0)
    other = "pus,strep\ny,y\ny,n\n"
    with pytest.raises(kbedit.KBError, match="no telling"):
        add(kb, other)
    assert add(kb, other, new=True) == (2, 0, 0)
    assert add(kb, other, new=True) == (0, 2, 0)
    assert add(kb, "case_id,pus,strep\na,y,y\nb,n,n\nc,y,y\nd,y,n\n") == (0, 4, 0)
    assert counts(kb) == [(23, 106), (14, 23), (23, 83), (18, 20), (2, 80)]


def test_the_command_adds_a_log_to_the_included_rules_once(tmp_path, capsys):
    base, rules, log = (tmp_path / name for name in ("base.kb", "rules.kb", "log.csv"))
    base.write_text('include "rules.kb"\n')
    rules.write_bytes(THROAT.replace("\n", "\r\n").encode())
    log.write_text(
        "case_id,answered_at,base_version,pus,swab,strep_advice,strep\n"
        "C-1,2027-01-01T06:40:00+01:00,ab12,yes,,no,yes\n"
        "C-2,2027-01-01T06:41:00+01:00,ab12,no,no,no,\n"
    )
    assert main(["trials", str(base), str(log), "--add"]) == 0
    out, err = capsys.readouterr()
    assert "strep(?p) -> pus(?p): 11 of 20 → 12 of 21" in out
    assert "warning" not in err
    written = rules.read_bytes()
    assert b"base strep(?p) 21 of 101\r\n" in written
    assert written.count(b"\n") == written.count(b"\r\n")
    assert main(["trials", str(base), str(log), "--add", "--json"]) == 0
    report = json.loads(capsys.readouterr().out)
    assert report == {"added": 0, "counted_before": 1, "waiting": 1, "rules": []}
    assert (rules.read_bytes(), base.read_text()) == (written, 'include "rules.kb"\n')


def test_counted_is_still_a_name():
    kb = kbedit.loads("counted(a)\ncounted: counted(?x) -> counted_too(?x)\n")
    assert kb.belief("counted_too(a)").low == 1
    with pytest.raises(kbedit.KBError, match="belongs inside its case"):
        kb.tell("counted flu(Ann)")


@pytest.mark.filterwarnings("ignore")
def test_the_rows_that_the_counts_were_stored_from_are_not_added(add):
    kb, rows = kbedit.load(SAMPLES / "parcels.kb"), (SAMPLES / "parcels.csv").read_text()
    assert add(kb, rows)[0] == 0
    assert add(kb, rows + "p999,express,city,1,no,no\n", id_column="parcel")[0] == 1
    assert counts(kb) == [(41, 53), (46, 66)]


def counted_from(rows, how, tmp_path):
    (source := tmp_path / "source.csv").write_text(rows)
    if how == "learn":
        return kbedit.learn(source, "strep", from_cause=True)
    (base := tmp_path / "throat.kb").write_text(THROAT)
    assert main(["trials", str(base), str(source), "--write", "--replace"]) == 0
    return kbedit.load(base)


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("how", ["learn", "write"])
def test_the_source_of_the_counts_is_known_by_its_ids_in_any_order(add, tmp_path, how):
    kb = counted_from("case_id,pus,strep\na,y,y\nb,n,n\nc,y,n\nd,n,y\ne,y,\n", how, tmp_path)
    assert add(kb, "case_id,pus,strep\nf,y,y\ne,y,y\nd,n,y\nc,y,n\n") == (2, 2, 0)
    assert counts(kb)[0] == (4, 6)


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("how", ["learn", "write"])
def test_a_source_without_ids_is_known_again_or_asked_about(add, tmp_path, how):
    rows = "y,y\nn,n\ny,n\nn,y\n"
    kb = counted_from(f"pus,strep\n{rows}", how, tmp_path)
    with pytest.raises(kbedit.KBError, match="no telling"):
        add(kb, f"pus,strep\nn,n\n{rows}")
    assert add(kb, f"pus,strep\n{rows}n,n\n") == (1, 4, 0)
    assert counts(kb)[0] == (2, 5)
    assert kb.text.count("\ncounted ") == 1


def test_the_apostrophes_of_a_log_are_no_part_of_its_values(add):
    kb = kbedit.loads(
        'input seen(?p, date)\ngoal test(?p, {"+", "-"})\n'
        'seen(?p, ?d) & ?d > "2026-01-01" -> test(?p, "+") 0 of 0\n'
    )
    add(kb, "case_id,seen,test\nA,'2026-03-01,'+\nB,'2026-03-02,'-\nC,'2025-03-02,'-\n")
    assert counts(kb) == [(1, 2)]


def test_the_outcome_does_not_decide_what_was_believed_before_it():
    kb = kbedit.loads(
        THROAT + "t strep(?p) > 0.6 -> treat(?p)\notherwise not treat(?p)\ngoal mends(?p)\n"
        "treat(?p) -> mends(?p) 0 of 0\nnot treat(?p) -> mends(?p) 0 of 0\n"
        "t strep(?p) > 0.9 -> mends(?p) 0 of 0\n"
    )
    turned_out(kb, "Ann", "strep", True)
    turned_out(kb, "Ann", "mends", True)
    assert counts(kb)[-3:] == [(0, 0)] * 3
