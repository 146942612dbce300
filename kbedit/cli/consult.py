"""Run a case through the base, a question at a time, with the most telling question first."""

import argparse
import io
import sys
from contextlib import redirect_stdout

from kbedit.cli.base import load_inferred_base, save_base
from kbedit.cli.options import add_base_arguments, add_outside_option, given_settings
from kbedit.cli.output import (
    aligned,
    print_diagnostics,
    print_json,
    print_lines,
    print_notes,
    print_os_error,
    progress,
)
from kbedit.consulting.answers import what_is_wanted
from kbedit.consulting.ending import offer_words
from kbedit.consulting.interview import Interview
from kbedit.consulting.view import CaseView, Result
from kbedit.explain.wording import range_or_contradiction
from kbedit.language.syntax.diagnostics import KBError, naming_file, refusal
from kbedit.language.syntax.statements import Case
from kbedit.language.syntax.terms import show_term
from kbedit.workspace.file import File
from kbedit.workspace.folder import OutsideFolder
from kbedit.workspace.workspace import Workspace

HELP = """\
Type the answer, or ? if nobody knows it. Or else:
  NAME = VALUE   answer any input, or correct it; with no VALUE, take the answer back
  undo           take back the last step
  list           the answers so far, every result, and the other questions
  why [GOAL]     explain a result, by default the first
  go on          ask on, after c1 or c2 has stopped the interview
  keep           write the case into its file, with its results as expectations
  keep all       and also renew the failing expectations that keep did not write
  quit           stop"""

_RESULTS_SHOWN = 8


def configure(parser: argparse.ArgumentParser) -> None:
    add_base_arguments(parser)
    parser.add_argument(
        "--case", dest="name", metavar="NAME", help="go on with this kept case, or name a new one"
    )
    parser.add_argument(
        "--json",
        action="store_true",
        help="take any answers that are piped in, then print the advice and questions as JSON",
    )
    add_outside_option(parser)
    parser.epilog = HELP
    parser.formatter_class = argparse.RawDescriptionHelpFormatter


def run(args: argparse.Namespace) -> int:
    base = load_inferred_base(args)
    with naming_file("<case>"):
        case = Interview(base, args.name)
    terminal = _Terminal(base, case, args)
    if args.json:
        with redirect_stdout(io.StringIO()):
            if not sys.stdin.isatty():
                terminal.talk()
        if not terminal.has_failed:
            print_json(case.view().as_data())
        return int(terminal.has_failed)
    state = "kept" if case.draft.kept else "new"
    print_lines([f"Case {show_term(case.name)} ({state}). Type help for what you can do."])
    try:
        terminal.talk()
    finally:
        if case.draft.is_unkept:
            unkept = Case(case.name, case.consultation.findings)
            print_notes(["These answers were not kept:", str(unkept)])
    return int(terminal.has_failed)


