"""Laws 1 and 2: evidence flows back from sign to cause, and ranges hold the true posterior."""

from itertools import product
from math import prod
from random import Random

import numpy as np
import pytest

import kbedit
from kbedit.belief.ranges import Range
from kbedit.language.syntax.statements import Fact, Strength
from kbedit.language.syntax.terms import Atom, Literal
from kbedit.reasoning.reasoner import Reasoner
from tests.oracle.checks import parse
from tests.oracle.worlds import Worlds
from tests.reasoning.laws.networks import SUBJECT, AsRules, random_network

TEST = """
base cancer(?p) [0.01]
cancer(?p) -> positive(?p) [0.8]
not cancer(?p) -> positive(?p) [0.096]
"""
AFTER_A_POSITIVE_TEST = 0.008 / (0.008 + 0.99 * 0.096)


def exactly(chance):
    return pytest.approx((chance, chance), abs=1e-9)


def causes(kb):
    return [each.cause for each in kb.diagnostics()]


@pytest.mark.parametrize("seed", range(25))
def test_precise_rules_give_the_posterior_of_their_network(seed):
    rules, random = AsRules(random_network(seed)), np.random.default_rng(seed)
    reasoner = rules.reasoner()
    for _ in range(4):  # each case is an edit of the last
        evidence = rules.random_evidence(random, 4)
        reasoner.open_case(rules.case(evidence))
        for atom, truth in rules.posteriors(evidence).items():
            assert reasoner.belief(atom).range == exactly(truth), (atom, evidence)
            assert reasoner.belief(atom).status == "exact"
    for atom, truth in rules.posteriors(evidence).items():
        assert reasoner.ask(Literal(atom))[0].belief.range == exactly(truth), (atom, evidence)


@pytest.mark.parametrize("budget", [50_000, 0], ids=["exact", "sampled"])
def test_a_rule_that_reads_two_variables_sees_them_jointly(budget):
    for seed in range(12):
        rules, random = AsRules(random_network(seed)), np.random.default_rng(seed)
        evidence = rules.random_evidence(random, 3)
        first, second = [name for name in rules.names if name not in evidence][-2:]
        both = f"{rules.literal(first, 0)} & {rules.literal(second, 1)} -> both(?p)"
        statements = parse([*rules.lines(), both, "set signs = independent"])
        reasoner = Reasoner(statements, case=rules.case(evidence), budget=budget)
        truth = rules.posteriors(evidence)[rules.atom(first, 0)]
        truth *= rules.inference(evidence | {first: 0}).posterior(second).toarray()[1]
        found = reasoner.belief(Atom("both", (SUBJECT,)))
        assert found.low == pytest.approx(truth, abs=1e-9 + 4.5 * found.error), seed


@pytest.mark.parametrize("seed", range(10))
def test_uncertain_signs_mix_the_answers_in_their_shares(seed):
    rules, random = AsRules(random_network(seed, most_values=2)), Random(seed)
    leaves = [n for n in rules.names if rules.parents(n) and not rules.network.children(n)][:3]
    shares = {name: (c := random.uniform(0, 0.6), random.uniform(0, 1 - c)) for name in leaves}
    facts = [
        Fact(rules.atom(n, 0), True, Strength(Range(c, 1 - d))) for n, (c, d) in shares.items()
    ]
    reasoner = rules.reasoner()
    reasoner.open_case([*rules.case({}), *parse(map(str, facts))])
    mixed = {rules.atom(name, 0): 0.0 for name in rules.names if name not in leaves}
    for answers in product(range(3), repeat=len(leaves)):
        given = dict(zip(leaves, answers, strict=True))
        share = prod((*shares[name], 1 - sum(shares[name]))[a] for name, a in given.items())
        truths = rules.posteriors({name: answer for name, answer in given.items() if answer < 2})
        mixed = {atom: total + share * truths[atom] for atom, total in mixed.items()}
    for atom, truth in mixed.items():
        assert reasoner.belief(atom).range == exactly(truth)


@pytest.mark.parametrize("rows", [200, 2000])
def test_counted_ranges_hold_the_true_posterior_nine_times_in_ten(rows):
    held, widths = [], []
    for seed in range(25):
        rules, random = AsRules(random_network(seed)), np.random.default_rng(seed)
        reasoner = rules.reasoner(rules.sample(rows, random))
        for _ in range(4):
            evidence = rules.random_evidence(random, 3)
            reasoner.open_case(rules.case(evidence))
            for atom, truth in rules.posteriors(evidence).items():
                low, high = reasoner.belief(atom).range
                held.append(low <= truth <= high)
                widths.append(high - low)
    assert np.mean(held) >= 0.9
    assert np.median(widths) < 3.5 / rows**0.5  # about twice what one count of all the rows gives


