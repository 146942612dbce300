"""Which arguments of a predicate have a value at every call, so that a body may test them early."""

from collections import defaultdict
from collections.abc import Iterable, Iterator

from kbedit.formats.problog.syntax import Syntax, head_and_body
from kbedit.formats.problog.terms import name_of
from kbedit.language.syntax.terms import Variable
from kbedit.walks import reachable

Position = tuple[str, int, int]  # a predicate, its arity and one of its arguments


class Modes:
    def __init__(self, clauses: Iterable[Syntax]) -> None:
        # An argument is open if a call gives it no value, or only passes on an open one.
        passes_on: defaultdict[Position | None, list[Position]] = defaultdict(list)
        for clause in clauses:
            head, body = _atom_and_goals(clause)
            in_head = {arg.text: at for at, arg in _variables(head) if arg.text != "_"}
            for position, name in _unbound_in_calls(body, set()) if body else ():
                passes_on[in_head.get(name)].append(position)
            if (head.text, len(head.args)) == ("query", 1):
                passes_on[None] += (position for position, _ in _variables(head.args[0]))
        self._open = set(reachable(passes_on[None], passes_on.__getitem__))

    def given(self, clause: Syntax) -> frozenset[Variable]:
        """The variables of the head that have a value before the body is read."""
        arguments = _variables(_atom_and_goals(clause)[0])
        return frozenset(Variable(name_of(arg)) for at, arg in arguments if at not in self._open)


def _atom_and_goals(clause: Syntax) -> tuple[Syntax, Syntax | None]:
    if clause.is_operator("?-"):
        return clause, clause.args[0]
    head, body = head_and_body(clause)
    return head.args[1] if head.is_operator("::") else head, body


def _variables(atom: Syntax) -> Iterator[tuple[Position, Syntax]]:
    for number, arg in enumerate(atom.args if atom.kind in ("name", "quoted") else ()):
        if arg.kind == "variable":
            yield (name_of(atom), len(atom.args), number), arg


def _unbound_in_calls(goal: Syntax, bound: set[str]) -> Iterator[tuple[Position, str]]:
    """The variables that no earlier goal has bound. Adds to `bound` those that this one binds."""
    if goal.is_operator(","):
        for part in goal.args:
            yield from _unbound_in_calls(part, bound)
    elif goal.is_operator(";", "\\+", "not"):
        afterwards = [set(bound) for _ in goal.args]
        for part, bound_in_part in zip(goal.args, afterwards, strict=True):
            yield from _unbound_in_calls(part, bound_in_part)
        if goal.is_operator(";"):
            bound |= set.intersection(*afterwards)
    else:
        arguments = [(position, arg.text) for position, arg in _variables(goal)]
        yield from ((position, name) for position, name in arguments if name not in bound)
        bound.update(name for _, name in arguments if name != "_")
