"""The edits that forms, buttons and the text editor make. Each leaves all other text as it was.

An edit is only built here: `Document.apply` makes it, and `Document.errors_from` tries it.
"""

import datetime
from collections.abc import Iterable, Mapping

from kbedit.language.document.document import Document
from kbedit.language.entries.entry import Entry, switched_off, switched_on
from kbedit.language.entries.index import Role
from kbedit.language.entries.splicing import Edit, Hunk, build_edit, lines_in
from kbedit.language.parsing.comments import with_comments_of
from kbedit.language.parsing.parser import parse_setting
from kbedit.language.parsing.tokens import code_tokens
from kbedit.language.syntax.diagnostics import Diagnostic, Fix
from kbedit.language.syntax.lines import line_ending, split_lines, with_endings, without_ending
from kbedit.language.syntax.naming import descriptive_name, unused_name
from kbedit.language.syntax.spelling import quote
from kbedit.language.syntax.statements import Fact, Rule, Statement, Trial
from kbedit.language.syntax.terms import show_term


def add(
    document: Document,
    new: str | Statement | Iterable[Statement | str],
    beside: Entry | None = None,
) -> Edit:
    """Appends text or statements to the main file, or to the file that holds `beside`."""
    items = [new] if isinstance(new, str | Statement) else new
    text = "\n".join(without_ending(str(item)) for item in items)
    return build_edit(document.entries, [_appending(document, text, beside)] if text else [])


def _appending(document: Document, text: str, beside: Entry | None = None) -> Hunk:
    lines = document.lines_of_file(document.line_of(beside) if beside else 1)
    ending = (line_ending(document.entry_at(lines.start).text) if lines else "") or "\n"
    text = with_endings(text, ending)
    if not lines:
        return Hunk(lines.stop, (), text + ending)
    last = document.entry_at(lines[-1])
    if last.statement is None and last.diagnostic is not None:
        text = ending + text  # or an unfinished last line would run on into the new one
    return Hunk(lines.stop, (), text + ending if line_ending(last.text) else ending + text)


def remove(document: Document, entries: Iterable[Entry]) -> Edit:
    hunks = [_hunk(document, entry, "") for entry in dict.fromkeys(entries)]
    return build_edit(document.entries, hunks)


def _hunk(document: Document, entry: Entry, text: str) -> Hunk:
    return Hunk(document.line_of(entry), (entry,), text)


def _restating(document: Document, entry: Entry, new: str | Statement) -> Hunk:
    text = without_ending(str(new))
    if not text.strip():
        return _hunk(document, entry, "")
    if new == entry.statement:
        return _hunk(document, entry, entry.text)
    old = entry.text if entry.enabled else switched_on(entry.text)
    ending = line_ending(entry.text)
    if entry.statement is not None or entry.diagnostic is not None:
        text = with_comments_of(old, text)
    if len(split_lines(text)) != entry.line_count or not isinstance(new, str):
        text = with_endings(text, ending or document.line_ending)
    return _hunk(document, entry, (text if entry.enabled else switched_off(text)) + ending)


def replace(document: Document, entry: Entry, new: str | Statement) -> Edit:
    """Keeps the entry's comments and indentation, and leaves it switched off if it is."""
    return replace_many(document, {entry: new})


def replace_many(document: Document, changes: Mapping[Entry, str | Statement]) -> Edit:
    hunks = [_restating(document, entry, new) for entry, new in changes.items()]
    return build_edit(document.entries, hunks)


def switch(document: Document, entry: Entry, enabled: bool) -> Edit:
    if entry.statement is None or entry.enabled == enabled:
        return Edit()
    text = switched_on(entry.text) if enabled else switched_off(entry.text)
    return build_edit(document.entries, [_hunk(document, entry, text)])


