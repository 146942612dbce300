"""What the learner finds, as statements for a base: declarations, base rates and counted rules."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import chain, islice
from typing import TYPE_CHECKING, NamedTuple

from kbedit.formats.grid import error
from kbedit.language.syntax.declarations import Declaration
from kbedit.language.syntax.settings import Settings
from kbedit.language.syntax.statements import UNTRIED, Fact, Rule, Statement
from kbedit.language.syntax.terms import Condition, Variable
from kbedit.language.vocabulary.vocabulary import Vocabulary
from kbedit.progress import Progress, quietly
from kbedit.tables.attributes import all_values, as_inputs
from kbedit.tables.cases import CaseTable, Column
from kbedit.tables.counting.base_rates import (
    MOST_VALUES,
    base_rates,
    common_causes,
    values_concluded,
)
from kbedit.tables.counting.rests import lacking_rests
from kbedit.tables.counting.tallies import Tally, count_trials, new_counts, tried, with_rules
from kbedit.tables.learning.signs import sign_rules
from kbedit.tables.usage import Usage

if TYPE_CHECKING:
    from kbedit.tables.learning.learner import Candidate, Learner

MOST_CLASSES = 50
LONG_TABLE = 10_000  # rows

Premises = tuple[Condition, ...]


class LearntClass(NamedTuple):
    """Rules with the same premises, one for each value that needs its own rate."""

    rules: tuple[Rule, ...]
    gain: float  # in the log-likelihood of the rows, less a charge for its length

    @property
    def premises(self) -> Premises:
        return self.rules[0].premises


class Draft(NamedTuple):
    declarations: list[Declaration]
    base_rates: list[Rule]
    classes: Sequence[LearntClass]
    first_counts: Sequence[Tally]  # of the base's rules at 0 of 0, which the classes rely on
    rests: Sequence[Rule] = ()  # of the classes, which the table gives exactly
    signs: Sequence[Sequence[Rule]] = ()  # the rules from the target to each of its signs

    @property
    def statements(self) -> list[Statement]:
        rules = (rule for each in self.classes for rule in each.rules)
        return [*self.declarations, *self.base_rates, *rules, *self.rests, *chain(*self.signs)]


@dataclass(frozen=True, slots=True)
class Learning:
    """Of one column of a table, for a base that may be empty.

    The rows `held_out` play no part in choosing the rules, but are in their counts.
    """

    statements: Sequence[Statement]
    table: CaseTable
    target: Column
    settings: Settings
    held_out: Collection[int] = ()
    refused: Collection[Premises] = ()
    left_out: Mapping[str, str] = field(default_factory=dict)  # columns, each with the reason

    def __post_init__(self) -> None:
        values = len(self.target.values())
        if not 2 <= values <= MOST_VALUES:
            cause = (
                f"a target needs 2 to {MOST_VALUES} values, and {self.target.name} has {values:,}"
            )
            raise error(self.table.path, 1, cause)
        if self.settings.combine == "dempster":
            cause = "learnt rules are rates, which `set combine = dempster` does not pool"
            raise error(self.table.path, 1, cause)

    def screened(self, keep: Iterable[str] = ()) -> "Learning":
        """Leave out the columns that would mislead, but for these and any that a rule reads."""
        from kbedit.tables.learning.screening import misleading_columns  # needs numpy

        kept = {self.table.column(name).name for name in keep}
        kept |= Usage(self.statements).telling_of([self.target.name])
        found = misleading_columns(self.table, self.target)
        return replace(self, left_out={name: why for name, why in found if name not in kept})

    def offers(self, most: int, progress: Progress = quietly) -> list[LearntClass]:
        """Rivals for the next place in the base, best first."""
        found = self._learner(progress).candidates(self.refused)
        return self._counted(found[:most], progress)

    def classes(self, most: int = MOST_CLASSES, progress: Progress = quietly) -> list[LearntClass]:
        """The best offer, then the best beside it, and so on while any is worth its length."""
        found: list[Candidate] = []
        learner = self._learner(lambda stage, *_: progress(stage, len(found), 0))
        found.extend(islice(learner.learn(self.refused), most))
        return self._counted(found, progress)

    def draft(self, classes: Sequence[LearntClass], first_counts: Sequence[Tally] = ()) -> Draft:
        """The classes, with whatever the base lacks for them."""
        has_base_rate = any(not rule.premises for rule in self.known_rules())
        named = values_concluded(self.known_rules())
        rates = [] if has_base_rate else base_rates(self.target, self._subject(), named)
        read = {atom.predicate for each in classes for atom in each.rules[0].atoms()}
        columns = [c for c in self.table.columns if c.name in read and c is not self.target]
        counted = [each.counted_rule() for each in rates]
        return Draft(self._declarations(columns), counted, classes, first_counts)

    def first_counts(self, progress: Progress = quietly) -> list[Tally]:
        return self._tallies([r for r in self.known_rules() if r.strength == UNTRIED], progress)

    def whole_draft(self, most: int = MOST_CLASSES, progress: Progress = quietly) -> Draft:
        """Return all the classes that are worth their length, with the rests that they leave."""
        draft = self.draft(self.classes(most, progress), self.first_counts(progress))
        return draft._replace(rests=self._rests(draft, progress)) if draft.classes else draft

    def from_cause(self, progress: Progress = quietly) -> Draft:
        """Return a rate from each value of the target to each value of every other column.

        Columns that the base already links to the target are left as they are.
        """
        usage, subject, name = Usage(self.statements), self._subject(), self.target.name
        linked = usage.telling_of([name]).union(self.left_out)
        taken = {c.name for c in self.table.columns} | usage.names()
        columns = (column for column in self.table.columns if column.name not in linked)
        signs = [own for c in columns if (own := sign_rules(self.target, c, subject, taken))]
        terms = [each.declaration for each in signs if each.declaration]
        base = [*self.statements, *terms, *(rule for each in signs for rule in each.bands)]
        rates = [rule for each in signs for rule in each.rates]
        tallies = tried(count_trials(base, self.table, progress, rates))
        counted = {tally.rule: tally.counted_rule() for tally in tallies}
        rules = [[*each.bands, *(counted[r] for r in each.rates if r in counted)] for each in signs]
        declarations = [*self._declarations(each.column for each in signs), *terms]
        draft = self.draft([], self.first_counts(progress))
        return draft._replace(declarations=declarations, signs=rules)

    def has_signs(self) -> bool:
        """Say whether the base has rates that lead from the target to other columns."""
        return self.target in common_causes(self.statements, self.table)

    def known_rules(self) -> list[Rule]:
        """The base's uncertain rules about the target."""
        return [
            each
            for each in self.statements
            if isinstance(each, Rule) and len(each.conclusions) == 1
            if self.table.column_of(each.conclusions[0].atom) is self.target
            if not each.strength.is_certain
            and isinstance(each.conclusions[0].atom.args[0], Variable)
        ]

    def _rests(self, draft: Draft, progress: Progress) -> list[Rule]:
        """Return the rests that help. Most would only count again what other classes tell."""
        base = with_rules([*self.statements, *draft.statements], new_counts(draft.first_counts))
        learnt = replace(self, statements=base)
        tallies = self._tallies(learnt.known_rules(), progress)
        own = [each.rule for each in tallies if each.counts == each.rule.strength.counts]
        rests = [each.tally for each in lacking_rests(base, self.table, own, progress)]
        # An unwritten rest is stretched to its parent's rate. On a long table that dwarfs the
        # sampling error, and leaves many rows undecided. With more values, rests are too many.
        if len(self.table) >= LONG_TABLE and len(self.target.values()) == 2:
            return [tally.counted_rule() for tally in rests]
        classes = {tally.rule.premises: tally for tally in rests}.values()
        learner = learnt._learner(progress)
        helpful = {
            tally.rule.premises
            for tally in sorted(classes, key=lambda each: -each.counts.trials)
            if learner.know(tally.rule, tally.successes + tally.failures, if_it_helps=True)
        }
        return [tally.counted_rule() for tally in rests if tally.rule.premises in helpful]

    def _subject(self) -> Variable:
        predicate = Vocabulary(self.statements).named(self.target.name)
        return predicate.subjects[0] if predicate and predicate.subjects else Variable("x")

    def _learner(self, progress: Progress) -> "Learner":
        from kbedit.tables.learning.learner import Learner  # needs numpy, unlike the records here

        cells = self.target.cells
        rows = [r for r in range(len(cells)) if cells[r] is not None and r not in self.held_out]
        # A rule from one of the target's own signs would count that sign twice.
        barred = Usage(self.statements).signs_of(self.target.name).union(self.left_out)
        columns = [column for column in self.table.columns if column.name not in barred]
        named = values_concluded(self.known_rules())
        learner = Learner(
            replace(self.table, columns=columns),
            self.target,
            sorted(self.target.outcomes(), key=lambda value: value not in named),
            self._subject(),
            rows,
            self.settings,
            lambda: progress("Learning rules", 0, 0),
        )
        known = {rule.premises: rule for rule in self.known_rules() if rule.premises}
        tallies = self._tallies(list(known.values()), progress)
        for tally in sorted(tallies, key=lambda each: -each.counts.trials):
            learner.know(tally.rule, tally.successes + tally.failures)
        return learner

    def _counted(self, found: Sequence["Candidate"], progress: Progress) -> list[LearntClass]:
        def rules(candidate: "Candidate") -> Iterable[Rule]:
            subject, premises = candidate.classes[0].subject, candidate.classes[0].premises
            for value in candidate.values:
                yield Rule(premises, (self.target.literal(subject, value),), strength=UNTRIED)

        tallies = self._tallies([rule for each in found for rule in rules(each)], progress)
        counted = {tally.rule: tally.counted_rule() for tally in tallies}
        return [LearntClass(tuple(counted[r] for r in rules(each)), each.gain) for each in found]

    def _tallies(self, rules: Sequence[Rule], progress: Progress) -> list[Tally]:
        return count_trials(self.statements, self.table, progress, rules) if rules else []

    def _declarations(self, inputs: Iterable[Column]) -> list[Declaration]:
        """A first declaration changes what a base's other words are, so those get none unasked."""
        subject, vocabulary = (self._subject(),), Vocabulary(self.statements)
        declared = [each for each in self.statements if isinstance(each, Declaration)]
        purposes = {each.purpose for each in declared}
        found = []
        if "goal" in purposes or all(each.name == self.target.name for each in vocabulary.goals):
            values = (
                all_values(self.statements, vocabulary, self.target)
                if self.target.arity == 2
                else None
            )
            found.append(Declaration("goal", self.target.name, subject, values))
        if "input" in purposes or is_blank(self.statements):
            found += as_inputs(inputs, *subject)
        taken = {each.predicate for each in declared}
        return [each for each in found if each.predicate not in taken]


def is_about(statements: Sequence[Statement], table: CaseTable) -> bool:
    """Whether rules from the table would belong in the base. An `age` in both is not enough.

    The base is blank, concludes a column, or shares a third of its names or of the table's.
    """
    said = [each for each in statements if isinstance(each, Fact | Rule | Declaration)]
    heads = (head.atom for each in said if isinstance(each, Rule) for head in each.conclusions)
    if is_blank(statements) or any(map(table.column_of, heads)):
        return True
    atoms = [atom for each in said for atom in each.atoms()]
    shared = {column.name for atom in atoms if (column := table.column_of(atom))}
    return 3 * len(shared) >= min(len({atom.predicate for atom in atoms}), len(table.columns))


def is_blank(statements: Iterable[Statement]) -> bool:
    """Whether a base has nothing yet but base rates, declarations and settings."""
    return not any(
        isinstance(each, Fact) or (isinstance(each, Rule) and not each.is_base_rate)
        for each in statements
    )
