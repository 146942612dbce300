"""The messages about tables and their scores that the command line and the window share."""

from collections.abc import Callable, Sequence

from kbedit.belief.ranges import Range
from kbedit.explain.wording import counted
from kbedit.language.syntax.statements import Rule, Statement
from kbedit.language.syntax.terms import show_term
from kbedit.language.vocabulary.vocabulary import Vocabulary
from kbedit.language.vocabulary.wording import Wording
from kbedit.tables.attributes import undeclared_attributes
from kbedit.tables.cases import CaseTable, Cell, Column, show_cell
from kbedit.tables.counting.tallies import Tally
from kbedit.tables.learning.drafts import Learning
from kbedit.tables.learning.offers import Offer
from kbedit.tables.scoring.verdicts import OUTCOMES, Outcome, Scorecard, Verdict

NO_RULES = "There is no rule to count. Write one with the strength 0 of 0."
NOTHING_FOUND = "No rule has a failure that the base does not already account for."
NOTHING_LEARNT = "no rule is worth its length"
NOTHING_OFFERED = "no column sets them apart"
SUMMARY_HEADINGS = ("", *OUTCOMES, "best guess right")


def percent(share: float) -> str:
    """Return a percentage, never rounded to 0% or 100%, which would hide the last wrong row."""
    if share in (0, 1):
        return f"{share:.0%}"
    return f"{min(max(share, 0.0001), 0.9999):.2%}"


def outcome_text(score: Scorecard, outcome: Outcome) -> str:
    return f"{len(score.having(outcome)):,} ({percent(score.share(outcome))})"


def guess_text(score: Scorecard) -> str:
    return f"{score.guessed_right:,} ({percent(score.guessed_right / len(score.verdicts))})"


def commonest_text(score: Scorecard) -> str:
    """Return the score to beat."""
    value, rows = score.commonest()
    return f"always guessing {value_text(value)}: {rows:,} ({percent(rows / len(score.verdicts))})"


def repeats_note(table: CaseTable) -> str:
    """Return a warning if many rows repeat."""
    from kbedit.tables.learning.screening import repeated_rows  # needs numpy

    repeats = repeated_rows(table)
    return (
        f"{repeats:,} of {len(table):,} rows repeat an earlier one; "
        "if they are copies, the ranges are too narrow and a held-out score flatters"
    ) * (10 * repeats > len(table))


def left_out_notes(learning: Learning, remedy: str) -> list[str]:
    """`remedy` says how to put a column back, with {} for its name."""
    return [
        f"{name} is left out, as {why}; {remedy.format(name)} puts it back"
        for name, why in learning.left_out.items()
    ]


def summary_row(score: Scorecard) -> tuple[str, ...]:
    """Return the cells that stand under `SUMMARY_HEADINGS`."""
    return score.method, *(outcome_text(score, each) for each in OUTCOMES), guess_text(score)


def value_text(value: Cell) -> str:
    if value is None:
        return "undecided"
    return show_cell(value) if isinstance(value, bool) else show_term(value)


def ranges_text(
    target: Column, verdict: Verdict, show: Callable[[Range], str] = str, most: int = 3
) -> str:
    ranked = sorted(verdict.ranges.items(), key=lambda each: (-each[1].low, value_text(each[0])))
    if target.kind == "yes-no" and ranked:
        return show(ranked[0][1])
    return ", ".join(f"{value_text(v)} {show(each)}" for v, each in ranked[:most]) or "no evidence"


def rows_text(table: CaseTable, rows: Sequence[int], most: int) -> str:
    more = f" and {len(rows) - most:,} more" if len(rows) > most else ""
    return ", ".join(show_term(table.ids[row]) for row in rows[:most]) + more


def tally_note(tally: Tally) -> str:
    """Return why storing the counts would leave this rule as it is, if it would."""
    if not tally.counts.trials:
        return "no outcome in the table" if tally.skipped else "never tried"
    if tally.rule.strength.is_counted:
        return ""
    if tally.rule.derivations:
        return "derived"
    return "certain" if tally.rule.strength.is_certain else "range stated"


def premises_text(rules: Sequence[Rule]) -> str:
    """Return the premises that these learnt rules share, in the table's own words."""
    return Wording(Vocabulary(rules)).in_sentence(rules[0].premises)


def rates_text(rules: Sequence[Rule], most: int = 3) -> str:
    """Return "class: e in 40 of 44, p in 3", for counted rules with the same premises."""
    conclusion = Wording(Vocabulary(rules)).text(rules[0].conclusions)
    first = f"{conclusion} in {rules[0].strength.counts}"
    others = [
        f"{rule.conclusions[0].atom.args[-1]} in {counts.successes}"
        for rule in rules[1:most]
        if (counts := rule.strength.counts)
    ]
    return ", ".join([first, *others, *["…"] * (len(rules) > most)])


def signs_text(signs: Sequence[Sequence[Rule]]) -> str:
    rates = sum(rule.strength.is_rate for rules in signs for rule in rules)
    return f"counted {counted(rates, 'rate')} for {counted(len(signs), 'sign')}"


def offer_note(offer: Offer) -> str:
    doubt = "" if offer.decisive else ", but too weak to decide"
    return f"covers {counted(offer.explains, 'misjudged row')}{doubt}"


def attribute_note(statements: Sequence[Statement], table: CaseTable, target: Column) -> str:
    """A row has one value of the target, but the base by itself may not know that."""
    for each in undeclared_attributes(statements, table):
        if each.predicate == target.name:
            return f"a row has one {target.name}; for the base to know that too, add `{each}`"
    return ""
