import pytest

import kbedit
from kbedit.explain.text.derivations import derivation_lines
from kbedit.reasoning.resolution.clauses import Clause
from kbedit.reasoning.resolution.deriving import derive_rules
from kbedit.workspace.adopting import adoption

BY_CASES = "p\np -> q | r [0.9, 1]\nq -> t [0.8, 1]\nr -> t [0.7, 1]\n"
NEGATION_PAIR = "p -> q | r [0.7, 0.9]\ns -> q | t [0.6, 0.8]\n"


def derived(kb):
    return {str(each.rule): each for each in derive_rules(kb.reasoner).rules}


def lows(text):
    return {rule: each.range.low for rule, each in derived(kbedit.loads(text)).items()}


def adopt(kb, rule):
    return kb.apply(adoption(kb.document, derived(kb)[rule]))


def test_proof_by_cases_multiplies_the_confirmations():
    assert lows(BY_CASES) == pytest.approx(
        {"p -> r | t": 0.72, "p -> q | t": 0.63, "p -> t": 0.504}
    )


def test_one_rule_for_and_the_other_against_add():
    assert lows(NEGATION_PAIR) == pytest.approx(
        {"p & s -> r": 0.14, "p & s -> t": 0.06, "p & s -> r | t": 0.2}
    )
    lines = derivation_lines(derived(kbedit.loads(NEGATION_PAIR))["p & s -> r | t"])
    assert "0.14 + 0.06 = 0.2" in list(lines)[-1]


def test_unification_passes_constants_and_variables():
    found = lows("a(?x, ?y) -> q(?y) | r(?x) [0.5, 1]\nq(Bo) & s(?z) -> t(?z) [0.4, 1]")
    assert found == pytest.approx({"a(?x, Bo) & s(?y) -> r(?x) | t(?y)": 0.2})


def test_factoring_makes_two_conclusions_one():
    found = lows("pair(?x, ?y) -> q(?x) | t(?y) [0.5, 1]\nq(?x) -> t(?x) [0.4, 1]")
    assert found["pair(?x, ?x) -> t(?x)"] == pytest.approx(0.2)


def test_a_source_in_two_derivations_counts_once():
    found = lows("s -> a [0.5, 1]\na -> b\na -> c\nb -> d\nc -> d")
    assert found["s -> d"] == pytest.approx(0.5)


def test_exceptions_and_overriders_are_carried_and_their_variables_kept_apart():
    text = """
        bird(?x) -> flies(?x) unless caged(?x, ?y) [0.9, 1]
        ostrich(?x) -> not flies(?x)
        flies(?x) & sees(?x, ?y) -> reaches(?x, ?y)
    """
    rule = "bird(?x) & sees(?x, ?y) -> reaches(?x, ?y) unless caged(?x, ?z) unless ostrich(?x)"
    assert lows(text)[rule] == pytest.approx(0.9)


def test_a_search_that_is_cut_short_says_so():
    assert derive_rules(kbedit.loads(BY_CASES).reasoner).complete
    assert not derive_rules(kbedit.loads(BY_CASES).reasoner, most=1).complete
    rules, complete = derive_rules(kbedit.loads(BY_CASES + "set c1 = 0.7").reasoner)
    assert ([str(each) for each in rules], complete) == (["p -> r | t [0.72, 1]"], False)
    assert not derive_rules(kbedit.loads("r(?x, ?y) & r(?y, ?z) -> r(?x, ?z)").reasoner).complete


def test_an_adopted_rule_gives_chaining_the_proof_by_cases():
    kb = kbedit.loads(BY_CASES)
    adopt(kb, "p -> t")
    assert kb.belief("t").low == pytest.approx(0.504)
    assert kbedit.loads(kb.text).belief("t").low == pytest.approx(0.504)
    assert kb.ask("t")[0].belief.low == pytest.approx(0.504)


def test_an_adopted_rule_does_not_count_twice():
    kb = kbedit.loads(BY_CASES)
    adopt(kb, "p -> t")
    adopt(kb, "p -> r | t")
    kb.tell("q")
    assert kb.belief("t").low == pytest.approx(0.8)
    with pytest.raises(ValueError, match="already"):
        adopt(kb, "p -> t")


def test_an_adopted_chain_changes_nothing_even_when_its_middle_is_denied():
    kb = kbedit.loads("a\na -> b [0.9, 1]\nb -> c [0.8, 1]\n")
    assert adopt(kb, "a -> c") == []
    kb.tell("not b")
    assert kb.belief("c").low == 0


def test_an_adopted_rule_follows_its_parents_trials():
    kb = kbedit.loads(
        "set g = 5/12\nset method = chebyshev\np\np -> q | r\nq -> t\nk: r -> t 3 of 4"
    )
    adopt(kb, next(rule for rule in derived(kb) if rule.startswith("p -> t")))
    assert kb.belief("t").low == pytest.approx(3 / 8)
    kb.log_trial("k", success=True)
    assert kb.belief("t").low == pytest.approx(0.455, abs=5e-4)


def test_an_adopted_sum_adds_its_two_derivations():
    kb = kbedit.loads(NEGATION_PAIR)
    adopt(kb, "p & s -> r | t")
    assert kb.reasoner.standing(kb.document.statements()[-1]).range.low == pytest.approx(0.2)


def test_rivals_for_one_conclusion_meet_the_limit_in_small_steps(monkeypatch):
    """Each of these rules carries all the others' premises as exceptions."""
    rivals = "".join(f"s{n}(?p) -> ill(?p) {n % 7 + 1} of 9\n" for n in range(300))
    assert derive_rules(kbedit.loads(rivals).reasoner) == ([], True)  # no rule leads on from them
    kb = kbedit.loads(rivals + "ill(?p) -> away(?p)")
    copied, substituted = [0], Clause.substituted

    def counting(clause, bindings):
        copied[-1] += len(clause.exceptions)
        assert copied[-1] < 5_000, "too much work between two chances to cancel"
        return substituted(clause, bindings)

    monkeypatch.setattr(Clause, "substituted", counting)
    kb.reasoner.progress = lambda *_: copied.append(0)
    assert not derive_rules(kb.reasoner).complete
    assert 0 < sum(copied) < 200_000
