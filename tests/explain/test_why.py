import random
import re
import subprocess
import sys
from math import e, sqrt
from pathlib import Path

import pytest

import kbedit
from kbedit.explain.text.why import why
from kbedit.explain.what_matters import what_matters
from kbedit.language.parsing.parser import parse_literal
from kbedit.language.syntax.terms import Literal
from kbedit.resources import SAMPLES
from tests.explain.bases import (
    BEACH_PARTY,
    DIAMONDS,
    NIXON,
    TWEETY,
    TWO_CRITERIA,
    WIDE,
    reasoner_for,
)

FILES = sorted([*(Path(__file__).parents[1] / "cases").rglob("*.kb"), *SAMPLES.glob("*.kb")])
NUMBER = r"\d[\d.]*(?:e[-+]\d+)?"
FACTOR = rf"(?:\({NUMBER}(?: [×+−] {NUMBER})+\)|e\^[+−]{NUMBER}|[√−]?{NUMBER})(?:\^\d+)?"
EQUATION = re.compile(rf"(?<= )({FACTOR}(?: [-×/+−*] {FACTOR})*) = ([-+−]?{NUMBER})")


def told(text, goal, **options):
    return str(why(reasoner_for(text, **options), parse_literal(goal)))


def worked_out(working):
    python = working.rstrip(".").replace("×", "*").replace("−", "-").replace("^", "**")
    return eval(re.sub(rf"√({NUMBER})", r"\1**0.5", python), {"e": e})


def check_by_hand(reasoner, atom):
    """Redo each sum from the printed figures; the last low and high must be the belief's."""
    text = str(why(reasoner, Literal(atom), length=1)).partition("\n\n")[2]
    equations = EQUATION.findall(re.sub(r"but .* is false", "", text))
    for working, result in equations:
        assert worked_out(working) == pytest.approx(worked_out(result), abs=2e-3, rel=2e-3), text
    belief = reasoner.belief(atom)
    own = "\n".join(line for line in text.splitlines() if not line.startswith("    "))
    for end in ("low", "high"):
        for figure in re.findall(rf"\b{end} is (?:(?:[^=a-z\n]|e-)* = )?({NUMBER})(?! [×/−])", own):
            assert float(figure.rstrip(".")) == pytest.approx(getattr(belief, end), abs=1e-4), text
    return len(equations)


@pytest.mark.parametrize("path", FILES, ids=lambda path: path.stem)
def test_the_arithmetic_of_every_worked_case_adds_up(path):
    reasoner = reasoner_for(path.read_text(encoding="utf-8"))
    for atom in reasoner.beliefs():
        check_by_hand(reasoner, atom)


def random_base(rng):
    def strength():
        low, high = sorted(round(rng.random(), 2) for _ in range(2))
        counts = f"{rng.randint(0, 30)} of {rng.randint(30, 40)}"
        return rng.choice(["", f"[{low}, 1]", f"[{low}, {high}]", f"[{low}, {high}]", counts])

    def literal(below):
        return rng.choice(["", "", "", "not "]) + f"p{rng.randrange(below)}"

    lines = [f"p{n} {strength()}" for n in range(3)]
    for _ in range(9):
        head = rng.randint(3, 6)
        premises = " & ".join(literal(head) for _ in range(rng.randint(1, 2)))
        unless = f"unless {literal(head)}" * (rng.random() < 0.2)
        lines.append(f"{premises} -> {rng.choice(['', 'not '])}p{head} {unless} {strength()}")
    return "\n".join(lines)


@pytest.mark.sweep
def test_the_arithmetic_of_random_bases_adds_up():
    reasoners = [reasoner_for(random_base(random.Random(seed))) for seed in range(120)]
    assert sum(check_by_hand(r, atom) for r in reasoners for atom in r.beliefs()) > 500


def test_a_clash_shows_its_conflict():
    text = told(NIXON, "pacifist")
    assert "\n\npacifist is in dispute: [0.4737, 0.5263].\n" in text
    assert "their conflict is 0.9 × 0.9 = 0.81" in text
    assert "low is 1 − (1 − 0.9) / (1 − 0.81) = 0.4737" in text


@pytest.mark.parametrize(
    ("extra", "ground"),
    [
        ("", "overridden by ostriches: that rule is about a more specific class"),
        ("sure: bird(?x) -> flies(?x)", "overridden by sure: a certain rule overrides"),
        ("birds overrides ostriches", "overridden by birds: the base says"),
        ("few: ostrich(?x) & bird(?x) -> flies(?x) 0 of 0", "too few trials"),
    ],
)
def test_it_says_who_overrides_whom_and_why(extra, ground):
    assert ground in told(TWEETY + extra, "flies(Tweety)")


