"""Reads the words in a cell as conditions, and declares the inputs and values that are new."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import reduce
from itertools import groupby
from operator import and_

from kbedit.conditions.intervals import Interval, as_number
from kbedit.explain.analysis.rate_tables import Value, literal_of
from kbedit.explain.wording import listed
from kbedit.language.checks.typos import likely_meanings
from kbedit.language.parsing.parser import parse_statement
from kbedit.language.syntax.conditions import negate, variables_in
from kbedit.language.syntax.declarations import (
    Choices,
    Dates,
    Declaration,
    Domain,
    Numbers,
    Purpose,
    as_date,
)
from kbedit.language.syntax.naming import unused_name
from kbedit.language.syntax.statements import Rule
from kbedit.language.syntax.terms import (
    AtLeast,
    Comparison,
    Conditions,
    Form,
    Literal,
    ScoreTest,
    Variable,
)
from kbedit.language.vocabulary.predicates import Predicate
from kbedit.language.vocabulary.vocabulary import Vocabulary
from kbedit.language.vocabulary.wording import Wording
from kbedit.tables.reading.header import plain_name
from kbedit.workspace.grids.typed import (
    ORDER_WORDS,
    band_in,
    folded,
    read_amount,
    read_band,
    without_unit,
)

Subjects = tuple[Variable, ...]
SUBJECTS = (Variable("x"),)  # of a new conclusion

ANSWERS = {
    **dict.fromkeys(("yes", "y", "true"), Form.TRUE),
    **dict.fromkeys(("no", "n", "false"), Form.FALSE),
    "known": Form.KNOWN,
    **dict.fromkeys(("not known", "unknown"), Form.UNKNOWN),
}
_ORDER = "|".join(rf"\s{word}\s" if word[0].isalpha() else word for word in ORDER_WORDS)
_BAND = r"\s[\d.]+(?:\s*[-–]\s*\d|\sto\s|\+)"  # as in Age 65-74, Age 65 to 74 and Age 75+
_BEFORE_AN_ANSWER = re.compile(rf":|(?<=\?)\s|(?={_ORDER}|{_BAND})")
_AND = re.compile(r"\s+(?:and|&)\s+")
_NOT = re.compile(r"(?:anything but|not|no)\s+", re.IGNORECASE)
_BUT = re.compile(r"(?:anything but |not |!=|≠)\s*", re.IGNORECASE)
_OR = re.compile(r"\s*(?:,\s|;|\sor\s|\sand anything but\s)\s*")
_TITLES_UNIT = re.compile(r"[(\[](?:in )?([^()]+)[)\]]\??$")
_LONGEST_NAME = 40


class Lexicon:
    """A method that is given text raises ValueError or KBError if it cannot read it."""

    def __init__(self, vocabulary: Vocabulary) -> None:
        self.notes: list[str] = []
        self._vocabulary = vocabulary
        self._predicates: dict[str, Predicate] = {}
        self._meanings: dict[str, tuple[str, Form]] = {}
        self._declared: dict[str, Declaration] = {}
        self._units: dict[str, str] = {}  # as first typed for each number
        for each in vocabulary:
            self._learn(each, vocabulary)

    def declarations(self) -> list[Declaration]:
        """Return those that are new or changed. A new list of several values is closed."""
        return [
            replace(each, domain=Choices(each.domain.values))
            if isinstance(each.domain, Choices) and each.domain.values[1:] and self._is_new(name)
            else each
            for name, each in self._declared.items()
        ]

    def find(self, title: str) -> Predicate | None:
        name, form = self._meanings.get(folded(title), ("", None))
        return self._predicates[name] if form is Form.TRUE else None

    def fresh_name(self, title: str) -> str:
        return unused_name(plain_name(title).lower()[:_LONGEST_NAME], self._predicates.__contains__)

    def declare(
        self, purpose: Purpose, title: str, subjects: Subjects, domain: Domain | None = None
    ) -> Predicate:
        return self.redeclare(Declaration(purpose, self.fresh_name(title), subjects, domain, title))

    def goal(self, title: str, values: str) -> Predicate:
        """Declare a conclusion with the values between the commas, or else as yes or no."""
        if self.find(title):
            raise ValueError(f"the base has “{title}” already")
        names = [name.strip() for name in values.split(",") if name.strip()]
        has_values = commonest_domain(names)
        goal = self.declare("goal", title, SUBJECTS, has_values and Choices(is_open=True))
        for name in names:
            self.value(goal, name)
        return goal

    def redeclare(self, declaration: Declaration) -> Predicate:
        self._declared[declaration.predicate] = declaration
        own = Vocabulary([declaration])
        return self._learn(next(iter(own)), own)

    def input_for(self, title: str, answers: Iterable[str], subjects: Subjects) -> Predicate:
        """Return the predicate with this title, or a new input of the answers' usual kind."""
        if known := self.find(title):
            return known
        return self.declare("input", title, subjects, commonest_domain(answers))

    def value(self, predicate: Predicate, text: str, is_meant_as_new: bool = False) -> Value:
        """Return the value that the text names. A new one joins the declared list."""
        predicate = self._predicates[predicate.name]
        if (known := known_value(predicate, text)) is not None:
            return known
        if not predicate.has_value:
            raise ValueError(f"{predicate.label} is yes or no, not “{text}”")
        bare = text.removeprefix('"').removesuffix('"')
        amount = read_amount(bare)
        if predicate.kind != "choice" and amount is None:
            raise ValueError(f"{predicate.label} is a {predicate.kind}, not “{text}”")
        value = bare if amount is None else amount
        if not (isinstance(domain := predicate.domain, Choices) and predicate.declaration):
            return value
        if not self._is_new(predicate.name):
            meant = likely_meanings([bare], list(map(str, predicate.values))).get(bare)
            if meant and bare == text and not is_meant_as_new:
                raise ValueError(f'did you mean “{meant}”? For a new value, write "{bare}"')
            self.notes.append(f"“{value}” is a new value of {predicate.label}.")
        wider = replace(domain, values=(*domain.values, value))
        self.redeclare(replace(predicate.declaration, domain=wider))
        return value

    def test(
        self, predicate: Predicate, text: str, subjects: Subjects, beside: Conditions = ()
    ) -> Conditions:
        """Read what a rule asks of one predicate. Its variable is none of those `beside` it."""
        own, form = _own_subjects(predicate, subjects), ANSWERS.get(folded(text))
        if predicate.kind == "yes/no":
            if form is None:
                raise ValueError(f"{predicate.label} is yes or no, not “{text}”")
            return (Literal(predicate.atom(*own), form),)
        taken = {*subjects, *variables_in(beside)}
        stem = predicate.name if predicate.name.isidentifier() else "value"
        variable = Variable(unused_name(stem, lambda name: Variable(name) in taken))
        if form in (Form.KNOWN, Form.UNKNOWN) and known_value(predicate, text) is None:
            read = predicate.atom(*own, variable)
            return (Literal(read, Form.TRUE if form is Form.KNOWN else form),)
        if predicate.kind in ("number", "score"):
            text, unit = without_unit(text)
            self._take_unit(self._predicates[predicate.name], unit)
        band = None if predicate.kind == "choice" else read_band(text)
        if predicate.kind == "score":
            ends = [(sign, end) for sign, end in band or () if not isinstance(end, str)]
            if not ends:
                raise ValueError(f"“{text}” is no band; write it as 2, at least 2 or 1 to 3")
            return tuple(ScoreTest(predicate.atom(*own), sign, end) for sign, end in ends)
        if band and band[0][0] != "=":
            if len({type(end) is str for _, end in band} | {predicate.kind == "date"}) > 1:
                raise ValueError(f"{predicate.label} is a {predicate.kind}, not “{text}”")
            if reduce(
                and_, (Interval.of(sign, as_number(end) or 0) for sign, end in band)
            ).is_empty:
                raise ValueError(f"nothing lies in “{text}”; write its low end first")
            tests = (Comparison(sign, variable, end) for sign, end in band)
            return (Literal(predicate.atom(*own, variable)), *tests)
        is_denied, names = _listed_in(self._predicates[predicate.name], text.removeprefix("= "))
        options = [literal_of(predicate, own, self.value(predicate, name)) for name in names]
        if is_denied or len(options) == 1:
            return tuple(map(negate, options) if is_denied else options)
        return (AtLeast(1, tuple((each,) for each in options)),)

    def conditions(self, text: str, subjects: Subjects) -> Conditions:
        """Read phrases joined by "and", or premises as a file has them."""
        if "(?" in text and isinstance(rule := parse_statement(f"{text} -> false"), Rule):
            return rule.premises
        pieces, phrases = _AND.split(text), []
        while pieces:
            runs = (" and ".join(pieces[:size]) for size in range(len(pieces), 0, -1))
            phrase = next((run for run in runs if self._is_known(run)), None)
            phrases.append((phrase or pieces[0], bool(phrase or self._parts(pieces[0]))))
            pieces = pieces[len(_AND.split(phrases[-1][0])) :]
        found: Conditions = ()
        for is_read, run in groupby(phrases, key=lambda each: each[1]):
            texts = [phrase for phrase, _ in run]
            for phrase in texts if is_read else [" and ".join(texts)]:
                found += self._phrase(phrase, subjects, found)
        return found

    def sign(self, text: str, subjects: Subjects) -> Literal:
        """Read one literal. Words that are none, such as "Pulse over 100", become a new input."""
        found = self._phrase(text, subjects) if self.is_sign(text) else ()
        if found and isinstance(found[0], Literal):
            return found[0]
        return Literal(self.declare("input", text, subjects).atom(*subjects))

    def is_sign(self, text: str) -> bool:
        """Return whether the words name a literal of a predicate that is already there."""
        title, answer = self._parts(text) or ("", "")
        predicate = self.find(title)
        return bool(predicate and predicate.kind in ("yes/no", "choice")) and not (
            predicate and _listed_in(predicate, answer)[1][1:]
        )

    def _take_unit(self, predicate: Predicate, unit: str) -> None:
        """Numbers are never converted, so a column keeps to one unit, which a new title shows."""
        name, title = predicate.name, predicate.label
        stated = _TITLES_UNIT.search(title)
        own = stated[1] if stated else self._units.get(name)
        if (
            unit
            and own
            and len({re.sub(r"\s|s$", "", each.casefold()) for each in (own, unit)}) > 1
        ):
            raise ValueError(f"{title} is in {own}, not in {unit}; convert it")
        if not unit or own:
            return
        self._units[name] = unit
        if self._is_new(name) and predicate.declaration:
            self.redeclare(replace(predicate.declaration, text=f"{title} ({unit})"))
        else:
            self.notes.append(f"{title} is taken to be in {unit}.")

    def _phrase(self, text: str, subjects: Subjects, beside: Conditions = ()) -> Conditions:
        title, answer = self._parts(text) or (text, "yes")
        return self.test(self.input_for(title, [answer], subjects), answer, subjects, beside)

    def _parts(self, text: str) -> tuple[str, str] | None:
        """Split a phrase into a known predicate's title and an answer, or any title and a band."""
        for words, is_denied in ((text, False), (_NOT.sub("", text, 1), True)):
            name, form = self._meanings.get(folded(words), ("", None))
            if form and self._predicates[name].kind == "yes/no" and text.endswith(words):
                return name, "no" if is_denied or form is Form.FALSE else "yes"
        cuts = _BEFORE_AN_ANSWER.finditer(text)
        pairs = [(text[: cut.start()].strip(), text[cut.end() :].strip()) for cut in cuts]
        for title, answer in filter(all, pairs):
            known = self.find(title)
            if known and (known.kind != "yes/no" or folded(answer) in ANSWERS):
                return title, answer
            if not known and read_band(answer):
                return title, answer
        return None

    def _is_known(self, text: str) -> bool:
        """Return whether it is a whole phrase that needs no new value."""
        title, answer = self._parts(text) or ("", "")
        if not (predicate := self.find(title)) or band_in(answer):
            return bool(title)
        names = _listed_in(predicate, answer)[1]
        return all(known_value(predicate, each) is not None for each in names)

    def _is_new(self, name: str) -> bool:
        old = self._vocabulary.named(name)
        return old is None or (old.kind == "choice" and not old.values)

    def _learn(self, predicate: Predicate, vocabulary: Vocabulary) -> Predicate:
        name, subjects = predicate.name, predicate.subjects
        self._predicates[name] = predicate
        atom = predicate.atom(*subjects, *[Variable("value")] * predicate.has_value)
        wording = Wording(vocabulary, subjects[0] if subjects else None)
        if predicate.denial:
            denial = str(wording.fact(Literal(atom, Form.FALSE)))
            self._meanings.setdefault(folded(denial), (name, Form.FALSE))
        for title in (predicate.label, wording.topic(atom), _TITLES_UNIT.sub("", predicate.label)):
            self._meanings.setdefault(folded(title), (name, Form.TRUE))
        self._meanings[folded(name)] = name, Form.TRUE
        return predicate


