"""What to write instead, for the commonest mistakes of syntax and for an English sentence."""

import re

from kbedit.language.parsing.cursor import Mistake
from kbedit.language.parsing.tokens import Kind, Token
from kbedit.language.syntax.diagnostics import Fix
from kbedit.language.syntax.terms import show_term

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
        "`age(?x, ?n) & ?n > 65`; only a score is compared, with a number or as `risk(?p) = ?total`"
    ),
    r"\*‸\*": "a power is written `?x ^ 2`",
    r"\w\([^()]*\) *‸[-+*/^] *[\w?(]": (
        "only a function has a value here: abs, exp, floor, ln, max, min, months, round, sqrt or "
        "years; to use a score, name its total, as in `risk(?p) = ?total`"
    ),
    r"not *‸(\(|at least)|not +at +‸least": (
        "`not` goes before one atom; for `not (a & b)`, write `not a | not b`"
    ),
    r"\A(not +)?\w+(\([^()]*\))? *‸([.;]|,(?!.*->)) +[^\W\d]": "write one statement on each line",
    r"‸\([\d.]+[,;] *[\d.]+\)|\[[\d.%]+ *‸(-|–|\.\.|;|to |\d)": ("a range is written [0.8, 0.9]"),
    r"\w\([^()]*\?\w+ *‸[-+*/^]": "arithmetic belongs in a comparison, not in an argument",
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
    r"(\w+: *)?otherwise\s": "this statement is like `otherwise not owed(?c)`",
    r"[-+]?[0-9./]+ *:": "a criterion is like `1: age(?p, ?a) & ?a >= 65`",
    r".*\boverrides\b": "a priority is like `ostriches overrides birds_fly`",
    r".*(->|=>|→|\?)": "a rule is like `bird(?x) -> flies(?x) [0.9, 1]`",
    r"": "a fact is like `bird(Tweety)`",
}


def with_hint(mistake: Mistake, text: str, start: int = 0) -> Mistake:
    """Return the mistake with a more helpful cause. The statement begins at `start`."""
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


_NO = r"(?P<no>not )?"
_ARTICLE = r"(?:an? |the )?"
_WHO = rf"{_ARTICLE}(?P<who>\w+)"
_WHAT = r"(?P<what>\w+(?: \w+){0,2})"
_OTHER = r"(?P<other>[A-Z]\w*|[0-9.]+)"
# The first that fits is taken. A `kind` makes a rule about all of that kind.
_SENTENCES = [
    rf"(?:all )?(?P<kind>\w+)s are {_NO}(?P<what>\w+?)(?:(?<![su])s)?",
    rf"(?:every|each|an?) (?!is |has )(?P<kind>\w+) (?:is |can )?{_NO}{_ARTICLE}(?P<what>\w+)",
    rf"all (?P<kind>\w+)s (?:can |do )?{_NO}(?P<what>\w+)",
    rf"(?P<kind>\w+)s do {_NO}(?P<what>\w+)",
    rf"{_WHO} is {_NO}{_ARTICLE}(?P<what>\w+) (?:of |than )(?-i:{_OTHER})",
    rf"{_WHO} (?:is|has|can|does) (?P<no>not |no )?{_ARTICLE}{_WHAT}",
    rf"{_WHO} (?P<no>cannot ){_WHAT}",
    rf"(?-i:(?P<who>[A-Z]\w*) (?P<what>[a-z]\w*)(?: {_OTHER})?)",
]
_OPENERS = frozenset(
    {"input", "goal", "term", "score", "case", "include", "base", "otherwise", "if"}
    | {"set", "trial", "expect", "variable", "observe", "not"}
)
_LONGEST = 8  # words


def sentence_guess(text: str, tokens: list[Token]) -> Mistake | None:
    """Return what a line of English would be as a statement. A strength after it is kept."""
    words = []
    for position, token in enumerate(tokens[: _LONGEST + 1]):
        is_value = token.kind is Kind.NUMBER and position == len(tokens) - 1
        if token.kind not in (Kind.NAME, Kind.KEYWORD) and not is_value:
            break
        words.append(token)
    following = tokens[len(words) : len(words) + 1]
    if len(words) < 2 or words[0].value.lower() in _OPENERS:
        return None
    if following and following[0].value not in (".", "[") and following[0].kind is not Kind.NUMBER:
        return None
    start, end = words[0].start, words[-1].end
    sentence = " ".join(token.value for token in words)
    matches = (re.fullmatch(pattern, sentence, re.IGNORECASE) for pattern in _SENTENCES)
    if "overrides" in sentence or not (match := next(filter(None, matches), None)):
        return None
    meant = _statement(match.groupdict())
    fix = Fix(f"Write {meant}", (text[:start] + meant + text[end:]).rstrip("\r\n"))
    return Mistake(f"this is a sentence; as a statement it would be `{meant}`", start, end, fix)


def _statement(parts: dict[str, str | None]) -> str:
    predicate = show_term(str(parts["what"]).lower().replace(" ", "_"))
    sign = "not " * bool(parts.get("no"))
    if kind := parts.get("kind"):
        return f"{show_term(kind.lower())}(?x) -> {sign}{predicate}(?x)"
    return f"{sign}{predicate}({', '.join(filter(None, [parts['who'], parts.get('other')]))})"
