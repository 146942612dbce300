"""Ground atoms, filed by predicate and indexed for joins."""

from collections.abc import Callable, Collection, Iterable, Sequence
from operator import itemgetter
from typing import Any

from kbedit.belief.ranges import UNKNOWN, Belief
from kbedit.language.syntax.terms import Atom, Signature, Term, Variable
from kbedit.reasoning.program.compiled_rules import DirectedRule

Args = tuple[Term, ...]  # all constants
Row = tuple[Any, ...]
Picker = Callable[[Row], Row]

# A rule, then the node of each atom that it joins. Flat, since there may be millions.
Instance = tuple[DirectedRule, *tuple["Node", ...]]


def basis(instance: Instance) -> object:
    """What an instance rests on, which its mirror images share."""
    forms = (literal.form for literal in instance[0].binders)
    return instance[0], frozenset(zip(forms, instance[1:], strict=False))


def picker(positions: Sequence[int]) -> Picker:
    """Like itemgetter, but gives a tuple however few the positions are."""
    if len(positions) > 1:
        return itemgetter(*positions)
    return itemgetter(slice(positions[0], positions[0] + 1) if positions else slice(0))


class Node:
    """A ground atom that some fact or rule instance bears on."""

    __slots__ = ("args", "belief", "signature", "supports")

    def __init__(self, signature: Signature, args: Args, supports: list[Instance]) -> None:
        self.signature = signature
        self.args = args
        self.supports = supports
        self.belief: Belief = UNKNOWN

    @property
    def atom(self) -> Atom:
        return Atom(self.signature[0], self.args)

    @property
    def label(self) -> str:
        """Tells this node from every other in one evaluation, whatever the order of statements."""
        return repr((self.signature[0], self.args))


class Variant(Node):
    """The same atom as another node, as it stands without some of the evidence."""

    __slots__ = ("original", "without")

    def __init__(self, original: Node, without: str = "") -> None:
        super().__init__(original.signature, original.args, [])
        self.original: Node = original.original if isinstance(original, Variant) else original
        self.without = without

    @property
    def label(self) -> str:
        return super().label + self.without


class Relation:
    """The nodes of one predicate. An index is built when a join first asks for it."""

    def __init__(self) -> None:
        self.nodes: dict[Args, Node] = {}
        self._indexes: dict[tuple[int, ...], dict[Args, dict[Node, None]]] = {}

    def index(self, positions: tuple[int, ...]) -> dict[Args, dict[Node, None]]:
        if positions not in self._indexes:
            self._indexes[positions] = {}
            self._file(positions, self.nodes.values())
        return self._indexes[positions]

    def fitting(self, terms: tuple[Term, ...]) -> Iterable[Node]:
        """The nodes that have each constant among the terms in its place."""
        positions = tuple(i for i, term in enumerate(terms) if not isinstance(term, Variable))
        if len(positions) == len(terms):
            return filter(None, [self.nodes.get(terms)])
        return self.index(positions).get(picker(positions)(terms), ())

    def add(self, nodes: dict[Args, Node]) -> None:
        self.nodes.update(nodes)
        for positions in self._indexes:
            self._file(positions, nodes.values())

    def remove(self, node: Node) -> None:
        del self.nodes[node.args]
        for positions, index in self._indexes.items():
            key = picker(positions)(node.args)
            del index[key][node]
            if not index[key]:
                del index[key]

    def _file(self, positions: tuple[int, ...], nodes: Collection[Node]) -> None:
        index, key_of = self._indexes[positions], picker(positions)
        for node in nodes:
            index.setdefault(key_of(node.args), {})[node] = None
