"""Writing in a graph: the drags, double-clicks, keys and menu items that edit its base.

What each of them writes is decided in `workspace/drawing.py`.
"""

from collections.abc import Callable, Mapping
from functools import partial
from itertools import islice

from PySide6.QtCore import QObject, QPoint, Qt, Signal
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QMenu

from kbedit.explain.graphs.diagram import DiagramNode, pencilled_key
from kbedit.gui.app.live_structure import structure_of
from kbedit.gui.app.live_vocabulary import LiveVocabulary
from kbedit.gui.app.session import Session
from kbedit.gui.forms.fact_form import FactForm
from kbedit.gui.forms.rewording import reworded_fact
from kbedit.gui.forms.rule_form import RuleForm
from kbedit.gui.forms.trial_logging import log_trial
from kbedit.gui.graph.line_editor import LineEditor, Reading
from kbedit.gui.graph.view import GraphView
from kbedit.gui.widgets.buttons import local_action
from kbedit.language.document.document import Edit, Entry
from kbedit.language.entries.index import Role
from kbedit.language.syntax.statements import CERTAIN, Fact, Override, Rule
from kbedit.language.syntax.terms import Atom, show_term, signature
from kbedit.language.vocabulary.vocabulary import Vocabulary
from kbedit.workspace import commands, drawing

_HOW_TO_START = (
    "Double-click here to add a fact, such as bird(Tweety), or a conclusion, such as flies.\n"
    "Then drag from one to the other to write a rule."
)
_NEW = "A fact, such as bird(Tweety), or a conclusion, such as flies"
_FOLLOWS = "What follows? Give it a name, such as flies"
_WHOSE = "Of whom is it true? As in bird(Tweety)"
_CHANGE = "It may end in a range, such as [0.9, 0.98], or in counts, such as 14 of 20"
_MOST_FACTS_READ = 2_000  # for the names that no rule has yet
_MOST_FACTS_LISTED = 8
_LONGEST_MENU_ITEM = 80


