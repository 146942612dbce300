"""Reading XMLBIF 0.3. In its tables the child varies fastest, then the last parent."""

from kbedit.formats.networks import NetworkBuilder
from kbedit.formats.refusal import quoted
from kbedit.formats.xml_tree import Element


def xmlbif_to_kb(root: Element) -> str:
    version = root.attributes.get("version", "0.3")
    if version.strip() != "0.3":
        # Earlier versions order their tables differently, so reading on would give wrong numbers.
        raise root.place.refuse(f"this is XMLBIF version {quoted(version)}; only 0.3 is read")
    network = root.one("network")
    if old := network.all("probability"):
        raise old[0].place.refuse(
            "<PROBABILITY> is from XMLBIF version 0.2 or earlier; only 0.3, with <DEFINITION>, "
            "is read"
        )
    builder = NetworkBuilder()
    for variable in network.all("variable"):
        name, kind = variable.one("name").text, variable.attributes.get("type", "nature")
        if kind.lower() != "nature":
            raise variable.place.refuse(
                f"{quoted(name)} is a {quoted(kind)} node; only chance variables can be imported"
            )
        builder.declare(name, [outcome.text for outcome in variable.all("outcome")], variable.place)
    for definition in network.all("definition"):
        child, table = definition.one("for").text, definition.one("table")
        parents = [given.text for given in definition.all("given")]
        rows = builder.split_rows(child, parents, table.probabilities(), definition.place)
        builder.add_table(child, parents, rows, definition.place)
    return builder.text()
