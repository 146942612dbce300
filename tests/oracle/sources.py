"""What the facts and rules on one question say in one world."""

from collections import defaultdict
from functools import cache, partial

from tests.oracle.attributes import OTHER
from tests.oracle.claims import settings_of
from tests.oracle.classes import Contest, Voice, as_stated, priorities
from tests.oracle.conditions import holds, literals_read
from tests.oracle.evidence import Message, as_one_source
from tests.oracle.specificity import Specificity


class Sources:
    def __init__(self, statements, claims, attributes, grounding, seen):
        self.priorities = priorities(statements, claims)
        self.seen = seen
        self._question = attributes.question
        self._grounding = grounding
        self._by_classes = settings_of(statements)["combine"] == "classes"
        self.specificity = cache(partial(Specificity, claims, attributes))

    def _questions(self, conjunction):
        return {self._question(literal.atom) for literal in literals_read(conjunction)}

    def reader(self, read, states):
        def is_so(atom, side):
            question = self._question(atom)
            state = states[read[question]] if question in read else ()
            if state and atom not in self._grounding.values[question]:
                return not side and (question.atom(OTHER), False) in state
            return (atom, side) in state

        return is_so

    def contest(self, question, rules, evidenced):
        voices = {Voice.of(instance) for instance, _ in rules}
        atoms = self._grounding.atoms(question)
        return Contest(
            question,
            atoms,
            voices,
            self._by_classes,
            self.priorities,
            self.specificity(evidenced),
            self.seen,
        )

    def messages(self, question, rules, net, contest, asked, world):
        """From those sources that are `asked`."""
        applying = list(self._applying(rules, net, world))
        speaking, pooled, ranges, conflict = contest.outcome(
            frozenset(
                Voice.of(instance) for instance, _, is_circular, _ in applying if not is_circular
            ),
            frozenset(
                Voice.of(instance) for instance, _, is_circular, _ in applying if is_circular
            ),
            frozenset(
                (Voice.of(i), i.source) for i, _, is_circular, _ in applying if not is_circular
            ),
        )
        is_lone = sum(i.claim.is_rate and not i.claim.origin for i, _ in rules) == 1
        is_lone &= len(pooled) < 2 and not any(voice.claim.origin for voice in pooled)
        if is_lone and not question.is_attribute:
            pooled, ranges = (), None  # a lone rate is its own source, in a loop or out of it
        messages, shares = [], defaultdict(list)
        for instance, read, is_circular, needs in applying:
            voice, claim = Voice.of(instance), instance.claim
            if voice not in speaking or (voice in pooled and not is_circular):
                continue
            if claim.is_fact and question.is_attribute and claim.is_two_sided:
                shares[voice.atom].append(voice.range)
                continue
            if instance.source not in asked:
                continue
            said = world.says(instance.source, claim.low, claim.high)
            if said or (said is False and claim.rule.conclusions):
                needs += instance.others_fail if said else ()
                needed = self._questions(needs)
                looks_at = frozenset((q, view) for q, view in read.items() if q in needed)
                messages.append(Message(voice.atom, said == voice.positive, needs, looks_at))
                if claim.is_clause:
                    self.seen.add("alternative" if claim.rule.conclusions else "constraint")
        if ranges and ("rates", question) in asked:
            messages += as_one_source(world, ("rates", question), question, ranges)
            if world.below(("rates", question, "conflict"), conflict):
                messages += [Message(next(iter(ranges)), side) for side in (True, False)]
        if shares and ("facts", question) in asked:
            self.seen.add("facts as one source")
            ranges = as_stated(shares, self._grounding.atoms(question))
            messages += as_one_source(world, ("facts", question), question, ranges)
        return frozenset(messages)

    def _applying(self, rules, net, world):
        """Yields (instance, what it reads, whether any is in the net, the premises that are)."""
        for instance, read in rules:
            is_so = self.reader(read, world)
            inner = {question for question, view in read.items() if view in net}
            needs = tuple(
                premise
                for premise in (instance.premises if inner else ())
                if inner & self._questions([premise])
            )
            if holds([premise for premise in instance.premises if premise not in needs], is_so):
                self.seen.update(map(_kind_of_premise, instance.premises))
                if not any(holds(exception, is_so) for exception in instance.exceptions):
                    yield instance, read, bool(inner), needs
                else:
                    self.seen.add("several exceptions" if instance.exceptions[1:] else "exception")


def _kind_of_premise(premise):
    kind = premise.form.name if hasattr(premise, "form") else type(premise).__name__
    return f"premise: {kind.lower()}"
