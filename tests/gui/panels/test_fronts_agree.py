"""The window, the terminal, Python and the report list the same for every sample case."""

import io
import re
from html import unescape

import pytest

import kbedit
from kbedit.cli.main import main
from kbedit.explain.wording import per_cent_range
from kbedit.resources import SAMPLES
from kbedit.workspace.cases import kept_cases
from kbedit.workspace.file import File
from kbedit.workspace.files import Files
from tests.consulting.bases import TIE
from tests.gui.driving import atom, click_cell, column


def cells(html, heading):
    section = html.partition(f"<h3>{heading}</h3>")[2].partition("<h3>")[0]
    rows = (re.findall(r"<td.*?>(.*?)</td>", row, re.S) for row in section.split("<tr>")[2:])
    return [[unescape(re.sub("<.*?>", "", cell)) for cell in row] for row in rows], section


@pytest.mark.parametrize("sample", ["breathlessness.kb", "car_faults.kb", None])
@pytest.mark.sweep
def test_four_fronts_agree(sample, open_window, settle, tmp_path, monkeypatch, capsys):
    path = SAMPLES / sample if sample else tmp_path / "tie.kb"
    if not sample:
        path.write_text(TIE)
    kb, window = kbedit.load(path), open_window()
    window.session.open(Files(File.read(path)))
    settle(window.session)
    window.session.show_panel("consult")
    panel = window.desk.panel("consult")
    names = list(kept_cases(kb.document.statements()))
    assert names
    for name in names:
        case = kb.case(name)
        view = case.view()
        answers = [[each.text, each.said] for each in view.answers]
        questions = [each.text for each in case.questions()]
        beliefs = [each for each in view.results if not each.totals]
        assert case.goals() == [(each.atom, each.belief) for each in beliefs]
        assert list(case.scores().values()) == [each.totals for each in view.scores]

        panel.current.choose(name)
        settle(window.session)
        table, listed = panel.answers.table, [r for part in view.in_brief() for r in part]
        assert [*map(list, zip(column(table, 0), column(table, 1), strict=True))] == answers
        standing = [each for each in view.results if not each.is_ruled_out]
        assert sorted(each.atom for each in listed) == sorted(each.atom for each in standing)
        assert column(panel.results.table, 0) == [r.text + " (tied)" * r.is_tied for r in listed]
        assert [(r.belief, r.totals) for r in panel.results.results] == [
            (r.belief, r.totals) for r in listed
        ]
        cards = [card.question.text for card in panel.questions.cards]
        assert (cards, panel.questions.note.text()) == (questions[:6], view.closing)
        assert panel.results.opening.text() == view.goals[0].why

        monkeypatch.setattr("sys.stdin", io.StringIO("list\n"))
        monkeypatch.setattr("sys.argv", ["kbedit", "consult", str(path), "--case", name])
        assert main() == 0
        printed = " ".join(capsys.readouterr().out.partition("\nAnswers\n")[2].split())
        lines = [f"{each.name} = {each.said}" for each in view.answers] + ["Results"]
        marks = ("tied" if r.is_tied else view.advice_at(r) for r in standing)
        lines += (f"{r.title} {r.totals or r.belief} {next(marks)}".strip() for r in standing)
        lines += ["Advice", *(goal.sentence for goal in view.goals)]
        lines += ["Ask"] * bool(questions)
        lines += (f"{each.name}: {each.text} ({each.tells})" for each in view.questions)
        assert printed.startswith(" ".join(lines))

        kb.report(tmp_path / "case.html", name)
        html = (tmp_path / "case.html").read_text("utf-8")
        rows = cells(html, "Results")[0]
        assert cells(html, "Answers")[0] == answers
        assert [(row[0], "tied" in row[1], row[2]) for row in rows] == [
            (r.title, r.is_tied, per_cent_range(r.belief.range))
            for r in beliefs
            if not r.is_ruled_out
        ]
        assert cells(html, "Advice")[0] == [[goal.text, goal.verdict] for goal in view.goals]
        assert all(f"<h3>{r.text}: {r.totals}</h3>" in unescape(html) for r in view.scores)
        assert (" · ".join(questions) or view.closing) in unescape(html)


def test_every_front_lists_a_goal_that_has_no_value(
    open_window, settle, tmp_path, monkeypatch, capsys
):
    path = tmp_path / "dose.kb"
    path.write_text(
        "input mass(?p, number)\ninput pain(?p)\ngoal dose(?p, number)\ngoal admit(?p)\n"
        "mass(?p, ?m) & ?d = 2 * ?m -> dose(?p, ?d)\npain(?p) -> admit(?p)\n"
        "case Ann {\n  pain(Ann)\n}\n"
    )
    kb, window = kbedit.load(path), open_window(path.read_text())
    window.session.show_panel("consult")
    panel = window.desk.panel("consult")
    panel.current.choose("Ann")
    settle(window.session)
    table = panel.results.table
    assert (column(table, 0), column(table, 1)) == (["Admit", "Dose"], ["100%", "not known"])
    click_cell(table, 1, 0)
    assert window.session.chosen_atom == atom("admit(Ann)")

    monkeypatch.setattr("sys.stdin", io.StringIO(""))
    monkeypatch.setattr("sys.argv", ["kbedit", "consult", str(path), "--case", "Ann"])
    assert main() == 0
    assert "Admit [1, 1] yes Dose not known" in " ".join(capsys.readouterr().out.split())

    kb.report(tmp_path / "case.html", "Ann")
    rows, _ = cells((tmp_path / "case.html").read_text("utf-8"), "Results")
    assert rows[1][:2] == ["Dose", "not known"]
    assert [goal.name for goal in kb.case("Ann").view().goals_without_results] == ["dose"]
