import threading

import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QWidget

from kbedit.gui.panels.what_matters import WhatMattersPanel
from kbedit.gui.panels.why import WhyPanel
from kbedit.gui.widgets.theme import theme
from kbedit.language import edits
from tests.explain.bases import AWKWARD, AWKWARD_NAME, DIAMONDS, TWEETY
from tests.gui.driving import LEFT, atom, believed, cell_centre, click_cell, column


@pytest.fixture
def open_panel(qtbot, open_session, settle):
    def open_(kind, text, goal=None, unfolded=True):
        panel = kind(open_session(text))
        qtbot.addWidget(panel)
        panel.resize(870, 400)
        if kind is WhyPanel:
            panel.is_unfolded = unfolded
        panel.session.choose_atom(goal and atom(goal))
        with qtbot.waitExposed(panel):
            panel.show()
        settle(panel.session)
        return panel

    return open_


def click_words(browser, words):
    cursor = browser.document().find(words)
    cursor.setPosition(cursor.selectionStart() + 2)
    browser.setTextCursor(cursor)
    QTest.mouseClick(browser.viewport(), LEFT, pos=browser.cursorRect(cursor).center())


@pytest.mark.parametrize("kind", [WhyPanel, WhatMattersPanel])
def test_with_nothing_chosen_there_is_a_hint(open_panel, kind):
    panel = open_panel(kind, TWEETY)
    assert panel.hint.isVisible()
    assert "Choose a conclusion" in panel.hint.text()


def test_why_follows_edits_and_its_lines_are_links(open_panel, settle, qtbot):
    panel = open_panel(WhyPanel, TWEETY, "flies(Tweety)")
    session = panel.session
    assert "“birds” is overridden by the rule “ostriches”" in panel.text.toPlainText()
    with qtbot.waitSignal(session.entry_revealed) as revealed:
        click_words(panel.text, "ostriches: ostrich")
    session.edit(edits.remove(session.document, revealed.args[:1]), "Delete")
    settle(session)
    assert panel.text.toPlainText().startswith("Flies (Tweety): probably (90 to 98%).")
    click_words(panel.text, "bird(Tweety) is certainly")
    assert session.chosen_atom == atom("bird(Tweety)")


def test_why_keeps_its_place_while_numbers_change(open_panel, settle):
    panel = open_panel(WhyPanel, DIAMONDS, "d9")
    panel.text.verticalScrollBar().setValue(300)
    panel.session.edit(edits.add(panel.session.document, "d0 [0.5, 1]"), "Add")
    settle(panel.session)
    assert panel.text.verticalScrollBar().value() == 300


def test_the_offered_rule_is_added_by_a_click(open_panel):
    panel = open_panel(WhyPanel, "a\nb\na -> c 50 of 1000\nb -> c 30 of 100\n", "c")
    click_words(panel.text, "Add a & b")
    assert panel.session.document.text.endswith("a & b -> c 0 of 0\n")


def test_the_working_is_folded_until_it_is_asked_for(open_panel, settle):
    panel = open_panel(WhyPanel, "# Most birds fly.\nb -> flies [0.9, 1]\nb\n", "flies", False)
    assert "Note: Most birds fly." in panel.text.toPlainText()
    assert "It needs b" not in panel.text.toPlainText()
    click_words(panel.text, "Show the working")
    assert "It needs b" in panel.text.toPlainText()
    panel.session.choose_atom(atom("b"))
    settle(panel.session)
    assert "b is certainly true" in panel.text.toPlainText()
    click_words(panel.text, "Hide the working")
    assert "b is certainly true" not in panel.text.toPlainText()


def test_a_page_that_was_cut_can_be_made_longer(open_panel, settle):
    panel = open_panel(WhyPanel, DIAMONDS, "d9")
    assert "d0 is" not in panel.text.toPlainText()
    click_words(panel.text, "Show more")
    settle(panel.session)
    assert "d0 is" in panel.text.toPlainText()
    assert "Show more" not in panel.text.toPlainText()


