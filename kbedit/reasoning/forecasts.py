"""What each of many findings would do to some beliefs, from one solve of their network."""

from collections import defaultdict
from collections.abc import Container, Iterable, Iterator
from functools import cache
from itertools import compress, product

import numpy as np

from kbedit.bayes.network import variable_of
from kbedit.bayes.posterior import posteriors, still_possible
from kbedit.bayes.ranges import Event
from kbedit.bayes.shifts import log_odds
from kbedit.belief.posterior import Posterior
from kbedit.belief.ranges import Belief
from kbedit.language.syntax.terms import Atom, Form, Literal, signature
from kbedit.reasoning.evaluation.networks.batches import Batch, Sign, can_be_batched
from kbedit.reasoning.evaluation.networks.network import Network
from kbedit.reasoning.program.compiled_rules import attribute_node
from kbedit.reasoning.search.forward import ForwardChainer

_NO_SHIFT = 1e-9  # in log-odds

Forecast = dict[Atom, Belief]


def forecasts(
    chainer: ForwardChainer,
    findings: Iterable[Literal],
    goals: dict[Atom, Belief],
    tested: Container[Atom],
) -> dict[Literal, Forecast]:
    """Return the forecasts that `Reasoner.forecasts` describes, for goals with these beliefs."""
    findings = list(findings)
    wanted: defaultdict[Network, dict[Atom, Event]] = defaultdict(dict)
    given: defaultdict[Network, dict[Literal, Event]] = defaultdict(dict)
    for goal in goals:
        for network, event in _event(chainer, goal):
            wanted[network][goal] = event
    for finding in findings:
        for network, (name, allowed) in _event(chainer, finding.atom):
            given[network][finding] = Event(name, allowed ^ (finding.form is Form.FALSE))
    found = _by_model(chainer, findings, goals)
    is_independent = chainer.evaluator.rulebook.settings.signs == "independent"
    for network in filter(_is_plain, wanted.keys() & given):
        solved, events = network.scenarios[0].solved, wanted[network]
        now, *rows = solved.log_odds_given([*events.values()], [*given[network].values()]).tolist()
        is_exact = solved.is_precise and is_independent
        for finding, row in zip(given[network], rows, strict=True):
            if not np.isnan(row).any():
                found[finding] = {
                    goal: _shifted(goals[goal], before, after, is_exact)
                    for goal, before, after in zip(events, now, row, strict=True)
                }
        worked_out = {goal: e for goal, e in events.items() if goal in tested and not is_exact}
        for finding, goal in product(found.keys() & given[network], worked_out):
            # Even a finding that leaves the centre alone may widen the range.
            rough = found[finding][goal]._replace(status="estimate")
            found[finding][goal] = Posterior.around(found[finding][goal].range.middle, rough)
        for finding, goal, belief in _in_a_batch(chainer, network, worked_out, given[network]):
            found[finding][goal] = belief
    return found


def _in_a_batch(
    chainer: ForwardChainer,
    network: Network,
    goals: dict[Atom, Event],
    findings: dict[Literal, Event],
) -> Iterator[tuple[Literal, Atom, Belief]]:
    """Yield the exact belief in each goal after each finding, where that is one more sign."""
    if not (goals and can_be_batched(network)):
        return
    nodes, (scenario,) = {node.label: node for node in network.states}, network.scenarios
    inner = {name for family in network.families.values() for name in family.scope}
    leaves = nodes.keys() - inner - {each.name for each in goals.values()}
    tried = [f for f, (name, allowed) in findings.items() if name in leaves and allowed.sum() == 1]
    ways: defaultdict[str, np.ndarray] = defaultdict(lambda: np.zeros(len(tried), np.intp))
    for case, finding in enumerate(tried):
        ways[findings[finding].name][case] = 1 + findings[finding].allowed.argmax()
    signs = [(Sign(network, nodes[n], [None, *network.states[nodes[n]]]), ways[n]) for n in ways]
    is_usable = np.all([sign.is_usable[codes] | (codes == 0) for sign, codes in signs], axis=0)
    for node, state in scenario.findings.items():
        signs.append((sign := Sign(network, node, [state]), np.zeros(len(tried), np.intp)))
        is_usable &= sign.is_usable[0]
    variables = [t for t in scenario.solved.terms if not (t.is_sign or t.scope[-1] in leaves)]
    if not tried or any(term.table.bounded.figures for term in variables):
        return
    batch = Batch(chainer.evaluator, network, variables, signs)
    for goal, (name, allowed) in goals.items():
        places, cases = np.flatnonzero(allowed).tolist(), np.flatnonzero(is_usable)
        for some, *ends, is_solved in batch.ranges(nodes[name], places, cases) if places else ():
            rows = zip(some, *(each[0].tolist() for each in ends), strict=True)
            for case, low, centre, high in compress(rows, is_solved):
                yield tried[case], goal, Posterior.around(centre, Belief(low, 1 - high))


def _by_model(
    chainer: ForwardChainer, findings: list[Literal], goals: dict[Atom, Belief]
) -> dict[Literal, Forecast]:
    """Take each observation of the probability model as a case, after one with none."""
    source = chainer.evaluator.rulebook.model
    if (model := source.solved) is None or model.problems:
        return {}
    tried = [each for each in findings if source.owns(each.atom)]
    known = [each.literal for each in model.observations]
    ways = [known, *([*known, each] for each in tried)]
    names = dict.fromkeys(variable_of(each.atom) for each in (*known, *tried))
    observed = {name: still_possible(model.network, name, ways) for name in names}
    tick = chainer.evaluator.tick
    solve = cache(lambda name: posteriors(model.network, name, observed, lambda *_: tick()))
    found: defaultdict[Literal, Forecast] = defaultdict(dict)
    for goal in filter(source.owns, goals if tried else ()):
        name, place = model.network.locate(goal)
        chances, is_possible = solve(name)
        now, *rows = log_odds(chances[place], np.delete(chances, place, 0).sum(axis=0)).tolist()
        for finding, after in compress(zip(tried, rows, strict=True), is_possible[1:]):
            found[finding][goal] = _shifted(goals[goal], now, after, is_exact=True)
    return dict(found)


def _event(chainer: ForwardChainer, atom: Atom) -> Iterator[tuple[Network, Event]]:
    """Yield the event that the atom is true, if it is a value of a network's unstated variable."""
    is_value = signature(atom) in chainer.network.attributes.domains
    node = chainer.network.find(attribute_node(atom) if is_value else atom)
    network = node and chainer.evaluator.network_of(node)
    if node and isinstance(network, Network) and node in network.variables:
        value = atom.args[-1] if is_value else None
        if node not in network.stated and value in network.families[node].table.frame:
            yield network, network.events(node, value)[0]


def _is_plain(network: Network) -> bool:
    """Say whether to state a variable is just to condition on it: no row or sign is unknown."""
    are_known = all(len(state) == 1 for states in network.states.values() for state in states)
    return are_known and len(network.scenarios) == 1 and not network.clusters


def _shifted(belief: Belief, before: float, after: float, is_exact: bool) -> Belief:
    """Move both ends of the range as far as its centre moves, in log-odds."""
    if before == after or abs(after - before) < _NO_SHIFT:
        return belief
    if np.isinf(after):
        return Belief(float(after > 0), float(after < 0))
    ratio = float(np.exp(after - before))
    c, d = belief[:2]
    moved = Belief(c * ratio / (c * ratio + 1 - c), d / (d + (1 - d) * ratio))
    centre = float(np.exp(-np.logaddexp(0.0, -after)))
    return moved if is_exact else Posterior.around(centre, moved._replace(status="estimate"))
