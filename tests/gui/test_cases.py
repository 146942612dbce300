import csv
import re
import threading

import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QLabel

from kbedit.language import edits
from kbedit.language.parsing.parser import parse_literal
from kbedit.resources import SAMPLES
from tests.gui.driving import answer_next_question

LEFT = Qt.MouseButton.LeftButton
with (SAMPLES / "parcels.csv").open() as file:
    PARCELS = list(csv.DictReader(file))


class Driver:
    def __init__(self, qtbot, settle, window):
        self.qtbot, self.window, self.session = qtbot, window, window.session
        self.panel = window.show_panel("cases")
        self.settle = lambda: settle(self.session)

    def click(self, button):
        self.qtbot.mouseClick(button, LEFT)
        self.settle()

    def pick(self, sheet, row):
        place = sheet.view.visualRect(sheet.index(row, 0)).center()
        self.qtbot.mouseClick(sheet.view.viewport(), LEFT, pos=place)
        self.settle()

    def open(self, path):
        self.window.files.open(path)
        self.settle()
        return self.panel.dialog


@pytest.fixture
def drive(qtbot, settle, open_window):
    return lambda text=None, **sample: Driver(qtbot, settle, open_window(text, **sample))


@pytest.fixture
def parcels(drive):
    user = drive(sample="parcels.kb")
    user.click(user.open(SAMPLES / "parcels.csv").use)
    return user


def row(sheet, at):
    return [sheet.index(at, column).data() for column in range(sheet.columnCount())]


def atom(text):
    return parse_literal(text).atom


def test_the_table_that_a_sample_names_is_one_click_away(drive):
    user = drive("")
    assert not user.panel.bar.companion.isVisible()
    user.window.files.open_sample(SAMPLES / "parcels.kb")
    user.qtbot.waitUntil(user.panel.bar.companion.isVisible)
    user.click(user.panel.bar.companion)
    user.click(user.panel.dialog.use)
    assert (user.panel.table.ids[0], user.panel.bar.target.currentText()) == ("p1", "on_time")


def test_the_preview_sets_the_id_the_kinds_and_the_missing_marker(drive, tmp_path):
    path = tmp_path / "t.csv"
    path.write_text("code;n;ok\nu;1,234;yes\nv;2;-\nw;3;no\n")
    user = drive("")
    dialog, keys = user.open(path), user.qtbot.keyClick
    assert "could be 1234" in dialog.messages.toPlainText()
    assert not dialog.use.isEnabled()
    for box, key in [(dialog.decimal, Qt.Key.Key_End), (dialog.id_column, Qt.Key.Key_Home)]:
        keys(box, key)
        user.settle()
    user.qtbot.keyClicks(dialog.missing, ", -")
    user.settle()
    keys(dialog.kind_boxes["code"], Qt.Key.Key_End)
    user.settle()
    user.click(dialog.use)
    assert [row(user.panel.rows, at) for at in (0, 1)] == [
        ["row1", "1.234", "yes"],
        ["row2", "2", ""],
    ]
    assert user.panel.table.column("ok").kind == "yes-no"


def test_the_preview_names_the_encoding_and_takes_another(drive, tmp_path):
    path = tmp_path / "t.csv"
    path.write_bytes("name,drink\nAnn,café\n".encode("cp1252"))
    user = drive("")
    dialog = user.open(path)
    assert dialog.encoding.currentText() == "automatic: windows-1252"
    dialog.encoding.setCurrentText("windows-1251")
    dialog.encoding.activated.emit(dialog.encoding.currentIndex())
    user.settle()
    assert "cafй" in dialog.example.text()


def test_a_table_that_cannot_be_opened_says_so(drive, tmp_path):
    dialog = drive("").open(tmp_path / "absent.csv")
    assert "No such file" in dialog.messages.toPlainText()
    assert not dialog.use.isEnabled()


def test_picking_a_row_reasons_on_it_and_leaves_the_file_alone(parcels):
    session, text = parcels.session, parcels.session.document.text
    parcels.pick(parcels.panel.rows, 0)
    assert session.chosen_atom == atom("on_time(p1)")
    assert 0.5 < session.belief(atom("on_time(p1)")).low < 1  # its cell, "no", is hidden
    parcels.qtbot.keyClick(parcels.panel.rows.view, Qt.Key.Key_Down)
    parcels.settle()
    assert session.chosen_atom == atom("on_time(p2)")
    assert atom("on_time(p1)") not in session.beliefs
    assert (session.document.text, session.modified) == (text, False)

    parcels.click(parcels.window.preview_banner.buttons["Leave"])
    assert atom("on_time(p2)") not in session.beliefs
    assert parcels.panel.rows.row is None


def above_marks(text):
    """The base without its last paragraph, which must hold only the marks of counted rows."""
    above, marks = text.split("\n# Marks")
    assert {line.split()[0] for line in marks.splitlines()[1:]} == {"counted"}
    return above


