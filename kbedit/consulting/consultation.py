"""The answers of one case so far. It is a value: each answer gives a new one."""

from collections.abc import Collection
from dataclasses import dataclass, replace
from itertools import count

from kbedit.consulting.answers import PERHAPS, finding_for
from kbedit.explain.questions.questionnaire import (
    VALUE,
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

    @classmethod
    def of(cls, case: Case) -> "Consultation":
        findings = (each for each in case.statements if isinstance(each, Fact | Observation))
        return cls(case.name, subject_of(case), tuple(findings))

    @classmethod
    def new(cls, taken: Collection[str]) -> "Consultation":
        name = next(name for n in count(1) if (name := f"Case{n}") not in taken)
        return cls(name, name)

    @property
    def statements(self) -> tuple[Statement, ...]:
        return Subject(self.subject), *self.findings

    def opened(self) -> OpenCase:
        title = f"Reasoning on case {show_term(self.name)}, which is not kept."
        return OpenCase(title, self.statements, is_consulted=True)

    def differs_from(self, kept: Case | None) -> bool:
        return set(self.findings) != set(Consultation.of(kept).findings if kept else ())

    def answered(self, questionnaire: Questionnaire, topic: Atom, value: object) -> "Consultation":
        """None takes the answer back. A new one takes the old one's place. Raises ValueError."""
        new = [] if value is None else [finding_for(questionnaire, topic, value)]
        if new and has_value(topic):  # an undeclared choice keeps its other values
            topic = questionnaire.topic_of(new[0].literal.atom)
        old = [n for n, each in enumerate(self.findings) if _is_on(topic, each, questionnaire)]
        findings = [each for n, each in enumerate(self.findings) if n not in old]
        place = old[0] if old else len(findings)
        findings[place:place] = new
        skipped = tuple(each for each in self.skipped if each != topic)
        return replace(self, findings=tuple(findings), skipped=skipped)

    def skipping(self, questionnaire: Questionnaire, topic: Atom) -> "Consultation":
        cleared = self.answered(questionnaire, topic, None)
        return replace(cleared, skipped=(*cleared.skipped, topic))

    def renamed(self, name: str) -> "Consultation":
        """The subject is renamed with it."""

        def atom(old: Atom) -> Atom:
            is_about = old.predicate != HAS_VALUE and old.args[:1] == (self.subject,)
            return Atom(old.predicate, (name, *old.args[1:])) if is_about else old

        findings = (
            f._replace(atom=atom(f.atom)) if isinstance(f, Fact) else f for f in self.findings
        )
        return Consultation(name, name, tuple(findings), tuple(map(atom, self.skipped)))

    def answers(self, questionnaire: Questionnaire) -> dict[Atom, str]:
        """Each topic that has been answered or skipped, and the answer in words."""
        said: dict[Atom, list[str]] = {}
        for finding in self.findings:
            topic = questionnaire.topic_of(finding.literal.atom)
            said.setdefault(topic, []).append(_in_words(finding, topic))
        skipped = dict.fromkeys(self.skipped, NOT_KNOWN)
        return skipped | {topic: ", ".join(words) for topic, words in said.items()}

    def closed(self, questionnaire: Questionnaire) -> set[Atom]:
        """What is not to be asked. Ruling one value out leaves the question open."""
        literals = (finding.literal for finding in self.findings)
        topics = ((questionnaire.topic_of(atom), form) for atom, form in literals)
        return {t for t, form in topics if form is Form.TRUE or not has_value(t)} | {*self.skipped}


def _is_on(topic: Atom, finding: Finding, questionnaire: Questionnaire) -> bool:
    atom = finding.literal.atom
    if has_value(topic):
        return bool(atom.args) and atom.with_value(VALUE) == topic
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
