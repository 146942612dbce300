"""The edits that put what was found in a table into a base."""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from kbedit.language import edits
from kbedit.language.document.document import Document, Edit, Entry
from kbedit.language.syntax.lines import line_ending
from kbedit.language.syntax.settings import Settings
from kbedit.language.syntax.statements import CountedRows, Counts, Override, Rule, Statement
from kbedit.language.syntax.terms import show_term
from kbedit.tables.cases import CaseTable, Column
from kbedit.tables.counting.base_rates import BaseRates
from kbedit.tables.counting.gains import takes_trials
from kbedit.tables.counting.ledger import Marks, marks_of_source
from kbedit.tables.counting.rests import CountedRest
from kbedit.tables.counting.tallies import Tally, new_counts, rule_label
from kbedit.tables.learning.drafts import Draft, Learning, is_blank
from kbedit.tables.learning.offers import Offer

_HEADING = "# Learnt from {table} to predict {target}"
_COUNTED_HEADING = "# Counted in {table} from {target} to each of its signs"
_MARKS_HEADING = (
    "# Marks of the rows whose outcomes are in the counts, so that none is added twice."
)


class Recount(NamedTuple):
    """A rule's counts as they are written, and as a table gives them."""

    rule: Rule
    old: Counts
    new: Counts

    @property
    def change(self) -> str:
        return f"{self.old} → {self.new}"

    def __str__(self) -> str:
        return f"{rule_label(self.rule)}: {self.change}"


class LowersTotals(ValueError):
    """Storing the counts would leave some rules with fewer trials than they have."""

    def __init__(self, lowered: Sequence[Recount]) -> None:
        super().__init__("the table has fewer trials than the stored counts rest on")
        self.lowered = lowered


def recounts(document: Document, tallies: Iterable[Tally]) -> list[Recount]:
    """Return what storing the counts would change in the rules of this document."""
    return [
        Recount(rule, old, new)
        for rule, counted in new_counts(tallies).items()
        if (old := rule.strength.counts) and (new := counted.strength.counts)
        if document.find(rule)
    ]


def store_counts(
    document: Document,
    tallies: Sequence[Tally],
    base_rates: Iterable[BaseRates] = (),
    rests: Sequence[CountedRest] = (),
    source: CaseTable | None = None,
    *,
    replace: bool = False,
) -> Edit:
    """Return the edit that stores the counts. Raises LowersTotals, unless told to `replace`.

    A base rate or a rest is written only if one of the rules that need it is in this document.
    The rows of the `source` are marked as counted.
    """
    before = document.statements()
    lowered = [each for each in recounts(document, tallies) if each.new.trials < each.old.trials]
    if lowered and not replace:
        raise LowersTotals(lowered)

    def steps() -> Iterator[Edit]:
        for rates, rules in base_rates:
            if any(map(document.find, rules)):
                yield from _add_base_rates(document, (each.counted_rule() for each in rates))
        changes: dict[Entry, str | Statement] = {
            entry: new for old, new in new_counts(tallies).items() for entry in document.find(old)
        }
        yield edits.replace_many(document, changes)
        for tally, sibling in reversed(rests):
            if document.find(sibling):
                yield add_below(document, sibling, [tally.counted_rule()])
        if source is not None:
            yield from store_marks(document, marks_of_source(source, before, document.statements()))

    return edits.as_one(document, steps())


def store_marks(document: Document, marks: Marks) -> Iterator[Edit]:
    """They go below the others, or else in the file of the first rule with trials."""
    if not marks.new:
        return
    earlier = [each for each in document.statements() if isinstance(each, CountedRows)]
    if earlier:
        yield add_below(document, earlier[-1], marks.new)
    else:
        rules = (e for e in document if type(e.statement) is Rule and takes_trials(e.statement))
        yield edits.add(document, ["", _MARKS_HEADING, *marks.new], next(rules, None))
    yield edits.remove(document, [e for line in marks.outdated for e in document.find(line)])


