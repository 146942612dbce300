"""A score as one node: its totals, and a row for each criterion, met, refuted or open."""

from dataclasses import replace
from itertools import islice
from typing import NamedTuple

from kbedit.belief.ranges import Range
from kbedit.explain.graphs.declared import Declared
from kbedit.explain.graphs.diagram import DiagramNode, EdgeKind, NodeRow
from kbedit.language.syntax.terms import (
    Atom,
)
from kbedit.language.vocabulary.predicates import Predicate
from kbedit.language.vocabulary.vocabulary import Vocabulary
from kbedit.language.vocabulary.wording import Wording
from kbedit.reasoning.trace.records import Option, Scored

_MOST_ROWS = 12
_STATES = {Range(1, 1): "met", Range(0, 0): "refuted", Range(0, 1): "open"}
_MOST_INPUTS = 24
_LONGEST_ROW = 34  # in letters; a longer one goes by the predicates' names


class _BareNames(NamedTuple):
    """A vocabulary without its authors' words."""

    vocabulary: Vocabulary

    def described(self, atom: Atom) -> Predicate:
        return replace(self.vocabulary.described(atom), text=None, declaration=None)


def score_node(scored: Scored, declared: Declared, is_open: bool | None) -> DiagramNode:
    title, criteria = declared.title(scored.atom), scored.criteria
    rows, hints = [], [f"{title}: {scored.totals}"]
    subject = next(iter(scored.atom.args), None)
    wording = Wording(declared.vocabulary, subject, is_brief=True)
    by_name = Wording(_BareNames(declared.vocabulary), subject, is_brief=True)
    for criterion, written in zip(criteria[:_MOST_ROWS], scored.statement.criteria, strict=False):
        conditions, points = criterion.conditions, f"{criterion.points:+g}"
        if criterion.fewest_points is not None:
            points = criterion.shown_points
        worded = wording.criterion(conditions, written.points)
        label = (
            worded if len(worded) <= _LONGEST_ROW else by_name.criterion(conditions, written.points)
        )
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
    """Return what its criteria read. An atom is for it if it wins points or lifts a penalty."""
    found: dict[Atom, EdgeKind] = {}
    for criterion in sorted(scored.criteria, key=lambda each: each.met <= each.refuted):
        for atom in criterion.atoms_read():
            found.setdefault(atom, _edge_kind(criterion, atom))
    return dict(islice(sorted(found.items(), key=lambda item: str(item[0])), _MOST_INPUTS))


def _edge_kind(criterion: Option, atom: Atom) -> EdgeKind:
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
