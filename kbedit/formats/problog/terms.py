"""Prolog terms as kbedit's atoms, constants and arithmetic."""

import operator
import re
import unicodedata
from collections.abc import Callable
from typing import Any

from kbedit.formats.problog.syntax import Syntax
from kbedit.formats.refusal import Place, quoted
from kbedit.language.syntax.spelling import number_value
from kbedit.language.syntax.terms import Arithmetic, Atom, Constant, Expression, Term, Variable
from kbedit.limits import MAX_NUMBER, MAX_NUMBER_LENGTH

OPERATIONS: dict[str, Callable[[Any, Any], Any]] = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "/": operator.truediv,
    "=": operator.eq,
    "!=": operator.ne,
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
}

# ProbLog's built-in predicates. Read as plain atoms, they would silently never hold.
_BUILT_IN = re.compile(
    r"""(?:call|call_nc|try_call|call_in_scope|write|writeln|writenl|debugprint|error)/[1-9]\d*
      | (?:subquery|subquery_in_scope|numbervars|clause|use_module|evidence|query)/[1-9]
      | (?:!|nl|trace|notrace|true|fail|false|print_state|reset_state|dbg_printdb)/0
      | (?:atom|atomic|callable|compound|consult|float|ground|integer|is_list|nonvar|number|once
          |possible|primitive|rational|seq|simple|unknown|var|cmd_args|dbreference|condition
          |check_state|set_state|probabilityX)/1
      | (?:atom_number|length|module|nocache|sort|subsumes_chk|subsumes_term|succ|varnumbers
          |create_scope|find_scope)/2
      | (?:all|all_or_none|arg|between|compare|findall|functor|plus|sample_uniform1)/3""",
    re.VERBOSE,
)
_ESCAPES = {"n": "\n", "t": "\t", "\\": "\\", "'": "'", '"': '"'}


class Terms:
    """Converts the terms of one program, in which no two constants may come out the same."""

    def __init__(self, taken: set[str]) -> None:
        self._taken = taken
        self._counts: dict[str, int] = {}
        self._anonymous: dict[Place, str] = {}
        self._spellings: dict[Constant, tuple[object, Syntax]] = {}

    def fresh(self, stem: str) -> str:
        """A name that the program does not use."""
        name = stem
        while name in self._taken:
            self._counts[stem] = self._counts.get(stem, 1) + 1
            name = f"{stem}_{self._counts[stem]}"
        self._taken.add(name)
        return name

    def shown(self, variable: Variable) -> str:
        """As the program spells it."""
        return quoted("_" if variable.name in self._anonymous.values() else variable.name)

    def atom(self, node: Syntax) -> Atom:
        if node.kind not in ("name", "quoted"):
            raise node.place.refuse(f"{node.signature} cannot be imported: an atom is needed here")
        predicate = name_of(node)
        if _BUILT_IN.fullmatch(signature := f"{predicate}/{len(node.args)}"):
            raise node.place.refuse(f"the built-in {quoted(signature)} cannot be imported")
        return Atom(predicate, tuple(map(self.term, node.args)))

    def term(self, node: Syntax) -> Term:
        if node.kind == "variable":
            # Each `_` is a variable of its own, but the same one in every alternative of a body.
            if node.text == "_" and node.place not in self._anonymous:
                self._anonymous[node.place] = self.fresh("any")
            return Variable(self._anonymous.get(node.place) or name_of(node))
        if node.kind == "list" or node.args:
            what = "a list" if node.kind == "list" else f"the compound term {node.signature}"
            raise node.place.refuse(f"{what} cannot be imported: kbedit has no nested terms")
        value = _number(node) if node.kind == "number" else name_of(node)
        is_whole = node.text.lstrip("-").isdigit()
        style = is_whole if node.kind == "number" else node.kind == "quoted" and node.text[0]
        first_style, first = self._spellings.setdefault(value, (style, node))
        if style != first_style:
            raise node.place.refuse(
                f"{quoted(node.text)} and {quoted(first.text)} on line {first.place.line} differ "
                "in ProbLog but would be one value in kbedit; write them alike"
            )
        return value

    def expression(self, node: Syntax) -> Expression:
        if node.kind == "number":
            return _number(node)
        if node.kind == "variable":
            return self.term(node)
        if not node.is_operator("+", "-", "*", "/"):
            raise node.place.refuse(
                f"{node.signature} cannot be imported: arithmetic is + - * / on numbers"
            )
        *left, right = map(self.expression, node.args)
        return Arithmetic(node.text, left[0] if left else 0, right)

    def probability(self, node: Syntax) -> float:
        if node.kind == "name" and node.text == "t":
            raise node.place.refuse("`t(...)`, a probability to be learned, cannot be imported")
        if node.kind == "variable":
            raise node.place.refuse(f"the variable probability {node.signature} cannot be imported")
        value = evaluate(self.expression(node), node.place)
        if not 0 <= value <= 1:
            raise node.place.refuse(f"the probability {value} is not between 0 and 1")
        return abs(float(value))


def evaluate(expression: Expression, place: Place) -> int | float:
    if isinstance(expression, int | float):
        return expression
    if not isinstance(expression, Arithmetic):
        raise place.refuse(f"{quoted(str(expression).lstrip('?'))} stands where a number is needed")
    left, right = evaluate(expression.left, place), evaluate(expression.right, place)
    try:
        return float(OPERATIONS[expression.operator](left, right))
    except ArithmeticError:
        raise place.refuse("this arithmetic divides by zero or overflows") from None


def name_of(node: Syntax) -> str:
    def unescape(match: re.Match[str]) -> str:
        if match.group()[1] not in _ESCAPES:
            raise node.place.refuse(f"the escape {quoted(match.group())} cannot be imported")
        return _ESCAPES[match.group()[1]]

    text = node.text
    if node.kind == "quoted":
        text = re.sub(rf"\\.|{text[0] * 2}", unescape, text[1:-1])
    return unicodedata.normalize("NFC", text)


def _number(node: Syntax) -> int | float:
    if len(node.text) > MAX_NUMBER_LENGTH or abs(float(node.text)) > MAX_NUMBER:
        raise node.place.refuse(f"the number {quoted(node.text)} is too large")
    return number_value(node.text)
