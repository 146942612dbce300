"""Offers the missing link when an edit sets two defaults against each other."""

from functools import partial
from itertools import islice

from kbedit.belief.ranges import Belief
from kbedit.explain.wording import in_words, outline
from kbedit.gui.app.live_words import words_of
from kbedit.gui.app.revisions import Revision
from kbedit.gui.app.session import Session
from kbedit.gui.forms.kinship import missing_kinship
from kbedit.gui.widgets.banner import Banner
from kbedit.language.syntax.statements import Rule
from kbedit.language.syntax.terms import Atom
from kbedit.reasoning.reasoner import Reasoner
from kbedit.workspace import commands

_MOST_CHANGES_SEARCHED = 100


class DisputeBanner(Banner):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self._atom: Atom | None = None
        session.beliefs_changed.connect(self._follow)

    def _follow(self, revision: Revision) -> None:
        session = self._session
        if revision.cause == "edit":
            for atom, before, after in islice(revision.changes.values(), _MOST_CHANGES_SEARCHED):
                if _is_disputed(after) and not _is_disputed(before):
                    self._atom = atom
                    session.query(self, partial(_kinships, atom=atom), self._offer)
                    return
        if revision.cause == "load" or not (
            self._atom and _is_disputed(session.belief(self._atom))
        ):
            session.forget(self)
            self.hide()

    def _offer(self, kinships: list[Rule]) -> None:
        choices = {
            f"Add {outline(rule)}".replace("&", "&&"): partial(
                self._session.do, commands.state, rule
            )
            for rule in kinships
        }
        name = self._atom and words_of(self._session).of(self._atom)
        text = f"{name} is in dispute. Is one kind a special case of the other? It would win."
        self.offer(text, {**choices, "Neither": self.hide})
        self.setVisible(bool(choices))


def _is_disputed(belief: Belief) -> bool:
    return in_words(belief) == "in dispute"


def _kinships(reasoner: Reasoner, atom: Atom) -> list[Rule]:
    """Both ways round, since only the user knows which is true. The denying rule's comes first."""
    supports = sorted(reasoner.trace(atom).supports, key=lambda support: support.c)
    rules = [s.statement for s in supports if s.applies and isinstance(s.statement, Rule)]
    if len(rules) != 2:
        return []
    links = (missing_kinship(rule, [*rules, *reasoner.rules()]) for rule in rules)
    return [link for link in links if link]
