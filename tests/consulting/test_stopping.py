"""When Consult says that no answer could change the result, none does."""

import random
from functools import partial
from itertools import product
from math import prod

import pytest

import kbedit
from kbedit.conditions.unification import match
from kbedit.consulting.simulator import AnswerSimulator
from kbedit.explain.questions.questionnaire import Questionnaire
from kbedit.explain.questions.ranking import rank
from kbedit.language.parsing.parser import parse_statement
from kbedit.language.syntax.statements import Subject
from kbedit.reasoning.reasoner import Reasoner
from tests.consulting.random_interviews import INPUTS, random_base

MOST_COMBINATIONS = 60


def valid_base(chance, has_otherwise=False):
    while True:
        text, answers = random_base(chance, has_otherwise)
        try:
            kb = kbedit.loads(text)
        except kbedit.KBError:
            continue
        if not any(each.severity == "error" for each in kb.check()):
            lines = [list(map(parse_statement, said)) for said in answers.values()]
            return kb, lines


def atom_of(finding):
    return finding.literal.atom


class Interview:
    """Answers or skips the questions at random, until there are none."""

    def __init__(self, kb, possible, chance):
        self.questionnaire = Questionnaire.of(kb.reasoner)
        self.goals = self.questionnaire.goal_patterns("Ann")
        self.findings, self.closed, self.open = [], set(), list(possible)
        self._reasoner, self._last = kb.reasoner.branch(), None
        while (ranked := self._rank()).questions:
            assert not any("?" in each.text.rstrip("?") for each in ranked.questions)
            self._answer(chance.choice(ranked.questions).topic, chance)
        self.is_partial = ranked.is_partial

    def _rank(self):
        """What the last ranking hands on to this one must make no difference to it."""
        case, rankings = [Subject("Ann"), *self.findings], []
        for last in (None, self._last):
            self._reasoner.open_case(case)
            simulator = AnswerSimulator(self.questionnaire, self._reasoner, case, self.goals)
            if last:
                simulator.inherit(*last)
            given = self.questionnaire, self._reasoner, self.goals, simulator.suppose
            rankings.append(rank(*given, "Ann", self.closed))
        fresh, ranked = ({q.name: (q.tells, round(q.worth, 6)) for q in r[0]} for r in rankings)
        assert ranked == fresh
        self._last = simulator, rankings[1].relevance.apart_from
        return rankings[1]

    def _answer(self, topic, chance):
        def fits(finding):
            return match(topic, atom_of(finding)) is not None

        fitting = [finding for group in self.open for finding in group if fits(finding)]
        if fitting and chance.random() < 0.85:
            self.findings.append(finding := chance.choice(fitting))
            self.open = [group for group in self.open if finding not in group]
            if not self.questionnaire.asks_for_a_name(topic):
                self.closed.add(topic)
        else:
            self.closed.add(topic)
            self.open = [left for group in self.open if (left := [f for f in group if not fits(f)])]


def load(kb, findings):
    return Reasoner([*kb.document.statements(), Subject("Ann"), *findings])


def results(reasoner, goals):
    found = {}
    for goal in goals:
        found |= reasoner.scores(goal) if reasoner.is_score(goal) else {}
        for atom in reasoner.matching(goal):
            belief = reasoner.belief(atom)
            if belief.c or belief.d:
                found[atom] = round(belief.c, 7), round(belief.d, 7)
    return found


def is_open(reasoner, finding):
    """Nobody is asked for what is certain already."""
    belief = reasoner.belief(atom_of(finding))
    return max(belief.c, belief.d) < 1


def combinations_of(groups, chance):
    choices = [[None, *group] for group in groups]
    if prod(map(len, choices)) <= MOST_COMBINATIONS:
        found = product(*choices)
    else:
        found = [[each] for group in groups for each in group]
        found += (map(chance.choice, choices) for _ in range(MOST_COMBINATIONS))
    return [[each for each in findings if each] for findings in found]


def check_the_last_word(seed, make_base=valid_base):
    """Return how many combinations of open answers were tried."""
    chance = random.Random(seed)
    kb, possible = make_base(chance)
    interview = Interview(kb, possible, chance)
    if interview.is_partial:
        return 0
    now = load(kb, interview.findings)
    expected = results(now, interview.goals)
    read = {atom.predicate for each in now.rules() for atom in each.atoms()} | {"=", "wind"}
    read |= {a.predicate for each in interview.questionnaire.scores.values() for a in each.atoms()}
    groups = [[f for f in group if is_open(now, f)] for group in interview.open]
    groups = [group for group in groups if group and atom_of(group[0]).predicate in read]
    trials = combinations_of(groups, chance)
    for further in trials:
        found = results(load(kb, [*interview.findings, *further]), interview.goals)
        said = "\n".join(map(str, [kb.text, "# said", *interview.findings, "# then", *further]))
        assert found == expected, f"{said}\n# closed: {[*map(str, interview.closed)]}"
    return len(trials) - 1


@pytest.mark.sweep
def test_no_open_answers_move_a_goal_once_consult_has_stopped():
    tried = [check_the_last_word(seed) for seed in range(8)]
    assert sum(map(bool, tried)) > 3


@pytest.mark.parametrize("name", ["test", "bell", "female"])
def test_nor_do_signs_that_flow_back_to_a_premise_or_deny_it(name):
    declaration, premises, answers, background, _ = INPUTS[name]

    def make_base(chance):
        rule = f"{chance.choice(premises)} -> g(?p)"
        kb = kbedit.loads("\n".join([declaration, background, "goal g(?p)", rule]))
        return kb, [list(map(parse_statement, said)) for said in answers.values()]

    for seed in range(6):
        check_the_last_word(seed, make_base)


@pytest.mark.sweep
@pytest.mark.parametrize("seed", range(8, 200))
def test_the_same_holds_of_many_more_bases(seed):
    check_the_last_word(seed)


def test_the_same_holds_where_answers_can_bring_an_otherwise_into_force():
    assert check_the_last_word(4, partial(valid_base, has_otherwise=True))


@pytest.mark.sweep
@pytest.mark.parametrize("seed", range(40))
def test_the_same_holds_of_many_more_bases_with_an_otherwise(seed):
    check_the_last_word(seed, partial(valid_base, has_otherwise=True))