@pytest.mark.parametrize("seed", range(15))
def test_written_ranges_bound_every_network_that_they_allow(seed):
    random = Random(seed)

    def span():
        return sorted(round(random.uniform(0.05, 0.95), 2) for _ in range(2))

    prior, *rows = spans = [span() for _ in range(5)]
    lines = ["a -> b {}", "not a -> b {}", "b -> c {}", "not b -> c {}"]
    kb = kbedit.loads("\n".join([f"base a {prior}", *map(str.format, lines, rows), "c"]))
    posteriors = []
    for a, b1, b0, c1, c0 in product(*spans):
        yes, no = a * (b1 * c1 + (1 - b1) * c0), (1 - a) * (b0 * c1 + (1 - b0) * c0)
        posteriors.append(yes / (yes + no))
    low, high = kb.belief("a").range
    assert (low, high) == pytest.approx((min(posteriors), max(posteriors)), abs=1e-9)


@pytest.mark.parametrize("seed", range(30))
def test_evidence_that_a_network_shares_with_other_rules_counts_once(seed):
    """With precise rates and no sign stated, listing the worlds gives the truth."""
    random = Random(seed)

    def p():
        return round(random.uniform(0.1, 0.9), 2)

    lines = [f"storm [{p()}, 1]", f"storm -> wind [{p()}, 1]", f"tide [{p()}]"]
    for head, first, second in ("flood", "storm", "tide"), ("damage", "flood", "wind"):
        lines += [f"base {head} [{p()}]", f"{first} & {second} -> {head} [{p()}]"]
    for head in "claim", "alarm", "delay":
        premises = random.sample(["storm", "wind", "not tide", "flood", "not damage", "damage"], 2)
        lines.append(f"{' & '.join(premises)} -> {head} [{p()}, 1]")
    reasoner = Reasoner(parse(lines))
    for atom, verdict in Worlds(parse(lines)).verdicts.items():
        assert reasoner.belief(atom).range == pytest.approx(verdict[:2]), (atom, lines)


def test_many_alike_individuals_are_each_explained_and_read_jointly():
    people = "".join(f"positive(P{number})\n" for number in range(5))
    kb = kbedit.loads(
        TEST + "cancer(?p) -> thin(?p) [0.5]\nnot cancer(?p) -> thin(?p) [0.1]\n" + people
    )
    kb.tell("cancer(?p) & thin(?p) -> both(?p)")
    for number in range(5):
        assert kb.belief(f"both(P{number})").low == pytest.approx(AFTER_A_POSITIVE_TEST / 2)
        [sign] = kb.reasoner.trace(Atom("cancer", (f"P{number}",))).network.signs
        assert sign.rates == pytest.approx((0.8, 0.096))
        assert sign.likelihood_ratio == pytest.approx(0.8 / 0.096)


def test_a_declared_goal_is_never_a_sign():
    kb = kbedit.loads(TEST + "goal positive(?p)\ncase Ann {\npositive(Ann)\n}")
    assert kb.case("Ann").belief("cancer(Ann)").range == exactly(0.01)


def test_nothing_flows_back_under_dempster():
    kb = kbedit.loads(TEST + "positive(Ann)\nset combine = dempster")
    assert kb.belief("cancer(Ann)").range == (0, 1)
    kb.set(combine="classes")
    assert kb.belief("cancer(Ann)").range == exactly(AFTER_A_POSITIVE_TEST)


def test_a_lone_row_moves_nothing_and_the_missing_line_is_offered():
    kb = kbedit.loads("base cancer(?p) [0.01]\ncancer(?p) -> positive(?p) 8 of 10\npositive(Ann)")
    assert kb.belief("cancer(Ann)").range == exactly(0.01)
    [warning] = kb.diagnostics()
    assert warning.fixes[0].replacement.endswith("not cancer(?p) -> positive(?p) 0 of 0")


def test_a_state_with_no_row_keeps_its_chance():
    kb = kbedit.loads(
        "term x({a, b, c})\nbase x(a) [0.2]\nbase x(b) [0.3]\nbase x(c) [0.5]\n"
        "x(a) -> s [0.9]\nx(b) -> s [0.1]\ns"
    )
    assert kb.belief("x(c)").range == exactly(0.5)
    assert kb.belief("x(a)").range == exactly(0.5 * 0.18 / 0.21)


