"""The answers of one case so far. It is a value: each answer gives a new one."""

from collections.abc import Collection
from dataclasses import dataclass, replace
from itertools import count

from kbedit.conditions.unification import match
from kbedit.consulting.answers import PERHAPS, denials, finding_for, means_none
from kbedit.explain.questions.questionnaire import (
    Finding,
    Questionnaire,
    has_value,
)
from kbedit.language.syntax.model_statements import Observation
from kbedit.language.syntax.statements import Case, Fact, Statement, Subject
from kbedit.language.syntax.terms import HAS_VALUE, Atom, Constant, Form, show_term
from kbedit.workspace.cases import OpenCase, subject_of

NOT_KNOWN = "not known"


@dataclass(frozen=True)
class Consultation:
    name: str
    subject: Constant
    findings: tuple[Finding, ...] = ()
    skipped: tuple[Atom, ...] = ()  # topics that nobody can answer, and so are not asked again
    denied: tuple[Atom, ...] = ()  # topics that ask for a name, and were answered "no"
    ignores_cutoffs: bool = False  # the user has chosen to go on past c1 and c2

    @classmethod
    def of(cls, case: Case) -> "Consultation":
        findings = (each for each in case.statements if isinstance(each, Fact | Observation))
        return cls(case.name, subject_of(case), tuple(findings))

    @classmethod
    def of_open(cls, case: OpenCase) -> "Consultation":
        subject = next(each.individual for each in case.statements if isinstance(each, Subject))
        findings = (each for each in case.statements if isinstance(each, Fact | Observation))
        return cls(case.kept.name if case.kept else str(subject), subject, tuple(findings))

    @classmethod
    def new(cls, taken: Collection[str]) -> "Consultation":
        name = next(name for n in count(1) if (name := f"Case{n}") not in taken)
        return cls(name, name)

    @property
    def statements(self) -> tuple[Statement, ...]:
        return Subject(self.subject), *self.findings

    @property
    def individuals(self) -> list[Constant]:
        """The subject, and then any others whom the answers are about."""
        atoms = (each.atom for each in self.findings if isinstance(each, Fact))
        names = (first for atom in atoms for first in atom.args[:1] if isinstance(first, str))
        return list(dict.fromkeys([self.subject, *names]))

    def opened(self) -> OpenCase:
        title = f"Reasoning on case {show_term(self.name)}, which is not kept."
        return OpenCase(title, self.statements, is_consulted=True)

    def answered(self, questionnaire: Questionnaire, topic: Atom, value: object) -> "Consultation":
        """Put the answer in the old one's place, or with None take that back. Raises ValueError."""
        if means_none(questionnaire, topic, value):
            return self._denying(questionnaire, topic)
        if value is None and topic in (*self.skipped, *self.denied):
            return self._reopened(questionnaire, topic)
        if value is None:
            return self._with(questionnaire, topic, [])
        new = finding_for(questionnaire, topic, value)
        atom, form = new.literal
        # Where several values may hold, each is a topic of its own, and the others stay.
        own = questionnaire.topic_of(atom) if has_value(topic) else topic
        if not (self.skipped or self.denied):
            return self._with(questionnaire, own, [new])
        skipped = tuple(each for each in self.skipped if each not in (topic, own))
        denied = (each for each in self.denied if form is not Form.TRUE or not _fits(each, atom))
        return replace(self._with(questionnaire, own, [new]), skipped=skipped, denied=tuple(denied))

    def skipping(self, questionnaire: Questionnaire, topic: Atom) -> "Consultation":
        cleared = self._reopened(questionnaire, topic)
        return replace(cleared, skipped=(*cleared.skipped, topic))

    def going_on(self) -> "Consultation":
        """Return the same answers, in an interview that no cutoff ends."""
        return replace(self, ignores_cutoffs=True)

    def called(self, name: str) -> "Consultation":
        """Return the same answers under another name, which the subject takes too."""

        def atom(old: Atom) -> Atom:
            is_about = old.predicate != HAS_VALUE and old.args[:1] == (self.subject,)
            return Atom(old.predicate, (name, *old.args[1:])) if is_about else old

        findings = (
            f._replace(atom=atom(f.atom)) if isinstance(f, Fact) else f for f in self.findings
        )
        skipped, denied = tuple(map(atom, self.skipped)), tuple(map(atom, self.denied))
        return Consultation(name, name, tuple(findings), skipped, denied, self.ignores_cutoffs)

    def answers(self, questionnaire: Questionnaire) -> dict[Atom, str]:
        """Each topic that has been answered or skipped, and the answer in words."""
        said: dict[Atom, list[str]] = {}
        for finding in self.findings:
            topic = questionnaire.topic_of(finding.literal.atom)
            said.setdefault(topic, []).append(_in_words(finding, topic))
        given = {topic: ", ".join(words) for topic, words in said.items()}
        named = [each.literal.atom for each in self.findings if each.literal.form is Form.TRUE]
        denied = {t: "no other" if any(_fits(t, a) for a in named) else "no" for t in self.denied}
        return dict.fromkeys(self.skipped, NOT_KNOWN) | given | denied

    def closed(self, questionnaire: Questionnaire) -> set[Atom]:
        """What is not to be asked. Ruling one value out leaves the question open."""
        literals = (finding.literal for finding in self.findings)
        topics = ((questionnaire.topic_of(atom), form) for atom, form in literals)
        answered = (topic for topic, form in topics if form is Form.TRUE or not has_value(topic))
        return {*answered, *self.skipped, *self.denied}

    def denies(self, topic: Atom) -> bool:
        """Whether a "no" to a wider question has answered this one."""
        return any(_fits(each, topic) for each in self.denied)

    def _with(
        self, questionnaire: Questionnaire, topic: Atom, new: list[Finding]
    ) -> "Consultation":
        old = [n for n, each in enumerate(self.findings) if _is_on(topic, each, questionnaire)]
        findings = [each for n, each in enumerate(self.findings) if n not in old]
        place = old[0] if old else len(findings)
        findings[place:place] = new
        return replace(self, findings=tuple(findings))

    def _reopened(self, questionnaire: Questionnaire, topic: Atom) -> "Consultation":
        """Take back the answer. Names already given, where there may be several, are not it."""
        if questionnaire.asks_for_a_name(topic):
            stated = denials(questionnaire, topic) if topic in self.denied else []
            findings = tuple(each for each in self.findings if each not in stated)
        else:
            findings = self._with(questionnaire, topic, []).findings
        skipped = tuple(each for each in self.skipped if each != topic)
        denied = tuple(each for each in self.denied if each != topic)
        return replace(self, findings=findings, skipped=skipped, denied=denied)

    def _denying(self, questionnaire: Questionnaire, topic: Atom) -> "Consultation":
        cleared = self._reopened(questionnaire, topic)
        given = {each.literal.atom for each in cleared.findings}
        new = (each for each in denials(questionnaire, topic) if each.literal.atom not in given)
        return replace(cleared, findings=(*cleared.findings, *new), denied=(*cleared.denied, topic))


def _fits(topic: Atom, atom: Atom) -> bool:
    return match(topic, atom) is not None


def _is_on(topic: Atom, finding: Finding, questionnaire: Questionnaire) -> bool:
    if isinstance(finding, Fact) and finding.atom.predicate not in (topic.predicate, HAS_VALUE):
        return False
    atom = finding.literal.atom
    if has_value(topic):
        return _fits(topic, atom)
    return topic in (atom, questionnaire.topic_of(atom))


def _in_words(finding: Finding, topic: Atom) -> str:
    atom, form = finding.literal
    strength = finding.strength if isinstance(finding, Fact) else None
    doubt = "" if not strength else "perhaps" if strength == (PERHAPS, None) else str(strength)
    if atom != topic:
        return f"{form.value}{atom.args[-1]} {doubt}".strip()
    return f"{form.value}{doubt}" if doubt else "yes" if form is Form.TRUE else "no"


def checked_name(name: str) -> str:
    """For a case. Raises ValueError."""
    if not (name := name.strip()) or not name.isprintable():
        raise ValueError("a case needs a name, on one line")
    return name