def set_values(document: Document, **settings: float | str) -> Edit:
    """Rewrites or appends the main file's `set` lines. Raises KBError for a bad key or value."""
    hunks, new, own_lines = [], [], document.lines_of_file()
    for key, value in settings.items():
        shown = quote(value) if isinstance(value, str) else repr(float(value))
        setting = parse_setting(key, shown)
        setters = document.linked(Role.SETS, setting.key)
        if entries := [entry for entry in setters if document.line_of(entry) in own_lines]:
            hunks += [_restating(document, entry, setting) for entry in entries]
        elif setting.value != getattr(document.settings, setting.key):
            new.append(str(setting))
    if new:
        hunks.append(_appending(document, "\n".join(new)))
    return build_edit(document.entries, hunks)


def fresh_name(document: Document, statement: Fact | Rule) -> str:
    """A name that describes the statement, and that nothing has or refers to."""

    def is_taken(name: str) -> bool:
        return bool(document.named(name) or document.linked(Role.CITES, name))

    return unused_name(descriptive_name(statement), is_taken)


def _fact_or_rule(entry: Entry) -> Fact | Rule:
    if not isinstance(entry.statement, Fact | Rule):
        raise ValueError(f"{entry.text.strip()!r} is not a fact or a rule")
    return entry.statement


def log_trial(
    document: Document,
    entry: Entry,
    success: bool,
    note: str | None = None,
    date: datetime.date | None = None,
) -> Edit:
    """Appends a `trial` line, naming the statement first if it has no name."""
    statement = _fact_or_rule(entry)
    hunks = []
    if (name := statement.name) is None:
        name = fresh_name(document, statement)
        # Naming only one of a statement's repeats would make two sources out of one.
        repeats = document.find(statement) if entry.enabled else [entry]
        hunks = [_naming(document, repeat, name) for repeat in repeats]
    if isinstance(date, datetime.datetime):
        date = date.date()
    hunks.append(_appending(document, str(Trial(name, success, note or None, date)), entry))
    return build_edit(document.entries, hunks)


def _naming(document: Document, entry: Entry, name: str) -> Hunk:
    if entry.diagnostic is not None or ":-" in entry.text:
        return _restating(document, entry, _fact_or_rule(entry).with_name(name))
    start = code_tokens(entry.code)[0].start
    return _hunk(document, entry, f"{entry.text[:start]}{show_term(name)}: {entry.text[start:]}")


def make_counted(document: Document, entry: Entry) -> Edit:
    """Lets the statement's range come from its trials alone."""
    statement = _fact_or_rule(entry)
    if isinstance(statement, Rule) and statement.derivations:
        raise ValueError("a rule with `from` takes its strength from its parents")
    return replace(document, entry, statement.with_strength(statement.strength.counted()))


def apply_fix(document: Document, diagnostic: Diagnostic, fix: Fix) -> Edit:
    return replace(document, document.entry_at(diagnostic.line), fix.replacement)


def replace_lines(document: Document, first_line: int, count: int, text: str) -> Edit:
    """Puts exactly `text` in place of `count` lines and their endings; 0 lines inserts."""
    if not 1 <= first_line <= document.line_count + 2 or count < 0:
        raise IndexError(f"there is no line {first_line}")
    first_line = min(first_line, document.line_count + 1)
    start = first_line
    if first_line <= document.line_count:
        start = document.line_of(document.entry_at(first_line))
    covered: list[Entry] = []
    end = start
    for entry in document.entries.following(start):
        if end >= first_line + count:
            break
        covered.append(entry)
        end += entry.line_count
    lines = [line for entry in covered for line in split_lines(entry.text)]
    lines[first_line - start : first_line - start + count] = [text]
    return build_edit(document.entries, [Hunk(start, covered, "".join(lines))])


def replace_text(document: Document, text: str) -> Edit:
    """Makes `text` the whole text. Entries before the first change and after the last are kept."""
    entries = list(document)
    first = start = 0
    while first < len(entries) and text.startswith(entries[first].text, start):
        start += len(entries[first].text)
        first += 1
    last, end = len(entries), len(text)
    while last > first and text.endswith(entries[last - 1].text, start, end):
        last -= 1
        end -= len(entries[last].text)
    hunk = Hunk(lines_in(entries[:first]) + 1, entries[first:last], text[start:end])
    return build_edit(document.entries, [hunk])
