import random

import pytest

from kbedit.language.document.document import Document
from kbedit.progress import Cancelled
from kbedit.reasoning.errors import ReasoningError
from kbedit.tables.counting.base_rates import lacking_base_rates
from kbedit.tables.counting.tallies import count_trials
from kbedit.tables.reading.mismatches import mismatches
from kbedit.tables.storing import store_counts

ANIMALS = """name,type,flies,legs,hurt
robin,bird,yes,2,no
kiwi,bird,no,2,no
crow,bird,no,2,yes
dodo,bird,?,2,
lark,bird,yes,2,
bat,mammal,yes,2,no
dog,mammal,no,4,no
bee,insect,yes,6,no
"""


@pytest.fixture
def last_rule(load):
    """The successes, failures and skipped rows of a base's last rule."""

    def count(base, rows=ANIMALS):
        statements, table = load(base, rows)
        tally = count_trials(statements, table)[-1]
        parts = (tally.successes, tally.failures, tally.skipped)
        return tuple(" ".join(table.ids[row] for row in part) for part in parts)

    return count


BIRDS = ("robin lark", "kiwi crow", "dodo")


@pytest.mark.parametrize(
    ("base", "expected"),
    [
        ("type(?x, bird) -> flies(?x) 0 of 0", BIRDS),
        ("not type(?x, bird) -> flies(?x) 0 of 0", ("bat bee", "dog", "")),
        ("type(?x, bird) -> not flies(?x) 0 of 0", ("kiwi crow", "robin lark", "dodo")),
        ("type(?x, bird) -> flies(?x) unless hurt(?x) 0 of 0", ("robin lark", "kiwi", "dodo")),
        ("unknown hurt(?x) & legs(?x, 2) -> flies(?x) 0 of 0", ("lark", "", "dodo")),
        ("flies(?x) -> type(?x, bird) 0 of 0", ("robin lark", "bat bee", "")),
        ("flies(?x) -> not type(?x, bird) 0 of 0", ("bat bee", "robin lark", "")),
        ("legs(?x, ?n) & ?n > 2 -> flies(?x) 0 of 0", ("bee", "dog", "")),
        ("type(?x, mammal) -> flies(?x) | hurt(?x) 0 of 0", ("bat", "dog", "")),
        ("usual(mammal, 4)\ntype(?x, ?t) & usual(?t, ?n) -> legs(?x, ?n)", ("dog", "bat", "")),
        ("type(?x, mammal) -> warm(?x) 0 of 0", ("", "", "bat dog")),
    ],
)
def test_what_a_trial_is(last_rule, base, expected):
    assert last_rule(base) == expected


def test_premises_hold_through_certain_rules_only(last_rule):
    counted = "\nbird(?x) -> flies(?x) 0 of 0"
    assert last_rule("type(?x, bird) -> bird(?x)" + counted) == BIRDS
    assert last_rule("type(?x, bird) -> bird(?x) [0.999, 1]" + counted) == ("", "", "")
    assert last_rule("set g = 1\ntype(?x, bird) -> bird(?x) 5 of 5" + counted) == ("", "", "")


def test_only_a_certain_exception_excuses_a_row(last_rule):
    assert last_rule("windy [0.9, 1]\ntype(?x, bird) -> flies(?x) unless windy 0 of 0") == BIRDS
    assert last_rule("windy\ntype(?x, bird) -> flies(?x) unless windy 0 of 0") == ("", "", "")


def test_outcomes_never_come_from_inference(last_rule):
    assert last_rule("legs(?x, 2) -> flies(?x)\ntype(?x, bird) -> flies(?x) 0 of 0") == BIRDS


def test_a_cell_stands_where_a_certain_rule_fails(last_rule):
    base = "type(?x, bird) -> flies(?x)\nnot flies(?x) -> hurt(?x) 0 of 0"
    assert last_rule(base) == ("crow", "kiwi dog", "")


