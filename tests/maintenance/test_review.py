from pathlib import Path

import pytest

import kbedit
from kbedit.language.document.document import Document
from kbedit.maintenance.review.review import review
from kbedit.progress import Cancelled
from kbedit.resources import SAMPLES
from tests.reasoning.test_cancelling import longest_share

SCORE = """\
input a(?p)
input b(?p)
input age(?p, 0 to 120)
score s(?p) {
  2: a(?p)
  2: b(?p)
  2: age(?p, ?y) & ?y >= 65 & ?y < 75
  4: age(?p, ?y) & ?y >= 75
}
"""
AGE = "input age(?p, 0 to 120)\n"
COLOUR = "input colour(?p, {red, amber, green})\n"
DX = "input a(?p)\ninput b(?p)\ngoal dx(?p, {Flu, Cold})\n"
SKY = "variable sky in {sun, rain}\nP(sky) { 0.5 0.5 }\n"


def found(text, kind=None):
    findings = kbedit.loads(text).review().findings
    return [
        (each.kind, *(rule.name for rule in each.rules))
        for each in findings
        if kind in (None, each.kind)
    ]


def test_each_fault_that_a_name_tells_is_found():
    assert found((Path(__file__).parent / "to_review.kb").read_text()) == [
        ("contradiction", "clash_for", "clash_against"),
        ("contradiction", "clash_against", "redundant"),
        ("never applies", "impossible"),
        ("never applies", "self_denying"),
        ("gap", "gap_below", "gap_above"),
        ("impossible rates", "whole", "half_above_whole", "other_half_above_too"),
        ("redundant", "redundant", "clash_for"),
    ]


@pytest.mark.parametrize("path", sorted(SAMPLES.rglob("*.kb")), ids=lambda path: path.name)
def test_no_sample_raises_an_alarm(path):
    result = kbedit.load(path).review()
    assert [each.message for each in result.findings if each.kind != "unused"] == []
    assert result.notes == []


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("r: t(?x, ?v) & ?v = 3 & ?v != 3 -> q(?x)", "cannot hold together"),
        ("r: t(?a) & u(?b) & ?a < ?b & ?b < ?a -> q", "?a < ?b and ?b < ?a"),
        ("r: t(?a) & u(?b) & ?a + ?b > 9 & ?a < 4 & 2 * ?b < 10 -> q", "cannot hold together"),
        ("r: w(?w) & h(?h) & ?b = ?w / (?h * ?h) & ?b > 30 & ?b < 20 -> q", "?b > 30 and ?b < 20"),
        ('r: d(?d) & ?d > "2026-03-01" & ?d < "2026-02-01" -> q', "cannot hold together"),
        ("r: p & unknown p -> q", "p and unknown p"),
        ("r: (p | s) & not p & not s -> q", "cannot hold together"),
        ("r: at least 2 of (p, s, t) & not p & not s -> q", "cannot hold together"),
        (AGE + "r: age(?p, ?a) & ?a > 120 -> q(?p)", "0 to 120"),
        (AGE + "r: age(?p, ?a) & ?a > 80 & age(?p, ?b) & ?b < 18 -> q(?p)", "one value"),
        (COLOUR + "r: colour(?p, red) & colour(?p, green) -> q(?p)", "one value"),
        (COLOUR + "r: colour(?p, ?c) & ?c != red & ?c != amber & ?c != green -> q(?p)", "one"),
        (DX + "a(?p) -> dx(?p, Flu)\nr: not dx(?p, Flu) & not dx(?p, Cold) -> q(?p)", "one value"),
        (SKY + "r: sky = sun & sky = rain -> q", "cannot hold together"),
        (SCORE + "r: s(?p) > 8 -> q(?p)", "0, 2, 4, 6, 8"),
        (SCORE + "r: s(?p) = 3 -> q(?p)", "0, 2, 4, 6, 8"),
        (SCORE + "r: s(?p) >= 8 & not a(?p) -> q(?p)", "s(?p) >= 8 and not a(?p)"),
        ("input a\nterm t\nr: a & t -> q", "it needs t, which no rule concludes"),
        ("a -> dx(Flu)\nr: dx(Cold) -> q", "it needs dx(Cold), which no rule concludes"),
        ("a -> wet [0.9, 1]\nr: not wet -> q", "it needs not wet"),
        ("d: a & not a -> m\nr: m -> q", "only from d"),
        ("n -> m\nm -> n\nr: m -> q", "it needs m"),
        (
            AGE + "age(?p, ?a) & ?a < 18 -> young(?p)\nage(?p, ?a) & ?a > 65 -> old(?p)\n"
            "r: young(?p) & old(?p) -> q(?p)",
            "young(?p) and old(?p) together",
        ),
        ("r: t(?x, ?v) & ?v > 80 -> q(?x) unless t(?x, ?w) & ?w > 60", "its exception"),
        ("bird(B)\nk: emu(?x) -> bird(?x)\nr: emu(?x) & not bird(?x) -> q(?x)", "by k"),
        ("c: hot & cold -> false\nr: hot & cold & wet -> q", "c forbids"),
    ],
)
def test_a_rule_that_can_never_apply(text, cause):
    findings = kbedit.loads(text).review().findings
    messages = [f.message for f in findings if f.kind == "never applies" and f.rules[0].name == "r"]
    assert len(messages) == 1
    assert cause in messages[0]


