"""Atoms, conditions and rules in English. Every sentence about a condition gets its words here.

An author's wording may be a noun, a clause or a question, so it is never inflected or negated.
It is a topic, which an answer follows: "Fuel gauge on empty: no". Inside a sentence the two stand
in quotation marks, and so the sentence is grammatical whatever they say.
"""

from collections import Counter
from collections.abc import Iterable, Sequence
from copy import copy
from typing import NamedTuple, Protocol

from kbedit.language.syntax.conditions import atoms_in, literals
from kbedit.language.syntax.declarations import as_date
from kbedit.language.syntax.fold import ConditionFold
from kbedit.language.syntax.scores import Criterion
from kbedit.language.syntax.statements import Rule
from kbedit.language.syntax.terms import (
    MIRRORED,
    Arithmetic,
    Assignment,
    AtLeast,
    Atom,
    Call,
    Comparison,
    Condition,
    Constant,
    Expression,
    Form,
    Literal,
    ScoreTest,
    ScoreTotal,
    TagTest,
    Term,
    Variable,
)
from kbedit.language.vocabulary.predicates import Predicate

_NUMBER_ORDER = {"<": "under", "<=": "at most", ">": "over", ">=": "at least"}
_DATE_ORDER = {"<": "before", "<=": "no later than", ">": "after", ">=": "no earlier than"}
_SHARE_ORDER = {"<": "less than", "<=": "at most", ">": "more than", ">=": "at least", "=": "just"}
_TAG_HEDGES = {
    ("t", "<"): ("not surely ", ">="),
    ("t", "<="): ("not surely ", ">"),
    ("t", "="): ("at the lowest ", "="),
    ("poss", "="): ("at the highest ", "="),
    ("poss", ">="): ("perhaps ", ">="),
    ("poss", ">"): ("perhaps ", ">"),
}
_SYMBOLS = {"-": "−", "*": "×", "/": "÷", "!=": "≠", "<=": "≤", ">=": "≥"}
_ANSWERS = {Form.TRUE: "yes", Form.FALSE: "no", Form.KNOWN: "known", Form.UNKNOWN: "not known"}


class Glossary(Protocol):
    """The part of a `Vocabulary` that wording needs."""

    def described(self, atom: Atom) -> Predicate: ...


class Phrase(NamedTuple):
    """One condition in words: a topic, and what is said of it."""

    topic: str
    answer: str = ""
    link: str = ": "
    can_merge: bool = False  # its answer can share the topic with another: "over 38 and under 41"
    is_compound: bool = False  # the topic is other phrases, already quoted
    needs_brackets: bool = False  # beside another phrase

    def __str__(self) -> str:
        link = " " if self.link == ": " and self.topic.endswith("?") else self.link
        return f"{self.topic}{link}{self.answer}" if self.answer else self.topic


class SentencePart(NamedTuple):
    lead: str  # such as "If", "and", "then", "or" or "unless"
    text: str


def quoted(words: object) -> str:
    return f"“{words}”"


