"""The nodes and edges that stand for an atom and its supports, made from their traces."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import replace
from itertools import chain, islice

from kbedit.belief.ranges import UNKNOWN, Belief
from kbedit.conditions.unification import match
from kbedit.explain.analysis.chaining import Traces
from kbedit.explain.analysis.instances import defeaters_of, unmet_exceptions
from kbedit.explain.graphs.declared import Declared
from kbedit.explain.graphs.diagram import (
    FLOWING_BACK,
    PREMISE_EDGES,
    Diagram,
    DiagramNode,
    EdgeKind,
    Instance,
    Mark,
    Tone,
    belief_marks,
    range_figures,
    statement_node,
)
from kbedit.explain.graphs.roles import EdgeRole, Roles, is_row
from kbedit.explain.graphs.score_nodes import score_inputs, score_node
from kbedit.explain.text.contributions import contribution_lines
from kbedit.explain.text.flow import by_itself
from kbedit.explain.text.rates import pulls_of
from kbedit.explain.text.signs import Signs
from kbedit.explain.wording import counted, figure, in_words, instance_text, short_name, verdict
from kbedit.language.syntax.statements import CERTAIN, Fact, Rule
from kbedit.language.syntax.terms import Atom, Form
from kbedit.reasoning.reasoner import Reasoner
from kbedit.reasoning.trace.records import Support, Trace

_INPUTS_SHOWN = 12  # premises and exceptions of one instance
_LONG_TITLE = 36
_FACTS_BESIDE = 2  # one on either side
_SIDES: dict[EdgeKind, Tone] = {"for": "evidence_for", "against": "evidence_against"}
_MOVING = ("for", "against", "back", "cut")  # each has its own group, and the others share one
_GROUP_WORDS = {
    "idle": "that move nothing",
    "cut": "cut off",
    "start": "starting point",
    "premise": "much the same",
    "back": "flowing back",
}


def atom_key(atom: Atom) -> str:
    return f"atom {atom}"


def instance_of(atom: Atom, support: Support) -> Instance:
    return Instance(atom, support.statement, support.bindings)


def keyed(atom: Atom, supports: list[Support], is_ranked: bool = False) -> dict[str, Support]:
    """Give each a key that leaves out its strength.

    Unless they are ranked, they go in the order of their text, so that numbers move nothing.
    """
    found: dict[str, Support] = {}
    by_text = sorted(supports, key=lambda each: (str(each.statement), str(each.bindings)))
    for support in supports if is_ranked else by_text:
        statement = support.statement
        if statement:
            # Logging a trial may give a rule its name.
            name = statement.name if isinstance(statement, Fact) else None
            statement = statement.with_strength(CERTAIN).with_name(name)
        key = f"{statement} {support.bindings} on {atom}"
        while key in found:
            key += "'"
        found[key] = support
    return found if is_ranked else dict(sorted(found.items()))


def inputs(support: Support) -> list[tuple[Atom, EdgeKind]]:
    return list(islice(_inputs(support), _INPUTS_SHOWN))


def _inputs(support: Support) -> Iterator[tuple[Atom, EdgeKind]]:
    for literal, _ in support.premises + support.alternatives:
        yield literal.atom, PREMISE_EDGES[literal.form]
    for compound in support.compounds:
        forms = {each.atom: each.form for option in compound.options for each, _ in option.readings}
        yield from ((a, PREMISE_EDGES[forms.get(a, Form.TRUE)]) for a in compound.atoms_read())
    for part in chain(*support.compound_exceptions):
        yield from ((atom, "unless") for atom in part.atoms_read())
    for exception in support.exceptions:
        yield from ((literal.atom, "unless") for literal, _ in exception)
    yield from ((literal.atom, "unless") for literal in unmet_exceptions(support))


def is_leaf(trace: Trace) -> bool:
    """A lone fact is drawn as one node with its atom."""
    supports = trace.supports
    if trace.score or supports[1:]:
        return False
    return not any(isinstance(each.statement, Rule) or each.rival for each in supports)


class BeliefNodes:
    """Makes each node once, however many diagrams it goes into."""

    def __init__(self, reasoner: Reasoner, traces: Traces) -> None:
        self.reasoner = reasoner
        self.trace, self.note = traces
        self.declared = Declared(reasoner)
        self._supports: dict[Instance, DiagramNode] = {}
        self._roles: dict[Atom, Roles] = {}

    def role(self, atom: Atom, support: Support) -> EdgeRole:
        if atom not in self._roles:
            self._roles[atom] = Roles(self.trace(atom), self.trace)
        return self._roles[atom].of(support)

    def atom(self, atom: Atom, is_open: bool | None, apart: bool = False) -> DiagramNode:
        """With `apart`, a lone fact is left to have a node of its own."""
        if atom.variables():
            hint = f"No {atom} is known."
            return DiagramNode("unknown", str(atom), figures="none known", hint=hint, pattern=atom)
        trace = self.trace(atom)
        if trace.score:
            return score_node(trace.score, self.declared, is_open)
        belief = trace.belief
        figures = "≈ " * (belief.status == "estimate") + range_figures(belief.range)
        hint = verdict(atom, belief)
        if belief.conflict:
            hint += f"\nConflict {figure(belief.conflict)}."
        if belief.status == "estimate":
            hint += f"\nEstimated from samples, with a standard error of {belief.error:.2g}."
        title, marks = self.declared.title(atom), belief_marks(belief)
        node = DiagramNode(
            "conclusion", title, "", figures, belief.range, marks, hint=hint, atom=atom
        )
        node = replace(node, words=in_words(belief))
        if apart or not is_leaf(trace):
            rows = self.declared.rivals(atom, self._belief)
            node = replace(node, is_open=is_open, rows=rows)
            if is_open is False and (fact := _sole_statement(trace)):
                is_of_case = fact in self.reasoner.case
                return replace(node, kind="fact", rows=(), statement=fact, is_of_case=is_of_case)
            if trace.supports:
                return node
        if not trace.supports:
            return replace(node, kind="unknown", figures="no evidence", is_adjustable=True)
        support = trace.supports[0]
        statement = support.statement
        if statement:
            own = self._statement_node(statement)
            is_positive = isinstance(statement, Fact) and statement.positive  # as its counts are
            node = replace(node, counts=own.counts * is_positive, is_adjustable=own.is_adjustable)
            node = replace(node, is_of_case=own.is_of_case)
        return replace(
            node,
            kind="fact" if statement else "model",
            marks=self.role(atom, support).marks or node.marks,
            hint=f"{hint}\n{instance_text(self.reasoner, support)}",
            statement=statement,
        )

    def add_supports(
        self, diagram: Diagram, atom: Atom, shown: Mapping[str, Support], rest: list[Support]
    ) -> list[Atom]:
        """Add what bears on the atom, with the rest in groups. Returns the atoms that they read."""
        read, target = [], atom_key(atom)
        groups: dict[EdgeKind | None, list[Support]] = defaultdict(list)
        for support in rest:
            kind = self.role(atom, support).kind
            groups[kind if kind in _MOVING else None].append(support)
        alone = [groups.pop(side)[0] for side in list(groups) if len(groups[side]) == 1]
        if alone:  # a group of one would take the room of what it hides
            shown = keyed(atom, [*shown.values(), *alone], is_ranked=True)
        # A fact or two need no layer of their own.
        facts = [support for support in shown.values() if isinstance(support.statement, Fact)]
        beside = len(facts) == len(shown) <= _FACTS_BESIDE and not groups
        for key, support in shown.items():
            diagram.add(key, self._support(atom, support))
            role = self.role(atom, support)
            diagram.join(key, target, role.kind, role.weight, beside)
            for other, kind in inputs(support):
                is_cut = kind == "premise" and _is_cut_off(self.trace(other))
                if role.kind == "back" and _is_reached(other, self.trace(atom)):
                    kind = FLOWING_BACK.get(kind, kind)
                diagram.join(atom_key(other), key, "cut" if is_cut else kind)
                read.append(other)
        applying = {support.statement: key for key, support in shown.items() if support.applies}
        for side, members in sorted(groups.items(), key=lambda group: group[0] or "still"):
            kind, *others = {self.role(atom, support).kind for support in members}
            kind, key = "idle" if others else kind, f"more {side} {atom}"
            diagram.add(key, _group_node(atom, kind, members))
            diagram.join(key, target, kind)
            applying = {support.statement: key for support in members} | applying
        for key, support in shown.items():
            for rule, _, chance in (
                () if is_row(self.trace(atom), support) else defeaters_of(support)
            ):
                if applying.get(rule, key) != key and self.role(atom, support).kind != "start":
                    diagram.join(applying[rule], key, "overrides", chance, beside=True)
                    if not support.fires and (winner := shown.get(applying[rule])):
                        self._crown(diagram, applying[rule], self.role(atom, winner))
        return read

    def _crown(self, diagram: Diagram, key: str, role: EdgeRole) -> None:
        """Mark a rule that has silenced another, unless it has been marked for something else."""
        if not role.marks and role.kind in _SIDES:
            tone = _SIDES[role.kind]
            diagram.add(key, replace(diagram.node(key), marks=(Mark("wins", tone),), wins=tone))

    def pulls(self, atom: Atom) -> dict[object, float]:
        """Return how far each rate moves the atom, by the measure with which Why ranks them."""
        signs = Signs(self.reasoner, self.declared.vocabulary, atom, None)
        pulls = pulls_of(self.trace(atom), signs)
        return {each.rule: abs(each.weight) * each.chance for each in pulls.signs} if pulls else {}

    def likeliest(self, atom: Atom) -> Atom:
        """Return the atom, or the likeliest value of an attribute whose value is left open."""
        values = self.reasoner.matching(atom) if atom.variables() else []
        belief = self.reasoner.belief
        return max(sorted(values, key=Atom.sort_key), key=lambda v: belief(v).c, default=atom)

    def criteria_inputs(self, atom: Atom) -> dict[Atom, EdgeKind]:
        """What the atom's criteria read, if it is a score."""
        scored = None if atom.variables() else self.trace(atom).score
        return score_inputs(scored) if scored else {}

    def join_scores(self, diagram: Diagram) -> None:
        """Each to those of its inputs that are drawn."""
        for score in [n.atom for n in diagram.nodes().values() if n.kind == "score" and n.atom]:
            for atom, kind in self.criteria_inputs(score).items():
                if atom_key(atom) in diagram.graph:
                    diagram.join(atom_key(atom), atom_key(score), kind, 0.3)

    def _belief(self, atom: Atom) -> Belief:
        """Without the cost of a trace, unless the chaining is other than plain forward."""
        return self.trace(atom).belief if self.note else self.reasoner.belief(atom)

    def _statement_node(self, statement: Fact | Rule) -> DiagramNode:
        node = self.declared.worded(statement_node(statement, self.reasoner.standing(statement)))
        is_of_case = statement in self.reasoner.case
        return replace(node, is_adjustable=False, is_of_case=True) if is_of_case else node

    def _support(self, atom: Atom, support: Support) -> DiagramNode:
        instance = instance_of(atom, support)
        if instance not in self._supports:
            self._supports[instance] = replace(self._support_node(atom, support), instance=instance)
        return self._supports[instance]

    def _support_node(self, atom: Atom, support: Support) -> DiagramNode:
        statement = support.statement
        if statement is None:
            return DiagramNode(
                "model", "model", "", range_figures(support.strength), support.strength
            )
        told = [line.text for line in contribution_lines(self.reasoner, support)]
        role = self.role(atom, support)
        if is_row(self.trace(atom), support):
            told = [f"It says how likely {atom} is in one state of its causes."]
        node = self._statement_node(statement)
        if isinstance(statement, Rule) and statement.is_base_rate and support.rival:
            node = replace(node, subtitle=f"of {statement.conclusions[0].atom.args[-1]}")
        if isinstance(statement, Rule) and len(node.title) > _LONG_TITLE:
            premises, arrow, conclusion = node.title.rpartition(" → ")
            if arrow and not statement.name and _concludes_a_value(statement):
                # Its edge says the rest, unless it concludes a rival value.
                rival = f"→ {conclusion}" if support.rival else ""
                node = replace(node, title=f"if {premises}", subtitle=rival)
        return replace(
            node,
            marks=role.marks,
            silent=role.is_silent and not (support.c or support.d),
            hint="\n".join([instance_text(self.reasoner, support), *told]),
        )


