"""The document's facts, or its rules, as rows that can be edited in place."""

from collections.abc import Callable, Collection
from typing import Any

from PySide6.QtCore import Qt, QTimer, Signal
from PySide6.QtGui import QColor

from kbedit.belief.ranges import TRUE, UNKNOWN, Range
from kbedit.explain.wording import short_name
from kbedit.gui.app.live_words import words_of
from kbedit.gui.app.session import Session
from kbedit.gui.forms.statement_text import (
    NOUNS,
    Refusal,
    check_name,
    less_log,
    log_of,
    read_statement,
    with_log,
    wording_of,
)
from kbedit.gui.widgets.folded_text import TITLE_ROLE, Index
from kbedit.gui.widgets.listing import Arrangement, Listing
from kbedit.gui.widgets.panel import plain_tooltip
from kbedit.gui.widgets.range_bar import RANGE_ROLE, cell_range
from kbedit.gui.widgets.theme import theme
from kbedit.language import edits
from kbedit.language.document.document import Edit, Entry
from kbedit.language.syntax.statements import Counts, Fact, Rule
from kbedit.reasoning.reasoner import Reasoner
from kbedit.reasoning.trace.records import Standing
from kbedit.workspace import commands

Role = Qt.ItemDataRole
Flag = Qt.ItemFlag
ON, NAME, WORDING, TRIALS, RANGE = range(5)

_ORDINARY = Flag.ItemIsEnabled | Flag.ItemIsSelectable
_FLAGS = {
    ON: _ORDINARY | Flag.ItemIsUserCheckable,
    **dict.fromkeys((NAME, WORDING, TRIALS, RANGE), _ORDINARY | Flag.ItemIsEditable),
}
_HELP = {ON: "Untick to switch it off without deleting it (Space)"}
_MOST_STANDINGS_KEPT = 500


def statement_of(entry: Entry) -> Fact | Rule:
    assert isinstance(entry.statement, Fact | Rule)
    return entry.statement


