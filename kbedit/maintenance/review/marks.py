"""What reasoning and Review add to a conclusion's grids: rests, gaps, clashes and what applies."""

from collections.abc import Iterable, Sequence

from kbedit.belief.rates import Rate
from kbedit.explain.analysis.rate_tables import about_its_subjects
from kbedit.explain.wording import capital
from kbedit.language.syntax.conditions import negate
from kbedit.language.syntax.statements import UNTRIED, Counts, Rule, Statement, Strength
from kbedit.language.syntax.substitution import substitute_atom
from kbedit.language.syntax.terms import Atom, Term, Variable, signature
from kbedit.language.vocabulary.predicates import Predicate
from kbedit.maintenance.logic.theory import Theory
from kbedit.maintenance.review.contradictions import contradictions
from kbedit.maintenance.review.findings import Finding
from kbedit.maintenance.review.gaps import gaps
from kbedit.maintenance.review.rates import impossible_rates
from kbedit.maintenance.review.regions import Regions
from kbedit.reasoning.logic.forms import chance
from kbedit.reasoning.reasoner import Reasoner
from kbedit.walks import reachable
from kbedit.workspace.grids.grid import Marks


def findings_about(
    rules: Sequence[Rule], statements: Sequence[Statement], reasoner: Reasoner
) -> list[Finding]:
    """Run only the checks that a grid shows, on these rules and the rules that they rest on."""
    theory = Theory(statements, reasoner)
    heads = {signature(each.atom) for rule in rules for each in rule.conclusions}
    read = set(reachable(heads, lambda key: theory.vocabulary.usage.uses[key].reads))
    apart = {r for r in theory.rules if read.isdisjoint(signature(c.atom) for c in r.conclusions)}
    others = set(theory.rules).difference(rules)
    return [
        *contradictions(theory, apart, []),
        *gaps(theory, others, Regions(theory, None), [], open_ends=True),
        *impossible_rates(theory, others),
    ]


def marks_for(
    predicate: Predicate,
    rules: Sequence[Rule],
    reasoner: Reasoner,
    findings: Iterable[Finding],
    subjects: Sequence[Term] | None = None,
) -> Marks:
    """Return the marks on a conclusion's rules. What applies is for the `subjects`, if given."""
    marks, own = Marks(), {rule for rule in rules if not rule.strength.is_rate}
    for finding in findings:
        if finding.kind in ("contradiction", "impossible rates"):
            marks.clashes |= dict.fromkeys(finding.rules, f"{capital(finding.message)}.")
        elif (
            finding.kind == "gap"
            and finding.row
            and not finding.score
            and own.issuperset(finding.rules)
        ):
            tests = tuple(part for test in finding.row for part in test.conditions)
            head = finding.rules[0].conclusions[0]
            marks.missing.append(about_its_subjects(tests, head, predicate))
    lines: dict[Statement | None, Rule] = {rule: rule for rule in rules}
    for rest, remainder, _ in reasoner.rests(_atom_of(predicate, predicate.subjects)):
        counts = remainder.counts and Counts(*map(round, remainder.counts))
        strength = Strength(counts=counts) if counts else UNTRIED
        lines[rest] = Rule(rest.premises, rest.conclusions, strength=strength)
        marks.rests[lines[rest]] = Rate(remainder.range, counts)
    if subjects is not None and len(subjects) == len(predicate.subjects):
        _add_what_applies(marks, reasoner, _atom_of(predicate, subjects), lines)
    return marks


def _atom_of(predicate: Predicate, subjects: Sequence[Term]) -> Atom:
    return predicate.atom(*subjects, *[Variable("its value")] * predicate.has_value)


def _add_what_applies(
    marks: Marks, reasoner: Reasoner, pattern: Atom, lines: dict[Statement | None, Rule]
) -> None:
    if scored := reasoner.score(pattern):
        options = zip(scored.statement.criteria, scored.criteria, strict=True)
        marks.applying.update(criterion for criterion, option in options if option.met > 0.5)
        return
    supports = (
        each for atom in reasoner.matching(pattern) for each in reasoner.trace(atom).supports
    )
    marks.applying.update(
        lines[s.statement] for s in supports if s.applies > 0.5 and s.statement in lines
    )
    for rule in (each for each in lines.values() if each.premises):
        sign, cause = rule.conclusions[0], rule.premises[0]
        if sign.atom.predicate != pattern.predicate:  # so it runs from cause to sign
            atom = substitute_atom(
                sign.atom, dict(zip(cause.variables(), pattern.args, strict=False))
            )
            belief = reasoner.belief(atom)
            # A value that is not the one found says nothing more, but an absent sign does.
            is_absent = (
                len(sign.variables()) == len(atom.args) and chance(negate(sign).form, belief) == 1
            )
            if is_absent or chance(sign.form, belief) == 1:
                marks.applying.add(rule)
                marks.absent.update([rule] * is_absent)
