"""The web page. Its forms carry the whole case from step to step, so the server keeps nothing."""

import base64
import datetime
import hashlib
import re
from dataclasses import dataclass, field
from urllib.parse import parse_qsl

from kbedit.belief.advice import YES
from kbedit.consulting.adviser import BadAnswer, with_help
from kbedit.consulting.answers import takes_names, what_is_wanted
from kbedit.consulting.view import CaseView
from kbedit.explain.questions.ranking import Question, question_on
from kbedit.explain.wording import capital, per_cent_range
from kbedit.language.syntax.declarations import Numbers
from kbedit.maintenance.report.report import template_environment
from kbedit.serving.base import TooMuchWork, Version
from kbedit.serving.log import CASE_ID, CaseLog, new_case_id
from kbedit.serving.recording import record
from kbedit.tables.reading import numerals

_SCRIPT = "const b = document.getElementById('print'); b.hidden = false; b.onclick = () => print()"
_SCRIPT_HASH = base64.b64encode(hashlib.sha256(_SCRIPT.encode()).digest()).decode()
CONTENT_POLICY = (
    f"default-src 'none'; style-src 'unsafe-inline'; script-src 'sha256-{_SCRIPT_HASH}'; "
    "img-src data:; form-action 'self'; frame-ancestors 'none'; base-uri 'none'"
)
_MOST_FIELDS = 1_000
_ANSWER = "answer:"  # before an input's name, in the name of a hidden field

_templates = template_environment(__package__ or "")
_templates.globals |= {"script": _SCRIPT, "per_cent_range": per_cent_range, "capital": capital}


@dataclass
class Step:
    """A case, as the button that was pressed leaves it."""

    case_id: str = field(default_factory=new_case_id)
    answers: dict[str, str] = field(default_factory=dict)  # empty where nobody knows
    goes_on: bool = False  # past the cutoffs
    is_recorded: bool = False  # so a change of answer corrects the log at once
    action: str = "start"
    name: str = ""  # of the input that the action is about
    earlier: dict[str, str] = field(default_factory=dict)  # the answers before the action

    @classmethod
    def of(cls, form: bytes) -> "Step":
        """Raises ValueError if the page cannot have sent it."""
        fields = dict(parse_qsl(form.decode(), True, True, max_num_fields=_MOST_FIELDS))
        if not re.fullmatch(CASE_ID, case_id := fields.get("case_id", "")):
            raise ValueError("it has no case_id")
        earlier = {k.removeprefix(_ANSWER): v for k, v in fields.items() if k.startswith(_ANSWER)}
        action = "ask" if "ask" in fields else fields.get("do", "answer")
        name, answers = fields.get("ask", fields.get("name", "")), earlier.copy()
        if action == "answer" and not fields.get("value", "").strip():
            action = "ask"
        elif action in ("answer", "skip"):
            answers[name] = fields["value"] if action == "answer" else ""
        elif action == "remove":
            answers.pop(name, None)
        elif action == "back" and answers:
            answers.popitem()
        goes_on = "goes_on" in fields or action == "go on"
        return cls(case_id, answers, goes_on, "recorded" in fields, action, name, earlier)

    def hidden_fields(self) -> dict[str, str]:
        flags = {"goes_on": self.goes_on, "recorded": self.is_recorded}
        answers = {_ANSWER + name: said for name, said in self.answers.items()}
        return {"case_id": self.case_id} | {k: "yes" for k, on in flags.items() if on} | answers


