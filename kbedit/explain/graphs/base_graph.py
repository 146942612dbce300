"""A small base at a glance: its predicates and the rules between them."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from functools import cache
from itertools import chain, islice
from statistics import fmean
from typing import NamedTuple

from kbedit.belief.ranges import SURE, UNKNOWN, Belief, Range
from kbedit.explain.graphs.declared import Declared
from kbedit.explain.graphs.diagram import (
    FLOWING_BACK,
    PREMISE_EDGES,
    Diagram,
    DiagramNode,
    EdgeKind,
    Link,
    Mark,
    NodeKind,
    NodeRow,
    belief_marks,
    range_figures,
    statement_node,
)
from kbedit.explain.graphs.roles import Roles
from kbedit.explain.wording import counted, outline, verdict
from kbedit.language.entries.index import model_variable
from kbedit.language.syntax.conditions import atoms_in, flattened, literals, tested_in
from kbedit.language.syntax.scores import Score
from kbedit.language.syntax.statements import Fact, Override, Rule, Statement
from kbedit.language.syntax.terms import HAS_VALUE, Atom, Form, Variable, show_term
from kbedit.language.vocabulary.vocabulary import Vocabulary
from kbedit.reasoning.reasoner import Reasoner

_ATOMS_A_REPORT = 10_000
_MOST_RULES_WORDED = 10  # wording is longer than names, and would shrink the type of a larger map
_MOST_LONE_PREDICATES = 60
_MOST_SIGNS_TRIED = 8  # atoms of one predicate
_MOST_ROWS = 4  # in a node, one for each atom


class PredicateKey(NamedTuple):
    name: str
    takes_arguments: bool  # which tells it from a model's variable of the same name


Inputs = tuple[tuple[PredicateKey, EdgeKind], ...]
Subnetwork = tuple[Inputs, tuple[PredicateKey, ...]]  # what a rule reads, and what it concludes


def base_graph(
    reasoner: Reasoner, statements: Sequence[Statement] | None = None, near: Atom | None = None
) -> Diagram:
    """Return the whole base, or these statements of it. The predicate of `near` is ringed."""
    diagram, declared = Diagram("The whole base", is_map=True), Declared(reasoner)
    stated = None if statements is None else set(statements)
    rules = sorted(reasoner.rules(), key=lambda rule: (outline(rule), str(rule)))
    everything: list[Rule | Score] = [*rules, *declared.scores.values()]
    own = [each for each in everything if stated is None or each in stated]
    bundles, beliefs = _bundles(own), _by_predicate(reasoner)
    concluded = {head for each in everything for head in _wiring(each)[1]}
    examples = {_predicate(atom): atom for each in own for atom in each.atoms()}
    facts = {_predicate(each.atom) for each in stated or () if isinstance(each, Fact)}
    lone = sorted((set(beliefs) if stated is None else facts) - examples.keys())
    if len(lone) > _MOST_LONE_PREDICATES:
        hidden = counted(len(lone) - _MOST_LONE_PREDICATES, "more predicate")
        diagram.notes.append(f"Not shown: {hidden} that no rule uses.")
    modelled = reasoner.model.variables if reasoner.model else {}
    for predicate in sorted(examples) + lone[:_MOST_LONE_PREDICATES]:
        kind: NodeKind = "conclusion" if predicate in concluded else "fact"
        kind = "model" if predicate.name in modelled and not predicate.takes_arguments else kind
        node = _as_declared(declared, predicate.name, kind, beliefs[predicate])
        example = examples.get(predicate) or next(iter(beliefs[predicate]), None)
        node = replace(node, pattern=example and _general(declared.vocabulary, example))
        if kind == "fact" and len(beliefs[predicate]) == 1 and node.atom:
            node = replace(node, statement=_sole_fact(reasoner, node.atom))
        diagram.add(_key(predicate), node)
    starts = {
        pattern_of(r.conclusions[0].atom): _middle(reasoner, r, 0) for r in rules if r.is_base_rate
    }
    flows = _flows(reasoner, [wiring for wiring, _ in bundles], beliefs)
    keys: Counter[Subnetwork] = Counter()  # so that a new rule leaves the others' keys alone
    for wiring, bundle in bundles:
        keys[wiring] += 1
        key = f"rule {wiring} {keys[wiring]}" if bundle else _key(wiring[1][0])
        reached = {name for head in wiring[1] for name in flows.get(head, ())}
        if bundle and not reached.isdisjoint(name for name, _ in wiring[0]):
            diagram.join(key, _key(wiring[1][0]), "back")
        if bundle:
            _add_rules(diagram, reasoner, key, bundle, starts)
            if len(bundle) == 1 and len(bundles) <= _MOST_RULES_WORDED:
                diagram.add(key, declared.worded(diagram.node(key)))
                if len(wiring[1]) == 1 and len(beliefs[wiring[1][0]]) == 1:
                    _grey_if_overridden(diagram, reasoner, key, *beliefs[wiring[1][0]])
        for name, way in wiring[0]:
            diagram.join(_key(name), key, FLOWING_BACK.get(way, way) if name in reached else way)
    _join_overrides(diagram, reasoner)
    if near and _key(_predicate(near)) in diagram.graph:
        diagram.goal = _key(_predicate(near))
    return diagram


def _bundles(statements: Iterable[Rule | Score]) -> list[tuple[Subnetwork, list[Rule]]]:
    """Return the rules that each node stands for: one, or an attribute's base rates.

    A score has a wiring and no rules.
    """
    bundles: dict[object, tuple[Subnetwork, list[Rule]]] = {}
    for each in statements:
        wiring, is_rate = _wiring(each), isinstance(each, Rule) and each.is_base_rate
        _, rules = bundles.setdefault(wiring if is_rate else each, (wiring, []))
        rules += [each] if isinstance(each, Rule) else []
    return list(bundles.values())


def _join_overrides(diagram: Diagram, reasoner: Reasoner) -> None:
    nodes = diagram.nodes().items()
    named = {n.statement.name: key for key, n in nodes if n.statement and n.kind == "rule"}
    for each in sorted(reasoner.other_statements(), key=str):
        if isinstance(each, Override) and each.winner in named and each.loser in named:
            diagram.join(named[each.winner], named[each.loser], "overrides", beside=True)


def _grey_if_overridden(diagram: Diagram, reasoner: Reasoner, key: str, atom: Atom) -> None:
    """The atom is the only one that the node of the rule's conclusion stands for."""
    node, trace = diagram.node(key), reasoner.trace(atom)
    own = (each for each in trace.supports if each.statement == node.statement)
    roles = list(map(Roles(trace, reasoner.trace).of, own))
    if roles and all(role.kind == "overridden" for role in roles):
        diagram.add(key, replace(node, marks=roles[0].marks, silent=True))
        diagram.graph.edges[key, _key(_predicate(atom))]["link"] = Link("overridden", 0)


