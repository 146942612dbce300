import pytest

from kbedit.explain.what_matters import what_matters
from kbedit.language.parsing.parser import parse_literal
from tests.explain.bases import BEACH_PARTY, TWEETY, TWO_CRITERIA, reasoner_for


def ranked(text, goal):
    return what_matters(reasoner_for(text), parse_literal(goal).atom)


def test_each_removal_is_what_deleting_its_line_gives():
    found = ranked(BEACH_PARTY + "elsewhere", "success")
    lines = BEACH_PARTY.strip().splitlines()
    assert sorted(str(removal.statement) for removal in found.removals) == sorted(lines)
    for statement, without, _ in found.removals:
        rest = "\n".join(line for line in lines if line != str(statement))
        assert without.range == pytest.approx(reasoner_for(rest).belief(found.atom).range)
    order = [str(removal.statement).split()[0] for removal in found.removals]
    assert order == ["game:", "all_star_game", "friends:", "friends_invited", "wet:", "rain"]


def test_a_redundant_source_moves_nothing():
    shifts = {str(r.statement): r.shift for r in ranked(TWEETY, "flies(Tweety)").removals}
    assert shifts["bird(Tweety)"] == 0
    assert shifts["ostrich(Tweety)"] == pytest.approx((0.9 + 0.98 - 0.1611) / 2, abs=1e-4)


def test_the_rule_with_fewest_trials_is_most_worth_more():
    base = "a\nmany: a -> b 900 of 1000\nfew: b -> c 8 of 10"
    best, *_ = ranked(base, "c").trials
    assert best.statement.name == "few"
    after = reasoner_for(base.replace("8 of 10", "24 of 30")).belief(parse_literal("c").atom)
    assert best.then.range == pytest.approx(after.range)


@pytest.mark.parametrize("base", ["a\na -> b", "a\na -> b [0.5]", "set g = 0\na\na -> b 1 of 2"])
def test_trials_cannot_narrow_a_certain_or_precise_rule_or_any_at_g_0(base):
    assert ranked(base, "b").trials == []


def test_unknowns_include_missing_premises_and_exceptions():
    base = "a\na -> g unless blocked [0.6, 1]\nclue -> g [0.5, 1]\nx & y -> g"
    found = [(str(q.atom), q.if_true.low, q.if_false.low) for q in ranked(base, "g").questions]
    assert found[:2] == [("blocked", 0, pytest.approx(0.6)), ("clue", 0.8, pytest.approx(0.6))]
    assert [name for name, *_ in found[2:]] == ["x", "y"]
    assert "x matters together with “Y”" in str(ranked(base, "g").explanation())


def test_it_asks_for_what_can_be_seen_before_what_is_inferred():
    base = "sign [0.5, 1]\nsign -> cause [0.8, 1]\ncause -> g"
    assert [str(question.atom) for question in ranked(base, "g").questions] == ["sign"]


def test_a_big_cone_is_cut_short_but_keeps_its_strongest_source():
    weak = "".join(f"s{n}\ns{n} -> g [0.0001, 1]\n" for n in range(160))
    found = ranked(weak + "z\nstrong: z -> g [0.9, 1]", "g")
    assert found.is_partial
    assert len(found.removals) <= 60
    assert found.removals[0].statement.name == "strong"


def test_finding_out_a_models_variable_observes_it():
    model = "variable a\nvariable b in {x, y}\nP(a, b) {\ntrue: 0.4 0.1\nfalse: 0.1 0.4\n}\n"
    questions = ranked(model + "a & b = x -> g", "g").questions
    found = {str(q.atom): (round(q.if_true.low, 9), q.if_false.low) for q in questions}
    assert found == {"a": (0.8, 0), "b = x": (0.8, 0)}


def test_an_observation_is_a_source():
    model = (
        "variable a\nvariable b\nP(a) { 0.2 0.8 }\nP(b | a) {\ntrue: 0.6 0.4\nfalse: 0.1 0.9\n}\n"
    )
    found = what_matters(reasoner_for(model + "observe b\na -> c"), parse_literal("c").atom)
    without = {str(removal.statement): removal.without.low for removal in found.removals}
    assert without["observe b"] == pytest.approx(0.2)


def test_a_predicate_named_like_a_models_variable_is_stated_and_not_observed():
    (question,) = ranked("variable a\nP(a) { 0.5 0.5 }\na(Ann) -> g [0.8, 1]", "g").questions
    assert (str(question.atom), question.if_true.low, question.if_false.low) == ("a(Ann)", 0.8, 0)


def swings(base):
    questions = ranked(base, "admit(Dan)").questions
    return {str(q.atom): (q.if_true.low, q.if_false.high) for q in questions}


def test_a_second_criterion_is_worth_finding_out():
    assert swings(TWO_CRITERIA)["confused(Dan)"] == (1, 1)
    with_urea = TWO_CRITERIA + "urea(?p, ?u) & ?u > 7 -> curb(?p, Urea)"
    assert swings(with_urea)["urea(Dan, 8)"] == (1, 1)


@pytest.mark.parametrize(
    ("tests", "reading"),
    [("& ?u > 7", 8), ("& ?u > 7.2 & ?u < 7.4", 7.3), ("& ?u = High", "High"), ("", "something")],
)
def test_a_missing_reading_is_worth_finding_out(tests, reading):
    assert swings(f"urea(?p, ?u) {tests} -> admit(?p)") == {f"urea(Dan, {reading})": (1, 1)}


def test_a_reading_is_tried_on_each_side_of_its_threshold():
    base = "urea(?p, ?u) & ?u > 7 -> admit(?p)\nurea(?p, ?u) & ?u <= 7 -> not admit(?p)"
    text = str(ranked(base, "admit(Dan)").explanation())
    assert "urea(Dan, 8): [1, 1] if true, [0, 0] if urea(Dan, 6)" in text


def test_rates_base_rates_and_rival_values_are_weighed():
    rules = [
        "base dx(?p, Flu) 300 of 1000",
        "fever(?p) -> dx(?p, Flu) 240 of 320",
        "rash(?p) -> dx(?p, Measles) 80 of 100",
        "fever(Ann)",
    ]
    declared = "goal dx(?p, {Flu, Measles, Cold})\n"
    found = ranked(declared + "\n".join(rules), "dx(Ann, Flu)")
    assert {str(each.statement) for each in found.removals} == {rules[0], rules[1], rules[3]}
    (rash,) = found.questions
    told = reasoner_for(declared + "\n".join([*rules, "rash(Ann)"]))
    assert (str(rash.atom), rash.if_true) == ("rash(Ann)", told.belief(found.atom))
    assert rash.if_true.high < found.belief.low


def test_a_long_recursion_is_tried_only_a_few_times():
    edges = "".join(f"e(n{n}, n{n + 1})\n" for n in range(100))
    rules = "e(?x, ?y) -> path(?x, ?y)\ne(?x, ?y) & path(?y, ?z) -> path(?x, ?z)"
    found = ranked(edges + rules, "path(n0, n100)")
    assert (found.is_partial, len(found.removals), found.questions) == (True, 3, [])
