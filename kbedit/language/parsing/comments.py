"""Reads the headings in comments, and carries a statement's comments over to its new text."""

import re

from kbedit.language.parsing.tokens import Kind, tokenize
from kbedit.language.syntax.lines import line_ending, split_lines, without_ending

_HEADING = re.compile(r"\s*(?:##|#\s*[-=*]{2})(.*)")


def heading_in(comment: str) -> str | None:
    """Return the words of a comment such as `## Brakes` or `# ---- Brakes`."""
    return ruled[1].strip("-=*# \t") if (ruled := _HEADING.match(comment)) else None


def _comment(line: str) -> str:
    """The line's comment, with the space before it."""
    tokens = tokenize(line)
    if not tokens or tokens[-1].kind is not Kind.COMMENT:
        return ""
    return line[tokens[-2].end if len(tokens) > 1 else 0 : tokens[-1].end]


def with_comments_of(old: str, new: str) -> str:
    """`new`, indented like `old` and with those comments of `old` that it lacks.

    Comments stay on their lines if the statement has as many as before. Otherwise the last stays
    at the end and the others go above.
    """
    old_lines, lines = split_lines(old), split_lines(new)
    present = {_comment(line).strip() for line in lines}
    # Each comment to carry over, or "", and whether its line also held code.
    carried = [
        ("" if comment.strip() in present else comment, line.strip() != comment.strip())
        for line, comment in zip(old_lines, map(_comment, old_lines), strict=True)
    ]
    beside = [comment for comment, has_code in carried if has_code]
    above = [comment for comment, has_code in carried if comment and not has_code]
    if len(beside) != len(lines):
        *earlier, (last, _) = carried
        above = [comment for comment, _ in earlier if comment]
        beside = [""] * (len(lines) - 1) + [last]
    for position, (line, comment) in enumerate(zip(lines, beside, strict=True)):
        if comment and not _comment(line):
            lines[position] = without_ending(line).rstrip() + comment + line_ending(line)
    indent = "" if new[0].isspace() else old[: len(old) - len(old.lstrip(" \t"))]
    return "".join([*(f"{comment.strip()}\n" for comment in above), indent, *lines])
