"""Checking a table of mistakes, each with its lines, its cause and its text once mended."""

from kbedit.language import edits


def as_lines(text):
    return "".join(f"{line}\n" for line in text.split("; ") if line)


def assert_found_and_mended(document, found, severity, lines, cause, fixed):
    assert [(each.line, each.severity) for each in found] == [(line, severity) for line in lines]
    assert cause in found[0].cause
    assert document.errors() == (found if severity == "error" else [])
    assert bool(found[0].fixes) == (fixed is not None)
    if fixed is not None:
        document.apply(edits.apply_fix(document, found[0], found[0].fixes[0]))
        assert (document.text, document.diagnostics()) == (as_lines(fixed), [])
