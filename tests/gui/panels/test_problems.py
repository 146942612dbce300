from PySide6.QtCore import Qt


def test_a_click_goes_to_the_place_and_a_button_fixes_it(open_window, qtbot, settle):
    window = open_window("a\nc\nc\na -> b 0.9  # roughly\n")
    panel = window.show_panel("problems")
    assert panel.summary.text() == "1 error, 1 warning."
    table = panel.rows.table
    cell = table.visualRect(panel.rows.index(1, 1))
    qtbot.mouseClick(table.viewport(), Qt.LeftButton, pos=cell.center())
    assert window.desk.panel("text").view.place == (4, 8)
    qtbot.mouseClick(panel.fix_buttons[1], Qt.LeftButton)
    settle(window.session)
    assert window.session.document.text == "a\nc\nc\na -> b [0.9]  # roughly\n"
    assert panel.summary.text() == "0 errors, 1 warning."


def test_what_only_reasoning_finds_is_listed(open_window):
    panel = open_window("a\nnot a\nexpect b [1, 1]\n").show_panel("problems")
    causes = " ".join(found.cause for found in panel.rows.items)
    assert "contradict" in causes
    assert panel.rows.items[-1].line == 3


def test_a_fix_is_withdrawn_as_soon_as_its_line_is_edited(open_window, qtbot):
    window = open_window("a -> b 0.9\n")
    panel, view = window.show_panel("problems"), window.show_panel("text").view
    assert panel.fix_buttons
    view.insertPlainText("c & ")
    assert not panel.fix_buttons


def test_a_sound_base_says_so(open_window):
    panel = open_window("a\n").show_panel("problems")
    assert panel.hint.isVisible() and panel.hint.text().startswith("No problems")
