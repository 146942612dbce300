"""A goal's belief by resolution: chaining's evidence and the further proofs, each source once."""

from collections import defaultdict
from collections.abc import Callable, Container, Iterable, Mapping
from dataclasses import replace

from kbedit.belief.ranges import UNKNOWN, Belief, Range
from kbedit.collector import collector_paused
from kbedit.language.syntax.statements import CERTAIN, Fact, Rule, Strength
from kbedit.language.syntax.substitution import substitute_atom
from kbedit.language.syntax.terms import Atom, Form, Literal, signature
from kbedit.reasoning.defeat.active_rules import ActiveRules
from kbedit.reasoning.errors import ReasoningError
from kbedit.reasoning.evaluation.circuit import Circuit
from kbedit.reasoning.evaluation.cyclic.propagation import clashing
from kbedit.reasoning.grounding.ground_rules import Conjunction, GroundRule
from kbedit.reasoning.grounding.relations import Node
from kbedit.reasoning.logic.forms import belief_in
from kbedit.reasoning.reasoner import Reasoner
from kbedit.reasoning.resolution.lemmas import (
    Lemma,
    find_lemmas,
    is_counted_already,
    share_evidence,
)
from kbedit.reasoning.resolution.proofs import MOST_STEPS, Move, Proof, ProofSearch
from kbedit.reasoning.resolution.rates import ProvedRates, one_source
from kbedit.reasoning.search.backward import passes_c2
from kbedit.reasoning.search.forward import ForwardChainer
from kbedit.reasoning.trace.records import Answer, Step

_STEPS_FOR_A_HINT = 1_000


def ask_by_resolution(
    reasoner: Reasoner,
    goal: Literal,
    c1: float | None = None,
    c2: float | None = None,
    tag: str | None = None,
    most_steps: int = MOST_STEPS,
) -> list[Answer]:
    """Like Reasoner.ask. The status is `cutoff` if c1, c2 or the limit ended the search."""
    if reasoner.is_score(goal.atom):
        return reasoner.ask(goal, c1, c2, tag)
    settings = reasoner.settings_with(c1, c2, tag)
    with collector_paused():
        search = _search(reasoner, settings.c1)
        lemmas = find_lemmas(reasoner, search, goal.atom, most_steps)
        is_partial = search.shortened or (lemmas and share_evidence(reasoner, lemmas, goal.atom))
        if lemmas:
            facts = [fact for lemma in lemmas for fact in _as_facts(reasoner.forward(), lemma)]
            reasoner = reasoner.branch([*reasoner.case, *facts])
            search = _search(reasoner, settings.c1)
    proved = {lemma.literal: lemma.proofs for lemma in lemmas}
    answers = {answer.literal.atom: answer for answer in reasoner.ask(goal, c1, c2, tag)}
    with collector_paused():
        chainer = reasoner.forward()
        proofs: defaultdict[Atom, list[Proof]] = defaultdict(list)
        stopped: set[Atom] = set()

        def answer(atom: Atom) -> Answer:
            steps = [_step(move) for proof in proofs[atom] for move in proof.moves]
            if atom in answers and answers[atom].belief != UNKNOWN:
                steps += answers[atom].steps
            belief = belief_in(goal.form, _Weighing(chainer, atom, proofs[atom]).belief())
            return Answer(Literal(atom, goal.form), belief, _distinct(steps))

        for proof in search.proofs(goal.atom, most_steps):
            atom = proof.moves[0].proves.atom
            if is_counted_already(chainer, proof) or any(m.proves in proved for m in proof.moves):
                continue
            if atom in stopped or (settings.c2 < 1 and passes_c2(answer(atom).belief, settings)):
                stopped.add(atom)
                if not goal.variables():
                    break
            else:
                proofs[atom].append(proof)
        answers |= {atom: answer(atom) for atom, found in list(proofs.items()) if found}

    for atom, found in answers.items():
        if lemmas:
            steps = (each for step in found.steps for each in _opened(step, facts, proved))
            answers[atom] = found = found._replace(steps=_distinct(steps))
        if is_partial or search.shortened or atom in stopped:
            answers[atom] = found._replace(belief=found.belief.cut_off())
    ordered = (answers[atom] for atom in sorted(answers, key=Atom.sort_key))
    return [found for found in ordered if found.belief != UNKNOWN or not goal.variables()]


