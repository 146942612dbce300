"""Rules as clauses, each with the sources that must agree for it to hold."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import chain, product

from kbedit.conditions.alternatives import written_cases
from kbedit.language.syntax.conditions import flattened, has_options, literals, negate
from kbedit.language.syntax.substitution import Bindings, substitute
from kbedit.language.syntax.terms import (
    CompoundCondition,
    Condition,
    Conditions,
    Form,
    Literal,
    ScoreTest,
    Variable,
)
from kbedit.reasoning.program.compiled_rules import Use
from kbedit.reasoning.program.compounds import passed
from kbedit.reasoning.program.implicit_rules import ImplicitRate
from kbedit.reasoning.program.kinds import AdoptedRule, BaseRate
from kbedit.reasoning.program.rulebook import Rulebook


@dataclass(frozen=True, slots=True)
class Clause:
    """Where the premises and conditions hold and no exception does, some conclusion holds."""

    premises: tuple[Literal, ...]
    conclusions: tuple[Literal, ...]
    conditions: tuple[Condition, ...]  # all but `p` and `not p`: never resolved on
    exceptions: tuple[tuple[Condition, ...], ...]
    uses: tuple[Use, ...]

    @property
    def disjuncts(self) -> tuple[Literal, ...]:
        """At least one of these is true."""
        return (*self.conclusions, *map(negate, self.premises))

    @property
    def rests_on_a_rate(self) -> bool:
        """A rate tells how often its conclusion follows, and nothing of the other direction."""
        return any(use.compiled.is_rate for use in self.uses)

    def variables(self) -> list[Variable]:
        exceptions = (condition for exception in self.exceptions for condition in exception)
        parts = (*self.premises, *self.conclusions, *self.conditions, *exceptions)
        found = [variable for part in parts for variable in part.variables()]
        found += (v for use in self.uses for v in use.values if isinstance(v, Variable))
        return list(dict.fromkeys(found))

    def substituted(self, bindings: Bindings) -> "Clause":
        """Parts that become equal are kept once."""
        exceptions = (tuple(substitute(c, bindings) for c in each) for each in self.exceptions)
        return Clause(
            tuple({substitute(literal, bindings): None for literal in self.premises}),
            tuple({substitute(literal, bindings): None for literal in self.conclusions}),
            tuple({substitute(condition, bindings): None for condition in self.conditions}),
            tuple(dict.fromkeys(exceptions)),
            tuple({use.substituted(bindings): None for use in self.uses}),
        )


def is_consistent(uses: tuple[Use, ...]) -> bool:
    """No source says both for and against."""
    return len({(use.compiled, use.values) for use in uses}) == len(set(uses))


def clauses_of(rulebook: Rulebook) -> Iterator[Clause]:
    """A rule's evidence for gives one clause, and its evidence against one for each conclusion.

    So does each way to meet its alternatives, all from the one source.
    """
    compiled_rules = {m.compiled for directed in rulebook.directed_rules for m in directed.members}
    for compiled in sorted(compiled_rules, key=lambda compiled: compiled.text):
        rule = compiled.rule
        if rule is None or isinstance(compiled, AdoptedRule | BaseRate | ImplicitRate):
            continue
        heads = [(rule.conclusions, True), *(((negate(c),), False) for c in rule.conclusions)]
        for parts, (conclusions, says_for) in product(_conjunctions(rule.premises), heads):
            premises = tuple(p for p in literals(parts) if p.form in (Form.TRUE, Form.FALSE))
            conditions = tuple(p for p in parts if p not in premises)
            use = Use(compiled, tuple(compiled.variables), says_for)
            if use.rate:
                yield Clause(premises, conclusions, conditions, rule.exceptions, (use,))


def _conjunctions(premises: Conditions) -> list[Conditions]:
    """Return each way to meet the premises.

    Alternatives stay whole if they are very many, or if `unknown` is among them.
    """
    found = written_cases(premises)
    inside = literals(flattened(filter(has_options, premises)))
    if any(map(has_options, chain(*found))) or any(each.form is Form.UNKNOWN for each in inside):
        return [premises]
    return [tuple(dict.fromkeys(conjunction)) for conjunction in found]


def for_proofs(clause: Clause) -> Clause | None:
    """Return it with helper atoms for its compounds, or None if chaining has not weighed one."""
    rules = clause.uses[0].compiled.directed_rules
    compounds = [compound for rule in rules for compound in rule.compounds]
    atoms = {each.condition: each.atom for each in compounds}
    excepting = set(chain(*clause.exceptions))
    # Such an exception is looked for only where the premises are mentioned.
    if any(has_options(c) and c in excepting and around for c, _, around in compounds):
        return None
    conditions: list[Condition] = []
    for part in clause.conditions:
        if isinstance(part, CompoundCondition):
            atom = passed(part) if isinstance(part, ScoreTest) else atoms.get(part)
            if atom is None:
                return None
            part = Literal(atom, Form.KNOWN)
        conditions.append(part)
    return replace(clause, conditions=tuple(conditions))