def test_a_long_chain_from_a_dead_rule_is_dead_to_its_end():
    chain = "".join(f"p{n} -> p{n + 1}\n" for n in reversed(range(30)))
    assert len(found(chain + "a & not a -> p0", "never applies")) == 31


CLASHES = [
    "f: a(?x) -> q(?x)\ng: b(?x) -> not q(?x)",
    "f: a -> q\ng: b -> q [0]",
    "t(?x, ?v) & ?v > 5 -> m(?x)\nf: m(?x) -> q(?x)\ng: t(?x, ?v) & ?v < 5.5 -> not q(?x)",
    "f: t(?x, ?v) & ?v <= 5 -> q(?x)\ng: t(?x, ?v) & ?v >= 5 -> not q(?x)",
    "f: t(?x, ?v) & ?v < 100 -> q(?x)\ng: t(?x, ?v) -> not q(?x) unless t(?x, ?w) & ?w > 20",
    "f: a(?x) -> q(?x) unless unknown c(?x)\ng: b(?x) -> not q(?x)",
    "f: known a(?x) & unknown c(?x) -> q(?x)\ng: not a(?x) -> not q(?x)",
    "f: owns(?p, ?c) & fast(?c) -> q(?p)\ng: owns(?p, ?c) & not fast(?c) -> not q(?p)",
    "f: p(?x, ?a) & s(?x, ?b) & ?a / ?b >= 2 -> q(?x)\ng: p(?x, ?a) & ?a > 300 -> not q(?x)",
    'today("2026-03-01")\nf: due(?l, ?d) & today(?t) & ?t - ?d > 30 -> q(?l)\n'
    'g: due(?l, ?d) & ?d > "2026-01-20" -> not q(?l)',
    DX + "f: a(?p) -> dx(?p, Flu)\ng: b(?p) -> dx(?p, Cold)",
    DX + "f: a(?p) -> not dx(?p, Flu)\ng: b(?p) -> not dx(?p, Cold)",
    SKY + "f: sky = rain -> q\ng: holiday -> not q",
    "f: a | b -> q\ng: not a & c -> not q",
    SCORE + "f: s(?p) >= 4 -> q(?p)\ng: s(?p) <= 4 -> not q(?p)",
    "t(?v) & ?v > 20 -> hot\nf: t(?v) & ?v < 25 -> cold\ng: hot & cold -> false",
    "input gave(?m, ?c)\nterm mother(?c, {...})\n"
    "f: gave(?m, ?c) -> mother(?c, ?m)\ng: z -> y\ninput z",
]


@pytest.mark.parametrize("text", CLASHES)
def test_a_contradiction_comes_with_a_case_that_shows_it(text):
    kb = kbedit.loads(text)
    (finding,) = [each for each in kb.review().findings if each.kind == "contradiction"]
    assert "f" in [rule.name for rule in finding.rules]
    assert kb.check() == []
    failures = kbedit.loads(f"{text}\n{finding.case}").check()
    assert any(each.atom == finding.atom and "contradict" in each.cause for each in failures)


