"""Facts and rules with their ranges worked out, each repeated statement kept once."""

from collections import Counter
from dataclasses import dataclass, replace
from itertools import permutations
from math import inf, sqrt
from re import findall, sub
from statistics import NormalDist

from kbedit.language.syntax.statements import Fact, Rule, Setting, Trial
from kbedit.language.syntax.terms import Atom, Literal

DEFAULTS = {"g": 0.05, "method": "gaussian", "combine": "classes"}


@dataclass(eq=False)
class Claim:
    """A fact is a rule with no premises. The range is for the conclusion as written."""

    rule: Rule
    is_fact: bool
    kind: str  # certain, counted or stated
    low: float
    high: float
    counts: tuple  # successes, trials, and the weight of what was expected before them
    is_two_sided: bool  # trials alone, or a written range with evidence on both sides
    by_classes: bool
    origin: object = None  # of a class that nobody wrote

    @property
    def is_clause(self):
        """Alternatives and constraints."""
        return len(self.rule.conclusions) != 1

    @property
    def is_plain_rule(self):
        return not self.is_fact and not self.is_clause

    @property
    def is_rate(self):
        return self.by_classes and self.is_plain_rule and self.is_two_sided


def settings_of(statements):
    return DEFAULTS | {s.key: s.value for s in statements if isinstance(s, Setting)}


def claims_of(statements):
    settings = settings_of(statements)
    logged = Counter((s.name, s.success) for s in statements if isinstance(s, Trial))
    claims = {}
    for statement in statements:
        if not isinstance(statement, Fact | Rule):
            continue
        is_fact = isinstance(statement, Fact)
        rule = statement
        if is_fact:
            rule = Rule((), (statement.literal,), (), statement.strength, statement.name)
        stated, counts = rule.strength
        successes, trials = counts or (0, 0)
        successes += logged[rule.name, True]
        trials += logged[rule.name, True] + logged[rule.name, False]
        if stated is None and counts is None:
            stated = (1.0, 1.0)
        kind = "counted" if stated is None else "stated"
        if stated in ((0, 0), (1, 1)):
            kind = "certain"
        low, high = _range(stated, successes, trials, settings)
        counts = successes, trials, _z_squared(settings) if settings["g"] else inf
        two_sided = stated is None or (stated[0] > 0 and stated[1] < 1)
        by_classes = settings["combine"] == "classes"
        claim = Claim(rule, is_fact, kind, low, high, counts, two_sided, by_classes)
        claims[_wording(rule), is_fact] = claim
    return list(claims.values())


def _wording(rule):
    """The same text whatever the order of premises and the names of variables."""
    rest = str(replace(rule, premises=(Literal(Atom("premises")),)))
    return min(
        _with_numbered_variables(f"{' & '.join(map(str, premises))} {rest}")
        for premises in permutations(rule.premises)
    )


def _with_numbered_variables(text):
    variables = findall(r"\?\w+", text)
    return sub(r"\?\w+", lambda match: f"?{variables.index(match[0])}", text)


def _range(stated, successes, trials, settings):
    g = settings["g"]
    if stated and (trials == 0 or g == 0 or stated[0] == stated[1]):
        return stated
    if trials == 0 or g == 0:
        return 0.0, 1.0
    z_squared = _z_squared(settings)
    if stated and stated != (0, 1):
        # Vieta's formulas on equation (1), rather than the paper's equation (4).
        low, high = stated
        for_, against = sqrt(low * high), sqrt((1 - low) * (1 - high))
        earlier_trials = z_squared / (1 / (for_ + against) ** 2 - 1)
        successes += earlier_trials * (for_ / (for_ + against))
        trials += earlier_trials
    return wilson(successes, trials, z_squared)


def _z_squared(settings):
    g = settings["g"]
    return NormalDist().inv_cdf(1 - g / 2) ** 2 if settings["method"] == "gaussian" else 1 / g


def wilson(successes, trials, z_squared):
    """The score interval as statistics textbooks write it."""
    rate = successes / trials
    centre = (successes + z_squared / 2) / (trials + z_squared)
    half = sqrt(z_squared * (trials * rate * (1 - rate) + z_squared / 4)) / (trials + z_squared)
    return (0.0 if rate == 0 else centre - half), (1.0 if rate == 1 else centre + half)