def test_counting_and_storing(drive):
    user = drive("service(?p, express) -> on_time(?p) 0 of 0\n")
    user.click(user.open(SAMPLES / "parcels.csv").use)
    user.click(user.panel.bar.buttons["Count"])
    outcomes = [each["on-time"] for each in PARCELS if each["service"] == "express"]
    yes, no = outcomes.count("yes"), outcomes.count("no")
    counts = user.panel.counts
    assert row(counts.rules, 0)[1:3] == [str(yes), str(no)]
    user.pick(counts.failures, 0)
    assert user.session.chosen_atom == atom(f"on_time({row(counts.failures, 0)[0]})")
    user.click(counts.store)
    everyone = [each["on-time"] for each in PARCELS if each["on-time"] in ("yes", "no")]
    base_rate = f"base on_time(?p) {everyone.count('yes')} of {len(everyone)}"
    rule = f"service(?p, express) -> on_time(?p) {yes} of {yes + no}"
    assert above_marks(user.session.document.text) == f"{base_rate}\n{rule}\n"
    assert not counts.store.isEnabled()


def test_storing_shows_both_counts_and_asks_before_it_lowers_a_total(drive):
    user = drive(text := "r: service(?p, express) -> on_time(?p) 114 of 322\n")
    user.click(user.open(SAMPLES / "parcels.csv").use)
    user.click(user.panel.bar.buttons["Count"])
    counts = user.panel.counts
    assert "114 of 322 → 41 of 52" in row(counts.rules, 0)
    answer_next_question("Cancel")
    user.click(counts.store)
    assert user.session.document.text == text
    answer_next_question("Yes")
    user.click(counts.store)
    assert above_marks(user.session.document.text).endswith("on_time(?p) 41 of 52\n")


def test_the_score_says_that_a_rule_is_not_counted_yet(drive):
    user = drive("service(?p, express) -> on_time(?p) 0 of 0\n")
    user.click(user.open(SAMPLES / "parcels.csv").use)
    for page in ("Score", "Count", "Score", "Count"):
        user.click(user.panel.bar.buttons[page])
        assert user.panel.warning.isVisible() == (page == "Score")
    user.click(user.panel.counts.store)
    user.click(user.panel.bar.buttons["Score"])
    assert not user.panel.warning.isVisible()


def test_adopting_is_one_click_and_one_undo(parcels):
    session, text = parcels.session, parcels.session.document.text
    parcels.click(parcels.panel.bar.buttons["Exceptions"])
    offers = parcels.panel.offers.offers
    (island,) = (b for b in offers.buttons["Adopt"] if "island" in b.accessibleName())
    parcels.click(island)
    assert session.belief(atom("on_time(today)")).high < 0.5
    assert not any("island" in b.accessibleName() for b in offers.buttons["Adopt"])
    session.undo()
    assert session.document.text == text


def test_a_wrong_row_opens_its_explanation(parcels):
    scores = parcels.panel.scores
    parcels.click(parcels.panel.bar.buttons["Score"])
    late = [each["parcel"] for each in PARCELS if each["on-time"] == "no"]
    assert [row(scores.details, at)[0] for at in range(scores.details.rowCount())] == late
    parcels.pick(scores.details, 1)
    assert parcels.session.chosen_atom == atom(f"on_time({late[1]})")
    assert parcels.session.belief(parcels.session.chosen_atom).low > 0.5


def test_counts_from_this_table_are_scored_by_folds_unasked(parcels):
    scores = parcels.panel.scores
    parcels.click(parcels.panel.bar.buttons["Score"])
    assert scores.note.isVisible()
    assert "5 folds" in scores.note.text()
    parcels.qtbot.keyClick(scores.folds, Qt.Key.Key_Down)
    parcels.settle()
    assert "folds" not in scores.note.text()


def test_opening_another_base_closes_the_table(parcels):
    parcels.click(parcels.panel.bar.buttons["Score"])
    parcels.window.files.open_sample(SAMPLES / "tweety.kb")
    parcels.settle()
    assert parcels.panel.table is None
    assert "Open a CSV" in parcels.panel.hint.text()


def test_naive_bayes_is_scored_and_can_be_added(parcels):
    scores = parcels.panel.scores
    parcels.click(parcels.panel.bar.buttons["Score"])
    parcels.click(scores.naive_bayes)
    parcels.pick(scores.summary, 1)
    fitted = row(scores.summary, 1)
    parcels.click(scores.add_model)
    assert "P(service | on_time)" in parcels.session.document.text
    assert row(scores.summary, 1) == ["model", *fitted[1:]]


@pytest.fixture
def learner(drive):
    """A table dropped on an empty base."""
    user = drive("")
    user.click(user.open(SAMPLES / "parcels.csv").use)
    return user


def test_offers_are_accepted_and_rejected_while_the_score_moves(learner):
    page, session = learner.panel.learn, learner.session
    assert page.offers.isVisible()
    assert learner.panel.bar.target.currentText() == "on_time"
    before = page.score.text()
    rule = page.offers.buttons["Accept"][0].accessibleName().removeprefix("Accept ")
    learner.click(page.offers.buttons["Accept"][0])
    assert above_marks(session.document.text).endswith(f"base on_time(?x) 87 of 118\n\n{rule}\n")
    assert int(page.score.text().split("%")[0]) > int(before.split("%")[0])
    assert page.trail.text().endswith(f"was {before.split()[0]}")

    rejected = page.offers.buttons["Reject"][0].toolTip()
    learner.click(page.offers.buttons["Reject"][0])
    assert rejected not in [each.toolTip() for each in page.offers.buttons["Accept"]]
    session.undo()
    assert session.document.text == ""


