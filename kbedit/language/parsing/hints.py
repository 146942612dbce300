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
    r"\w\([^()]*\) *‸([<>=]|!=)": (
        "an atom has no value; make the value an argument, as in `age(Ann, 70)` or "
        "`age(?x, ?n) & ?n > 65`; only a score is compared, and with a number"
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


# For any other syntax error: a good statement of the kind that seems to be meant.
_EXAMPLES = {
    r"set\s": "a setting is like `set g = 0.05`",
    r"trial\s": "a trial is like `trial birds_fly success`",
    r"expect\s+best\s": "this test is like `expect best dx(Ann, Flu)`",
    r"expect\s": "a test is like `expect flies(Tweety) [0.9, 1]`",
    r"variable\s": "a variable is like `variable sky in {sunny, rain}`",
    r"observe\s": "an observation is like `observe sky = rain`",
    r"P\(.*\{": "a table is like `P(wind) { 0.3 0.7 }`",
    r"(input|goal|term)\s": 'a declaration is like `input age(?p, 0 to 120) "Age"`',
    r"score\s": "a score is like `score risk(?p) { 1: smoker(?p); 2: diabetic(?p) }`",
    r"case\s": "a case is like `case Ann { age(Ann, 78) }`",
    r"include\b": 'a file is included like `include "rules.kb"`',
    r"(\w+: *)?base\s": "a base rate is like `base flu(?x) 120 of 1000`",
    r"[-+]?[0-9./]+ *:": "a criterion is like `1: age(?p, ?a) & ?a >= 65`",
    r".*\boverrides\b": "a priority is like `ostriches overrides birds_fly`",
    r".*(->|=>|→|\?)": "a rule is like `bird(?x) -> flies(?x) [0.9, 1]`",
    r"": "a fact is like `bird(Tweety)`",
}


def with_hint(mistake: Mistake, text: str, start: int = 0) -> Mistake:
    """The same place with a more helpful cause. The statement begins at `start`."""
    before = text[start : mistake.start].lstrip()[-_CONTEXT:]
    marked = f"{before}‸{text[mistake.start : mistake.start + _CONTEXT]}"
    if mistake.fixes:
        return mistake
    for pattern, cause in _HINTS.items():
        if re.search(pattern, marked, re.IGNORECASE):
            return mistake.saying(cause)
    if not mistake.cause.startswith("expected") or re.search("as in|such as", mistake.cause):
        return mistake
    opening = text[start:].lstrip()[: 2 * _CONTEXT]
    kinds = (e for p, e in _EXAMPLES.items() if re.match(p, opening, re.IGNORECASE | re.DOTALL))
    return mistake.saying(f"{mistake.cause}; {next(kinds)}")
