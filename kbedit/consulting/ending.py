"""How an interview ends: where the cutoffs stop it, and what it offers for an unknown goal."""

from kbedit.belief.ranges import ROUNDING_SLACK, UNKNOWN
from kbedit.consulting.view import Goal
from kbedit.explain.questions.questionnaire import Questionnaire
from kbedit.explain.questions.ranking import Question, Ranked
from kbedit.explain.wording import per_cent
from kbedit.language.syntax.settings import Settings
from kbedit.language.syntax.statements import Rule
from kbedit.language.syntax.terms import Form, Literal, signature


def is_past_c2(goal: Goal, settings: Settings) -> bool:
    """Whether its tag, or its best value's, exceeds c2."""
    is_judged = bool(goal.best) or not goal.is_attribute
    return is_judged and goal.belief.tag(settings.tag) > settings.c2 + ROUNDING_SLACK


def is_under_c1(question: Question, ranked: Ranked, c1: float) -> bool:
    """Whether no answer to it could move either end of a goal's range by c1.

    A question that leads to others, or that needs others to move some goal, is never left out.
    """
    relevance, topic = ranked.relevance, question.topic
    moves = [
        (atom, abs(end - old))
        for outcome in question.outcomes
        for atom, belief in outcome.beliefs.items()
        for end, old in zip(belief.range, ranked.now.get(atom, UNKNOWN).range, strict=True)
    ]
    if not moves or any(move >= c1 - ROUNDING_SLACK for _, move in moves):
        return False
    if topic in relevance.notes.leading or any(topic in e for e in relevance.waiting().values()):
        return False
    moved = {signature(atom) for atom, _ in moves}
    is_judged = moved.issuperset(map(signature, relevance.goals_moved_by(topic)))
    return is_judged or topic not in relevance.partners


def stopping_words(cutoff: str, settings: Settings) -> str:
    if cutoff == "c1":
        return f"Stopped by c1: no one answer could move a result by {per_cent(settings.c1)}."
    return (
        f"Stopped by c2: each result that could still move has its {settings.tag} "
        f"above {per_cent(settings.c2)}."
    )


def otherwise_for(questionnaire: Questionnaire, goal: Goal) -> Rule | None:
    """Return the line that would decide a goal which no rule has, if it is plain what that is."""
    families = questionnaire.families.get(signature(goal.topic), {})
    is_unknown = all(each.belief == UNKNOWN for each in goal.results)
    has_default = any(not each.premises or each.is_otherwise for each in families)
    if has_default or goal.proviso.text or not (is_unknown and families):
        return None
    predicate = questionnaire.vocabulary.described(goal.topic)
    if len(predicate.subjects) > 1:
        return None
    if not goal.is_attribute:
        is_refused = all(each.forms == {Form.FALSE} for each in families)
        atom = predicate.atom(*predicate.subjects, *goal.topic.args[len(predicate.subjects) :])
        return Rule(
            (), (Literal(atom, Form.TRUE if is_refused else Form.FALSE),), is_otherwise=True
        )
    concluded = {rule.conclusions[0].atom.args[-1] for own in families.values() for rule in own}
    spare = [each for each in predicate.values if each not in concluded]
    if predicate.kind == "number" and predicate.domain and predicate.domain.allows(0):
        spare = [0]
    if len(spare) != 1:
        return None
    return Rule((), (Literal(predicate.atom(*predicate.subjects, *spare)),), is_otherwise=True)
