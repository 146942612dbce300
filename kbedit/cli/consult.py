"""Run a case through the base, a question at a time, with the most telling question first."""

import argparse
import sys

from kbedit.cli.base import load_inferred_base
from kbedit.cli.options import add_base_arguments, given_settings
from kbedit.cli.output import (
    aligned,
    print_diagnostics,
    print_lines,
    print_notes,
    print_os_error,
    progress,
)
from kbedit.consulting.answers import what_is_wanted
from kbedit.consulting.consultation import Consultation
from kbedit.consulting.interview import Interview
from kbedit.explain.questions.ranking import Question, verdict_on
from kbedit.explain.wording import range_or_contradiction
from kbedit.language.syntax.diagnostics import KBError, naming_file, refusal
from kbedit.language.syntax.statements import Case
from kbedit.language.syntax.terms import show_term
from kbedit.workspace.workspace import Workspace

HELP = """\
Type the answer, or ? if nobody knows it. Or else:
  NAME = VALUE   answer any input, or correct it; with no VALUE, take the answer back
  undo           take back the last step
  list           the answers so far, every result, and the other questions
  why [GOAL]     explain a result, by default the first
  keep           write the case into its file, with its results as expectations
  quit           stop"""

_RESULTS_SHOWN = 5


def configure(parser: argparse.ArgumentParser) -> None:
    add_base_arguments(parser)
    parser.add_argument(
        "--case", dest="name", metavar="NAME", help="go on with this kept case, or name a new one"
    )
    parser.epilog = HELP
    parser.formatter_class = argparse.RawDescriptionHelpFormatter


def run(args: argparse.Namespace) -> int:
    base = load_inferred_base(args)
    with naming_file("<case>"):
        case = Interview(base, args.name)
    terminal = _Terminal(base, case, is_as_written=not (args.with_files or given_settings(args)))
    state = "kept" if case.kept else "new"
    print_lines([f"Case {show_term(case.name)} ({state}). Type help for what you can do."])
    try:
        terminal.talk()
    finally:
        if case.consultation.differs_from(case.kept):
            unkept = Case(case.name, case.consultation.findings)
            print_notes(["These answers were not kept:", str(unkept)])
    return int(terminal.has_failed)


class _Terminal:
    def __init__(self, base: Workspace, case: Interview, is_as_written: bool) -> None:
        self._base, self._case, self._is_as_written = base, case, is_as_written
        self._earlier: list[Consultation] = []
        self._questions: list[Question] = []
        self.has_failed = False

    def talk(self) -> None:
        shown = None
        while True:
            if shown != self._case.consultation:
                shown = self._case.consultation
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

    def _show(self) -> None:
        ranked = self._case.adviser.questions(self._case.consultation)
        self._questions = ranked.questions
        print_lines(["", *self._results(_RESULTS_SHOWN), ""])
        if ranked.questions:
            print_lines([f"{ranked.questions[0].text}  ({ranked.questions[0].tells})"])
        else:
            print_lines([verdict_on(ranked, bool(self._case.consultation.skipped))])

    def _prompt(self) -> str:
        if not self._questions:
            return "why, keep or quit> "
        questionnaire = self._case.adviser.questionnaire
        return f"{what_is_wanted(questionnaire, self._questions[0].topic)}> "

    def _results(self, most: int | None = None) -> list[str]:
        results = self._case.adviser.results(self._case.consultation)
        scores = [each for each in results if each.total]
        others = [each for each in results if not each.total]
        rows = [
            (f"  {each.title}", each.total or range_or_contradiction(each.belief))
            for each in others[:most] + scores
        ]
        more = [f"  and {len(others) - most} more"] if most and len(others) > most else []
        return [*aligned(rows), *more] or ["  Nothing is concluded yet."]

    def _obey(self, line: str) -> bool:
        """Returns whether to go on."""
        case, before = self._case, self._case.consultation
        asked = self._questions[0] if self._questions else None
        word, _, rest = line.partition(" ")
        word = "" if asked and line in map(str, asked.values) else word.casefold()
        if word == "quit":
            return False
        if word == "help" or not line:
            print_lines([HELP])
        elif word == "undo":
            case.consultation = self._earlier.pop() if self._earlier else before
            return True
        elif word == "list":
            self._list()
        elif word == "why":
            self._why(rest.strip())
        elif word == "keep":
            self._keep()
        elif word and "=" in line:
            name, _, value = line.rpartition("=")
            case.answer(name, value.strip() or None)
        elif asked is None:
            raise refusal("no question is open; type help for what you can do")
        elif line == "?":
            case.skip(asked)
        else:
            case.answer(asked, line)
        if case.consultation != before:
            self._earlier.append(before)
        return True

    def _list(self) -> None:
        consultation, questionnaire = self._case.consultation, self._case.adviser.questionnaire
        answers = [
            f"  {questionnaire.name(topic, consultation.subject)} = {answer}"
            for topic, answer in consultation.answers(questionnaire).items()
        ]
        questions = [f"  {each.name}: {each.text}  ({each.tells})" for each in self._questions]
        for heading, lines in (
            ("Answers", answers),
            ("Results", self._results()),
            ("Ask", questions),
        ):
            print_lines([heading, *lines] if lines else [])

    def _why(self, goal: str) -> None:
        if not (meant := goal or next((atom for atom, _ in self._case.goals()), None)):
            raise refusal("nothing is concluded yet, so name a goal")
        print_lines([self._case.why(meant)])

    def _keep(self) -> None:
        if not self._is_as_written:
            raise refusal("with --with or a setting, these are not the results that the file gives")
        self._case.keep()
        try:
            files = [file.name for file in self._base.files.save()]
        except OSError as error:
            print_os_error(error)
        except KBError as error:
            print_diagnostics(error.diagnostics)
        else:
            print_lines([f"Kept in {', '.join(files)}." if files else "It is kept already."])
            return
        print_notes(["The case was not written:", str(self._case.kept)])
        self.has_failed = True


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
