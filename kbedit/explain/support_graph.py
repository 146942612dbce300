"""The facts and rules behind one conclusion, as a graph that opens a part at a time."""

from collections import Counter, defaultdict, deque
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from typing import NamedTuple

from kbedit.belief.ranges import UNKNOWN, show_probability
from kbedit.explain.analysis.chaining import Traces, traces_for
from kbedit.explain.analysis.instances import defeaters_of, unmet_exceptions
from kbedit.explain.graphs.diagram import (
    PREMISE_EDGES,
    Diagram,
    EdgeKind,
    Mark,
    Node,
    belief_marks,
    statement_node,
)
from kbedit.explain.text.contributions import contribution_lines
from kbedit.explain.wording import counted, figure, instance_text, short_name, short_range, verdict
from kbedit.language.syntax.statements import CERTAIN, Rule
from kbedit.language.syntax.terms import Atom, Literal
from kbedit.reasoning.reasoner import Reasoner
from kbedit.reasoning.trace.records import Support, Trace

_SUPPORTS_SHOWN = 4  # of one atom, if the rest are enough to be worth a group
_SMALLEST_GROUP = 3
_SUPPORTS_PER_PAGE = 12  # that opening a group adds
_INPUTS_SHOWN = 12  # premises and exceptions of one instance
_MOST_NODES = 400

_GROUP_WORDS = {"idle": "that give nothing", "cut": "cut off"}


class Unfolding(NamedTuple):
    """How much to show: what opens unasked, then what the user has opened or closed."""

    depth: int = 4  # in rules
    room: int = 30  # in nodes
    chosen: Mapping[Atom, bool] = {}
    pages: Mapping[Atom, int] = {}

    def toggled(self, node: Node) -> "Unfolding":
        if node.atom is None:
            return self
        if node.kind == "group":
            return self._replace(pages={**self.pages, node.atom: self.pages.get(node.atom, 0) + 1})
        chosen, pages = {**self.chosen, node.atom: not node.is_open}, {**self.pages, node.atom: 0}
        return self._replace(chosen=chosen, pages=pages)


def support_graph(reasoner: Reasoner, goal: Literal, unfolding: Unfolding | None = None) -> Diagram:
    return support_graphs(reasoner, goal, [unfolding or Unfolding()])[0]


def support_graphs(
    reasoner: Reasoner, goal: Literal, unfoldings: Iterable[Unfolding], asked: bool | None = None
) -> list[Diagram]:
    """One for each unfolding, from a single round of reasoning."""
    traces = traces_for(reasoner, goal, asked)
    return [_Builder(reasoner, goal.atom, each, traces).build() for each in unfoldings]


def _atom_key(atom: Atom) -> str:
    return f"atom {atom}"


def _edge_kind(support: Support) -> EdgeKind:
    if support.cut:
        return "cut"
    if not support.fires:
        return "silenced" if support.applies else "idle"
    # A covered rate has no contribution of its own, so read its side from its range.
    c, d = (support.c, support.d) if not support.pooled else _masses(support)
    return "idle" if not (c or d) else "for" if c >= d else "against"


def _masses(support: Support) -> tuple[float, float]:
    return support.fires * support.strength.low, support.fires * (1 - support.strength.high)


def _inputs(support: Support) -> Iterator[tuple[Atom, EdgeKind]]:
    for literal, _ in support.premises + support.alternatives:
        yield literal.atom, PREMISE_EDGES[literal.form]
    for exception in support.exceptions:
        yield from ((literal.atom, "unless") for literal, _ in exception)
    yield from ((literal.atom, "unless") for literal in unmet_exceptions(support))


def _is_leaf(trace: Trace) -> bool:
    """A lone fact is drawn as one node with its atom."""
    supports = trace.supports
    return not supports or (len(supports) == 1 and not isinstance(supports[0].statement, Rule))


def _is_cut_off(trace: Trace) -> bool:
    """A cutoff has left nothing of it."""
    return trace.belief.range == UNKNOWN.range and any(s.cut for s in trace.supports)


