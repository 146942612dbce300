"""Searching for the proofs of a goal that chaining cannot find.

This is linear resolution in the form called model elimination. A subgoal is closed by what forward
chaining already holds, by resolving with a rule, or against a goal above it, whose denial a
refutation assumes. A step that chaining would take by itself is never searched again.

A rate is never turned round. It runs backwards only to close one case of a proof by cases, where
its conclusion leads on to the goal that is being proved.
"""

from collections import defaultdict, deque
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cache
from typing import NamedTuple

from kbedit.belief.ranges import ROUNDING_SLACK
from kbedit.conditions.arithmetic import with_computed
from kbedit.conditions.comparisons import holds
from kbedit.conditions.unification import Substitution, renaming_apart, unify
from kbedit.language.syntax.conditions import binders, bound_by, negate, tests_in, variables_in
from kbedit.language.syntax.substitution import substitute
from kbedit.language.syntax.terms import Atom, Form, Literal, Signature, Variable, signature
from kbedit.reasoning.grounding.network import GroundNetwork
from kbedit.reasoning.grounding.relations import Node
from kbedit.reasoning.logic.forms import chance
from kbedit.reasoning.pacing import Pacer
from kbedit.reasoning.program.rulebook import Rulebook
from kbedit.reasoning.resolution.clauses import Clause, clauses_of, for_proofs, is_consistent
from kbedit.walks import reachable

MOST_STEPS = 50_000  # where a step in a proof of n moves counts n times

_Kind = tuple[Signature, Form]


class Premise(NamedTuple):
    """Something that a proof takes from forward chaining."""

    form: Form
    node: Node
    # A rule run backwards needs only that its conclusion is opposed, whoever wins that clash.
    evidence_only: bool


class Move(NamedTuple):
    clause: Clause
    proves: Literal

    @property
    def is_forward(self) -> bool:
        return self.proves in self.clause.conclusions


class Proof(NamedTuple):
    moves: tuple[Move, ...]  # the first proves the goal
    premises: tuple[Premise, ...]
    weight: float


class _Subgoal(NamedTuple):
    literal: Literal
    above: tuple[Move, ...]  # from the goal down
    evidence_only: bool = False
    denies_a_conclusion: bool = False
    follows_a_rate: bool = False  # it denies what a rate leads to, which no evidence may do

    def assumptions(self) -> Iterator[Literal]:
        """Yield the denial of each goal above that may close it."""
        passed_a_rate = False
        for move in reversed(self.above):
            passed_a_rate |= move.clause.rests_on_a_rate
            if not passed_a_rate or (self.denies_a_conclusion and move.is_forward):
                yield negate(move.proves)


@dataclass(frozen=True, slots=True)
class _Attempt:
    # An int ends a move's subgoals. It is the novelty from before that move, which must have grown.
    agenda: tuple[_Subgoal | int, ...]
    bindings: Substitution
    moves: tuple[Move, ...] = ()
    premises: tuple[Premise, ...] = ()
    novelty: int = 0  # the steps so far that chaining cannot take
    weight: float = 1.0


def _kind(literal: Literal) -> _Kind:
    return signature(literal.atom), literal.form


def _subgoals(move: Move, parent: _Subgoal | None = None) -> list[_Subgoal]:
    clause, is_backward = move.clause, not move.is_forward
    above = (*(parent.above if parent else ()), move)
    follows = is_backward and (clause.rests_on_a_rate or bool(parent and parent.follows_a_rate))
    others = (negate(each) for each in clause.conclusions if each != move.proves)
    denied = [_Subgoal(each, above, is_backward, True, follows) for each in others]
    held = [p for p in clause.premises if move.is_forward or p != negate(move.proves)]
    return denied + [_Subgoal(each, above) for each in (*held, *binders(clause.conditions))]


def _is_novel(move: Move) -> bool:
    """Whether it runs a rule backwards. Chaining does that for a constraint, but only on atoms
    that its other premises name or that something mentions.
    """
    if move.is_forward:
        return False
    compiled = move.clause.uses[0].compiled
    return bool(move.clause.conclusions) or any(
        len(d.joined) > len(d.binders) for d in compiled.directed_rules
    )


