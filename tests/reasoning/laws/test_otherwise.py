"""`otherwise` holds where no fact settles its conclusion and every rule for it is ruled out."""

from itertools import product
from math import prod
from random import Random
from typing import NamedTuple

import pytest

from kbedit.language.syntax.diagnostics import KBError
from kbedit.language.syntax.statements import Subject
from kbedit.language.syntax.terms import Literal
from kbedit.reasoning.reasoner import Reasoner
from tests.oracle.checks import atom, parse

INPUTS, TERMS = ["a", "b", "c", "d"], ["p", "q", "r", "s"]
DECLARATIONS = [*(f"input {name}(?x)" for name in INPUTS), "input size(?x, number)"]
DECLARATIONS += (f"term {name}(?x)" for name in TERMS)


def reasoner(text):
    return Reasoner([*parse(text), Subject("X")])


def ranges(text, *atoms):
    """Return the ranges, on which the two chainers must agree."""
    found = [tuple(reasoner(text).belief(atom(each)).range) for each in atoms]
    for each, forward in zip(atoms, found, strict=True):
        assert reasoner(text).ask(Literal(atom(each)))[0].belief.range == pytest.approx(forward)
    assert not [each for each in reasoner(text).problems() if each.severity == "error"]
    return [pytest.approx(each, abs=1e-4) for each in found]


