"""Reading GeNIe's XDSL. In its tables the child varies fastest, then the last parent.

That is how GeNIe saves them. pyAgrum 3.3 takes the first parent instead, so it is no peer here.
"""

from collections.abc import Sequence

from kbedit.formats.networks import Labels, NetworkBuilder
from kbedit.formats.refusal import quoted
from kbedit.formats.xml_tree import Element
from kbedit.language.syntax.diagnostics import KBError


def xdsl_to_kb(root: Element) -> str:
    nodes = root.one("nodes").children
    _refuse_other_kinds(root, nodes)
    _refuse_doubtful_order(root, nodes)
    titles = _titles(root)
    builder = NetworkBuilder()
    for node in nodes:
        name = _identifier(node)
        title = titles.get(name, name)
        states = [_identifier(state) for state in node.all("state")]
        builder.declare(name, states, node.place, note="" if title == name else title)
    for node in nodes:
        child = _identifier(node)
        parents = [name for found in node.all("parents") for name in found.text.split()]
        if node.tag == "cpt":
            table = node.one("probabilities")
            rows = builder.split_rows(child, parents, table.probabilities(), table.place)
        else:
            rows = _deterministic_rows(builder, child, parents, node.one("resultingstates"))
        builder.add_table(child, parents, rows, node.place)
    return builder.text()


def _identifier(element: Element) -> str:
    if not element.attributes.get("id"):
        raise element.place.refuse(f"<{element.tag}> has no id")
    return element.attributes["id"]


def _refuse_other_kinds(root: Element, nodes: list[Element]) -> None:
    errors = [
        node.place.error(
            f"{quoted(_identifier(node))} is a {quoted(node.tag)} node; "
            "only `cpt` and `deterministic` nodes can be imported"
        )
        for node in nodes
        if node.tag not in ("cpt", "deterministic")
    ]
    errors += [
        found.place.error("a dynamic network cannot be imported; unroll it first")
        for found in root.all("dynamic")
    ]
    if errors:
        raise KBError(errors)


def _refuse_doubtful_order(root: Element, nodes: list[Element]) -> None:
    marks = [genie for extensions in root.all("extensions") for genie in extensions.all("genie")]
    if not any(mark.attributes.get("app", "").startswith("aGrUM") for mark in marks):
        return
    for node in nodes:
        if any(len(parents.text.split()) > 1 for parents in node.all("parents")):
            raise node.place.refuse(
                f"the rows of {quoted(_identifier(node))} are in doubt: pyAgrum wrote this file, "
                "and it orders them unlike GeNIe; save the network as BIF instead"
            )


def _titles(root: Element) -> dict[str, str]:
    """The names that GeNIe shows, by identifier. They may sit in nested submodels."""
    titles = {}
    waiting = root.all("extensions")
    while waiting:
        element = waiting.pop()
        waiting += element.children
        if element.tag == "node" and element.all("name"):
            titles[element.attributes.get("id", "")] = element.all("name")[0].text
    return titles


def _deterministic_rows(
    builder: NetworkBuilder, child: str, parents: list[str], results: Element
) -> dict[Labels, Sequence[float]]:
    place, outcomes = results.place, results.text.split()
    rows, states = builder.row_labels(child, parents, place), builder.labels(child, place)
    if len(outcomes) != len(rows):
        raise place.refuse(
            f"{quoted(child)} needs {len(rows)} resulting states, but has {len(outcomes)}"
        )
    if unknown := set(outcomes) - set(states):
        raise place.refuse(f"{quoted(child)} has no state {quoted(min(unknown))}")
    return {
        labels: [float(state == outcome) for state in states]
        for labels, outcome in zip(rows, outcomes, strict=True)
    }
