"""From what a person or a program answers to the statement that says it, or why it is refused."""

import datetime
import math
import re
import unicodedata
from collections.abc import Sequence
from dataclasses import replace
from numbers import Real

from kbedit.belief.ranges import Range
from kbedit.explain.questions.questionnaire import VALUE, Finding, Questionnaire, has_value
from kbedit.language.checks.typos import likely_meanings
from kbedit.language.parsing.parser import parse_literal
from kbedit.language.syntax.declarations import Choices, Numbers, as_date
from kbedit.language.syntax.diagnostics import KBError
from kbedit.language.syntax.statements import Fact, Strength
from kbedit.language.syntax.terms import Atom, Constant, Form, show_term
from kbedit.language.vocabulary.predicates import Predicate

PERHAPS = Range(0.5, 0.5)

_WORDS: dict[str, bool | Range] = {
    **dict.fromkeys(("y", "yes", "true"), True),
    **dict.fromkeys(("n", "no", "false"), False),
    **dict.fromkeys(("p", "perhaps"), PERHAPS),
}
# Replies that are not names, unless a declaration or a rule has them as values.
_NONE = ("n", "no", "false", "nope", "none", "nothing", "nobody", "no one", "nil", "never")
_SOME = ("y", "yes", "true", "yeah", "yep")
_DOUBT = ("?", "perhaps", "maybe", "unknown", "not known", "not sure", "don't know", "n/a")
_NUMBER = re.compile(r"[-+]?([0-9]+\.?[0-9]*|\.[0-9]+)([eE][-+]?[0-9]{1,3})?")
_RANGE = re.compile(r"\[?\s*([0-9.]+)\s*(?:, |to)\s*([0-9.]+)\s*\]?|\[([0-9.]+),([0-9.]+)\]")
_VALUES_LISTED = 12


def topic_named(questionnaire: Questionnaire, name: str, subject: Constant) -> Atom:
    """An input's name, or an atom such as `takes(Ann, Aspirin)`. Raises ValueError."""
    vocabulary = questionnaire.vocabulary
    name = unicodedata.normalize("NFC", name.strip())
    if predicate := vocabulary.named(name):
        atom = questionnaire.pattern(predicate, subject)
    else:
        try:
            atom, form = parse_literal(name)
        except KBError:
            atom, form = Atom(name), Form.TRUE
        if form is not Form.TRUE:
            raise ValueError(f"name the input alone, as {atom}, and give the answer as its value")
        if not (predicate := vocabulary.of(atom)):
            names = [each.name for each in vocabulary.inputs]
            meant = likely_meanings([atom.predicate], names).get(atom.predicate)
            if other := vocabulary.named(meant or atom.predicate):
                meant = other.name if meant else str(questionnaire.pattern(other, subject))
            raise ValueError(f"{name} is not an input" + f"; did you mean {meant}?" * bool(meant))
    if predicate.purpose != "input" and not predicate.is_model_variable:
        raise ValueError(f"{predicate.name} is not an input: the rules work it out")
    if set(atom.variables()) == {VALUE} and atom.args.count(VALUE) == 1:
        return atom  # as a question names it
    if Atom("", atom.args[:-1]).variables():
        raise ValueError(f"{predicate.name} has further arguments: name them, as in {atom}")
    if atom.variables():
        return atom.with_value(VALUE)
    return atom


def finding_for(questionnaire: Questionnaire, topic: Atom, value: object) -> Finding:
    """Return the statement that gives this answer, which may be typed text. Raises ValueError."""
    predicate = questionnaire.vocabulary.of(topic)
    if predicate is None:
        raise ValueError(f"the base no longer has the input {topic.predicate}")
    if has_value(topic):
        if _is_unlisted(questionnaire, topic, value):
            _refuse_reply(predicate.name, value)
        return questionnaire.finding(topic, _value(_asked(predicate, topic), value))
    if predicate.has_value:  # one value, said to be so or not
        _value(predicate, topic.args[-1])
    truth = _truth(predicate.name, value)
    if isinstance(truth, bool):
        return questionnaire.finding(topic, truth)
    if predicate.is_model_variable:
        raise ValueError(f"{predicate.name} is a model's variable, which is observed: yes or no")
    return Fact(topic, strength=Strength(truth))


def denials(questionnaire: Questionnaire, topic: Atom) -> list[Finding]:
    """Return what "no" states, to a question that asks for a name: no value that rules name."""
    values = _values_in_rules(questionnaire, topic)
    return [Fact(topic.with_value(each), positive=False) for each in values]


def takes_names(questionnaire: Questionnaire, topic: Atom) -> bool:
    """Whether the question can be answered with a name that the base does not list."""
    predicate = _asked(questionnaire.vocabulary.described(topic), topic)
    return has_value(topic) and predicate.kind == "choice" and not predicate.is_closed


def means_none(questionnaire: Questionnaire, topic: Atom, value: object) -> bool:
    """Whether this is a "no" to a question that asks for a name."""
    return _reply(value) in _NONE and _is_unlisted(questionnaire, topic, value)


def is_observed(questionnaire: Questionnaire, topic: Atom) -> bool:
    """A model's variable is so or not, with no perhaps."""
    predicate = questionnaire.vocabulary.of(topic)
    return bool(predicate and predicate.is_model_variable)


