"""Warnings about likely mistakes in names: case, spelling, arity, or a missing question mark."""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Mapping

from kbedit.language.checks.checked_base import CheckedBase, Finding, Stated
from kbedit.language.checks.typos import likely_meanings, same_stems
from kbedit.language.entries.entry import Entry
from kbedit.language.entries.respelling import respelled
from kbedit.language.entries.splicing import enabled_statements
from kbedit.language.parsing.cursor import SymbolKind
from kbedit.language.parsing.tokens import Kind
from kbedit.language.syntax.conditions import atoms_in, beliefs_read
from kbedit.language.syntax.contents import NameCounts, atoms_of, parts_of
from kbedit.language.syntax.declarations import Declaration
from kbedit.language.syntax.diagnostics import Fix, Problem
from kbedit.language.syntax.model_statements import VariableDeclaration
from kbedit.language.syntax.scores import Score
from kbedit.language.syntax.statements import Case, Expectation, Fact, Rule
from kbedit.language.syntax.terms import HAS_VALUE, Atom, Form, Term, Variable, show_term

_Readers = list[tuple[Entry, Rule | Score]]


def name_warnings(base: CheckedBase, stated: Stated) -> Iterator[Finding]:
    vocabulary = NameCounts(enabled_statements(base.entries))
    rules = [(entry, rule) for entry, rule in stated if isinstance(rule, Rule)]
    yield from _two_arities(stated, vocabulary.signatures, base)
    yield from _case_clashes(stated, "predicate", vocabulary.predicates)
    yield from _case_clashes(stated, "individual", vocabulary.individuals)
    yield from _case_clashes(stated, "rule", vocabulary.names)
    yield from _question_mark_warnings(rules, vocabulary.individuals)
    yield from _misspelt_expectations(base, vocabulary.predicates)
    yield from _misspelt_subjects(base)
    readers: _Readers = [*rules, *base.stating(Score)]
    if readers:
        supplied = _supplied_atoms(base)
        yield from _misspelt_premises(readers, supplied)
        yield from _unread_near_names(base, stated, supplied)


def _two_arities(
    stated: Stated, signatures: Counter[tuple[str, int]], base: CheckedBase
) -> Iterator[Finding]:
    """Points at the first use of each arity but the commonest."""
    usual: dict[str, int] = {}
    odd = {
        (predicate, arity)
        for (predicate, arity), _ in signatures.most_common()
        if usual.setdefault(predicate, arity) != arity and predicate not in base.declarations
    }
    for entry, statement in stated:
        if not odd:
            return
        for atom in statement.atoms():
            if (signature := (atom.predicate, len(atom.args))) in odd:
                odd.remove(signature)
                arguments = f"{len(atom.args)} argument{'' if len(atom.args) == 1 else 's'}"
                cause = (
                    f"{show_term(atom.predicate)} has {arguments} here and "
                    f"{usual[atom.predicate]} elsewhere, so these are two different predicates"
                )
                yield entry, Problem(statement, "warning", cause, about=str(atom))


def _names_of(statement: Fact | Rule, kind: SymbolKind) -> list[Term | None]:
    if kind == "rule":
        return [statement.name]
    if kind == "predicate":
        return [atom.predicate for atom in statement.atoms()]
    return [arg for atom in statement.atoms() for arg in atom.args]


def _case_clashes(stated: Stated, kind: SymbolKind, uses: Counter[str]) -> Iterator[Finding]:
    """Points at the first use of each spelling but the commonest."""
    if len(set(map(str.casefold, uses))) == len(uses):
        return
    usual: dict[str, str] = {}
    odd = {
        name for name, _ in uses.most_common() if usual.setdefault(name.casefold(), name) != name
    }
    for entry, statement in stated:
        if not odd:
            return
        for name in _names_of(statement, kind):
            if isinstance(name, str) and name in odd:
                odd.remove(name)
                meant = usual[name.casefold()]
                shown = show_term(name)
                cause = (
                    f"{shown} and {show_term(meant)} differ only in letter case, "
                    "and are two different names"
                )
                fixes = () if kind == "rule" else (_respelling(entry, kind, name, meant),)
                yield entry, Problem(statement, "warning", cause, fixes, shown)


