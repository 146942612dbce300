"""Rules and conditions in the vocabulary's own words, for a reader who has never seen a .kb."""

from collections.abc import Iterator
from typing import NamedTuple

from kbedit.explain.wording import capital
from kbedit.language.syntax.conditions import atoms_in, flattened, literals
from kbedit.language.syntax.declarations import as_date
from kbedit.language.syntax.statements import Rule
from kbedit.language.syntax.terms import (
    Arithmetic,
    Assignment,
    AtLeast,
    Atom,
    Comparison,
    Condition,
    Constant,
    Expression,
    Form,
    Literal,
    ScoreTest,
    Term,
    Variable,
)
from kbedit.language.vocabulary.vocabulary import Vocabulary

_ORDERS = {"=": "is", "!=": "is not"}
_OF_NUMBERS = _ORDERS | {"<": "is under", "<=": "is at most", ">": "is over", ">=": "is at least"}
_OF_DATES = _ORDERS | {
    "<": "is before",
    "<=": "is no later than",
    ">": "is after",
    ">=": "is no earlier than",
}
_SIGNS = {"+": "+", "-": "−", "*": "×", "/": "÷"}
_ANSWERS = {Form.TRUE: "yes", Form.FALSE: "no", Form.KNOWN: "known", Form.UNKNOWN: "not known"}


class SentencePart(NamedTuple):
    lead: str  # if, and, then, or, unless
    text: str


def sentence(rule: Rule, vocabulary: Vocabulary) -> list[SentencePart]:
    wording = Wording([*rule.conditions(), *rule.conclusions], vocabulary)
    premises = wording.parts(rule.premises)
    clauses = [SentencePart("and" if at else "If", text) for at, text in enumerate(premises)]
    first = "then" if clauses else "In general," if rule.is_base_rate else "Where it is known,"
    for at, conclusion in enumerate(rule.conclusions):
        clauses.append(SentencePart("or" if at else first, wording.literal(conclusion)))
    if not rule.conclusions:
        clauses.append(SentencePart(first, "something is wrong: these do not hold together"))
    return clauses + [SentencePart("unless", wording.together(each)) for each in rule.exceptions]


class Wording:
    """For the conditions of one rule or criterion.

    A variable that holds a value is called by what it is the value of. If one individual is
    spoken of, it goes unnamed.
    """

    def __init__(self, conditions: list[Condition], vocabulary: Vocabulary) -> None:
        self._vocabulary = vocabulary
        self._uses = [each for part in conditions for each in part.variables()]
        self._formulas = {p.variable: p.expression for p in conditions if isinstance(p, Assignment)}
        self._holders: dict[Variable, Atom] = {}
        subjects = {each for atom in atoms_in(conditions) for each in self._subjects(atom)}
        for atom, form in literals(conditions):
            value = atom.args[-1] if len(self._subjects(atom)) < len(atom.args) else None
            is_free = value not in subjects and value not in self._formulas
            if form is Form.TRUE and isinstance(value, Variable) and is_free:
                self._holders.setdefault(value, atom)
        individuals = [each for each in subjects if isinstance(each, Variable)]
        self._unnamed = _name(individuals[0]) if len(individuals) == 1 else None

    def parts(self, conditions: tuple[Condition, ...], is_nested: bool = False) -> list[str]:
        alone = len(conditions) == 1 and not is_nested
        return [text for each in conditions for text in self._part(each, alone)]

    def together(self, conditions: tuple[Condition, ...]) -> str:
        return " and ".join(self.parts(conditions))

    def _part(self, condition: Condition, is_alone: bool) -> Iterator[str]:
        match condition:
            case Literal(atom=atom):
                value = atom.args[-1] if atom.args else None
                if not (isinstance(value, Variable) and self._holders.get(value) == atom):
                    yield self.literal(condition)
                elif self._uses.count(value) == 1:
                    yield f"{self._heading(atom)} is known"
            case Comparison(operator=operator, left=left, right=right):
                orders = _OF_DATES if any(map(self._is_date, (left, right))) else _OF_NUMBERS
                yield f"{self._value(left)} {orders[operator]} {self._value(right)}"
            case ScoreTest(atom=atom, operator=operator):
                yield f"{self._heading(atom)} {_OF_NUMBERS[operator]} {condition.threshold}"
            case AtLeast(options=options):
                texts = [" and ".join(self.parts(each, is_nested=True)) for each in options]
                if not condition.is_either:
                    yield f"at least {condition.count} of these hold: ({'; '.join(texts)})"
                else:
                    texts = [f"({text})" if " and " in text else text for text in texts]
                    yield " or ".join(texts) if is_alone else f"({' or '.join(texts)})"

    def literal(self, literal: Literal) -> str:
        atom, form = literal
        heading = self._heading(atom)
        if len(self._subjects(atom)) < len(atom.args):
            value = self._value(atom.args[-1])
            if form in (Form.TRUE, Form.FALSE):
                return f"{heading} is {'not ' * (form is Form.FALSE)}{value}"
            return f"it is {_ANSWERS[form]} whether {heading} is {value}"
        if heading.startswith("“") or form in (Form.KNOWN, Form.UNKNOWN):
            return f"{heading} is {_ANSWERS[form]}"
        if form is Form.FALSE and " is " in heading:
            return heading.replace(" is ", " is not ", 1)
        return f"{form.value}{heading}"

    def _subjects(self, atom: Atom) -> tuple[Term, ...]:
        return atom.args[:-1] if self._vocabulary.described(atom).has_value else atom.args

    def _heading(self, atom: Atom) -> str:
        predicate = self._vocabulary.described(atom)
        subjects = tuple(map(_name, self._subjects(atom)))
        heading = predicate.heading(subjects, self._unnamed)
        if "?" in heading:
            return f"“{heading}”"
        words, _, unit = heading.rpartition(", in ")
        if words and "(" not in unit:
            heading = f"{words} (in {unit})"
        is_a_word = heading[1:2].islower() and (words or predicate.label)[1:].islower()
        is_lower = is_a_word if predicate.text else predicate.name[:1].islower()
        return heading[:1].lower() + heading[1:] if is_lower else heading

    def _is_date(self, expression: Expression) -> bool:
        if isinstance(expression, Variable) and expression in self._holders:
            return self._vocabulary.described(self._holders[expression]).kind == "date"
        return isinstance(expression, str) and as_date(expression) is not None

    def _value(self, expression: Expression, is_inner: bool = False) -> str:
        if isinstance(expression, Arithmetic):
            left, right = self._value(expression.left, True), self._value(expression.right, True)
            text = f"{left} {_SIGNS[expression.operator]} {right}"
            return f"({text})" if is_inner else text
        if isinstance(expression, Variable) and expression in self._formulas:
            return self._value(self._formulas[expression], is_inner)
        if isinstance(expression, Variable) and expression in self._holders:
            return self._heading(self._holders[expression])
        return str(_name(expression))


def _name(term: Term) -> Constant:
    return capital(term.name) if isinstance(term, Variable) else term


def criterion_text(conditions: tuple[Condition, ...], head: Atom, vocabulary: Vocabulary) -> str:
    return Wording([*flattened(conditions), Literal(head)], vocabulary).together(conditions)