def test_a_value_that_is_ruled_out_flows_back():
    kb = kbedit.loads(
        "term s({a, b, c})\nbase x [0.5]\nx -> s(a) [0.6]\nx -> s(b) [0.3]\nx -> s(c) [0.1]\n"
        "not x -> s(a) [0.2]\nnot x -> s(b) [0.2]\nnot x -> s(c) [0.6]\nnot s(a)"
    )
    assert kb.belief("x").range == exactly(0.4 / 1.2)
    assert kb.belief("s(b)").range == exactly(0.5 / 1.2)


def test_a_two_sided_fact_is_a_prior_in_place_of_the_rows():
    kb = kbedit.loads(TEST + "cancer(Ann) [0.5]\npositive(Ann)")
    assert kb.belief("cancer(Ann)").range == exactly(0.8 / 0.896)


def test_an_uncertain_fact_about_a_sign_keeps_its_range():
    kb = kbedit.loads(TEST + "positive(Ann) [0.8, 1]")
    assert kb.belief("positive(Ann)").range == (0.8, 1)
    assert kb.belief("cancer(Ann)").range == exactly(0.8 * AFTER_A_POSITIVE_TEST + 0.2 * 0.01)


PAIR = """
base flu(?p) [0.1]
flu(?p) -> fever(?p) [0.9]
not flu(?p) -> fever(?p) [0.1]
fever(?p) -> flu(?p) [0.5]
"""


def test_a_pair_with_rules_both_ways_counts_once():
    kb = kbedit.loads(PAIR + "fever(Ann)\nflu(Bo)")
    assert kb.belief("flu(Ann)").range == exactly(0.5)
    assert kb.belief("fever(Bo)").range == exactly(0.9)
    assert causes(kb) == []


def test_the_other_half_of_a_pair_does_not_stop_a_sign():
    kb = kbedit.loads(PAIR + "flu(?p) -> test(?p) [0.9]\nnot flu(?p) -> test(?p) [0.1]\ntest(Ann)")
    assert kb.belief("flu(Ann)").range == exactly(0.5)
    assert kb.belief("fever(Ann)").range == exactly(0.5)


def test_nothing_flows_back_round_a_longer_loop_and_a_warning_says_so():
    kb = kbedit.loads("base a [0.1]\na -> b [0.9]\nnot a -> b [0.2]\nb -> c [0.9]\nc -> a [0.4]\nc")
    assert kb.belief("a").range == exactly(0.4)
    assert any("cannot flow back to b" in cause for cause in causes(kb))


def test_signs_that_nothing_could_give_are_a_contradiction():
    kb = kbedit.loads(
        "term x({a, b})\nbase x(a) [0.5]\nx(a) -> s [0.5]\nx(b) -> s [0] unless z\n"
        "x(b) -> t [0.5]\nx(a) -> t [0] unless z\ns\nt".replace("[0] unless z", "unless z [0]")
    )
    assert kb.belief("x(a)").status == "contradiction"
    assert any("nothing could give `s` and `t`" in cause for cause in causes(kb))


def test_a_sign_with_too_many_causes_is_refused_by_its_cause():
    lines = [f"base c{n} [0.1]\nc{n} -> s [0.{n % 8 + 1}]" for n in range(14)]
    with pytest.raises(kbedit.KBError, match="more than 4,096 states"):
        kbedit.loads("\n".join([*lines, "base s [0.05]", "s"]))


def test_hundreds_of_signs_do_not_underflow():
    lines = [f"d -> s{n} [0.001]\nnot d -> s{n} [0.00101]\ns{n}" for n in range(300)]
    kb = kbedit.loads("\n".join(["base d [0.5]", "set signs = independent", *lines]))
    assert kb.belief("d").range == exactly(1 / (1 + 1.01**300))


def test_comparing_names_states_no_sign():
    kb = kbedit.loads(
        "base virus [0.1]\nvirus -> ill(Ann) [0.9]\nnot virus -> ill(Ann) [0.1]\n"
        "met(?x, ?y) & met(?x, ?z) & ?y != ?z -> ill(?x)\nmet(Ann, Bo)\nmet(Ann, Cy)"
    )
    assert kb.belief("virus").range == exactly(0.1)


def test_a_lone_certain_rule_rules_out_the_states_that_it_covers():
    kb = kbedit.loads("base a [0.3]\nbase b [0.4]\na & b -> c\nnot c")
    assert kb.belief("a").range == exactly(0.3 * 0.6 / (1 - 0.3 * 0.4))
    assert causes(kb) == []