def _respelling(entry: Entry, kind: SymbolKind, name: str, meant: str) -> Fix:
    return Fix(f"Write {show_term(meant)}", respelled(entry, kind, {name: meant}))


def _misspelt_expectations(base: CheckedBase, predicates: Counter[str]) -> Iterator[Finding]:
    """A test that something is unknown or unlikely would pass for ever."""
    tests = [
        (entry, part, atom.predicate)
        for entry, statement in base.stating(Expectation | Case)
        for part in parts_of(statement)
        if isinstance(part, Expectation)
        for atom in atoms_of(part)
    ]
    meanings = likely_meanings({name for *_, name in tests} - predicates.keys(), predicates)
    for entry, test, name in tests:
        if meant := meanings.get(name):
            cause = f"nothing else mentions {show_term(name)}; did you mean {show_term(meant)}?"
            fix = _respelling(entry, "predicate", name, meant)
            yield entry, Problem(test, "warning", cause, (fix,), show_term(name))


def _misspelt_subjects(base: CheckedBase) -> Iterator[Finding]:
    """In `case Ann`, a fact about Anne would leave Ann's question unanswered."""
    for entry, case in base.stating(Case):
        parts = [
            (part, atom.args[0]) for part in case.statements for atom in atoms_of(part) if atom.args
        ]
        subjects = Counter(name for _, name in parts if isinstance(name, str))
        usual = (
            case.name
            if case.name in subjects
            else max(subjects, key=subjects.__getitem__, default="")
        )
        meanings = likely_meanings(subjects.keys() - {usual}, [usual])
        for part, name in parts:
            if isinstance(name, str) and name in meanings and subjects[name] == 1:
                cause = (
                    f"this case is about {show_term(usual)}, and this line about {show_term(name)}"
                )
                fix = _respelling(entry, "individual", name, usual)
                yield entry, Problem(part, "warning", cause, (fix,), show_term(name))


def _unread_near_names(
    base: CheckedBase, stated: Stated, supplied: dict[str, list[Atom]]
) -> Iterator[Finding]:
    """Points at the first fact of a predicate that no rule uses, if one that is read is close.

    Once inputs are declared such a fact is an error, and only conclusions are left to look at.
    """
    readers = (
        entry.statement for entry in base.entries if isinstance(entry.statement, Rule | Score)
    )
    read = {atom.predicate for each in readers for atom in atoms_in(each.conditions())}
    used = {name for name, _ in base.in_rules}
    declared = base.declarations.keys()
    unread = supplied.keys() - read - declared
    # A premise one typo from a name that is supplied has a warning of its own.
    unread -= set(likely_meanings(read - supplied.keys(), supplied).values())
    facts = set() if base.declares_inputs else unread - used
    meanings = _near(facts, read | declared) | _near(unread & used, declared)
    for entry, statement in stated:
        if not meanings:
            return
        for name in (head.atom.predicate for head in statement.conclusions):
            if meant := meanings.pop(name, None):
                cause = f"no rule reads {show_term(name)}; did you mean {show_term(meant)}?"
                fix = _respelling(entry, "predicate", name, meant)
                yield entry, Problem(statement, "warning", cause, (fix,), show_term(name))


def _near(doubtful: set[str], known: Collection[str]) -> dict[str, str]:
    return same_stems(doubtful, known) | likely_meanings(doubtful, known)


def _supplied_atoms(base: CheckedBase) -> dict[str, list[Atom]]:
    """By predicate. Switched-off statements count, so that a what-if raises no warnings."""
    supplied = defaultdict(list)
    for entry in base.entries:
        statement = entry.statement
        if isinstance(statement, Fact):
            supplied[statement.atom.predicate].append(statement.atom)
        elif isinstance(statement, Rule):
            for literal in statement.conclusions:
                supplied[literal.atom.predicate].append(literal.atom)
        elif isinstance(statement, VariableDeclaration):
            supplied[statement.name].append(Atom(statement.name))
        elif isinstance(statement, Case):
            for fact in (part for part in statement.statements if isinstance(part, Fact)):
                supplied[fact.atom.predicate].append(fact.atom)
        elif isinstance(statement, Declaration):
            supplied[statement.predicate] += statement.atoms()
    return dict(supplied)


