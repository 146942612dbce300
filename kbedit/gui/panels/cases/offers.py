"""The exceptions that the table suggests, each one click from being a rule."""

from collections.abc import Callable
from functools import partial

from kbedit.explain.wording import counted
from kbedit.gui.app.live_words import words_of
from kbedit.gui.app.session import Session
from kbedit.gui.panels.cases.offer_list import OfferList
from kbedit.gui.panels.cases.page import Page, PageInput
from kbedit.language.vocabulary.wording import Wording
from kbedit.progress import Progress
from kbedit.tables.learning.exceptions import find_exceptions
from kbedit.tables.learning.offers import OFFERS, Offer, RuleOffers
from kbedit.tables.messages import NOTHING_FOUND, NOTHING_OFFERED, offer_note
from kbedit.tables.storing import adopt, needs_counts

_RULES_SHOWN = 20


class OffersPage(Page[list[RuleOffers]]):
    title = "Exceptions"
    purpose = "Find more specific rules for the rows that the base gets wrong"
    activity = "Finding exceptions…"

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._words = words_of(session)
        self.offers = OfferList("Exceptions offered")
        self.column.addWidget(self.offers)

    def work(self, subject: PageInput) -> Callable[[Progress], list[RuleOffers]]:
        return partial(find_exceptions, subject.statements, subject.table, subject.settings, OFFERS)

    def present(self, subject: PageInput, result: list[RuleOffers]) -> str | None:
        listed = self.offers
        listed.start()
        for tally, misjudged, offers in result[:_RULES_SHOWN]:
            listed.add_line(self._words.named(tally.rule), "heading")
            listed.add_line(f"{tally.counts}; {counted(misjudged, 'row')} misjudged", "muted")
            for offer in offers:
                self._add_offer(offer)
            if not offers:
                listed.add_line(NOTHING_OFFERED, "muted")
            listed.add_gap(10)
        if len(result) > _RULES_SHOWN:
            listed.add_line(f"and {len(result) - _RULES_SHOWN:,} rules with fewer", "muted")
        listed.finish()
        return None if result else NOTHING_FOUND

    def _add_offer(self, offer: Offer) -> None:
        parent = offer.parent
        added = tuple(each for each in offer.rule.premises if each not in parent.rule.premises)
        written = [parent.counted_rule()] * needs_counts(parent) + [offer.rule]
        wording = Wording(self._words.vocabulary).within(offer.rule.premises)
        self.offers.add_offer(
            f"… and {wording.joined(wording.phrases(added))}",
            f"{offer.counts}; {offer_note(offer)}",
            "\n".join(map(str, written)),
            Adopt=lambda: self._adopt(offer),
        )

    def _adopt(self, offer: Offer) -> None:
        session = self.session
        for edit in adopt(session.document, [offer], session.document.settings):
            session.edit(edit, "Adopt exception", merge_key=self)
        session.end_merge()
        session.announced.emit(f"Added {offer.rule}")