@pytest.mark.parametrize("strength", ["15 of 20", "[0.6, 0.9] 3 of 7"])
@pytest.mark.parametrize("method", ["gaussian", "chebyshev"])
def test_a_counted_range_can_be_redone_from_its_formula(strength, method):
    reasoner = reasoner_for(f"set method = {method}\na\na -> b {strength}")
    text = str(why(reasoner, parse_literal("b")))
    found = re.search(r"\((\S+) ± (\S+)\) / (\S+), with s = (\S+), t = (\S+) .* = (\S+)\.", text)
    middle, root, divisor, s, t, w = map(float, found.groups())
    formula = 1 + 2 * w * s, sqrt(1 + 4 * w * s * (t - s) / t), 2 + 2 * w * t
    assert (middle, root, divisor) == pytest.approx(formula, rel=1e-3)
    ends = (middle - root) / divisor, (middle + root) / divisor
    assert ends == pytest.approx(reasoner.belief(parse_literal("b").atom).range, abs=1e-3)


def test_a_wide_cover_offers_the_rule_for_both_conditions():
    base = """
    cough(Al)
    pulse(Al, 120)
    cough(?x) -> ill(?x) 50 of 1000
    pulse(?p, ?x) & ?x > 100 -> ill(?p) 30 of 100
    """
    text = told(base, "ill(Al)")
    assert "The range that covers them is [0.0381, 0.3958]" in text
    assert "cough(?x) & pulse(?x, ?x2) & ?x2 > 100 -> ill(?x) 0 of 0" in text
    assert "for both" not in told(base.replace("50 of 1000", "31 of 100"), "ill(Al)")


def test_rules_that_may_count_together_show_their_cover():
    base = """
    a
    b [0.8, 1]
    jab [0.5]
    one: a -> flu 30 of 100
    two: b -> flu 20 of 200
    both: a & b -> flu unless jab [0.54, 0.73]
    """
    text = told(base, "flu")
    assert "It is overridden with chance 0.4 by both" in text
    assert "It may be blocked by the exception jab (chance 0.5)." in text
    assert "Together, one and two would give [0.0657, 0.3958]." in text


def test_why_not_tells_not_from_unless():
    assert "`not` needs evidence against" in told("user\nuser & not banned -> login", "login")
    assert "`not` needs" not in told("alarm\nalarm -> fire | drill", "fire")


def test_shared_evidence_goes_by_cases_and_is_told_once():
    text = told("s [0.5, 1]\ns -> p\ns -> q\np -> either\nq -> either", "either")
    assert "If s is true (chance 0.5): for 1." in text
    assert "If s is unknown (chance 0.5): no evidence." in text
    assert text.count("s is undecided") == 1


def test_a_loop_adds_nothing_to_its_own_source():
    text = told("a [0.6, 1]\na -> b [0.9, 1]\nb -> a [0.9, 1]", "a")
    assert "Here the loop adds nothing.\n  Nothing else counts, so low is 0.6" in text


def test_a_loop_is_cut_open_to_give_a_sum():
    text = told("a [0.8, 1]\nb [0.7, 1]\nout: a -> b [0.5, 1]\nback: b -> a [0.5, 1]", "a")
    assert "Without a, b is [0.7, 1].\n  So back gives 0.7 × 0.5 = 0.35 for." in text
    assert "low is 1 − (1 − 0.8) × (1 − 0.35) = 0.87" in text


def test_a_loop_whose_ways_share_a_source_gets_no_false_sum():
    base = "s [0.5, 1]\ns -> a [0.5, 1]\ns -> b [0.8, 1]\na -> b [0.5, 1]\nb -> a [0.5, 1]"
    text = told(base, "a", overrides={"combine": "dempster"})
    # 0.5 × (1 − 0.5 × (1 − 0.8 × 0.5))
    assert "With each source counted once, it comes to [0.35, 1]." in text
    assert "Dempster" not in text


