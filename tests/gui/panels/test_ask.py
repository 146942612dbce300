import pytest
from PySide6.QtCore import Qt

from kbedit.language import edits

PARTY = "sun\nheat\nsunny: sun -> party [0.8, 1]\nhot: heat -> party [0.1, 1]\n"


@pytest.fixture
def ask(open_window, qtbot, settle):
    def ask_(text, goal):
        window = open_window(text)
        qtbot.keyClick(window, Qt.Key_K, Qt.ControlModifier)
        panel = window.desk.panel("ask")
        assert panel.goal.hasFocus()
        qtbot.keyClicks(panel.goal, goal)
        qtbot.keyClick(panel.goal, Qt.Key_Return)
        settle(window.session)
        return window, panel

    return ask_


def outcomes(panel):
    steps = panel.steps
    return {steps.index(r, 0).data(): steps.index(r, 3).data() for r in range(steps.rowCount())}


@pytest.mark.parametrize(
    ("key", "value", "reason"), [("c1", 0.2, "weight under c1"), ("c2", 0.5, "t passed c2")]
)
def test_the_answer_follows_a_cutoff_and_says_so(ask, settle, key, value, reason):
    window, panel = ask(PARTY, "party")
    assert panel.summary.text() == "party is probably true: at least 82%."
    assert panel.effort.text().startswith("4 steps used, 0 skipped")
    assert panel.effort.text().endswith(" ms")
    window.settings_bar.fractions[key].number.setValue(value)
    settle(window.session)
    assert "at least 80%" in panel.summary.text()
    assert f"Shortened by {key} from at least 82%." in panel.summary.text()
    assert (outcomes(panel)["sunny"], outcomes(panel)["hot"]) == ("used", f"skipped: {reason}")


def test_a_goal_with_variables_follows_edits_and_an_answer_opens_in_the_graph(ask, qtbot, settle):
    window, panel = ask("bird(Al)\nbird(?x) -> flies(?x) [0.9, 1]\n", "not flies(?who)")
    session = window.session
    session.edit(edits.add(session.document, "bird(Bo)"), "Add")
    settle(session)
    answers = [f"{answer.literal} {answer.belief}" for answer in panel.answers.items]
    assert answers == ["not flies(Al) [0, 0.1]", "not flies(Bo) [0, 0.1]"]
    qtbot.keyClick(panel.answers.table, Qt.Key_Down)
    graph = window.show_panel("graph")
    settle(session)
    assert graph.asked and "flies(Bo)" in graph.title.text()


def test_a_goal_is_completed(ask, qtbot):
    _, panel = ask(PARTY, "")
    qtbot.keyClicks(panel.goal, "pa")
    qtbot.keyClick(panel.goal, Qt.Key_Tab)
    assert panel.goal.text() == "party"


@pytest.mark.parametrize(
    ("goal", "message"), [("party(", "At column"), ("odd(?x)", "No fact or rule bears on odd(?x)")]
)
def test_no_answer_comes_with_a_reason(ask, goal, message):
    _, panel = ask(PARTY, goal)
    assert panel.hint.isVisible() and message in panel.hint.text()


def test_a_query_of_the_model_shows_its_working(ask):
    model = "variable a\nvariable b\nP(a, b) {\n true: 0.3 0.2\n false: 0.1 0.4\n}\n"
    _, panel = ask(model, "P(a | b)")
    assert panel.working.isVisible()
    assert panel.working.toPlainText().startswith("P(a | b) = 0.75\n")


def test_a_query_without_a_model_is_refused(ask):
    _, panel = ask(PARTY, "P(rain)")
    assert "cannot be answered" in panel.working.toPlainText()


def test_a_predicate_may_be_called_p(ask):
    _, panel = ask("P(a)\n", "P(a)")
    assert panel.summary.text() == "P(a) is certainly true: 100%."


def test_resolution_is_offered_where_chaining_finds_nothing(ask, qtbot, settle):
    window, panel = ask("p\np -> q | r\nq -> t\nr -> t\n", "t")
    assert panel.summary.text() == "t is unknown."
    qtbot.mouseClick(panel.suggestion.buttons["Ask by resolution"], Qt.LeftButton)
    settle(window.session)
    assert panel.summary.text().startswith("t is certainly true")
    assert not panel.suggestion.isVisible()
