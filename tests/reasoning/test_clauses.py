from itertools import combinations
from pathlib import Path
from random import Random

import pytest

import kbedit
from kbedit.language.syntax.terms import Literal
from kbedit.reasoning.evaluation.cyclic import groups
from kbedit.reasoning.evaluation.evaluator import Evaluator
from kbedit.reasoning.reasoner import Reasoner
from kbedit.reasoning.resolution.answering import ask_by_resolution
from kbedit.reasoning.worlds.sets import OverBudget
from tests.oracle.checks import atom, differences, parse, summary
from tests.oracle.worlds import Worlds

CASES = Path(__file__).parents[1] / "cases"


def believed(text, atom):
    return pytest.approx(kbedit.loads(text).belief(atom).range)


def test_mirror_images_of_a_constraint_are_one_source():
    text = "is(a, x)\nis(a, y) [0.5, 1]\nis(?i, ?p) & is(?i, ?q) & ?p != ?q -> false [0.8, 1]"
    assert believed(text, "is(a, y)") == (0.1 / 0.6, 0.2 / 0.6)


def test_a_constraint_reads_past_its_own_effect_on_a_longer_path():
    text = "penguin\npenguin -> bird\nbird -> flies [0.9, 1]\npenguin & flies -> false"
    assert (believed(text, "flies"), believed(text, "penguin")) == ((0, 0), (1, 1))


def test_certain_knowledge_spreads_through_a_group():
    names = "abcdef"
    exclusions = [f"{x} & {y} -> false" for x in names for y in names if x < y]
    text = "\n".join([*exclusions, *(f"{x} [0.5, 1]" for x in names[1:]), "a", "not b -> ok"])
    assert (believed(text, "a"), believed(text, "f"), believed(text, "ok")) == (
        (1, 1),
        (0, 0),
        (1, 1),
    )


def test_a_rule_and_its_contrapositive_are_no_loop():
    assert believed("p [0.8, 1]\np -> q [0.5, 1]\nnot q -> not p", "q") == (0.4, 1)


def test_what_is_certainly_false_in_a_loop_passes_nothing_on():
    text = "a [0.9, 1]\nnot a\na -> b\nb -> a\nb -> c"
    assert (believed(text, "a"), believed(text, "c")) == ((0, 0), (0, 1))


def test_a_large_certain_loop_holds_and_collapses():
    ring = "".join(f"next({n}, {(n + 1) % 600})\n" for n in range(600))
    kb = kbedit.loads(ring + "on(0)\non(?x) & next(?x, ?y) -> on(?y)")
    assert kb.belief("on(599)").low == kb.ask("on(599)")[0].belief.low == 1
    kb.tell("on(0) [0.5, 1]")
    kb.retract("on(0)")
    assert kb.belief("on(599)").low == pytest.approx(0.5)
    kb.retract("on(0) [0.5, 1]")
    assert not any(atom.startswith("on") for atom in kb.beliefs())


def test_an_imported_boolean_is_a_premise_by_either_spelling():
    text = 'variable x in {"TRUE", "FALSE"}\nP(x) { 0.3 0.7 }\nx -> a\nx = "TRUE" & a -> b'
    assert (believed(text, "a"), believed(text, "b")) == ((0.3, 1), (0.3, 1))


def rivals(size, premise=lambda n: ""):
    facts = [f"{premise(n)}f({n}) [0.{3 + n % 6}, 1]" for n in range(size)]
    return [*facts, "f(?a) & f(?b) & ?a != ?b -> false", "f(0) -> z", "f(1) -> z"]


@pytest.mark.parametrize("size", [2, 3, 4, 10, 200])
def test_rivals_share_out_their_odds(size):
    odds = [(3 + n % 6) / (7 - n % 6) for n in range(size)]
    total = 1 + sum(odds)
    reasoner = Reasoner(parse(rivals(size)))
    first, either = reasoner.belief(atom("f(0)")), reasoner.belief(atom("z"))
    assert first.range == pytest.approx((odds[0] / total, (odds[0] + 1) / total))
    assert either.low == pytest.approx((odds[0] + odds[1]) / total)
    assert first.status == either.status == "exact"


