"""A Bayesian network whose tables are known to be sound. `checking.py` makes one."""

import math
from collections.abc import Iterable, Mapping
from difflib import get_close_matches
from functools import cached_property
from typing import NamedTuple

import networkx as nx

from kbedit.bayes.errors import QueryError
from kbedit.bayes.factors import Factor
from kbedit.bayes.values import Values, index_of, no_such_value
from kbedit.language.syntax.model_statements import Table, is_boolean
from kbedit.language.syntax.terms import HAS_VALUE, Atom, show_term
from kbedit.walks import reachable


class Block(NamedTuple):
    """One table. The factor's axes are the parents and then the variables."""

    table: Table
    factor: Factor


class BayesianNetwork:
    """Each variable is in exactly one block, and no variable is its own ancestor."""

    def __init__(
        self,
        variables: Mapping[str, Values],
        blocks: Iterable[Block],
        declared: Mapping[str, Values],
    ) -> None:
        self.variables = dict(variables)
        self.declared = dict(declared)  # with those that an error has made unusable
        # Sorted, so that not even rounding depends on the order of the statements.
        self.blocks = sorted(blocks, key=lambda block: block.table.variables)
        self.block_of = {name: block for block in self.blocks for name in block.table.variables}

    @cached_property
    def graph(self) -> "nx.DiGraph[str]":
        """Arrows from parents to children. A joint table's variables are chained in full."""
        graph: nx.DiGraph[str] = nx.DiGraph()
        graph.add_nodes_from(self.variables)
        for table, _ in self.blocks:
            for position, name in enumerate(table.variables):
                earlier = table.parents + table.variables[:position]
                graph.add_edges_from((parent, name) for parent in earlier)
        return graph

    def blocks_behind(self, names: Iterable[str]) -> list[Block]:
        """The tables of these variables and their ancestors. Every other table sums out to 1."""
        ancestors = reachable(names, lambda name: self.block_of[name].table.parents)
        needed = {self.block_of[name].table.variables for name in ancestors}
        return [block for block in self.blocks if block.table.variables in needed]

    def size(self, names: Iterable[str]) -> int:
        """The number of cells in a joint table of these variables."""
        return math.prod(len(self.variables[name]) for name in names)

    def values_of(self, name: str) -> Values:
        if name in self.variables:
            return self.variables[name]
        if name in self.declared:
            raise QueryError(f"{show_term(name)} cannot be used until the model's errors are fixed")
        raise QueryError(no_such_variable(name, self.declared))

    def locate(self, atom: Atom) -> tuple[str, int]:
        """The variable that an atom is about, and the index of the value that it asserts."""
        name = variable_of(atom)
        values = self.values_of(name)
        if atom.predicate == HAS_VALUE and atom.args:
            index = index_of(values, atom.args[1])
            if index is None:
                raise QueryError(no_such_value(name, values, atom.args[1]))
            return name, index
        if atom.args:
            raise QueryError(f"{show_term(name)} is a variable of the model: it takes no arguments")
        if not is_boolean(values):
            raise QueryError(
                f"{show_term(name)} is not just true or false; name one of its values, "
                f"as in {Atom(HAS_VALUE, (name, values[0]))}"
            )
        return self.locate(Atom(HAS_VALUE, (name, "true")))


def variable_of(atom: Atom) -> str:
    return str(atom.args[0]) if atom.predicate == HAS_VALUE and atom.args else atom.predicate


def no_such_variable(name: str, declared: Iterable[str]) -> str:
    by_folded = {other.casefold(): other for other in sorted(declared)}
    close = get_close_matches(name.casefold(), by_folded, n=1)
    hint = f"; did you mean {show_term(by_folded[close[0]])}?" if close else ""
    return f"{show_term(name)} is not a declared variable{hint}"
