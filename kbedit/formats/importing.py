"""Another tool's file as .kb text. Each reader is imported only when needed: some load numpy."""

from pathlib import Path

from kbedit.files import decode, read_bytes
from kbedit.formats.refusal import quoted
from kbedit.formats.writing import as_comment
from kbedit.language.syntax.diagnostics import naming_file, refusal


def _from_program(data: bytes) -> str:
    from kbedit.formats.problog.program import problog_to_kb

    return problog_to_kb(decode(data))


def _from_bif(data: bytes) -> str:
    from kbedit.formats.bif import bif_to_kb

    text = decode(data)
    # Weka saves XMLBIF under this suffix too.
    return _from_xml(data) if text.lstrip().startswith("<") else bif_to_kb(text)


def _from_xml(data: bytes) -> str:
    from kbedit.formats.xdsl import xdsl_to_kb
    from kbedit.formats.xml_tree import parse_xml
    from kbedit.formats.xmlbif import xmlbif_to_kb

    root = parse_xml(data)
    if root.tag not in ("bif", "smile"):
        raise root.place.refuse(
            f"this XML starts with {quoted(root.tag)}, so it is neither XMLBIF nor GeNIe's XDSL"
        )
    return xmlbif_to_kb(root) if root.tag == "bif" else xdsl_to_kb(root)


_READERS = {
    ".bif": _from_bif,
    **dict.fromkeys((".xml", ".xmlbif", ".bifxml", ".xdsl"), _from_xml),
    **dict.fromkeys((".pl", ".problog", ".plp", ".pro", ".dl", ".datalog"), _from_program),
}
SUFFIXES = tuple(_READERS)


def import_file(path: Path, suffix: str | None = None) -> str:
    """Read as `suffix` says, by default the file's own. Raises KBError or OSError."""
    suffix = (suffix or path.suffix).lower()
    with naming_file(path):
        data = read_bytes(path)
        if suffix not in _READERS:
            raise refusal(f"the name does not end in one of {' '.join(SUFFIXES)}")
        text = _READERS[suffix](data)
    return "\n".join([*as_comment(f"Imported from {path.name}"), text])
