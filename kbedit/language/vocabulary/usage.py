"""How a base's statements use each predicate, from which the undeclared ones are inferred."""

from collections import defaultdict
from collections.abc import Container, Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property

from kbedit.language.syntax.conditions import (
    atoms_in,
    beliefs_read,
    bound_by,
    comparisons_made,
    flattened,
    tests_in,
)
from kbedit.language.syntax.declarations import Declaration, as_date
from kbedit.language.syntax.fold import anatomy
from kbedit.language.syntax.scores import Score
from kbedit.language.syntax.statements import Case, Fact, Rule, Statement
from kbedit.language.syntax.terms import (
    HAS_VALUE,
    Atom,
    Call,
    Condition,
    Constant,
    Expression,
    Form,
    Formula,
    ScoreTest,
    Signature,
    Term,
    Variable,
    expression_variables,
    operands,
    signature,
)
from kbedit.language.vocabulary.predicates import ValueKind
from kbedit.walks import reachable


@dataclass(slots=True)
class PredicateUse:
    """How one predicate is used. "Value" is its last argument, even if that is an individual."""

    is_read: bool = False
    feeds_another: bool = False  # read for a conclusion other than itself
    is_concluded: bool = False
    has_base_rate: bool = False
    is_read_negatively: bool = False
    is_read_twice: bool = False  # for one subject, in one rule
    is_ordered: bool = False  # the value is in `<` or in arithmetic
    is_dated: bool = False  # the value is in `years` or `months`
    is_link: bool = False  # a rule goes on to ask about the value, so it is an individual
    has_variable_value: bool = False
    reads: set[Signature] = field(default_factory=set)  # what the rules for it read
    rows: set[tuple[Condition, ...]] = field(default_factory=set)  # the premises of its rates
    example: Atom | None = None  # from a rule, for the names of its variables
    rule_values: dict[Constant, None] = field(default_factory=dict)
    thresholds: set[Constant] = field(default_factory=set)
    facts: list[Fact] = field(default_factory=list)
    case_facts: list[tuple[str, Fact]] = field(default_factory=list)

    @property
    def is_stated(self) -> bool:
        return bool(self.facts or self.case_facts)

    def values(self) -> list[Constant]:
        facts = (*self.facts, *(fact for _, fact in self.case_facts))
        stated = (arg for fact in facts for arg in fact.atom.args[-1:])
        return [v for v in dict.fromkeys([*self.rule_values, *stated]) if isinstance(v, Constant)]