class StatementListing(Listing[Entry]):
    """Ranges that rest on trials are asked of the reasoner, for the rows in sight only."""

    refused = Signal(object, int, str, str)  # the entry, the column, what was typed and the cause
    standings_arrived = Signal()

    def __init__(self, session: Session, kind: type[Fact] | type[Rule]) -> None:
        super().__init__(["", "Name", NOUNS[kind].capitalize(), "Trials", "Range"])
        self._session = session
        self._kind = kind
        self.words = words_of(session)
        self.shows_source = False
        self.is_narrow = False  # so that names and trials join the wording, for want of columns
        self._sentences: dict[Fact | Rule, str] = {}
        self.words.changed.connect(self._forget_sentences)
        self._standings: dict[Fact | Rule, Standing] = {}
        self._sorted_standings: dict[Fact | Rule, Standing] = {}  # as of the last sort
        self._wanted: dict[Fact | Rule, None] = {}
        self._asking = QTimer(self, singleShot=True, interval=0)
        self._asking.timeout.connect(self._ask_standings)
        session.document_edited.connect(self._follow)
        session.document_replaced.connect(self._start_afresh)
        session.beliefs_changed.connect(self._ask_standings)

    def items(self) -> Collection[Entry]:
        return self._session.document

    def natural_place(self, item: Entry) -> int:
        return self._session.document.line_of(item)

    def arrangement(self) -> Arrangement:
        kind, standings = self._kind, self._sorted_standings

        def by_range(entry: Entry) -> Range:
            statement = statement_of(entry)
            standing = standings.get(statement)
            return standing.range if standing else _written_range(statement)

        def by_trials(entry: Entry) -> int:
            statement = statement_of(entry)
            standing = standings.get(statement)
            counts = standing.counts if standing else statement.strength.counts
            return counts.trials if counts else 0

        keys: dict[int, Callable[[Entry], Any]] = {
            ON: lambda entry: entry.enabled,
            NAME: lambda entry: (statement_of(entry).name or "").casefold(),
            WORDING: lambda entry: wording_of(statement_of(entry)).casefold(),
            TRIALS: by_trials,
            RANGE: by_range,
        }
        return Arrangement(
            lambda entry: isinstance(entry.statement, kind),
            keys.get(self.sort_column),
            self.descending,
            text=self._searched,
        )

    def sort(self, column: int, order: Qt.SortOrder = Qt.SortOrder.AscendingOrder) -> None:
        def all_standings(reasoner: Reasoner) -> dict[Fact | Rule, Standing]:
            statements = reasoner.facts() if self._kind is Fact else reasoner.rules()
            return {s: reasoner.standing(s) for s in statements if not _stands_as_written(s)}

        def sort_again(standings: dict[Fact | Rule, Standing]) -> None:
            self._sorted_standings = standings
            self.rebuild()

        super().sort(column, order)
        if column in (TRIALS, RANGE):
            self._session.query((self, "sort"), all_standings, sort_again)

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = 0) -> Any:
        if role == Role.ToolTipRole:
            return _HELP.get(section)
        return super().headerData(section, orientation, role)

    def flags(self, index: Index) -> Qt.ItemFlag:
        return _FLAGS.get(index.column(), _ORDINARY)

    def data(self, index: Index, role: int = Role.DisplayRole) -> Any:
        describe = _ROLES.get(role)
        return describe and describe(self, self.item(index.row()), index.column())

    def setData(self, index: Index, value: Any, role: int = Role.EditRole) -> bool:
        entry, column = self.item(index.row()), index.column()
        if role == Role.CheckStateRole:
            self._session.choose_entry(entry)
            self.switch([entry], not entry.enabled)
            return True
        old = statement_of(entry)
        name = value if column == NAME else old.name or ""
        wording = value if column == WORDING else wording_of(old)
        strength = value if column in (TRIALS, RANGE) else old.strength
        try:
            statement = read_statement(self._kind, name, wording, strength)
            check_name(self._session.document, statement, entry)
            if column in (TRIALS, RANGE):
                log = log_of(self._session.document, old)
                statement = statement.with_strength(less_log(statement.strength, log))
        except Refusal as refusal:
            self.refused.emit(entry, column, value, str(refusal))
            return False
        self._session.do(commands.restate, entry, statement)
        return True

    def switch(self, entries: list[Entry], enabled: bool) -> None:
        what = short_name(entries[0].statement) if len(entries) == 1 else f"{NOUNS[self._kind]}s"
        # Switching moves no line, so edits built against the same text can be joined.
        switches = (edits.switch(self._session.document, entry, enabled) for entry in entries)
        edit = Edit(tuple(splice for switch in switches for splice in switch.splices))
        self._session.edit(edit, f"Switch {'on' if enabled else 'off'} {what}")

    def _follow(self, edit: Edit) -> None:
        self.patch(
            [entry for entry in edit.removed if isinstance(entry.statement, self._kind)],
            [entry for entry in edit.added if isinstance(entry.statement, self._kind)],
        )

    def _standing(self, entry: Entry) -> Standing | None:
        statement = statement_of(entry)
        if not entry.enabled or _stands_as_written(statement):
            return None
        if statement not in self._wanted:
            self._wanted[statement] = None
            self._asking.start()
        return self._standings.get(statement)

    def _ask_standings(self) -> None:
        wanted = list(self._wanted)[-_MOST_STANDINGS_KEPT:]
        self._wanted = dict.fromkeys(wanted)
        if wanted:
            self._session.query(
                self,
                lambda reasoner: {statement: reasoner.standing(statement) for statement in wanted},
                self._take_standings,
            )

    def _take_standings(self, standings: dict[Fact | Rule, Standing]) -> None:
        self._standings = standings
        self.standings_arrived.emit()

    def _start_afresh(self) -> None:
        self._standings, self._wanted, self._sentences = {}, {}, {}

    def _range(self, entry: Entry, column: int = RANGE) -> tuple[float, ...] | None:
        if column != RANGE:
            return None
        statement, standing = statement_of(entry), self._standing(entry)
        if entry.enabled and _stands_as_written(statement):
            return tuple(_written_range(statement))
        return tuple(standing.range) if standing else None

    def _counts(self, entry: Entry) -> Counts | None:
        standing, written = self._standing(entry), statement_of(entry).strength.counts
        return standing.counts if standing and standing.counts.trials else written

    def _searched(self, entry: Entry) -> str:
        """Return its source and the author's words for its names. Sentences would be too slow."""
        statement = statement_of(entry)
        known = filter(None, map(self.words.vocabulary.of, statement.atoms()))
        return " ".join([str(statement), *(f"{each.topic} {each.denial or ''}" for each in known)])

    def _sentence(self, statement: Fact | Rule) -> str:
        if isinstance(statement, Fact):  # which may be a million, and are quick to word
            return self.words.sentence(statement)
        if (sentence := self._sentences.get(statement)) is None:
            sentence = self._sentences[statement] = self.words.sentence(statement)
        return sentence

    def _forget_sentences(self) -> None:
        self._sentences = {}

    def _title(self, entry: Entry, column: int) -> str | None:
        return statement_of(entry).name if column == WORDING and self.is_narrow else None

    def _text(self, entry: Entry, column: int) -> str | None:
        statement = statement_of(entry)
        if column == NAME:
            return statement.name
        if column == WORDING:
            text = wording_of(statement) if self.shows_source else self._sentence(statement)
            counts = self.is_narrow and self._counts(entry)
            return f"{text} ({counts})" if counts else text
        if column == TRIALS:
            return str(counts) if (counts := self._counts(entry)) else None
        if column == RANGE:
            ends = self._range(entry)
            return cell_range(Range(*ends)) if ends else None if entry.enabled else "switched off"
        return None

    def _typed_text(self, entry: Entry, column: int) -> str | None:
        statement = statement_of(entry)
        if column in (TRIALS, RANGE):
            return str(with_log(statement.strength, log_of(self._session.document, statement)))
        return wording_of(statement) if column == WORDING else statement.name or ""

    def _tooltip(self, entry: Entry, column: int) -> str:
        statement = statement_of(entry)
        lines = [str(statement)]
        if (standing := self._standing(entry)) and standing.counts.trials:
            lines = [wording_of(statement), f"{standing.counts} gives {standing.range}"]
        return _HELP.get(column) or plain_tooltip("\n".join(lines))

    def _spoken_text(self, entry: Entry, column: int) -> str | None:
        return _HELP.get(column) or self._text(entry, column)

    def _tick(self, entry: Entry, column: int) -> Qt.CheckState | None:
        if column != ON:
            return None
        return Qt.CheckState.Checked if entry.enabled else Qt.CheckState.Unchecked

    def _ink(self, entry: Entry, column: int) -> QColor | None:
        return None if entry.enabled else QColor(theme.colours.muted)


def _stands_as_written(statement: Fact | Rule) -> bool:
    """Only a name can bring logged trials."""
    return isinstance(statement, Fact) and not statement.name and not statement.strength.counts


def _written_range(statement: Fact | Rule) -> Range:
    return statement.strength.stated or (UNKNOWN if statement.strength.counts else TRUE).range


_ROLES: dict[int, Callable[[StatementListing, Entry, int], object]] = {
    Role.DisplayRole: StatementListing._text,
    Role.EditRole: StatementListing._typed_text,
    Role.ToolTipRole: StatementListing._tooltip,
    Role.AccessibleTextRole: StatementListing._spoken_text,
    Role.CheckStateRole: StatementListing._tick,
    TITLE_ROLE: StatementListing._title,
    Role.ForegroundRole: StatementListing._ink,
    RANGE_ROLE: StatementListing._range,
}
