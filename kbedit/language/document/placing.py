"""Where new text goes in a document, and what it keeps of the old."""

from kbedit.language.document.document import Document
from kbedit.language.entries.entry import Entry, switched_off, switched_on
from kbedit.language.entries.splicing import Hunk
from kbedit.language.parsing.comments import with_comments_of
from kbedit.language.syntax.lines import line_ending, split_lines, with_endings, without_ending
from kbedit.language.syntax.statements import Include, Setting, Statement


def appending(document: Document, text: str, beside: Entry | None = None) -> Hunk:
    lines = document.lines_of_file(document.line_of(beside) if beside else 1)
    ending = (line_ending(document.entry_at(lines.start).text) if lines else "") or "\n"
    text = with_endings(text, ending)
    if not lines:
        return Hunk(lines.stop, (), text + ending)
    last = document.entry_at(lines[-1])
    if last.is_unfinished:
        text = ending + text  # or an unfinished last line would run on into the new one
    return Hunk(lines.stop, (), text + ending if line_ending(last.text) else ending + text)


def overwriting(document: Document, entry: Entry, text: str) -> Hunk:
    return Hunk(document.line_of(entry), (entry,), text)


def restating(document: Document, entry: Entry, new: str | Statement) -> Hunk:
    text = without_ending(str(new))
    if not text.strip():
        return overwriting(document, entry, "")
    if new == entry.statement:
        return overwriting(document, entry, entry.text)
    old = entry.text if entry.enabled else switched_on(entry.text)
    ending = line_ending(entry.text)
    if entry.statement is not None or entry.diagnostic is not None:
        text = with_comments_of(old, text)
    if len(split_lines(text)) != entry.line_count or not isinstance(new, str):
        text = with_endings(text, ending or document.line_ending)
    return overwriting(document, entry, (text if entry.enabled else switched_off(text)) + ending)


def ending_at(document: Document, entry: Entry) -> str:
    first = document.entry_at(document.lines_of_file(document.line_of(entry)).start)
    return line_ending(split_lines(first.text)[0]) or "\n"


def after(document: Document, entry: Entry, text: str) -> Hunk:
    ending = ending_at(document, entry)
    text = with_endings(f"{text}\n" if line_ending(entry.text) else f"\n{text}", ending)
    return Hunk(document.line_of(entry) + entry.line_count, (), text)


def above(document: Document, entry: Entry, text: str) -> Hunk:
    """Above its note too."""
    line = document.line_of(entry) - len(document.comments_above(entry))
    gap = "\n" if line > 1 and document.entry_at(line - 1).is_unfinished else ""
    return Hunk(line, (), with_endings(f"{gap}{text}\n", ending_at(document, entry)))


def heading(document: Document, text: str) -> Hunk:
    """Before the main file's statements, but after its opening comment, settings and includes."""
    opening = None
    for line in document.lines_of_file():
        entry = document.entry_at(line)
        if entry.is_unfinished or not isinstance(entry.statement, Setting | Include | None):
            break
        opening = (
            entry if entry.statement or (opening is None and not entry.text.strip()) else opening
        )
    else:
        return appending(document, text)
    if opening is None:
        return above(document, entry, f"{text}\n")
    return after(document, opening, f"\n{text}" if opening.statement else f"{text}\n")
