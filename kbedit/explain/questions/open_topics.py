"""Working back from goals to the questions that could still bear on them."""

from collections import defaultdict
from collections.abc import Generator, Iterable

from kbedit.explain.questions.conditions import Conditions
from kbedit.explain.questions.prospects import (
    ANY,
    EITHER,
    NONE,
    Prospect,
    Topics,
    Way,
    apart,
    as_pattern,
    needs_of,
)
from kbedit.explain.questions.questionnaire import VALUE, Questionnaire, RuleFamily
from kbedit.language.syntax.conditions import atoms_in
from kbedit.language.syntax.statements import Rule
from kbedit.language.syntax.terms import Atom, Constant, Expression, Form, Variable, signature
from kbedit.language.vocabulary.predicates import Predicate
from kbedit.reasoning.pacing import paced
from kbedit.reasoning.reasoner import Reasoner
from kbedit.walks import reachable

_MOST_PATTERNS = 20_000

_Finding = Generator[Atom, list[Prospect], list[Prospect]]
Use = tuple[RuleFamily, list[Rule], Way]


class OpenTopics:
    """`topics` holds every question that could matter, and few that could not.

    `closed` topics are not to be asked, though they may be unknown.
    """

    def __init__(
        self,
        questionnaire: Questionnaire,
        reasoner: Reasoner,
        goals: Iterable[Atom],
        closed: Topics,
    ) -> None:
        self._questionnaire, self._reasoner, self._closed = questionnaire, reasoner, closed
        self.conditions = Conditions(questionnaire, reasoner, closed)
        self.partners: dict[Atom, Topics] = {}  # the fewest others that some rule needs with it
        self.uses: defaultdict[Atom, list[Use]] = defaultdict(list)  # where it is all that lacks
        self._found: dict[Atom, list[Prospect]] = {}
        variables = (questionnaire.pattern(each, "") for each in questionnaire.model_inputs)
        self._unobserved = frozenset(filter(self._is_open, variables))
        self._open: set[Atom] = set()  # patterns that are being worked on
        self._has_loop = False
        self._goals = [self._solve(as_pattern(goal, {})) for goal in goals]
        self.topics = needs_of(each for prospects in self._goals for each in prospects)

    def apart_from(self, topic: Atom) -> Topics:
        """The topics that share no goal with this one, so that its answer cannot alter theirs."""
        is_doubtful = self._has_loop or self._questionnaire.has_overrides
        unsafe = self.conditions.withdrawing | self.conditions.naming
        if is_doubtful or self.conditions.is_partial or topic in unsafe:
            return NONE
        shared = NONE if topic in self.topics else self.topics
        for prospects in self._goals:
            if any(topic in each.needs for each in prospects):
                are_distinct = all(isinstance(a, Constant) for p in prospects for a in p.args)
                shared |= needs_of(p for p in prospects if topic in p.needs or not are_distinct)
        return self.topics - shared

    def _solve(self, goal: Atom) -> list[Prospect]:
        stack: list[tuple[Atom, _Finding]] = []
        wanted: Atom | None = goal
        answer: list[Prospect] | None = None
        while True:
            self._has_loop |= wanted in self._open
            if wanted is not None and (answer := self._found.get(wanted)) is None:
                # Anything may be so of an atom that is met again on its own loop.
                answer = self._found[wanted] = [Prospect(wanted.args, EITHER, NONE)]
                if len(self._found) > _MOST_PATTERNS:
                    self.conditions.is_partial = True
                else:
                    self._reasoner.progress("Looking for questions", len(self._found), 0)
                    stack.append((wanted, self._prospects(wanted)))
                    self._open.add(wanted)
                    answer = None
            if not stack:
                return answer or []
            pattern, search = stack[-1]
            try:
                wanted = next(search) if answer is None else search.send(answer)
            except StopIteration as end:
                wanted, answer = None, end.value
                self._found[pattern] = end.value
                self._open.remove(stack.pop()[0])

    def _prospects(self, pattern: Atom) -> _Finding:
        predicate = self._questionnaire.vocabulary.of(pattern)
        if signature(pattern) in self._questionnaire.scores:
            criteria = yield from self.conditions.totals(pattern, Way({}))
            self._note_partners(needs_of(criteria))
            return [Prospect(pattern.args, EITHER, needs_of(criteria))]
        if predicate and predicate.is_model_variable:
            return self._as_it_stands(pattern, self._from_model(predicate, pattern))
        coming = self._asked(predicate, pattern) if predicate else []
        if predicate and predicate.is_attribute and pattern.args[-1] != ANY:
            rivals = yield pattern.with_value(ANY)
            computed = [each for each in rivals if not isinstance(each.args[-1], Constant)]
            own = [Prospect(pattern.args, EITHER, needs_of(rivals))] * any(r.needs for r in rivals)
            is_denied = not own and any(each.is_sure for each in rivals)
            found = self._as_it_stands(pattern, own + computed)
            return found or [Prospect(pattern.args, frozenset({Form.FALSE}), NONE)] * is_denied
        for route, rules in self._questionnaire.routes.get(signature(pattern), {}).items():
            coming += yield from self._concluded(route, rules, pattern)
        for rule in self._questionnaire.ties(pattern):
            coming += yield from self._tied(rule, pattern)
        return self._as_it_stands(pattern, coming)

    def _concluded(self, route: RuleFamily, rules: list[Rule], pattern: Atom) -> _Finding:
        found: list[Prospect] = []
        if (start := _fitting(route.head, pattern)) is None:
            return found
        for way in (yield from self.conditions.ways(route.premises, start)):
            needs = way.needs
            for exception in route.exceptions:
                ways = yield from self.conditions.ways(exception, Way(way.bindings))
                if any(each.is_sure for each in ways):
                    break
                self.conditions.withdrawing |= needs_of(ways)
                needs |= needs_of(ways)
            else:
                self._note_partners(needs)
                for topic in way.needs if len(way.needs) == 1 else ():
                    self.uses[topic].append((route, rules, way))
                if needs:  # or else it has fired already
                    found.append(Prospect(self._head(route.head, way), route.forms, needs))
        return found

    def _head(self, head: Atom, way: Way) -> tuple[Expression, ...]:
        return tuple(way.bindings.get(a, ANY) if isinstance(a, Variable) else a for a in head.args)

    def _tied(self, rule: Rule, pattern: Atom) -> _Finding:
        """Whatever moves another atom of a constraint, or of alternatives, may move this one."""
        atoms, needs = atoms_in([*rule.premises, *rule.conclusions]), NONE
        for own in (atom for atom in atoms if signature(atom) == signature(pattern)):
            if (way := _fitting(own, pattern)) is not None:
                for other in (atom for atom in atoms if atom is not own):
                    needs |= needs_of((yield as_pattern(other, way.bindings)))
        self._note_partners(needs)
        return [Prospect(pattern.args, EITHER, needs)] if needs else []

    def _asked(self, predicate: Predicate, pattern: Atom) -> list[Prospect]:
        if predicate.purpose != "input":
            return []
        topic = self._questionnaire.topic_of(pattern)
        if ANY in topic.args[:-1]:  # it can be asked once another answer says of whom
            return [Prospect(pattern.args, EITHER, NONE)]
        if topic.args[-1:] == (ANY,):
            if predicate.values:
                atoms = filter(self._is_open, (topic.with_value(v) for v in predicate.values))
                return [Prospect(atom.args, EITHER, frozenset([atom])) for atom in atoms]
            topic = topic.with_value(VALUE)
        if not self._is_open(topic):
            return []
        args: tuple[Expression, ...] = topic.args
        if topic.args[-1:] == (VALUE,):
            reading = Variable(f"reading of {topic}")
            self.conditions.readings[reading] = topic
            args = (*topic.args[:-1], reading)
        return [Prospect(args, EITHER, frozenset([topic]))]

    def _from_model(self, variable: Predicate, pattern: Atom) -> list[Prospect]:
        """Any observation may move it, and its parents may do so only together."""
        by_name = {str(t.args[0]) if t.args else t.predicate: t for t in self._unobserved}
        parents = self._questionnaire.parents
        above = reachable(
            [variable.name], lambda n: (p for p in parents.get(n, ()) if p in by_name)
        )
        together = frozenset(by_name[name] for name in above if name != variable.name)
        for topic in together if len(together) > 1 else ():
            self.partners.setdefault(topic, together - {topic})
        return [Prospect(pattern.args, EITHER, self._unobserved)] * bool(self._unobserved)

    def _as_it_stands(self, pattern: Atom, coming: list[Prospect]) -> list[Prospect]:
        """Joins what could come with what is believed. A certainty is beyond most answers."""
        merged: dict[tuple[Expression, ...], Prospect] = {}
        for each in coming:
            old = merged.get(each.args, each)
            merged[each.args] = Prospect(each.args, old.forms | each.forms, old.needs | each.needs)
        is_attribute = self._questionnaire.vocabulary.is_attribute(pattern)
        shared = needs_of(p for p in coming if is_attribute or ANY in p.args)
        for atom in paced(self._reasoner.matching(apart(pattern)), self.conditions.tick):
            belief = self._reasoner.belief(atom)
            new = merged.get(atom.args) or Prospect(
                atom.args, EITHER if shared else frozenset(), NONE
            )
            forms = frozenset(f for f, p in ((Form.TRUE, belief.c), (Form.FALSE, belief.d)) if p)
            needs = new.needs | shared
            is_certain = max(belief.c, belief.d) >= 1
            if is_certain and not self._questionnaire.has_overrides:
                needs &= self.conditions.withdrawing
            is_sure = is_certain and not needs
            merged[atom.args] = Prospect(
                atom.args, forms if is_sure else forms | new.forms, needs, is_sure
            )
            if is_sure and belief.c and is_attribute and ANY not in pattern.args[:-1]:
                return [merged[atom.args]]
        return list(merged.values())

    def _is_open(self, topic: Atom) -> bool:
        if topic in self._closed:
            return False
        if topic.args[-1:] != (VALUE,):
            belief = self._reasoner.belief(topic)
            return max(belief.c, belief.d) < 1
        return all(self._reasoner.belief(atom).c < 1 for atom in self._reasoner.matching(topic))

    def _note_partners(self, needs: Topics) -> None:
        needs -= self._unobserved
        for topic in needs if len(needs) > 1 else ():
            if len(needs) <= len(self.partners.get(topic, needs)):
                self.partners[topic] = needs - {topic}


def _fitting(head: Atom, pattern: Atom) -> Way | None:
    bindings: dict[Variable, Expression] = {}
    for term, wanted in zip(head.args, pattern.args, strict=True):
        if wanted != ANY and (
            (bindings.setdefault(term, wanted) if isinstance(term, Variable) else term) != wanted
        ):
            return None
    return Way(bindings)
