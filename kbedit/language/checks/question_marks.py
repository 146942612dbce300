"""Rules in which a variable has lost its question mark, and so is one individual."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping

from kbedit.language.checks.checked_base import Finding
from kbedit.language.entries.entry import Entry
from kbedit.language.entries.respelling import respelled
from kbedit.language.parsing.tokens import Kind
from kbedit.language.syntax.conditions import atoms_in
from kbedit.language.syntax.diagnostics import Fix, Problem
from kbedit.language.syntax.statements import Rule
from kbedit.language.syntax.terms import Variable

_LIKE_A_VARIABLE = re.compile(r"[A-Za-z][0-9]?")


def _is_unquoted(name: str, entry: Entry) -> bool:
    return any((token.kind, token.value) == (Kind.NAME, name) for _, token in entry.mentions())


def _letters(rule: Rule) -> list[str]:
    args = (arg for atom in rule.atoms() for arg in atom.args)
    return [arg for arg in args if isinstance(arg, str) and _LIKE_A_VARIABLE.fullmatch(arg)]


def question_mark_warnings(
    rules: list[tuple[Entry, Rule]], individuals: Mapping[str, int]
) -> Iterator[Finding]:
    """A lone letter that no fact mentions, used twice in a rule or beside its own variable."""
    in_rules = Counter(letter for _, rule in rules for letter in _letters(rule))
    for entry, rule in rules:
        letters = Counter(_letters(rule))
        strangers = [name for name in letters if in_rules[name] == individuals.get(name)]
        read = rule.atoms() if rule.is_base_rate else atoms_in(rule.premises)
        in_premises = {arg for atom in read for arg in atom.args}
        if rule.variables() or rule.is_base_rate:
            # Tables code their values as letters, as in `odor(?x, n)`, but never their rows.
            subjects = {atom.args[0] for atom in rule.atoms() if atom.args}
            strangers = [n for n in strangers if n in subjects or Variable(n) in in_premises]
        fewest = 1 if rule.is_base_rate else 2
        likely = [
            name
            for name in strangers
            if Variable(name) in in_premises or (letters[name] >= fewest and name in in_premises)
        ]
        if likely and _is_unquoted(likely[0], entry):
            meant = likely if rule.variables() else [n for n in strangers if n in in_premises]
            text = respelled(entry, "individual", {name: Variable(name) for name in meant})
            name = likely[0]
            cause = f"{name} is the name of one individual; a variable is written ?{name}"
            yield entry, Problem(rule, "warning", cause, (Fix(f"Write ?{name}", text),), name)
