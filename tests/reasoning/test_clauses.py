from itertools import combinations
from pathlib import Path

import pytest

import kbedit
from kbedit.language.syntax.terms import Literal
from kbedit.reasoning.reasoner import Reasoner
from kbedit.reasoning.resolution.answering import ask_by_resolution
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
