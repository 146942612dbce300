"""Another tool's file as .kb text. Each reader is imported only when needed: some load numpy."""

import re
from collections.abc import Callable
from pathlib import Path

from kbedit.files.decoding import STRAY_BYTE, Decoded, decode_text
from kbedit.files.disk import read_bytes
from kbedit.formats.refusal import quoted
from kbedit.formats.writing import as_comment
from kbedit.language.syntax.diagnostics import Diagnostic, naming_file, refusal

Warn = Callable[[Diagnostic], object]


def _from_program(text: str, warn: Warn) -> str:
    from kbedit.formats.problog.program import problog_to_kb

    return problog_to_kb(text, warn)


def _from_bif(text: str, _: Warn) -> str:
    from kbedit.formats.bif import bif_to_kb

    return bif_to_kb(text)


def _from_xml_text(text: str, _: Warn) -> str:
    """Without its declaration, which names an encoding that the text is no longer in."""
    bare = re.sub(r"(?i)^<\?xml[^>]*>", lambda it: re.sub(".", " ", it[0]), text)
    return _from_xml(bare.encode())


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


_READERS: dict[str, Callable[[str, Warn], str]] = {
    ".bif": _from_bif,
    **dict.fromkeys((".xml", ".xmlbif", ".bifxml", ".xdsl"), _from_xml_text),
    **dict.fromkeys((".pl", ".problog", ".plp", ".pro", ".dl", ".datalog"), _from_program),
}
SUFFIXES = tuple(_READERS)


def import_file(
    path: Path,
    suffix: str | None = None,
    encoding: str | None = None,
    on_guess: Callable[[Decoded], object] = lambda _: None,
    warn: Warn = lambda _: None,
) -> str:
    """Read as `suffix` says, by default the file's own. Raises KBError or OSError.

    `on_guess` is called if the decoded text has a notice for the user. `warn` gets each warning
    about the content, which is also a comment in the result.
    """
    suffix = (suffix or path.suffix).lower()
    with naming_file(path):
        data = read_bytes(path)
        if suffix not in _READERS:
            raise refusal(f"the name does not end in one of {' '.join(SUFFIXES)}")
        reader = _READERS[suffix]
        if suffix == ".bif" and decode_text(data, encoding).text.lstrip().startswith("<"):
            reader = _from_xml_text  # Weka saves XMLBIF under this suffix too
        if reader is _from_xml_text and encoding is None:
            text = _from_xml(data)  # XML names its own encoding
        else:
            decoded = decode_text(data, encoding)
            if decoded.notice:
                on_guess(decoded._replace(notice=decoded.notice.in_file(path)))
            text = reader(STRAY_BYTE.sub("\ufffd", decoded.text), lambda it: warn(it.in_file(path)))
    return "\n".join([*as_comment(f"Imported from {path.name}"), text])