class ProofSearch:
    def __init__(self, rulebook: Rulebook, network: GroundNetwork, pacer: Pacer, c1: float) -> None:
        self.shortened = False  # by c1, or by the limit on steps
        self._network = network
        self._pacer = pacer
        self._c1 = c1
        self._moves: defaultdict[_Kind, list[Move]] = defaultdict(list)
        self.clauses = list(filter(None, map(for_proofs, clauses_of(rulebook))))
        self._promising = cache(self._promising_moves)
        for clause in self.clauses:
            for disjunct in clause.disjuncts:
                if not rulebook.model.owns(disjunct.atom):
                    self._moves[_kind(disjunct)].append(Move(clause, disjunct))

    def proofs(self, goal: Atom, most_steps: int) -> Iterator[Proof]:
        """Yield the proofs for the goal and those against it, shortest first."""
        self._pacer.begin("Resolving", most_steps)
        due: deque[tuple[_Attempt, dict[_Kind, list[Move]]]] = deque()
        for root in Literal(goal), Literal(goal, Form.FALSE):
            moves = self._promising(_kind(root))
            start = _Attempt((), {})
            due += ((a, moves) for a in self._extensions(start, _Subgoal(root, ()), moves))
        steps = 0
        while due and steps < most_steps:
            attempt, moves = due.popleft()
            steps += len(attempt.moves)
            self._pacer.advance(len(attempt.moves))
            if not attempt.agenda:
                yield from self._finished(attempt)
            for following in self._successors(attempt, moves):
                steps += 1
                if following.weight < self._c1 - ROUNDING_SLACK:
                    self.shortened = True
                else:
                    due.append((following, moves))
        self.shortened |= bool(due)

    def _promising_moves(self, root: _Kind) -> dict[_Kind, list[Move]]:
        """Judging by predicates alone, the moves that can be part of a novel proof."""
        needs = {}

        def subgoal_kinds(kind: _Kind) -> Iterator[_Kind]:
            for move in self._moves.get(kind, ()):
                needs[move] = [_kind(each.literal) for each in _subgoals(move)]
                yield from needs[move]

        kinds = set(reachable([root], subgoal_kinds))
        opposite = {Form.TRUE: Form.FALSE, Form.FALSE: Form.TRUE}
        novel = {(p, form) for p, form in kinds if (p, opposite.get(form)) in kinds}
        held = {kind for kind in kinds if self._may_hold(kind)}
        # The denied goal has one sign, so a refutation needs a clause that is all of the other.
        if all(form is not root[1] for _, form in held) and not any(
            all(each.form is root[1] for each in move.clause.disjuncts) for move in needs
        ):
            return {}
        users: defaultdict[_Kind, list[Move]] = defaultdict(list)
        for move, wanted in needs.items():
            for kind in wanted:
                users[kind].append(move)
        promising: set[Move] = set()
        due = list(needs)
        for move in due:
            wanted = needs[move]
            closable = all(kind in held or kind in novel for kind in wanted)
            if closable and (_is_novel(move) or not novel.isdisjoint(wanted)):
                promising.add(move)
                if _kind(move.proves) not in novel:
                    novel.add(_kind(move.proves))
                    due += users[_kind(move.proves)]
        return {kind: [m for m in self._moves.get(kind, ()) if m in promising] for kind in kinds}

    def _may_hold(self, kind: _Kind) -> bool:
        nodes = self._network.relations[kind[0]].nodes.values()
        return any(chance(kind[1], node.belief) or node.belief.conflict for node in nodes)

    def _successors(self, attempt: _Attempt, moves: dict[_Kind, list[Move]]) -> Iterator[_Attempt]:
        if not attempt.agenda:
            return
        first, rest = attempt.agenda[0], replace(attempt, agenda=attempt.agenda[1:])
        if isinstance(first, int):
            if attempt.novelty > first:
                yield rest
            return
        literal = substitute(first.literal, attempt.bindings)
        if any(substitute(move.proves, attempt.bindings) == literal for move in first.above):
            return
        if literal.form is not Form.KNOWN:
            for assumed in (substitute(each, attempt.bindings) for each in first.assumptions()):
                bindings = unify(literal.atom, assumed.atom, attempt.bindings)
                if assumed.form is literal.form and bindings is not None:
                    yield replace(rest, bindings=bindings, novelty=attempt.novelty + 1)
                    if assumed == literal:
                        return
        if not first.follows_a_rate:
            yield from self._readings(rest, literal, first.evidence_only)
        yield from self._extensions(rest, first, moves)

    def _readings(
        self, attempt: _Attempt, literal: Literal, evidence_only: bool
    ) -> Iterator[_Attempt]:
        for node in self._network.relations[signature(literal.atom)].fitting(literal.atom.args):
            belief = node.belief
            holds = chance(literal.form, belief)
            if evidence_only and belief.status != "contradiction":
                holds += belief.conflict * (1 - holds)
            bindings = unify(literal.atom, node.atom, attempt.bindings) if holds else None
            if bindings is not None:
                premises = (*attempt.premises, Premise(literal.form, node, evidence_only))
                weight = attempt.weight * holds
                yield replace(attempt, bindings=bindings, premises=premises, weight=weight)

    def _extensions(
        self, attempt: _Attempt, subgoal: _Subgoal, moves: dict[_Kind, list[Move]]
    ) -> Iterator[_Attempt]:
        for stated in moves.get(_kind(subgoal.literal), ()):
            if subgoal.follows_a_rate and (stated.is_forward or not stated.clause.conclusions):
                continue
            apart = renaming_apart(stated.clause.variables(), len(attempt.moves))
            move = Move(stated.clause.substituted(apart), substitute(stated.proves, apart))
            bindings = unify(move.proves.atom, subgoal.literal.atom, attempt.bindings)
            if bindings is None:
                continue
            wanted = _subgoals(move, subgoal)
            wanted.sort(key=lambda each: len(substitute(each.literal, bindings).variables()))
            yield replace(
                attempt,
                agenda=(*wanted, attempt.novelty, *attempt.agenda),
                bindings=bindings,
                moves=(*attempt.moves, move),
                novelty=attempt.novelty + _is_novel(stated),
                weight=attempt.weight * move.clause.uses[0].rate,
            )

    def _finished(self, attempt: _Attempt) -> Iterator[Proof]:
        parts = (part for move in attempt.moves for part in move.clause.conditions)
        computed = with_computed([substitute(part, attempt.bindings) for part in parts], {})
        bindings = computed | {
            variable: computed.get(term, term) if isinstance(term, Variable) else term
            for variable, term in attempt.bindings.items()
        }
        moves = tuple(
            Move(move.clause.substituted(bindings), substitute(move.proves, bindings))
            for move in attempt.moves
        )
        uses = tuple(move.clause.uses[0] for move in moves)
        is_ground = not any(isinstance(value, Variable) for use in uses for value in use.values)
        tests = [t for move in moves for t in tests_in(move.clause.conditions) if not bound_by([t])]
        is_ground = is_ground and not variables_in(tests)
        if is_ground and is_consistent(uses) and all(map(holds, tests)):
            yield Proof(moves, attempt.premises, attempt.weight)
