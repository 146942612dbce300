"""Count each rule's trials in a table of cases."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace

from kbedit.belief.ranges import Belief
from kbedit.language.syntax.statements import Counts, Rule, Statement, Strength
from kbedit.language.syntax.terms import Atom, Constant, Form, Literal, Term
from kbedit.progress import Progress, quietly
from kbedit.reasoning.errors import ReasoningError
from kbedit.tables.cases import CaseTable
from kbedit.tables.counting.background import background
from kbedit.tables.rows import RowReasoner

Bindings = Mapping[Term, Term]


@dataclass(frozen=True, slots=True)
class Tally:
    """Row numbers. A row is skipped if the rule applies to it but the table has no outcome."""

    rule: Rule
    successes: list[int] = field(default_factory=list)
    failures: list[int] = field(default_factory=list)
    skipped: list[int] = field(default_factory=list)

    @property
    def counts(self) -> Counts:
        return Counts(len(self.successes), len(self.successes) + len(self.failures))

    def without(self, rows: Collection[int]) -> "Tally":
        parts = (self.successes, self.failures, self.skipped)
        return Tally(self.rule, *([row for row in part if row not in rows] for part in parts))

    def counted_rule(self) -> Rule:
        return self.rule.with_strength(Strength(counts=self.counts))


def rule_label(rule: Rule) -> str:
    """Its name, or else its text without the strength, which counting changes."""
    return rule.name or str(rule.with_strength(Strength()))


def count_trials(
    statements: Sequence[Statement], table: CaseTable, progress: Progress = quietly
) -> list[Tally]:
    """A tally for each rule, in order. Raises ReasoningError if a row leads to a ground loop."""
    tallies = [Tally(rule) for rule in dict.fromkeys(statements) if isinstance(rule, Rule)]
    probes = [_Probe(tally, number, table) for number, tally in enumerate(tallies)]
    by_predicate = {probe.premises_hold: probe for probe in probes}
    added = {rule: probe.tally.rule for probe in probes for rule in probe.rules()}
    kept, markers = background(statements, table)
    watched = {rule.conclusions[0].atom.predicate for rule in added}
    reasoner = RowReasoner([*kept, *added], [*table.columns, *markers], watched)

    try:
        for rows, beliefs in reasoner.beliefs(range(len(table)), "Counting trials", progress):
            instances = defaultdict(list)
            for atom in beliefs:
                if (probe := by_predicate.get(atom.predicate)) and probe.applies(atom, beliefs):
                    instances[probe].append(atom.args)
            for probe, values in instances.items():
                probe.record(rows, values, reasoner.subject)
    except ReasoningError as error:
        written: dict[object, Statement] = {**kept, **added}  # type: ignore[dict-item]
        raise ReasoningError(
            [replace(p, statement=written.get(p.statement, p.statement)) for p in error.problems]
        ) from None
    for tally in tallies:
        for rows in (tally.successes, tally.failures, tally.skipped):
            rows.sort()
    return tallies


def new_counts(tallies: Iterable[Tally]) -> dict[Rule, Rule]:
    """What storing the counts would change: counted rules that were tried at least once."""
    return {
        tally.rule: tally.counted_rule()
        for tally in tallies
        if tally.rule.strength.is_counted
        and tally.counts.trials
        and tally.counts != tally.rule.strength.counts
    }


def with_rules(statements: Iterable[Statement], changed: Mapping[Rule, Rule]) -> list[Statement]:
    return [changed.get(each, each) if isinstance(each, Rule) else each for each in statements]


class _Probe:
    """Certain rules with the premises of a tallied one, whose conclusions name its instances."""

    def __init__(self, tally: Tally, number: int, table: CaseTable) -> None:
        self.tally = tally
        # A column's name holds no space, and a user's predicate hardly these words.
        self.premises_hold = f"premises of rule {number}"
        self._no_exception = f"no exception to rule {number}"
        self._variables = tuple(tally.rule.variables())
        self._outcomes = [(each, table.column_of(each.atom)) for each in tally.rule.conclusions]

    def rules(self) -> Iterator[Rule]:
        rule = self.tally.rule
        if any(conclusion.atom.args for conclusion in rule.conclusions):
            yield Rule(rule.premises, (Literal(Atom(self.premises_hold, self._variables)),))
            if rule.exceptions:
                conclusion = Literal(Atom(self._no_exception, self._variables))
                yield Rule(rule.premises, (conclusion,), rule.exceptions)

    def applies(self, instance: Atom, beliefs: Mapping[Atom, Belief]) -> bool:
        """The premises are certain, and no exception is."""
        if beliefs[instance].low < 1:
            return False
        return not self.tally.rule.exceptions or Atom(self._no_exception, instance.args) in beliefs

    def record(self, rows: list[int], values: list[tuple[Term, ...]], subject: Constant) -> None:
        """A row is one trial, however many instances it has. It succeeds if they all do."""
        instances: list[Bindings] = [dict(zip(self._variables, v, strict=True)) for v in values]
        instances = [each for each in instances if self._is_about(subject, each)]
        for row in rows if instances else ():
            if any(column is None or column.cells[row] is None for _, column in self._outcomes):
                self.tally.skipped.append(row)
            elif all(self._agrees(row, each) for each in instances):
                self.tally.successes.append(row)
            else:
                self.tally.failures.append(row)

    def _is_about(self, subject: Constant, bindings: Bindings) -> bool:
        firsts = [literal.atom.args[:1] for literal, _ in self._outcomes]
        return all(first and bindings.get(first[0]) == subject for first in firsts)

    def _agrees(self, row: int, bindings: Bindings) -> bool:
        for literal, column in self._outcomes:
            assert column is not None
            last = literal.atom.args[-1]
            claimed = True if column.arity == 1 else bindings.get(last, last)
            if (column.cells[row] == claimed) == (literal.form is Form.TRUE):
                return True
        return False