def test_a_cover_offers_a_base_rate_for_every_value_as_one_step(open_panel):
    text = "goal c({x, y})\na\nb\na -> c(x) 50 of 1000\nb -> c(x) 30 of 100\n"
    panel = open_panel(WhyPanel, text, "c(x)", False)
    click_words(panel.text, "Add a base rate")
    assert "base c(x) 0 of 0\nbase c(y) 0 of 0\na -> c(x)" in panel.session.document.text
    assert panel.session.history.position == 1


def test_bars_run_from_the_base_rate_by_their_weights(open_panel):
    text = "base c [0.2]\nup\ndown\nup -> c [0.8]\ndown -> c [0.1]\n"
    panel = open_panel(WhyPanel, text, "c", False)
    picture = panel.text.grab().toImage()
    raised, lowered = (
        {
            x
            for x in range(picture.width())
            for y in range(0, picture.height() // 2, 3)
            if picture.pixelColor(x, y).name() == colour
        }
        for colour in (theme.colours.evidence_for, theme.colours.evidence_against)
    )
    assert 0 < min(raised) - max(lowered) < 5
    assert len(raised) / len(lowered) == pytest.approx(2, rel=0.1)  # ln 4 to ln 2


def test_why_shows_markup_as_text(open_panel):
    assert f"It needs {AWKWARD_NAME}" in open_panel(WhyPanel, AWKWARD, "goal").text.toPlainText()


def test_unticking_a_source_is_the_what_if_and_ticking_it_undoes_that(open_panel, settle):
    text = TWEETY + "ostrich(Tweety)  # said twice, but one source\n"
    panel = open_panel(WhatMattersPanel, text, "flies(Tweety)")
    session, table = panel.session, panel.sources.table
    row = column(table, 0).index("ostrich(Tweety)")
    assert column(table, 1)[row] == "90 to 98%"
    box = QPoint(10, cell_centre(table, row, 0).y())
    QTest.mouseClick(table.viewport(), LEFT, pos=box)
    settle(session)
    assert believed(session, "flies(Tweety)") == pytest.approx((0.9, 0.98))
    assert (column(table, 0)[row], column(table, 1)[row]) == ("ostrich(Tweety)", "off")
    assert session.history.position == 1
    QTest.keyClick(table, Qt.Key.Key_Space)
    settle(session)
    assert session.document.text == text


def test_the_rule_worth_trying_and_the_unknown_worth_asking(open_panel):
    panel = open_panel(WhatMattersPanel, TWEETY + "bird(Robin)", "flies(Robin)")
    assert column(panel.questions.table, 0) == ["ostrich(Robin)", "injured(Robin)"]
    click_cell(panel.trials.table, 0, 0)
    assert panel.session.chosen_statement.name == "birds"


def test_an_empty_ranking_says_so(open_panel, settle):
    panel = open_panel(WhatMattersPanel, "a\nb -> c 1 of 2\nb", "a")
    assert column(panel.trials.table, 0) == ["No trials would narrow it."]
    panel.session.choose_atom(atom("c"))
    settle(panel.session)
    assert column(panel.trials.table, 0) == ["If “b” then “c”"]
    assert panel.trials.table.columnSpan(0, 0) == 1


def test_an_atom_with_no_sources_says_so(open_panel):
    panel = open_panel(WhatMattersPanel, "a\n", "b")
    assert column(panel.sources.table, 0) == ["Nothing bears on it."]


def test_an_overdue_answer_is_veiled_and_a_cancelled_one_is_not_shown(open_panel, qtbot):
    panel = open_panel(WhyPanel, TWEETY, "flies(Tweety)")
    session, release = panel.session, threading.Event()
    session.query("slow work", lambda reasoner: release.wait(), lambda result: None)
    try:
        with qtbot.waitSignal(session.overdue_changed, timeout=60_000):
            session.choose_atom(atom("bird(Tweety)"))
        assert panel.findChild(QWidget, "veil").isVisible()
        session.cancel()
    finally:
        release.set()
    assert not panel.text.isVisible()
    assert panel.hint.text().startswith("Cancelled")
