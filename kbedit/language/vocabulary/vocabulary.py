"""The inputs, goals and terms of a base, for everything that asks about them or words them."""

from collections.abc import Iterable, Iterator

from kbedit.language.syntax.declarations import Choices, Dates, Declaration, Numbers, Purpose
from kbedit.language.syntax.model_statements import VariableDeclaration, is_boolean
from kbedit.language.syntax.scores import Score
from kbedit.language.syntax.statements import Statement
from kbedit.language.syntax.terms import (
    HAS_VALUE,
    Atom,
    Constant,
    Literal,
    Signature,
    Variable,
    signature,
)
from kbedit.language.vocabulary.predicates import Predicate, ValueKind, placeholders
from kbedit.language.vocabulary.usage import PredicateUse, PredicateUses
from kbedit.language.vocabulary.wording import Phrase, Wording

_KINDS: dict[type, ValueKind] = {Choices: "choice", Numbers: "number", Dates: "date"}


class Vocabulary:
    """The predicates of a base at one moment. Declared ones come first, in the order written.

    Where no input is declared, the inputs are the predicates that no rule concludes, the signs of
    rules written from cause to sign, and the variables of a probability model. Where no goal is,
    the goals are the others that no rule reads.
    """

    def __init__(self, statements: Iterable[Statement] = ()) -> None:
        statements = list(statements)
        self.usage = PredicateUses(statements)
        declared = {each.signature: each for each in statements if isinstance(each, Declaration)}
        self._purposes = {each.purpose for each in declared.values()}
        self._declared_goals = {key for key, each in declared.items() if each.purpose == "goal"}
        scores = {signature(each.head): each for each in statements if isinstance(each, Score)}
        variables = [each for each in statements if isinstance(each, VariableDeclaration)]
        self._predicates = {
            key: self._describe(key, declared.get(key), scores.get(key))
            for key in dict.fromkeys([*declared, *self.usage.uses])
            if key[0] != HAS_VALUE
        }
        self._predicates |= {(each.name, 0): self._model_variable(each) for each in variables}
        self._by_name = {each.name: each for each in reversed(self._predicates.values())}

    def __iter__(self) -> Iterator[Predicate]:
        return iter(self._predicates.values())

    @property
    def inputs(self) -> list[Predicate]:
        return [each for each in self if each.purpose == "input"]

    @property
    def goals(self) -> list[Predicate]:
        return [each for each in self if each.purpose == "goal"]

    @property
    def terms(self) -> list[Predicate]:
        return [each for each in self if each.purpose == "term"]

    @property
    def scores(self) -> list[Predicate]:
        return [each for each in self if each.kind == "score"]

    def named(self, name: str) -> Predicate | None:
        return self._by_name.get(name)

    def of(self, atom: Atom) -> Predicate | None:
        is_value = atom.predicate == HAS_VALUE
        return self._predicates.get((str(atom.args[0]), 0) if is_value else signature(atom))

    def described(self, atom: Atom) -> Predicate:
        """Return its predicate, or a plain term in place of one that the base does not use."""
        if predicate := self.of(atom):
            return predicate
        if atom.predicate == HAS_VALUE:
            return Predicate(str(atom.args[0]), "term", "choice", (), is_model_variable=True)
        subjects = tuple(Variable(f"x{place}") for place in range(len(atom.args)))
        return Predicate(atom.predicate, "term", "yes/no", subjects)

    def is_attribute(self, atom: Atom) -> bool:
        """Whether its last argument is one of several values that exclude each other."""
        predicate = self.of(atom)
        return bool(predicate and predicate.is_attribute and atom.args)

    def word(self, said: Atom | Literal, about: Constant | None = None) -> str:
        """Return a title, such as "Diagnosis (Ann): Flu", or "Diagnosis: Flu" if `about` is Ann.

        An atom keeps its question. A literal is answered: "Confused (Ann): no".
        """
        atom = said.atom if isinstance(said, Literal) else said
        if (predicate := self.of(atom)) is None:
            return str(said)
        if isinstance(said, Literal):
            words = str(Wording(self, about).fact(said))
            return words if predicate.text else words[:1].upper() + words[1:]
        value = predicate.value_of(atom)
        heading = predicate.heading(predicate.subjects_of(atom), about)
        return str(Phrase(heading, "" if value is None else str(value)))

    def _describe(
        self, key: Signature, declaration: Declaration | None, score: Score | None
    ) -> Predicate:
        use = self.usage.uses[key]
        domain = declaration and declaration.domain
        kind = "score" if score else _KINDS[type(domain)] if domain else self.usage.kind(key)
        if kind == "choice" and declaration and not domain and _is_worded_as_yes_no(declaration):
            kind = "yes/no"
        values = domain.values if isinstance(domain, Choices) else ()
        if kind == "choice" and (not isinstance(domain, Choices) or domain.is_open):
            values = tuple(dict.fromkeys([*values, *use.values()]))
        count = key[1] - (kind not in ("yes/no", "score"))
        written = declaration.subjects if declaration else ()
        example = score.head if score else use.example
        # A name is a threshold only of a date, and a number only of anything else.
        thresholds = (each for each in use.thresholds if isinstance(each, str) == (kind == "date"))
        return Predicate(
            name=key[0],
            purpose=declaration.purpose if declaration else self._purpose(key, use),
            kind=kind,
            subjects=written[:count] or _subjects(example, count),
            values=values,
            thresholds=tuple(sorted(thresholds)),
            text=_text(declaration) or (score.text if score else None),
            declaration=declaration,
            is_read=use.is_read,
        )

    def _purpose(self, key: Signature, use: PredicateUse) -> Purpose:
        is_given = not use.is_concluded and (use.is_read or not use.has_base_rate)
        if is_given or (use.rows and self.usage.is_sign(key, self._declared_goals)):
            return "term" if "input" in self._purposes else "input"
        return "term" if use.feeds_another or "goal" in self._purposes else "goal"

    def _model_variable(self, variable: VariableDeclaration) -> Predicate:
        """`goal burglary "Break-in"` gives a variable its purpose and its wording."""
        known = self._predicates.get((variable.name, 0))
        declaration = known.declaration if known else None
        inferred = self._purpose((variable.name, 0), PredicateUse())
        is_yes_no = is_boolean(variable.values)
        return Predicate(
            name=variable.name,
            purpose=declaration.purpose if declaration else inferred,
            kind="yes/no" if is_yes_no else "choice",
            subjects=(),
            values=() if is_yes_no else variable.values,
            text=_text(declaration),
            declaration=declaration,
            is_read=variable.name in self.usage.model_variables_read
            or bool(known and known.is_read),
            is_model_variable=True,
        )


def _is_worded_as_yes_no(declaration: Declaration) -> bool:
    """Return whether its words take the last argument for a subject, as "Does ?p take ?d?" does."""
    last = declaration.subjects[-1:]
    return bool(declaration.denial) or any(
        each in placeholders(text or "")
        for each in last
        for text in (declaration.text, declaration.affirmation)
    )


def _text(declaration: Declaration | None) -> str | None:
    return (declaration.text or declaration.affirmation) if declaration else None


def _subjects(example: Atom | None, count: int) -> tuple[Variable, ...]:
    """Return the variables that a rule gives the first `count` arguments, or made-up ones."""
    used = tuple(dict.fromkeys(Atom("", example.args[:count]).variables())) if example else ()
    if len(used) == count:
        return used
    return tuple(map(Variable, "xyz"[:count] if count < 4 else (f"x{n + 1}" for n in range(count))))