def page(version: Version, step: Step, log: CaseLog | None, home: str) -> str:
    """Return the page for this step, after logging the case if that has finished it."""
    typed = step.answers.get(step.name, "")
    if step.action == "answer":
        step.answers[step.name] = _with_a_decimal_point(version, step.name, typed)
    view, error, notices = _view(version, step)
    asked = _question(version, view, step.name if error or step.action == "ask" else None)
    is_closed = False  # its row has an outcome
    is_change = step.action in ("answer", "skip", "remove") and not error
    is_due = step.action == "record" or (is_change and (step.is_recorded or not view.questions))
    if log and is_due and view.consultation.findings:
        if not step.is_recorded:
            # The browser's Back may lead to a second case, which must not replace the first.
            step.case_id = new_case_id(f"{step.case_id} {sorted(step.answers.items())}")
        step.is_recorded = True
        is_closed = not record(log, step.case_id, version, view)
    # Of a goal that may have several values at once, only those that are advised stand out.
    aside = [g for g in view.goals if g.name != g.topic.predicate and g.advice != YES]
    aside = [goal for goal in aside if not goal.is_attribute]
    return _templates.get_template("adviser.html").render(
        source=version.source,
        step=step,
        view=view,
        goals=[goal for goal in view.goals if goal not in aside],
        aside=[goal for goal in aside if goal.belief.low],
        asked=asked,
        box=asked and _box(version, asked),
        typed=typed if asked and asked.name == step.name else "",
        error=error,
        notices=[*notices, *view.warnings],
        has_log=log is not None,
        is_closed=is_closed,
        home=home,
        today=datetime.date.today(),
    )


def _view(version: Version, step: Step) -> tuple[CaseView, str, list[str]]:
    """Take back any answer that is refused. Return also why the new one was, and why any others."""
    error, notices = "", []
    while True:
        is_new = step.action == "answer" and not error
        # The new answer goes last, so that a clash with an earlier one is laid at its door.
        names = sorted(step.answers, key=lambda name: is_new and name == step.name)
        try:
            view = version.view({name: step.answers[name] or None for name in names}, step.goes_on)
        except TooMuchWork as refused:
            if not is_new:
                raise
            error, step.answers = str(refused), step.earlier
        except BadAnswer as refused:
            cause = str(refused).removesuffix(".")
            if is_new and refused.name == step.name:
                if version.questionnaire.vocabulary.named(step.name):
                    cause = re.sub(f"^{re.escape(step.name)} ", "the answer ", cause)
                error, step.answers = f"{capital(cause)}.", step.earlier
            else:
                notices.append(f"An earlier answer no longer fits, and was taken back: {cause}.")
                del step.answers[refused.name]
                step.earlier.pop(refused.name, None)
        else:
            return view, error, notices


def _question(version: Version, view: CaseView, name: str | None) -> Question | None:
    """Return the question of that name, be it open or answered, or else the best."""
    questionnaire, notes = version.questionnaire, version.source.notes
    subject = view.consultation.subject
    again = (
        with_help(question_on(questionnaire, each.topic, subject), questionnaire, notes)
        for each in view.answers
    )
    named = (each for each in (*view.questions, *again) if each.name == name)
    return next(named, next(iter(view.questions), None))


def _box(version: Version, asked: Question) -> dict[str, str] | None:
    """Return how the box for typing the answer is set up, if the question needs one."""
    questionnaire = version.questionnaire
    if asked.kind == "date":
        return {"type": "date", "keys": "text", "hint": ""}
    if asked.kind == "number":
        domain = questionnaire.vocabulary.described(asked.topic).domain
        numbers = domain if isinstance(domain, Numbers) else Numbers()
        # A phone's number pad has no minus sign, and a number box silently reads 1,5 as 15.
        keys = "decimal" if numbers.limits and numbers.limits[0] >= 0 else "text"
        return {"type": "text", "keys": keys, "hint": capital(numbers.in_words())}
    if takes_names(questionnaire, asked.topic):
        hint = "Or another" if asked.values else what_is_wanted(questionnaire, asked.topic)
        return {"type": "text", "keys": "text", "hint": capital(hint)}
    return None


def _with_a_decimal_point(version: Version, name: str, typed: str) -> str:
    """In many countries, a phone's number pad has a comma and no point."""
    predicate = version.questionnaire.vocabulary.named(name)
    numbers = set(numerals.readings(typed.strip()).values())
    is_clear = predicate and predicate.kind == "number" and len(numbers) == 1
    return str(numbers.pop()) if is_clear else typed
