from pathlib import Path

import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest

from kbedit.language import edits
from kbedit.language.document.document import Document
from kbedit.language.parsing.parser import parse_literal
from kbedit.resources import SAMPLES
from kbedit.tables.reading.options import TableOptions
from kbedit.tables.reading.reader import read_table
from kbedit.workspace.cases import opened
from tests.gui.driving import column
from tests.maintenance.test_signs import STUDY

FAULTY = (Path(__file__).parents[2] / "maintenance" / "to_review.kb").read_text()
TABLES = Path(__file__).parents[2] / "maintenance" / "tables"
WARD = """\
old: age(?p, ?a) & ?a > 65 -> senior(?p)
case Ann {
  age(Ann, 65)
}
"""
PANELS = "kbedit.gui.panels.maintenance"


def atom(text):
    return parse_literal(text).atom


@pytest.fixture
def pick(settle):
    def pick_(panel, rows, wanted):
        index = rows.index(next(n for n, each in enumerate(rows.items) if wanted(each)), 0)
        rows.table.scrollTo(index)
        place = rows.table.visualRect(index).center()
        QTest.mouseClick(rows.table.viewport(), Qt.MouseButton.LeftButton, pos=place)
        settle(panel.session)

    return pick_


@pytest.fixture
def show(open_window, settle):
    def show_(key, text):
        panel = open_window(text).show_panel(key)
        settle(panel.session)
        return panel

    return show_


def rewrite(session, settle, line, text):
    session.edit(edits.replace_lines(session.document, line, 1, text), "Rewrite")
    settle(session)


def test_a_finding_leads_to_each_of_its_rules(show, pick):
    panel = show("review", FAULTY)
    pick(panel, panel.rows, lambda each: each.kind == "gap")
    text = panel.window().desk.panel("text")
    assert text.view.textCursor().block().text().startswith("gap_below:")
    pick(panel, panel.rules, lambda each: each.name == "gap_above")
    assert text.view.textCursor().block().text().startswith("gap_above:")


def test_a_contradiction_opens_its_case_and_the_list_stays(show, pick):
    panel = show("review", FAULTY)
    listed, session = panel.rows.items, panel.session
    pick(panel, panel.rows, lambda each: each.kind == "contradiction")
    assert session.chosen_atom == atom("admit(Example)")
    assert session.belief(session.chosen_atom).status == "contradiction"
    assert panel.rows.items is listed
    assert not session.modified


def test_a_missing_row_opens_a_case_that_no_rule_takes(show, pick):
    panel = show("review", (TABLES / "missing_row.kb").read_text())
    pick(panel, panel.rows, lambda each: each.kind == "gap")
    assert panel.session.belief(atom("kind(Example, Private)")).low == 1
    assert panel.session.belief(panel.session.chosen_atom).range == (0, 1)


def test_bands_that_overlap_lead_to_their_score_and_a_case_in_both(show, pick):
    panel = show("review", (TABLES / "faulty_bands.kb").read_text())
    pick(panel, panel.rows, lambda each: each.kind == "overlap")
    text = panel.window().desk.panel("text")
    assert text.view.textCursor().block().text().startswith("score ews")
    assert panel.session.chosen_atom == atom("ews(Example)")
    assert panel.session.belief(atom("urgent(Example)")).low == 1


def test_rules_from_another_prevalence_are_turned_round_by_a_click(show, pick, settle):
    panel = show("review", STUDY)
    assert not panel.turn.isVisible()
    pick(panel, panel.rows, lambda each: each.kind == "other prevalence")
    QTest.mouseClick(panel.turn, Qt.MouseButton.LeftButton)
    settle(panel.session)
    assert "flu(?p) -> fever(?p) 200 of 250" in panel.session.document.text
    assert panel.hint.isVisible() and not panel.turn.isVisible()
    panel.session.undo()
    assert panel.session.document.text == STUDY


def test_a_mended_fault_leaves_the_list(show, settle):
    panel = show("review", "odd: a(?x) & not a(?x) -> b(?x)\n")
    assert len(panel.rows.items) == 1
    rewrite(panel.session, settle, 1, "odd: a(?x) -> b(?x)\n")
    assert panel.hint.isVisible()
    assert panel.summary.text() == "Nothing found in 1 rule."


def test_the_review_runs_the_table_that_is_open(show, settle):
    panel = show("review", "drone: service(?p, drone) -> on_time(?p) 0 of 0\n")
    panel.session.set_table(read_table(SAMPLES / "parcels.csv", TableOptions()))
    settle(panel.session)
    assert [each.message for each in panel.rows.items] == ["no row uses drone"]


