"""What to write instead, for the commonest ways in which a statement fails to parse."""

import re

from kbedit.language.parsing.cursor import Mistake

_CONTEXT = 200  # characters on each side; it bounds the cost of the search

# Each pattern is sought in the statement's text, with ‸ where the parser stopped.
_HINTS = {
    r"\A‸?(%|//|/\*|;|--)": "a comment starts with `#`",
    r"\A‸?([\d./]+ *::|(query|evidence)\(\w+‸\()": (
        "this is ProbLog's notation; `kbedit import` converts a whole program"
    ),
    r"\A‸?\((?!not )[^\W\d][\w-]* +‸?(?!and |or )[\w?(\"]": (
        "a fact is written `bird(Tweety)`, and a rule `bird(?x) -> flies(?x)`"
    ),
    r"\A(\w+: *)?if .* then |‸(<-|<=>|-->|←|↔)|-‸->": "a rule is written `premise -> conclusion`",
    r"\?\w+ *(‸=>|=‸<) *[\d?]": "the comparisons are written `>=` and `<=`",
    r"\w\([^()]*\) *‸[<>=]": (
        "an atom has no value; make the value an argument, as in `age(Ann, 70)` or "
        "`age(?x, ?n) & ?n > 65`"
    ),
    r"not *‸(\(|at least)|not +at +‸least": (
        "`not` goes before one atom; for `not (a & b)`, write `not a | not b`"
    ),
    r"\A(not +)?\w+(\([^()]*\))? *‸([.;]|,(?!.*->)) +[^\W\d]": "write one statement on each line",
    r"‸\([\d.]+[,;] *[\d.]+\)|\[[\d.%]+ *‸(-|–|\.\.|;|to |\d)": ("a range is written [0.8, 0.9]"),
    r"\w\([^()]*\?\w+ *‸[-+*/]": "arithmetic belongs in a comparison, not in an argument",
    r"\w\([^()]*\d‸%": "only a probability takes `%`; here, write a plain number",
    r"\w\([^()?]*\w( +‸\w|‸[./:]\w)": (
        "arguments are separated by commas; a name with a space or punctuation needs double quotes"
    ),
}


def with_hint(mistake: Mistake, text: str) -> Mistake:
    """The same place with a more helpful cause, if there is one."""
    before = text[: mistake.start].lstrip()[-_CONTEXT:]
    marked = f"{before}‸{text[mistake.start : mistake.start + _CONTEXT]}"
    for pattern, cause in _HINTS.items():
        if not mistake.fixes and re.search(pattern, marked, re.IGNORECASE):
            return Mistake(cause, mistake.start, mistake.end)
    return mistake