class Line(NamedTuple):
    """A fact, a rule or an `otherwise`, which speaks with some chance."""

    kind: str
    head: tuple[str, bool]
    chance: float
    premises: tuple = ()  # each is some options, and an option is a literal or a least size
    exception: tuple[str, bool] | None = None

    def __str__(self):
        numbers = (n // 2 for n in range(9))

        def show(part):
            if isinstance(part, int):
                return f"(size(?x, ?s{next(numbers)}) & ?s{next(numbers)} >= {part})"
            return f"{'' if part[1] else 'not '}{part[0]}(?x)"

        strength = "" if self.chance == 1 else f" [{self.chance}, 1]"
        premises = " & ".join(f"({' | '.join(map(show, each))})" for each in self.premises)
        unless = f" unless {show(self.exception)}" if self.exception else ""
        return {
            "fact": show(self.head).replace("?x", "X"),
            "otherwise": f"otherwise {show(self.head)}",
            "rule": f"{premises} -> {show(self.head)}{unless}",
        }[self.kind] + strength


def random_base(random):
    """All the facts and rules for one atom take the same side, so that none conflict."""
    lines = []

    def chance():
        return random.choice([1, 1, 1, 0.6])

    for name in INPUTS:
        if random.random() < 0.7:
            lines.append(Line("fact", (name, random.random() < 0.5), chance()))
    for place, name in enumerate(TERMS):
        head, beneath = (name, random.random() < 0.8), [*INPUTS, *TERMS[:place] * 2]

        def literal(beneath=beneath):
            return random.choice(beneath), random.random() < 0.75

        def premise():
            options = [literal() for _ in range(random.choice([1, 1, 2]))]
            return (*options, *[random.randint(1, 5)] * (random.random() < 0.2))

        for _ in range(random.randint(0, 2)):
            premises = tuple(premise() for _ in range(random.randint(1, 2)))
            exception = literal() if random.random() < 0.25 else None
            lines.append(Line("rule", head, chance(), premises, exception))
        if random.random() < 0.2:
            lines.append(Line("fact", head, chance()))
        if random.random() < 0.6:
            lines.append(Line("otherwise", (name, random.random() < 0.25), chance()))
    return list(dict.fromkeys(lines)), random.choice([None, 2, 4])


class World:
    """The definition, read out for one choice of the lines that speak."""

    def __init__(self, lines, size, speaking):
        self.lines, self.size, self.values = lines, size, {}
        for name in (*INPUTS, *TERMS):
            own = [line for line in lines if line.head[0] == name and line in speaking]
            said = [line for line in own if line.kind != "otherwise" and self.applies(line)]
            if not any(line.kind == "fact" for line in said):
                said += [line for line in own if line.kind == "otherwise" and self.is_due(line)]
            self.values[name] = said[0].head[1] if said else None

    def holds(self, part):
        if isinstance(part, int):
            return self.size is not None and self.size >= part
        return self.values[part[0]] == part[1]

    def applies(self, line):
        is_excepted = line.exception and self.holds(line.exception)
        return not is_excepted and all(any(map(self.holds, each)) for each in line.premises)

    def cannot_hold(self, part):
        if isinstance(part, int):
            return self.size is not None and self.size < part
        name, side = part
        if self.values[name] is not None or name in INPUTS:
            return self.values[name] == (not side)
        own = (line for line in self.lines if line.head[0] == name and line.kind != "fact")
        return all(self.is_out(line) for line in own if line.chance < 1 or line.head == part)

    def is_out(self, line):
        if line.exception and self.holds(line.exception):
            return True
        return any(all(map(self.cannot_hold, each)) for each in line.premises)

    def is_due(self, last):
        rules = (r for r in self.lines if r.kind == "rule" and r.head[0] == last.head[0])
        return all(
            self.is_out(r) or (r.head, r.chance, last.chance) == (last.head, 1, 1) for r in rules
        )


def by_brute_force(lines, size):
    found = {name: [0.0, 1.0] for name in TERMS}
    doubtful = [line for line in lines if line.chance < 1]
    for outcome in product([True, False], repeat=len(doubtful)):
        speaking, weight = set(lines), 1.0
        for line, speaks in zip(doubtful, outcome, strict=True):
            weight *= line.chance if speaks else 1 - line.chance
            speaking -= set() if speaks else {line}
        for name, value in World(lines, size, speaking).values.items():
            if name in TERMS and value is not None:
                found[name][not value] += weight if value else -weight
    return found


def statements(lines, size):
    sizes = [f"size(X, {size})"] * (size is not None)
    return parse([*DECLARATIONS, "set combine = dempster", *map(str, lines), *sizes])


@pytest.mark.parametrize("combine", ["classes", "dempster"])
@pytest.mark.sweep
def test_random_policies_match_brute_force_in_both_chainers_and_under_edits(combine):
    edited, before, mattered = Reasoner([Subject("X")]), [], 0
    for seed in range(50):
        lines, size = random_base(Random(seed))
        if combine == "classes":  # a reason that another rule overrides is beyond `World`
            lines = [line._replace(chance=1) if line.kind == "rule" else line for line in lines]
        now = [s for s in statements(lines, size) if combine == "dempster" or "set" not in str(s)]
        fresh = Reasoner([*now, Subject("X")])
        edited.update([s for s in before if s not in now], [s for s in now if s not in before])
        before, expected = list(dict.fromkeys(now)), by_brute_force(lines, size)
        mattered += expected != by_brute_force([n for n in lines if n.kind != "otherwise"], size)
        for name, truth in expected.items():
            goal = atom(f"{name}(X)")
            asked = Reasoner([*now, Subject("X")]).ask(Literal(goal))[0].belief
            for found in fresh.belief(goal), edited.belief(goal), asked:
                assert found.range == pytest.approx(truth), (seed, name, *map(str, now))
    assert mattered > 25


def test_once_it_holds_no_further_answer_can_make_a_rule_apply():
    """This needs no definition of ruling out. Exceptions are left out, as they presume."""
    checked = 0
    for seed in range(150):
        lines, size = random_base(Random(seed))
        lines = [line._replace(chance=1, exception=None) for line in lines]
        lines = [line for line in lines if line.head[0] != "s" or line.kind == "rule"]
        lines = [line._replace(head=("s", True)) if line.head[0] == "s" else line for line in lines]
        lines.append(Line("otherwise", ("s", False), 1))
        if Reasoner([*statements(lines, size), Subject("X")]).belief(atom("s(X)")).high > 0:
            continue
        checked += 1
        asked = [name for name in INPUTS if all(line.head[0] != name for line in lines)]
        for later, *sides in product([size] if size else [0, 9], *[[True, False]] * len(asked)):
            answers = [Line("fact", each, 1) for each in zip(asked, sides, strict=True)]
            every = [*lines, *answers]
            assert World(every, later, set(every)).values["s"] is False, seed
    assert checked > 40


POLICY = "late(?c) -> owed(?c)\notherwise not owed(?c)\nnot late(X)\n"


@pytest.mark.parametrize(
    ("more", "expected"),
    [
        ("", (0, 0)),
        ("owed(X)", (1, 1)),
        ("owed(X) [0.7, 1]", (0.7, 0.7)),
        ("owed(X) [0.2, 0.6]", (0.2, 0.2)),
        ("base owed(?c) 30 of 100", (0, 0)),
        ("base owed(?c) 30 of 100\nowed(X) [0.7, 1]", (0.7, 0.7)),
        ("storm(?c) -> not owed(?c)", (0, 0)),
        ("storm(?c) -> not owed(?c) [0.9, 1]", (0, 1)),
        ("promised(?c) & not owed(?c) -> false", (0, 0)),
        ("promised(?c) & not owed(?c) -> false\npromised(X)", (1, 1)),
        ("promised(?c) & not owed(?c) -> false\npromised(X) [0.7, 1]", (0.7, 0.7)),
        ("x(?c) & y(?c) -> false\nnot y(?c) & not owed(?c) -> false\nx(X)", (1, 1)),
        ("lost(?c) -> owed(?c) | resent(?c)\nlost(X)", (0, 1)),
        ("lost(?c) -> owed(?c) | resent(?c)\nlost(X)\nresent(X)", (0, 0)),
        ("input late(?c)\nvip(?c) -> owed(?c)", (0, 1)),
        ("term vip(?c)\nvip(Y)\nvip(?c) -> owed(?c)", (0, 0)),
        ("lost(?c) -> owed(Y)", (0, 0)),
        ("lost(Y) -> owed(X)", (0, 1)),
        ("claim(?c, ?item) -> owed(?c)", (0, 1)),
        ("owed(?c) -> due(?c)\ndue(?c) -> owed(?c)", (0, 1)),
        ("u(?c) -> v(?c)\nv(?c) -> u(?c)\nv(?c) -> owed(?c)", (0, 1)),
        ("base lost(?c) [0.1, 0.2]\ngoal lost(?c)\nlost(?c) -> owed(?c)", (0.1, 0.2)),
    ],
)
def test_what_it_waits_for_and_yields_to(more, expected):
    assert ranges(POLICY + more, "owed(X)") == [expected]


REFUND = """
input price(?c, number)
goal refund(?c, number)
late(?c) & price(?c, ?p) -> refund(?c, ?p)
otherwise refund(?c, 0)
"""


@pytest.mark.parametrize(
    ("more", "expected"),
    [
        ("input late(?c)", (0, 1)),
        ("input late(?c)\nlate(X)\nprice(X, 5)", (0, 0)),
        ("input late(?c)\nnot late(X) [0.6, 1]", (0.6, 1)),
        ("not late(X)\nrefund(X, 5)", (0, 0)),
        ("not late(X)\nrefund(X, 5) [0.7, 1]", (0.3, 0.3)),
        ("not late(X)\nnot refund(X, 5)", (1, 1)),
        ("not late(X)\nnot refund(X, 0)", (0, 0)),
        ("not late(X)\ninput vip(?c)\nvip(?c) -> not refund(?c, 5)", (1, 1)),
        ("not late(X)\nvip(?c) & refund(?c, 0) -> false\nvip(X)", (0, 0)),
        ("not late(X)\nvip(?c) & refund(?c, 0) -> false\nvip(X) [0.7, 1]", (0.3, 0.3)),
    ],
)
def test_an_attribute_waits_for_the_rules_for_every_value(more, expected):
    assert ranges(REFUND + more, "refund(X, 0)") == [expected]


def test_a_premise_lapses_through_a_reading_and_for_want_of_any_value():
    text = """
    input boss(?c, {Al, Bo})
    input signed(?b)
    input late(?c)
    term fee(?c, number)
    signed(?b) -> approves(?b)
    late(?c) -> fee(?c, 5)
    boss(?c, ?b) & approves(?b) -> paid(?c)
    fee(?c, ?f) & ?f > 1 -> paid(?c)
    otherwise not paid(?c)
    boss(X, Al)
    not late(X)
    """
    assert ranges(text + "not signed(Bo)", "paid(X)") == [(0, 1)]
    assert ranges(text + "not signed(Al)", "paid(X)") == [(0, 0)]
    assert ranges(text + "not signed(Al)\nfee(X, 3)", "paid(X)") == [(1, 1)]


def test_a_test_of_a_score_is_ruled_out_once_the_score_cannot_reach_it():
    text = """score risk(?p) {
      1: a(?p)
      1: b(?p)
    }
    risk(?p) >= 2 -> admit(?p)
    otherwise not admit(?p)
    """
    assert ranges(text + "a(X)", "admit(X)") == [(0, 1)]
    assert ranges(text + "not a(X)", "admit(X)") == [(0, 0)]


def test_it_is_a_row_of_a_stated_sign():
    text = "base flu(?p) [0.1]\nflu(?p) -> fever(?p) [0.9]\notherwise fever(?p) [0.05]\n"
    assert ranges(text, "fever(X)") == [(0.135, 0.135)]
    assert ranges(text + "fever(X)", "flu(X)") == [(0.09 / 0.135,) * 2]
    assert ranges(text + "fever(Y)", "flu(Y)") == [(0.09 / 0.135,) * 2]


CAUSES = "flu(?p) -> fever(?p) [0.8]\ncold(?p) -> fever(?p) [0.4]\notherwise fever(?p) [0.1]\n"


def test_with_no_base_rate_its_rate_is_the_reference_but_never_stands_for_one():
    odds = 4 * (2 / 3) / (1 / 9)
    both = "set signs = independent\nflu(X)\ncold(X)\n"
    assert ranges(CAUSES + both, "fever(X)") == [(odds / (1 + odds),) * 2]
    assert ranges(CAUSES + "flu(X)", "fever(X)") == [(0.8, 0.8)]
    assert ranges(CAUSES + "not flu(X)", "fever(X)") == [(0, 1)]
    assert ranges(CAUSES + "not flu(X)\nnot cold(X)", "fever(X)") == [(0.1, 0.1)]
    vague = "a(?p) -> ill(?p) 1 of 2\nb(?p) -> ill(?p) 1 of 2\notherwise ill(?p) [0.4]\na(X)\nb(X)"
    assert ranges(vague, "ill(X)") == [(0.0945, 0.9055)]


def test_it_overrides_a_base_rate_and_what_is_left_of_one():
    text = """
    base ill(?p) 250 of 1000
    fever(?p) -> ill(?p) 200 of 303
    otherwise ill(?p) [0.01]
    not fever(X)
    """
    assert ranges(text, "ill(X)") == [(0.01, 0.01)]


def test_a_sign_with_twelve_causes_is_solved_exactly():
    """This is a noisy-or with no leak, so a cause's posterior has a closed form."""
    lines = ["otherwise not alarm", "alarm", "armed", "set signs = independent"]
    for n in range(12):
        lines += [f"base c{n} [0.1]", f"c{n} & armed -> alarm"]
    assert ranges("\n".join(lines), "c0") == [(0.1 / (1 - 0.9**12),) * 2]
    assert not reasoner("\n".join(lines)).problems()


def test_random_signs_with_an_otherwise_row_give_the_posterior_of_the_joint_table():
    for seed in range(25):
        random = Random(seed)
        priors = [random.randint(5, 60) / 100 for _ in range(3)]
        states = list(product([True, False], repeat=3))
        rows = {state: random.randint(5, 95) / 100 for state in random.sample(states, 3)}
        leak = random.randint(1, 30) / 100
        lines = [f"base c{n}(?p) [{prior}]" for n, prior in enumerate(priors)]
        for state, rate in rows.items():
            premises = (f"{'' if side else 'not '}c{n}(?p)" for n, side in enumerate(state))
            lines.append(f"{' & '.join(premises)} -> sign(?p) [{rate}]")
        lines += [f"otherwise sign(?p) [{leak}]", "sign(X)"]
        joint = {
            state: rows.get(state, leak)
            * prod(p if side else 1 - p for p, side in zip(priors, state, strict=True))
            for state in states
        }
        truth = sum(p for state, p in joint.items() if state[0]) / sum(joint.values())
        assert ranges("\n".join(lines), "c0(X)") == [(truth, truth)], lines


@pytest.mark.parametrize(
    ("rules", "reason"),
    [
        ("claim(?c, ?item) -> owed(?c)", "could always turn out to hold of another ?item"),
        ("a(?c) -> b(?c)\nb(?c) -> a(?c)\nb(?c) -> owed(?c)", "as on a loop"),
        ("claim(?c, ?item) & open(?c) -> owed(?c)", None),
        ("claim(?c, ?item) -> owed(?c) unless void(?c)", None),
        ("input size(?c, number)\nsize(?c, ?s) & ?s > 2 -> owed(?c)", None),
        ("a(?c) -> b(?c)\nb(?c) -> owed(?c)", None),
    ],
)
def test_a_rule_that_nothing_could_rule_out_is_warned_of(rules, reason):
    found = reasoner(f"{rules}\notherwise not owed(?c)").static_problems()
    assert [(each.severity, reason in each.cause) for each in found] == [("warning", True)] * bool(
        reason
    )


def test_it_is_read_back_as_written_and_stays_usable_as_a_name():
    for text in "otherwise not owed(?c)", "rest: otherwise fever(?p) 5 of 100":
        [statement] = parse([text])
        assert (str(statement), statement.is_otherwise, statement.is_base_rate) == (
            text,
            True,
            False,
        )
    for text in "otherwise", "otherwise(X) [0.5, 1]", "otherwise -> p", "otherwise: not otherwise":
        assert not any(getattr(each, "is_otherwise", False) for each in parse([text]))
    assert [str(each) for each in parse(["otherwise overrides p"])] == ["otherwise overrides p"]
    with pytest.raises(KBError, match="one conclusion and no premises"):
        parse(["otherwise p unless q"])
