"""Changes to a base's rules, gathered cell by cell and then made as one edit."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace

from kbedit.language import edits
from kbedit.language.document import placing
from kbedit.language.document.document import Document, Edit, Entry
from kbedit.language.entries.respelling import with_part
from kbedit.language.entries.splicing import Hunk, build_edit
from kbedit.language.parsing.tokens import code_tokens
from kbedit.language.syntax.canonical import statement_key
from kbedit.language.syntax.declarations import PURPOSES, Declaration
from kbedit.language.syntax.lines import line_start
from kbedit.language.syntax.scores import Criterion, Score
from kbedit.language.syntax.statements import Rule, Statement
from kbedit.language.vocabulary.drafting import drafted_declarations
from kbedit.language.vocabulary.vocabulary import Vocabulary
from kbedit.workspace import commands
from kbedit.workspace.commands import Command
from kbedit.workspace.grids.lexicon import Lexicon
from kbedit.workspace.grids.typed import Refusal, Typed


class GridEdit:
    """The document stays as it is throughout. `notes` tell the user what was assumed."""

    def __init__(self, document: Document, vocabulary: Vocabulary) -> None:
        self.document, self._vocabulary = document, vocabulary
        self.lexicon = Lexicon(vocabulary)
        self.notes = self.lexicon.notes
        self._changed: dict[Rule, Rule | None] = {}
        self._added: defaultdict[Rule | None, list[Rule | str]] = defaultdict(list)
        self._criteria: defaultdict[Score, dict[int, Criterion | None]] = defaultdict(dict)
        self._origins: dict[object, Typed] = {}

    @property
    def added(self) -> list[Rule]:
        return [each for lines in self._added.values() for each in lines if isinstance(each, Rule)]

    def change(self, old: Rule, new: Rule, origin: Typed) -> None:
        if new != old:
            self._changed[old], self._origins[statement_key(new)] = new, origin

    def remove(self, rule: Rule) -> None:
        self._changed[rule] = None

    def add(self, rule: Rule, below: Rule | None, origin: Typed) -> None:
        """Write a rule below another, or at the end. One that is already there is left out."""
        key = statement_key(rule)
        if key not in self._origins and (rule in self._changed or not self.document.find(rule)):
            self._added[below].append(rule)
            self._origins[key] = origin

    def add_text(self, text: str, below: Rule | None) -> None:
        """Write a comment or a blank line."""
        self._added[below].append(text)

    def set_criterion(self, score: Score, place: int | None, new: Criterion | None) -> None:
        """Change or remove the criterion in that place, or with no place add one."""
        own = self._criteria[score]
        own[max([len(score.criteria) - 1, *own]) + 1 if place is None else place] = new

    def command(self, label: str) -> Command:
        """Raises ValueError if the changes would bring an error."""
        document = self.document
        edit = edits.as_one(document, self._steps())
        if errors := document.errors_from(edit):
            document.apply(edit)
            entry = document.entry_at(errors[0].line)
            document.apply(edit.inverse())
            if entry in document:
                raise Refusal(f"{errors[0].cause}, at {document.place_of(entry)}")
            origin = entry.statement and self._origins.get(statement_key(entry.statement))
            raise origin.refusal(errors[0].cause) if origin else Refusal(errors[0].cause)
        return Command(edit, label)

    def _steps(self) -> Iterator[Edit]:
        declarations = self._declarations()
        yield build_edit(self.document.entries, list(self._hunks()))
        yield edits.declare(self.document, declarations)

    def _declarations(self) -> list[Declaration]:
        """The first input to be declared would stop the others being asked, so they join it."""
        new = self.lexicon.declarations()
        declared = {each.purpose for each in self._vocabulary if each.declaration}
        if firsts := {each.purpose for each in new} - declared:
            whole = Vocabulary(self.document.statements())
            kept = {each.name: each.purpose for each in whole if each.purpose in firsts}
            drafts = (each for each in drafted_declarations(whole) if each.predicate in kept)
            new = [replace(each, purpose=kept[each.predicate]) for each in drafts] + new
        return sorted(new, key=lambda each: PURPOSES.index(each.purpose))

    def _hunks(self) -> Iterator[Hunk]:
        document, doomed = self.document, []
        for old, new in self._changed.items():
            if new is None:
                doomed += document.find(old)
                continue
            if new not in self._changed and set(document.find(new)) - set(document.find(old)):
                raise self._origins[statement_key(new)].refusal("another row says just that")
            yield from (placing.restating(document, each, new) for each in document.find(old))
        deletion = commands.delete(document, doomed).edit  # with their trials and overrides
        reread = {each.text for each in deletion.added}  # an edit may take in its neighbours
        yield from (
            placing.overwriting(document, e, "") for e in deletion.removed if e.text not in reread
        )
        for below, lines in self._added.items():
            if below:
                yield placing.after(document, document.find(below)[0], "\n".join(map(str, lines)))
        last: list[Statement | str] = [*self._added[None]]
        for score, changes in self._criteria.items():
            criteria = dict(enumerate(score.criteria)) | changes
            new_score = replace(score, criteria=tuple(filter(None, criteria.values())))
            if not new_score.criteria:
                raise Refusal("a score needs at least one criterion")
            if entries := document.find(score):
                yield _revised_score(document, entries[0], new_score, changes)
            else:
                last += ["", new_score]
        if any(last):
            yield _appended(document, last)


def _appended(document: Document, lines: Sequence[Statement | str]) -> Hunk:
    """Put the lines at the end of the first file that has rules."""
    beside = next((entry for entry in document if isinstance(entry.statement, Rule)), None)
    text = "\n".join(map(str, lines))
    return placing.appending(document, text if len(document) else text.lstrip("\n"), beside)


def _revised_score(
    document: Document, entry: Entry, score: Score, changes: dict[int, Criterion | None]
) -> Hunk:
    """Rewrite only the criteria that change, if the closing brace has a line of its own."""
    text, tokens = entry.text, entry.lines()
    end = next(each.start for each in reversed(code_tokens(text)) if each.value == "}")
    start = line_start(text, end)
    if text[start:end].strip():
        return placing.restating(document, entry, score)
    head, ending = text[:start], placing.ending_at(document, entry)
    added = "".join(f"  {new}{ending}" for place, new in changes.items() if place >= len(tokens))
    text = head + added + text[start:]
    for place in sorted((each for each in changes if each < len(tokens)), reverse=True):
        text = with_part(text, tokens[place], str(changes[place] or ""))
    return placing.restating(document, entry, text)
