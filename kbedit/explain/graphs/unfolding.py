"""Which atoms and supports a graph draws: as many as there is room for, nearest first."""

from collections import deque
from collections.abc import Iterable, Mapping, Sequence
from itertools import islice, pairwise
from typing import NamedTuple

from kbedit.explain.graphs.belief_nodes import (
    BeliefNodes,
    atom_key,
    inputs,
    is_leaf,
    keyed,
)
from kbedit.explain.graphs.diagram import Diagram, DiagramNode
from kbedit.explain.text.flow import telling_signs
from kbedit.explain.wording import counted, listed
from kbedit.language.syntax.statements import Statement
from kbedit.language.syntax.terms import Atom
from kbedit.reasoning.trace.records import Support

_SUPPORTS_SHOWN = 4  # of one atom, if the rest are enough to be worth a group
_CONSEQUENCES_SHOWN = 3
_CONSEQUENCES_COUNTED = 1_000
_SMALLEST_GROUP = 3
_PAGE = 12  # what opening a group adds
_MOST_NODES = 400  # nothing more is expanded past this


class Unfolding(NamedTuple):
    """How much to show: what opens unasked, then what the user has opened or closed."""

    depth: int = 4  # in rules
    room: int = 30  # in nodes
    chosen: Mapping[Atom, bool] = {}
    pages: Mapping[Atom, int] = {}
    onward: int = 0  # how many rules deep the consequences go
    onward_pages: int = 0
    supports: int = _SUPPORTS_SHOWN
    kept: Statement | None = None  # which is drawn, however weak it is

    @property
    def is_users(self) -> bool:
        return bool(self.chosen or self.pages or self.onward_pages)

    def toggled(self, node: DiagramNode) -> "Unfolding":
        if node.is_onward:
            return self._replace(onward_pages=self.onward_pages + 1)
        if node.atom is None:
            return self
        if node.kind == "group":
            return self._replace(pages={**self.pages, node.atom: self.pages.get(node.atom, 0) + 1})
        chosen, pages = {**self.chosen, node.atom: not node.is_open}, {**self.pages, node.atom: 0}
        return self._replace(chosen=chosen, pages=pages)


def unfolded(
    diagram: Diagram, nodes: BeliefNodes, goals: Sequence[Atom], unfolding: Unfolding
) -> Diagram:
    """Fill the diagram with these atoms, what they rest on and what rests on them."""
    choice = _Choice(nodes, goals, unfolding)
    is_open = dict.fromkeys(choice.opened, True) | dict(unfolding.chosen)
    waiting = deque([*goals, *choice.consequences])
    seen, full = set(waiting), False
    while waiting:
        atom = waiting.popleft()
        nodes.reasoner.progress("Drawing the graph", len(seen), 0)
        wanted = is_open.get(atom, False)
        full = full or (wanted and len(diagram.graph) >= _MOST_NODES)
        shown, rest = choice.consequences.get(atom, []), list[Support]()
        is_whole = bool(shown) and len(shown) == len(nodes.trace(atom).supports)
        node = nodes.atom(atom, None if is_whole else wanted and not full)
        if node.is_open:
            shown, rest = _split(nodes, atom, unfolding, unfolding.pages.get(atom, 0), shown)
        diagram.add(atom_key(atom), node)
        read = nodes.add_supports(diagram, atom, keyed(atom, shown, bool(rest)), rest)
        for other in [*read, *(nodes.criteria_inputs(atom) if node.is_open else ())]:
            if other not in seen:
                seen.add(other)
                waiting.append(other)
    nodes.join_scores(diagram)
    if hidden := [atom for atom in choice.hidden if atom not in seen]:
        diagram.add("more consequences", _onward_group(hidden))
        diagram.join(atom_key(goals[0]), "more consequences", "feeds")
    if weaker := {atom for atom in choice.hidden_signs if atom not in seen}:
        diagram.notes.append(f"Not shown: {counted(len(weaker), 'weaker sign')}.")
    if full:
        diagram.notes.append(f"No more opens past {_MOST_NODES} nodes.")
    return diagram


