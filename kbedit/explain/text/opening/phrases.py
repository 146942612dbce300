"""Conclusions, signs and rules as a domain expert would name them."""

from collections.abc import Collection, Iterable, Sequence

from kbedit.belief.ranges import Belief
from kbedit.conditions.comparisons import tester
from kbedit.conditions.unification import match
from kbedit.explain.wording import capital, in_words, listed, per_cent, per_cent_range
from kbedit.language.syntax.conditions import comparisons, flattened, literals
from kbedit.language.syntax.statements import Fact, Rule
from kbedit.language.syntax.substitution import substitute
from kbedit.language.syntax.terms import (
    AtLeast,
    Atom,
    Comparison,
    Condition,
    Constant,
    Form,
    Literal,
    ScoreTest,
    Variable,
    show_term,
)
from kbedit.language.vocabulary.predicates import Predicate, in_plain_words
from kbedit.language.vocabulary.vocabulary import Vocabulary
from kbedit.reasoning.trace.records import CompoundReading, Option, Reading, Support

Read = Reading | CompoundReading

BOUNDS = {"<": "under", "<=": "at most", ">": "over", ">=": "at least", "=": "exactly", "!=": "not"}


class Phrases:
    """For the explanation of `goal`. Its first subject goes without saying in the signs."""

    def __init__(self, vocabulary: Vocabulary, goal: Atom, about: Constant | None) -> None:
        self._vocabulary, self._about = vocabulary, about
        subject = next(iter(self._split(goal)[1]), about)
        self._subject = subject if isinstance(subject, Constant) else None

    def _split(self, atom: Atom) -> tuple[Predicate, tuple[Constant | Variable, ...], str | None]:
        """Its predicate, its subjects and its value, which is empty if it is left open."""
        predicate = self._vocabulary.described(atom)
        if not (predicate.has_value and atom.args):
            return predicate, atom.args, None
        value = atom.args[-1]
        subjects = () if predicate.is_model_variable else atom.args[:-1]
        return predicate, subjects, "" if isinstance(value, Variable) else str(value)

    def heading(self, atom: Atom) -> str:
        """With the colon or question mark that an answer follows."""
        predicate, subjects, _ = self._split(atom)
        text = predicate.heading(subjects, self._about)
        return text if text.endswith("?") else f"{text}:"

    def value(self, atom: Atom) -> str | None:
        return self._split(atom)[2]

    def headline(self, atom: Atom, belief: Belief, lead: float = -1) -> str:
        """Such as "Diagnosis: probably Pneumonia (68 to 93%)". `lead` is over its best rival."""
        words, value = in_words(belief).removesuffix(", though disputed"), self.value(atom)
        degree, _, side = words.rpartition(" ")
        is_weak = belief.c <= 0.5 or words == "in dispute"
        if value and belief.c and is_weak and (lead >= 0 or side != "false"):
            answer = f"{'most likely' if lead > 0 else 'possibly'} {value}"
        elif side in ("true", "false"):
            answer = " ".join(filter(None, [degree, "not" * (side == "false"), value]))
        else:
            words = words.replace("unknown", "not known")
            answer = f"{value} is {words}" if value else words
        if belief.status != "contradiction" and belief.range not in ((0, 0), (0, 1), (1, 1)):
            estimated = ", estimated" * (belief.status == "estimate")
            answer += f" ({per_cent_range(belief.range)}{estimated})"
        heading = self.heading(atom)
        return f"{heading} {capital(answer) if heading.endswith('?') else answer}."

    def sign(self, literal: Literal) -> str:
        """Such as "fever", "not cranks" or "sputum (green)"."""
        atom, form = literal
        predicate, subjects, value = self._split(atom)
        shown = tuple("something" if isinstance(each, Variable) else each for each in subjects)
        name, label = in_plain_words(predicate.name), predicate.label
        if label.endswith("?") and name.casefold() in label.casefold():
            predicate = Predicate(predicate.name, "term", "yes/no", predicate.subjects)
        if len(predicate.subjects) == len(shown) and (predicate.text or len(shown) < 2):
            text = predicate.heading(shown, self._subject)
        else:
            is_own = shown == (self._subject,)
            text = name if is_own or not shown else f"{name} ({', '.join(map(str, shown))})"
        is_a_word = text[1:2].islower() or not text[1:2].isalnum()
        if "?" in text:
            text = f"“{text}”"
        elif is_a_word and not predicate.label.startswith("?") and predicate.name[:1].islower():
            text = text[:1].lower() + text[1:]
        if form in (Form.KNOWN, Form.UNKNOWN):
            state = "known" if form is Form.KNOWN else "not known"
            return f"{text} ({value}) being {state}" if value else f"{text} being {state}"
        if value:
            return f"{text} ({form.value}{value})"
        return f"{text} (no)" if form is Form.FALSE and text.endswith("”") else form.value + text

    def bounded(self, literal: Literal, conditions: Sequence[Condition]) -> str:
        """With the limits that these set on its value: "urea over 7 (it is 9.1)"."""
        value = self.value(literal.atom)
        for written in literals(conditions) if value is not None else ():
            fits = written == literal or match(written.atom, literal.atom) is not None
            if fits and written.form is literal.form:
                limits = [
                    f"{BOUNDS[test.operator]} {test.right}"
                    for test in comparisons(conditions)
                    if written.atom.args[-1:] == (test.left,) and _is_limit(test)
                ]
                if limits:
                    unread = Atom(written.atom.predicate, (*literal.atom.args[:-1], Variable("x")))
                    text = f"{self.sign(Literal(unread, literal.form))} {' and '.join(limits)}"
                    return f"{text} (it is {value})" if value else text
        return self.sign(literal)

    def reading(self, read: Read, conditions: Sequence[Condition] = ()) -> str:
        if isinstance(read, Reading):
            return self.bounded(read.literal, conditions)
        if isinstance(read.condition, ScoreTest):
            total = f" (it is {read.score.totals})" if read.score else ""
            return self.test(read.condition) + total
        met = [each for each in read.options if each.met]
        is_open = read.condition.is_either and all(each.met < 1 for each in met)
        return (" or " if is_open else " and ").join(dict.fromkeys(map(self.option, met)))

    def test(self, test: ScoreTest) -> str:
        return f"{self.sign(Literal(test.atom))} {BOUNDS[test.operator]} {test.threshold}"

    def option(self, option: Option) -> str:
        """What meets it, or else what has still to be found out."""
        parts = flattened(option.conditions)
        met = [each.literal for each in option.readings if each.chance and option.met]
        if len(met) > 1:
            met = [each for each in met if self._passes(each, parts)] or met
        known = [each.literal.atom for each in option.readings if each.chance >= 1]
        unread = [w for w in literals(parts) if all(match(w.atom, atom) is None for atom in known)]
        signs = [self.bounded(each, parts) for each in met or unread or literals(parts)]
        signs += [self.test(each) for each in parts if isinstance(each, ScoreTest)]
        is_either = any(isinstance(each, AtLeast) for each in option.conditions)
        return (" or " if is_either else " with ").join(dict.fromkeys(signs)) or "a comparison"

    def _passes(self, literal: Literal, conditions: Sequence[Condition]) -> bool:
        found = (match(written.atom, literal.atom) for written in literals(conditions))
        values = next((each for each in found if each is not None), {})
        tests = (substitute(test, values) for test in comparisons(conditions))
        return all(tester(test, {})(()) for test in tests if not test.variables())

    def signs(self, support: Support, besides: Collection[Reading] = ()) -> str:
        """What a rule instance rests on, leaving out what a more general one does too."""
        read: list[Read] = [*support.premises, *support.compounds]
        read = [each for each in read if each not in besides] or read
        written = support.statement.premises if isinstance(support.statement, Rule) else ()
        return joined(self.reading(each, written) for each in [*read, *support.alternatives])

    def source(self, support: Support, besides: Collection[Reading] = ()) -> str:
        statement = support.statement
        if statement is None:
            return "the probability model"
        if isinstance(statement, Fact):
            return "a stated fact"
        text = self.signs(support, besides) or "the base rate"
        if 0 < support.applies < 1 and not (support.exceptions or support.compound_exceptions):
            text += f" ({per_cent(support.applies)} sure)"
        return text

    def rule(self, statement: Fact | Rule | None, supports: Sequence[Support]) -> str:
        """By its name, or else by what it rests on."""
        if not isinstance(statement, Rule):
            return "the stated fact" if statement else "the probability model"
        if statement.name is not None:
            return f"the rule {show_term(statement.name)}"
        if statement.is_base_rate:
            return "the base rate"
        own = next((each for each in supports if each.statement == statement), None)
        return f"the rule for {signs}" if own and (signs := self.signs(own)) else "another rule"


def _is_limit(test: Comparison) -> bool:
    return isinstance(test.left, Variable) and isinstance(test.right, Constant)


def joined(signs: Iterable[str]) -> str:
    """The premises of one rule. A plain "and" is kept for lists of rules."""
    first, *rest = list(dict.fromkeys(signs)) or [""]
    return f"{first} with {listed(rest, 3)}" if rest else first