def store_draft(document: Document, learning: Learning, draft: Draft) -> Edit:
    """Declarations join the base's own, and each class of rules is a paragraph at the end."""
    before = document.statements()

    def paragraph(statements: Sequence[object]) -> Edit:
        gap = [""] if statements and document.text.strip() else []
        return edits.add(document, [*gap, *map(str, statements)])

    def steps() -> Iterator[Edit]:
        if is_blank(learning.statements) and not is_learnt(document, learning.target):
            name = " ".join(learning.table.path.name.split())
            # No sign is chosen by looking at the rows, so folds are a fair score of those.
            heading = _COUNTED_HEADING if draft.signs else _HEADING
            yield paragraph([heading.format(table=name, target=show_term(learning.target.name))])
        if not learning.statements:
            yield paragraph(draft.declarations)
        else:
            yield edits.declare(document, draft.declarations)
        if learning.known_rules():
            yield from _add_base_rates(document, draft.base_rates)
        else:
            yield paragraph(draft.base_rates)
        yield store_counts(document, draft.first_counts)
        for each in draft.classes:
            # With two values each class is one rule, and the rules read best as one list.
            follows_a_rule = len(learning.target.values()) == 2 and _ends_in_a_rule(document)
            yield edits.add(document, each.rules) if follows_a_rule else paragraph(each.rules)
        yield from map(paragraph, [draft.rests, *draft.signs])
        if (after := document.statements()) != before:
            yield from store_marks(document, marks_of_source(learning.table, before, after))

    return edits.as_one(document, steps())


def replace_rules(document: Document, old: Sequence[Rule], new: Sequence[Rule]) -> Edit:
    """Return the edit that writes the new rules where the last of the old ones stood."""

    def steps() -> Iterator[Edit]:
        yield add_below(document, old[-1], new)
        yield edits.remove(document, [entry for rule in old for entry in document.find(rule)])

    return edits.as_one(document, steps())


def is_learnt(document: Document, target: Column) -> bool:
    """Whether a comment in any file of the base says that its rules for this column were learnt."""
    start, end = _HEADING.format(table="\n", target=show_term(target.name)).split("\n")
    lines = (entry.text.strip() for entry in document if entry.statement is None)
    return any(line.startswith(start) and line.endswith(end) for line in lines)


def _add_base_rates(document: Document, rates: Iterable[Rule]) -> Iterator[Edit]:
    return (edits.add_base_rate(document, each.conclusions[0], each.strength) for each in rates)


def _ends_in_a_rule(document: Document) -> bool:
    last = document.entry_at(document.lines_of_file()[-1]).statement
    return isinstance(last, Rule) and not last.is_base_rate


def adopt(document: Document, offers: Sequence[Offer], settings: Settings) -> Iterator[Edit]:
    """Write each offer under its parent. Apply each edit before taking the next."""
    for tally in {offer.parent.rule: offer.parent for offer in offers}.values():
        parent = tally.counted_rule() if needs_counts(tally) else tally.rule
        # Dempster's rule alone knows nothing of specificity, so it has to be told who wins.
        must_override = settings.combine == "dempster"
        entries = document.find(tally.rule)
        if must_override and entries and parent.name is None:
            parent = parent.with_name(edits.fresh_name(document, parent))
        yield edits.replace_many(document, dict.fromkeys(entries, parent))
        for offer in reversed([each for each in offers if each.parent is tally]):
            new: list[Statement] = [offer.rule]
            if must_override and parent.name is not None:
                name = edits.fresh_name(document, offer.rule)
                new = [offer.rule.with_name(name), Override(name, parent.name)]
            yield add_below(document, parent, new)


def needs_counts(tally: Tally) -> bool:
    """No exception can beat a certain rule, and a rule at 0 of 0 says nothing of the rest."""
    strength = tally.rule.strength
    return strength.is_certain or (strength.is_counted and strength.counts == (0, 0))


def add_below(document: Document, parent: Statement, new: Sequence[Statement]) -> Edit:
    entry = next(iter(document.find(parent)), None)
    if entry is None or not (ending := line_ending(entry.text)):
        return edits.add(document, new, entry)
    text = "".join(f"{each}{ending}" for each in new)
    return edits.replace_lines(document, document.line_of(entry) + entry.line_count, 0, text)