def _sole_fact(reasoner: Reasoner, atom: Atom) -> Fact | None:
    stating = [support.statement for support in reasoner.trace(atom).supports]
    return stating[0] if len(stating) == 1 and isinstance(stating[0], Fact) else None


def _flows(
    reasoner: Reasoner,
    wirings: list[Subnetwork],
    beliefs: Mapping[PredicateKey, Mapping[Atom, Belief]],
) -> dict[PredicateKey, set[PredicateKey]]:
    """Return the predicates to which evidence flows back through the rules for each predicate."""

    @cache
    def is_in_doubt(name: PredicateKey) -> bool:
        return any(belief.c < 1 and 0 < belief.d < 1 for belief in beliefs[name].values())

    heads = {h for read, own in wirings if any(is_in_doubt(name) for name, _ in read) for h in own}
    facts = {fact.atom for fact in chain(reasoner.facts(), reasoner.case) if isinstance(fact, Fact)}
    flows: dict[PredicateKey, set[PredicateKey]] = defaultdict(set)
    for head in heads:
        stated = (atom for atom, b in beliefs[head].items() if atom in facts or b in SURE)
        for atom in islice(stated, _MOST_SIGNS_TRIED):
            network = reasoner.trace(atom).network
            reached = {_predicate(each) for each in network.reached} if network else set()
            for name in (head, *reached):
                flows[name] |= reached
    return flows


def _by_predicate(reasoner: Reasoner) -> dict[PredicateKey, dict[Atom, Belief]]:
    beliefs: dict[PredicateKey, dict[Atom, Belief]] = defaultdict(dict)
    everything = reasoner.beliefs()
    for done, (atom, belief) in enumerate(everything.items()):
        if done % _ATOMS_A_REPORT == 0:
            reasoner.progress("Drawing the whole base", done, len(everything))
        beliefs[_predicate(atom)][atom] = belief
    return beliefs


def _key(predicate: PredicateKey) -> str:
    return f"{'predicate' if predicate.takes_arguments else 'proposition'} {predicate.name}"


def _predicate(atom: Atom) -> PredicateKey:
    variable = model_variable(atom)
    return PredicateKey(atom.predicate, True) if variable is None else PredicateKey(variable, False)


def _wiring(statement: Rule | Score) -> Subnetwork:
    if isinstance(statement, Score):
        premises, exceptions, heads = statement.conditions(), [], [statement.head]
    else:
        premises, heads = flattened(statement.premises), [c.atom for c in statement.conclusions]
        exceptions = atoms_in(part for each in statement.exceptions for part in each)
    inputs = [(p.atom, PREMISE_EDGES[p.form]) for p in literals(premises)]
    inputs += [(atom, "premise") for atom in tested_in(premises)]
    inputs += [(atom, "unless") for atom in exceptions]
    reads = {(_predicate(atom), kind) for atom, kind in inputs}
    return tuple(sorted(reads)), tuple(map(_predicate, heads))


