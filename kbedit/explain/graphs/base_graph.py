"""The whole base at a glance: its predicates and the rules between them."""

from collections import Counter, defaultdict, deque
from collections.abc import Iterator, Mapping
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
    Mark,
    NodeKind,
    belief_marks,
    statement_node,
)
from kbedit.explain.graphs.sections import Section
from kbedit.explain.wording import counted, outline, short_range, verdict
from kbedit.language.entries.index import model_variable
from kbedit.language.syntax.conditions import atoms_in, flattened, literals, scores_in
from kbedit.language.syntax.scores import Score
from kbedit.language.syntax.statements import Fact, Rule
from kbedit.language.syntax.terms import Atom, Form, Literal, Variable, show_term
from kbedit.reasoning.reasoner import Reasoner

_ATOMS_A_REPORT = 10_000
_MOST_RULES = 150  # of more, the nearest are drawn
_MOST_RULES_WORDED = 10  # wording is longer than names, and would shrink the type of a larger map
_MOST_LONE_PREDICATES = 60
_MOST_SIGNS_TRIED = 8  # atoms of one predicate
_SMALLEST_GROUP = 4  # of rules between the same predicates


class PredicateKey(NamedTuple):
    name: str
    takes_arguments: bool  # which tells it from a model's variable of the same name


Inputs = tuple[tuple[PredicateKey, EdgeKind], ...]
Subnetwork = tuple[Inputs, tuple[PredicateKey, ...]]  # what a rule reads, and what it concludes


def base_graph(
    reasoner: Reasoner, near: Atom | None = None, focus: Section | PredicateKey | None = None
) -> Diagram:
    """All of it, one section, or the rules that read or conclude one predicate.

    In a base too big to draw, the rules nearest to `near` are the ones shown.
    """
    diagram, declared = Diagram(_title(focus), is_map=True), Declared(reasoner)
    stated = set(focus.statements) if isinstance(focus, Section) else set()
    rules = sorted(reasoner.rules(), key=lambda rule: (outline(rule), str(rule)))
    alike: dict[Subnetwork, list[Rule]] = defaultdict(list)  # a score has a wiring and no rules
    elsewhere: set[PredicateKey] = set()  # those of the rules that are out of focus
    concluded: set[PredicateKey] = set()
    for each in list[Rule | Score]([*rules, *declared.scores.values()]):
        wiring = _wiring(each)
        concluded.update(wiring[1])
        if focus is None or each in stated or focus in _predicates(wiring):
            alike[wiring] += [each] if isinstance(each, Rule) else []
        else:
            elsewhere.update(_predicates(wiring))
    bundles, beliefs = _bundles(alike, near, diagram.notes), _by_predicate(reasoner)
    facts = {_predicate(each.atom) for each in stated if isinstance(each, Fact)}
    given = {focus} if isinstance(focus, PredicateKey) else facts if focus else set(beliefs)
    lone = sorted(given.difference(*map(_predicates, alike)))
    if len(lone) > _MOST_LONE_PREDICATES:
        hidden = counted(len(lone) - _MOST_LONE_PREDICATES, "more predicate")
        diagram.notes.append(f"Not shown: {hidden} that no rule{' here' * bool(focus)} uses.")
    modelled = reasoner.model.variables if reasoner.model else {}
    used = sorted({name for subnetwork, _ in bundles for name in _predicates(subnetwork)})
    for predicate in used + lone[:_MOST_LONE_PREDICATES]:
        kind: NodeKind = "conclusion" if predicate in concluded else "fact"
        kind = "model" if predicate.name in modelled and not predicate.takes_arguments else kind
        node = _as_declared(declared, predicate.name, kind, beliefs[predicate])
        diagram.add(
            _key(predicate), replace(node, is_open=False if predicate in elsewhere else None)
        )
    starts = {_pattern(r.conclusions[0]): _middle(reasoner, r, 0) for r in rules if r.is_base_rate}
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
        for name, way in wiring[0]:
            diagram.join(_key(name), key, FLOWING_BACK.get(way, way) if name in reached else way)
    centre = focus if isinstance(focus, PredicateKey) else near and _predicate(near)
    if centre and _key(centre) in diagram.graph:
        diagram.goal = _key(centre)
    return diagram