def known_value(predicate: Predicate, text: str) -> Value | None:
    if not predicate.has_value:
        answers = {predicate.label: Form.TRUE, predicate.denial or "no": Form.FALSE}
        form = (ANSWERS | {folded(words): own for words, own in answers.items()}).get(folded(text))
        return {Form.TRUE: True, Form.FALSE: False}.get(form) if form else None
    alike = [each for each in predicate.values if folded(str(each)) == folded(text.strip('"'))]
    return text if text in alike else next(iter(alike), None)


def commonest_domain(answers: Iterable[str]) -> Domain | None:
    """Return the kind of most of these answers, which is None for yes and no."""

    def domain(answer: str) -> Domain | None:
        with suppress(ValueError):
            if not (band := band_in(answer)):
                return None if folded(answer) in ANSWERS else Choices(is_open=True)
            if as_date(band[0][1]):
                return Dates()
        return Numbers()

    return next((each for each, _ in Counter(map(domain, answers)).most_common()), None)


def _listed_in(predicate: Predicate, text: str) -> tuple[bool, Sequence[str]]:
    """Return whether "a or b" or "anything but a" denies its values, and their names."""
    if known_value(predicate, text) is not None or text.startswith('"'):
        return False, [text]
    but = _BUT.match(text)
    rest = text[but.end() :] if but else text
    return bool(but), [rest] if known_value(predicate, rest) is not None else _OR.split(rest)


def _own_subjects(predicate: Predicate, subjects: Subjects) -> Subjects:
    if len(predicate.subjects) not in (0, len(subjects)):
        about = listed([str(each) for each in predicate.subjects])
        raise ValueError(f"{predicate.label} is about {about}; write it as in a rule")
    return subjects if predicate.subjects else ()
