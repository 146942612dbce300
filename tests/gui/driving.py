"""Using the window as a person does: with the mouse and the keys."""

import time

from PySide6.QtCore import QPoint, Qt, QTimer
from PySide6.QtGui import QKeySequence
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QFileDialog, QLineEdit, QMessageBox

from kbedit.language.parsing.parser import parse_literal

LEFT = Qt.MouseButton.LeftButton


def atom(text):
    return parse_literal(text).atom


def believed(session, text):
    return tuple(session.belief(atom(text)).range)


def click(widget):
    QTest.mouseClick(widget, LEFT)


def press(widget, keys):
    widget.window().activateWindow()
    QApplication.processEvents()
    QTest.qWaitForWindowActive(widget.window())
    QTest.keySequence(widget, QKeySequence(keys))


def filling(window, key):
    """The panel, with the whole window to itself."""
    window.pages.focus_panel(key)
    press(window, "F11")
    QTest.qWait(10)
    return window.desk.panel(key)


def retype(field, text):
    field.setFocus()
    field.selectAll()
    QTest.keyClick(field, Qt.Key.Key_Delete)
    QTest.keyClicks(field, text)


def enter(field, text):
    retype(field, text)
    QTest.keyClick(field, Qt.Key.Key_Return)


def column(table, number):
    model = table.model()
    return [model.index(row, number).data() for row in range(model.rowCount())]


def cell_centre(table, row, number):
    index = table.model().index(row, number)
    table.scrollTo(index)
    return table.visualRect(index).center()


def click_cell(table, row, number, modifier=Qt.KeyboardModifier.NoModifier):
    QTest.mouseClick(table.viewport(), LEFT, modifier, cell_centre(table, row, number))


def edit_cell(table, row, number, text):
    click_cell(table, row, number)
    QTest.keyClick(table, Qt.Key.Key_F2)
    enter(table.indexWidget(table.currentIndex()), text)
    QTest.qWait(10)


def click_heading(table, number):
    header = table.horizontalHeader()
    point = QPoint(header.sectionViewportPosition(number) + 10, header.height() // 2)
    QTest.mouseClick(header.viewport(), LEFT, pos=point)


def drag_slider(slider, *fractions):
    """Take hold of the handle, and move it through those fractions of the groove."""

    def point(fraction):
        return QPoint(7 + round(fraction * (slider.width() - 14)), slider.height() // 2)

    QTest.mousePress(slider, LEFT, pos=point(slider.value() / slider.maximum()))
    for fraction in fractions:
        QTest.mouseMove(slider, point(fraction))
    QTest.mouseRelease(slider, LEFT, pos=point(fractions[-1]))


def in_next_dialog(act):
    """Act on the modal dialog that is about to block the test."""
    deadline = time.monotonic() + 10

    def look():
        if dialog := QApplication.activeModalWidget():
            act(dialog)
        elif time.monotonic() < deadline:
            QTimer.singleShot(5, look)

    QTimer.singleShot(0, look)


def answer_next_question(button):
    in_next_dialog(lambda box: click(box.button(QMessageBox.StandardButton[button])))


def name_next_file(path):
    def name(dialog):
        assert isinstance(dialog, QFileDialog)
        dialog.findChild(QLineEdit, "fileNameEdit").setText(str(path))
        dialog.accept()

    in_next_dialog(name)


def dismiss_message(window):
    """Close the message that is showing, and return its text."""
    (box,) = [box for box in window.findChildren(QMessageBox) if box.isVisible()]
    text = box.text()
    click(box.button(QMessageBox.StandardButton.Ok))
    return text