def _sole_statement(trace: Trace) -> Fact | None:
    """Return the fact that states a sign, if one fact alone does."""
    own = by_itself(trace) if trace.network and trace.network.stated else None
    stating = [support.statement for support in own.supports] if own else []
    return stating[0] if len(stating) == 1 and isinstance(stating[0], Fact) else None


def _is_reached(atom: Atom, trace: Trace) -> bool:
    """Say whether evidence flows back to the atom through the traced atom's rules."""
    reached = trace.network.reached if trace.network else ()
    return any(match(each, atom) is not None for each in reached)


def _concludes_a_value(rule: Rule) -> bool:
    heads = [head for head in rule.conclusions if head.form is Form.TRUE]
    is_one = len(heads) == len(rule.conclusions) == 1
    return is_one and len(heads[0].variables()) < len(heads[0].atom.args)


def _is_cut_off(trace: Trace) -> bool:
    """A cutoff has left nothing of it."""
    return trace.belief.range == UNKNOWN.range and any(s.cut for s in trace.supports)


def _group_node(atom: Atom, kind: EdgeKind, members: list[Support]) -> DiagramNode:
    statements = Counter(support.statement for support in members)
    only = members[0].statement if len(statements) == 1 else None
    tally = (f"{short_name(s)}: {counted(n, 'instance')}" for s, n in statements.most_common(8))
    is_about_rivals = kind == "for" and all(support.rival for support in members)
    return DiagramNode(
        "group",
        f"{len(members):,} more",
        short_name(only) if only else "",
        "against its rivals" if is_about_rivals else _GROUP_WORDS.get(kind, kind),
        is_open=False,
        hint="\n".join([*tally, *["…"] * (len(statements) > 8)]),
        atom=atom,
        statement=only,
    )
