"""Count each rule's trials in a table of cases."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace

from kbedit.belief.ranges import Belief
from kbedit.language.syntax.statements import Counts, Rule, Statement, Strength
from kbedit.language.syntax.terms import Atom, Constant, Form, Literal, Term, signature
from kbedit.progress import Progress, quietly
from kbedit.reasoning.errors import ReasoningError
from kbedit.tables.attributes import undeclared_attributes
from kbedit.tables.cases import CaseTable, Cell, Column
from kbedit.tables.counting.background import (
    background,
    stated_column,
    stating_rules,
    without_hindsight,
)
from kbedit.tables.rows import RowReasoner

Bindings = Mapping[Term, Term]
Instance = tuple[Term, ...]  # the values of a rule's variables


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
    statements: Sequence[Statement],
    table: CaseTable,
    progress: Progress = quietly,
    rules: Iterable[Rule] | None = None,
) -> list[Tally]:
    """A tally for each of the rules, in order: by default, for those among the statements.

    Raises ReasoningError if a row leads to a ground loop.
    """
    from kbedit.tables.cell_tests import CellTests  # needs numpy

    chosen = statements if rules is None else rules
    rules = list(dict.fromkeys(each for each in chosen if isinstance(each, Rule)))
    statements = [without_hindsight(s) if isinstance(s, Rule) else s for s in statements]
    cells = CellTests(table, statements)
    plain: dict[Rule, Tally] = {}
    probes: dict[object, _Probe] = {}
    for done, rule in enumerate(rules, start=1):
        progress("Counting trials", done, len(rules))
        if parts := cells.trials(rule):
            plain[rule] = Tally(rule, *parts)
        elif not rule.is_base_rate and any(each.atom.args for each in rule.conclusions):
            rivals = _rivals(rule, statements) if rule.is_otherwise else []
            probes.setdefault(_class_of(rule), _Probe(without_hindsight(rule), len(probes), rivals))
    subject = _find_instances(statements, table, probes.values(), progress)
    outcomes = _with_stated_signs(statements, table, rules, progress)

    def tally(rule: Rule) -> Tally:
        # A certain rule would be tried against its own word.
        own = table if rule.strength.is_certain else outcomes
        if rule.is_base_rate:
            return tally_base_rate(rule, own.column_of(rule.conclusions[0].atom))
        probe = probes.get(_class_of(rule))
        return _tally(rule, own, probe.rows if probe else {}, subject)

    return [plain.get(rule) or tally(rule) for rule in rules]


def _with_stated_signs(
    statements: Sequence[Statement], table: CaseTable, rules: Iterable[Rule], progress: Progress
) -> CaseTable:
    """Return the table with a column for each conclusion that certain rules read off the others."""
    heads = (each.atom for r in rules if not r.strength.is_certain for each in r.conclusions)
    lacking = [a for a in {signature(a): a for a in heads}.values() if not table.column_of(a)]
    added = (stated_column(statements, table, atom, progress) for atom in lacking)
    return replace(table, columns=[*table.columns, *filter(None, added)])


def tally_base_rate(rule: Rule, column: Column | None) -> Tally:
    """Every row is a trial."""
    tally, (atom, form) = Tally(rule), rule.conclusions[0]
    if column and atom.variables() == [atom.args[0]]:
        claimed = True if column.arity == 1 else atom.args[1]
        for row, cell in enumerate(column.cells):
            agrees = (cell == claimed) == (form is Form.TRUE)
            part = tally.skipped if cell is None else tally.successes if agrees else tally.failures
            part.append(row)
    return tally


def tried(tallies: Iterable[Tally]) -> list[Tally]:
    return [each for each in tallies if each.rule.strength.is_counted and each.counts.trials]


def new_counts(tallies: Iterable[Tally]) -> dict[Rule, Rule]:
    """What storing the counts would change: counted rules that were tried at least once."""
    return {
        tally.rule: tally.counted_rule()
        for tally in tried(tallies)
        if tally.counts != tally.rule.strength.counts
    }


def with_rules(statements: Iterable[Statement], changed: Mapping[Rule, Rule]) -> list[Statement]:
    return [changed.get(each, each) if isinstance(each, Rule) else each for each in statements]


def _class_of(rule: Rule) -> object:
    """Rules that agree in this apply to the same rows."""
    return rule.premises or rule.conclusions, rule.exceptions, tuple(rule.variables())


def _rivals(otherwise: Rule, statements: Sequence[Statement]) -> list[Rule]:
    """Return the rules that it waits for. Those that only state a sign give its outcome instead."""
    head = signature(otherwise.conclusions[0].atom)
    stating = set() if otherwise.strength.is_certain else stating_rules(statements)
    return [
        Rule(each.premises, (conclusion,), each.exceptions)
        for each in statements
        if isinstance(each, Rule) and each.premises and each not in stating
        for conclusion in each.conclusions
        if signature(conclusion.atom) == head
    ]


class _Probe:
    """Certain rules with the premises of tallied ones, whose conclusions name their instances."""

    def __init__(self, rule: Rule, number: int, rivals: Sequence[Rule]) -> None:
        self.rule, self._rivals = rule, rivals
        # A column's name holds no space, and a user's predicate hardly these words.
        self.premises_hold = f"premises of rule {number}"
        self._no_exception = f"no exception to rule {number}"
        self.rows: defaultdict[frozenset[Instance], list[int]] = defaultdict(list)

    def rules(self) -> Iterator[Rule]:
        rule, variables = self.rule, tuple(self.rule.variables())
        premises = rule.premises
        if rule.is_otherwise:
            name = f"a rule before {self.premises_hold}"
            for each in self._rivals:
                applies = Literal(Atom(name, each.conclusions[0].atom.args[:1]))
                yield replace(each, conclusions=(applies,))
            none_does = Literal(Atom(name, rule.conclusions[0].atom.args[:1]), Form.FALSE)
            yield Rule((), (none_does,), is_otherwise=True)
            premises = (none_does,)
        yield Rule(premises, (Literal(Atom(self.premises_hold, variables)),))
        if rule.exceptions:
            conclusion = Literal(Atom(self._no_exception, variables))
            yield Rule(rule.premises, (conclusion,), rule.exceptions)

    def applies(self, instance: Atom, beliefs: Mapping[Atom, Belief]) -> bool:
        """The premises are certain, and no exception is."""
        if beliefs[instance].low < 1:
            return False
        return not self.rule.exceptions or Atom(self._no_exception, instance.args) in beliefs


def _find_instances(
    statements: Sequence[Statement],
    table: CaseTable,
    probes: Collection[_Probe],
    progress: Progress,
) -> Constant:
    """Sort the rows by each probe's instances on them. Returns the name that a row goes by."""
    by_predicate = {probe.premises_hold: probe for probe in probes}
    added = {rule: probe.rule for probe in probes for rule in probe.rules()}
    kept, markers = background([*statements, *undeclared_attributes(statements, table)], table)
    watched = {rule.conclusions[0].atom.predicate for rule in added}
    reasoner = RowReasoner([*kept, *added], [*table.columns, *markers], watched)
    try:
        for rows, beliefs in reasoner.beliefs(range(len(table)), "Counting trials", progress):
            instances = defaultdict(list)
            for atom in beliefs:
                if (probe := by_predicate.get(atom.predicate)) and probe.applies(atom, beliefs):
                    instances[probe].append(atom.args)
            for probe, values in instances.items():
                probe.rows[frozenset(values)] += rows
    except ReasoningError as error:
        written: dict[object, Statement] = {**kept, **added}  # type: ignore[dict-item]
        raise ReasoningError(
            [replace(p, statement=written.get(p.statement, p.statement)) for p in error.problems]
        ) from None
    return reasoner.subject


