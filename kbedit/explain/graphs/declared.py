"""What a base's declarations add to its graph: their wording, and an attribute's rival values."""

from collections import defaultdict
from collections.abc import Callable, Iterable
from dataclasses import replace

from kbedit.belief.ranges import Belief
from kbedit.explain.graphs.diagram import DiagramNode, NodeRow
from kbedit.language.syntax.conditions import atoms_in
from kbedit.language.syntax.declarations import Declaration
from kbedit.language.syntax.scores import Score
from kbedit.language.syntax.statements import Rule
from kbedit.language.syntax.terms import (
    Atom,
    Literal,
    Variable,
)
from kbedit.language.vocabulary.predicates import Predicate
from kbedit.language.vocabulary.vocabulary import Vocabulary
from kbedit.language.vocabulary.wording import Wording
from kbedit.reasoning.reasoner import Reasoner

_MOST_RIVALS = 6


class Declared:
    def __init__(self, reasoner: Reasoner) -> None:
        self._reasoner = reasoner
        self._subject = reasoner.subject  # who need not be named in every node
        stated = reasoner.other_statements()
        declared = sorted((s for s in stated if isinstance(s, Declaration | Score)), key=str)
        # Only its use shows that the last argument of `goal advise(?p, ?what)` is a value.
        needs_use = any(
            isinstance(s, Declaration) and (s.text or s.affirmation) and not s.domain
            for s in declared
        )
        self.vocabulary = Vocabulary([*declared, *(reasoner.rules() if needs_use else ())])
        self.scores = {each.head.predicate: each for each in declared if isinstance(each, Score)}

    def of(self, atom: Atom) -> Predicate | None:
        """Return the atom's predicate, if the author has declared it or given it words."""
        predicate = self.vocabulary.of(atom)
        return predicate if predicate and (predicate.text or predicate.declaration) else None

    def title(self, atom: Atom) -> str:
        if not (predicate := self.of(atom)):
            return str(atom)
        if atom.variables():
            wording = Wording(self.vocabulary).within([Literal(atom)])
            is_open = isinstance(predicate.value_of(atom), Variable)
            return wording.topic(atom) if is_open else str(wording.fact(Literal(atom)))
        # A node is a question, unless its author has given the statement that is believed.
        is_a_question = predicate.topic.endswith("?")
        return self.vocabulary.word(atom if is_a_question else Literal(atom), self._subject)

    def worded(self, node: DiagramNode) -> DiagramNode:
        """Return a statement's node in the declared wording, if that can say all of it."""
        stated, text = node.statement, None
        if isinstance(stated, Rule):
            text = self._rule(stated)
        elif stated and self.of(stated.atom):
            text = self.vocabulary.word(stated.literal, self._subject)
        if not (stated and text):
            return node
        return replace(node, subtitle=text) if stated.name else replace(node, title=text)

    def _rule(self, rule: Rule) -> str | None:
        """Return it in words, if all its atoms are declared and about one variable at most."""
        atoms = atoms_in([*rule.premises, *rule.conclusions])
        if rule.is_base_rate or len(rule.conclusions) != 1:
            return None
        predicates = [self.vocabulary.described(atom) for atom in atoms]
        if not all(
            (each.declaration or each.text) and len(each.subjects) <= 1 for each in predicates
        ):
            return None
        subjects = {a.args[0] for a, each in zip(atoms, predicates, strict=True) if each.subjects}
        if len(subjects) > 1 or not all(isinstance(each, Variable) for each in subjects):
            return None
        wording = Wording(self.vocabulary, is_brief=True).within(rule.premises, rule.conclusions)
        premises = wording.joined(wording.phrases(rule.premises)) if rule.premises else "Otherwise"
        return f"{premises} → {wording.fact(rule.conclusions[0])}" if premises else None

    def leading(self, atoms: Iterable[Atom], kept: Atom | None = None) -> list[Atom]:
        """Return the atoms, with one value of each attribute: the `kept` one, or the likeliest."""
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
        """Return a row for each value, best first. Of many, keep this one and the likeliest."""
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
        kept = sorted(ranges, key=lambda value: (value != own, -ranges[value].middle))
        shown = sorted(kept[:_MOST_RIVALS], key=lambda value: -ranges[value].middle)
        rows = tuple(NodeRow(str(value), ranges[value], value == own) for value in shown)
        return rows if len(rows) > 1 else ()
