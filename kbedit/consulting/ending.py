"""How an interview ends: where the cutoffs stop it, and what it offers for an unknown goal."""

from collections.abc import Mapping

from kbedit.belief.ranges import FALSE, ROUNDING_SLACK, TRUE, UNKNOWN
from kbedit.consulting.view import CaseView, Goal
from kbedit.explain.questions.questionnaire import Questionnaire, RuleFamily
from kbedit.explain.questions.ranking import Question, Ranked
from kbedit.explain.wording import per_cent
from kbedit.language.syntax.declarations import Numbers
from kbedit.language.syntax.settings import Settings
from kbedit.language.syntax.statements import Rule
from kbedit.language.syntax.terms import Form, Literal, signature
from kbedit.language.vocabulary.predicates import Predicate


def is_past_c2(goal: Goal, settings: Settings) -> bool:
    """Whether its tag, or its best value's, exceeds c2.

    What is certain only until an exception is asked about exceeds any c2, and so is exempt.
    """
    is_judged = (bool(goal.best) or not goal.is_attribute) and goal.belief not in (TRUE, FALSE)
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


def offers_for(questionnaire: Questionnaire, view: CaseView) -> list[Rule]:
    """Return an `otherwise` for each goal left unknown, where it is plain what that should say."""
    known = {signature(each.atom) for each in view.results if each.belief != UNKNOWN}
    found = []
    for predicate in questionnaire.goals:
        key = signature(questionnaire.pattern(predicate, ""))
        families = questionnaire.families.get(key, {})
        is_lacking = families and key not in known and all(each.premises for each in families)
        if is_lacking and (default := _default(predicate, families)):
            found.append(Rule((), (default,), is_otherwise=True))
    return found


def offer_words(offer: Rule) -> str:
    return f"To decide it whenever no rule applies, add: {offer}"


def _default(predicate: Predicate, families: Mapping[RuleFamily, list[Rule]]) -> Literal | None:
    """Return the opposite of what the rules conclude, zero, or the one value that none names."""
    if len(predicate.subjects) > 1 or predicate.has_value != predicate.is_attribute:
        return None
    if not predicate.has_value:
        is_denied = all(each.forms == {Form.FALSE} for each in families)
        return Literal(predicate.atom(*predicate.subjects), Form.TRUE if is_denied else Form.FALSE)
    named = {rule.conclusions[0].atom.args[-1] for own in families.values() for rule in own}
    spare = [each for each in predicate.values if each not in named]
    if isinstance(predicate.domain, Numbers) and predicate.domain.allows(0):
        spare = [0]
    return Literal(predicate.atom(*predicate.subjects, *spare)) if len(spare) == 1 else None
