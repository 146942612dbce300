"""Rules offered one at a time, beside the score on rows that played no part in choosing them."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from functools import partial
from itertools import islice
from typing import NamedTuple

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QHBoxLayout, QPushButton

from kbedit.explain.wording import capital, counted
from kbedit.gui.app.session import Session
from kbedit.gui.panels.cases.offer_list import OfferList
from kbedit.gui.panels.cases.page import CHOOSE_A_TARGET, Page, PageInput
from kbedit.gui.widgets.panel import plain_label
from kbedit.gui.widgets.shrinking_label import ShrinkingLabel
from kbedit.language.syntax.statements import Rule
from kbedit.progress import Progress
from kbedit.tables.counting.tallies import Tally
from kbedit.tables.learning.drafts import (
    MOST_CLASSES,
    Draft,
    Learning,
    LearntClass,
    Premises,
    is_about,
)
from kbedit.tables.learning.offers import OFFERS
from kbedit.tables.messages import (
    NOTHING_LEARNT,
    premises_text,
    rates_text,
    repeats_note,
    value_text,
)
from kbedit.tables.scoring.folds import rows_kept_aside
from kbedit.tables.scoring.scores import score_held_out
from kbedit.tables.scoring.verdicts import Scorecard
from kbedit.tables.storing import is_learnt, store_draft

_SCORES_SHOWN = 3
_OTHER_BASE = "The open base is about something else. Start a new one to learn from this table."


class LearningStep(NamedTuple):
    learning: Learning
    offers: list[LearntClass]
    score: Scorecard
    first_counts: list[Tally]
    repeats: str  # a warning, if many rows repeat


class LearnPage(Page[LearningStep | str]):
    """Its result is a hint where there is nothing to learn."""

    title = "Learn"
    purpose = "Build a base from the table, rule by rule"
    activity = "Looking for rules…"
    new_base_wanted = Signal()

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._step: LearningStep | None = None
        self._refused: list[Premises] = []
        self._kept: list[str] = []  # columns that were put back
        self._shares: list[str] = []  # the score after each change
        self._scored: object = None
        self._was_learnt = False  # before this table was opened
        self.offers = OfferList("Rules offered")
        self.score = plain_label(role="heading")
        self.trail = ShrinkingLabel("muted")
        self.new_base = QPushButton("New base")
        self.new_base.clicked.connect(self.new_base_wanted)
        self.accept_all = QPushButton("Accept all")
        self.accept_all.setToolTip("Keep taking the best offer while any is worth its length")
        self.accept_all.clicked.connect(self._accept_all)
        self.from_cause = QPushButton("Count signs")
        self.from_cause.setToolTip(
            "Instead of searching, count a rate from each value of the target to every other column"
        )
        self.from_cause.clicked.connect(self._count_signs)
        self.consult = QPushButton("Consult")
        self.consult.setToolTip("Put a case to the base")
        self.consult.clicked.connect(lambda: session.show_panel("consult"))
        row = QHBoxLayout(self.options)
        row.setContentsMargins(0, 0, 0, 0)
        row.addWidget(self.score)
        row.addWidget(self.trail, 1)
        for button in (self.new_base, self.from_cause, self.accept_all, self.consult):
            row.addWidget(button)
        self.column.addWidget(self.offers)
        self.start_afresh()

    def start_afresh(self) -> None:
        """For another table or target."""
        self._refused, self._kept, self._shares, self._scored = [], [], [], None
        self.score.clear()
        self.trail.setText("")
        self.new_base.hide()
        self.consult.setEnabled(False)
        self.outdate()

    def outdate(self) -> None:
        self.session.forget(self)
        self._step = None
        self.accept_all.setEnabled(False)
        self.from_cause.setEnabled(False)

    def work(self, subject: PageInput) -> Callable[[Progress], LearningStep | str]:
        statements, settings, table, target = subject
        refused, kept = tuple(self._refused), tuple(self._kept)

        def step(progress: Progress) -> LearningStep | str:
            if not is_about(statements, table):
                return _OTHER_BASE
            if target is None:
                return CHOOSE_A_TARGET
            aside = rows_kept_aside(table, target)
            learning = Learning(statements, table, target, settings, aside, refused).screened(kept)
            base = [*statements, *learning.draft([]).statements]
            score = score_held_out(base, table, target, aside, progress)
            offers = learning.offers(OFFERS, progress)
            counts = learning.first_counts(progress)
            return LearningStep(learning, offers, score, counts, repeats_note(table))

        return step

    def present(self, subject: PageInput, result: LearningStep | str) -> str | None:
        self.new_base.setVisible(result == _OTHER_BASE)
        if isinstance(result, str):
            return result
        self._step = result
        if not self._shares:
            self._was_learnt = is_learnt(self.session.document, result.learning.target)
        self._show_score(result)
        known = defaultdict(list)
        for rule in result.learning.known_rules():
            if rule.premises and rule.strength.is_counted:
                known[rule.premises].append(rule)
        has_rules = bool(known) or result.learning.has_signs()
        self.from_cause.setEnabled(not has_rules)
        self.accept_all.setEnabled(bool(result.offers))
        self.consult.setEnabled(has_rules)
        self.offers.start()
        for offer in result.offers:
            self._add_offer(offer)
        if not result.offers:
            done = "No further rule is worth its length. Go on to Consult to try the base."
            self.offers.add_line(done if has_rules else f"{NOTHING_LEARNT.capitalize()}.", "muted")
        self._add_left_out(result.learning)
        if known:
            self.offers.add_gap(10)
            self.offers.add_line("In the base, the latest first", "heading")
        for rules in islice(reversed(known.values()), MOST_CLASSES):
            self.offers.add_offer(f"If {premises_text(rules)}", rates_text(rules), _text(rules))
        self.offers.finish()
        return None

    def warnings(self, subject: PageInput, result: LearningStep | str) -> Iterable[str]:
        if isinstance(result, LearningStep) and result.repeats:
            yield result.repeats
        if self._was_learnt and isinstance(result, LearningStep):
            yield "rules learnt earlier may have seen the held-out rows; Score learns them again"

    def _show_score(self, step: LearningStep) -> None:
        right, rows = step.score.guessed_right, len(step.score.verdicts)
        share = f"{100 * right // rows}%"
        if step.learning.statements != self._scored:
            self._scored = step.learning.statements
            self._shares.append(share)
        self.score.setText(f"{share} right")
        earlier = " → ".join(self._shares[-_SCORES_SHOWN - 1 : -1])
        value, usual = step.score.commonest()
        held_out = (
            f"of {counted(rows, 'held-out row')}, "
            f"against {100 * usual // rows}% for always {value_text(value)}"
        )
        self.trail.setText(f"{held_out}; was {earlier}" if earlier else held_out)
        self.score.setToolTip(
            f"The best guess is right on {right:,} of {rows:,} rows, which play no part in "
            "choosing the offers and are left out of the counts for this score"
        )

    def _add_offer(self, offer: LearntClass) -> None:
        wording = premises_text(offer.rules)
        self.offers.add_offer(
            f"If {wording}",
            rates_text(offer.rules),
            _text(offer.rules),
            Accept=lambda: self._accept(offer),
            Reject=lambda: self._reject(offer),
        )

    def _add_left_out(self, learning: Learning) -> None:
        if learning.left_out:
            self.offers.add_gap(10)
            self.offers.add_line("Columns left out", "heading")
        for name, why in learning.left_out.items():
            actions = {"Put back": partial(self._put_back, name)}
            self.offers.add_offer(name, f"{capital(why)}.", name, **actions)

    def _put_back(self, column: str) -> None:
        self._kept.append(column)
        self.outdate()
        self.options_changed.emit()

    def _accept(self, offer: LearntClass) -> None:
        if step := self._step:
            self._store(step.learning.draft([offer], step.first_counts))

    def _reject(self, offer: LearntClass) -> None:
        self._refused.append(offer.premises)
        self.outdate()
        self.options_changed.emit()

    def _accept_all(self) -> None:
        if step := self._step:
            job = step.learning.whole_draft
            self.session.query(self, lambda r: job(progress=r.progress), self._store)

    def _count_signs(self) -> None:
        if step := self._step:
            self.session.query(self, lambda r: step.learning.from_cause(r.progress), self._store)

    def _store(self, draft: Draft) -> None:
        if step := self._step:
            added = [*(each.rules for each in draft.classes), draft.rests, *draft.signs]
            rules = counted(sum(map(len, added)), "learnt rule")
            self.session.announced.emit(f"Added {rules}")
            edit = store_draft(self.session.document, step.learning, draft)
            self.session.edit(edit, f"Add {rules}")


def _text(rules: Sequence[Rule]) -> str:
    return "\n".join(map(str, rules))