def test_a_column_that_was_left_out_can_be_put_back(drive, tmp_path):
    path = tmp_path / "t.csv"
    path.write_text("alive,class\n" + "yes,lived\nno,died\nno,died\n" * 20)
    user = drive("")
    user.click(user.open(path).use)
    page = user.panel.learn
    assert not page.offers.buttons["Accept"]
    assert "for always died" in page.trail.text()
    user.click(page.offers.buttons["Put back"][0])
    user.click(page.offers.buttons["Accept"][0])
    assert "alive(?x) -> class(?x, died)" in user.session.document.text
    assert not page.offers.buttons["Put back"]


def test_accept_all_leaves_nothing_to_offer(learner):
    page = learner.panel.learn
    assert not page.consult.isEnabled()
    learner.click(page.accept_all)
    assert not learner.session.diagnostics
    assert (page.accept_all.isEnabled(), page.consult.isEnabled()) == (False, True)
    learner.click(learner.panel.bar.buttons["Score"])
    assert "the counts of the others" in learner.panel.scores.note.text()


def test_a_learnt_base_is_scored_as_it_was_edited_and_not_called_held_out(learner):
    learner.click(learner.panel.learn.accept_all)
    document = learner.session.document
    wrong = {
        entry: re.sub(r" 0 of (\d+)", r" \1 of \1", entry.text.rstrip())
        for entry in document
        if " 0 of " in entry.text
    }
    learner.session.edit(edits.replace_many(document, wrong), "Make the exceptions wrong")
    learner.click(learner.panel.bar.buttons["Score"])
    # Every row is now called on time, which 87 of the 118 are.
    assert row(learner.panel.scores.summary, 0)[-1] == "87 (73.73%)"
    shown = (each.text() for each in learner.panel.findChildren(QLabel) if each.isVisible())
    assert any("no held-out score" in text for text in shown)


def test_signs_are_counted_from_the_target_and_scored(learner):
    page = learner.panel.learn
    learner.click(page.from_cause)
    assert "on_time(?x) -> service(?x, express) 41 of 87" in learner.session.document.text
    assert not learner.session.diagnostics
    assert (page.from_cause.isEnabled(), page.consult.isEnabled()) == (False, True)
    learner.click(learner.panel.bar.buttons["Score"])
    assert "the counts of the others" in learner.panel.scores.note.text()


def test_a_learnt_base_can_be_consulted_at_once(learner):
    learner.click(learner.panel.learn.accept_all)
    learner.click(learner.panel.learn.consult)
    assert learner.window.desk.in_sight("consult")
    assert learner.window.desk.panel("consult").questions.cards[0].isVisible()


def test_a_table_dropped_on_another_subject_offers_a_new_base(drive):
    user = drive(sample="tweety.kb")
    user.click(user.open(SAMPLES / "parcels.csv").use)
    user.click(user.panel.learn.new_base)
    assert user.session.document.text == ""
    assert user.panel.learn.offers.buttons["Accept"][0].isVisible()


def test_one_shared_column_does_not_make_a_table_the_bases_own(drive, tmp_path):
    table = tmp_path / "loans.csv"
    table.write_text("age,income,owner,repaid\n" + "30,10,no,no\n50,40,yes,yes\n" * 10)
    user = drive("age(?p, ?a) & ?a > 65 & confused(?p) & pale(?p) -> admit(?p)\n")
    user.click(user.open(table).use)
    assert user.panel.learn.new_base.isVisible()


def test_an_edit_brings_the_score_up_to_date(parcels):
    session = parcels.session
    parcels.click(parcels.panel.bar.buttons["Score"])
    session.edit(edits.set_values(session.document, g=0), "Set g")
    parcels.settle()
    assert row(parcels.panel.scores.summary, 0)[3].endswith("(100%)")


def test_work_can_be_cancelled_and_started_again(parcels):
    release = threading.Event()
    parcels.session.query("hold", lambda _: release.wait(10), bool)
    parcels.qtbot.mouseClick(parcels.panel.bar.buttons["Count"], LEFT)
    parcels.session.cancel()
    release.set()
    parcels.settle()
    assert "Cancelled" in parcels.panel.hint.text()
    parcels.click(parcels.panel.bar.buttons["Count"])
    assert parcels.panel.counts.rules.view.isVisible()


def test_leaving_the_panel_stops_a_count_and_coming_back_starts_it(parcels, held_job):
    panel, job = parcels.panel, held_job("kbedit.gui.panels.cases.counts.count_base")
    panel.bar.buttons["Count"].click()
    assert job.is_stopped_by(panel.hide, parcels.session)
    assert panel.counts.rules.rowCount() == 0
    panel.show()
    parcels.settle()
    assert panel.counts.rules.rowCount() > 0