def test_an_atom_without_its_loop_is_what_deleting_the_way_in_gives():
    checked = 0
    for seed in range(60):
        rng = random.Random(seed)
        lines = [f"p{n} [0.{rng.randint(1, 9)}, 1]" for n in rng.sample(range(4), 3)]
        pairs = {tuple(rng.sample(range(4), 2)) for _ in range(6)}
        lines += [f"p{a} -> p{b} [0.{rng.randint(1, 9)}, 1]" for a, b in sorted(pairs)]
        reasoner, goal = reasoner_for("\n".join(lines)), parse_literal("p0")
        check_by_hand(reasoner, goal.atom)
        cut = reasoner_for("\n".join(line for line in lines if "p0" not in line))
        text = str(why(reasoner, goal, length=1))
        for name, shown in re.findall(r"Without p0, (p\d) is (\[.*\])", text):
            assert shown == str(cut.belief(parse_literal(name).atom)), text
            checked += 1
    assert checked > 10


def test_an_adopted_rule_multiplies_its_parents():
    parents = "p [0.5, 1]\na: p -> q | r [0.9, 1]\nb: q -> t [0.8, 1]\nc: r -> t [0.7, 1]\n"
    assert "asking by resolution finds an answer" in told(parents, "t")
    text = told(parents + "p -> t from a & b & c", "t")
    assert "0.9 × 0.8 × 0.7 = 0.504, from\n      0.9 for: a" in text
    assert "Evidence for: 0.5 × 0.504 = 0.252." in text
    assert "not independent" not in text
    backward = "a: p -> q [0.9, 1]\nnot q [0.8, 1]\nnot q -> not p from a"
    assert "Evidence against: 0.8 × 0.9 = 0.72." in told(backward, "p")


def test_a_constraint_says_why_it_reads_another_number():
    text = told("hot [0.8, 1]\ncold [0.7, 1]\nhot & cold -> false", "hot")
    assert "It reads cold as that stands without this rule." in text


def test_an_estimate_gives_its_error():
    text = told(DIAMONDS, "d2", budget=0)
    assert text.splitlines()[0].endswith(", estimated).")
    assert "d2 is probably true: about [" in text
    assert "standard error of 0.00" in text


def test_a_contradiction_shows_both_sides():
    text = told("rain\nsoaks: rain -> wet\ntowel: not wet", "wet")
    assert "For it: soaks." in text
    assert "Against it: towel." in text


def test_cutoffs_are_named():
    assert "Left out: it weighs less than c1 = 0.05" in told(
        BEACH_PARTY, "success", overrides={"c1": 0.05}
    )
    text = told(BEACH_PARTY, "success", overrides={"c2": 0.8, "tag": "nil"})
    assert "\nsuccess is probably false: [0, 0.1] after cutoffs." in text
    assert "success is at most 10% shortened and 28.2 to 35.3% in full" in text
    assert text.count("Skipped: the answer had already passed c2 = 0.8") == 2


def test_a_models_variables_are_taken_jointly():
    model = "variable a\nvariable b\nP(a, b) {\ntrue: 0.4 0.1\nfalse: 0.1 0.4\n}\na & b -> c"
    text = told(model, "c")
    assert "applies with chance 0.4, where multiplying would give 0.25" in text
    assert "The probability model gives that." in text


def test_a_models_variable_names_the_observations_that_moved_it():
    model = """
    variable cavity
    variable ache
    variable catch
    variable sky in {sun, rain}
    P(cavity) { 0.2 0.8 }
    P(sky) { 0.3 0.7 }
    P(ache | cavity) {
      true: 0.6 0.4
      false: 0.1 0.9
    }
    P(catch | cavity) {
      true: 0.9 0.1
      false: 0.2 0.8
    }
    observe ache
    observe catch
    observe sky != sun
    cavity -> drill
    """
    text = told(model, "drill")
    assert "Before any observation its chance is 0.2." in text
    assert "Given ache, catch and not sky = sun, it is 0.871." in text
    # 0.18 / (0.18 + 0.16) and 0.12 / (0.12 + 0.08). The sky has no bearing.
    assert re.findall(r"Had (.*) not been observed, it would be (.*)\.", text) == [
        ("ache", "0.5294"),
        ("catch", "0.6"),
    ]
    assert told(model, "sky = rain").endswith("Observed: not sky = sun.")
    assert "Did you mean sky = rain?" in told(model, "sky")


def test_a_negated_goal_swaps_the_sides():
    assert "So not success is [0.6472, 0.7178]" in told(BEACH_PARTY, "not success")