def test_rows_do_not_meet_each_other(last_rule):
    base = "type(?y, insect) -> insects\ninsects & legs(?x, ?n) -> flies(?x) 0 of 0"
    assert last_rule(base) == ("bee", "", "")
    assert last_rule("hurt(?y) & legs(?x, 2) -> flies(?x) 0 of 0") == ("", "crow", "")


def test_rows_do_not_meet_the_bases_own_facts(last_rule):
    facts = "type(dog, bird)\ntype(row, bird)\nhurt(robin)\nhurt(row)\n"
    rule = "type(?x, bird) -> flies(?x) unless hurt(?x) 0 of 0"
    assert last_rule(facts + rule) == ("robin lark", "kiwi", "dodo")


def test_counts_match_a_direct_count_on_random_tables(load):
    chance = random.Random(3)
    rows = [[chance.choice("uvw?") for _ in "abcd"] for _ in range(200)]
    tests = [[(c, chance.choice("uvw")) for c in chance.sample(range(4), 3)] for _ in range(25)]
    base = "\n".join(
        "r{}: {} -> {} unless {} 0 of 0".format(n, *(f"{'abcd'[c]}(?x, {v})" for c, v in test))
        for n, test in enumerate(tests)
    )
    statements, table = load(base, "\n".join(map(",".join, ["abcd", *rows])))
    for tally, ((p, pv), (c, cv), (e, ev)) in zip(
        count_trials(statements, table), tests, strict=True
    ):
        tried = [n for n, row in enumerate(rows) if row[p] == pv and row[e] != ev]
        assert tally.successes == [n for n in tried if rows[n][c] == cv]
        assert tally.failures == [n for n in tried if rows[n][c] not in (cv, "?")]
        assert tally.skipped == [n for n in tried if rows[n][c] == "?"]


def test_storing_changes_counted_rules_that_were_tried_and_nothing_else(load):
    text = (
        "a: type(?x, bird) -> flies(?x) 0 of 0  # keep me\r\n"
        "trial a success\r\n"
        "type(?x, mammal)  ->  flies(?x) [0.1, 0.2]\r\n"
        "type(?x, insect)  ->  flies(?x)\r\n"
        "type(?x, fish)  ->  flies(?x) 1 of 9\r\n"
    )
    document, (_, table) = Document(text), load(text, ANIMALS)
    for _ in range(2):
        tallies = count_trials(list(document.statements()), table)
        document.apply(store_counts(document, tallies))
        assert document.text == text.replace("0 of 0", "2 of 4")


def test_a_loop_that_only_a_row_closes_is_an_error_at_a_written_rule(load):
    base = "hurt(?x) -> p(?x) unless q(?x)\np(?x) -> q(?x)\np(?x) -> flies(?x) 0 of 0"
    statements, table = load(base, ANIMALS)
    with pytest.raises(ReasoningError) as refusal:
        count_trials(statements, table)
    assert refusal.value.problems[0].statement in statements


def test_counting_can_be_cancelled(load):
    def cancel(stage, done, total):
        if done:
            raise Cancelled

    with pytest.raises(Cancelled):
        count_trials(*load("type(?x, bird) -> flies(?x) 0 of 0", ANIMALS), cancel)


@pytest.mark.parametrize(
    ("premises", "words"),
    [
        ("leg(?x, 2)", "no column leg; did you mean legs?"),
        ("type(?x, Bird)", "did you mean bird?"),
        ("type(?x)", "type(?x, value)"),
        ("type(?x, ?t) & ?t > 2", "no numbers"),
    ],
)
def test_a_rule_that_no_row_can_satisfy_is_warned_of(load, premises, words):
    (problem,) = mismatches(*load(f"{premises} -> flies(?x) 0 of 0", ANIMALS))
    assert words in problem.cause


@pytest.mark.parametrize(
    ("first", "second"), [("2026-01-15", "2026-25-6"), ("05/01/2026", ""), ("46000", "46010")]
)
def test_a_cell_that_is_compared_as_a_date_and_is_none_is_warned_of(load, first, second):
    rule = 'seen(?x, ?d) & ?d < "2026-03-01" -> early(?x) 0 of 0'
    assert not mismatches(*load(rule, "seen,early\n2026-01-15,yes\n,no\n"))
    (problem,) = mismatches(*load(rule, f"seen,early\n{first},yes\n{second},no\n"))
    assert "is not one; write it like" in problem.cause


