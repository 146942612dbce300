"""The trials that cases with outcomes add to the counts that a base's rules already have."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from kbedit.belief.ranges import Range
from kbedit.language.syntax.canonical import canonical_key
from kbedit.language.syntax.contents import stated_literal
from kbedit.language.syntax.declarations import Choices, Declaration
from kbedit.language.syntax.settings import settings_from
from kbedit.language.syntax.statements import (
    Case,
    CountedOutcome,
    Counts,
    Fact,
    Rule,
    Statement,
    Strength,
    Trial,
)
from kbedit.language.syntax.terms import Atom, Constant, Form, Literal, Variable, signature
from kbedit.language.vocabulary.vocabulary import Vocabulary
from kbedit.progress import Progress, quietly
from kbedit.tables.cases import CaseTable, Column
from kbedit.tables.counting.tallies import count_trials, rule_label

NONE = Counts(0, 0)
_CASE = Variable("case")
_IS_THE_CASE = "is the kept case"  # no column's name holds a space


class Gain(NamedTuple):
    """A rule's counts and range, before and after."""

    rule: Rule  # as it stood, or would have
    counts: Counts
    before: Range
    after: Range
    sibling: Rule | None = None  # for a value that had no line, the last line of its class

    @property
    def label(self) -> str:
        return rule_label(self.rule)

    @property
    def change(self) -> str:
        old = "new" if self.sibling else self.rule.strength.counts or NONE
        return f"{old} → {self.counts}"

    @property
    def new_rule(self) -> Rule:
        return self.rule.with_strength(self.rule.strength._replace(counts=self.counts))

    def __str__(self) -> str:
        return f"{self.label}: {self.change}, so {self.before} → {self.after}"


def takes_trials(rule: Rule) -> bool:
    """A certain rule is a policy, and a derived one has its strength from its parents."""
    return not (rule.strength.is_certain or rule.derivations)


def class_of(rule: Rule) -> str:
    """Return text that is the same for the rates of each value of one attribute in one class."""
    heads = (Literal(Atom(atom.predicate, atom.args[:1])) for atom, _ in rule.conclusions)
    return canonical_key(replace(rule, conclusions=tuple(heads), strength=Strength(), name=None))


class RulesWithTrials:
    """The rules of a base that take trials, by class."""

    def __init__(self, statements: Sequence[Statement]) -> None:
        self.statements = statements
        self._settings = settings_from(statements)
        self._logged = Counter((t.name, t.success) for t in statements if isinstance(t, Trial))
        self._domains = {
            each.signature: each.domain
            for each in statements
            if isinstance(each, Declaration) and isinstance(each.domain, Choices)
        }
        self.rules = list(
            dict.fromkeys(r for r in statements if type(r) is Rule and takes_trials(r))
        )
        self.classes: defaultdict[str, list[Rule]] = defaultdict(list)
        for rule in self.rules:
            self.classes[class_of(rule)].append(rule)

    def gains(
        self, new: CaseTable | None, old: CaseTable | None = None, progress: Progress = quietly
    ) -> list[Gain]:
        """Return what changes when the `new` rows are counted in the place of the `old`."""
        classes = []
        for rules in self.classes.values():
            column = new and rules[0].conclusions and new.column_of(rules[0].conclusions[0].atom)
            classes.append((rules, self._unwritten(rules, column.values() if column else ())))
        every = [rule for rules, unwritten in classes for rule in (*rules, *unwritten)]
        given, taken = (self._counts_in(table, every, progress) for table in (new, old))
        return [gain for each in classes for gain in self._gains_of(*each, given, taken)]

    def gains_of_class(self, member: Rule, value: Constant | bool) -> list[Gain]:
        """Return what one trial of the rule's class changes, in which this value came true."""
        rules = self.classes.get(class_of(member), [])
        unwritten = self._unwritten(rules, [value])
        given = {}
        for rule in (*rules, *unwritten):
            atom, form = rule.conclusions[0]
            claimed = atom.args[1] if atom.args[1:] else True
            given[rule] = Counts(int((claimed == value) == (form is Form.TRUE)), 1)
        return self._gains_of(rules, unwritten, given, {})

    def _counts_in(
        self, table: CaseTable | None, rules: Sequence[Rule], progress: Progress
    ) -> dict[Rule, Counts]:
        tallies = count_trials(self.statements, table, progress, rules) if table else []
        return {each.rule: each.counts for each in tallies}

    def _gains_of(
        self,
        rules: Sequence[Rule],
        unwritten: Sequence[Rule],
        given: Mapping[Rule, Counts],
        taken: Mapping[Rule, Counts],
    ) -> list[Gain]:
        if not all(_holds(rule.strength.counts or NONE, taken.get(rule, NONE)) for rule in rules):
            taken = {}  # the class was written, or counted afresh, since those rows were added
        found = []
        for rule in (*rules, *unwritten):
            old = rule.strength.counts or NONE
            parts = zip(old, given.get(rule, NONE), taken.get(rule, NONE), strict=True)
            new = Counts(*(max(own - less, 0) + more for own, more, less in parts))
            if new.successes > old.successes if rule in unwritten else new != old:
                ranges = self._range(rule, old), self._range(rule, new)
                found.append(Gain(rule, new, *ranges, rules[-1] if rule in unwritten else None))
        return found

    def _unwritten(self, rules: Sequence[Rule], values: Iterable[Constant | bool]) -> list[Rule]:
        """Return lines for those values that the class lacks, with the counts that they had.

        There are none unless the written counts share one total, and settle those of the others.
        """
        heads = [rule.conclusions[0] for rule in rules if len(rule.conclusions) == 1]
        domain = self._domains.get(signature(heads[0].atom)) if heads else None
        if not domain or not all(rule.strength.is_counted for rule in rules):
            return []
        written = {
            atom.args[-1]
            for atom, form in heads
            if form is Form.TRUE and isinstance(atom.args[-1], Constant)
        }
        counts = [self._with_log(rule, rule.strength.counts or NONE) for rule in rules]
        total = counts[0].trials
        rest = total - sum(each.successes for each in counts)
        if len(written) < len(rules) or rest < 0 or any(each.trials != total for each in counts):
            return []
        is_last = not domain.is_open and len(domain.values) == len(written) + 1
        if (rest and not is_last) or (is_last and len(written) == 1):  # of two, one says it all
            return []
        line = replace(rules[0], name=None, strength=Strength(counts=Counts(rest, total)))
        atoms = (heads[0].atom.with_value(each) for each in values if each not in written)
        return [replace(line, conclusions=(Literal(atom),)) for atom in atoms]

    def _with_log(self, rule: Rule, counts: Counts) -> Counts:
        successes, failures = (self._logged[rule.name or "", each] for each in (True, False))
        return Counts(counts.successes + successes, counts.trials + successes + failures)

    def _range(self, rule: Rule, counts: Counts) -> Range:
        g, method = self._settings.g, self._settings.method
        return rule.strength.range_after(*self._with_log(rule, counts), g, method)


