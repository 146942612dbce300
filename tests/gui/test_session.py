import gc
import random
import threading

import pytest

from kbedit.language import edits
from kbedit.language.document.document import Document
from kbedit.language.parsing.parser import parse_statement
from kbedit.reasoning.reasoner import Reasoner
from kbedit.workspace.cases import OpenCase
from tests.gui.driving import atom, believed, press

BIRDS = "bird(Tweety)\nbirds_fly: bird(?x) -> flies(?x) [0.9, 0.98]\n"


def add(session, text, merge_key=None):
    session.edit(edits.add(session.document, text), f"Add {text}", merge_key)


@pytest.fixture
def gate(monkeypatch):
    """While it is clear, the real `Reasoner.update` is kept waiting, as a large base would."""
    gate, update = threading.Event(), Reasoner.update

    def slow_update(reasoner, *edit):
        while not gate.wait(0.002):
            reasoner.progress("waiting", 0, 0)
        return update(reasoner, *edit)

    monkeypatch.setattr(Reasoner, "update", slow_update)
    return gate


def test_an_edit_its_undo_and_its_redo_each_report_what_moved(open_session, settle):
    session = open_session(BIRDS)
    revisions = []
    session.beliefs_changed.connect(revisions.append)
    add(session, "bird(Sam)")
    session.undo()
    session.redo()
    settle(session)
    assert [revision.cause for revision in revisions] == ["edit", "undo", "redo"]
    assert {revision.label for revision in revisions} == {"Add bird(Sam)"}
    lows = [revision.changes[atom("flies(Sam)")].after.low for revision in revisions]
    assert lows == pytest.approx([0.9, 0, 0.9])


def test_edits_with_one_merge_key_are_one_step_with_their_net_changes(open_session, settle):
    session = open_session(BIRDS)
    add(session, "rain [0.5, 1]", "typing")
    session.edit(edits.replace(session.document, session.document.entry_at(3), "sun"), "", "typing")
    session.end_merge()
    add(session, "wind", "typing")
    settle(session)
    assert [set(step.changes) for step in session.history.steps] == [{atom("sun")}, {atom("wind")}]
    session.go_to(0)
    assert session.document.text == BIRDS


def test_the_document_is_unmodified_only_at_the_step_where_it_was_saved(open_session):
    session = open_session(BIRDS)
    add(session, "a", "typing")
    session.mark_saved()
    add(session, "b", "typing")
    assert session.modified
    session.undo()
    assert not session.modified
    session.undo()
    add(session, "c")
    assert session.modified


def test_edits_that_wait_behind_slow_work_are_stale_and_then_coalesce(
    open_session, settle, gate, qtbot
):
    session = open_session("heads 3 of 4\n")
    revisions = []
    session.beliefs_changed.connect(revisions.append)
    for g in (0.1, 0.2, 0.3, 1):
        session.edit(edits.set_values(session.document, g=g), "Set g", "drag")
    qtbot.waitUntil(lambda: session.stale)
    assert not gc.isenabled()
    gate.set()
    settle(session)
    assert len(revisions) == 2
    assert believed(session, "heads") == (0.75, 0.75)
    assert not session.stale
    assert gc.isenabled()


def test_after_cancel_the_numbers_are_stale_until_recomputed(open_window, settle, gate, qtbot):
    window = open_window(BIRDS)
    session, veil = window.session, window.show_panel("beliefs").findChild(object, "veil")
    add(session, "bird(Sam)")
    qtbot.waitUntil(window.status_bar.cancel.isVisible)
    window.status_bar.cancel.click()
    settle(session)
    assert veil.isVisible()
    assert believed(session, "flies(Sam)") == (0, 1)
    window.stale_banner.buttons["Recompute"].click()
    settle(session)
    assert not veil.isVisible()
    assert not window.stale_banner.isVisible()
    assert believed(session, "flies(Sam)") == pytest.approx((0.9, 0.98))


