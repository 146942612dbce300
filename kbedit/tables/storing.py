"""The edits that put what was found in a table into a base."""

from collections.abc import Iterable, Iterator, Sequence

from kbedit.language import edits
from kbedit.language.document.document import Document, Edit, Entry
from kbedit.language.syntax.lines import line_ending
from kbedit.language.syntax.settings import Settings
from kbedit.language.syntax.statements import Override, Rule, Statement
from kbedit.tables.counting.tallies import Tally, new_counts
from kbedit.tables.learning.offers import Offer


def store_counts(document: Document, tallies: Iterable[Tally]) -> Edit:
    changes: dict[Entry, str | Statement] = {
        entry: new for old, new in new_counts(tallies).items() for entry in document.find(old)
    }
    return edits.replace_many(document, changes)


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
            yield _add_below(document, parent, new)


def needs_counts(tally: Tally) -> bool:
    """No exception can beat a certain rule, and a rule at 0 of 0 says nothing of the rest."""
    strength = tally.rule.strength
    return strength.is_certain or (strength.is_counted and strength.counts == (0, 0))


def _add_below(document: Document, parent: Rule, new: Sequence[Statement]) -> Edit:
    entry = next(iter(document.find(parent)), None)
    if entry is None or not (ending := line_ending(entry.text)):
        return edits.add(document, new)
    text = "".join(f"{each}{ending}" for each in new)
    return edits.replace_lines(document, document.line_of(entry) + entry.line_count, 0, text)
