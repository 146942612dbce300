"""Forward, backward and edited in place, each against the enumerator of worlds."""

import re
from collections import Counter
from functools import cache
from itertools import product
from pathlib import Path

import pytest

from kbedit.language.syntax.statements import Case, ExpectContradiction, ExpectRange, Include, Rule
from kbedit.language.syntax.terms import Atom, Form, Literal, Variable
from kbedit.reasoning.reasoner import Reasoner
from kbedit.reasoning.what_if import WhatIf
from tests.oracle import random_bases
from tests.oracle.checks import parse
from tests.oracle.families import FAMILIES, LABORIOUS
from tests.oracle.worlds import Verdict, Worlds
from tests.oracle.writer import Writer, history

CASES = Path(__file__).parents[1] / "cases"
FOLDERS = ("chaining", "shared_evidence", "rates", "values", "constraints", "consulting")
WORKED = [
    *(path for folder in FOLDERS for path in sorted(CASES.glob(f"{folder}/*.kb"))),
    CASES / "resolution" / "elimination.kb",
]
SEEDS = range(100)
QUICK = {random_bases.propositional, random_bases.taxonomy}
each_kind = pytest.mark.parametrize(
    "generate",
    [pytest.param(f, marks=[pytest.mark.sweep] * (f not in QUICK)) for f in FAMILIES],
)


@cache
def enumerated(generate):
    """(seed, lines, worlds) for each seed."""
    seeds = SEEDS[:30] if generate in LABORIOUS else SEEDS
    return [(seed, lines := generate(seed), Worlds(parse(lines))) for seed in seeds]


def answerable(generate):
    """Backward chaining refuses a loop through an exception, which forward chaining leaves out."""
    return [base for base in enumerated(generate) if "forbidden loop" not in base[2].seen]


def assert_agrees(beliefs, worlds, lines):
    assert not worlds.differences(beliefs), "\n".join(lines)


@pytest.mark.parametrize("path", WORKED, ids=lambda path: path.stem)
def test_the_enumerator_meets_the_worked_cases(path):
    base = parse(path.read_text(encoding="utf-8"))
    for include in [statement for statement in base if isinstance(statement, Include)]:
        base += parse((path.parent / include.path).read_text(encoding="utf-8"))
    checked = 0
    for case in [(), *(each.statements for each in base if isinstance(each, Case))]:
        statements = [*base, *case]
        verdicts = Worlds(statements).verdicts
        for expect in (statement for statement in statements if isinstance(statement, ExpectRange)):
            verdict = verdicts.get(expect.literal.atom, Verdict())
            assert verdict[:2] == pytest.approx(expect.range, abs=0.0005), expect
            checked += 1
        expected = {each.atom for each in statements if isinstance(each, ExpectContradiction)}
        found = {atom for atom, verdict in verdicts.items() if verdict.contradiction}
        assert expected <= found
        assert {atom.predicate for atom in found} == {atom.predicate for atom in expected}
    assert checked


@each_kind
@pytest.mark.sweep
def test_the_random_bases_exercise_what_they_are_for(generate):
    bases = enumerated(generate)
    seen = Counter(feature for _, _, worlds in bases for feature in worlds.seen)
    assert not {feature for feature in FAMILIES[generate] if seen[feature] < 3}
    for word in ("combine = dempster", "combine = classes", "method = chebyshev", " of "):
        assert sum(word in line for _, lines, _ in bases for line in lines) >= len(bases) // 12


@each_kind
def test_forward_chaining(generate):
    for _, lines, worlds in enumerated(generate):
        assert_agrees(Reasoner(parse(lines)).beliefs(), worlds, lines)


@each_kind
def test_backward_chaining_on_ground_goals(generate):
    for _, lines, worlds in answerable(generate)[::3]:
        reasoner = Reasoner(parse(lines))
        beliefs = {atom: reasoner.ask(Literal(atom))[0].belief for atom in worlds.verdicts}
        assert_agrees(beliefs, worlds, lines)


@each_kind
@pytest.mark.sweep
def test_backward_chaining_on_negated_goals_with_variables(generate):
    for _, lines, worlds in answerable(generate)[1::3]:
        reasoner = Reasoner(parse(lines))
        goals = {
            Atom(predicate, tuple(Variable(f"v{place}") for place in range(len(args))))
            for predicate, args in worlds.verdicts
        }
        answers = [answer for goal in goals for answer in reasoner.ask(Literal(goal, Form.FALSE))]
        assert_agrees({a.literal.atom: a.belief.negated() for a in answers}, worlds, lines)


@each_kind
@pytest.mark.sweep
def test_editing_in_place(generate):
    for seed, lines, worlds in enumerated(generate)[2::3]:
        reasoner = Reasoner([])
        for removed, added, _ in history(lines, seed, length=5):
            reasoner.beliefs()
            reasoner.update(parse(removed), parse(added))
        assert_agrees(reasoner.beliefs(), worlds, lines)


