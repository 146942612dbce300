"""The whole base as the window shows it: folded into its sections, until one is opened."""

from collections.abc import Iterable
from typing import Literal as OneOf

from kbedit.explain.graphs.base_graph import PredicateKey, base_graph, predicate_at
from kbedit.explain.graphs.diagram import Diagram
from kbedit.explain.graphs.sections import folded_graph, section_at, sections
from kbedit.language.document.document import Entry
from kbedit.language.syntax.statements import Rule
from kbedit.language.syntax.terms import Atom
from kbedit.reasoning.reasoner import Reasoner

_MOST_RULES_UNFOLDED = 12  # a larger base is folded by its files and headings

# A section by its number, the neighbourhood of a predicate, every rule, or whatever is legible.
Focus = int | PredicateKey | OneOf["unfolded"] | None


def base_map(
    reasoner: Reasoner, entries: Iterable[Entry], near: Atom | None, focus: Focus
) -> Diagram:
    if isinstance(focus, PredicateKey):
        return base_graph(reasoner, near, focus)
    is_large = len(reasoner.rules()) > _MOST_RULES_UNFOLDED
    parts = sections(entries) if is_large and focus != "unfolded" else []
    if isinstance(focus, int) and focus < len(parts):
        return base_graph(reasoner, near, parts[focus])
    with_rules = sum(any(isinstance(s, Rule) for s in part.statements) for part in parts)
    return folded_graph(parts) if with_rules > 1 else base_graph(reasoner, near)


def focus_on(key: str) -> Focus:
    """What opening that node of a map leads to."""
    return predicate_at(key) or section_at(key)
