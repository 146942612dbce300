"""Making up names for facts and rules."""

import re
from collections.abc import Callable
from itertools import chain, count

from kbedit.language.syntax.conditions import atoms_in, flattened
from kbedit.language.syntax.spelling import is_plain_name
from kbedit.language.syntax.statements import Fact, Rule
from kbedit.language.syntax.terms import HAS_VALUE, Form, Literal, Variable

_LONGEST_STEM = 40


def _words(literal: Literal, with_arguments: bool) -> list[str]:
    predicate, args = literal.atom
    if predicate == HAS_VALUE:
        return [str(arg) for arg in args]
    constants = [str(arg) for arg in args if with_arguments and not isinstance(arg, Variable)]
    return [*(["not"] if literal.form is Form.FALSE else []), predicate, *constants]


def descriptive_name(statement: Fact | Rule) -> str:
    """Return a name such as `bird_flies` for `bird(?x) -> flies(?x)`."""
    if isinstance(statement, Fact):
        words = _words(statement.literal, with_arguments=True)
    else:
        parts = flattened(statement.premises)
        firsts = [p if isinstance(p, Literal) else Literal(a) for p in parts for a in atoms_in([p])]
        words = _words(firsts[0], with_arguments=False) if firsts else ["base"]
        words += _words(statement.conclusions[0], True) if statement.conclusions else ["never"]
    stem = re.sub(r"[\x00-/:-@\[-^`{-\x7f]+", "_", "_".join(words))[:_LONGEST_STEM].strip("_")
    return stem if is_plain_name(stem) else "rule" if isinstance(statement, Rule) else "fact"


def unused_name(stem: str, is_taken: Callable[[str], bool]) -> str:
    candidates = chain([stem], (f"{stem}_{number}" for number in count(2)))
    return next(name for name in candidates if not is_taken(name))
