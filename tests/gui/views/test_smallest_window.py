"""A 720p projector at 150% leaves 850 by 480, and nothing that matters may be hidden there."""

import re
import shutil

import pytest
from PySide6.QtCore import QPoint, QRect, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QComboBox, QTableView

from kbedit.gui.views.registry import VIEWS
from kbedit.gui.widgets.folded_text import FoldedTextDelegate
from kbedit.gui.widgets.range_bar import RANGE_ROLE
from kbedit.language import edits
from kbedit.resources import SAMPLES
from tests.gui.driving import atom, click, enter

SMALLEST = (850, 480)


def cut_cells(table):
    """The cells in sight whose text, or a name in it, has less room than it needs."""
    model, metrics, delegate = table.model(), table.fontMetrics(), table.itemDelegate()
    if not isinstance(delegate, FoldedTextDelegate):
        return
    table.repaint()
    for row in range(max(table.rowAt(0), 0), model.rowCount()):
        if table.rowViewportPosition(row) >= table.viewport().height():
            break
        for column in range(model.columnCount()):
            index = model.index(row, column)
            text, box = str(index.data() or ""), table.visualRect(index)
            if table.isColumnHidden(column) or index.data(RANGE_ROLE) or not text:
                continue
            tick = 20 * (index.data(Qt.ItemDataRole.CheckStateRole) is not None)
            lines = [line for line, _ in delegate.lines(index, table.font(), box.width())]
            if (
                box.right() > table.viewport().width()
                or len(lines) * metrics.height() > box.height()
                or max(map(metrics.horizontalAdvance, lines)) > box.width() - tick
                or not set(re.findall(r"[^\W_]+", text)) <= set(re.findall(r"[^\W_]+", str(lines)))
            ):
                yield text


def is_whole(widget):
    place = QRect(widget.mapTo(widget.window(), QPoint()), widget.size())
    fits = not isinstance(widget, QComboBox) or widget.width() >= widget.sizeHint().width()
    unhidden = widget.visibleRegion().boundingRect() == widget.rect()
    return fits and unhidden and widget.width() >= 40 and widget.window().rect().contains(place)


@pytest.mark.parametrize("sample", ["tweety.kb", "car_faults.kb", "sky_and_wind.kb"])
def test_no_name_and_no_setting_is_hidden(open_window, settle, sample, tmp_path):
    shutil.copytree(SAMPLES / "car_faults", tmp_path / "car_faults")  # what that sample includes
    window = open_window(sample=sample)
    window.resize(*SMALLEST)
    session, bar = window.session, window.settings_bar
    session.edit(edits.add(session.document, "a_slip(?x) -> b_slip(?y)\nnew_fact(Somebody)"), "Add")
    enter(window.show_panel("ask").goal, str(session.chosen_atom))
    controls = [part for each in bar.fractions.values() for part in (each.slider, each.number)]
    controls += [bar.choices["tag"].box, *bar.chaining.buttons.values()]
    rows_seen = 0
    for view in VIEWS:
        window.pages.show_view(view)
        for key in (key for key, spec in window.desk.specs.items() if view in spec.places):
            if key == "derived" and sample == "car_faults.kb":
                continue  # a long search, for a table that Tweety's also fills
            panel = window.show_panel(key)
            settle(session)
            QTest.qWait(10)
            assert window.size().toTuple() == SMALLEST, key
            assert [is_whole(each) for each in controls] == [view == "edit"] * len(controls)
            assert all(is_whole(each.caption) for each in bar.fractions.values()) or view != "edit"
            for table in filter(QTableView.isVisible, panel.findChildren(QTableView)):
                assert list(cut_cells(table)) == [], key
                assert table.viewport().height() >= table.fontMetrics().height(), key
                rows_seen += table.model().rowCount()
    assert rows_seen > 10


def test_every_setting_unfolds_in_a_window_that_is_narrower_still(open_window):
    window = open_window("rain\n")
    window.resize(760, 480)
    QTest.qWait(10)
    click(window.toolbar.unfold)
    QTest.qWait(10)
    assert window.width() == 760
    assert all(is_whole(control.box) for control in window.settings_bar.choices.values())


def test_the_tables_of_what_matters_take_turns(open_window, settle):
    window = open_window(sample="tweety.kb")
    panel = window.show_panel("what_matters")
    settle(window.session)
    tables = [each.table for each in (panel.sources, panel.trials, panel.questions)]
    assert all(map(QTableView.isVisible, tables)) and not panel.turns.isVisible()
    window.resize(*SMALLEST)
    QTest.qWait(10)
    window.show_panel("what_matters")
    for button, table in zip(panel.turns.buttons.values(), tables, strict=True):
        click(button)
        assert list(filter(QTableView.isVisible, tables)) == [table]


def test_the_graph_of_a_diagnosis_opens_at_a_size_that_can_be_read(open_window, settle, tmp_path):
    shutil.copytree(SAMPLES / "car_faults", tmp_path / "car_faults")
    window = open_window(sample="car_faults.kb")
    window.resize(*SMALLEST)
    session = window.session
    session.explain(atom('fault(Taxi, "bad connection")'), session.document.case("Taxi"))
    QTest.qWait(200)  # it is drawn again once its size has settled
    settle(session)
    view = window.desk.panel("graph").view
    assert view.legibility(view.picture.diagram) > 0.6
    assert not session.last_revision.net, "another case's beliefs are not marked as moved"
