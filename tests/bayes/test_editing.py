import pytest

from kbedit.bayes import editing
from kbedit.bayes.errors import ModelError
from kbedit.bayes.tables import with_cell
from kbedit.language.document.document import Document
from kbedit.language.parsing.parser import parse_query, parse_statement
from kbedit.resources import SAMPLES
from tests.bayes.random_models import model_of


def after(sample, make_edit, *arguments):
    document = Document((SAMPLES / sample).read_text())
    document.apply(make_edit(document, *arguments))
    model = model_of(document.text)
    assert model.problems == []
    return lambda query: model.answer(parse_query(query))


def test_a_row_typed_from_left_to_right_ends_as_typed():
    table = parse_statement("P(x) { 0.1 0.1 0.8 }")
    for column, chance in enumerate([0.7, 0.25, 0.05]):
        table = with_cell(table, 0, column, chance)
        assert sum(table.rows[0][1]) == pytest.approx(1)
    assert table.rows[0][1] == (0.7, 0.25, 0.05)


@pytest.mark.parametrize(
    ("before", "cell", "expected"),
    [
        ("P(x) { 0.6 0.2 0.2 }", (0, 1, 0.6), "P(x) { 0.3 0.6 0.1 }"),
        ("P(x) { 1 0 0 }", (0, 0, 0.5), "P(x) { 0.5 0.25 0.25 }"),
        ("P(x | a) { u: 1 0; v: 1 0 }", (1, 1, 0.3), "P(x | a) { u: 1 0; v: 0.7 0.3 }"),
        ("P(a, x) { u: .1 .4; v: .4 .1 }", (0, 1, 0.8), "P(a, x) { u: .1 .8; v: .08 .02 }"),
    ],
)
def test_other_cells_make_up_the_sum(before, cell, expected):
    assert with_cell(parse_statement(before), *cell) == parse_statement(expected)


def test_a_new_parent_changes_no_answer():
    ask = after("dentist.kb", editing.set_parents, "catch", ["toothache", "cavity"])
    assert ask("P(cavity | catch)") == pytest.approx(0.108 / 0.124)


def test_a_lost_parent_averages_the_rows():
    assert after("dentist.kb", editing.set_parents, "catch", [])("P(catch)") == pytest.approx(0.55)


def test_a_cycle_is_refused():
    with pytest.raises(ModelError, match="catch as a parent would make a cycle"):
        after("dentist.kb", editing.set_parents, "cavity", ["catch"])


def test_a_variable_goes_with_its_observations_and_is_summed_out_of_a_joint_table():
    assert after("dentist.kb", editing.remove_variable, "toothache")("P(cavity)") == 0.2
    ask = after("sky_and_wind.kb", editing.remove_variable, "wind")
    assert ask("P(sky = rain)") == pytest.approx(0.18)


@pytest.mark.parametrize("text", ["0,25", "0.2 0.8", "a: 1"])
def test_a_cell_takes_one_number(text):
    with pytest.raises(ModelError, match="one probability"):
        editing.read_chance(text)
