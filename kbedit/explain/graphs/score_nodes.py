"""A score as one node: its totals, and a row for each criterion, met, refuted or open."""

from collections.abc import Iterable
from dataclasses import replace
from itertools import islice

from kbedit.belief.ranges import Range
from kbedit.explain.graphs.declared import Declared
from kbedit.explain.graphs.diagram import DiagramNode, EdgeKind, NodeRow
from kbedit.language.syntax.conditions import literals
from kbedit.language.syntax.terms import (
    AtLeast,
    Atom,
    Comparison,
    Condition,
    Form,
    Literal,
    ScoreTest,
    Variable,
)
from kbedit.language.vocabulary.vocabulary import Vocabulary
from kbedit.reasoning.trace.records import Option, Scored

_MOST_ROWS = 12
_STATES = {Range(1, 1): "met", Range(0, 0): "refuted", Range(0, 1): "open"}
_MOST_INPUTS = 24
_LONGEST_ROW = 34  # in letters; a longer one goes by the predicates' names


def score_node(scored: Scored, declared: Declared, is_open: bool | None) -> DiagramNode:
    title, criteria = declared.title(scored.atom), scored.criteria
    rows, hints = [], [f"{title}: {scored.totals}"]
    for criterion in criteria[:_MOST_ROWS]:
        conditions, points = criterion.conditions, f"{criterion.points:+g}"
        worded = _worded(conditions, scored.atom, declared.vocabulary)
        label = worded if len(worded) <= _LONGEST_ROW else _worded(conditions, scored.atom, None)
        shown = Range(criterion.met, max(criterion.met, 1 - criterion.refuted))
        state = _STATES.get(shown, str(shown))
        rows.append(NodeRow(f"{points} {label}", shown))
        hints.append(f"{points} {worded}: {state}")
    subtitle = f"{len(rows)} of {len(criteria):,} criteria" * (len(criteria) > len(rows))
    node = DiagramNode(
        "score", title, subtitle, str(scored.totals), is_open=is_open, atom=scored.atom
    )
    return replace(node, rows=tuple(rows), hint="\n".join(hints))


def score_inputs(scored: Scored) -> dict[Atom, EdgeKind]:
    """What its criteria read. An atom is for the score if it wins points or lifts a penalty."""
    found: dict[Atom, EdgeKind] = {}
    for criterion in sorted(scored.criteria, key=lambda each: each.met <= each.refuted):
        for atom in criterion.atoms_read():
            found.setdefault(atom, _way(criterion, atom))
    return dict(islice(sorted(found.items(), key=lambda item: str(item[0])), _MOST_INPUTS))


def _way(criterion: Option, atom: Atom) -> EdgeKind:
    lean = criterion.met - criterion.refuted
    holds = atom in criterion.scores or any(
        chance for literal, chance in criterion.readings if literal.atom == atom
    )
    has_one_reason = len(criterion.atoms_read()) == 1
    if not lean or not criterion.points:
        return "idle"
    if not (has_one_reason and (holds or lean < 0)):
        return "premise"  # which of them settled it is for Why to tell
    return "for" if lean * criterion.points > 0 else "against"


def _worded(conditions: Iterable[Condition], score: Atom, vocabulary: Vocabulary | None) -> str:
    """`urea(Ann, ?u) & ?u > 7` is "urea > 7", or has the declared words for urea."""

    def name(atom: Atom) -> str:
        predicate = vocabulary and vocabulary.of(atom)
        return (predicate and predicate.text) or atom.predicate

    conditions = list(conditions)
    compared = {each.left for each in conditions if isinstance(each, Comparison)}
    sources = {
        each.atom.args[-1]: each
        for each in literals(conditions)
        if each.atom.args and isinstance(each.atom.args[-1], Variable)
    }
    parts = []
    for part in conditions:
        if isinstance(part, AtLeast):
            options = [_worded(option, score, vocabulary) for option in part.options]
            either, some = " or ".join(options), f"at least {part.count} of {', '.join(options)}"
            text = either if part.is_either else some
            parts.append(f"({text})" if conditions[1:] else text)
        elif (
            isinstance(part, Comparison)
            and isinstance(part.left, Variable)
            and part.left in sources
        ):
            parts.append(str(part).replace(str(part.left), name(sources[part.left].atom), 1))
        elif isinstance(part, ScoreTest):
            parts.append(f"{name(part.atom)} {part.operator} {part.threshold}")
        elif not isinstance(part, Literal):
            parts.append(str(part))
        elif not (part.atom.args and part.atom.args[-1] in compared and part in sources.values()):
            others = ", ".join(str(arg) for arg in part.atom.args if arg not in score.args)
            form = "" if part.form is Form.TRUE else part.form.value
            parts.append(f"{form}{name(part.atom)}" + f": {others}" * bool(others))
    return " and ".join(parts)