def test_a_base_rate_reaches_whoever_a_relation_leads_to_from_a_sign():
    kb = kbedit.loads(
        """
        base carrier(?p) [0.5]
        mother(?m, ?c) & carrier(?m) -> carrier(?c) [0.5]
        mother(?m, ?c) & not carrier(?m) -> not carrier(?c)
        carrier(?p) -> raised(?p) [0.8]
        not carrier(?p) -> raised(?p) [0.1]
        mother(Mum, Ann)
        mother(Mum, Bea)
        raised(Ann)
        """
    )
    assert kb.belief("carrier(Mum)").range == exactly(0.45 / 0.55)
    assert kb.belief("carrier(Bea)").range == exactly(0.45 / 0.55 / 2)


def test_rates_that_meet_only_in_impossible_states_need_no_reference():
    kb = kbedit.loads(
        "base a [0.1]\nbase b [0.3]\nscore k {\n1: a\n1: b\n}\n"
        "k >= 2 -> s [0.9]\nk < 2 -> s [0.1]\ns"
    )
    assert kb.belief("b").range == exactly(0.3 * 0.18 / (0.03 * 0.9 + 0.97 * 0.1))
    assert causes(kb) == []


def test_a_sign_whose_otherwise_still_waits_spans_what_the_answers_could_give():
    def posterior(without):
        return 0.27 / (0.27 + 0.7 * without)

    lines = ["input cold", "base flu [0.3]", "flu -> fever [0.9]", "fever"]
    reasoner = Reasoner(parse(lines))
    edits = [
        ([], ["cold -> fever [0.8]"], (0.3, 0.3)),
        ([], ["otherwise fever [0.1]"], (0.3, posterior(0.1))),
        (["otherwise fever [0.1]"], ["otherwise fever [0.2]"], (0.3, posterior(0.2))),
        (["cold -> fever [0.8]"], ["cold -> fever [0.95]"], (posterior(0.95), posterior(0.2))),
        (["otherwise fever [0.2]"], [], (0.3, 0.3)),
        ([], ["otherwise not fever"], (posterior(0.95), 1)),
        ([], ["not cold"], (1, 1)),
    ]
    for removed, added, expected in edits:
        reasoner.update(parse(removed), parse(added))
        assert reasoner.belief(Atom("flu", ())).range == pytest.approx(expected), added
        assert reasoner.ask(Literal(Atom("flu", ())))[0].belief.range == pytest.approx(expected)


@pytest.mark.parametrize("seed", range(40))
def test_signs_flow_back_to_causes_that_constraints_tie(seed):
    random, names = Random(seed), "abcd"

    def chance():
        return round(random.uniform(0.1, 0.9), 2)

    def written(literals):
        return " & ".join("not " * (not value) + name for name, value in literals)

    priors, rows = {name: chance() for name in names}, {n: (chance(), chance()) for n in names[:3]}
    lines = ["set signs = independent", *(f"base {n} [{p}]" for n, p in priors.items())]
    for name, (without, with_it) in rows.items():
        lines += [f"not {name} -> s{name} [{without}]", f"{name} -> s{name} [{with_it}]"]
    forbidden = {}
    for size in (2, 2, 3)[: random.randint(1, 3)]:
        literals = tuple((n, random.random() < 0.7) for n in sorted(random.sample(names, size)))
        forbidden[literals] = random.choice([1, 1, chance()])
    lines += [f"{written(each)} -> false [{sure}, 1]" for each, sure in forbidden.items()]
    reasoner = Reasoner(parse(lines))
    for _ in range(3):
        seen = {name: random.random() < 0.5 for name in random.sample(names[:3], 2)}
        known = {name: random.random() < 0.5 for name in random.sample(names, random.randint(0, 1))}
        facts = [*(("s" + name, value) for name, value in seen.items()), *known.items()]
        reasoner.open_case(parse([written([fact]) for fact in facts]))
        joint = {}
        for values in product([False, True], repeat=len(names)):
            world = dict(zip(names, values, strict=True))
            weight = prod(priors[n] if world[n] else 1 - priors[n] for n in names)
            weight *= prod(abs(rows[n][world[n]] - (not value)) for n, value in seen.items())
            broken = (s for each, s in forbidden.items() if all(world[n] == v for n, v in each))
            joint[values] = weight * prod(1 - s for s in broken) * (known.items() <= world.items())
        for place, name in enumerate(names):
            truth = sum(w for values, w in joint.items() if values[place]) / sum(joint.values())
            atom = Atom(name, ())
            assert reasoner.belief(atom).range == exactly(truth), (name, lines, facts)
            assert reasoner.ask(Literal(atom))[0].belief.range == exactly(truth)


SIGN_OF_A = "base a [0.3]\na -> s [0.9]\nnot a -> s [0.1]\n"