def _holds(whole: Counts, part: Counts) -> bool:
    return 0 <= whole.successes - part.successes <= whole.trials - part.trials


def outcomes_in(case: Case | None) -> list[Literal]:
    parts = case.statements if case else ()
    return [each.literal for each in parts if isinstance(each, CountedOutcome)]


def with_blank_goals(table: CaseTable, vocabulary: Vocabulary) -> CaseTable:
    """Add a blank column for each goal that has none, lest the base's word pass for an outcome."""
    names = {column.name for column in table.columns}
    blank = [
        Column(goal.name, "values" if goal.has_value else "yes-no", [None] * len(table))
        for goal in vocabulary.goals
        if goal.name not in names
    ]
    return replace(table, columns=[*table.columns, *blank])


def case_gains(
    statements: Sequence[Statement], subject: Constant, new: Case | None, old: Case | None
) -> list[Gain]:
    """Return what changes when a kept case is counted in the place of what it was."""
    if not (outcomes_in(new) or outcomes_in(old)) or _counted_part(new) == _counted_part(old):
        return []
    vocabulary = Vocabulary(statements)
    stating: list[Rule] = []
    tables: list[CaseTable | None] = []
    for age, case in (("new", new), ("old", old)):
        if case and outcomes_in(case):
            table, rules = _as_row(case, subject, vocabulary, f"{_IS_THE_CASE}, {age}")
            stating += rules
            tables.append(with_blank_goals(table, vocabulary))
        else:
            tables.append(None)
    return RulesWithTrials([*statements, *stating]).gains(tables[0], tables[1])


def _counted_part(case: Case | None) -> set[Statement]:
    parts = case.statements if case else ()
    return {each for each in parts if isinstance(each, Fact | CountedOutcome)}


def _as_row(
    case: Case, subject: Constant, vocabulary: Vocabulary, marker: str
) -> tuple[CaseTable, Collection[Rule]]:
    """Return a table of one row, and rules that state of it the answers that fit no cell.

    Those are a value that is ruled out, one of several that hold, and what concerns others.
    """
    facts = (each for each in case.statements if isinstance(each, Fact))
    answers = [stated_literal(each) for each in facts if each.strength.is_certain]
    outcomes = outcomes_in(case)
    settled = {each.atom.predicate for each in outcomes}
    columns, rules = [Column(marker, "yes-no", [True])], []
    for literal in (*outcomes, *(each for each in answers if each.atom.predicate not in settled)):
        (name, args), is_so = literal.atom, literal.form is Form.TRUE
        predicate = vocabulary.described(literal.atom)
        has_one_value = predicate.is_attribute or predicate.kind != "choice" or name in settled
        if args == (subject,):
            columns.append(Column(name, "yes-no", [is_so]))
        elif args[:-1] == (subject,) and is_so and has_one_value:
            columns.append(Column(name, "values", args[1:]))  # type: ignore[arg-type]
        else:
            atom = Atom(name, tuple(_CASE if each == subject else each for each in args))
            rules.append(Rule((Literal(Atom(marker, (_CASE,))),), (literal._replace(atom=atom),)))
    return CaseTable(Path(case.name), [case.name], columns), rules
