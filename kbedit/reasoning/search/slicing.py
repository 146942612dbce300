"""Working back from a goal to the rules and facts that can bear on it."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from kbedit.conditions.unification import unify
from kbedit.language.syntax.statements import Fact, Statement
from kbedit.language.syntax.terms import Atom, Signature, Term, Variable, signature
from kbedit.reasoning.grounding.relations import Row, picker
from kbedit.reasoning.program.base_rates import is_base_rate
from kbedit.reasoning.program.compiled_rules import DirectedRule
from kbedit.reasoning.program.compounds import scored
from kbedit.reasoning.program.kinds import AdoptedRule
from kbedit.reasoning.program.rulebook import Rulebook
from kbedit.reasoning.program.scores import criterion_atom
from kbedit.walks import reachable

_ANY = Variable("")
# A predicate asked for in more ways than this is simply taken whole.
_MOST_PATTERNS = 50


class Slice(NamedTuple):
    directed_rules: list[DirectedRule]
    facts: list[Fact]


def slice_for(rulebook: Rulebook, goal: Atom) -> Slice:
    """The goal's constants are passed down through the rules, so other individuals are left out."""
    directed_rules: dict[DirectedRule, None] = {}
    patterns: defaultdict[Signature, set[Atom]] = defaultdict(set)
    onward: defaultdict[Signature, list[tuple[Atom, DirectedRule]]] = defaultdict(list)
    linked = rulebook.links.linked
    for directed in (each for head in linked for each in rulebook.strata.concluding.get(head, ())):
        for atom in directed.reads():
            if signature(atom) in linked:
                onward[signature(atom)].append((atom, directed))

    def pattern(atom: Atom, values: dict[Variable, Term]) -> Atom:
        args = (values.get(arg, arg) if isinstance(arg, Variable) else arg for arg in atom.args)
        found = Atom(atom.predicate, tuple(_ANY if isinstance(a, Variable) else a for a in args))
        known = patterns[signature(atom)]
        if found not in known and len(known) >= _MOST_PATTERNS:
            found = Atom(atom.predicate, (_ANY,) * len(atom.args))
        known.add(found)
        return found

    def subgoals(wanted: Atom) -> Iterator[Atom]:
        args = (Variable(str(i) + "'") if a == _ANY else a for i, a in enumerate(wanted.args))
        apart = Atom(wanted.predicate, tuple(args))
        if attribute := rulebook.attributes.held.get(signature(wanted)):
            yield pattern(Atom(attribute[0], (*wanted.args, _ANY)), {})  # for its facts
        if side := rulebook.denials.shadowed.get(signature(wanted)):
            yield pattern(Atom(side.predicate[0], wanted.args), {})  # likewise
        if score := rulebook.helpers.scores.get(signature(wanted)):
            yield scored(wanted)
            yield from (criterion_atom(wanted, n) for n in range(len(score.points)))
        for directed in rulebook.strata.concluding.get(signature(wanted), ()):
            values = unify(apart, directed.head)
            if values is not None:
                directed_rules[directed] = None
                yield from (pattern(atom, values) for atom in directed.reads())
        for atom, directed in onward.get(signature(wanted), ()):  # to its signs
            if (values := unify(apart, atom)) is not None:
                yield pattern(directed.head, values)

    wanted = reachable([pattern(goal, {})], subgoals)
    return Slice(list(directed_rules), list(_facts_that_fit(rulebook.facts, wanted)))


def _facts_that_fit(facts: Iterable[Fact], patterns: list[Atom]) -> Iterator[Fact]:
    keys: defaultdict[Signature, dict[tuple[int, ...], set[Row]]] = defaultdict(dict)
    for atom in patterns:
        positions = tuple(i for i, arg in enumerate(atom.args) if arg != _ANY)
        keys[signature(atom)].setdefault(positions, set()).add(picker(positions)(atom.args))
    tests = {
        predicate: [(picker(positions), values) for positions, values in shapes.items()]
        for predicate, shapes in keys.items()
    }
    for fact in facts:
        predicate, args = fact.atom
        for key_of, values in tests.get((predicate, len(args)), ()):
            if key_of(args) in values:
                yield fact
                break


def statements_for(rulebook: Rulebook, goal: Atom) -> list[Statement]:
    """A base of its own that gives the goal the same belief."""
    directed_rules, facts = slice_for(rulebook, goal)
    # Whom a base rate holds of goes by every rule for its predicate, whatever their arguments.
    rated = {signature(d.head) for d in directed_rules if is_base_rate(d)}
    directed_rules += (d for predicate in rated for d in rulebook.strata.concluding[predicate])
    own = {each for directed in directed_rules for each in directed.compiled.stated}
    adopted = (each for each in own if isinstance(each, AdoptedRule))
    cited = {use.compiled for each in adopted for uses in each.derivations for use in uses}
    rules = [each.rule for each in own | cited if each.rule]
    facts += (
        (fact for fact in rulebook.facts if fact.name and rulebook.compiled(fact) in cited)
        if cited
        else ()
    )
    return [*rules, *facts, *rulebook.others.elements()]