@pytest.mark.parametrize(
    "text",
    [
        "t(?x, ?v) & ?v < 5 -> q(?x)\nt(?x, ?v) & ?v >= 5 -> not q(?x)",
        "a -> q unless b\nb -> not q",
        "f: a -> q\ng: b -> not q\ng overrides f",
        "a -> q [0.9, 1]\nb -> not q",
        "hot -> q\ncold -> not q\nhot & cold -> false",
        "colour(?x, red) -> q(?x)\ncolour(?x, blue) -> not q(?x)",
        "limit(10)\nt(?x, ?v) & limit(?l) & ?v > ?l -> q(?x)\nt(?x, ?v) & ?v <= 10 -> not q(?x)",
        "a(?x) -> advice(?x, rest)\nb(?x) -> advice(?x, drink)",
        "r(?x, ?a) & ?a > 9 -> high(?x)\nr(?x, ?a) & ?a < 5 -> low(?x)\n"
        "high(?x) & low(?x) -> q(?x)",
        "spouse(?x, ?y) -> spouse(?y, ?x)",
        "a -> wet 0 of 20\nwet -> q",
        DX + "a(?p) -> dx(?p, Flu)\nnot dx(?p, Cold) -> q(?p)",
        DX + "base dx(?p, Flu) [0.3]\ndx(?p, Cold) -> q(?p)",
        "t(?x, ?v) & ?v < 36 -> odd(?x)\nt(?x, ?v) & ?v > 38 -> odd(?x)",
        "t(?x, ?v) & ?v < 36 -> cold(?x)\nt(?x, ?v) & ?v > 38 -> hot(?x)",
        "n(A, 30)\nn(?x, ?v) & ?v <= 17 -> band(?x, Child)\n"
        "n(?x, ?v) & ?v >= 18 -> band(?x, Adult)",
        "n(?x, ?v) & ?v < 40 -> ill(?x) 5 of 100\nn(?x, ?v) & ?v > 60 -> ill(?x) 30 of 100",
        SCORE + "s(?p) >= 4 -> admit(?p)\ns(?p) <= 2 -> home(?p)",
        "a -> q [0.8, 1]\na & b -> q [0.8, 1]",
        "a -> q unless c\na & b -> q",
        "f: a -> q\ng: a & b -> q\nh: c & d -> not q [0.9, 1]\nh overrides f",
        "a -> q 100 of 1000\na & b -> q 60 of 100\na & c -> q 50 of 100",
        AGE + "base q(?p) 100 of 1000\nage(?p, ?a) & ?a < 60 -> q(?p) 60 of 100\n"
        "age(?p, ?a) & ?a > 40 -> q(?p) 60 of 100",
        "set combine = dempster\na -> q [0.1, 0.2]\na -> q [0.8, 0.9]",
    ],
)
def test_what_is_sound_raises_no_alarm(text):
    assert found(text) == []


@pytest.mark.parametrize(
    ("text", "missed"),
    [
        ("t(?x, ?v) & ?v < 5 -> q(?x)\nt(?x, ?v) & 7 <= ?v -> not q(?x)", ["5 <= t < 7"]),
        ("t(?x, ?v) & ?v < 65 -> young(?x)\nt(?x, ?v) & ?v > 65 -> old(?x)", ["t = 65"]),
        (
            "t(A, 36.6)\nt(?x, ?v) & ?v <= 37 -> b(?x, L)\nt(?x, ?v) & ?v >= 38 -> b(?x, H)",
            ["37 < t < 38"],
        ),
        ("t(?x, ?v) & ?v < 65 -> q(?x) 5 of 90\nt(?x, ?v) & ?v > 65 -> q(?x) 30 of 90", ["t = 65"]),
        (
            "m(?x) & h(?x, ?v) & ?v < 13 -> q(?x)\nm(?x) & h(?x, ?v) & ?v > 13 -> not q(?x)\n"
            "not m(?x) & h(?x, ?v) & ?v < 12 -> q(?x)\n"
            "not m(?x) & h(?x, ?v) & ?v >= 12 -> not q(?x)",
            ["h = 13"],
        ),
        ("a(?u) & b(?v) & ?u - ?v < 3 -> q\na(?u) & b(?v) & ?u - ?v > 3 -> not q", ["a - b = 3"]),
        (
            'd(?x, ?d) & ?d < "2026-03-01" -> q(?x)\nd(?x, ?d) & ?d > "2026-03-01" -> not q(?x)',
            ['d = "2026-03-01"'],
        ),
        (
            AGE + "goal b(?p, {L, H})\nage(?p, ?a) & ?a >= 18 & ?a < 65 -> b(?p, L)\n"
            "age(?p, ?a) & ?a >= 65 -> b(?p, H)",
            ["0 <= age < 18"],
        ),
        (COLOUR + "colour(?p, red) -> not go(?p)\ncolour(?p, green) -> go(?p)", ["colour = amber"]),
        (SCORE + "s(?p) >= 6 -> admit(?p)\ns(?p) <= 2 -> home(?p)", ["s = 4"]),
    ],
)
def test_a_gap(text, missed):
    findings = kbedit.loads(text).review().findings
    assert [each.message.split("covers ")[1].split(", be")[0] for each in findings] == missed


@pytest.mark.parametrize(
    "text",
    [
        "f: t(?x, ?v) & ?v > 5 -> q(?x)\nr: t(?y, ?w) & ?w > 9 -> q(?y)",
        "f: a(?x) -> q(?x)\nr: a(Ann) -> q(Ann)",
        "f: a -> q\nr: a -> q",
        "f: m -> q\na -> m\nr: a -> q",
        "f: a | b -> q\nr: b & c -> q",
        "f: a -> q\nr: (a & b) | (a & c) -> q",
        "f: a -> q unless c\nr: a & b -> q unless c",
        "f: a -> q\nr: a & b -> q 9 of 10",
        "f: a -> q [0.8, 1]\nr: a & b -> not q [0.8, 1]\nf overrides r",
        "f: a -> q [0.8, 1]\nr: a -> q [0.8, 1]",
        COLOUR + "f: not colour(?p, red) -> q(?p)\nr: colour(?p, green) -> q(?p)",
        SCORE + "f: s(?p) >= 2 -> q(?p)\nr: s(?p) >= 4 -> q(?p)",
    ],
)
def test_a_redundant_rule(text):
    assert [each[:3] for each in found(text)] == [("redundant", "r", "f")]