def _needed_atoms(rules: _Readers) -> list[tuple[Entry, Rule | Score, Atom]]:
    # A constraint is evidence against its own premises, so it can supply a `not p`.
    constraints = (rule for _, rule in rules if isinstance(rule, Rule) and not rule.conclusions)
    denied = {atom.predicate for rule in constraints for atom in rule.atoms()}
    return [
        (entry, rule, part.atom)
        for entry, rule in rules
        for part in beliefs_read(rule.conditions())
        if part.atom.predicate != HAS_VALUE
        and (part.form is Form.TRUE or part.atom.predicate not in denied)
    ]


def _misspelt_premises(rules: _Readers, supplied: dict[str, list[Atom]]) -> Iterator[Finding]:
    needed = _needed_atoms(rules)
    predicates = likely_meanings({a.predicate for *_, a in needed} - supplied.keys(), supplied)
    individuals = _misspelt_arguments([atom for *_, atom in needed], supplied)
    for entry, rule, atom in needed:
        candidates: list[tuple[SymbolKind, Term, str | None]] = [
            ("individual", arg, individuals.get((atom.predicate, position, arg)))
            for position, arg in enumerate(atom.args)
        ]
        candidates.append(("predicate", atom.predicate, predicates.get(atom.predicate)))
        for kind, name, meant in candidates:
            if meant is not None:
                cause = f"nothing states or concludes {atom}; did you mean {show_term(meant)}?"
                fix = _respelling(entry, kind, str(name), meant)
                yield entry, Problem(rule, "warning", cause, (fix,), show_term(name))


def _misspelt_arguments(
    needed: list[Atom], supplied: dict[str, list[Atom]]
) -> dict[tuple[str, int, Term], str]:
    wanted = defaultdict(set)
    for predicate, args in needed:
        for position, arg in enumerate(args):
            if isinstance(arg, str) and predicate in supplied:
                wanted[predicate, position].add(arg)
    meanings: dict[tuple[str, int, Term], str] = {}
    for (predicate, position), names in wanted.items():
        values = {args[position] for _, args in supplied[predicate] if position < len(args)}
        if not any(isinstance(value, Variable) for value in values):
            known = {value for value in values if isinstance(value, str)}
            for name, meant in likely_meanings(names - known, known).items():
                meanings[predicate, position, name] = meant
    return meanings


_LIKE_A_VARIABLE = re.compile(r"[A-Za-z][0-9]?")


def _is_unquoted(name: str, entry: Entry) -> bool:
    return any((token.kind, token.value) == (Kind.NAME, name) for _, token in entry.mentions())


def _letters(rule: Rule) -> list[str]:
    args = (arg for atom in rule.atoms() for arg in atom.args)
    return [arg for arg in args if isinstance(arg, str) and _LIKE_A_VARIABLE.fullmatch(arg)]


def _question_mark_warnings(
    rules: list[tuple[Entry, Rule]], individuals: Mapping[str, int]
) -> Iterator[Finding]:
    """Warn of a lone letter that no fact mentions, used twice or beside its own variable."""
    in_rules = Counter(letter for _, rule in rules for letter in _letters(rule))
    for entry, rule in rules:
        letters = Counter(_letters(rule))
        strangers = [name for name in letters if in_rules[name] == individuals.get(name)]
        read = atoms_in(rule.premises) if rule.premises else rule.atoms()
        in_premises = {arg for atom in read for arg in atom.args}
        if rule.variables() or not rule.premises:
            # Tables code their values as letters, as in `odor(?x, n)`, but never their rows.
            subjects = {atom.args[0] for atom in rule.atoms() if atom.args}
            strangers = [n for n in strangers if n in subjects or Variable(n) in in_premises]
        fewest = 2 if rule.premises else 1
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
