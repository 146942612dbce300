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


@pytest.mark.parametrize("text", ["=1+1", "+a", "-a", "@a", "007", "1/2", "TRUE"])
def test_text_that_a_spreadsheet_would_evaluate_is_marked_as_text(text):
    name, _, note, _ = rows(trials_csv([Trial(text, True, text)]))[1]
    assert name == note == f"'{text}"


@pytest.mark.parametrize("separator", ";\t|: ,")
@pytest.mark.parametrize("formula", ["=1+1", "+SUM(A1)", "-cmd|a!b", "@SUM(A1)", ' "=1+1"'])
@pytest.mark.parametrize("before", ["x{}", "x\n", "{}", "x{0}{0}"])
def test_no_separator_makes_a_formula_of_a_piece_of_text(separator, formula, before):
    text = before.format(separator) + formula + separator + "y"
    data = trials_csv([Trial("r", True, text)]) + beliefs_csv({Atom("p", (text,)): Belief(1, 0)})
    table = csv.reader(io.StringIO(data.decode(), newline=""), delimiter=separator)
    assert not [cell for row in table for cell in row if cell.lstrip()[:1] in tuple("=+-@")]


@pytest.mark.parametrize("text", ["t(a, -5)", "x = 1; y", "well-known, a+b", "me@example.org"])
def test_harmless_text_is_left_as_it_is(text):
    assert rows(trials_csv([Trial("r", True, text)]))[1][2] == text


@pytest.mark.parametrize(
    ("text", "written"), [("x;=1+1;y", "x;'=1+1;y"), ("\t=a", "'\t'=a"), (" =a", "' '=a")]
)
def test_each_piece_gets_its_own_apostrophe(text, written):
    assert rows(trials_csv([Trial("r", True, text)]))[1][2] == written
