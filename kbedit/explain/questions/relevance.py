"""Which inputs can bear on a goal. This is the one place that decides it.

Each channel by which evidence reaches an atom is a method that `Relevance._prospects` calls: an
answer, a rule, a base rate, a constraint, a model, a rule that reads it. A new channel needs a new
method there. Three short cuts must hold of it too: `is_idle` below, and
`Questionnaire.is_background` and `is_monotonic`.
"""

import math
from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import Any, cast

from kbedit.conditions.unification import unify
from kbedit.explain.questions.matching import Match, Matcher, fitting
from kbedit.explain.questions.otherwise import ruling_out
from kbedit.explain.questions.prospects import (
    ANY,
    EITHER,
    NO_TOPICS,
    Evidence,
    Outlook,
    Prospect,
    Search,
    SearchNotes,
    Topics,
    as_pattern,
    as_query,
    merged,
    needs_of,
)
from kbedit.explain.questions.questionnaire import (
    NAMED_VALUE,
    VALUE,
    Finding,
    Questionnaire,
    RuleFamily,
    has_value,
)
from kbedit.explain.questions.waiting import awaited_by
from kbedit.language.syntax.conditions import atoms_in
from kbedit.language.syntax.statements import Fact, Rule
from kbedit.language.syntax.terms import (
    Atom,
    Constant,
    Form,
    Literal,
    Variable,
    signature,
)
from kbedit.language.vocabulary.predicates import Predicate
from kbedit.reasoning.reasoner import Reasoner
from kbedit.walks import reachable

_MOST_PATTERNS = 20_000
_MOST_PASSES = 20
_SOMEONE = "someone"  # stands for the subject where neither a case nor a goal names one

Use = tuple[RuleFamily, list[Rule], Match]