class _Choice:
    """What opens unasked. What the user opens takes none of that room."""

    def __init__(self, nodes: BeliefNodes, goals: Sequence[Atom], unfolding: Unfolding) -> None:
        self._nodes, self._unfolding = nodes, unfolding
        self._seen, self._used = set(goals), len(goals)
        self.opened: list[Atom] = []
        self.consequences: dict[Atom, list[Support]] = {}  # each with the supports that lead to it
        self.hidden: list[Atom] = []  # the first goal's consequences that are not drawn
        self.hidden_signs: list[Atom] = []  # the goals' signs that there is no room for
        behind, ahead = list(goals), list(goals)
        for depth in range(max(unfolding.depth, unfolding.onward)):
            if not (behind or ahead):
                break
            causes = behind if depth < unfolding.depth else []
            behind = self._open(causes, depth == 0)
            for atom in causes:
                self._lead_to_signs(atom, depth == 0)
            ahead = self._lead_on(ahead, depth == 0) if depth < unfolding.onward else []
        hidden = [atom for atom in self.hidden if atom not in self._seen]
        if len(hidden) == 1:  # a group of one would take the room of what it hides
            self._lead_to(hidden[0], goals[0], anyway=True)

    def _take(
        self, supports: list[Support], more: int, anyway: bool, also: Iterable[Atom] = ()
    ) -> list[Atom] | None:
        """The atoms that these newly bring in, or None if there is no room for them."""
        read = {atom for support in supports for atom, _ in inputs(support)}.union(also)
        new = sorted(read - self._seen, key=str)
        needed = len(supports) + more + len(new)
        if not anyway and self._used + needed > self._unfolding.room:
            return None
        self._used += needed
        self._seen.update(new)
        return new

    def _open(self, atoms: list[Atom], are_goals: bool) -> list[Atom]:
        further = []
        for atom in atoms:
            if not atom.variables() and not is_leaf(self._nodes.trace(atom)):
                shown, rest = _split(self._nodes, atom, self._unfolding, pages=0)
                also = self._nodes.criteria_inputs(atom)
                if (new := self._take(shown, bool(rest), are_goals, also)) is not None:
                    self.opened.append(atom)
                    further += new
        return further

    def _lead_to_signs(self, atom: Atom, is_goal: bool) -> None:
        """Draw the way to the strongest signs, since the atom rests on them too."""
        nodes = self._nodes
        network = None if atom.variables() else nodes.trace(atom).network
        for number, sign in enumerate(telling_signs(network.signs if network else ())):
            between = map(nodes.likeliest, sign.route)
            way = [atom, *between, sign.findings[0][0]]
            is_needed = is_goal and number < self._unfolding.supports
            for (near, far), is_onward in zip(pairwise(way), sign.arrows, strict=False):
                effect, cause = (far, near) if is_onward else (near, far)
                if not self._lead_to(effect, cause, is_needed) and far not in self._seen:
                    break
            if is_goal and way[-1] not in self._seen:
                self.hidden_signs.append(way[-1])

    def _lead_on(self, atoms: list[Atom], are_goals: bool) -> list[Atom]:
        further = []
        asked = self._unfolding.onward_pages * _PAGE if are_goals else 0
        for atom in atoms:
            found = islice(self._nodes.reasoner.dependants(atom), _CONSEQUENCES_COUNTED)
            for number, other in enumerate(
                self._nodes.declared.leading(sorted(found, key=Atom.sort_key))
            ):
                is_listed = number < _CONSEQUENCES_SHOWN + asked
                if any(atom in dict(inputs(s)) for s in self.consequences.get(other, ())):
                    further.append(other)  # it is on the way to a sign
                elif is_listed and self._lead_to(other, atom, anyway=bool(asked)):
                    further.append(other)
                elif are_goals:
                    self.hidden.append(other)
        return further

    def _lead_to(self, consequence: Atom, cause: Atom, anyway: bool) -> bool:
        if consequence in self.opened or consequence.variables():
            return False
        drawn = self.consequences.get(consequence, [])
        supports = self._nodes.trace(consequence).supports
        reading = (s for s in supports if s not in drawn and cause in dict(inputs(s)))
        leading = list(islice(reading, _SUPPORTS_SHOWN))
        if not leading and cause not in self._nodes.criteria_inputs(consequence):
            return False
        if self._take(leading, consequence not in self._seen, anyway) is None:
            return False
        self._seen.add(consequence)
        self.consequences[consequence] = drawn + leading
        return True


def _split(
    nodes: BeliefNodes, atom: Atom, unfolding: Unfolding, pages: int, first: Iterable[Support] = ()
) -> tuple[list[Support], list[Support]]:
    """Return the supports to draw, and the rest.

    The strongest reasons come first, as in Why. Those that have no say come last.
    """
    room, supports = unfolding.supports + pages * _PAGE, list(nodes.trace(atom).supports)
    if len(supports) < room + _SMALLEST_GROUP:
        return supports, []
    first, pulls = list(first), nodes.pulls(atom)

    def rank(support: Support) -> tuple[bool, bool, bool, bool, float]:
        role = nodes.role(atom, support)
        strength = pulls.get(support.statement, 0 if pulls else role.weight)
        is_needed = support in first
        is_rival = _rules_out_a_rival(support)
        return not is_needed, role.kind == "idle", is_rival, role.is_silent, -strength

    ranks = [rank(support) for support in supports]
    supports = [supports[index] for index in sorted(range(len(ranks)), key=ranks.__getitem__)]
    if not pages and any(map(_rules_out_a_rival, supports)):
        # What rules out the other values is the least telling, and there is much of it.
        telling = sum(
            not (is_later and (is_idle or is_rival)) for is_later, is_idle, is_rival, *_ in ranks
        )
        room = min(room, telling or 1)
    shown, rest = supports[:room], supports[room:]
    kept = next((each for each in supports if each.statement == unfolding.kept), None)
    if unfolding.kept and kept and kept not in shown:
        shown.append(rest.pop(rest.index(kept)))
    return shown, rest


def _rules_out_a_rival(support: Support) -> bool:
    """A rival's rate is not such: it weighs as the value's own rates do."""
    return bool(support.rival and support.statement and not support.statement.strength.is_rate)


def _onward_group(atoms: list[Atom]) -> DiagramNode:
    many = "+" * (len(atoms) > _CONSEQUENCES_COUNTED - _CONSEQUENCES_SHOWN - 1)
    figures = "rests on it" if len(atoms) == 1 else "rest on it"
    title, hint = f"{len(atoms):,}{many} more", listed(atoms)
    return DiagramNode("group", title, figures=figures, is_open=False, hint=hint, is_onward=True)
