"""The values of a model's variable, and the literals that assert them."""

from collections.abc import Sequence

from kbedit.language.syntax.model_statements import BOOLEAN, is_boolean, show_value
from kbedit.language.syntax.terms import HAS_VALUE, Atom, Constant, Form, Literal, Term, show_term

Values = tuple[Constant, ...]

_VALUES_LISTED = 12


def index_of(values: Values, value: Term) -> int | None:
    if value in values:
        return values.index(value)
    # A table's row label `true` is a keyword, which has lost its letter case.
    if str(value).lower() in BOOLEAN:
        spelt = [at for at, own in enumerate(values) if str(own).lower() == str(value).lower()]
        return spelt[0] if len(spelt) == 1 else None
    return None


def literal_for(name: str, values: Values, value: Constant) -> Literal:
    """`wind`, `not wind` or `sky = rain`."""
    if is_boolean(values):
        return Literal(Atom(name), Form.TRUE if str(value).lower() == "true" else Form.FALSE)
    return Literal(Atom(HAS_VALUE, (name, value)))


def show_values(values: Sequence[Constant]) -> str:
    more = ", …" if len(values) > _VALUES_LISTED else ""
    return ", ".join(map(show_value, values[:_VALUES_LISTED])) + more


def no_such_value(name: str, values: Values, value: Term) -> str:
    return f"{show_term(name)} has no value {show_term(value)}; it has {show_values(values)}"