def _tally(
    rule: Rule, table: CaseTable, found: Mapping[frozenset[Instance], list[int]], subject: Constant
) -> Tally:
    """A row is one trial, however many instances it has. It succeeds if they all do."""
    tally, variables = Tally(rule), rule.variables()
    columns = [column for each in rule.conclusions if (column := table.column_of(each.atom))]
    for instances, rows in found.items():
        bindings: Iterator[Bindings] = (
            dict(zip(variables, values, strict=True)) for values in instances
        )
        claims = [_claims(rule, each) for each in bindings if _is_about(subject, rule, each)]
        if claims and len(columns) < len(rule.conclusions):
            tally.skipped.extend(rows)
        elif claims:
            by_cells = defaultdict(list)
            for row, *cells in zip(
                rows, *([c.cells[r] for r in rows] for c in columns), strict=True
            ):
                by_cells[tuple(cells)].append(row)
            for outcome, alike in by_cells.items():
                agrees = all(_agrees(outcome, each) for each in claims)
                part = tally.successes if agrees else tally.failures
                (tally.skipped if None in outcome else part).extend(alike)
    for part in (tally.successes, tally.failures, tally.skipped):
        part.sort()
    return tally


def _is_about(subject: Constant, rule: Rule, bindings: Bindings) -> bool:
    firsts = [literal.atom.args[:1] for literal in rule.conclusions]
    return all(first and bindings.get(first[0]) == subject for first in firsts)


def _claims(rule: Rule, bindings: Bindings) -> list[tuple[object, bool]]:
    """For each conclusion, the value that it is about and whether it affirms it."""
    return [
        (bindings.get(atom.args[1], atom.args[1]) if atom.args[1:] else True, form is Form.TRUE)
        for atom, form in rule.conclusions
    ]


def _agrees(cells: Sequence[Cell], claims: Sequence[tuple[object, bool]]) -> bool:
    pairs = zip(cells, claims, strict=True)
    return any((cell == value) == affirmed for cell, (value, affirmed) in pairs)