@pytest.mark.parametrize("premise", ["", "own({n}) -> ", "sign({third}) -> "])
def test_rivals_equal_an_open_attribute(premise):
    *lines, exclusion, _, _ = rivals(60, lambda n: premise.format(n=n, third=n % 3))
    lines += [f"{name}({n}) [0.7, 1]" for name in ("own", "sign") for n in range(60)]
    lines += ["not f(1) [0.4, 1]"]
    excluded = Reasoner(parse([*lines, exclusion])).beliefs()
    declared = Reasoner(parse([*lines, "goal f({...})"])).beliefs()
    assert {belief.status for belief in excluded.values()} == {"exact"}
    assert not differences(
        *({a: summary(b) for a, b in x.items()} for x in (excluded, declared)), ()
    )


def test_rivals_written_pair_by_pair_are_rivals_too():
    pairs = [f"f({a}) & f({b}) -> false" for a, b in combinations(range(10), 2)]
    written, general = (Reasoner(parse(x)) for x in (rivals(10)[:10] + pairs, rivals(10)))
    assert written.trace(atom("f(0)")).group.are_independent_rivals
    assert written.belief(atom("f(0)")) == general.belief(atom("f(0)"))


def test_atoms_that_exclude_each_other_are_never_true_together():
    assert believed(
        "hot [0.8, 1]\ncold [0.7, 1]\nhot & cold -> false\nhot & cold -> odd", "odd"
    ) == (0, 1)


def test_a_ring_of_exclusions_counts_the_worlds_that_break_none():
    lines = [f"a{n} [0.5, 1]\na{n} & a{(n + 1) % 5} -> false" for n in range(5)]
    # Of 32 equal worlds 11 are left: the empty one, five single atoms and five pairs.
    belief = kbedit.loads("\n".join(lines)).belief("a0")
    assert (belief.low, belief.high, belief.conflict) == pytest.approx((3 / 11, 6 / 11, 21 / 32))


def test_a_long_chain_of_exclusions_is_exact():
    lines = [f"a{n} [0.5, 1]\na{n} & a{n + 1} -> false" for n in range(400)]
    belief = kbedit.loads("\n".join(lines)).belief("a0")
    # The worlds without two neighbours are counted by Fibonacci's numbers.
    assert (belief.low, belief.status) == (pytest.approx((3 - 5**0.5) / 2), "exact")


def test_what_one_clause_gives_passes_by_a_rule_to_another_member():
    text = """sick
sick -> viral | bacterial
not viral [0.9, 1]
viral [0.1, 1]
bacterial -> antibiotics
viral & antibiotics -> false"""
    assert kbedit.loads(text).belief("antibiotics").low == pytest.approx(0.81 / 0.91)


def test_a_contradiction_about_one_individual_leaves_the_others_alone():
    text = "law\nlaw & a(?x) & b(?x) -> false\na(1)\nb(1)\na(2) [0.8, 1]\nb(2) [0.7, 1]"
    assert kbedit.loads(text).belief("a(1)").status == "contradiction"
    assert believed(text, "a(2)") == (0.24 / 0.44, 0.3 / 0.44)


def test_a_constraint_on_one_value_moves_the_others():
    text = """goal dx({A, B})
dx(A) [0.6]
male [0.5, 1]
dx(A) & male -> false"""
    assert (believed(text, "dx(B)"), believed(text, "male")) == ((4 / 7, 4 / 7), (2 / 7, 4 / 7))


def test_an_attribute_in_a_loop_keeps_one_value():
    text = """term colour(?x, {red, blue})
colour(a, red) [0.8, 1]
same(a, b)
same(b, a)
same(?x, ?y) & colour(?x, ?c) -> colour(?y, ?c)"""
    assert believed(text, "colour(b, red)") == (0.8, 1)
    assert believed(text, "colour(b, blue)") == (0, 0.2)


@pytest.mark.parametrize("options", [{}, {"budget": 0}], ids=["exact", "sampled"])
@pytest.mark.parametrize("name", ["chain", "rivals"])
def test_resolution_agrees_with_chaining_on_a_group(name, options):
    statements = parse((CASES / "constraints" / f"{name}.kb").read_text(encoding="utf-8"))
    reasoner, worlds = Reasoner(statements, **options), Worlds(statements)
    answers = {a: ask_by_resolution(reasoner, Literal(a))[0].belief for a in worlds.verdicts}
    # `given` is a premise and no member, and resolution alone argues back to a premise.
    assert worlds.differences(answers).keys() <= {"given"}