def test_a_panel_whose_query_was_cancelled_says_so_until_it_is_answered(open_window, settle):
    window = open_window(BIRDS)
    session, panel = window.session, window.show_panel("derived")
    session.cancel()
    settle(session)
    assert panel.hint.isVisible()
    assert panel.hint.text().startswith("Cancelled.")
    press(window, "F9")
    settle(session)
    assert not panel.hint.text().startswith("Cancelled.")


def test_a_newer_query_replaces_an_older_one_with_its_key(open_session, settle):
    session, answers = open_session(BIRDS), []

    def endless(reasoner):
        while True:
            reasoner.progress("searching", 0, 0)

    session.query("key", endless, answers.append)
    session.query("key", lambda reasoner: len(reasoner.rules()), answers.append)
    session.query("other", lambda _: 1 / 0, answers.append, lambda error: answers.append("failed"))
    settle(session)
    assert answers == [1, "failed"]


def test_a_query_overtaken_by_an_edit_answers_for_the_new_text(open_session, settle):
    session, answers = open_session(BIRDS), []
    session.query("key", lambda reasoner: reasoner.belief(atom("bird(Sam)")).low, answers.append)
    add(session, "bird(Sam)")
    settle(session)
    assert answers == [1]


def test_a_query_whose_answer_makes_an_edit_runs_once(open_session, settle):
    session = open_session(BIRDS)
    session.query("key", lambda _: "rain", lambda text: add(session, text))
    settle(session)
    assert session.document.text == BIRDS + "rain\n"


def test_an_open_case_changes_the_beliefs_and_not_the_file(open_window, settle):
    window = open_window(BIRDS)
    session = window.session
    session.open_case(OpenCase("Case <b>Sam</b>", (parse_statement("bird(Sam)"),)))
    settle(session)
    assert believed(session, "flies(Sam)") == pytest.approx((0.9, 0.98))
    assert window.preview_banner.label.text() == "Case <b>Sam</b>"
    assert (session.document.text, session.modified) == (BIRDS, False)
    window.preview_banner.buttons["Leave"].click()
    settle(session)
    assert atom("flies(Sam)") not in session.beliefs
    assert not window.preview_banner.isVisible()


def test_diagnostics_cover_the_text_the_reasoning_and_the_expects(open_session):
    session = open_session("bird(\n\nwet\nnot wet\nexpect dry [1, 1]\n")
    lines = {diagnostic.line for diagnostic in session.diagnostics}
    assert {1, 5} <= lines
    assert any("contradict" in diagnostic.cause for diagnostic in session.diagnostics)


def test_the_chosen_statement_follows_an_edit_and_ends_with_a_deletion(open_session):
    session = open_session("a -> b [0.5, 1]\n")
    session.choose_entry(session.document.entry_at(1))
    session.edit(edits.log_trial(session.document, session.chosen_entry, True), "Log")
    assert session.chosen_entry is session.document.entry_at(1)
    session.edit(edits.remove(session.document, [session.chosen_entry]), "Delete")
    assert session.chosen_entry is None


@pytest.mark.parametrize("seed", range(5))
def test_after_any_run_of_edits_the_cache_equals_a_fresh_load(open_session, settle, seed):
    chance, session = random.Random(seed), open_session(BIRDS)
    lines = ["bird(Sam) [0.5, 1]", "not flies(Sam) 2 of 3", "flies(?x) -> high(?x)", "bird(Bo)"]
    facts = [line for line in lines if "->" not in line]
    moves = [
        lambda: add(session, chance.choice(lines), chance.choice([None, "run"])),
        lambda: session.edit(edits.set_values(session.document, g=chance.random()), "g", "g"),
        lambda: session.open_case(OpenCase("case", (parse_statement(chance.choice(facts)),))),
        session.undo,
        session.redo,
        session.cancel,
    ]
    for _ in range(40):
        chance.choice(moves)()
    session.close_case()
    add(session, "done")
    settle(session)
    fresh = Reasoner(Document(session.document.text).statements()).beliefs()
    assert session.beliefs.keys() == fresh.keys()
    for key, belief in fresh.items():
        assert session.beliefs[key].range == pytest.approx(belief.range)