def resolution_would_help(reasoner: Reasoner, goal: Literal, chained: list[Answer]) -> bool:
    """Say whether chaining found nothing where a short search by resolution finds something."""
    if any(answer.belief != UNKNOWN for answer in chained):
        return False
    try:
        answers = ask_by_resolution(reasoner, goal, most_steps=_STEPS_FOR_A_HINT)
    except ReasoningError:
        return False  # the fault is among the base's problems, and resolution would refuse too
    return any(answer.belief.c or answer.belief.d for answer in answers)


def _search(reasoner: Reasoner, c1: float) -> ProofSearch:
    return ProofSearch(reasoner.rulebook, reasoner.forward().network, reasoner.pacer, c1)


def _as_facts(chainer: ForwardChainer, lemma: Lemma) -> list[Fact]:
    """Return a fact as strong as the lemma's proofs, unless they never stand."""
    atom, form = lemma.literal
    chance = _Weighing(chainer, atom, lemma.proofs).chance_of_proofs()
    strength = CERTAIN if chance == 1 else Strength(Range(chance, 1.0))
    return [Fact(atom, form is Form.TRUE, strength)] if chance else []


def _opened(step: Step, facts: list[Fact], proved: Mapping[Literal, list[Proof]]) -> list[Step]:
    """Return the step, or if it reads a lemma's fact, the steps that prove it."""
    if not (isinstance(step.statement, Fact) and step.statement in facts):
        return [step]
    return [_step(move) for proof in proved[step.statement.literal] for move in proof.moves]


def _distinct(steps: Iterable[Step]) -> tuple[Step, ...]:
    instances: dict[object, Step] = {}
    for step in steps:
        is_rule = isinstance(step.statement, Rule)
        instances.setdefault((step.statement, frozenset(step.bindings), is_rule or step.atom), step)
    return tuple(instances.values())


def _step(move: Move) -> Step:
    use = move.clause.uses[0]
    bindings = tuple(zip(use.compiled.variables, use.values, strict=True))
    return Step(move.proves.atom, use.compiled.rule, bindings, use.rate, None)


