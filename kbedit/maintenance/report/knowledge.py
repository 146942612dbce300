"""The part of a report that tells what the base knows: vocabulary, rules and model."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from kbedit.belief.ranges import Range, show_probability
from kbedit.explain.wording import per_cent_range
from kbedit.language.syntax.declarations import Numbers
from kbedit.language.syntax.model_statements import Table, VariableDeclaration, show_value
from kbedit.language.syntax.statements import Override, Rule, Statement
from kbedit.language.vocabulary.predicates import Predicate, in_plain_words, placeholders
from kbedit.language.vocabulary.vocabulary import Vocabulary
from kbedit.language.vocabulary.wording import SentencePart, Wording, quoted
from kbedit.reasoning.reasoner import Reasoner
from kbedit.workspace.grids.conclusions import Conclusions

_PURPOSES = {"input": "What is asked", "term": "Steps on the way", "goal": "What is concluded"}


class Word(NamedTuple):
    label: str
    name: str
    answers: str
    is_plain: bool  # undeclared, and yes or no, so that its name says all


class RuleRow(NamedTuple):
    number: int
    name: str | None
    clauses: list[SentencePart]
    note: str | None
    remarks: list[str]
    strength: str
    counts: str
    range: Range


class ChanceTable(NamedTuple):
    title: str
    columns: list[tuple[str, int]]  # each heading, and its share of the width
    rows: list[list[str]]


def words(vocabulary: Vocabulary) -> list[tuple[str, list[Word]]]:
    groups = (
        (title, [_word(each, vocabulary) for each in vocabulary if each.purpose == purpose])
        for purpose, title in _PURPOSES.items()
    )
    return [(title, own) for title, own in groups if own]


def _word(predicate: Predicate, vocabulary: Vocabulary) -> Word:
    answers = {"yes/no": "yes or no", "score": "a score"}.get(predicate.kind, f"a {predicate.kind}")
    if isinstance(predicate.domain, Numbers):
        answers = predicate.domain.in_words()
    elif predicate.kind == "choice":
        others = [] if predicate.is_closed else ["…"]
        values = [*map(str, predicate.values), *others]
        listed = ("; " if any("," in each for each in values) else ", ").join(values)
        answers = f"one of: {listed}" if predicate.is_attribute else listed
    if predicate.declaration and predicate.declaration.affirmation not in (None, predicate.label):
        answers += f". In rules: {quoted(_with_letters(predicate, predicate.topic))}"
    if predicate.denial and predicate.kind == "yes/no":
        answers += f". For no: {quoted(_with_letters(predicate, predicate.denial))}"
    if predicate.cost != 1:
        answers += f". It costs {predicate.cost}"
    if predicate.when:
        answers += f". Asked only given {Wording(vocabulary).in_sentence(predicate.when)}"
    is_plain = predicate.kind == "yes/no" and not predicate.declaration
    return Word(_with_letters(predicate, predicate.label), predicate.name, answers, is_plain)


def _with_letters(predicate: Predicate, text: str) -> str:
    """Return the author's words, with "P" in the place of `?p`."""
    if not placeholders(text):
        return text
    return predicate.filled_in(text, tuple(s.name.capitalize() for s in predicate.subjects), None)


def conclusions_in_force(statements: Sequence[Statement], reasoner: Reasoner) -> Conclusions:
    in_force = set(reasoner.rules())
    kept = [each for each in statements if not isinstance(each, Rule) or each in in_force]
    return Conclusions(kept, reasoner.settings)


def rule_rows(
    statements: Sequence[Statement],
    notes: Mapping[Statement, str],
    base: Conclusions,
    reasoner: Reasoner,
) -> dict[Rule, RuleRow]:
    """Return the row of each rule. They are numbered in the order of their grids."""
    ordered = (each for name in base.titles for each in base.sheet(name).statements)
    rows: dict[Rule, RuleRow] = {}
    for rule in (each for each in ordered if isinstance(each, Rule)):
        reasoner.tick()
        shown, counts, kind = reasoner.standing(rule)
        strength = (
            per_cent_range(shown) if kind != "certain" else "always" if shown.low else "never"
        )
        trials = f"{counts.successes:,} of {counts.trials:,}" if counts.trials else ""
        remarks = ["Follows from other rules, and adds no evidence."] * (kind == "derived")
        clauses = Wording(base.vocabulary).rule(rule)
        rows[rule] = RuleRow(
            len(rows) + 1, rule.name, clauses, notes.get(rule), remarks, strength, trials, shown
        )
    named = {row.name: row for row in rows.values()}
    for each in dict.fromkeys(s for s in statements if isinstance(s, Override)):
        winner, loser = named.get(each.winner), named.get(each.loser)
        if winner:
            winner.remarks.append(f"Overrides {f'rule {loser.number}' if loser else each.loser}.")
        if loser:
            by = f"rule {winner.number}" if winner else each.winner
            loser.remarks.append(f"Overridden by {by}.")
    return rows


def chance_tables(statements: Sequence[Statement], vocabulary: Vocabulary) -> list[ChanceTable]:
    values = {s.name: s.values for s in statements if isinstance(s, VariableDeclaration)}

    def label(name: str) -> str:
        predicate = vocabulary.named(name)
        return predicate.label if predicate else in_plain_words(name)

    found = []
    for table in (each for each in statements if isinstance(each, Table)):
        *leading, last = table.variables
        title = ", ".join(map(label, table.variables))
        if table.parents:
            title += f", given {', '.join(map(label, table.parents))}"
        columns = [f"{label(last)}: {show_value(each)}" for each in values.get(last, ())]
        rows = [
            [*map(show_value, labels), *(show_probability(each) for each in chances)]
            for labels, chances in table.rows
        ]
        headings = [*map(label, (*table.parents, *leading)), *columns]
        found.append(ChanceTable(title, [(each, 100 // len(headings)) for each in headings], rows))
    return found