class GraphWriter(QObject):
    """Makes a view writable. Its owner offers `edit` a double-click, and has `fill` its menu."""

    written = Signal(object)  # the fact or rule

    def __init__(self, view: GraphView, session: Session) -> None:
        super().__init__(view)
        self._view, self._session = view, session
        self._vocabulary = Vocabulary()  # as of the last gesture
        view.link_meaning, view.empty_hint = self._link_meaning, _HOW_TO_START
        view.linked.connect(self._link)
        view.background_opened.connect(self._add)
        session.document_edited.connect(self._follow_edit)
        session.document_replaced.connect(self._close_editor)

        def act(text: str, run: Callable[[], object], key: str) -> QAction:
            action = local_action(view, text, run, key)
            action.setShortcutContext(Qt.ShortcutContext.WidgetShortcut)  # not while typing
            return action

        self._add_action = act("Add a Fact or a Conclusion", self._add, "Ins")
        self._edit_action = act("Edit in Place", lambda: self.edit(view.selected), "F2")
        self._trial_actions = [
            act("Log a Success", partial(self._log, True), "Y"),
            act("Log a Failure", partial(self._log, False), "N"),
        ]
        self._delete_action = act("Delete", self._delete, "Del")

    def entry_of(self, node: DiagramNode | None) -> Entry | None:
        """Return the line of the base that the node stands for, if it stands for just one."""
        if node is None or node.statement is None or node.kind in ("group", "value"):
            return None
        return next(iter(self._session.document.find(node.statement, not node.is_outline)), None)

    def edit(self, node: DiagramNode | None) -> bool:
        """Open the selected node's line where it is, or start a fact if it has no evidence at all.

        Returns whether there was anything to write.
        """
        if entry := self.entry_of(node):
            reading = partial(self._read_change, entry)
            self._type(self._place(), str(entry.statement), _CHANGE, reading)
        elif node and node.pattern and not (node.atom or node.statement or node.kind == "score"):
            self._start_fact(node.pattern)
        else:
            return False
        return True

    def fill(self, menu: QMenu, node: DiagramNode | None) -> None:
        """Add what can be written to the context menu of the selected node, or the background."""
        if entry := self.entry_of(node):
            menu.addAction(self._edit_action)
            menu.addAction("Edit in a Form…", partial(self._open_form, entry))
            menu.addActions(self._trial_actions * (not commands.obstacle_to_trials(entry)))
            menu.addAction(self._delete_action)
            for each in self._overrides(entry):
                menu.addAction(_item(f"Delete “{each.statement}”"), partial(self._remove, each))
        elif node and node.subject in self._view.pencilled:
            menu.addAction(self._delete_action)
        elif node and node.pattern:
            for each in self._facts(node.pattern):
                own = menu.addMenu(_item(str(each.statement)))
                own.addAction("Edit in a Form…", partial(self._open_form, each))
                own.addAction("Delete", partial(self._remove, each))
        if node and node.subject and node.kind != "score":
            menu.addAction("State a Fact of It", partial(self._start_fact, node.subject))
        elif node is None:
            menu.addAction(self._add_action)
        menu.addSeparator()

    def _look_up_names(self) -> Vocabulary:
        stated = self._session.document.statements()
        facts = islice((each for each in stated if isinstance(each, Fact)), _MOST_FACTS_READ)
        self._vocabulary = Vocabulary([*structure_of(stated), *facts])
        return self._vocabulary

    def _place(self) -> QPoint:
        """Return where the selected node is, or else the middle of the view."""
        box = self._view.picture.boxes.get(self._view.item.selected or "")
        return self._view.place_of(box.center()) if box else self._view.rect().center()

    def _facts(self, pattern: Atom) -> list[Entry]:
        found = (
            entry
            for entry in self._session.document
            if isinstance(fact := entry.statement, Fact)
            and signature(fact.atom) == signature(pattern)
        )
        return list(islice(found, _MOST_FACTS_LISTED))

    def _overrides(self, entry: Entry) -> list[Entry]:
        name = getattr(entry.statement, "name", None)
        citing = self._session.document.linked(Role.CITES, name) if name else []
        return [each for each in citing if isinstance(each.statement, Override)]

    def _link_meaning(self, source: DiagramNode, target: DiagramNode | None) -> str:
        if self._rule_of(source):
            return "overrides" * bool(self._rule_of(target))
        if source.subject is None:
            return ""
        if self._rule_of(target):
            return "a premise or an exception"
        return "a new conclusion" if target is None else "a rule" * bool(target.subject)

    def _rule_of(self, node: DiagramNode | None) -> Entry | None:
        return self.entry_of(node) if node and node.kind == "rule" and not node.is_outline else None

    def _link(self, source: DiagramNode, target: DiagramNode | None, place: QPoint) -> None:
        premise, winner, entry = source.subject, self._rule_of(source), self._rule_of(target)
        if winner and entry:
            self._session.do(drawing.override, winner, entry)
        elif premise and target is None:
            self._type(place, "", _FOLLOWS, partial(self._read_conclusion, premise, place))
        elif premise and target:
            self._offer_rules(premise, target, place)

    def _offer_rules(self, premise: Atom, target: DiagramNode | Atom, place: QPoint) -> None:
        vocabulary, entry, ends = self._look_up_names(), None, [premise]
        try:
            if isinstance(target, DiagramNode) and (entry := self._rule_of(target)):
                assert isinstance(entry.statement, Rule)
                bindings = dict(target.instance.bindings) if target.instance else {}
                rules = drawing.rules_with(vocabulary, entry.statement, premise, bindings)
            else:
                ends.append(target if isinstance(target, Atom) else target.subject or premise)
                rules = drawing.rules_between(vocabulary, *ends)
        except ValueError as refusal:
            self._session.announced.emit(f"Not done: {refusal}")
            return
        open_form = partial(self._open_form, entry, next(iter(rules.values())))
        if any(drawing.needs_a_value(vocabulary, each) for each in ends):
            open_form()
        else:
            self._choose(rules, entry, open_form, place)

    def _choose(
        self,
        rules: Mapping[str, Rule],
        entry: Entry | None,
        open_form: Callable[[], None],
        place: QPoint,
    ) -> None:
        menu = QMenu(self._view)
        menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        menu.setFont(self._view.font())
        for words, rule in rules.items():
            line = rule.with_name(None).with_strength(CERTAIN) if entry else rule
            menu.addAction(f"{words}:  {_item(str(line))}", partial(self._write, rule, entry))
        menu.addSeparator()
        menu.addAction("In a Form…", open_form)
        menu.setActiveAction(menu.actions()[0])
        menu.popup(self._view.mapToGlobal(place))

    def _open_form(self, entry: Entry | None, draft: Rule | None = None) -> None:
        is_fact = entry and isinstance(entry.statement, Fact)
        form = (FactForm if is_fact else RuleForm)(self._session, self._view, entry)
        if draft:
            form.fill_in(draft)
        form.open()

    def _add(self, place: QPoint | None = None) -> None:
        self._type(place or self._view.rect().center(), "", _NEW, self._read_new)

    def _start_fact(self, atom: Atom) -> None:
        text = f"{show_term(atom.predicate)}(" if atom.variables() else str(atom)
        self._type(self._place(), text, _WHOSE if atom.variables() else _CHANGE, self._read_new)

    def _type(self, place: QPoint, text: str, prompt: str, reading: Reading) -> None:
        self._close_editor()
        vocabulary = self._look_up_names()
        editor = LineEditor(self._view, place, text, prompt, reading)
        editor.line.vocabulary = LiveVocabulary(self._session, editor).words
        editor.line.declared = vocabulary

    def _close_editor(self) -> None:
        for editor in self._view.findChildren(LineEditor):
            editor.dismiss()

    def _read_new(self, text: str) -> tuple[str, Callable[[], object]]:
        try:
            typed = drawing.read(self._vocabulary, text)
        except ValueError:  # it may be a sentence, such as "Tweety is a bird"
            if (meant := reworded_fact(text, [each.name for each in self._vocabulary])) is None:
                raise
            typed = meant
        if isinstance(typed, Atom):
            return f"Enter adds {typed}, to draw rules to or from", partial(self._pencil, typed)
        drawing.write(self._session.document, typed)
        noun = "fact" if isinstance(typed, Fact) else "rule"
        return f"Enter adds the {noun} {typed}", partial(self._write, typed)

    def _read_conclusion(
        self, premise: Atom, place: QPoint, text: str
    ) -> tuple[str, Callable[[], object]]:
        if isinstance(typed := drawing.read(self._vocabulary, text), Rule):
            return self._read_new(text)
        atom = typed if isinstance(typed, Atom) else typed.atom
        offer = partial(self._offer_rules, premise, atom, place)
        return f"Enter asks how surely {atom} follows", offer

    def _read_change(self, entry: Entry, text: str) -> tuple[str, Callable[[], object]]:
        if isinstance(typed := drawing.read(self._vocabulary, text), Atom):
            raise ValueError(f"{typed} is neither a fact nor a rule")
        drawing.write(self._session.document, typed, entry)
        return f"Enter writes {typed}", partial(self._write, typed, entry)

    def _write(self, statement: Fact | Rule, entry: Entry | None = None) -> None:
        if self._session.do(drawing.write, statement, entry):
            self._view.select(None)  # or Delete would take what was ringed before
            self.written.emit(statement)
            self._session.choose_statement(statement)

    def _pencil(self, atom: Atom) -> None:
        view = self._view
        nodes = view.picture.nodes.items()
        drawn = [key for key, n in nodes if n.subject and n.subject.predicate == atom.predicate]
        if not drawn:
            view.pencil([*view.pencilled, atom])
        view.select(drawn[0] if drawn else pencilled_key(atom))

    def _follow_edit(self, edit: Edit) -> None:
        """A pencilled name has served once a line has it."""
        if self._view.pencilled:
            stated = (each for each in edit.added_statements if isinstance(each, Fact | Rule))
            used = {atom.predicate for each in stated for atom in each.atoms()}
            self._view.pencilled = [a for a in self._view.pencilled if a.predicate not in used]

    def _log(self, success: bool) -> None:
        if entry := self.entry_of(self._view.selected):
            log_trial(self._view, self._session, entry, success)

    def _delete(self) -> None:
        view, node = self._view, self._view.selected
        if entry := self.entry_of(node):
            self._remove(entry)
        elif node and node.subject in view.pencilled:
            view.pencil([each for each in view.pencilled if each != node.subject])
        elif node:
            self._session.announced.emit(f"{node.title} is not one line. Delete what states it.")

    def _remove(self, entry: Entry) -> None:
        self._session.do(commands.delete, [entry])


def _item(text: str) -> str:
    """Return users' text as the words of a menu item."""
    text = " ".join(text.split())
    return (text[:_LONGEST_MENU_ITEM] + "…" * (len(text) > _LONGEST_MENU_ITEM)).replace("&", "&&")
