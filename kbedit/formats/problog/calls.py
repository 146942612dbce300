"""Calls to predicates that no clause defines. ProbLog stops at one; kbedit would find it false."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from difflib import get_close_matches

from kbedit.formats.problog.syntax import Syntax, head_and_body
from kbedit.formats.problog.terms import name_of
from kbedit.formats.refusal import quoted
from kbedit.language.syntax.diagnostics import Diagnostic, KBError
from kbedit.walks import reachable

_QUERY = "query/1"
_TRUTH_VALUES = ("true/0", "fail/0", "false/0")
_MOST_HINTS = 20  # each one searches all the names


def is_query(clause: Syntax) -> bool:
    head, _ = head_and_body(clause)
    return clause.is_operator("?-") or (head.text, len(head.args)) == ("query", 1)


class Calls:
    """Predicates go by name and number of arguments, as in `edge/2`."""

    def __init__(self) -> None:
        self._made_by: defaultdict[str, set[str]] = defaultdict(set)
        self._first: dict[str, Syntax] = {}

    def add(self, clause: Syntax) -> None:
        head, body = head_and_body(clause)
        goals = [body] if body else []
        if is_query(clause):
            caller, goals = _QUERY, [head.args[0], *goals]
        else:
            caller = _signature(head.args[1] if head.is_operator("::") else head)
        called = self._made_by[caller]
        for atom in (atom for goal in goals for atom in _atoms(goal)):
            called.add(_signature(atom))
            self._first.setdefault(_signature(atom), atom)

    def check(self) -> list[Diagnostic]:
        """Raises KBError if a query needs an undefined predicate, and returns any other as a
        warning: a Datalog program often leaves its facts to another file."""
        needed = set(reachable([_QUERY], lambda caller: self._made_by.get(caller, ())))
        undefined = [name for name in self._first if name not in self._made_by]
        errors, warnings = [], []
        for count, name in enumerate(undefined):
            hint = self._hint(name) if count < _MOST_HINTS else ""
            place, cause = self._first[name].place, f"nothing defines {quoted(name)}{hint}"
            if name in needed:
                errors.append(place.error(f"{cause}, which a query needs; {self._remedy(name)}"))
            else:
                warning = place.error(f"{cause}, so it never holds until facts are added")
                warnings.append(replace(warning, severity="warning"))
        if errors:
            raise KBError(errors)
        return warnings

    def _hint(self, name: str) -> str:
        close = get_close_matches(name, self._made_by.keys() - {_QUERY}, n=1, cutoff=0.8)
        return f" (there is {quoted(close[0])})" if close else ""

    def _remedy(self, name: str) -> str:
        atom = self._first[name]
        arguments = f"({', '.join('_' * len(atom.args))})" if atom.args else ""
        return f"add its clauses, or {quoted(f'{atom.text}{arguments} :- fail.')} if it never holds"


def _signature(atom: Syntax) -> str:
    return f"{name_of(atom)}/{len(atom.args)}"


def _atoms(goal: Syntax) -> Iterator[Syntax]:
    if goal.is_operator(",", ";", "\\+", "not"):
        for part in goal.args:
            yield from _atoms(part)
    elif goal.kind in ("name", "quoted") and _signature(goal) not in _TRUTH_VALUES:
        yield goal
