"""Signs that are weighed wrongly: those counted at another prevalence, and near copies."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Sequence
from itertools import combinations

from kbedit.belief.trials import range_from_trials
from kbedit.explain.wording import short_range
from kbedit.language.syntax.conditions import atoms_in, negate
from kbedit.language.syntax.statements import Counts, Rule, Statement, Strength
from kbedit.language.syntax.substitution import substitute
from kbedit.language.syntax.terms import Form, Literal, any_atom, signature
from kbedit.maintenance.logic.theory import Theory
from kbedit.maintenance.review.findings import Finding, names
from kbedit.maintenance.review.rates import Rate, Splitter, rate_of
from kbedit.tables.cases import CaseTable, Column
from kbedit.tables.counting.background import stated_column

_NEARLY_ALWAYS = 0.9
_FEWEST_TO_TELL = 10  # rows in which the cause alone would misjudge a sign


def other_prevalences(theory: Theory, dead: Collection[Rule]) -> Iterator[Finding]:
    """Yield a finding for each sign whose counts add up to another rate than the base rate."""
    rates = [own for rule in theory.rules if rule not in dead and (own := rate_of(theory, rule))]
    bases = {rate.atom: rate for rate in rates if rate.rule.is_base_rate}
    rated = {signature(c.atom) for r in theory.rules if theory.is_rate(r) for c in r.conclusions}
    by_sign: defaultdict[object, defaultdict[object, list[Rate]]] = defaultdict(
        lambda: defaultdict(list)
    )
    for rate in rates:
        # Where the premise has a rate of its own, it is a cause, and its trials may be any number.
        is_sign = rated.isdisjoint(map(signature, atoms_in(rate.rule.premises)))
        if is_sign and len(rate.box) == 1 and rate.rule.strength.is_counted:
            by_sign[signature(rate.atom), *rate.box][rate.atom].append(rate)
    for by_value in by_sign.values():
        theory.tick()
        tables = [
            sorted(Splitter().partition({}, own) or (), key=own.index) for own in by_value.values()
        ]
        for parts in filter(None, tables):
            base = bases.get(parts[0].atom)
            if base and (cause := _disagreement(theory, base, parts)):
                replaced = tuple(rate.rule for own in by_value.values() for rate in own)
                is_whole = len(replaced) == len(parts) * len(tables) == sum(map(len, tables))
                turned = _turned_round(theory, tables) if is_whole else ()
                remedy = "; rates from cause to sign would carry over to this prevalence"
                rules = (base.rule, *replaced)
                yield Finding("other prevalence", rules, cause + remedy, turned_round=turned)
                break


def _counts(theory: Theory, rate: Rate) -> Counts:
    """Return its trials, with the successes those of the atom itself."""
    successes, trials = theory.reasoner.standing(rate.rule).counts
    is_denied = rate.rule.conclusions[0].form is Form.FALSE
    return Counts(trials - successes if is_denied else successes, trials)


def _disagreement(theory: Theory, base: Rate, parts: list[Rate]) -> str | None:
    settings = theory.reasoner.settings
    total = Counts(*map(sum, zip(*(_counts(theory, each) for each in parts), strict=True)))
    seen = range_from_trials(*total, settings.g, settings.method)
    if seen.low <= base.range.high and base.range.low <= seen.high:
        return None
    atom, rules = base.rule.conclusions[0].atom, names(each.rule for each in parts)
    written = short_range(base.range)
    return f"{rules} were counted where {atom} held in {total}, but its base rate is {written}"


def _turned_round(theory: Theory, tables: list[list[Rate]]) -> tuple[Rule, ...]:
    """Return the same counts from cause to sign, or nothing if no rule could conclude the sign.

    `tables` has for each value of the cause a rate in each class of the sign.
    """
    named = {name for pair in theory.overrides for name in pair}
    subjects = tables[0][0].rule.conclusions[0].atom.variables()
    columns: dict[Literal, dict[Literal, Counts]] = defaultdict(dict)
    for rate in (rate for parts in tables for rate in parts):
        rule, head = rate.rule, Literal(rate.rule.conclusions[0].atom)
        is_logged = theory.reasoner.standing(rule).counts != rule.strength.counts
        sign, *others = rule.premises
        if others or is_logged or rule.name in named or not isinstance(sign, Literal):
            return ()
        if sign.form not in (Form.TRUE, Form.FALSE) or {*sign.variables()} != {*head.variables()}:
            return ()
        renaming = dict(zip(head.variables(), subjects, strict=True))
        columns[substitute(sign, renaming)][substitute(head, renaming)] = _counts(theory, rate)
    causes = list(next(iter(columns.values())))
    if any(
        len({c.trials for c in own.values()}) > 1 or [*own] != causes for own in columns.values()
    ):
        return ()
    rows: dict[tuple[Literal, ...], dict[Literal, int]] = {
        (c,): {sign: own[c].successes for sign, own in columns.items()} for c in causes
    }
    left = {
        sign: own[causes[0]].trials - sum(counts.successes for counts in own.values())
        for sign, own in columns.items()
    }
    if min(left.values()) < 0:
        return ()
    return tuple(
        Rule(premises, (sign,), strength=Strength(counts=Counts(count, sum(row.values()))))
        for premises, row in [*rows.items(), (tuple(map(negate, causes)), left)]
        for sign, count in row.items()
        if any(row.values()) and (sign.form is Form.TRUE or negate(sign) not in row)
    )


def alike_signs(
    theory: Theory, statements: Sequence[Statement], table: CaseTable
) -> Iterator[Finding]:
    """Yield a finding for each two signs of the same causes that nearly always agree."""
    rates = defaultdict(list)
    for rule in theory.rules:
        if rule.premises and len(rule.conclusions) == 1 and theory.is_rate(rule):
            rates[signature(rule.conclusions[0].atom)].append(rule)
    siblings: defaultdict[frozenset[str], list[tuple[Column, Rule]]] = defaultdict(list)
    for head, rules in rates.items():
        atom = any_atom(*head)
        progress = theory.reasoner.progress
        if column := table.column_of(atom) or stated_column(statements, table, atom, progress):
            causes = frozenset(a.predicate for rule in rules for a in atoms_in(rule.premises))
            siblings[causes].append((column, rules[0]))
    for causes, signs in siblings.items():
        known = [column.cells for column in table.columns if column.name in causes]
        states = list(zip(*known, strict=True)) if known else [()] * len(table)
        for (first, rule), (second, other) in combinations(signs, 2):
            theory.tick()
            if agreement := _agreement(first, second, states):
                message = (
                    f"{first.name} and {second.name} go together in {agreement} rows, more than "
                    "their causes explain; they count as two signs, so keep one or join them"
                )
                yield Finding("alike signs", (rule, other), message)


def _agreement(first: Column, second: Column, causes: Sequence[object]) -> Counts | None:
    """Return how often each tells the other, if nearly always and far better than the causes do."""
    rows = Counter(zip(first.cells, second.cells, causes, strict=True))
    rows = Counter({key: count for key, count in rows.items() if None not in key[:2]})

    def misjudged(guessed: int, *given: int) -> int:
        groups: defaultdict[object, Counter[object]] = defaultdict(Counter)
        for key, count in rows.items():
            groups[tuple(key[place] for place in given)][key[guessed]] += count
        return rows.total() - sum(max(each.values()) for each in groups.values())

    agreeing = rows.total() - max(misjudged(0, 1), misjudged(1, 0))
    if agreeing < _NEARLY_ALWAYS * rows.total():
        return None
    for own, other in (0, 1), (1, 0):
        if misjudged(own, 2) < max(2 * misjudged(own, other, 2), _FEWEST_TO_TELL):
            return None
    return Counts(agreeing, rows.total())