def _as_declared(
    declared: Declared, name: str, kind: NodeKind, beliefs: dict[Atom, Belief]
) -> DiagramNode:
    """The mean range of a score's or an attribute's atoms would say nothing."""
    node, named = _predicate_node(name, kind, beliefs), declared.vocabulary.named(name)
    if named is None:
        return node
    if named.text or named.declaration:
        node = replace(node, title=named.topic if named.text else named.label)
    if score := declared.scores.get(name):
        count = len(score.criteria)
        figures = "1 criterion" if count == 1 else f"{count:,} criteria"
        return DiagramNode("score", node.title, figures=figures, hint=str(score))
    if named.is_attribute and len(beliefs) > 1 and node.atom:
        likeliest = max(sorted(beliefs, key=Atom.sort_key), key=lambda a: beliefs[a].range.middle)
        figures = counted(len({atom.args[-1] for atom in beliefs}), "value")
        hint = f"{node.title}: {figures} have evidence."
        return DiagramNode(kind, node.title, figures=figures, hint=hint, atom=likeliest)
    return node


def _predicate_node(name: str, kind: NodeKind, beliefs: dict[Atom, Belief]) -> DiagramNode:
    """Of a few atoms, each has its row. Of many, the node has their mean."""
    node = DiagramNode(kind, show_term(name))
    if not beliefs:
        hint = f"Nothing is known of {node.title}."
        node = replace(node, figures="no evidence", range=UNKNOWN.range, hint=hint)
        return replace(node, kind="unknown") if kind == "fact" else node
    if len(beliefs) == 1:
        [(atom, belief)] = beliefs.items()
        node = replace(node, figures=range_figures(belief.range), range=belief.range, atom=atom)
        node = replace(node, subtitle=_arguments(atom))
        return replace(node, marks=belief_marks(belief), hint=verdict(atom, belief))
    values = beliefs.values()
    clashes = Counter(belief.status for belief in values)["contradiction"]
    marks = (Mark(counted(clashes, "contradiction"), "error"),) * bool(clashes)
    node = replace(node, marks=marks, atom=min(beliefs, key=Atom.sort_key))
    if len(beliefs) <= _MOST_ROWS:
        atoms = sorted(beliefs, key=Atom.sort_key)
        rows = tuple(NodeRow(_arguments(atom), beliefs[atom].range) for atom in atoms)
        return replace(node, rows=rows, hint="\n".join(verdict(a, beliefs[a]) for a in atoms))
    mean = Range(fmean(b.low for b in values), fmean(b.high for b in values))
    return replace(
        node,
        figures=range_figures(mean),
        range=mean,
        marks=marks or (Mark(f"mean of {len(beliefs):,}", "muted"),),
        hint=f"{node.title}: {len(beliefs):,} atoms have evidence. Their mean range is {mean}.",
    )


def _arguments(atom: Atom) -> str:
    return ", ".join(map(str, atom.args[atom.predicate == HAS_VALUE :]))


def _general(vocabulary: Vocabulary, atom: Atom) -> Atom:
    """Return the atom of the same predicate, or model's variable, that is about anything."""
    predicate = vocabulary.described(atom)
    if atom.predicate == HAS_VALUE or predicate.has_value:
        return predicate.atom(*predicate.subjects, Variable("value"))
    return Atom(atom.predicate, predicate.subjects)


def _add_rules(
    diagram: Diagram,
    reasoner: Reasoner,
    key: str,
    rules: list[Rule],
    starts: Mapping[Atom, float],
) -> None:
    """`starts` holds the base rates, from which a rate is for or against."""
    first = rules[0]
    if len(rules) == 1:
        node = statement_node(first, reasoner.standing(first))
    else:
        node = DiagramNode("group", counted(len(rules), "base rate"), figures="one for each value")
    hint = "\n".join([*map(str, rules[:8]), *["…"] * (len(rules) > 8)])
    diagram.add(key, replace(node, hint=hint, statement=first))
    for position, conclusion in enumerate(first.conclusions):
        lean = fmean(
            _middle(reasoner, rule, position)
            - starts.get(pattern_of(rule.conclusions[position].atom), 0.5)
            for rule in rules
        )
        way: EdgeKind = "start" if first.is_base_rate else "for" if lean >= 0 else "against"
        diagram.join(key, _key(_predicate(conclusion.atom)), way, 0.5)


def _middle(reasoner: Reasoner, rule: Rule, position: int) -> float:
    """For the atom of one conclusion, with `not` folded in."""
    middle = reasoner.standing(rule).range.middle
    return 1 - middle if rule.conclusions[position].form is Form.FALSE else middle


def pattern_of(atom: Atom) -> Atom:
    """Return the atom with all its variables alike, so that their names do not count."""
    args = (Variable("") if isinstance(arg, Variable) else arg for arg in atom.args)
    return Atom(atom.predicate, tuple(args))
