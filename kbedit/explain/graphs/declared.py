"""What a base's declarations add to its graph: their wording, and an attribute's rival values."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace

from kbedit.belief.ranges import Belief
from kbedit.explain.graphs.diagram import DiagramNode, NodeRow
from kbedit.language.syntax.declarations import Declaration
from kbedit.language.syntax.scores import Score
from kbedit.language.syntax.statements import Rule
from kbedit.language.syntax.terms import (
    AtLeast,
    Atom,
    Comparison,
    Condition,
    Constant,
    Form,
    Literal,
    Variable,
)
from kbedit.language.vocabulary.vocabulary import Vocabulary
from kbedit.reasoning.reasoner import Reasoner

_MOST_RIVALS = 6


class Declared:
    def __init__(self, reasoner: Reasoner) -> None:
        self._reasoner = reasoner
        self._subject = reasoner.subject  # who need not be named in every node
        stated = reasoner.other_statements()
        declared = sorted((s for s in stated if isinstance(s, Declaration | Score)), key=str)
        # Only its use shows that the last argument of `goal advise(?p, ?what)` is a value.
        needs_use = any(isinstance(s, Declaration) and s.text and not s.domain for s in declared)
        self.vocabulary = Vocabulary([*declared, *(reasoner.rules() if needs_use else ())])
        self.scores = {each.head.predicate: each for each in declared if isinstance(each, Score)}

    def title(self, atom: Atom) -> str:
        predicate = self.vocabulary.of(atom)
        is_worded = predicate and predicate.text and not atom.variables()
        return self.vocabulary.word(atom, self._subject) if is_worded else str(atom)

    def worded(self, node: DiagramNode) -> DiagramNode:
        """A statement's node in the declared wording, if that can say all of it."""
        stated, text = node.statement, None
        if isinstance(stated, Rule):
            text = self._rule(stated)
        elif stated and (predicate := self.vocabulary.of(stated.atom)) and predicate.text:
            text = self.vocabulary.word(stated.literal, self._subject)
        if not (stated and text):
            return node
        return replace(node, subtitle=text) if stated.name else replace(node, title=text)

    def _rule(self, rule: Rule) -> str | None:
        """Only one that is about a single subject, who can then go without saying."""
        subjects = {atom.args[:1] for atom in rule.atoms()}
        if rule.is_base_rate or len(rule.conclusions) != 1 or len(subjects) > 1:
            return None
        premises, conclusion = map(self._conjunction, (rule.premises, rule.conclusions))
        return premises and conclusion and f"{premises} → {conclusion}"

    def _conjunction(self, conditions: Sequence[Condition]) -> str | None:
        tests = [each for each in conditions if isinstance(each, Comparison)]
        words: list[str | None] = []
        for each in conditions:
            if isinstance(each, Literal):
                words.append(self._condition(each, tests))
            elif isinstance(each, AtLeast) and each.is_either:
                either = _joined(" or ", map(self._conjunction, each.options))
                words.append(either and (f"({either})" if conditions[1:] else either))
            elif not isinstance(each, Comparison):
                return None
        return None if tests else _joined(" & ", words)

    def _condition(self, literal: Literal, tests: list[Comparison]) -> str | None:
        """Takes the tests of its value out of `tests`."""
        atom, predicate = literal.atom, self.vocabulary.of(literal.atom)
        if not (predicate and predicate.declaration and len(predicate.subjects) == 1):
            return None
        if not isinstance(subject := atom.args[0], Variable):
            return None
        heading, value = predicate.heading((subject.name,), subject.name), atom.args[-1]
        if predicate.has_value and isinstance(value, Constant) and literal.form is Form.FALSE:
            return f"{heading} ≠ {value}"
        if not (predicate.has_value and isinstance(value, Variable)):
            said = Literal(Atom(atom.predicate, (subject.name, *atom.args[1:])), literal.form)
            return self.vocabulary.word(said, subject.name)
        own = [test for test in tests if test.left == value and isinstance(test.right, Constant)]
        tests[:] = [test for test in tests if test not in own]
        limits = " and ".join(f"{test.operator} {test.right}" for test in own)
        return f"{heading} {limits}" if own and literal.form is Form.TRUE else None

    def leading(self, atoms: Iterable[Atom], kept: Atom | None = None) -> list[Atom]:
        """An attribute has one node, which lists its values: for the `kept` or the likeliest."""
        alike: dict[Atom, list[Atom]] = defaultdict(list)
        for atom in atoms:
            is_value = self.vocabulary.is_attribute(atom)
            alike[atom._replace(args=atom.args[:-1]) if is_value else atom].append(atom)
        belief = self._reasoner.belief
        return [
            max(values, key=lambda value: (value == kept, belief(value).range.middle))
            for values in alike.values()
        ]

    def rivals(self, atom: Atom, belief: Callable[[Atom], Belief]) -> tuple[NodeRow, ...]:
        """Every value in its declared order, or of many, this one and the likeliest others."""
        predicate = self.vocabulary.of(atom)
        if (
            predicate is None
            or predicate.purpose == "input"
            or not self.vocabulary.is_attribute(atom)
        ):
            return ()
        subjects, own = atom.args[:-1], atom.args[-1]
        found = self._reasoner.matching(Atom(atom.predicate, (*subjects, Variable("value"))))
        used = (each.args[-1] for each in sorted(found, key=Atom.sort_key))
        ranges = {
            value: belief(Atom(atom.predicate, (*subjects, value))).range
            for value in dict.fromkeys([*predicate.values, *used, own])
        }
        likeliest = sorted(ranges, key=lambda value: (value != own, -ranges[value].middle))
        shown = [value for value in ranges if value in likeliest[:_MOST_RIVALS]]
        rows = tuple(NodeRow(str(value), ranges[value], value == own) for value in shown)
        return rows if len(rows) > 1 else ()


def _joined(joint: str, parts: Iterable[str | None]) -> str | None:
    words = list(parts)
    return joint.join(map(str, words)) if all(words) else None