class _Builder:
    def __init__(self, reasoner: Reasoner, goal: Atom, unfolding: Unfolding, traces: Traces):
        self._reasoner, self._goal, self._unfolding = reasoner, goal, unfolding
        self._trace, note = traces
        self._diagram = Diagram(f"Support of {goal}", _atom_key(goal), [note] * bool(note))

    def build(self) -> Diagram:
        is_open = dict.fromkeys(self._opened_unasked(), True) | dict(self._unfolding.chosen)
        waiting, seen = deque([self._goal]), {self._goal}
        full = False
        while waiting:
            atom = waiting.popleft()
            self._reasoner.progress("Drawing the graph", len(seen), 0)
            wanted = is_open.get(atom, False)
            full = full or (wanted and len(self._diagram.graph) >= _MOST_NODES)
            node = self._atom_node(atom, wanted and not full)
            self._diagram.add(_atom_key(atom), node)
            for premise in self._add_supports(atom) if node.is_open else ():
                if premise not in seen:
                    seen.add(premise)
                    waiting.append(premise)
        if full:
            self._diagram.notes.append(f"No more opens past {_MOST_NODES} nodes.")
        return self._diagram

    def _opened_unasked(self) -> Iterator[Atom]:
        """Nearest first, while there is room. What the user opens takes none of that room."""
        waiting, seen, used = deque([(self._goal, 1)]), {self._goal}, 1
        while waiting:
            atom, depth = waiting.popleft()
            if atom.variables() or _is_leaf(trace := self._trace(atom)):
                continue
            shown, rest = _split(trace, pages=0)
            inputs = (atom for s in shown for atom, _ in list(_inputs(s))[:_INPUTS_SHOWN])
            new = sorted(set(inputs) - seen, key=str)
            needed = len(shown) + bool(rest) + len(new)
            if atom == self._goal or used + needed <= self._unfolding.room:
                yield atom
                used += needed
                seen.update(new)
                waiting.extend((other, depth + 1) for other in new if depth < self._unfolding.depth)

    def _atom_node(self, atom: Atom, is_open: bool) -> Node:
        if atom.variables():
            return Node("unknown", str(atom), figures="none known", hint=f"No {atom} is known.")
        trace = self._trace(atom)
        belief = trace.belief
        figures = "≈ " * (belief.status == "estimate") + short_range(belief.range)
        hint = verdict(atom, belief)
        if belief.conflict:
            hint += f"\nConflict {figure(belief.conflict)}."
        if belief.status == "estimate":
            hint += f"\nEstimated from samples, with a standard error of {belief.error:.2g}."
        node = Node("conclusion", str(atom), "", figures, belief.range, belief_marks(belief))
        node = replace(node, hint=hint, atom=atom)
        if not _is_leaf(trace):
            return replace(node, is_open=is_open)
        if not trace.supports:
            return replace(node, kind="unknown", figures="no evidence")
        support = trace.supports[0]
        return replace(
            node,
            kind="fact" if support.statement else "model",
            marks=_support_marks(support) or node.marks,
            hint=f"{hint}\n{instance_text(self._reasoner, support)}",
            statement=support.statement,
        )

    def _add_supports(self, atom: Atom) -> Iterator[Atom]:
        """Add what bears on the atom, and yield the atoms that bear on that."""
        diagram = self._diagram
        shown, rest = _split(self._trace(atom), self._unfolding.pages.get(atom, 0))
        keyed = _keyed(atom, shown)
        for key, support in keyed.items():
            diagram.add(key, self._support_node(support))
            diagram.join(key, _atom_key(atom), _edge_kind(support), sum(_masses(support)))
            for other, kind in list(_inputs(support))[:_INPUTS_SHOWN]:
                is_cut = kind == "premise" and _is_cut_off(self._trace(other))
                diagram.join(_atom_key(other), key, "cut" if is_cut else kind)
                yield other
        firing = {support.statement: key for key, support in keyed.items() if support.applies}
        groups = defaultdict(list)
        for support in rest:
            groups[_edge_kind(support)].append(support)
        for kind, members in sorted(groups.items()):
            key = f"more {kind} {atom}"
            diagram.add(key, _group_node(atom, kind, members))
            diagram.join(key, _atom_key(atom), kind)
            firing = {support.statement: key for support in members} | firing
        for key, support in keyed.items():
            for rule, _, chance in defeaters_of(support):
                if firing.get(rule, key) != key:
                    diagram.join(firing[rule], key, "overrides", chance)

    def _support_node(self, support: Support) -> Node:
        statement = support.statement
        if statement is None:
            return Node("model", "model", "", short_range(support.strength), support.strength)
        told = (line.text for line in contribution_lines(self._reasoner, support))
        return replace(
            statement_node(statement, self._reasoner.standing(statement)),
            marks=_support_marks(support),
            silent=not support.fires or (bool(support.cut) and not (support.c or support.d)),
            hint="\n".join([instance_text(self._reasoner, support), *told]),
        )


def _split(trace: Trace, pages: int) -> tuple[list[Support], list[Support]]:
    """The supports to draw, and the rest. The best of each kind comes before the second best."""
    room = _SUPPORTS_SHOWN + pages * _SUPPORTS_PER_PAGE
    if len(trace.supports) < room + _SMALLEST_GROUP:
        return list(trace.supports), []
    met: Counter[EdgeKind] = Counter()
    ranked = []
    for index, support in enumerate(trace.supports):
        met[kind := _edge_kind(support)] += 1
        ranked.append((kind == "idle", met[kind], index))
    supports = [trace.supports[index] for *_, index in sorted(ranked)]
    return supports[:room], supports[room:]


def _keyed(atom: Atom, supports: list[Support]) -> dict[str, Support]:
    """Keys that leave out the strength, in the order of their text: numbers must move nothing."""
    keyed: dict[str, Support] = {}
    for support in sorted(supports, key=lambda each: (str(each.statement), str(each.bindings))):
        statement = support.statement
        if statement:
            statement = statement.with_strength(CERTAIN).with_name(None)
        key = f"{statement} {support.bindings} on {atom}"
        while key in keyed:
            key += "'"
        keyed[key] = support
    return dict(sorted(keyed.items()))


def _support_marks(support: Support) -> tuple[Mark, ...]:
    if support.cut:
        return (Mark(f"cut by {support.cut}", "warning"),)
    if defeaters := defeaters_of(support):
        word = "too vague" if all(s.cause == "vague" for s in defeaters) else "overridden"
        share = f" {show_probability(1 - support.fires / support.applies, 3)}"
        return (Mark(word + share * (support.fires > 0), "error"),)
    if not support.applies:
        blocked = support.exceptions and all(p for _, p in support.premises + support.alternatives)
        return (Mark("blocked", "error") if blocked else Mark("does not apply", "muted"),)
    return (Mark("in cover", "muted"),) if support.pooled else ()


def _group_node(atom: Atom, kind: EdgeKind, members: list[Support]) -> Node:
    statements = Counter(support.statement for support in members)
    only = members[0].statement if len(statements) == 1 else None
    tally = (f"{short_name(s)}: {counted(n, 'instance')}" for s, n in statements.most_common(8))
    return Node(
        "group",
        f"{len(members):,} more",
        short_name(only) if only else "",
        _GROUP_WORDS.get(kind, kind),
        is_open=False,
        hint="\n".join([*tally, *["…"] * (len(statements) > 8)]),
        atom=atom,
        statement=only,
    )
