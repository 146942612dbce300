"""Bringing a case's text up to date, a line at a time, so that its comments and layout stay."""

from collections.abc import Collection, Iterator
from operator import itemgetter

from kbedit.language.entries.entry import Entry
from kbedit.language.entries.respelling import with_part
from kbedit.language.entries.scanning import scan
from kbedit.language.parsing.comments import with_comments_of
from kbedit.language.parsing.cursor import is_symbol
from kbedit.language.parsing.tokens import Token, code_tokens
from kbedit.language.syntax.contents import atoms_of
from kbedit.language.syntax.lines import line_start, replace_spans, split_lines, without_ending
from kbedit.language.syntax.statements import Case, CaseStatement, Expectation, Statement

_MARK = "# kept"  # ends each line that Keep wrote, and so may renew


def updated_case(entry: Entry, case: Case) -> str:
    """The entry's text, saying what `case` does. A changed answer takes the old one's line."""
    assert isinstance(entry.statement, Case)
    text, old, lines = entry.text, entry.statement.statements, entry.lines()
    if not _starts_line(text, closing := code_tokens(text)[-1].start) or text[closing] != "}":
        return with_comments_of(text, str(case))
    new = [statement for statement in dict.fromkeys(case.statements) if statement not in old]
    changes: list[tuple[int, list[Token], str]] = []  # with no tokens, a line to insert
    for statement, tokens in zip(old, lines, strict=True):
        if statement not in case.statements:
            heirs = [each for each in new if _topic(each) == _topic(statement)]
            heir = min(heirs, key=lambda each: atoms_of(each) != atoms_of(statement), default=None)
            changes.append((tokens[0].start, tokens, "" if heir is None else str(heir)))
            new = [each for each in new if each is not heir]

    end = line_start(text, closing)
    first = lines[0][0].start if lines else 0
    indent = text[line_start(text, first) : first] if first and _starts_line(text, first) else "  "
    facts = [t for each, t in zip(old, lines, strict=True) if not isinstance(each, Expectation)]
    last = (
        facts[-1][-1].end if facts else next(t.end for t in code_tokens(text) if is_symbol(t, "{"))
    )
    after_facts = last + len(split_lines(text[last:])[0])
    for place, is_test in ((after_facts, False), (end, True)):
        added = (f"{indent}{each}\n" for each in new if isinstance(each, Expectation) is is_test)
        changes.append((place - 1, [], "".join(added)))

    # From the end backwards, so that the earlier places hold.
    for place, tokens, written in sorted(changes, key=itemgetter(0))[::-1]:
        if tokens:
            text = with_part(text, tokens, written)
        else:
            text = text[: place + 1] + written + text[place + 1 :]
    return without_ending(text)


def marked_in(entry: Entry) -> list[CaseStatement]:
    """Return the case's expectations that have Keep's mark wherever they are written."""
    ends = list(_line_ends(entry))
    unmarked = {statement for statement, _, rest in ends if rest.strip() != _MARK}
    return [statement for statement, _, _ in ends if statement not in unmarked]


def without_marks(entry: Entry) -> Entry:
    marks = [(at, at + len(rest), "") for _, at, rest in _line_ends(entry) if rest.strip() == _MARK]
    return next(iter(scan(replace_spans(entry.text, marks))))


def with_marks(text: str, marked: Collection[Statement]) -> str:
    """Mark those expectations of the case. One that has a comment of the user's is left so."""
    ends = _line_ends(next(iter(scan(text))))
    marks = [
        (at, at + len(rest), f"  {_MARK}")
        for statement, at, rest in ends
        if statement in marked and not rest.strip()
    ]
    return replace_spans(text, marks)


def _line_ends(entry: Entry) -> Iterator[tuple[CaseStatement, int, str]]:
    """Yield each expectation of a case, with the offset of its end and the rest of its line."""
    if isinstance(entry.statement, Case):
        for statement, tokens in zip(entry.statement.statements, entry.lines(), strict=True):
            if isinstance(statement, Expectation):
                end = tokens[-1].end
                yield statement, end, without_ending(split_lines(entry.text[end:])[0])


def _starts_line(text: str, position: int) -> bool:
    return not text[line_start(text, position) : position].strip()


def _topic(statement: CaseStatement) -> object:
    atoms = atoms_of(statement)
    return type(statement), [(atom.predicate, atom.args[:1]) for atom in atoms]
