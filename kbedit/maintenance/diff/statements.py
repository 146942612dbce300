"""The statements added, removed and changed, whatever their order, spacing and variable names."""

from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import replace
from typing import Literal as OneOf
from typing import NamedTuple

from kbedit.language.syntax.canonical import canonical_key
from kbedit.language.syntax.conditions import atoms_in
from kbedit.language.syntax.declarations import Choices, Declaration
from kbedit.language.syntax.model_statements import (
    ExpectProbability,
    Observation,
    Table,
    VariableDeclaration,
)
from kbedit.language.syntax.scores import Criterion, Score
from kbedit.language.syntax.statements import (
    CERTAIN,
    Case,
    Expectation,
    Fact,
    Override,
    Rule,
    Setting,
    Statement,
    Trial,
)
from kbedit.language.syntax.terms import HAS_VALUE, Atom, Literal, Variable
from kbedit.language.vocabulary.predicates import Predicate
from kbedit.reasoning.pacing import Tick, paced
from kbedit.workspace.expectations import expected_atom


class Difference(NamedTuple):
    old: Statement | None
    new: Statement | None

    @property
    def kind(self) -> OneOf["added", "removed", "changed"]:
        return "added" if self.old is None else "removed" if self.new is None else "changed"

    def lines(self) -> tuple[list[str], list[str]]:
        """The old text and the new. Of a block that changed, only the lines that differ."""
        old, new = (str(each).splitlines() if each else [] for each in self)
        if not (old[1:] and new[1:]):
            return old, new
        if isinstance(self.old, Score) and isinstance(self.new, Score):
            before, after = ([_criterion(s, c) for c in s.criteria] for s in (self.old, self.new))
        else:
            before, after = ([" ".join(each.split()) for each in own[1:-1]] for own in (old, new))
        return _less(old, before, after), _less(new, after, before)


def _less(lines: list[str], keys: Sequence[str], others: Sequence[str]) -> list[str]:
    inner = [line for line, key in zip(lines[1:], keys, strict=False) if key not in others]
    return [lines[0], *inner, *["  …"] * (len(inner) < len(keys)), lines[-1]]


def differences(old: Sequence[Statement], new: Sequence[Statement], tick: Tick) -> list[Difference]:
    """In the order of the new text, and then what was removed."""
    before, after = _by_meaning(old, tick), _by_meaning(new, tick)
    removed = {n: each for n, (key, each) in enumerate(before.items()) if key not in after}
    added = {n: each for n, (key, each) in enumerate(after.items()) if key not in before}
    found = {number: Difference(None, each) for number, each in added.items()}
    for likeness in (_name, _claim, _outline):
        gone, come = _grouped(removed, likeness, tick), _grouped(added, likeness, tick)
        for key in gone.keys() & come.keys():
            if len(gone[key]) == len(come[key]) == 1:
                number = come[key][0]
                found[number] = Difference(removed.pop(gone[key][0]), added.pop(number))
    return [*found.values(), *(Difference(each, None) for each in removed.values())]


def _by_meaning(statements: Iterable[Statement], tick: Tick) -> dict[Hashable, Statement]:
    """A statement made twice counts once, but like trials are so many trials."""
    found: dict[Hashable, Statement] = {}
    trials: Counter[Trial] = Counter()
    for each in paced(statements, tick):
        if isinstance(each, Trial):
            trials[each] += 1
            found[each, trials[each]] = each
        else:
            found.setdefault(_meaning(each), each)
    return found


def _meaning(statement: Statement) -> Hashable:
    match statement:
        case Rule():
            return canonical_key(statement)
        case Score():
            criteria = sorted(_criterion(statement, each) for each in statement.criteria)
            return Score, statement.head.predicate, _worded(statement), *criteria
        case Declaration(domain=domain):
            if isinstance(domain, Choices):
                domain = replace(domain, values=tuple(sorted(domain.values, key=repr)))
            when = canonical_key(Rule(statement.when, (Literal(Atom("", statement.subjects)),)))
            asking = statement.cost or 1, when
            return statement.purpose, statement.signature, domain, _worded(statement), asking
        case Case():
            return Case, statement.name, frozenset(statement.statements)
        case Table():
            return statement.heading, frozenset(statement.rows)
    return statement


def _criterion(score: Score, criterion: Criterion) -> str:
    return (
        f"{criterion.points}: {canonical_key(Rule(criterion.conditions, (Literal(score.head),)))}"
    )


def _worded(statement: Score | Declaration) -> tuple[str | None, ...]:
    """Return its texts, with the variables that they hold called after their places."""
    if isinstance(statement, Score):
        own, texts = tuple(statement.head.variables()), [statement.text]
    else:
        own, texts = statement.subjects, [statement.text, statement.affirmation, statement.denial]
    places = tuple(Variable(str(place)) for place in range(len(own)))
    predicate = Predicate("", "term", "yes/no", own)
    return tuple(text and predicate.filled_in(text, places, None) for text in texts)


def _grouped(
    statements: dict[int, Statement], likeness: Callable[[Statement], Hashable], tick: Tick
) -> dict[Hashable, list[int]]:
    groups: defaultdict[Hashable, list[int]] = defaultdict(list)
    for number, statement in paced(statements.items(), tick):
        if (key := likeness(statement)) is not None:
            groups[type(statement).__name__, key].append(number)
    return dict(groups)


def _name(statement: Statement) -> Hashable:
    match statement:
        case Fact() | Rule() | Case() | VariableDeclaration():
            return statement.name
        case Setting():
            return statement.key
        case Declaration():
            return statement.predicate
        case Score():
            return statement.head.predicate
        case Table():
            return frozenset(statement.variables)
        case Override():
            return frozenset([statement.winner, statement.loser])
        case ExpectProbability():
            return statement.query
        case Observation(literal=Literal(atom=atom)):
            return atom.args[0] if atom.predicate == HAS_VALUE else atom.predicate
    return expected_atom(statement) if isinstance(statement, Expectation) else None


def _claim(statement: Statement) -> Hashable:
    """What it says, apart from its name and its strength."""
    if isinstance(statement, Rule):
        return canonical_key(replace(statement, name=None, strength=CERTAIN))
    return statement.atom if isinstance(statement, Fact) else None


def _outline(statement: Statement) -> Hashable:
    """Equal where only a value, a threshold or an exception differs."""
    if isinstance(statement, Rule):
        sides = (statement.premises, statement.conclusions)
        return tuple(frozenset(atom.predicate for atom in atoms_in(side)) for side in sides)
    if isinstance(statement, Fact) and (args := statement.atom.args):
        is_value = len(args) > 1 or not isinstance(args[0], str)
        return (statement.atom.predicate, args[:-1]) if is_value else None
    return None
