from pathlib import Path

import pytest

import kbedit
from kbedit.explain.text.opening import opening
from kbedit.explain.wording import per_cent
from kbedit.language.parsing.parser import parse_literal
from kbedit.language.syntax.terms import Literal
from kbedit.reasoning.reasoner import Reasoner
from tests.explain.bases import BEACH_PARTY, NIXON, TWEETY, reasoner_for
from tests.oracle.checks import parse
from tests.oracle.families import FAMILIES, LABORIOUS

CASES = Path(__file__).parents[1] / "cases"
DIFFERENTIAL = (CASES / "values" / "differential.kb").read_text(encoding="utf-8")
OPUS = "penguin(Opus)\npenguin(?x) -> bird(?x)\npenguin(?x) -> not flies(?x) [0.9, 1]\n"
SCORE = """
input urea(?p, number) "Blood urea"
score risk(?p) "Risk" {
  1: urea(?p, ?u) & ?u > 7
  2: confused(?p)
}
input confused(?p) "Is the patient confused?"
risk(?p) >= 1 -> watch(?p)
risk(?p) <= 1 -> home(?p)
urea(Al, 9)
"""
DENTIST = """
variable cavity
variable ache
P(cavity) { 0.2 0.8 }
P(ache | cavity) {
  true: 0.6 0.4
  false: 0.1 0.9
}
observe ache
"""


def opened(text, goal, **options):
    return opening(reasoner_for(text, **options), parse_literal(goal))


WHOLE = {
    "certain": (
        TWEETY,
        "ostrich(Tweety)",
        "Ostrich (Tweety): certainly. That is stated as a fact.",
    ),
    "default": (
        "a\na -> b [0.9, 1]",
        "b",
        "B: probably (at least 90%). That follows from “a”, as a rule but not always.",
    ),
    "overridden": (
        OPUS + 'bird(?x) -> flies(?x) [0.9, 1]\ngoal flies(?x) "?x flies"',
        "flies(Opus)",
        "Opus flies: probably not (at most 10%). That follows from “penguin”, as a rule but not"
        " always. The rule for “bird” is overridden by the rule for “penguin”, which is more"
        " specific.",
    ),
    "rates": (
        DIFFERENTIAL,
        "dx(Ann, Pneumonia)",
        "Dx (Ann): probably Pneumonia (68 to 93%). It is 25% in general; “fever” raises it most,"
        " then “crackles” and “sputum”. Its nearest rival is “HeartFailure” (4 to 20%).",
    ),
    "conflict": (
        NIXON,
        "pacifist",
        "Pacifist: in dispute (47 to 53%). It is supported by “quaker”, and opposed by"
        " “republican”. The two sides conflict with chance 81%, and neither overrides the other.",
    ),
    "model": (DENTIST, "cavity", "Cavity: probably (60%). It is 20% in general; “ache” raises it."),
    "score": (
        SCORE,
        "risk(Al)",
        "Risk (Al): 1 to 3. It scores 1 for “Blood urea: over 7” (it is 9)."
        " Still open: “Is the patient confused?”.",
    ),
    "unknown": (
        "age(Bo, 9)\nage(?x, ?n) & ?n >= 65 -> retired(?x)",
        "retired(Bo)",
        "Retired (Bo): not known. No rule for it applies."
        " It would take “age: at least 65” (it is 9).",
    ),
}
PARTS = {
    "low rate that raises": (
        "base c [0.05]\na\na -> c [0.2]",
        "c",
        "5% in general; “a” raises it.",
    ),
    "high rate that lowers": (
        "base c [0.9]\na\na -> c [0.7]",
        "c",
        "90% in general; “a” lowers it.",
    ),
    "unsure sign": ("base c [0.05]\na [0.6, 1]\na -> c [0.2]", "c", "“a” (60% sure) raises it."),
    "cover": ("a\nb\na -> c [0.1]\nb -> c [0.3]", "c", "With no base rate"),
    "too vague": ("base c 10 of 100\na\nr: a -> c 1 of 3", "c", "The rule “r” has too few trials"),
    "ruled out": (
        DIFFERENTIAL + "wheeze(Eve)\nnot dx(Eve, COPD)",
        "dx(Eve, Asthma)",
        "It gains by ruling out “COPD”.",
    ),
    "constraint": (
        "hot [0.8, 1]\ncold [0.7, 1]\nhot & cold -> false",
        "hot",
        "its clash with “cold” (70% sure)",
    ),
    "loop": (
        "a [0.6, 1]\na -> b [0.9, 1]\nb -> a [0.9, 1]",
        "a",
        "stated as a fact. It is on a loop",
    ),
    "contradiction": (
        "rain\ntowel\nrain -> wet\ntowel -> not wet",
        "wet",
        "Wet: a contradiction. It is certain from “rain”, and ruled out by “towel”.",
    ),
    "cutoff": (BEACH_PARTY + "set c1 = 0.05", "success", "A cutoff skipped steps"),
    "exception": (
        "a\nb\na -> c unless b",
        "c",
        "does not apply, because of the exception for “b”.",
    ),
    "score test": (SCORE, "watch(Al)", "That follows from “Risk: at least 1” (it is 1 to 3)."),
    "open score": (SCORE, "home(Al)", "It would take “Risk: at most 1” (it is 1 to 3)."),
    "either of two limits": (
        "w(30)\nw(?w) & (?w < 5 | ?w > 20) -> c",
        "c",
        "That follows from “w: over 20” (it is 30).",
    ),
    "either": ("a\n(a | b) -> c", "c", "That follows from “a”."),
    "at least": (
        "a\nat least 2 of (a, b, d) -> c",
        "c",
        "take at least 2 of (“a”; “b”; “d”).",
    ),
    "computed": ("w(8)\nw(?w) & ?h = ?w / 2 -> half(?h)", "half(4)", "worked out from “w: 8”."),
    "question": ('input q1 "Is it wet?"\nnot q1\nnot q1 -> c', "c", "from “Is it wet? no”."),
    "another answer": (
        'input event({late, bumped}) "What happened?" as "Mishap"\nevent(late)\nevent(bumped) -> c',
        "c",
        "It would take “Mishap: bumped” (it is “late”).",
    ),
    "ruled out premise": ("not a\na -> c", "c", "It would take “a” (which is ruled out)."),
    "denial": ('input a "Hum" else "No hum"\nnot a\nnot a -> c', "c", "follows from “No hum”."),
    "values of one attribute": (
        "term v({x, y, z})\nv(x) [0.3, 1]\nv(y) [0.3, 1]\nv(x) | v(y) -> c",
        "c",
        "“v: x or y”",
    ),
    "the limit that is met": (
        "t(40)\n(t(?v) & ?v < 35) | (t(?v) & ?v > 38) -> c",
        "c",
        "follows from “t: over 38” (it is 40).",
    ),
    "a limit written first": ("t(9)\nt(?v) & 30 <= ?v -> c", "c", "“t: at least 30” (it is 9)."),
    "two values": (
        "paid(3)\nowed(5)\npaid(?a) & owed(?b) & ?a > ?b -> c",
        "c",
        "It would take “paid: over owed” (they are 3 and 5).",
    ),
    "no quotient": ("n(0)\nn(?n) & ?q = 1 / ?n & ?q > 1 -> c", "c", "take a value for “1 ÷ n”."),
    "derived": (
        "p\na: p -> q | r\nb: q -> t\nc: r -> t\np -> t from a & b & c",
        "t",
        "derived by resolution",
    ),
}