class PredicateUses:
    def __init__(self, statements: Iterable[Statement]) -> None:
        self.uses: defaultdict[Signature, PredicateUse] = defaultdict(PredicateUse)
        self.model_variables_read: set[Term] = set()  # in the form `sky = rain`
        for statement in statements:
            if isinstance(statement, Fact):
                self.of(statement.atom).facts.append(statement)
            elif isinstance(statement, Rule):
                self._add_rule(statement)
            elif isinstance(statement, Score):
                self.of(statement.head).is_concluded = True
                for criterion in statement.criteria:
                    self._add_scope(flattened(criterion.conditions), [statement.head])
            elif isinstance(statement, Declaration):
                self._add_scope(flattened(statement.when), [])
            elif isinstance(statement, Case):
                for fact in statement.statements:
                    if isinstance(fact, Fact):
                        self.of(fact.atom).case_facts.append((statement.name, fact))

    def of(self, atom: Atom) -> PredicateUse:
        return self.uses[atom.predicate, len(atom.args)]

    def _add_rule(self, rule: Rule) -> None:
        heads = atoms_in(rule.conclusions)
        for head in heads:
            self.of(head).is_concluded |= not rule.is_base_rate
            self.of(head).has_base_rate |= rule.is_base_rate
        if len(heads) == 1 and rule.strength.is_rate and not rule.is_base_rate:
            self.of(heads[0]).rows.add(rule.premises)
        self._add_scope(rule.conditions(), heads)

    def _add_scope(self, conditions: list[Condition], heads: list[Atom]) -> None:
        read = atoms_in(conditions)
        for head in heads:
            self.of(head).reads.update(map(signature, read))
        for atom in read:
            use = self.of(atom)
            use.is_read = True
            if atom.predicate == HAS_VALUE:
                self.model_variables_read.add(atom.args[0])
            use.feeds_another |= any(head.predicate != atom.predicate for head in heads)
        alike: dict[tuple[object, ...], Atom] = {}
        for part in beliefs_read(conditions):
            atom, use = part.atom, self.of(part.atom)
            use.is_read_negatively |= part.form is not Form.TRUE
            use.is_read_twice |= alike.setdefault((atom.predicate, *atom.args[:-1]), atom) != atom
        for test in (part for part in conditions if isinstance(part, ScoreTest)):
            self.of(test.atom).thresholds.add(test.threshold)
        for atom in (atom for atom in (*read, *heads) if atom.args):
            self._add_value(atom, conditions, [*read, *heads])

    def _add_value(self, atom: Atom, conditions: list[Condition], atoms: Sequence[Atom]) -> None:
        use, value = self.of(atom), atom.args[-1]
        if use.example is None or len(atom.variables()) > len(use.example.variables()):
            use.example = atom
        if not isinstance(value, Variable):
            use.rule_values[value] = None
            return
        use.has_variable_value = True
        use.is_link |= any(other.args[:1] == (value,) for other in atoms if other != atom)
        for part in tests_in(conditions):
            formulas = [each for each in anatomy(part).values if isinstance(each, Formula)]
            use.is_ordered |= bool(formulas and bound_by([part])) and value in part.variables()
            use.is_dated |= any(_counts_from(each, value) for each in formulas)
        for test in comparisons_made(conditions):
            for own, other in ((test.left, test.right), (test.right, test.left)):
                is_order = test.operator not in ("=", "!=")
                if value in expression_variables(own):
                    use.is_ordered |= is_order or isinstance(own, Formula)
                if own == value and isinstance(other, Constant):
                    if is_order or not isinstance(other, str):
                        use.thresholds.add(other)
                    if not is_order:
                        use.rule_values[other] = None

    def causes_of(self, key: Signature) -> list[Signature]:
        """Return the predicates above this one that have a prior or rates of their own."""
        above = reachable([key], lambda each: self.uses[each].reads)[1:]
        return [each for each in above if self.uses[each].rows or self._has_prior(each)]

    def is_sign(self, key: Signature, goals: Container[Signature]) -> bool:
        """Whether its rates are written from cause to sign, so that it is there to be observed.

        They must lead down from a declared goal, or from a prior that no rule concludes. A
        conclusion drawn from signs has the same shape, but has a base rate or is put to use.
        """
        use = self.uses[key]
        if len(use.rows) + use.has_base_rate < 2:
            return False
        causes = self.causes_of(key)
        roots = [self.uses[each] for each in causes if not self.uses[each].is_concluded]
        if use.has_base_rate or use.feeds_another:
            return use.is_stated and any(not each.is_stated for each in roots)
        return bool(roots) or any(each in goals for each in causes)

    def _has_prior(self, key: Signature) -> bool:
        use = self.uses[key]
        return use.has_base_rate or (not key[1] and any(f.strength.is_rate for f in use.facts))

    @cached_property
    def _individuals(self) -> set[Term]:
        """The individuals that facts are about: their first arguments, but for possible values."""
        return {
            fact.atom.args[0]
            for (_, arity), use in self.uses.items()
            if arity > 1 or (arity and (use.has_variable_value or not use.rule_values))
            for fact in (*use.facts, *(fact for _, fact in use.case_facts))
        }

    def kind(self, signature: Signature) -> ValueKind:
        """The last argument is a value, unless the base treats it as an individual."""
        use, arity = self.uses[signature], signature[1]
        is_named_in_rules = bool(use.rule_values) and not use.has_variable_value
        if not arity or (arity == 1 and not (use.is_ordered or is_named_in_rules)):
            return "yes/no"
        if use.is_link and arity > 1 and not use.rule_values and not use.is_ordered:
            return "yes/no"
        values = [*use.values(), *use.thresholds]
        if use.is_dated or (values and all(map(as_date, values))):
            return "date"
        if use.is_ordered or (values and not any(isinstance(value, str) for value in values)):
            return "number"
        if arity > 1 and use.rule_values:
            return "choice"
        return "choice" if values and self._individuals.isdisjoint(values) else "yes/no"


def _counts_from(expression: Expression, date: Variable) -> bool:
    """Return whether the expression counts years or months from the variable, or up to it."""
    if isinstance(expression, Call) and expression.function in ("years", "months"):
        return date in expression.args
    return isinstance(expression, Formula) and any(
        _counts_from(e, date) for e in operands(expression)
    )
