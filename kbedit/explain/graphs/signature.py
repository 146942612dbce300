"""A checksum inside each picture, which tells that kbedit drew it and nobody has retouched it."""

import re
import zlib

_WORDS = b"drawn by kbedit, checksum "
_SIGNATURE = re.compile(_WORDS + rb"[0-9a-f]{8}")


def signed(picture: bytes, suffix: str) -> bytes:
    checksum = zlib.crc32(_comparable(picture, suffix))
    place = {".png": len(picture) - 12, ".pdf": picture.rfind(b"startxref")}.get(
        suffix, len(picture)
    )  # a PNG ends with a chunk of 12 bytes, and a PDF with the place of its index
    return picture[:place] + _wrapped(_WORDS + b"%08x" % checksum, suffix) + picture[place:]


def is_signed(picture: bytes, suffix: str) -> bool:
    picture = _comparable(picture, suffix)
    return any(
        signed(picture.replace(_wrapped(signature, suffix), b""), suffix) == picture
        for signature in _SIGNATURE.findall(picture)[-1:]
    )


def _comparable(picture: bytes, suffix: str) -> bytes:
    """Version control may change the line endings of text."""
    return picture.replace(b"\r\n", b"\n") if suffix in (".svg", ".dot", ".html") else picture


def _wrapped(signature: bytes, suffix: str) -> bytes:
    """As a comment in this format."""
    if suffix == ".png":
        chunk = b"tEXtComment\0" + signature
        return (len(chunk) - 4).to_bytes(4) + chunk + zlib.crc32(chunk).to_bytes(4)
    return {".pdf": b"%% %s\n", ".dot": b"// %s\n"}.get(suffix, b"<!-- %s -->\n") % signature