def what_is_wanted(questionnaire: Questionnaire, topic: Atom) -> str:
    """A hint, for a prompt or an empty box."""
    predicate = questionnaire.vocabulary.of(topic)
    if not (predicate and has_value(topic)):
        return "yes, no" if is_observed(questionnaire, topic) else "yes, no, perhaps"
    predicate = _asked(predicate, topic)
    if predicate.kind == "number":
        numbers = predicate.domain if isinstance(predicate.domain, Numbers) else Numbers()
        return str(numbers) if numbers.limits and not numbers.is_whole else numbers.in_words()
    if predicate.kind == "date":
        return "YYYY-MM-DD or today"
    other = [] if predicate.is_closed else ["…" if predicate.values else "a name, or no"]
    return ", ".join([*map(str, predicate.values), *other])


def _asked(predicate: Predicate, topic: Atom) -> Predicate:
    """Return the predicate as a plain choice of names, if the topic asks for a subject."""
    if predicate.has_value and topic.args[-1:] == (VALUE,):
        return predicate
    return replace(predicate, kind="choice", values=(), declaration=None)


def _is_unlisted(questionnaire: Questionnaire, topic: Atom, value: object) -> bool:
    """Whether the question takes any name, and no declaration or rule has this one."""
    if not takes_names(questionnaire, topic):
        return False
    return _listed(_values_in_rules(questionnaire, topic), value) is None


def _values_in_rules(questionnaire: Questionnaire, topic: Atom) -> list[Constant]:
    """Return those that are declared or that a rule names, but not those of mere facts."""
    if topic.args[-1] != VALUE:
        return []
    vocabulary = questionnaire.vocabulary
    domain = vocabulary.described(topic).domain
    declared = domain.values if isinstance(domain, Choices) else ()
    return list(dict.fromkeys([*declared, *vocabulary.usage.of(topic).rule_values]))


def _reply(value: object) -> str:
    return str(value).strip().rstrip(".!").replace("’", "'").casefold() if value is not None else ""


def _refuse_reply(name: str, value: object) -> None:
    if _reply(value) in _SOME:
        raise ValueError(f"{name} needs a name: say which, rather than {value!r}")
    if _reply(value) in _DOUBT:
        raise ValueError(f"{name} needs a name, not {value!r}; skip it if nobody knows")


def _listed(values: Sequence[Constant], value: object) -> Constant | None:
    """Return the one of these values that it means, if there is just one."""
    text = unicodedata.normalize("NFC", str(value).strip())
    truth = _WORDS.get(_reply(value))
    for fits in (
        lambda listed: str(listed) == text,
        lambda listed: listed == _number(value),
        lambda listed: str(listed).casefold() == text.casefold(),
        lambda listed: isinstance(truth, bool) and _reply(listed) == ("yes" if truth else "no"),
    ):
        if len(found := list(filter(fits, values))) == 1:
            return found[0]
    return None


def _truth(name: str, value: object) -> bool | Range:
    given = value
    if isinstance(value, str):
        value = _WORDS.get(value.strip().casefold(), value)
    if isinstance(value, str) and (found := _RANGE.fullmatch(value.strip())):
        value = [_number(end) for end in found.groups() if end]
    if isinstance(value, bool) or type(value).__name__ in ("bool", "bool_"):  # numpy's too
        return bool(value)
    if isinstance(value, tuple | list) and len(value) == 2:
        low, high = map(_number, value)
        if low is None or high is None or not 0 <= low <= high <= 1:
            raise ValueError(f"a range runs from low to high within 0 to 1, unlike {given}")
        return bool(low) if low == high and low in (0, 1) else Range(float(low), float(high))
    raise ValueError(f"{name} is yes, no or a range such as [0.6, 0.9], not {given!r}")


def _value(predicate: Predicate, value: object) -> Constant:
    name = predicate.name
    if predicate.kind == "number":
        if (number := _number(value)) is None:
            raise ValueError(f"{name} is a number such as 7 or 7.5, not {value!r}")
        if (limits := predicate.limits) and not limits[0] <= number <= limits[1]:
            raise ValueError(f"{name} runs from {limits[0]} to {limits[1]}, so not {number}")
        if predicate.domain and not predicate.domain.allows(number):
            raise ValueError(f"{name} is a whole number, so not {number}")
        return number
    if predicate.kind == "date":
        value = datetime.date.today() if _reply(value) == "today" else value
        text = f"{value:%Y-%m-%d}" if isinstance(value, datetime.date) else str(value).strip()
        if not as_date(text):
            raise ValueError(f"{name} is a date such as 2026-03-01, or today, not {value!r}")
        return text
    if (listed := _listed(predicate.values, value)) is not None:
        return listed
    text = unicodedata.normalize("NFC", str(value).strip())
    is_name = isinstance(value, str) and text and text.isprintable()
    if not predicate.is_closed and (is_name or _number(value) is not None):
        return text if (number := _number(value)) is None else number
    values = [*map(show_term, predicate.values)]
    shown = values[:_VALUES_LISTED] + ["…"] * (len(values) > _VALUES_LISTED)
    wanted = f"one of {', '.join(shown)}" if values else "a name"
    raise ValueError(f"{name} is {wanted}, not {value!r}")


def _number(value: object) -> int | float | None:
    if isinstance(value, str) and _NUMBER.fullmatch(text := value.strip().replace("−", "-")):
        value = int(text) if text.lstrip("+-").isdigit() and len(text) < 300 else float(text)
    if isinstance(value, bool) or not isinstance(value, Real):
        return None
    if isinstance(value, int):
        return value
    number = float(value)
    return None if not math.isfinite(number) else int(number) if number.is_integer() else number
