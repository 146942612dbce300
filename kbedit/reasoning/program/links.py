"""Which predicates may have to be solved together, because evidence can flow from sign to cause."""

from collections import defaultdict
from collections.abc import Collection, Iterable

from kbedit.language.syntax.conditions import flattened, literals, tests_in
from kbedit.language.syntax.terms import (
    Atom,
    Comparison,
    Condition,
    Form,
    Signature,
    Variable,
    signature,
)
from kbedit.reasoning.program.base_rates import is_base_rate, mention_key
from kbedit.reasoning.program.compiled_rules import DirectedRule, helper_atom, is_helper
from kbedit.reasoning.program.denials import Denial
from kbedit.reasoning.program.kinds import (
    CompiledFact,
    Constraint,
    Exclusion,
    MentionKey,
    MentionRule,
    ModelValue,
    PlainRule,
    population,
)
from kbedit.reasoning.program.strata import NO_BELIEF, Strata
from kbedit.walks import components, reachable


def states_its_conclusion(rule: DirectedRule) -> bool:
    """Say whether it is a fact, a denial, or a certain rule that only compares readings.

    A choice among an attribute's values states that it has none of the others.
    """
    own = rule.compiled
    if isinstance(own, CompiledFact | Denial):
        return not isinstance(own, ModelValue)
    if isinstance(rule, Exclusion):
        return True
    if not (rule.premises and isinstance(own, PlainRule) and own.strength.is_certain):
        return False
    parts = flattened(rule.premises)
    tests, readings = tests_in(parts), literals(parts)
    compared = {each for test in tests if not _compares_names(test) for each in test.variables()}
    return (
        len(tests) + len(readings) == len(parts)
        and not rule.exceptions
        and all(r.form is Form.TRUE and not compared.isdisjoint(r.atom.args[-1:]) for r in readings)
    )


def _compares_names(test: Condition) -> bool:
    """Say whether it only asks if two things are the same one, as `?y != ?z` does."""
    return (
        isinstance(test, Comparison)
        and test.operator in ("=", "!=")
        and isinstance(test.left, Variable)
        and isinstance(test.right, Variable)
    )


class Links:
    """The predicates between a variable and a sign or a rate that rests on it are *linked*.

    `stated` are the predicates that have facts, and `two_sided` those with two-sided facts. All
    name an attribute by its own node. Predicates that are linked to each other take one *turn*,
    after all else that they read. Where nothing is linked, the turns are the ranks of the strata.
    """

    def __init__(
        self,
        strata: Strata,
        stated: Collection[Signature] = (),
        two_sided: Collection[Signature] = (),
        goals: Collection[Signature] = (),
    ) -> None:
        self.goals = goals
        self._strata = strata
        self._turns: dict[Signature, int] = {}
        self.linked: set[Signature] = set()
        concluding = strata.concluding
        rated = [p for p, rules in concluding.items() if any(r.compiled.is_rate for r in rules)]
        if not (rated or two_sided):
            return
        readers: defaultdict[Signature, list[Signature]] = defaultdict(list)
        for head in concluding:
            for read in self._reads(head):
                readers[read].append(head)

        def resting_on(predicates: Iterable[Signature]) -> set[Signature]:
            first = (reader for each in predicates for reader in readers[each])
            return set(reachable(first, readers.__getitem__))

        def is_sign(head: Signature) -> bool:
            is_stated = head in stated or any(map(states_its_conclusion, concluding[head]))
            return is_stated and head not in goals

        variables = {*rated, *two_sided}
        beyond = resting_on(variables)
        ends = {*filter(is_sign, beyond), *resting_on(rated).intersection(rated)}
        between = (beyond | variables).intersection(reachable(ends, self._reads))
        # A rate that reads a cause of signs is solved with it.
        ends |= resting_on(between).intersection(rated)
        between = (beyond | variables).intersection(reachable(ends, self._reads))
        if between:
            self._merge(between, readers)

    def _reads(self, head: Signature) -> list[Signature]:
        strata = self._strata
        if strata.rank(head) == NO_BELIEF or is_helper(head[0], "tag"):
            return []  # nothing flows back through the test of a tag
        return [read for read in strata.reads(head) if strata.rank(read) != NO_BELIEF]

    def _merge(self, between: set[Signature], readers: dict[Signature, list[Signature]]) -> None:
        def needs(predicate: Signature) -> list[Signature]:
            back = filter(between.__contains__, readers[predicate]) if predicate in between else ()
            return [*self._strata.reads(predicate), *back]

        for turn, members in enumerate(components(list(self._strata.concluding), needs), 1):
            believed = [each for each in members if self._strata.rank(each) != NO_BELIEF]
            self._turns.update(dict.fromkeys(believed, turn))
            if not between.isdisjoint(members):
                self.linked.update(believed)

    def turn(self, predicate: Signature) -> int:
        if not self._turns:
            return self._strata.rank(predicate)
        return self._turns.get(predicate) or min(self._strata.rank(predicate), 0)


def signed(atom: Atom) -> Atom:
    """Return the atom that exists where this one, or a sign of it, is stated."""
    return helper_atom("population signed", atom)


def sign_mentions(
    rules: Collection[DirectedRule], goals: Collection[Signature]
) -> tuple[set[Signature], list[tuple[MentionKey, DirectedRule]]]:
    """Make a base rate hold of anyone who has one of its signs.

    Returns the predicates whose facts state such a sign, and the rules that lead back from them.
    """
    bases = [rule for rule in rules if is_base_rate(rule) and rule.head.variables()]
    readers: defaultdict[Signature, list[tuple[Atom, DirectedRule]]] = defaultdict(list)
    for rule in rules if bases else ():
        is_test = is_helper(rule.head.predicate, "tag")
        if not (is_test or isinstance(rule.compiled, Constraint | MentionRule)):
            for atom in rule.causes:
                readers[signature(atom)].append((atom, rule))
    based = {signature(base.head) for base in bases}
    causes = reachable(based, lambda each: (signature(rule.head) for _, rule in readers[each]))
    signs = {signature(rule.head) for each in causes for _, rule in readers[each]}.difference(goals)
    if not signs:
        return signs, []
    doubtful = set(causes)
    found = [_back_from(atom, r, doubtful) for each in causes for atom, r in readers[each]]
    for base in bases:
        found.append((mention_key(population(base.head, base.head), [signed(base.head)]), base))
    for rule in rules:
        if signature(rule.head) in signs and states_its_conclusion(rule):
            found.append((MentionKey(signed(rule.head), tuple(rule.joined), rule.conditions), rule))
    return signs, list(filter(None, found))


def _back_from(
    cause: Atom, rule: DirectedRule, doubtful: Collection[Signature]
) -> tuple[MentionKey, DirectedRule] | None:
    """Return the way from a rule's sign to its cause, if it says whom that is about.

    The sign may say so itself, or through premises that rest on no base rate, as `mother(?m, ?c)`.
    """
    sign, wanted = signed(rule.head), set(cause.variables())
    if wanted.issubset(sign.args):
        return mention_key(signed(cause), [sign]), rule
    relations = [
        each.atom for each in rule.binders if signature(rule.node_for(each.atom)) not in doubtful
    ]
    if not wanted.issubset(arg for atom in (sign, *relations) for arg in atom.args):
        return None
    return MentionKey(signed(cause), (sign, *relations)), rule
