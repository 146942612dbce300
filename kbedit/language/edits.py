"""The edits that forms, buttons and the text editor make. Each leaves all other text as it was.

An edit is only built here: `Document.apply` makes it, and `Document.errors_from` tries it.
"""

import datetime
from collections.abc import Collection, Iterable, Mapping
from itertools import groupby
from operator import attrgetter

from kbedit.language.document import placing
from kbedit.language.document.document import Document
from kbedit.language.entries.case_text import updated_case, with_marks, without_marks
from kbedit.language.entries.entry import Entry, switched_off, switched_on
from kbedit.language.entries.index import Role
from kbedit.language.entries.splicing import Edit, Hunk, build_edit, lines_in
from kbedit.language.parsing.parser import parse_setting
from kbedit.language.parsing.tokens import code_tokens
from kbedit.language.syntax.canonical import canonical_key
from kbedit.language.syntax.declarations import Declaration
from kbedit.language.syntax.diagnostics import Diagnostic, Fix
from kbedit.language.syntax.lines import line_ending, split_lines, with_endings, without_ending
from kbedit.language.syntax.naming import descriptive_name, unused_name
from kbedit.language.syntax.spelling import quote
from kbedit.language.syntax.statements import (
    Case,
    Fact,
    Override,
    Rule,
    Statement,
    Strength,
    Trial,
)
from kbedit.language.syntax.terms import Literal, show_term
from kbedit.language.vocabulary.drafting import drafted_declarations
from kbedit.language.vocabulary.vocabulary import Vocabulary


def add(
    document: Document,
    new: str | Statement | Iterable[Statement | str],
    beside: Entry | None = None,
) -> Edit:
    """Appends text or statements to the main file, or to the file that holds `beside`."""
    items = [new] if isinstance(new, str | Statement) else new
    text = "\n".join(without_ending(str(item)) for item in items)
    return build_edit(document.entries, [placing.appending(document, text, beside)] if text else [])


def remove(document: Document, entries: Iterable[Entry]) -> Edit:
    hunks = [placing.overwriting(document, entry, "") for entry in dict.fromkeys(entries)]
    return build_edit(document.entries, hunks)


def replace(document: Document, entry: Entry, new: str | Statement) -> Edit:
    """Keeps the entry's comments and indentation, and leaves it switched off if it is."""
    return replace_many(document, {entry: new})


def replace_many(document: Document, changes: Mapping[Entry, str | Statement]) -> Edit:
    hunks = [placing.restating(document, entry, new) for entry, new in changes.items()]
    return build_edit(document.entries, hunks)


def switch(document: Document, entry: Entry, enabled: bool) -> Edit:
    if entry.statement is None or entry.enabled == enabled:
        return Edit()
    text = switched_on(entry.text) if enabled else switched_off(entry.text)
    return build_edit(document.entries, [placing.overwriting(document, entry, text)])


def set_values(document: Document, **settings: float | str) -> Edit:
    """Rewrites or appends the main file's `set` lines. Raises KBError for a bad key or value."""
    hunks, new, own_lines = [], [], document.lines_of_file()
    for key, value in settings.items():
        shown = quote(value) if isinstance(value, str) else repr(float(value))
        setting = parse_setting(key, shown)
        setters = document.linked(Role.SETS, setting.key)
        if entries := [entry for entry in setters if document.line_of(entry) in own_lines]:
            hunks += [placing.restating(document, entry, setting) for entry in entries]
        elif setting.value != getattr(document.settings, setting.key):
            new.append(str(setting))
    if new:
        hunks.append(placing.appending(document, "\n".join(new)))
    return build_edit(document.entries, hunks)


def declare(document: Document, declarations: Declaration | Iterable[Declaration]) -> Edit:
    """Each replaces its predicate's declaration, or else joins the others or heads the file."""
    hunks, new = [], []
    for each in [declarations] if isinstance(declarations, Declaration) else declarations:
        old = document.linked(Role.DESCRIBES, each.predicate)
        hunks += [placing.restating(document, entry, each) for entry in old]
        new += [] if old else [each]
    if new:
        groups = (map(str, group) for _, group in groupby(new, key=attrgetter("purpose")))
        text = "\n\n".join(map("\n".join, groups))
        others = document.linked(Role.KIND, Declaration.__name__)
        peers = [e for e in others if getattr(e.statement, "purpose", None) == new[0].purpose]
        hunks.append(
            placing.after(document, (peers or others)[-1], text)
            if others
            else placing.heading(document, text)
        )
    return build_edit(document.entries, hunks)


