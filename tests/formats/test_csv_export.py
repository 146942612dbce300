import csv
import datetime
import io

import pytest

from kbedit.belief.ranges import Belief
from kbedit.formats.csv_export import beliefs_csv, trials_csv
from kbedit.language.syntax.statements import Fact, Trial
from kbedit.language.syntax.terms import Atom


def rows(data):
    assert data.startswith(b"\xef\xbb\xbf")
    return list(csv.reader(io.StringIO(data.decode("utf-8-sig"), newline="")))


def test_beliefs_are_sorted_and_never_rounded_to_certainty():
    beliefs = {Atom("q"): Belief(1 - 1e-14, 0), Atom("p", ("zoë", "a b")): Belief(0.9, 0.02, 0.25)}
    header, first, second = rows(beliefs_csv(beliefs))
    assert header == ["atom", "low", "high", "conflict", "error", "status"]
    assert first == ['p(zoë, "a b")', "0.9", "0.98", "0.25", "0.0", "exact"]
    assert float(second[1]) < 1


def test_the_trial_log():
    note = 'a "robin",\nnorth field'
    log = [Fact(Atom("p")), Trial("r", True, note, datetime.date(2026, 3, 1)), Trial("r", False)]
    assert rows(trials_csv(log))[1:] == [
        ["r", "success", note, "2026-03-01"],
        ["r", "failure", "", ""],
    ]


@pytest.mark.parametrize("text", ["=1+1", "+a", "-a", "@a", "\t=a", " =a", "007", "1/2", "TRUE"])
def test_text_that_a_spreadsheet_would_evaluate_is_marked_as_text(text):
    name, _, note, _ = rows(trials_csv([Trial(text, True, text)]))[1]
    assert name == note == f"'{text}"
