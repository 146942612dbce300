"""Offers the way out when certain rules clash, to a user who has yet to find Problems."""

from functools import partial

from kbedit.gui.app.live_diagnostics import LiveDiagnostics
from kbedit.gui.app.session import Session
from kbedit.gui.widgets.banner import Banner
from kbedit.reasoning.problems.wording import makes_a_default


class ClashBanner(Banner):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self._live = LiveDiagnostics(session, self)
        self._dismissed = False
        session.diagnostics_changed.connect(self._offer)
        session.document_replaced.connect(partial(self._dismiss, False))

    def _dismiss(self, for_good: bool) -> None:
        self._dismissed = for_good
        self.hide()

    def _offer(self) -> None:
        offers = [
            (found, fix)
            for found in self._session.diagnostics
            for fix in found.fixes
            if found.atom and makes_a_default(fix)
        ]
        if self._dismissed or not offers:
            self.hide()
            return
        atom = offers[0][0].atom
        choices = {
            fix.title.replace("&", "&&"): partial(self._live.apply, found, fix)
            for found, fix in offers[:2]
            if found.atom == atom
        }
        text = f"{atom} is both certainly true and certainly false."
        self.offer(text, {**choices, "Not now": partial(self._dismiss, True)})