def draft_declarations(document: Document) -> Edit:
    """Declares every predicate that is not. Raises ValueError if a name has two arities."""
    return declare(document, drafted_declarations(Vocabulary(document.statements())))


def add_base_rate(document: Document, conclusion: Literal, strength: Strength) -> Edit:
    """Replaces that conclusion's base rate, or writes one beside the rules that conclude it."""
    rate = Rule((), (conclusion,), strength=strength)
    rules = {
        entry: rule
        for entry in document.linked(Role.MENTIONS, conclusion.atom.predicate)
        if isinstance(rule := entry.statement, Rule)
        and any(head.atom.predicate == conclusion.atom.predicate for head in rule.conclusions)
    }
    rates = [entry for entry, rule in rules.items() if rule.is_base_rate]
    for entry in rates:
        if canonical_key(Rule((), rules[entry].conclusions, strength=strength)) == canonical_key(
            rate
        ):
            return replace(document, entry, rules[entry].with_strength(strength))
    if not rules:
        return add(document, rate)
    first = next(iter(rules))
    hunk = (
        placing.after(document, rates[-1], str(rate))
        if rates
        else placing.above(document, first, str(rate))
    )
    return build_edit(document.entries, [hunk])


def write_case(document: Document, case: Case, marked: Collection[Statement] = ()) -> Edit:
    """Updates the case of that name, keeping its comments, or adds it to the file of the others.

    The lines of the `marked` statements end in `# kept`, and no others do.
    """
    if entry := document.case(case.name):
        text = with_marks(updated_case(without_marks(entry), case), marked)
        text = with_endings(text, placing.ending_at(document, entry))
        return build_edit(
            document.entries, [placing.overwriting(document, entry, text + line_ending(entry.text))]
        )
    last = next(reversed(document.linked(Role.KIND, Case.__name__)), None)
    lines = document.lines_of_file(document.line_of(last) if last else 1)
    before = document.entry_at(lines[-1]) if lines else None
    gap = "\n" if before and before.text.strip() and not before.is_unfinished else ""
    text = gap + with_marks(str(case), marked)
    return build_edit(document.entries, [placing.appending(document, text, last)])


def as_one(document: Document, steps: Iterable[Edit]) -> Edit:
    """One edit for several, each of which can only be built once those before it are made."""
    whole = Edit()
    try:
        for step in steps:
            document.apply(step)
            whole = whole.then(step)
    finally:
        document.apply(whole.inverse())
    return whole


def fresh_name(document: Document, statement: Fact | Rule, besides: str | None = None) -> str:
    """A name that describes the statement, and that nothing has or refers to."""

    def is_taken(name: str) -> bool:
        return name == besides or bool(document.named(name) or document.linked(Role.CITES, name))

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
    name, hunks = _named(document, entry)
    if isinstance(date, datetime.datetime):
        date = date.date()
    hunks.append(placing.appending(document, str(Trial(name, success, note or None, date)), entry))
    return build_edit(document.entries, hunks)


def override(document: Document, winner: Entry, loser: Entry) -> Edit:
    """Writes an `overrides` line, in place of its converse, and names whichever has no name."""
    over, first = _named(document, winner)
    under, second = _named(document, loser, besides=over)
    line, converses = Override(over, under), document.find(Override(under, over))
    hunks = [placing.restating(document, entry, line) for entry in converses]
    hunks = hunks or [placing.appending(document, str(line), winner)]
    return build_edit(document.entries, first + second + hunks)


def _named(document: Document, entry: Entry, besides: str | None = None) -> tuple[str, list[Hunk]]:
    """Returns its name, and if that is new, the hunks that give it."""
    statement = _fact_or_rule(entry)
    if statement.name is not None:
        return statement.name, []
    name = fresh_name(document, statement, besides)
    # Naming only one of a statement's repeats would make two sources out of one.
    repeats = document.find(statement) if entry.enabled else [entry]
    return name, [_naming(document, repeat, name) for repeat in repeats]


def _naming(document: Document, entry: Entry, name: str) -> Hunk:
    if entry.diagnostic is not None or ":-" in entry.text:
        return placing.restating(document, entry, _fact_or_rule(entry).with_name(name))
    start = code_tokens(entry.code)[0].start
    return placing.overwriting(
        document, entry, f"{entry.text[:start]}{show_term(name)}: {entry.text[start:]}"
    )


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