@pytest.mark.parametrize(
    ("text", "rules"),
    [
        ("w: base q(?p) [0.5]\nf: a(?p) -> q(?p) [0.1]\ng: not a(?p) -> not q(?p) [0.8]", "wfg"),
        (
            AGE + "w: base q(?p) [0.1]\nf: age(?p, ?a) & ?a < 65 -> q(?p) [0.2]\n"
            "g: age(?p, ?a) & ?a >= 65 -> q(?p) [0.3]",
            "wfg",
        ),
        (
            COLOUR + "w: base q(?p) [0.1]\nf: colour(?p, red) -> q(?p) [0.2]\n"
            "g: colour(?p, amber) -> q(?p) [0.3]\nh: colour(?p, green) -> q(?p) [0.3]",
            "wfgh",
        ),
        (
            "w: base q [0.1]\nf: a -> q [0.2]\n"
            "g: not a & b -> q [0.3]\nh: not a & not b -> q [0.4]",
            "wfgh",
        ),
        ("f: a(?x) -> q(?x) 90 of 100\ng: a(?y) -> q(?y) 10 of 100", "fg"),
        (
            DX + AGE + "f: age(?p, ?a) & ?a < 5 -> dx(?p, Flu) 80 of 100\n"
            "g: age(?p, ?a) & 5 > ?a -> dx(?p, Cold) 70 of 100",
            "fg",
        ),
        (DX + "f: base dx(?p, Flu) 20 of 100\ng: base dx(?p, Cold) 30 of 100", "fg"),
        ("w: base q(?p) [0.1]\nf: a(?p) -> q(?p) [0.8]\ng: base a(?p) [0.5]", "wfg"),
        ("f: a(?p) -> flu(?p) [0.6]\ng: a(?p) -> ill(?p) [0.2]\nh: flu(?p) -> ill(?p)", "fgh"),
    ],
)
def test_rates_that_cannot_all_be_true(text, rules):
    assert found(text, "impossible rates") == [("impossible rates", *rules)]


def test_rules_that_no_case_or_row_uses(tmp_path):
    kb = kbedit.loads(
        DX
        + "base dx(?p, Flu) [0.3]\nf: a(?p) -> dx(?p, Flu) [0.6]\ng: b(?p) -> dx(?p, Cold) [0.9]\n"
        "h: not b(?p) -> dx(?p, Cold) [0.5]\ncase Ann {\n  a(Ann)\n}\n"
    )
    assert [each.message for each in kb.review().findings] == ["no case uses g", "no case uses h"]
    (tmp_path / "t.csv").write_text("a,b\nno,yes\nyes,yes\n")
    result = kb.review(tmp_path / "t.csv")
    assert [each.message for each in result.findings] == ["no case or row uses h"]
    assert (result.used, result.cases, result.rows) == (3, 1, 2)


def test_a_class_s_rates_for_all_the_values_are_used_together():
    rates = "a(?p) -> dx(?p, Flu) 6 of 10\na(?p) -> dx(?p, Cold) 4 of 10\n"
    assert found(DX + rates + "case Ann {\n  a(Ann)\n}\n") == []


def test_a_case_gives_a_number_where_the_conclusion_takes_one():
    findings = kbedit.loads("goal dose(number)\nadvised(?n) -> dose(?n)").review().findings
    values = {fact.atom.args[0] for fact in findings[0].case.statements}
    assert len(values) == 2
    assert not any(isinstance(value, str) for value in values)


def test_a_flood_of_contradictions_is_cut_short_and_says_so():
    text = "".join(f"a{n} -> {'not ' * (n % 2)}q\n" for n in range(20))
    result = kbedit.loads(text).review()
    assert (len(result.findings), len(result.notes)) == (20, 1)


def test_it_can_be_cancelled_in_every_phase():
    rules = (
        f"a{n}(?p) & t(?p, ?v) & ?v > {n} -> q{n % 7}(?p){' 3 of 9' * (n % 2)}" for n in range(600)
    )
    statements = Document("\n".join(rules)).statements()
    assert longest_share(lambda progress: review(statements, progress=progress)) < 0.2

    def cancel(stage, *_):
        if stage == "Looking for gaps":
            raise Cancelled

    with pytest.raises(Cancelled):
        review(statements, progress=cancel)