class _Terminal:
    def __init__(self, base: Workspace, case: Interview, args: argparse.Namespace) -> None:
        self._base, self._case, self._allow_outside = base, case, args.allow_outside
        self._is_as_written = not (args.with_files or given_settings(args))
        self._view = self._looked_at()
        self.has_failed = False

    def talk(self) -> None:
        self._show()
        while True:
            if self._view.consultation != self._case.consultation:
                self._view = self._looked_at()
                self._show()
            if (line := _read(self._prompt())) is None:
                return
            try:
                if not self._obey(line):
                    return
            except KBError as error:
                print_notes(f"Not done: {each.cause}" for each in error.diagnostics)
                if not sys.stdin.isatty():  # the next line would answer the wrong question
                    self.has_failed = True
                    return

    def _looked_at(self) -> CaseView:
        adviser = self._case.adviser
        return adviser.with_questions(
            adviser.view(self._case.consultation), (), self._base.document.notes()
        )

    def _show(self) -> None:
        view = self._view
        head, tail = view.in_brief()
        leading = [each for each in head if not each.totals]
        shown = [r for n, r in enumerate(leading) if n < _RESULTS_SHOWN or r.is_tied]
        shown += view.scores
        more = len(head) + len(tail) - len(shown)
        print_lines(["", *_rows(view, shown), *[f"  and {more} more"] * bool(more), ""])
        print_notes(f"Warning: {each}" for each in view.warnings)
        for question in view.questions[:1]:
            print_lines([f"{question.text}  ({question.note})", *filter(None, [question.help])])
        if not view.questions:
            print_lines(
                [*(goal.sentence for goal in view.goals if goal.proviso.text), view.closing]
            )
        print_lines(map(offer_words, view.offers))

    def _prompt(self) -> str:
        if not self._view.questions:
            return f"{'go on, ' * bool(self._view.stopped_by)}why, keep or quit> "
        questionnaire = self._case.adviser.questionnaire
        return f"{what_is_wanted(questionnaire, self._view.questions[0].topic)}> "

    def _obey(self, line: str) -> bool:
        """Returns whether to go on."""
        case, asked = self._case, next(iter(self._view.questions), None)
        word, _, rest = line.partition(" ")
        word = "" if asked and line in map(str, asked.values) else word.casefold()
        if word == "quit":
            return False
        if word == "help" or not line:
            print_lines([HELP])
        elif word == "undo":
            case.step_back()
        elif word and line.casefold() == "go on":
            case.go_on()
        elif word == "list":
            self._list()
        elif word == "why":
            self._why(rest.strip())
        elif word == "keep":
            self._keep(renew_all=rest.strip().casefold() == "all")
        elif word and "=" in line:
            name, _, value = line.rpartition("=")
            case.answer(name, value.strip() or None)
        elif asked is None:
            raise refusal("no question is open; type help for what you can do")
        elif line == "?":
            case.skip(asked)
        else:
            case.answer(asked, line)
        return True

    def _list(self) -> None:
        view = self._view
        answers = [f"  {each.name} = {each.shown}" for each in view.answers]
        questions = [f"  {each.name}: {each.text}  ({each.note})" for each in view.questions]
        for heading, lines in (
            ("Answers", answers),
            (
                "Results",
                _rows(view, [*(r for goal in view.goals for r in goal.listed), *view.scores]),
            ),
            ("Advice", [f"  {goal.sentence}" for goal in view.goals]),
            ("Ask", questions),
        ):
            print_lines([heading, *lines] if lines else [])

    def _why(self, goal: str) -> None:
        if not (meant := goal or next((each.atom for each in self._view.results), None)):
            raise refusal("nothing is concluded yet, so name a goal")
        print_lines([self._case.why(meant)])

    def _keep(self, renew_all: bool) -> None:
        if not self._is_as_written:
            raise refusal("with --with or a setting, these are not the results that the file gives")
        plan = self._case.keeping(renew_all)
        if plan.renewals:
            print_lines(["These expectations change:", *(f"  {each}" for each in plan.renewals)])
            if sys.stdin.isatty() and (_read("yes, no> ") or "").casefold() not in ("y", "yes"):
                print_lines(["Nothing was kept."])
                return
        self._case.write(plan)
        if plan.failing:
            heading = "Keep leaves what it did not write, so the case fails on these:"
            advice = "`keep all` renews every expected result that fails."
            print_lines([heading, *(f"  {each}" for each in plan.failing), advice])
        try:
            files = [file.name for file in self._save()]
        except OSError as error:
            print_os_error(error)
        except KBError as error:
            print_diagnostics(error.diagnostics)
        else:
            print_lines([f"Kept in {', '.join(files)}." if files else "It is kept already."])
            return
        print_notes(["The case was not written:", str(plan.case)])
        self.has_failed = True

    def _save(self) -> list[File]:
        """At a terminal, ask rather than refuse, since the answers would have to be typed again."""
        try:
            return save_base(self._base, self._allow_outside)
        except OutsideFolder as error:
            question = f"{error.target} is outside the base's folder. Write to it? yes, no> "
            if not sys.stdin.isatty() or (_read(question) or "").casefold() not in ("y", "yes"):
                raise
        return save_base(self._base, allow_outside=True)


def _rows(view: CaseView, results: list[Result]) -> list[str]:
    rows = [
        (
            f"  {each.title}",
            f"{each.totals or range_or_contradiction(each.belief)}",
            "tied" if each.is_tied else view.advice_at(each),
        )
        for each in results
    ]
    rows += [(f"  {goal.text}", "not known", "") for goal in view.goals_without_results]
    return list(aligned(rows)) if rows else ["  Nothing is concluded yet."]


def _read(prompt: str) -> str | None:
    progress.clear()
    try:
        line = input(prompt)
    except EOFError:
        print_lines([""])
        return None
    except UnicodeDecodeError:
        raise refusal(f"the answers are not {sys.stdin.encoding} text") from None
    if not sys.stdin.isatty():
        print_lines([line])
    return line.strip()
