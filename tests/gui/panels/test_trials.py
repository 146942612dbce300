import datetime

import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QLineEdit, QMessageBox, QToolButton

from kbedit.language import edits
from kbedit.language.syntax.terms import Atom


def press(qtbot, panel, action):
    (button,) = (b for b in panel.findChildren(QToolButton) if b.defaultAction() is action)
    qtbot.mouseClick(button, Qt.LeftButton)


def near(low, high):
    return pytest.approx((low, high), abs=5e-4)


def test_a_click_or_a_key_logs_a_dated_trial_and_the_plots_follow(open_window, qtbot, settle):
    window = open_window("a\nr: a -> b 0 of 0\n")
    window.pages.focus_panel("trials")
    panel, session = window.show_panel("trials"), window.session
    press(qtbot, panel, panel.success)
    qtbot.keyClick(panel.focusWidget(), Qt.Key_Minus)
    settle(session)
    today = datetime.date.today()
    assert session.document.text.endswith(f"success on {today}\ntrial r failure on {today}\n")
    wilson = near(0.0945, 0.9055)
    assert session.belief(Atom("b")).range == wilson
    assert panel.by_trial.bands[-1] == [(0, (0, 1)), (1, near(0.2065, 1)), (2, wilson)]
    assert panel.by_g.marked == (0.05, wilson)
    qtbot.keyClick(window.settings_bar.fractions["g"].slider, Qt.Key_End)
    assert panel.by_g.marked == (1, (0.5, 0.5))


@pytest.mark.parametrize(
    ("choice", "rule", "logged"),
    [("counted", "a -> b 0 of 0\n", 1), ("Keep", "a -> b\n", 1), ("Cancel", "a -> b\n", 0)],
)
def test_a_certain_rule_is_offered_counting(open_window, qtbot, choice, rule, logged):
    window = open_window("a\na -> b\n")
    panel, session = window.show_panel("trials"), window.session
    press(qtbot, panel, panel.failure)
    buttons = panel.findChild(QMessageBox).buttons()
    qtbot.mouseClick(next(b for b in buttons if choice in b.text()), Qt.LeftButton)
    assert rule in session.document.text
    assert len(panel.log.items) == session.history.position == logged


def test_the_log_can_be_corrected(open_window, qtbot):
    window = open_window("r: a -> b 1 of 2\ntrial r success  # keep\ntrial r failure\n")
    panel, document = window.show_panel("trials"), window.session.document
    press(qtbot, panel, panel.show_log)
    table = panel.log.table
    table.setFocus()
    qtbot.keyClick(table, Qt.Key_Delete)
    qtbot.keyClick(table, Qt.Key_Space)
    assert panel.summary.text().startswith("1 of 3")
    for column, typed in ((1, 'a "<b>" - note'), (2, "soon"), (2, "2026-03-01")):
        table.setCurrentIndex(index := panel.log.index(0, column))
        qtbot.keyClick(table, Qt.Key_F2)
        editor = table.indexWidget(index)
        assert isinstance(editor, QLineEdit)
        qtbot.keyClicks(editor, typed)
        qtbot.keyClick(editor, Qt.Key_Return)
        qtbot.waitUntil(lambda: table.state() != table.State.EditingState)
    corrected = 'trial r failure "a \\"<b>\\" - note" on 2026-03-01  # keep\n'
    assert document.text == "r: a -> b 1 of 2\n" + corrected


def test_it_follows_the_chosen_statement_and_says_why_it_cannot_log(open_window):
    window = open_window("#off: r: a -> b 1 of 2\n")
    panel, session = window.show_panel("trials"), window.session
    assert "Choose a rule" in panel.hint.text()
    session.choose_entry(session.document.entry_at(1))
    assert "switched off" in panel.hint.text()
    assert not panel.success.isEnabled()


def test_a_base_of_counted_facts_opens_on_one_of_them(open_window):
    assert open_window("a\nheads 3 of 4\n").show_panel("trials").title.text() == "heads"


def test_the_count_of_trials_does_not_outlive_its_base(open_window):
    window = open_window("r: a -> b 0 of 0\ntrial r success\n")
    panel = window.show_panel("trials")
    assert panel.show_log.text() == "Log (1)"
    window.menus.named["New"].trigger()
    assert panel.show_log.text() == "Log"


def test_a_certain_statement_has_no_plots(open_window):
    window = open_window("a\nr: a -> b 1 of 2\n")
    panel, session = window.show_panel("trials"), window.session
    assert panel.by_trial.isVisible() and panel.by_g.isVisible()
    session.choose_entry(session.document.entry_at(1))
    assert not panel.by_trial.isVisible() and not panel.by_g.isVisible()


def test_a_long_log_is_plotted_by_samples_and_follows_edits_in_its_middle(open_window, qtbot):
    window = open_window("r: a -> b 0 of 0\n" + "trial r success\ntrial r failure\n" * 1000)
    panel, session = window.show_panel("trials"), window.session
    press(qtbot, panel, panel.success)
    session.edit(edits.replace_lines(session.document, 3, 2, 'trial r success "mended"\n'), "Type")
    assert len(panel.by_trial.bands[-1]) < 500 and panel.summary.text().startswith("1001 of 2000")
    assert [each.entry for each in panel.log.items] == list(session.document)[1:]
    session.undo()
    assert [each.entry for each in panel.log.items] == list(session.document)[1:]