@pytest.mark.parametrize(
    ("base", "added"),
    [
        ("hurt(?a) -> flies(?a) 0 of 0\n", "base flies(?a) 4 of 7\n"),
        (
            "flies(?x) -> type(?x, insect) 0 of 0\n",
            "base type(?x, insect) 1 of 8\nbase type(?x, bird) 5 of 8\n"
            "base type(?x, mammal) 2 of 8\n",
        ),
        (
            "hurt(?x) -> flies(?x, yes) 0 of 0\ngoal flies(?x, {yes, no, glides})\n",
            "base flies(?x, yes) 4 of 7\nbase flies(?x, no) 3 of 7\n"
            "base flies(?x, glides) 0 of 7\n",
        ),
        ("base flies(?x) [0.1, 0.3]\nhurt(?x) -> flies(?x) 0 of 0\n", ""),
        ("hurt(?x) -> flies(?x) [0.1, 0.3]\n", ""),
        ("set combine = dempster\nhurt(?x) -> flies(?x) 0 of 0\n", ""),
    ],
)
def test_counting_writes_the_base_rate_that_a_conclusion_lacks_once(load, base, added):
    document = Document(base)
    for _ in range(2):
        statements, table = load(document.text, ANIMALS)
        tallies = count_trials(statements, table)
        lacking = lacking_base_rates(statements, table, tallies)
        document.apply(store_counts(document, tallies, lacking))
        assert document.text.startswith(added)
        assert document.text.count("\n") == (added + base).count("\n")


def test_scores_and_alternatives_are_premises_like_any_other(last_rule):
    score = "score s(?x) {\n 1: type(?x, bird)\n 1: not hurt(?x)\n}\n"
    assert last_rule(f"{score}s(?x) >= 2 -> flies(?x) 0 of 0") == ("robin", "kiwi", "")
    assert last_rule("hurt(?x) | legs(?x, 6) -> flies(?x) 0 of 0") == ("bee", "crow", "")


def test_a_base_rate_is_counted_on_every_row(last_rule):
    assert last_rule("base flies(?x) 0 of 0") == ("robin lark bat bee", "kiwi crow dog", "dodo")


@pytest.mark.parametrize(
    ("premises", "expected"),
    [
        ("type(?x, insect) | hurt(?x) | legs(?x, 6)", ("bee", "crow", "")),
        ("at least 2 of (type(?x, bird), legs(?x, 2), hurt(?x))", BIRDS),
        ("legs(?x, ?n) & ?pairs = ?n / 2 & ?pairs > 1", ("bee", "dog", "")),
        ("odd(?x) >= 1", ("bee", "crow dog", "")),
        ("odd(?x) <= 0", ("robin bat", "kiwi", "")),
    ],
)
def test_a_row_is_one_trial_however_it_meets_the_premises(last_rule, premises, expected):
    score = "term legs(?x, number)\nscore odd(?x) {\n1: hurt(?x)\n1: legs(?x, ?n) & ?n > 2\n}\n"
    assert last_rule(f"{score}{premises} -> flies(?x) 0 of 0") == expected


def test_an_otherwise_is_tried_on_the_rows_where_every_rule_is_ruled_out(last_rule):
    rules = "type(?x, bird) -> flies(?x) unless hurt(?x) 0 of 0\n"
    assert last_rule(f"{rules}otherwise flies(?x) 0 of 0") == ("bat bee", "crow dog", "")


def test_a_premise_that_an_otherwise_gives_waits_for_the_counted_rules_too(last_rule):
    rules = "type(?x, bird) -> odd(?x) 3 of 4\notherwise not odd(?x)\n"
    assert last_rule(f"{rules}not odd(?x) -> flies(?x) 0 of 0") == ("bat bee", "dog", "")