class _Weighing:
    """Works out the worlds in which each proof stands."""

    def __init__(self, chainer: ForwardChainer, goal: Atom, proofs: list[Proof]) -> None:
        self._chainer = chainer
        self._goal = chainer.find(goal)
        self._proofs = proofs
        self._atom = goal
        self._supposed = {move: self._suppose(move) for proof in proofs for move in proof.moves}

    def belief(self) -> Belief:
        return self._through_sources(self._weigh)

    def chance_of_proofs(self) -> float:
        """Return the chance that any of the proofs stands, whatever chaining holds of the goal."""

        def weigh(circuit: Circuit) -> Belief:
            worlds, proved = circuit.worlds, ProvedRates(self._chainer, circuit, self._atom)
            stands = worlds.any_of(self._stands(circuit, each, proved) for each in self._proofs)
            return worlds.normalised((stands, worlds.never))

        return self._through_sources(weigh).c

    def _through_sources(self, weigh: Callable[[Circuit], Belief]) -> Belief:
        nodes = [premise.node for proof in self._proofs for premise in proof.premises]
        nodes += [self._goal] if self._goal else []
        for move, (_, active) in self._supposed.items():
            nodes += (node for ground in active.live for node in ground.inputs())
            mentioned = (self._chainer.network.find(each.atom) for each in move.clause.disjuncts)
            nodes += filter(None, mentioned)
        belief = self._chainer.evaluator.solver.through_all_sources(nodes, weigh)
        return belief.cut_off() if any(n.belief.status == "cutoff" for n in nodes) else belief

    def _weigh(self, circuit: Circuit) -> Belief:
        worlds = circuit.worlds
        proved = ProvedRates(self._chainer, circuit, self._atom)
        others = []
        for proof in self._proofs:
            if moves := proved.uses_of_one_rate(proof):
                grounds = [self._supposed[move][0] for move in moves]
                proved.add(grounds, self._stands(circuit, proof, proved, but=moves))
            else:
                others.append(proof)
        evidence = proved.evidence()
        if evidence is None and self._goal:
            evidence = clashing(worlds, *circuit.evidence_at(self._goal))
        sides = [[side] for side in evidence or (worlds.never, worlds.never)]
        for proof in others:
            stands = self._stands(circuit, proof, proved)
            sides[proof.moves[0].proves.form is Form.FALSE].append(stands)
        return worlds.normalised((worlds.any_of(sides[0]), worlds.any_of(sides[1])))

    def _stands(
        self, circuit: Circuit, proof: Proof, proved: ProvedRates, but: Container[Move] = ()
    ) -> int:
        worlds = circuit.worlds
        needed = [
            circuit.evidence_at(node)[0][form is Form.FALSE]
            if evidence_only
            else circuit.holds(((form, node),))
            for form, node, evidence_only in proof.premises
        ]
        for move in (each for each in proof.moves if each not in but):
            ground, active = self._supposed[move]
            use = move.clause.uses[0]
            arguments = (
                v
                for v in circuit.arguments(active)
                if v.ground and v.ground.instance is ground.instance
            )
            needed.append(worlds.any_of(argument.reach[0] for argument in arguments))
            needed.append(circuit.draw(one_source(ground))[not use.says_for])
            if use.compiled.is_rate:
                # Where any instance applies, it is counted already, perhaps among pooled rates.
                needed.append(worlds.outside(proved.counted(ground, active)))
            elif move.is_forward and use.compiled.strength.is_counted:
                needed.append(worlds.outside(self._holds(circuit, move.clause.premises)))
            node = self._chainer.network.find(move.proves.atom)
            if node and move is not proof.moves[0]:
                if node.belief.status == "contradiction":
                    return worlds.never
                if move.is_forward:
                    # As in chaining, what is false passes nothing on as true.
                    needed.append(
                        worlds.outside(circuit.value(node)[move.proves.form is Form.TRUE])
                    )
        return worlds.all_of(needed)

    def _holds(self, circuit: Circuit, premises: tuple[Literal, ...]) -> int:
        found = [(each.form, self._chainer.network.find(each.atom)) for each in premises]
        readings: Conjunction = tuple((form, node) for form, node in found if node)
        return circuit.holds(readings) if len(readings) == len(found) else circuit.worlds.never

    def _suppose(self, move: Move) -> tuple[GroundRule, ActiveRules]:
        """The move's instance as if its premises held, beside the rules that could defeat it."""
        chainer, use = self._chainer, move.clause.uses[0]
        bindings = dict(zip(use.compiled.variables, use.values, strict=True))
        proven = [
            d
            for d in use.compiled.directed_rules
            if substitute_atom(d.conclusion, bindings) == move.proves.atom
        ]
        directed = (proven or use.compiled.directed_rules)[0]
        atom = substitute_atom(directed.head, bindings)
        node = chainer.network.find(atom)
        ground = chainer.grounder.supposed(
            node or Node(signature(atom), atom.args, []), directed, bindings
        )
        ground_rules = [
            ground,
            *(chainer.evaluator.evaluation(node).active.all_rules if node else ()),
        ]
        return ground, ActiveRules(
            ground_rules,
            replace(
                chainer.evaluator.ranking(ground_rules),
                rates={},
                superclasses={},
                subclasses={},
            ),
        )