def test_alternatives_between_values_that_say_nothing_are_still_explained():
    text = "goal dx({A, B})\nill [0.5, 1]\nill -> dx(B) | dx(A) [0.75, 1]"
    trace = Reasoner(parse(text)).trace(atom("dx(A)"))
    assert {str(support.statement) for support in trace.supports} == {text.splitlines()[-1]}
    assert [str(value.atom) for value in trace.values] == ["dx(A)", "dx(B)"]


GOLDEN = (3 - 5**0.5) / 2  # the chance of the first in a long chain of even chances


def chain(own, readers, length=400):
    lines = [f"{own.format(n=n)}\na{n} & a{n + 1} -> false" for n in range(length)]
    return kbedit.loads("\n".join([*lines, *readers]))


def test_rules_read_the_members_of_a_long_chain_together():
    readers = "a0 & a1 -> both", "a0 & a2 -> skip", "a0 & a399 -> ends", "a0 | a1 -> either"
    kb = chain("a{n} [0.5, 1]", readers)
    # Where a0 holds, a1 does not, and the chain starts afresh at a2.
    expected = {"both": 0, "skip": GOLDEN**2, "ends": GOLDEN**2, "either": 1 - GOLDEN}
    for goal, low in expected.items():
        assert (kb.belief(goal).low, kb.belief(goal).status) == (pytest.approx(low), "exact")
    assert kb.ask("skip")[0].belief.low == pytest.approx(GOLDEN**2)


def test_a_long_chain_is_sampled_without_wasting_worlds():
    kb = chain("f{n} [0.5, 1]\nf{n} -> a{n}", ["a0 & a1 -> both", "a0 & a2 & s -> skip", "s"])
    skip = kb.belief("skip")
    assert kb.belief("both").low == 0
    assert abs(skip.low - GOLDEN**2) < 4 * skip.error < 0.02


def test_a_premise_shared_along_a_chain_is_not_counted_for_each_member():
    """Where s holds, some two neighbours all but surely clash."""
    belief = chain("s -> a{n} [0.5, 1]", ["s [0.5, 1]"]).belief("a0")
    assert belief.low < 0.001


def random_tree(seed):
    pick = Random(seed).choice
    lines, size = ["on"], 1
    while size < 3:
        tied = [pick(range(size)), *range(size, size := size + pick([1, 1, 2]))]
        atoms = [f"{pick(['', '', 'not '])}a{n}" for n in tied]
        given = pick(["on"] * 4 + [f"g{size}"])
        clause = pick(
            [f"{given} & {' & '.join(atoms)} -> false", f"{given} -> {' | '.join(atoms)}"]
        )
        lines += [f"{clause} {pick(['', '', '[0.8, 1]', '[0.6, 0.9]'])}", f"g{size} [0.7, 1]"]
    lines += [f"a{n} {pick(['[0.5, 0.8]', '[0.3, 0.6]', '[0.6, 1]'])}" for n in range(size)]
    for goal in "xy":
        first, second = (f"{pick(['', 'not ', 'known '])}a{pick(range(size))}" for _ in "12")
        lines.append(f"{first} & {second} & {pick(['on', 'on', f'g{size}'])} -> {goal}")
    return parse(lines)


@pytest.mark.parametrize("seed", range(20))
def test_a_tree_past_the_budget_agrees_with_its_worlds(seed, monkeypatch):
    in_full = Evaluator.evaluate_loop

    def unless_a_tree(self, loop, may_estimate):
        if not may_estimate:
            raise OverBudget
        in_full(self, loop)

    monkeypatch.setattr(groups, "_LONG", 2)
    monkeypatch.setattr(Evaluator, "evaluate_loop", unless_a_tree)
    statements = random_tree(seed)
    verdicts = Worlds(statements).verdicts
    for reasoner in Reasoner(statements), Reasoner(statements, budget=0):
        for goal, (low, high, *_) in verdicts.items():
            belief = reasoner.belief(goal)
            assert belief.range == pytest.approx((low, high), abs=1e-9 + 5 * belief.error)