@each_kind
@pytest.mark.sweep
def test_where_evidence_flows_back_the_chainers_and_edits_agree(generate):
    for seed, lines, worlds in enumerated(generate)[::2]:
        if not worlds.networked:
            continue
        fresh, edited = Reasoner(parse(lines)), Reasoner([])
        for removed, added, _ in history(lines, seed, length=5):
            edited.beliefs()
            edited.update(parse(removed), parse(added))
        assert edited.beliefs().keys() == fresh.beliefs().keys(), lines
        for atom, belief in fresh.beliefs().items():
            assert edited.belief(atom)[:3] == pytest.approx(belief[:3]), (atom, lines)
            if "forbidden loop" not in worlds.seen:
                [answer] = fresh.ask(Literal(atom))
                assert answer.belief[:3] == pytest.approx(belief[:3]), (atom, lines)


def test_only_the_automatic_overrides_that_oppose_explicit_ones_are_dropped():
    lines = ["a", "a -> b", "narrow: a -> c [0, 0.22]", "wide: known b -> c [0.39, 1]"]
    lines += ["narrowest: a & not b -> not c [0.81, 1]"]
    lines += ["narrow overrides narrowest", "wide overrides narrowest"]
    assert Reasoner(parse(lines)).belief(Atom("c")).range == pytest.approx((0, 0.22))


def test_a_model_is_one_source_like_the_rules_that_mimic_it():
    model = ["variable a", "variable b", "P(a) {\n0.3 0.7\n}"]
    model += ["P(b | a) {\ntrue: 0.4 0.6\nfalse: 0.9 0.1\n}"]
    mimic = ["a [0.3]", "a -> b [0.4]", "not a -> b [0.9]"]
    for seed in SEEDS[:30]:
        lines = [
            line
            for line in random_bases.propositional(seed)
            if not re.search(r"^set |(^|: |-> )(not )?[ab] (?!&|->)", line)
        ] + ["set combine = dempster"]
        worlds = Worlds(parse(lines + mimic))
        reasoner = Reasoner(parse(lines + model))
        assert_agrees({atom: reasoner.belief(atom) for atom in worlds.verdicts}, worlds, lines)


@pytest.mark.parametrize("generate", [random_bases.propositional, random_bases.taxonomy])
def test_what_if_equals_the_base_without_the_statement(generate):
    for _, lines, worlds in enumerated(generate)[:15]:
        statements = parse(lines)
        dropped = next(s for s in statements if isinstance(s, Rule))
        rest = Worlds([statement for statement in statements if statement != dropped])
        reasoner = Reasoner(statements)
        beliefs = {
            atom: WhatIf(reasoner, atom).belief(without=[dropped]) for atom in worlds.verdicts
        }
        assert_agrees(beliefs, rest, lines)
        assert_agrees(reasoner.beliefs(), worlds, lines)


@each_kind
@pytest.mark.sweep
def test_an_answer_that_a_cutoff_changed_says_so(generate):
    changed, cutoffs = 0, [(0.3, 1), (0, 0.4), (0.8, 1), (0, 0.05)]
    for _, lines, worlds in answerable(generate)[: None if generate in LABORIOUS else 12]:
        reasoner = Reasoner(parse(lines))
        for (atom, verdict), (c1, c2) in product(worlds.verdicts.items(), cutoffs):
            (answer,) = reasoner.ask(Literal(atom), c1=c1, c2=c2)
            whole = reasoner.belief(atom).range if atom.predicate in worlds.networked else verdict
            if answer.belief.range != pytest.approx(whole[:2], abs=1e-7):
                assert answer.belief.status == "cutoff", (atom, c1, c2, lines)
                changed += 1
    assert changed >= 5


def test_both_cutoffs_at_one_give_ordinary_deduction():
    proved = 0
    for seed in SEEDS[:30]:
        writer, atoms = Writer(seed), list("abcdefg")
        facts = writer.some(atoms, 4)
        rules = [f"{' & '.join(writer.some(atoms, 2))} -> {writer.pick(*atoms)}" for _ in range(12)]
        doubts = {line: writer.pick("", "", "[0.99, 1]") for line in facts + rules}
        certain = Worlds(parse([line for line, doubt in doubts.items() if not doubt]))
        reasoner = Reasoner(parse([f"{line} {doubt}" for line, doubt in doubts.items()]))
        for atom in map(Atom, atoms):
            (answer,) = reasoner.ask(Literal(atom), c1=1, c2=1)
            assert answer.belief.range == certain.verdicts.get(atom, Verdict())[:2], (atom, doubts)
        proved += len(certain.verdicts)
    assert proved > 50
