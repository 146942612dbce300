"""A quick way through a table for the commonest base: rates that lead from columns to the target.

Rows differ far more often than the few columns that one rate reads. So the reasoner is asked which
rates apply to each kind of cell, and only their pooling is done for each row.
"""

from collections import defaultdict
from collections.abc import Mapping, Sequence

from kbedit.belief.ranges import Range
from kbedit.belief.values import Choice
from kbedit.language.syntax.conditions import atoms_in
from kbedit.language.syntax.diagnostics import errors_among
from kbedit.language.syntax.statements import Subject
from kbedit.language.syntax.terms import Atom, Variable, signature
from kbedit.progress import Progress
from kbedit.reasoning.defeat.classes import YES_NO, Frame
from kbedit.reasoning.defeat.many_cases import pool_each
from kbedit.reasoning.pacing import paced
from kbedit.reasoning.program.compiled_rules import DirectedRule, attribute_node
from kbedit.reasoning.program.kinds import PlainRule
from kbedit.reasoning.reasoner import Reasoner
from kbedit.tables.cases import Cell, Column, Value, row_facts
from kbedit.tables.rows import RowReasoner


def pooled_ranges(
    table: RowReasoner, target: Column, rows: Sequence[int], stage: str, progress: Progress
) -> dict[int, Mapping[Value, Range]] | None:
    """What the reasoner would find for each row. None if the base needs more than pooling."""
    reasoner = Reasoner(table.statements, progress=lambda *_: progress(stage, 0, len(rows)))
    atom = Atom(target.name, (table.subject, Variable("value"))[: target.arity])
    head = attribute_node(atom) if target.arity == 2 else atom
    rates = reasoner.rulebook.strata.concluding.get(signature(head), [])
    frame = _frame(reasoner, atom, rates) if target.arity == 2 else YES_NO
    if not (rates and frame and all(map(_is_rate, rates))) or reasoner.settings.c1:
        return None
    groups = _alike_in(table.columns, rows)
    applies = _where_each_applies(reasoner, table, head, rates, [rows[g[0]] for g in groups])
    if applies is None:
        return None
    ranking = reasoner.precedence.ranking(frozenset(applies))
    if ranking.dropped:  # whether priorities form a cycle depends on which rules meet
        return None
    values: Sequence[Value] = [True] if frame is YES_NO else frame  # type: ignore[assignment]
    found: dict[int, Mapping[Value, Range]] = {}
    pools = zip(groups, pool_each(ranking, frame, applies, len(groups)), strict=True)

    def report() -> None:
        progress(stage, len(found), len(rows))

    for places, pool in paced(pools, report):
        ranges = pool.ranges if pool else []
        ranges = ranges if frame is YES_NO else Choice.of(ranges).ranges()
        told = {v: each for v, each in zip(values, ranges, strict=False) if each != (0, 1)}
        found |= dict.fromkeys(map(rows.__getitem__, places), told)
    return found


def _is_rate(rule: DirectedRule) -> bool:
    return isinstance(rule.compiled, PlainRule) and rule.compiled.is_rate


def _frame(reasoner: Reasoner, atom: Atom, rates: list[DirectedRule]) -> Frame | None:
    """The attribute's values, if they are the same whichever rates apply."""
    domain = reasoner.rulebook.attributes.domains.get(signature(atom))
    listed: Frame = tuple(dict.fromkeys(domain.values)) if domain and not domain.is_open else ()
    is_fixed = len(listed) > 1 and all(rate.values.issubset(listed) for rate in rates)
    return listed if is_fixed else None


def _where_each_applies(
    reasoner: Reasoner,
    table: RowReasoner,
    head: Atom,
    rates: list[DirectedRule],
    rows: Sequence[int],
) -> dict[DirectedRule, int] | None:
    """With a bit for each row. None if that is in doubt, or is no quicker to find this way."""
    readers: defaultdict[tuple[Column, ...], set[DirectedRule]] = defaultdict(set)
    concluded = {c.atom.predicate for rule in reasoner.rules() for c in rule.conclusions}
    for rate in rates:
        assert rate.compiled.rule is not None
        read = {atom.predicate for atom in atoms_in(rate.compiled.rule.conditions())}
        if not read.isdisjoint(concluded) or table.usage.bearing_on(read) != read:
            return None
        readers[tuple(column for column in table.columns if column.name in read)].add(rate)
    kinds = {columns: _alike_in(columns, rows) for columns in readers}
    if sum(map(len, kinds.values())) > len(rows):
        return None
    applies: defaultdict[DirectedRule, int] = defaultdict(int)
    for columns, own in readers.items():
        for places in kinds[columns]:
            facts = row_facts(columns, rows[places[0]], table.subject)
            reasoner.open_case([Subject(table.subject), *facts])
            if errors_among(reasoner.problems()):
                return None
            chainer, bits = reasoner.forward(), _as_bits(places, len(rows))
            node = chainer.find(head)
            for ground in chainer.evaluator.evaluation(node).active.live if node else ():
                if ground.inputs():
                    return None
                if ground.directed in own:
                    applies[ground.directed] |= bits
    return applies


def _alike_in(columns: Sequence[Column], rows: Sequence[int]) -> list[list[int]]:
    """The places among `rows` of those that agree in these columns."""
    cells = zip(*(map(column.cells.__getitem__, rows) for column in columns), strict=True)
    found: defaultdict[tuple[Cell, ...], list[int]] = defaultdict(list)
    for place, key in enumerate(cells if columns else [()] * len(rows)):
        found[key].append(place)
    return list(found.values())


def _as_bits(places: list[int], count: int) -> int:
    digits = bytearray(b"0" * count)
    for place in places:
        digits[~place] = ord("1")
    return int(digits, 2)