def test_why_not_gives_the_nearest_rule_first_and_follows_what_it_lacks():
    base = """
    age(Bo, 9)
    person(Bo)
    far: rich(?x) & idle(?x) -> retired(?x)
    near: person(?x) & age(?x, ?n) & ?n >= 65 -> retired(?x)
    heir(?x) -> rich(?x)
    """
    text = told(base, "retired(Bo)")
    assert text.index("near:") < text.index("far:")
    assert "It needs ?n >= 65, but 9 >= 65 is false." in text
    assert all(f"It lacks {name}(Bo)" in text for name in ("rich", "idle", "heir"))
    assert "lacks person" not in text


def test_why_not_picks_the_binding_that_lacks_least():
    base = "has(Al, a)\nhas(Al, b)\nred(b)\nhas(?x, ?y) & red(?y) & fast(?y) -> proud(?x)"
    assert re.findall(r"It lacks (\S+):", told(base, "proud(Al)")) == ["fast(b)"]


def test_why_not_knows_alternatives_and_constraints():
    assert "It lacks not drill" in told("alarm\nalarm -> fire | drill", "fire")
    assert "It lacks cat(Tom)" in told("cat(?x) & dog(?x) -> false", "not dog(Tom)")


def test_an_atom_that_nothing_mentions():
    assert "No fact states it, and no rule concludes it." in told(TWEETY, "swims(Tweety)")


def test_a_misspelt_atom_gets_a_suggestion():
    assert "Did you mean flies(Tweety)?" in told(TWEETY, "flies(tweety)")
    assert "Did you mean flies(Tweety)?" in told(TWEETY, "flys(Tweety)")
    assert "Did you mean flies(Tweety)?" in told(TWEETY, "flies")


@pytest.mark.parametrize(
    ("base", "goal", "expected"),
    [
        (DIAMONDS, "d40", "To go further, ask why of"),
        (WIDE, "goal", "1 − (1 − 0.001)^5000 = 0.9933"),
        ("p0\n" + "".join(f"p{n} -> p{n + 1}\n" for n in range(10_000)), "p10000", "p9990"),
    ],
    ids=["diamonds", "wide", "chain"],
)
def test_large_supports_give_a_short_page(base, goal, expected):
    text = told(base, goal)
    assert expected in text
    assert len(text.splitlines()) < 80
    assert len(text) < 6000


def test_it_loads_neither_networkx_nor_qt():
    code = "import sys, kbedit.explain.text.why\n"
    code += "sys.exit(bool({'networkx', 'PySide6'} & {*sys.modules}))"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0


MOULTING = """
bird
moulting [0.05, 1]
bird -> flies [0.9, 0.98]
moulting -> not flies [0.6, 1]
"""


def test_a_rule_that_c2_skipped_is_not_said_to_lack_a_stated_premise():
    text = told(MOULTING + "set c2 = 0.8", "flies")
    assert "Skipped: the answer had already passed c2" in text
    assert "lacks" not in text


def test_a_premise_that_c1_cut_is_said_to_be_cut():
    text = str(why(reasoner_for(MOULTING + "set c1 = 0.1"), parse_literal("flies"), asked=True))
    assert "Once c1 has cut the weak steps, it lacks moulting" in text


def test_one_atom_serving_two_premises_lacks_a_second():
    text = told(TWO_CRITERIA, "admit(Dan)")
    assert "It lacks curb(Dan, ?b) with Age != ?b: nothing of that form holds." in text


def test_an_individual_compared_with_itself_is_named_once():
    base = "child(Al, Mum)\nchild(?x, ?p) & child(?y, ?p) & ?x != ?y -> sibling(?x, ?y)"
    assert "It needs ?x != ?y, but both are Al." in told(base, "sibling(Al, Al)")


def test_a_rule_is_quoted_with_its_logged_trials_counted_in():
    log = "trial r success\n" * 7 + "trial r failure\n"
    kb = kbedit.loads(f"bird(Tweety)\nr: bird(?x) -> flies(?x) 0 of 0\n{log}")
    matters = what_matters(kb.reasoner, parse_literal("flies(Tweety)").atom).explanation()
    for text in (kb.why("flies(Tweety)"), kb.why("flies(Rex)"), matters):
        assert "r: bird(?x) -> flies(?x) 7 of 8" in str(text)
        assert "0 of 0" not in str(text)


def test_a_value_that_another_rules_out_is_not_said_to_be_stated():
    text = "term colour(?x, {red, green})\ncolour(A, red)\nnot colour(?x, green) -> ripe(?x)"
    told = kbedit.loads(text).why("ripe(A)")
    assert "counts against this value" in told
    assert "The base states that" not in told