@pytest.mark.parametrize("kind", WHOLE)
def test_the_whole_opening(kind):
    text, goal, expected = WHOLE[kind]
    assert opened(text, goal) == expected


@pytest.mark.parametrize("kind", PARTS)
def test_each_kind_of_belief_has_its_reason(kind):
    text, goal, expected = PARTS[kind]
    assert expected in opened(text, goal)


def test_a_default_that_agrees_with_a_certain_rule_is_not_said_to_be_overridden():
    text = "a\nb\na -> c\nb -> {}c [0.9, 1]"
    assert opened(text.format(""), "c") == "C: certainly. That follows from “a”."
    assert "The rule for “b” is overridden" in opened(text.format("not "), "c")


def test_python_opens_with_it_and_with_the_note_of_the_rule_that_counts():
    kb = kbedit.loads("a\n# Rarely.\nb -> c [0.1, 1]\n# Seen often.\nr: a -> c [0.9, 1]\n")
    assert kb.why("c").splitlines()[2:5] == [
        "Note on r: Seen often.",
        "",
        "c is probably true: [0.9, 1].",
    ]


def test_what_is_uncertain_never_reads_as_certain():
    assert [per_cent(p) for p in (0, 2e-5, 0.25, 0.9996, 1)] == [
        *("0%", "0.002%", "25%", "99.96%", "100%")
    ]


@pytest.mark.parametrize("family", [f for f in FAMILIES if f not in LABORIOUS])
def test_every_belief_of_a_random_base_gets_a_short_reason(family):
    for seed in range(15):
        reasoner = Reasoner(parse(family(seed)))
        heads = {head.atom for rule in reasoner.rules() for head in rule.conclusions}
        for atom in {*reasoner.beliefs(), *(a for a in heads if not a.variables())}:
            text = opening(reasoner, Literal(atom))
            assert 2 <= len(text.split(". ")) <= 5, text
            assert not any(slip in text for slip in ("  ", " .", " ,", "None")), text


@pytest.mark.parametrize(
    ("more", "gains"),
    [
        ("s -> v(a) 6 of 10\ns -> v(b) 4 of 10", False),
        ("s -> v(a) 6 of 10\ns -> v(c) 4 of 10", True),
        ("v(a) [0.6, 1]", False),
        ("v(a) [0.6, 1]\nv(c) [0.5, 1]", True),
        ("not v(b)", True),
    ],
)
def test_a_value_gains_only_by_ruling_out_a_rival_that_had_a_chance(more, gains):
    text = f"goal v({{a, b, c}})\ns\nnot v(c)\n{more}"
    without = kbedit.loads(text.replace("not v(c)", "")).belief("v(a)").low
    assert (kbedit.loads(text).belief("v(a)").low > without + 1e-9) == gains
    assert ("It gains" in opened(text, "v(a)")) == gains


def test_a_value_that_ties_for_the_lead_is_not_called_unlikely():
    chances = {"a": 0.3, "b": 0.3, "c": 0.2, "d": 0.2}
    facts = "".join(f"fault({value}) [{chance}]\n" for value, chance in chances.items())
    kb = kbedit.loads("goal fault({a, b, c, d})\n" + facts)
    assert kb.why("fault(a)").startswith("Fault: possibly a (30%).")
    assert kb.why("fault(c)").startswith("Fault: probably not “c” (20%).")