class Wording(ConditionFold[Phrase | None]):
    """Words conditions. One that needs no words of its own gives None.

    `about` is an individual who goes without saying. `is_brief` is for the small boxes of a
    graph, which have symbols and no quotation marks.
    """

    def __init__(
        self, glossary: Glossary, about: Term | None = None, is_brief: bool = False
    ) -> None:
        self._glossary, self._about, self._is_brief = glossary, about, is_brief
        self._uses: Counter[Variable] = Counter()
        self._shared: set[Variable] = set()  # with conditions outside these, so they keep a name
        self._sources: dict[Variable, Atom] = {}  # the atom whose value each variable is
        self._formulas: dict[Variable, Expression] = {}  # written where the variable is used

    def within(self, conditions: Sequence[Condition], also: Iterable[Condition] = ()) -> "Wording":
        """Return the wording for conditions that hold together. `also` use their variables.

        There `age(?p, ?a) & ?a > 65` is "age: over 65", and a sole individual goes unnamed.
        """
        everything = [*conditions, *also]
        scope = self._inner(conditions, everything, set())
        individuals = scope._individuals(everything)
        if self._about is None and len(individuals) == 1:
            scope._about = individuals.pop()
        return scope

    def text(self, conditions: Sequence[Condition], also: Iterable[Condition] = ()) -> str:
        """Return conditions that hold together, to stand by themselves, as in a table's cell."""
        phrases = self.within(conditions, also).phrases(conditions)
        return str(phrases[0]) if len(phrases) == 1 else self.joined(phrases)

    def criterion(
        self, conditions: Sequence[Condition], points: Term, also: Iterable[Condition] = ()
    ) -> str:
        """Return a score's criterion. If an answer gives the points, their formula comes first."""
        if not isinstance(points, Variable):
            return self.text(conditions, also)
        scope = self.within(conditions, [*also, Comparison("=", points, 0)])
        others = scope.phrases(conditions)
        return scope.value(points) + f", if {scope.joined(others)}" * bool(others)

    def in_sentence(self, conditions: Sequence[Condition]) -> str:
        """Return conditions that hold together, to stand inside a sentence."""
        return self.joined(self.within(conditions).phrases(conditions))

    def sentence(self, rule: Rule) -> str:
        return " ".join(word for part in self.rule(rule) for word in part)

    def rule(self, rule: Rule) -> list[SentencePart]:
        """Return the rule as a sentence, in parts that a page can set out as it likes."""
        exceptions = [part for exception in rule.exceptions for part in exception]
        scope = self.within(rule.premises, [*rule.conclusions, *exceptions])
        premises = scope._shown(scope.phrases(rule.premises))
        parts = [SentencePart("and" if at else "If", text) for at, text in enumerate(premises)]
        then = "then" if parts else "In general," if rule.is_base_rate else "Where it is known,"
        then = "Otherwise," if rule.is_otherwise else then
        conclusions = [scope.joined([scope.fact(each)]) for each in rule.conclusions]
        for at, text in enumerate(conclusions or ["something is wrong: that cannot be"]):
            parts.append(SentencePart("or" if at else then, text))
        shared = {each for part in rule.premises + rule.conclusions for each in part.variables()}
        for exception in rule.exceptions:
            phrases = scope._inner(exception, exception, shared).phrases(exception)
            parts.append(SentencePart("unless", scope.joined(phrases)))
        return parts

    def phrases(self, conditions: Sequence[Condition]) -> list[Phrase]:
        """Return a phrase for each condition, or one for several limits on the same value."""
        groups: dict[object, list[Phrase]] = {}
        for phrase in filter(None, self.each(conditions)):
            key = (phrase.topic, phrase.link) if phrase.can_merge else phrase
            groups.setdefault(key, []).append(phrase)
        return [_merged(group, "and") for group in groups.values()]

    def joined(self, phrases: Sequence[Phrase]) -> str:
        return (" & " if self._is_brief else " and ").join(self._shown(phrases))

    def either(self, options: Sequence[Sequence[Phrase]]) -> Phrase:
        """Return "Fault: ignition or fuel pump" if the options share a topic, or else a list."""
        phrases = [phrase for option in options for phrase in option]
        if len(phrases) == 1:
            return phrases[0]
        has_one_topic = len({(each.topic, each.link) for each in phrases}) == 1
        if has_one_topic and len(phrases) == len(options) and all(p.can_merge for p in phrases):
            return _merged(phrases, "or")
        texts = [f"({self.joined(each)})" if each[1:] else self.joined(each) for each in options]
        return Phrase(" or ".join(dict.fromkeys(texts)), is_compound=True, needs_brackets=True)

    def topic(self, atom: Atom) -> str:
        """Return what the atom is about, without its value: "Diagnosis (Ann)"."""
        predicate = self._glossary.described(atom)
        subjects = tuple(map(_name, predicate.subjects_of(atom)))
        about = None if self._about is None else _name(self._about)
        # In "parent (Ann, Bo)" the places tell who is who, so nobody can be left out.
        is_positional = len(subjects) > 1 and not predicate.places_a_subject
        return predicate.filled_in(predicate.topic, subjects, None if is_positional else about)

    def fact(self, literal: Literal) -> Phrase:
        """Return the literal in words, as a conclusion or a fact states it."""
        atom, form = literal
        predicate, topic = self._glossary.described(atom), self.topic(atom)
        value = predicate.value_of(atom)
        if value is None:
            if form is Form.FALSE and predicate.denial:
                subjects = tuple(map(_name, atom.args))
                about = None if self._about is None or subjects[1:] else _name(self._about)
                return Phrase(predicate.filled_in(predicate.denial, subjects, about))
            is_said = form is Form.TRUE and not predicate.topic.endswith("?")
            return Phrase(topic, "" if is_said else _ANSWERS[form])
        shown = self.value(value)
        if form is Form.TRUE:
            is_copied = isinstance(value, Variable) and value in self._sources
            return Phrase(
                topic, f"the same as {shown}" if is_copied else shown, ": ", not is_copied
            )
        if form is Form.FALSE and predicate.is_attribute:
            return self._compared(topic, "!=", shown)
        if form is not Form.FALSE and isinstance(value, Variable) and self._uses[value] <= 1:
            return Phrase(topic, _ANSWERS[form])
        return Phrase(f"{topic} ({shown})", _ANSWERS[form])

    def value(self, expression: Expression, is_operand: bool = False) -> str:
        """Return the expression, with each variable called by what it is the value of."""
        if isinstance(expression, Call):
            args = [self.value(arg) for arg in expression.args]
            if expression.function in ("years", "months") and not self._is_brief:
                text = f"whole {expression.function} from {args[0]} to {args[1]}"
                return f"({text})" if is_operand else text
            return f"{expression.function}({', '.join(args)})"
        if isinstance(expression, Arithmetic):
            left, right = self.value(expression.left, True), self.value(expression.right, True)
            left = f"({left})" if expression.operator == "^" and left.startswith("-") else left
            text = f"{left} {_SYMBOLS.get(expression.operator, expression.operator)} {right}"
            return f"({text})" if is_operand else text
        if isinstance(expression, Variable) and expression in self._formulas:
            return self.value(self._formulas[expression], is_operand)
        if isinstance(expression, Variable) and expression in self._sources:
            topic = self.topic(self._sources[expression])
            return f"({topic})" if is_operand and topic.endswith("?") else topic
        return str(_name(expression))

    def literal(self, condition: Literal) -> Phrase | None:
        value = condition.atom.args[-1] if condition.atom.args else None
        is_source = isinstance(value, Variable) and self._sources.get(value) == condition.atom
        if not (is_source and condition.form is Form.TRUE):
            return self.fact(condition)
        is_mentioned = self._uses[condition.variables()[-1]] > 1
        return None if is_mentioned else Phrase(self.topic(condition.atom), "known")

    def comparison(self, condition: Comparison) -> Phrase:
        operator, left, right = condition
        if isinstance(left, Constant) and not isinstance(right, Constant):
            operator, left, right = MIRRORED.get(operator, operator), right, left
        topic, limit = self.value(left), self.value(right)
        if operator == "=" and right in self._sources and not self._is_brief:
            limit = f"the same as {limit}"
        is_date = self._is_date(left) or self._is_date(right)
        phrase = self._compared(topic, operator, limit, is_date)
        is_a_name = isinstance(left, Term) and left not in (*self._sources, *self._formulas)
        if self._is_brief or not is_a_name:
            return phrase
        if operator == "!=":
            return Phrase(topic, limit, " is not ")
        return phrase._replace(link=" is ")

    def assignment(self, condition: Assignment) -> Phrase | None:
        if condition.variable in self._formulas:
            return None
        link = " = " if self._is_brief else " is "
        return Phrase(self.value(condition.variable), self.value(condition.expression), link)

    def score_test(self, condition: ScoreTest) -> Phrase:
        return self._compared(
            self.topic(condition.atom), condition.operator, str(condition.threshold)
        )

    def score_total(self, condition: ScoreTotal) -> Phrase | None:
        if self._sources.get(condition.total) == condition.atom:
            is_mentioned = self._uses[condition.total] > 1
            return None if is_mentioned else Phrase(self.topic(condition.atom), "settled")
        return Phrase(self.topic(condition.atom), self.value(condition.total))

    def tag_test(self, condition: TagTest) -> Phrase:
        """Return words that are true of the whole range: "perhaps" where one end is enough."""
        test, subject = condition.plain(), self.fact(Literal(condition.atom))
        hedge, operator = _TAG_HEDGES.get((test.tag, test.operator), ("", test.operator))
        order = (_SYMBOLS if self._is_brief else _SHARE_ORDER).get(operator, operator)
        share = f"{hedge}{order} {test.threshold * 100:.10g}%"
        answer = f"uncertain by {share}" if test.tag == "unc" else f"{share} likely"
        if self._glossary.described(test.atom).value_of(test.atom) is not None:
            return Phrase(str(subject), answer, ", ")
        return Phrase(subject.topic, answer)

    def at_least(self, condition: AtLeast) -> Phrase:
        own = Counter(condition.variables())
        shared = {variable for variable in own if self._uses[variable] > own[variable]}
        options = [self._inner(each, each, shared).phrases(each) for each in condition.options]
        if condition.count == 1:
            return self.either(options)
        listed = "; ".join(map(self.joined, options))
        return Phrase(f"at least {condition.count} of ({listed})", is_compound=True)

    def _compared(self, topic: str, operator: str, limit: str, is_date: bool = False) -> Phrase:
        if self._is_brief:
            return Phrase(topic, f"{_SYMBOLS.get(operator, operator)} {limit}", " ", True)
        if operator == "!=":
            return Phrase(topic, f"anything but {limit}")
        order = (_DATE_ORDER if is_date else _NUMBER_ORDER).get(operator)
        return Phrase(topic, f"{order} {limit}" if order else limit, can_merge=True)

    def _shown(self, phrases: Sequence[Phrase]) -> list[str]:
        def shown(phrase: Phrase) -> str:
            if phrase.needs_brackets and len(phrases) > 1:
                return f"({phrase})"
            return str(phrase) if phrase.is_compound or self._is_brief else quoted(phrase)

        return list(map(shown, phrases))

    def _inner(
        self, conditions: Sequence[Condition], users: Sequence[Condition], shared: set[Variable]
    ) -> "Wording":
        """Return a wording that also knows what the variables of these conditions stand for."""
        inner = copy(self)
        inner._uses = Counter(variable for each in users for variable in each.variables())
        inner._shared = self._shared | shared
        inner._uses.update(inner._shared)
        # A formula that is used twice keeps its name, or a chain of them would double in length.
        inner._formulas = self._formulas | {
            each.variable: each.expression
            for each in conditions
            if isinstance(each, Assignment)
            and each.variable not in inner._shared
            and inner._uses[each.variable] == 2
        }
        inner._sources = dict(self._sources)
        named = inner._shared | self._individuals(users)
        holding = [each.atom for each in literals(conditions) if each.form is Form.TRUE]
        read = Counter((atom.predicate, atom.args[:-1]) for atom in atoms_in(users))
        for atom in holding:
            predicate = self._glossary.described(atom)
            value = predicate.value_of(atom)
            # Of two readings of one thing, "the reading" would not say which is meant.
            is_the_only = predicate.is_attribute or read[atom.predicate, atom.args[:-1]] == 1
            if isinstance(value, Variable) and is_the_only and value not in named:
                inner._sources.setdefault(value, atom)
        for each in conditions:
            if isinstance(each, ScoreTotal) and each.total not in named:
                inner._sources.setdefault(each.total, each.atom)
        return inner

    def _individuals(self, conditions: Iterable[Condition]) -> set[Variable]:
        return {
            subject
            for atom in atoms_in(conditions)
            for subject in self._glossary.described(atom).subjects_of(atom)
            if isinstance(subject, Variable)
        }

    def _is_date(self, expression: Expression) -> bool:
        if isinstance(expression, Variable) and expression in self._sources:
            return self._glossary.described(self._sources[expression]).kind == "date"
        return isinstance(expression, str) and as_date(expression) is not None


def criterion_text(criterion: Criterion, score: Atom, glossary: Glossary) -> str:
    """Return a criterion of a score in words."""
    return Wording(glossary).criterion(criterion.conditions, criterion.points, [Literal(score)])


def _merged(phrases: Sequence[Phrase], conjunction: str) -> Phrase:
    """Return one phrase with the answers of all these, which share a topic."""
    *others, last = dict.fromkeys(each.answer for each in phrases)
    if not others:
        return phrases[0]
    if all(each.startswith("= ") for each in (*others, last)):  # one sign serves for all
        others[1:], last = [each[2:] for each in others[1:]], last[2:]
    return phrases[0]._replace(answer=f"{', '.join(others)} {conjunction} {last}", can_merge=False)


def _name(term: Term) -> Constant:
    """Return a constant as it is, and `?child` as "Child"."""
    return term.name[:1].upper() + term.name[1:] if isinstance(term, Variable) else term
