"""What a newcomer most likely meant by the words typed into a form. It is only ever offered."""

import re
from collections.abc import Collection
from contextlib import suppress

from kbedit.language.parsing.parser import parse_literal, parse_statement
from kbedit.language.syntax.diagnostics import KBError
from kbedit.language.syntax.statements import Fact, Rule, Statement
from kbedit.language.syntax.terms import Atom, Condition, Form, Literal, Term, Variable

_ANYTHING = Variable("x")
_PRONOUN = re.compile(r"^(\??[a-z]|it|he|she|something|someone) +", re.IGNORECASE)
_STAND_IN = "Anything"  # a sentence is only recognised if it is about a name
_DENIAL = re.compile(r"^(not|no|doesnt|does_not|cannot|cant)_")


def reworded_fact(text: str, properties: Collection[str]) -> Fact | None:
    """`Opus is a penguin`. `properties` are the base's predicates of one argument."""
    found = _statement(text)
    if not isinstance(found, Fact) or found.name or not found.strength.is_certain:
        return None
    literal = _as_known(found.literal, properties)
    return _fact(literal) if literal != _literal(text) else None


def reworded_rule(premise: str, conclusion: str, properties: Collection[str]) -> Rule | None:
    """`x is a bird` and `x flies`, `bird(x)` and `flies(x)`, or `birds fly` alone."""
    parts: list[Condition | None]
    if conclusion:
        parts = [_clause(premise), _clause(conclusion)]
    else:
        whole = (_statement(text) for text in (premise, f"all {premise}"))
        rule = next((each for each in whole if isinstance(each, Rule)), None)
        parts = [*rule.premises, *rule.conclusions] if rule and "->" not in premise else []
    literals = [_as_known(each, properties) for each in parts if isinstance(each, Literal)]
    if len(literals) != 2 or len(parts) != 2:
        return None
    are_known = [each.atom.predicate in properties for each in literals]
    are_bare = any(are_known) and not any(each.atom.args for each in literals)
    literals = [
        _general(each) if each.atom.args or is_known or are_bare else each
        for each, is_known in zip(literals, are_known, strict=True)
    ]
    if literals == [_literal(premise), _literal(conclusion)]:
        return None
    with suppress(KBError):
        if isinstance(meant := parse_statement("{} -> {}".format(*literals)), Rule):
            return meant
    return None


def _statement(text: str) -> Statement | None:
    """As it is written, or as the parser offers to write it."""
    try:
        return parse_statement(text)
    except KBError as error:
        for fix in error.diagnostics[0].fixes:
            with suppress(KBError):
                return parse_statement(fix.replacement)
    return None


def _literal(text: str) -> Literal | None:
    with suppress(KBError):
        return parse_literal(text)
    return None


def _fact(literal: Literal) -> Fact | None:
    found = _statement(str(literal))
    return found if isinstance(found, Fact) else None


def _clause(text: str) -> Literal | None:
    if literal := _literal(text):
        return literal
    found = _statement(f"{_STAND_IN} {_PRONOUN.sub('', text)}")
    if isinstance(found, Fact) and found.atom.args == (_STAND_IN,):
        return found.literal._replace(atom=Atom(found.atom.predicate, (_ANYTHING,)))
    return None


def _general(literal: Literal) -> Literal:
    """About anything, if it was about nothing or about a single letter."""

    def general(term: Term) -> Term:
        is_letter = isinstance(term, str) and len(term) == 1 and term in "xyzXYZ"
        return Variable(str(term).lower()) if is_letter else term

    args = tuple(map(general, literal.atom.args)) or (_ANYTHING,)
    return literal._replace(atom=Atom(literal.atom.predicate, args))


def _as_known(literal: Literal, properties: Collection[str]) -> Literal:
    """`fly` and `not_flies` would be new names that have nothing to do with `flies`."""
    (name, args), form = literal
    if name in properties or args[1:]:
        return literal
    plain = _DENIAL.sub("", name)
    if plain != name:
        if form is not Form.TRUE:
            return literal
        form = Form.FALSE
    known = (each for each in sorted(properties) if _stem(each) == _stem(plain))
    return Literal(Atom(meant, args), form) if (meant := next(known, None)) else literal


def _stem(name: str) -> str:
    return re.sub(r"ies$", "y", name.casefold()).removesuffix("s")