def _bundles(
    alike: Mapping[Subnetwork, list[Rule]], near: Atom | None, notes: list[str]
) -> list[tuple[Subnetwork, list[Rule]]]:
    """The rules that each node stands for."""
    bundles: list[tuple[Subnetwork, list[Rule]]] = []
    for subnetwork, rules in alike.items():
        is_one = not rules or rules[0].is_base_rate or len(rules) >= _SMALLEST_GROUP
        bundles += [(subnetwork, rules)] if is_one else [(subnetwork, [rule]) for rule in rules]
    if len(bundles) > _MOST_RULES:
        bundles = [bundles[index] for index in sorted(_nearest([w for w, _ in bundles], near))]
        shown, total = sum(len(rules) for _, rules in bundles), sum(map(len, alike.values()))
        notes.append(f"Showing {shown:,} of {total:,} rules: those nearest your choice.")
    return bundles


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


def predicate_at(key: str) -> PredicateKey | None:
    """The one that a node of the whole base stands for, unless it stands for rules."""
    kind, _, name = key.partition(" ")
    return PredicateKey(name, kind == "predicate") if kind in ("predicate", "proposition") else None


def _title(focus: Section | PredicateKey | None) -> str:
    if isinstance(focus, PredicateKey):
        return f"Around {show_term(focus.name)}"
    return focus.name if focus else "The whole base"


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
    inputs += [(atom, "premise") for atom in scores_in(premises)]
    inputs += [(atom, "unless") for atom in exceptions]
    reads = {(_predicate(atom), kind) for atom, kind in inputs}
    return tuple(sorted(reads)), tuple(map(_predicate, heads))


def _predicates(subnetwork: Subnetwork) -> list[PredicateKey]:
    return [*subnetwork[1], *(name for name, _ in subnetwork[0])]


def _nearest(wirings: list[Subnetwork], near: Atom | None) -> Iterator[int]:
    touching = defaultdict(list)
    for index, subnetwork in enumerate(wirings):
        for name in _predicates(subnetwork):
            touching[name].append(index)
    found: set[int] = set()
    for start in [_predicate(near), *touching] if near else list(touching):
        waiting = deque([start])
        while waiting:
            for index in touching.pop(waiting.popleft(), ()):
                if index not in found:
                    found.add(index)
                    yield index
                    waiting.extend(_predicates(wirings[index]))
                if len(found) == _MOST_RULES:
                    return


def _as_declared(
    declared: Declared, name: str, kind: NodeKind, beliefs: dict[Atom, Belief]
) -> DiagramNode:
    """The mean range of a score's or an attribute's atoms would say nothing."""
    node, named = _predicate_node(name, kind, beliefs), declared.vocabulary.named(name)
    if named is None:
        return node
    node = replace(node, title=named.text or node.title)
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
    node = DiagramNode(kind, show_term(name))
    if not beliefs:
        hint = f"Nothing is known of {node.title}."
        node = replace(node, figures="no evidence", range=UNKNOWN.range, hint=hint)
        return replace(node, kind="unknown") if kind == "fact" else node
    if len(beliefs) == 1:
        [(atom, belief)] = beliefs.items()
        node = replace(node, figures=short_range(belief.range), range=belief.range, atom=atom)
        return replace(node, marks=belief_marks(belief), hint=verdict(atom, belief))
    values = beliefs.values()
    mean = Range(fmean(b.low for b in values), fmean(b.high for b in values))
    marks = [Mark(f"mean of {len(beliefs):,}", "muted")]
    if clashes := Counter(belief.status for belief in values)["contradiction"]:
        marks = [Mark(counted(clashes, "contradiction"), "error")]
    return replace(
        node,
        figures=short_range(mean),
        range=mean,
        marks=tuple(marks),
        hint=f"{node.title}: {len(beliefs):,} atoms have evidence. Their mean range is {mean}.",
        atom=min(beliefs, key=Atom.sort_key),
    )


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
        noun = "base rate" if first.is_base_rate else "rule"
        node = DiagramNode("group", counted(len(rules), noun), figures="same predicates")
    hint = "\n".join([*map(str, rules[:8]), *["…"] * (len(rules) > 8)])
    diagram.add(key, replace(node, hint=hint, statement=first))
    for position, conclusion in enumerate(first.conclusions):
        lean = fmean(
            _middle(reasoner, rule, position)
            - starts.get(_pattern(rule.conclusions[position]), 0.5)
            for rule in rules
        )
        way: EdgeKind = "start" if first.is_base_rate else "for" if lean >= 0 else "against"
        diagram.join(key, _key(_predicate(conclusion.atom)), way, 0.5)


def _middle(reasoner: Reasoner, rule: Rule, position: int) -> float:
    """For the atom of one conclusion, with `not` folded in."""
    middle = reasoner.standing(rule).range.middle
    return 1 - middle if rule.conclusions[position].form is Form.FALSE else middle


def _pattern(literal: Literal) -> Atom:
    blank = Variable("")
    args = (blank if isinstance(arg, Variable) else arg for arg in literal.atom.args)
    return Atom(literal.atom.predicate, tuple(args))
