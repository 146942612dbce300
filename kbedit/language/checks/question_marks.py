"""Rules in which a variable has lost its question mark, and so is one individual."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping

from kbedit.language.checks.checked_base import CheckedBase, Finding
from kbedit.language.entries.entry import Entry
from kbedit.language.entries.respelling import respelled
from kbedit.language.parsing.tokens import Kind
from kbedit.language.syntax.conditions import atoms_in
from kbedit.language.syntax.diagnostics import Fix, Problem
from kbedit.language.syntax.statements import Rule
from kbedit.language.syntax.terms import Term, Variable

_LIKE_A_VARIABLE = re.compile(r"[A-Za-z][0-9]?")
USUAL_VARIABLES = frozenset("xyzXYZ")


def question_mark_errors(entry: Entry, rule: Rule, base: CheckedBase) -> Iterator[Problem]:
    """`bird(x) -> flies(x)` concludes nothing, where no fact is about an x."""
    read = _subjects_read(rule)
    for head in (literal.atom for literal in rule.conclusions if literal.atom.args):
        name = head.args[0]
        if not isinstance(name, str) or name not in USUAL_VARIABLES:
            continue
        is_read = name in read or Variable(name) in read or rule.is_base_rate
        if is_read and name not in base.letters_in_facts and _is_unquoted(name, entry):
            atoms = atoms_in(rule.premises) or [head]
            others = {arg for atom in atoms for arg in atom.args if not rule.variables()}
            meant = {name, *(USUAL_VARIABLES & others) - base.letters_in_facts}
            text = respelled(entry, "individual", {each: Variable(each) for each in meant})
            cause = (
                f"{name} is the name of one individual, and no fact is about it; a variable is "
                f'written ?{name}, and "{name}" in quotes stays a name'
            )
            yield Problem(rule, "error", cause, (Fix(f"Write ?{name}", text),), name)
            return


def _subjects_read(rule: Rule) -> set[Term]:
    return {atom.args[0] for atom in atoms_in(rule.premises) if atom.args}


def _is_unquoted(name: str, entry: Entry) -> bool:
    return any((token.kind, token.value) == (Kind.NAME, name) for _, token in entry.mentions())


def _letters(rule: Rule) -> list[str]:
    args = (arg for atom in rule.atoms() for arg in atom.args)
    return [arg for arg in args if isinstance(arg, str) and _LIKE_A_VARIABLE.fullmatch(arg)]


def question_mark_warnings(
    rules: list[tuple[Entry, Rule]], individuals: Mapping[str, int], base: CheckedBase
) -> Iterator[Finding]:
    """A lone letter that no fact mentions, used twice in a rule or beside its own variable."""
    in_rules = Counter(letter for _, rule in rules for letter in _letters(rule))
    for entry, rule in rules:
        letters = Counter(_letters(rule))
        strangers = [name for name in letters if in_rules[name] == individuals.get(name)]
        in_premises = {arg for atom in atoms_in(rule.premises) for arg in atom.args}
        if rule.variables():
            # Tables code their values as letters, as in `odor(?x, n)`, but never their rows.
            subjects = {atom.args[0] for atom in rule.atoms() if atom.args}
            strangers = [n for n in strangers if n in subjects or Variable(n) in in_premises]
        likely = [
            name
            for name in strangers
            if Variable(name) in in_premises or (letters[name] > 1 and name in in_premises)
        ]
        if (
            likely
            and _is_unquoted(likely[0], entry)
            and not any(question_mark_errors(entry, rule, base))
        ):
            meant = likely if rule.variables() else [n for n in strangers if n in in_premises]
            text = respelled(entry, "individual", {name: Variable(name) for name in meant})
            name = likely[0]
            cause = f"{name} is the name of one individual; a variable is written ?{name}"
            yield entry, Problem(rule, "warning", cause, (Fix(f"Write ?{name}", text),), name)
