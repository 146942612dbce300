"""The short cuts that large bases take give what the long way does."""

from collections import Counter
from random import Random

import pytest

import kbedit
from kbedit.language.document.document import Document
from kbedit.language.syntax.terms import Atom
from kbedit.progress import Cancelled
from kbedit.reasoning.grounding import network
from kbedit.reasoning.grounding.forecast import will_exceed
from kbedit.reasoning.pacing import no_tick
from kbedit.reasoning.reasoner import Reasoner
from tests.benchmarks.workloads import paths_along_a_chain

TRANSITIVE = "p(?x, ?y) & p(?y, ?z) -> p(?x, ?z)\n"


def reasoner_for(text, **options):
    return Reasoner(Document(text).statements(), **options)


def chain(length, strength=""):
    return "".join(f"p({n}, {n + 1}) {strength}\n" for n in range(length))


@pytest.mark.parametrize(
    ("text", "low", "high"),
    [
        ("a [0.5, 0.8]\na -> q [0.6, 0.9]", 0.3, 0.95),
        ("a [0.5, 0.8]\nnot a -> not q [0.5, 1]", 0, 0.9),
        ("a [0.5, 0.8]\nknown a -> q", 0.7, 1),
        ("a [0.5, 1]\nb [0.4, 1]\na & b -> q", 0.2, 1),
        ("a [0.5, 1]\na -> b\na & b -> q", 0.5, 1),
        ("a(1) [0.5, 1]\na(?x) & a(?y) -> q", 0.5, 1),
        ("a [0.5, 0.8]\nknown a & a -> q", 0.5, 1),
    ],
)
def test_one_support_multiplies_only_what_is_independent(text, low, high):
    assert kbedit.loads(text).belief("q").range == pytest.approx((low, high))


def test_the_closure_of_an_uncertain_chain_is_exact():
    beliefs = reasoner_for(chain(25, "[0.99, 1]") + TRANSITIVE).beliefs()
    assert len(beliefs) == 25 * 26 / 2
    for (_, (start, end)), belief in beliefs.items():
        assert belief.status == "exact"
        assert belief.range == pytest.approx((0.99 ** (end - start), 1))


def test_it_is_still_exact_with_a_few_short_cuts():
    cuts = "".join(f"p({n}, {n + 2}) [0.5, 1]\n" for n in (3, 12, 20))
    text = chain(25, "[0.9, 1]") + cuts + TRANSITIVE
    belief = reasoner_for(text, budget=2000).belief(Atom("p", (0, 25)))
    assert belief.status == "exact"
    assert belief.low == pytest.approx(0.9**19 * (1 - 0.5 * (1 - 0.81)) ** 3)


def test_a_second_way_along_the_chain_counts_and_can_be_taken_back():
    kb = kbedit.loads(chain(6, "[0.5, 1]") + TRANSITIVE)
    kb.tell("p(2, 4) [0.2, 1]")
    assert kb.belief("p(0, 6)").low == pytest.approx(0.5**4 * (1 - 0.75 * 0.8))
    kb.retract("p(2, 4) [0.2, 1]")
    assert kb.belief("p(0, 6)").low == pytest.approx(0.5**6)


@pytest.mark.parametrize(("strength", "low"), [("", 1), ("[0.5, 1]", 0.5)])
def test_a_large_loop_is_as_sure_as_the_way_into_it(strength, low):
    text = chain(600) + f"p(600, 0)\nat(0) {strength}\nat(?x) & p(?x, ?y) -> at(?y)"
    assert kbedit.loads(text).belief("at(300)").low == pytest.approx(low)


def test_too_many_paths_are_refused_before_they_are_made():
    made = []

    def progress(stage, done, total):
        made.append(done if stage == "Matching rules" else 0)

    [problem] = reasoner_for(paths_along_a_chain(3000), progress=progress).problems()
    assert "builds on its own conclusions" in problem.cause
    assert len(problem.statement.premises) == 2
    assert 0 < max(made) < 50_000


def test_matching_a_recursive_rule_can_be_cancelled():
    def progress(stage, done, total):
        if stage == "Matching rules" and done > 5000:
            raise Cancelled

    with pytest.raises(Cancelled):
        reasoner_for(paths_along_a_chain(2000), progress=progress).problems()


@pytest.mark.parametrize(
    ("rule", "reason"),
    [
        ("e(?x, ?y) & e(?v, ?w) -> q(?x, ?w)", "share no variable"),
        ("e(?x, ?y) & e(?z, ?y) -> q(?x, ?z)", "matches in so many ways"),
        ("q(?x, ?y) -> e(?y, ?x)\ne(?x, ?y) & e(?z, ?y) -> q(?x, ?z)", "its own conclusions"),
    ],
)
def test_a_refusal_gives_the_reason_that_applies(monkeypatch, rule, reason):
    monkeypatch.setattr(network, "MAX_INSTANCES", 200)
    [problem] = reasoner_for("".join(f"e({n}, A)\n" for n in range(20)) + rule).problems()
    assert reason in problem.cause


@pytest.mark.parametrize("seed", range(8))
@pytest.mark.parametrize(
    "rule",
    [
        "e(?x, ?y) & p(?y, ?z) -> p(?x, ?z)",
        "p(?x, ?y) & e(?y, ?z) & ?y != 3 -> p(?x, ?z)",
        "e(?x, ?y) & p(?y, ?z) & ?x < ?z -> p(?x, ?z)",
        TRANSITIVE,
    ],
)
def test_a_base_that_just_fits_is_never_forecast_not_to(monkeypatch, rule, seed):
    random = Random(seed)
    edges = "".join(f"e({random.randrange(20)}, {random.randrange(20)})\n" for _ in range(28))
    text = f"{edges}e(?x, ?y) -> p(?x, ?y)\n{rule}"
    paths = reasoner_for(text).forward().network.relations["p", 2].nodes.values()
    counts = Counter(instance[0] for node in paths for instance in node.supports)
    recursive = max(counts, key=lambda each: len(each.joined))
    assert will_exceed(recursive, paths, counts[recursive] - 1, no_tick) == ("<" not in rule)
    monkeypatch.setattr(network, "_FIRST_FORECAST", 1)
    monkeypatch.setattr(network, "MAX_INSTANCES", counts.total())
    assert not reasoner_for(text).problems()
