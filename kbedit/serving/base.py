"""The base that is served: its last good version, and advisers for the cases that come at once."""

import datetime
import json
import logging
import threading
import time
from collections.abc import Mapping
from concurrent.futures import Future
from contextlib import suppress
from dataclasses import replace
from math import inf
from pathlib import Path
from queue import Empty, SimpleQueue

from kbedit import limits
from kbedit.consulting.adviser import Adviser, BadAnswer
from kbedit.consulting.view import CaseView
from kbedit.files.text_file import TextFile
from kbedit.language.syntax.diagnostics import KBError, errors_among, naming_file, refusal
from kbedit.language.syntax.statements import Case
from kbedit.maintenance.report.report import ReportedBase
from kbedit.progress import Cancelled
from kbedit.reasoning.reasoner import Reasoner
from kbedit.workspace.file import File
from kbedit.workspace.files import Files
from kbedit.workspace.workspace import Workspace

_VIEWS_KEPT = 256
_SECONDS_OF_PATIENCE = 0.25  # with a case that has the only adviser
_SECONDS_BETWEEN_TRIES = 1.0  # at a base that lacks one of its files
# The warnings themselves quote the rules.
_FAILED_FORMULA = "A calculation has no value for these answers, so a rule could not be applied."

_logger = logging.getLogger("kbedit.serving")


class TooMuchWork(Exception):
    """The case passed the limit on reasoning."""


class Busy(Exception):
    """The case was not reasoned on, and may be sent again."""


class Version:
    """One version of a base, without its kept cases. Any thread may use it.

    Quick cases take turns at one adviser. A slow case keeps its adviser while the others get a new
    one, and Python gives their threads short turns, so it does not keep them waiting.
    """

    def __init__(self, source: ReportedBase, closing: threading.Event) -> None:
        self.source = source
        self._statements = [each for each in source.statements if not isinstance(each, Case)]
        self._closing = closing
        self._work = threading.local()
        self._idle, self._line = SimpleQueue[Adviser](), threading.Lock()
        self._idle.put(first := self._new_adviser())
        self.questionnaire = first.questionnaire
        self.inputs = [  # those that can be answered by their names alone
            each
            for each in self.questionnaire.vocabulary
            if (each.purpose == "input" or each.is_model_variable) and not each.subjects[1:]
        ]
        self._places = threading.Semaphore(limits.MAX_CASES_AT_ONCE)
        self._views: dict[object, Future[CaseView]] = {}  # the least recently used is first
        self._lock = threading.Lock()

    def view(self, answers: Mapping[str, object], goes_on: bool = False) -> CaseView:
        """Raises BadAnswer, TooMuchWork or Busy. The same answers are reasoned on only once."""
        key = json.dumps(answers), goes_on, datetime.date.today()  # an answer may be "today"
        mine = Future[CaseView]()
        with self._lock:
            view = self._views[key] = self._views.pop(key, mine)
            if len(self._views) > _VIEWS_KEPT:
                del self._views[next(iter(self._views))]
        if view is mine:
            try:
                mine.set_result(self._reason(answers, goes_on))
            except Cancelled:
                seconds = limits.MAX_REQUEST_SECONDS
                mine.set_exception(TooMuchWork(f"This case needs over {seconds} seconds of work."))
            except Exception as error:
                mine.set_exception(error)
                with self._lock:
                    self._views.pop(key, None)
        return view.result()

    def _reason(self, answers: Mapping[str, object], goes_on: bool) -> CaseView:
        if not self._places.acquire(timeout=limits.MAX_REQUEST_SECONDS):
            raise Busy("The adviser is busy. Try again in a moment.")
        try:
            adviser = self._next_adviser()
            self._work.deadline = time.thread_time() + limits.MAX_REQUEST_SECONDS
            try:
                case = adviser.consultation_of(answers)
            except BadAnswer:
                self._idle.put(adviser)
                raise
            view = adviser.whole_view(case.going_on() if goes_on else case, self.source.notes)
            self._idle.put(adviser)  # one that was stopped halfway is not used again
        finally:
            self._places.release()
        return replace(view, warnings=(_FAILED_FORMULA,) * bool(view.warnings))

    def _next_adviser(self) -> Adviser:
        """Wait in line for an idle adviser, and make another only if none comes free."""
        with suppress(Empty), self._line:
            return self._idle.get(timeout=_SECONDS_OF_PATIENCE)
        return self._new_adviser()

    def _new_adviser(self) -> Adviser:
        """What the base takes with no answers is not counted against a case."""
        self._work.deadline = inf
        adviser = Adviser(Reasoner(self._statements, None, self._check_the_time))
        adviser.view(adviser.consultation_of({}))
        return adviser

    def _check_the_time(self, *_: object) -> None:
        if self._closing.is_set():
            raise Busy("The adviser has been stopped.")
        if time.thread_time() > self._work.deadline:
            raise Cancelled


class ServedBase:
    """A file and those that it includes. Raises KBError or OSError if they cannot be served."""

    def __init__(self, path: Path, encoding: str | None) -> None:
        self._path, self._encoding = path, encoding
        self._closing = threading.Event()
        self._files: list[TextFile] = []  # as last read, whether or not they were good
        self._next_try = inf
        self._trouble = ""
        self.version = self._read()

    def close(self) -> None:
        """Stop all reasoning."""
        self._closing.set()

    def follow(self) -> None:
        """Read the files again if any has changed. `version` stays the last that was good."""
        name, old = self._path.name, self.version.source.fingerprint
        try:
            if time.monotonic() < self._next_try and all(f.as_now() == f for f in self._files):
                return
            self.version = self._read()
        except Busy:
            return
        except (KBError, OSError) as error:
            if str(error) != self._trouble:
                _logger.warning(
                    "%s has errors, so version %s is still served.\n%s", name, old, error
                )
            self._trouble = str(error)
        else:
            _logger.info("Now serving version %s of %s.", self.version.source.fingerprint, name)
            self._trouble = ""

    def _read(self) -> Version:
        self._files, self._next_try = [], time.monotonic() + _SECONDS_BETWEEN_TRIES
        files = Files(File.read(self._path, self._encoding), encoding=self._encoding)
        self._files = [each.disk for each in files.members]
        if not files.inclusion.errors:
            self._next_try = inf
        base = Workspace(files)
        if errors := errors_among(base.diagnostics(base.reasoner.problems())):
            raise KBError(errors)
        for notice in files.notices():
            _logger.warning("%s", notice)
        version = Version(ReportedBase.of(files), self._closing)
        if not (version.questionnaire.goals or version.questionnaire.scores):
            with naming_file(self._path):  # or a file that is half saved would be served
                raise refusal("the base concludes nothing, so there is no advice to serve")
        return version