@pytest.mark.parametrize("stop", ["cancel", "hide"])
def test_a_review_stops_and_starts_again(show, settle, held_job, stop):
    panel = show("review", FAULTY)
    job = held_job(f"{PANELS}.review.review")
    panel.again.trigger()
    assert job.is_stopped_by(panel.hide if stop == "hide" else panel.session.cancel, panel.session)
    (panel.show if stop == "hide" else panel.again.trigger)()
    settle(panel.session)
    assert job.went_on
    assert not panel.hint.isVisible()


def test_an_edit_is_compared_with_the_saved_file_until_it_is_saved(show, settle, pick):
    panel = show("compare", WARD)
    session = panel.session
    assert panel.hint.text() == "No statement differs."
    rewrite(session, settle, 1, "old: age(?p, ?a) & ?a >= 65 -> senior(?p)\n")
    assert [tuple(map(str, line[:3])) for line in panel.rows.items[1:]] == [
        ("Case Ann: answer to senior(Ann)", "undecided", "yes"),
        ("Case Ann: senior(Ann)", "[0, 1]", "[1, 1]"),
    ]
    pick(panel, panel.rows, lambda line: line.moved)
    assert (session.case.kept.name, session.chosen_atom) == ("Ann", atom("senior(Ann)"))
    panel.window().files.save()
    settle(session)
    assert panel.hint.isVisible()


def test_a_row_that_moved_against_another_file_can_be_opened(show, settle, pick, tmp_path):
    panel = show("compare", "service(?p, express) -> on_time(?p)\n")
    session = panel.session
    (tmp_path / "other.kb").write_text("service(?p, express) -> on_time(?p) [0.2, 1]\n")
    session.set_table(read_table(SAMPLES / "parcels.csv", TableOptions(id_column="parcel")))
    panel.compare_with(tmp_path / "other.kb")
    settle(session)
    pick(panel, panel.rows, lambda line: line.moved)
    assert session.chosen_atom == panel.rows.current.atom
    assert session.belief(session.chosen_atom).low == 1
    panel.compare_with(tmp_path / "gone.kb")
    settle(session)
    assert panel.hint.text().startswith("gone.kb cannot be read")


@pytest.mark.parametrize("name", ["out.html", "out.pdf"])
def test_a_report_is_written_on_the_base_or_the_open_case(
    show, settle, monkeypatch, tmp_path, name
):
    panel, path = show("report", WARD.replace(">", ">=", 1)), tmp_path / name
    monkeypatch.setattr(f"{PANELS}.report.ask_where", lambda *_: path)
    panel.session.close_case()
    assert not panel.one_case.isEnabled()
    panel.whole.trigger()
    settle(panel.session)
    whole = path.read_bytes()
    panel.session.open_case(opened(panel.session.document.case("Ann").statement))
    panel.one_case.trigger()
    settle(panel.session)
    assert 0 < len(path.read_bytes()) < len(whole)
    assert panel.view.isEnabled()


def test_a_base_with_errors_gets_no_report(show, monkeypatch):
    panel = show("report", "a ->\n\nb\n")
    monkeypatch.setattr(f"{PANELS}.report.ask_where", lambda *_: pytest.fail("it asked"))
    panel.whole.trigger()
    assert "has errors" in panel.hint.text()


def test_a_long_pdf_is_printed_without_warnings(show, settle, monkeypatch, tmp_path, qtlog):
    panel = show("report", "".join(f"sign{n}(?p) -> ill(?p) [0.5, 1]\n" for n in range(100)))
    monkeypatch.setattr(f"{PANELS}.report.ask_where", lambda *_: tmp_path / "out.pdf")
    panel.whole.trigger()
    settle(panel.session)
    assert panel.view.isEnabled()
    assert not [each.message for each in qtlog.records if "Timer" in each.message]


def test_another_base_is_not_offered_the_last_report(show, settle, monkeypatch, tmp_path):
    panel = show("report", "a -> b\n")
    monkeypatch.setattr(f"{PANELS}.report.ask_where", lambda *_: tmp_path / "out.html")
    panel.whole.trigger()
    settle(panel.session)
    assert panel.view.isEnabled()
    panel.session.set_document(Document("c -> d\n"))
    settle(panel.session)
    assert not panel.view.isEnabled() and "out.html" not in panel.hint.text()


def test_findings_and_failed_tests_are_in_the_declared_words(open_window, settle):
    window = open_window(
        'input wet(?x) "Is it wet?" as "Wet"\ngoal safe(?x) "Safe" else "Unsafe"\n'
        "wet(?x) -> safe(?x)\nno: wet(?x) -> not safe(?x)\nexpect safe(Road) [1, 1]\n"
    )
    review = window.show_panel("review")
    settle(window.session)
    assert review.rows.index(0, 1).data() == (
        "“If Wet then Safe” and no can contradict each other: given “Wet (Example)”, "
        "they conclude “Safe (Example)” and “Unsafe (Example)”"
    )
    problems = column(window.show_panel("problems").rows.table, 1)
    assert "expected “Safe (Road)” to be [1, 1], but it is [0, 1]" in problems