@pytest.mark.parametrize(
    ("lines", "odds"),
    [
        ("a & b -> false\ns", 0.27 / 0.07),
        ("a & b -> false\nb [0.8, 1]\ns", 0.27 * 0.2 / 0.07),
        ("term x({p, q})\nbase x(p) [0.2]\na & x(p) -> false\ns", 0.27 * 0.8 / 0.07),
        ("base b [0.4]\nk\nk -> a | b\ns", 0.27 / (0.07 * 0.4)),
        ("s & t -> false\nt", 0.03 / 0.63),
        ("goal s\ns & t -> false\nt", 0.3 / 0.7),
    ],
)
def test_a_clause_of_any_kind_lets_evidence_through(lines, odds):
    kb = kbedit.loads(SIGN_OF_A + lines)
    assert kb.belief("a").range == exactly(odds / (1 + odds))
    assert causes(kb) == []


def test_a_choice_of_conclusions_says_nothing_of_its_premise():
    kb = kbedit.loads(SIGN_OF_A + "base b [0.4]\nbase k [0.5]\nk -> a | b\ns")
    chance_of_a = 0.3 / 0.58
    with_k = chance_of_a * 0.9 + (1 - chance_of_a) * 0.1
    assert kb.belief("k").range == exactly(with_k / (with_k + 0.34))


def test_a_broken_constraint_is_still_a_contradiction():
    kb = kbedit.loads(SIGN_OF_A + "a & b -> false\na\nb\ns")
    assert kb.belief("a").status == "contradiction"


def test_a_constraint_still_denies_an_atom_that_has_no_probability():
    kb = kbedit.loads(SIGN_OF_A + "a -> q [0.7, 1]\nq & t -> false\nt")
    assert kb.belief("q").range == (0, 0)


def test_too_many_rival_causes_are_refused_with_the_way_out():
    lines = [f"base d{n} [0.1]" for n in range(30)]
    lines += [f"d{one} & d{other} -> false" for one in range(30) for other in range(one)]
    with pytest.raises(kbedit.KBError, match="values of one attribute"):
        kbedit.loads("\n".join([*lines, "d0 -> s [0.9]", "not d0 -> s [0.1]", "s"]))


def test_an_attribute_whose_otherwise_still_waits_leaves_its_cause_open():
    kb = kbedit.loads(
        "input cold\nterm heat({low, high})\nbase flu [0.3]\nflu -> heat(high) [0.9]\n"
        "cold -> heat(high) [0.8]\notherwise heat(high) [0.1]\nheat(high)"
    )
    assert kb.belief("flu").range == pytest.approx((0.27 / 0.97, 1))
    kb.tell("not cold")
    assert kb.belief("flu").range == exactly(0.27 / 0.34)


@pytest.mark.parametrize(("strength", "expected"), [("", 1), ("[0.3]", 0.3)])
def test_an_otherwise_holds_where_a_reading_rules_out_a_rate_on_a_variable(strength, expected):
    text = f"""
        input age(?p, number)
        base smoker(?p) [0.1]
        age(?p, ?a) & ?a > 60 & smoker(?p) -> screened(?p) 30 of 40
        otherwise screened(?p) {strength}
        smoker(?p) -> cough(?p) [0.8]
        not smoker(?p) -> cough(?p) [0.1]
        age(Ann, 30)
        cough(Ann)
    """
    reasoner = Reasoner(parse(text))
    [answer] = reasoner.ask(goal := parse("screened(Ann)")[0].literal)
    for belief in reasoner.belief(goal.atom), answer.belief:
        assert belief.range == pytest.approx((expected, expected))


@pytest.mark.parametrize("values", ["1, 2, 3", "1, 2, 3, ..."])
@pytest.mark.parametrize(("seen", "with_it", "without"), [("", 0.9, 0.2), ("n(1)", 0.6, 0.1)])
def test_a_choice_among_a_signs_values_states_that_it_has_no_other(values, seen, with_it, without):
    rates = {"d": (0.6, 0.3, 0.1), "not d": (0.1, 0.1, 0.8)}
    lines = [f"{c} -> n({n}) [{p}]" for c, own in rates.items() for n, p in enumerate(own, 1)]
    lines += [f"input n({{{values}}})", "base d [0.3]", "k", "k -> n(1) | n(2)", seen]
    truth = 0.3 * with_it / (0.3 * with_it + 0.7 * without)
    reasoner = Reasoner(parse(lines))
    assert reasoner.belief(Atom("d")).range == exactly(truth)
    assert reasoner.ask(Literal(Atom("d")))[0].belief.range == exactly(truth)
