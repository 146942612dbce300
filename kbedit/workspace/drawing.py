"""What a gesture in the graph writes. Each is an ordinary line of the file, and one command."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from kbedit.belief.ranges import USUALLY
from kbedit.explain.wording import short_name
from kbedit.language import edits
from kbedit.language.document.document import Document, Entry
from kbedit.language.entries.index import Role
from kbedit.language.parsing.parser import parse_literal, parse_statement
from kbedit.language.syntax.conditions import atoms_in
from kbedit.language.syntax.diagnostics import KBError
from kbedit.language.syntax.statements import CERTAIN, Fact, Override, Rule, Strength
from kbedit.language.syntax.terms import Atom, Form, Literal, Term, Variable
from kbedit.language.vocabulary.vocabulary import Vocabulary
from kbedit.walks import reachable
from kbedit.workspace import commands
from kbedit.workspace.commands import Command

_LINKS = {
    "Usually": (Form.TRUE, Strength(USUALLY)),
    "Always": (Form.TRUE, CERTAIN),
    "Usually not": (Form.FALSE, Strength(USUALLY)),
    "Never": (Form.FALSE, CERTAIN),
}


def read(vocabulary: Vocabulary, text: str) -> Fact | Rule | Atom:
    """Return the fact or rule that was typed, or the atom of a conclusion that was only named.

    A new name, such as `flies`, is about anything, unless the base speaks of no individuals.
    """
    try:
        typed = parse_literal(text)
    except KBError:
        typed = None
    if typed and typed.form is Form.TRUE:
        atom, known = typed.atom, vocabulary.named(typed.atom.predicate)
        if atom.variables():
            return atom
        if not atom.args and known and known.subjects:
            return known.atom(*known.subjects, *[Variable("value")] * known.has_value)
        if not atom.args and not known:
            usual = [each.subjects[:1] for each in vocabulary]
            return Atom(atom.predicate, max(usual, default=(Variable("x"),)))
    try:
        statement = parse_statement(text)
    except KBError as error:
        raise ValueError(error.diagnostics[0].cause) from error
    if not isinstance(statement, Fact | Rule):
        raise ValueError("only facts and rules are written here; other lines go in Text")
    return statement


def rules_between(vocabulary: Vocabulary, premise: Atom, conclusion: Atom) -> dict[str, Rule]:
    """Return the rules that a link between two nodes may mean, each under its menu's words.

    They are about anything: `bird(Tweety)` and `flies(Tweety)` give `bird(?x) -> flies(?x)`.
    """
    subjects = vocabulary.described(premise).subjects_of(premise)
    known = (each.subjects for each in map(vocabulary.of, (premise, conclusion)) if each)
    spare = map(Variable, ["x", "y", "z", *(f"x{place}" for place in range(len(subjects)))])
    variables = [*dict.fromkeys([*next(known, ()), *spare])][: len(subjects)]
    named = dict(zip(subjects, variables, strict=True))
    body = Literal(_about(vocabulary, premise, variables, named))
    head = _about(vocabulary, conclusion, variables, named)
    if head == body.atom:
        raise ValueError(f"{head} cannot follow from itself")
    return {
        words: Rule((body,), (Literal(head, form),), strength=strength)
        for words, (form, strength) in _LINKS.items()
    }


def rules_with(
    vocabulary: Vocabulary, rule: Rule, atom: Atom, bindings: Mapping[Variable, Term] = {}
) -> dict[str, Rule]:
    """Return the rule with the atom as a further premise, or as an exception.

    `bindings` are those of the instance that is drawn, and tell which variable is who.
    """
    if not rule.premises or rule.derivations:
        raise ValueError(f"{short_name(rule)} can take no premise and no exception")
    first = atoms_in([*rule.conclusions, *rule.premises])[:1]
    subjects = [term for each in first for term in vocabulary.described(each).subjects_of(each)]
    added = _about(vocabulary, atom, subjects, {who: name for name, who in bindings.items()})
    if added in rule.atoms():
        raise ValueError(f"{added} is already part of {short_name(rule)}")
    return {
        "And": replace(rule, premises=(*rule.premises, Literal(added))),
        "And not": replace(rule, premises=(*rule.premises, Literal(added, Form.FALSE))),
        "Unless": replace(rule, exceptions=(*rule.exceptions, (Literal(added),))),
    }


def needs_a_value(vocabulary: Vocabulary, atom: Atom) -> bool:
    """Say whether a rule must yet be told which value, or which total, of the atom it is about."""
    predicate = vocabulary.described(atom)
    return predicate.kind == "score" or isinstance(predicate.value_of(atom), Variable)


def write(document: Document, statement: Fact | Rule, entry: Entry | None = None) -> Command:
    """Add the statement, or put it in the entry's place, unless that would bring an error."""
    if entry is None:
        return _checked(document, commands.state(document, statement))
    if entry not in document:
        raise ValueError("its line has changed meanwhile")
    if statement != entry.statement and document.find(statement):
        raise ValueError(f"{statement} is already there")
    return _checked(document, commands.restate(document, entry, statement))


def override(document: Document, winner: Entry, loser: Entry) -> Command:
    """Rank one rule above another. A line that ranks them the other way round is replaced."""
    over, under = winner.statement, loser.statement
    if not (isinstance(over, Rule) and isinstance(under, Rule)) or over == under:
        raise ValueError("it takes two rules for one to override the other")
    names = f"{short_name(over)} and {short_name(under)}"
    concluded = ({head.atom.predicate for head in rule.conclusions} for rule in (over, under))
    if not set.intersection(*concluded):
        raise ValueError(f"{names} conclude different things, so neither can override the other")
    if over.name and under.name and document.find(Override(over.name, under.name)):
        raise ValueError(f"{short_name(over)} already overrides {short_name(under)}")
    if _is_ranked_below(document, over.name, under.name):
        raise ValueError(f"{names} would override each other in a circle")
    label = f"Let {short_name(over)} override {short_name(under)}"
    return _checked(document, Command(edits.override(document, winner, loser), label))


def _is_ranked_below(document: Document, name: str | None, other: str | None) -> bool:
    """Say whether a chain of two or more `overrides` lines leads from `other` down to `name`."""

    def losers(winner: str) -> list[str]:
        lines = (entry.statement for entry in document.linked(Role.CITES, winner))
        ranks = [each for each in lines if isinstance(each, Override) and each.winner == winner]
        return [each.loser for each in ranks if (winner, each.loser) != (other, name)]

    return other is not None and name in reachable([other], losers)


def _checked(document: Document, command: Command) -> Command:
    if errors := document.errors_from(command.edit):
        raise ValueError(errors[0].cause)
    return command


def _about(
    vocabulary: Vocabulary, atom: Atom, subjects: Sequence[Term], named: Mapping[Term, Variable]
) -> Atom:
    """Return the atom with other subjects: those `named`, or else the one in the same place."""
    own = vocabulary.described(atom).subjects_of(atom)
    in_place = [*subjects, *own[len(subjects) :]]
    fitted = [
        other if isinstance(term, Variable) else named.get(term, other)
        for term, other in zip(own, in_place, strict=False)
    ]
    return atom._replace(args=(*fitted, *atom.args[len(own) :]))