class Relevance:
    """Works back from the goals to the open questions, which are `topics`.

    Unless `notes.is_partial`, no other question can move a goal, whatever is answered to these,
    except those that the answer to a `notes.leading` topic raises. Some of `topics` may turn out
    not to matter. The `closed` topics are not to be asked, though they may be unknown. The
    search is cut short once it has met more than `enough` questions.
    """

    def __init__(
        self,
        questionnaire: Questionnaire,
        reasoner: Reasoner,
        goals: Iterable[Atom],
        closed: Topics,
        enough: float = math.inf,
    ) -> None:
        self._questionnaire, self._reasoner, self._closed = questionnaire, reasoner, closed
        goals = list(goals)
        subjects = (reasoner.subject, *(arg for goal in goals for arg in goal.args[:1]), _SOMEONE)
        self._subject = next(each for each in subjects if isinstance(each, Constant))
        self.notes = SearchNotes()
        self._outlook = Outlook(questionnaire, reasoner, self.notes)
        self._matcher = Matcher(questionnaire, reasoner, self.notes)
        self.partners: dict[Atom, Topics] = {}  # the fewest others that some rule needs with it
        self.uses: defaultdict[Atom, list[Use]] = defaultdict(list)  # where it is all that lacks
        self._found: dict[Atom, list[Prospect]] = {}
        self._assumed: dict[Atom, list[Prospect]] = {}  # of the patterns that lie on loops
        self._neighbours: dict[Atom, list[Atom]] = {}
        self._awaited: dict[Atom, Topics] = {}  # what could settle the `when` of each topic
        self._patterns_visited, self._topics_met, self._enough = 0, set[Atom](), enough
        self._patterns = [as_pattern(goal, {}) for goal in goals]
        self._goals = self._fixed_point(self._patterns)
        prospects = [each for prospects in self._goals for each in prospects]
        self.notes.entangled |= self.notes.topics_in(a for each in prospects for a in each.args)
        needs = needs_of(prospects)
        askable = [topic for topic in needs if ANY not in topic.args]
        self.notes.is_partial |= len(askable) < len(needs)
        # Nobody is asked "Is Ann the mother of Ann?" beside "Who is the mother of Ann?".
        asked = needs | closed
        self.topics = frozenset(
            topic
            for topic in askable
            if topic.args != (self._subject, self._subject) or topic.with_value(VALUE) not in asked
        )

    def goals_moved_by(self, topic: Atom) -> set[Atom]:
        """Return the goals that an answer to the topic could move, each as a topic."""
        return {
            self._questionnaire.topic_of(Atom(pattern.predicate, cast(Any, each.args)))
            for pattern, prospects in zip(self._patterns, self._goals, strict=True)
            for each in prospects
            if topic in each.needs
        }

    def needs_of(self, goal: Atom) -> Topics:
        """Return the topics that could move a goal, or any value of it if it is an attribute."""

        def fits(prospect: Prospect) -> bool:
            pairs = zip(goal.args, prospect.args, strict=True)
            return all(a in (b, VALUE) or not isinstance(b, Constant) for a, b in pairs)

        return needs_of(
            each
            for pattern, prospects in zip(self._patterns, self._goals, strict=True)
            if signature(pattern) == signature(goal)
            for each in filter(fits, prospects)
        )

    def waiting(self) -> dict[Atom, Topics]:
        """Return the topics whose `when` is open, each with the questions that would settle it."""
        ready = self.topics.difference(self._awaited)
        return {topic: needs & ready for topic, needs in self._awaited.items()}

    def apart_from(self, topic: Atom) -> Topics:
        """Return the topics that share no goal with this one, so that it cannot alter theirs."""
        # `takes(Ann, Zinc)` also answers `takes(Ann, ?value)`, and so reaches the goals of that.
        names = list(filter(self._questionnaire.asks_for_a_name, self.topics | self._closed))
        plain = frozenset(t for t in self.topics if all(unify(n, t) is None for n in names))
        if self.notes.is_partial or topic in self.notes.leading or topic not in plain:
            return NO_TOPICS
        shared = NO_TOPICS
        for prospects in self._goals:
            if any(topic in each.needs for each in prospects):
                are_distinct = all(isinstance(a, Constant) for p in prospects for a in p.args)
                shared |= needs_of(p for p in prospects if topic in p.needs or not are_distinct)
        return plain - shared

    def _fixed_point(self, goals: list[Atom]) -> list[list[Prospect]]:
        """Search again until what was assumed of each loop covers what was found of it."""
        for _ in range(_MOST_PASSES):
            self._found, self.partners, self._awaited = {}, {}, {}
            self.uses.clear()
            self._matcher.forget()
            found = [self._solve(goal) for goal in goals]
            assumed = {
                p: merged([*old, *self._found.get(p, ())]) for p, old in self._assumed.items()
            }
            if assumed == self._assumed or self.notes.is_partial:
                return found
            self._assumed = assumed
        self.notes.is_partial = True
        return found

    def _solve(self, goal: Atom) -> list[Prospect]:
        stack: dict[Atom, Search[list[Prospect]]] = {}
        wanted: Atom | None = goal
        answer: list[Prospect] | None = None
        while True:
            if wanted in stack:
                if wanted not in self._assumed:
                    self._assumed[wanted] = merged(self._outlook.of(wanted, []))
                answer = self._assumed[wanted]
            elif wanted is not None and (answer := self._found.get(wanted)) is None:
                self._patterns_visited += 1
                if self._patterns_visited > _MOST_PATTERNS or len(self._topics_met) > self._enough:
                    self.notes.is_partial, answer = True, [Prospect(wanted.args, EITHER, NO_TOPICS)]
                else:
                    self._reasoner.progress("Looking for questions", self._patterns_visited, 0)
                    stack[wanted] = self._prospects(wanted)
            if not stack:
                return answer or []
            search = next(reversed(stack.values()))
            try:
                wanted = next(search) if answer is None else search.send(answer)
            except StopIteration as end:
                wanted, answer = None, end.value
                self._found[stack.popitem()[0]] = end.value

    def _prospects(self, pattern: Atom) -> Search[list[Prospect]]:
        predicate = self._questionnaire.vocabulary.described(pattern)
        if signature(pattern) in self._questionnaire.scores:
            needs = needs_of((yield from self._matcher.criteria(pattern)))
            self._note_partners(needs)
            return [Prospect(pattern.args, EITHER, needs)]
        if predicate.is_attribute and pattern.args[-1] != ANY:
            return self._outlook.of_one_value(pattern, (yield pattern.with_value(ANY)))
        is_true = ANY not in pattern.args and self._reasoner.belief(pattern).c >= 1
        if is_true and self._questionnaire.is_monotonic(pattern):
            return self._outlook.of(pattern, [])
        evidence: list[Evidence] = []
        families = self._questionnaire.families.get(signature(pattern), {})
        for family, rules in families.items():
            evidence += yield from self._from_rules(family, rules, pattern)
        evidence += yield from self._from_readers(pattern)
        concluded = needs_of(each.prospect for each in evidence)
        evidence += yield from self._from_base_rates(pattern)
        for rule in self._questionnaire.constraints.get(signature(pattern), ()):
            evidence += yield from self._from_constraint(rule, pattern)
        if predicate.is_model_variable:
            evidence += self._from_model(predicate, pattern)
        elif predicate.purpose == "input":
            evidence += yield from self._from_answers(predicate, pattern, concluded)
        return self._outlook.of(pattern, evidence)

    def _from_answers(
        self, predicate: Predicate, pattern: Atom, concluded: Topics
    ) -> Search[list[Evidence]]:
        """`concluded` holds the questions that could move this input through rules."""
        found = []
        topic = self._questionnaire.topic_of(pattern)
        is_guess = bool(predicate.subjects) and topic.args[0] == ANY
        if is_guess := is_guess and self._subject not in topic.args:
            topic = Atom(topic.predicate, (self._subject, *topic.args[1:]))
        topics = [topic]
        if topic.args.count(ANY) == 1 and not has_value(topic):
            listed = predicate.values if topic.args[-1] == ANY else ()
            unnamed = Atom(topic.predicate, tuple(VALUE if a == ANY else a for a in topic.args))
            is_table = self._subject not in topic.args and self._questionnaire.is_background(topic)
            topics = [*map(topic.with_value, listed), *[unnamed] * (not is_table)]
        for topic in (each for each in topics if each not in self._closed):
            is_name = self._questionnaire.asks_for_a_name(topic)
            is_unaskable = ANY in topic.args
            if is_name or is_unaskable or not self._is_certain(topic):
                awaited = yield from awaited_by(topic, self._matcher, self._outlook)
                if awaited is None:
                    continue
                self._awaited |= {topic: awaited} if awaited else {}
                needs = awaited | {topic}
                self._topics_met.add(topic)
            else:  # it becomes a question only if another answer takes its certainty back
                needs = concluded
                self.notes.leading |= concluded
            reading = Variable(f"reading of {topic}")
            if has_value(topic):
                self.notes.readings[reading] = topic
            if is_name:
                self.notes.entangled.add(topic)
            args = tuple(reading if each == VALUE else each for each in topic.args)
            is_vague = is_guess or is_name or is_unaskable
            found.append(Evidence(Prospect(args, EITHER, needs, is_vague=is_vague)))
        return found

    def _from_rules(
        self, family: RuleFamily, rules: list[Rule], pattern: Atom
    ) -> Search[list[Evidence]]:
        found: list[Evidence] = []
        if (start := fitting(family.head, pattern)) is None:
            return found
        if family.is_otherwise:
            start = start.doubted((yield from ruling_out(self._matcher, pattern)))
        possible = yield from self._matcher.matches(family.premises, start)
        if (
            not possible
            and family.premises in self._questionnaire.vocabulary.usage.of(pattern).rows
        ):
            # A class that cannot come to apply may yet be ruled out, and then its rest applies.
            standing = yield from self._matcher.matches(family.premises, start, is_lenient=True)
            if needs := needs_of(standing):
                found.append(Evidence(Prospect(pattern.args, EITHER, needs)))
        for match in possible:
            needs, is_sure = match.needs, match.is_sure and family.is_certain
            for exception in family.exceptions:
                matches = yield from self._matcher.matches(exception, Match(match.bindings))
                if any(each.is_sure for each in matches):
                    break
                needs, is_sure = needs | needs_of(matches), is_sure and not matches
            else:
                if not self._is_a_lone_cause(family):
                    self._note_partners(needs)
                for topic in match.needs if len(match.needs) == 1 else ():
                    self.uses[topic].append((family, rules, match))
                args = tuple(
                    match.bindings.get(a, ANY)
                    if isinstance(a, Variable) and a != NAMED_VALUE
                    else a
                    for a in family.head.args
                )
                prospect = Prospect(args, family.forms, needs, is_sure, match.is_vague)
                # An `otherwise` yields to whatever else is certain, so it never opposes that.
                opposing = frozenset() if family.is_otherwise else family.certain_forms
                found.append(Evidence(prospect, opposing))
        return found

    def _is_a_lone_cause(self, family: RuleFamily) -> bool:
        """Whether it reads one atom that has signs, each of which tells on that without help."""
        first = family.premises[0] if len(family.premises) == 1 and not family.exceptions else None
        return isinstance(first, Literal) and bool(
            self._questionnaire.readers_that_tell(first.atom)
        )

    def _from_readers(self, pattern: Atom) -> Search[list[Evidence]]:
        """What is learnt of a rule's conclusion may flow back to a premise, or deny it.

        The rule's other premises bear on that too, as when one cause explains another away.
        """
        if pattern not in self._neighbours:
            self._neighbours[pattern] = self._read_with(pattern)
        needs = NO_TOPICS
        for other in self._neighbours[pattern]:
            needs |= needs_of((yield other))
        return [Evidence(Prospect(pattern.args, EITHER, needs))] * bool(needs)

    def _read_with(self, pattern: Atom) -> list[Atom]:
        """Return the conclusions and other premises of the rules that can tell on the pattern."""
        others: dict[Atom, None] = {}
        is_attribute = self._questionnaire.vocabulary.is_attribute
        for family in self._questionnaire.readers_that_tell(pattern):
            read = family.atoms_read()
            for own in (atom for atom in read if signature(atom) == signature(pattern)):
                if (start := fitting(own, pattern)) is not None:
                    for atom in family.head, *(each for each in read if each != own):
                        other = as_pattern(atom, start.bindings)
                        others[other.with_value(ANY) if is_attribute(other) else other] = None
        return list(others)

    def _from_base_rates(self, pattern: Atom) -> Search[list[Evidence]]:
        """A base rate comes to hold of anyone but the subject when an answer mentions them."""
        families = self._questionnaire.families.get(signature(pattern), {})
        if all(each.premises or self._is_of_the_subject(each.head, pattern) for each in families):
            return []
        is_new = not self._reasoner.matching(as_query(pattern))
        needs = NO_TOPICS
        for family in families:
            if (start := fitting(family.head, pattern)) is not None:
                for atom in family.atoms_read():
                    prospects = yield as_pattern(atom, start.bindings)
                    needs |= needs_of(each for each in prospects if is_new or not each.is_vague)
        return [Evidence(Prospect(pattern.args, EITHER, needs))]

    def _is_of_the_subject(self, head: Atom, pattern: Atom) -> bool:
        pairs = zip(head.args, pattern.args, strict=True)
        given = {
            term: arg for term, arg in pairs if isinstance(term, Variable) and term != NAMED_VALUE
        }
        return list(given.values()) in ([], [self._reasoner.subject])

    def _from_constraint(self, rule: Rule, pattern: Atom) -> Search[list[Evidence]]:
        """Whatever moves another atom of a constraint, or of alternatives, may move this one."""
        found = []
        conditions = [*rule.premises, *(Literal(a, Form.KNOWN) for a, _ in rule.conclusions)]
        is_attribute = self._questionnaire.vocabulary.is_attribute(pattern)
        for own in dict.fromkeys(atoms_in(conditions)):
            if signature(own) != signature(pattern) or (start := fitting(own, pattern)) is None:
                continue
            is_plain = not is_attribute and ANY not in pattern.args
            others = [c for c in conditions if not (is_plain and c in _literals_of(own))]
            for match in (yield from self._matcher.matches(others, start, is_lenient=True)):
                needs = match.needs
                for exception in rule.exceptions:
                    unless = yield from self._matcher.matches(exception, Match(match.bindings))
                    needs |= needs_of(unless)
                self._note_partners(needs)
                args = as_pattern(own, match.bindings).args
                if is_attribute:  # a reading's own tests already say which of its values clash
                    args = (*args[:-1], NAMED_VALUE if args[-1] == ANY else args[-1])
                prospect = Prospect(args, EITHER, needs, is_vague=match.is_vague)
                found.append(Evidence(prospect, EITHER))
        return found

    def _from_model(self, variable: Predicate, pattern: Atom) -> Iterator[Evidence]:
        """An observation may move a variable unless certain ones part them in the moral graph."""
        questionnaire = self._questionnaire

        def topic(name: str) -> Atom:
            return questionnaire.model_topics[name]

        def uncertain_neighbours(name: str) -> Iterator[str]:
            neighbours = questionnaire.model_neighbours.get(name, ())
            return (each for each in neighbours if not self._is_certain(topic(each)))

        if self._is_certain(topic(variable.name)):
            return
        inputs = {each.name for each in questionnaire.vocabulary.inputs}
        linked = reachable([variable.name], uncertain_neighbours)
        needs = frozenset(topic(name) for name in linked if name in inputs) - self._closed
        above = reachable(
            [variable.name],
            lambda n: (p for p in questionnaire.parents.get(n, ()) if topic(p) in needs),
        )
        together = frozenset(map(topic, above[1:]))
        for each in together if len(together) > 1 else ():
            self.partners.setdefault(each, together - {each})
        yield Evidence(Prospect(pattern.args, EITHER, needs))

    def _is_certain(self, topic: Atom) -> bool:
        if not has_value(topic):
            belief = self._reasoner.belief(topic)
            return max(belief.c, belief.d) >= 1
        return any(self._reasoner.belief(atom).c >= 1 for atom in self._reasoner.matching(topic))

    def _note_partners(self, needs: Topics) -> None:
        if len(needs) > 1:
            needs = needs.difference(self._questionnaire.model_topics.values())
        for topic in needs if len(needs) > 1 else ():
            if len(needs) <= len(self.partners.get(topic, needs)):
                self.partners[topic] = needs - {topic}


def is_idle(questionnaire: Questionnaire, finding: Finding, subject: Constant | None) -> bool:
    """Whether the finding is a "no" that can move nothing, since nothing reads or opposes it."""
    if not isinstance(finding, Fact) or finding.positive:
        return False
    atom, use = finding.atom, questionnaire.vocabulary.usage.of(finding.atom)
    return not (
        use.is_concluded
        or use.has_base_rate
        or use.facts
        or use.is_read_negatively
        or questionnaire.has_rates_on(atom)
        or questionnaire.readers_that_tell(atom)
        or questionnaire.scores
        or questionnaire.has_otherwise
        or signature(atom) in questionnaire.constraints
        or set(atom.args) - {subject}  # the mention of someone else can bring in a base rate
    )


def _literals_of(atom: Atom) -> list[Literal]:
    return [Literal(atom, form) for form in Form]
