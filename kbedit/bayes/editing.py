"""Edits to a document's model, each of which leaves the model's tables sound.

They read the document as it stands, not a Model, which may be an edit behind. A request that
cannot be met raises ModelError, or KBError for text that does not parse.
"""

import re
from collections.abc import Sequence
from itertools import product

import networkx as nx
import numpy as np

from kbedit.bayes.checking import check_network
from kbedit.bayes.errors import ModelError
from kbedit.bayes.factors import Factor
from kbedit.bayes.network import BayesianNetwork, Block, variable_of
from kbedit.bayes.tables import tidy, uniform_table
from kbedit.bayes.values import Values, literal_for
from kbedit.language import edits
from kbedit.language.document.document import Document
from kbedit.language.entries.entry import Entry
from kbedit.language.entries.splicing import Edit
from kbedit.language.parsing.parser import parse_statement
from kbedit.language.syntax.model_statements import Observation, Table, VariableDeclaration
from kbedit.language.syntax.statements import Statement
from kbedit.language.syntax.terms import HAS_VALUE, Atom, Constant, Literal, show_term
from kbedit.limits import MAX_TABLE_CELLS


def toggle_observation(document: Document, name: str, values: Values, value: Constant) -> Edit:
    """Observe the value in place of whatever was observed of it, or take that very one back."""
    literal = literal_for(name, values, value)
    entries = _observations(document, name)
    if not entries:
        return edits.add(document, Observation(literal))
    changes: dict[Entry, str | Statement] = dict.fromkeys(entries, "")
    spellings = (Observation(literal), Observation(Literal(Atom(HAS_VALUE, (name, value)))))
    if not any(entry.statement in spellings for entry in entries):
        changes[entries[0]] = Observation(literal)
    return edits.replace_many(document, changes)


def clear_observations(document: Document, name: str | None = None) -> Edit:
    return edits.remove(document, _observations(document, name))


def add_variable(document: Document, name: str, values: str) -> Edit:
    """With equal chances. `values` is a list as typed, or empty for true and false."""
    listed = values.strip().removeprefix("{").removesuffix("}")
    text = f"variable {show_term(name)}" + (f" in {{{listed}}}" if listed else "")
    declaration = parse_statement(text)
    assert isinstance(declaration, VariableDeclaration)
    if declaration.name in _network(document).declared:
        raise ModelError(f"there is already a variable called {show_term(name)}")
    table = uniform_table(declaration.name, len(declaration.values))
    return edits.add(document, [declaration, table])


def remove_variable(document: Document, name: str) -> Edit:
    """With its observations. It is summed out of a joint table, and averaged out as a parent."""
    network = _network(document)
    network.values_of(name)
    gone = document.find(VariableDeclaration(name, network.variables[name]))
    changes: dict[Entry, str | Statement] = dict.fromkeys(gone + _observations(document, name), "")
    for block in network.blocks:
        if name in block.factor.scope:
            variables = tuple(other for other in block.table.variables if other != name)
            parents = tuple(other for other in block.table.parents if other != name)
            new = _reshaped(network, block, variables, parents) if variables else ""
            changes |= dict.fromkeys(document.find(block.table), new)
    return edits.replace_many(document, changes)


def possible_parents(network: BayesianNetwork, name: str) -> list[str]:
    """Those that would not close a cycle."""
    first = network.block_of[name].table.variables[0]
    barred = {first, *nx.descendants(network.graph, first)}
    return [other for other in network.variables if other not in barred]


def set_parents(document: Document, name: str, parents: Sequence[str]) -> Edit:
    """A new parent repeats the rows for each of its values; a lost one averages them."""
    network = _network(document)
    network.values_of(name)
    block = network.block_of[name]
    if barred := set(parents) - set(possible_parents(network, name)):
        raise ModelError(f"{show_term(min(barred))} as a parent would make a cycle")
    kept = [parent for parent in block.table.parents if parent in parents]
    ordered = tuple(dict.fromkeys([*kept, *parents]))
    if ordered == block.table.parents:
        return Edit()
    if network.size(ordered + block.table.variables) > MAX_TABLE_CELLS:
        raise ModelError(f"the table would have over {MAX_TABLE_CELLS:,} cells")
    return replace_table(
        document, block.table, _reshaped(network, block, block.table.variables, ordered)
    )


def replace_table(document: Document, old: Table, new: Table) -> Edit:
    if not (entries := document.find(old)):
        raise ModelError("this table is not in the file as it stands")
    return edits.replace_many(document, dict.fromkeys(entries, new))


def read_chance(text: str) -> float:
    """As a table would read it, so 5/12 and 90% are fine."""
    if not re.fullmatch(r"[-+.\deE]+ *(%|/ *[.\d]+)?", text.strip()):
        raise ModelError("type one probability, such as 0.25, 1/4 or 25%")
    table = parse_statement(f"P(x) {{ {text} }}")
    if not isinstance(table, Table) or len(table.rows[0][1]) != 1:
        raise ModelError(f"{text} is not one number")
    return table.rows[0][1][0]


def _network(document: Document) -> BayesianNetwork:
    return check_network(document.statements())[0]


def _observations(document: Document, name: str | None) -> list[Entry]:
    return [
        entry
        for entry in document
        if entry.enabled
        and isinstance(entry.statement, Observation)
        and name in (None, variable_of(entry.statement.literal.atom))
    ]


def _reshaped(
    network: BayesianNetwork, block: Block, variables: tuple[str, ...], parents: tuple[str, ...]
) -> Table:
    scope = parents + variables
    kept = tuple(name for name in block.factor.scope if name in scope)
    averaged = network.size(name for name in block.table.parents if name not in parents)
    array = Factor(kept, block.factor.summed_onto(kept) / averaged).aligned(scope)
    shape = [len(network.variables[name]) for name in scope]
    numbers = np.broadcast_to(array, shape).reshape(-1, shape[-1]).tolist()
    labels = product(*(network.variables[name] for name in scope[:-1]))
    cells = (tuple(map(tidy, row)) for row in numbers)
    return Table(variables, parents, tuple(zip(labels, cells, strict=True)))
