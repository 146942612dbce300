"""The open base's own words for its beliefs and statements, which every panel shares."""

import re
from collections.abc import Iterable
from contextlib import suppress

from PySide6.QtCore import QObject, Signal

from kbedit.explain.wording import short_name
from kbedit.gui.app.live_structure import LiveStructure
from kbedit.gui.app.session import Session
from kbedit.language.parsing.parser import parse_literal
from kbedit.language.syntax.diagnostics import KBError
from kbedit.language.syntax.statements import Fact, Rule, Statement
from kbedit.language.syntax.terms import Atom, Literal
from kbedit.language.vocabulary.vocabulary import Vocabulary
from kbedit.language.vocabulary.wording import Wording, quoted
from kbedit.reasoning.program.implicit_rules import ImplicitRule

_LITERAL_IN_A_MESSAGE = re.compile(r"`[^`]*`|“[^”]*”|((?:\bnot )?\w+\([^()?]*\))")


class LiveWords(QObject):
    """The vocabulary is made on the reasoning thread, so it follows an edit a moment later."""

    changed = Signal()

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._session = session
        self.vocabulary = Vocabulary()
        self._is_outdated = True
        self._structure = LiveStructure(session, self)
        self._structure.changed.connect(self._outdate)
        session.document_replaced.connect(self._forget)
        session.beliefs_changed.connect(self._ask)
        self._ask()

    def of(self, said: Atom | Literal) -> str:
        """Return it in its declared wording, or else as it is typed."""
        predicate = self.vocabulary.of(said.atom if isinstance(said, Literal) else said)
        if not (predicate and (predicate.declaration or predicate.text)):
            return str(said)
        is_stated = predicate.declaration and predicate.declaration.affirmation
        return self.vocabulary.word(Literal(said) if is_stated and isinstance(said, Atom) else said)

    def message(self, text: str, rules: Iterable[Rule] = ()) -> str:
        """Return a command's message with these rules, and declared facts, put into words."""

        def worded(found: re.Match[str]) -> str:
            with suppress(KBError):
                if found[1] and (words := self.of(parse_literal(found[1]))) != found[1]:
                    return quoted(words)
            return sentences.get(found[0], found[0])

        brief = Wording(self.vocabulary, is_brief=True)
        sentences = {quoted(short_name(each)): quoted(brief.sentence(each)) for each in rules}
        return _LITERAL_IN_A_MESSAGE.sub(worded, text)

    def sentence(self, statement: Statement) -> str:
        """Return a rule as the report words it, or a fact, without its name and strength."""
        if isinstance(statement, Rule):
            return Wording(self.vocabulary).sentence(statement)
        return self.of(statement.literal) if isinstance(statement, Fact) else str(statement)

    def named(self, statement: Statement) -> str:
        """Return the sentence, after the statement's name if it has one."""
        if isinstance(statement, ImplicitRule):
            return short_name(statement)
        name = statement.name if isinstance(statement, Fact | Rule) else None
        return ": ".join(filter(None, [name, self.sentence(statement)]))

    def _outdate(self) -> None:
        self._is_outdated = True
        self._session.forget(self)

    def _ask(self) -> None:
        if self._is_outdated:
            statements = list(self._structure.statements)
            self._session.query(self, lambda _: Vocabulary(statements), self._take)

    def _take(self, vocabulary: Vocabulary) -> None:
        self.vocabulary, self._is_outdated = vocabulary, False
        self.changed.emit()

    def _forget(self) -> None:
        self.vocabulary = Vocabulary()


def words_of(session: Session) -> LiveWords:
    return session.findChild(LiveWords) or LiveWords(session)
