from kbedit.gui.panels.beliefs.listing import ATOM, NOTE, RANGE
from tests.gui.driving import atom, click, column, enter

# In full, 1 − 0.2 × 0.9 = 0.82. Backward, c2 = 0.5 stops after `sunny`, at 0.8.
PARTY = "sunny\nhot\nsunny -> party [0.8, 1]\nhot -> party [0.1, 1]\n"


def listed(window, heading):
    table = window.desk.panel("beliefs").table
    return dict(zip(column(table, ATOM), column(table, heading), strict=True))


def answers(window):
    picture = window.desk.panel("graph").view.picture
    why = window.desk.panel("why").text.toPlainText().partition("Hide the working")[2]
    node = picture.nodes[picture.diagram.goal]
    return {listed(window, RANGE)["party"], node.figures, why[why.index("[") : why.index("]") + 1]}


def test_one_switch_governs_the_graph_why_and_the_chosen_belief(open_window, settle):
    window = open_window(PARTY)
    session, switch = window.session, window.settings_bar.chaining
    window.desk.panel("why").is_unfolded = True
    enter(window.settings_bar.fractions["c2"].number, "0.5")
    settle(session)
    assert (switch.choice, answers(window)) == ("Backward", {"at least 80%", "[0.8, 1]"})
    note = window.desk.panel("graph").note.text()
    assert note.endswith("2 of 4 steps: party is at least 80% shortened and at least 82% in full.")
    click(switch.buttons["Forward"])
    settle(session)
    assert answers(window) == {"at least 82%", "[0.82, 1]"}
    assert not any(listed(window, NOTE).values())


def test_ask_chains_backward_and_withdraws_its_answer_when_that_is_switched(open_window, settle):
    window = open_window(PARTY)
    ask = window.show_panel("ask")
    enter(ask.goal, "party")
    settle(window.session)
    assert window.settings_bar.chaining.choice == "Backward" and ask.answers.table.isVisible()
    click(window.settings_bar.chaining.buttons["Forward"])
    assert not ask.answers.table.isVisible()


def test_a_cutoff_marks_only_the_beliefs_that_it_moved(open_window, settle):
    window = open_window(f"{PARTY}hot -> sunny [0.1, 1]\nset c1 = 0.2\n")
    window.session.choose_atom(atom("party"))
    listed(window, NOTE)
    settle(window.session)
    assert window.session.belief(atom("sunny")).status == "cutoff"
    assert [name for name, note in listed(window, NOTE).items() if note] == ["party"]
    graph = window.desk.panel("graph")
    nodes = graph.view.picture.nodes.values()
    assert [node.title for node in nodes if node.atom and node.marks] == ["party"]
    assert "saved 2 of 5 steps" in graph.note.text()
