"""`in {…}`, whole numbers, answers as points and named totals, through every front."""

import random
from collections import Counter
from itertools import product
from math import prod

import pytest

import kbedit
from kbedit.language.parsing.parser import parse_literal, parse_statement
from kbedit.reasoning.reasoner import Reasoner

# The questionnaire is made up.
MOOD = """\
input sleep(?p, whole 0 to 3) "Sleep"
input calm(?p, {0, 1, 2}) "Calm"
input alone(?p) "Alone"
input region(?p, {north, east, south}) "Region"
goal half(?p, number) "Half"
score mood(?p) "Mood" {
  ?n: sleep(?p, ?n)
  ?m: calm(?p, ?n) & ?m = 1 - ?n
  1.5: alone(?p)
  1: region(?p, ?r) & ?r in {north, east}
}
mood(?p) = ?t & ?h = ?t / 2 -> half(?p, ?h)
"""
POINTS = [
    {f"sleep(Ann, {n})": n for n in range(4)},
    {f"calm(Ann, {n})": 1 - n for n in range(3)},
    {"alone(Ann)": 1.5, "not alone(Ann)": 0},
    {"region(Ann, north)": 1, "region(Ann, east)": 1, "region(Ann, south)": 0},
]
ANN = "sleep(Ann, 2)\ncalm(Ann, 0)\nalone(Ann)\nregion(Ann, south)\n"


def halves(kb):
    return {a: round(b.low, 9) for a, b in kb.beliefs().items() if a.startswith("half") and b.low}


def errors(text):
    with pytest.raises(kbedit.KBError) as raised:
        kbedit.loads(text)
    return [each.cause for each in raised.value.diagnostics]


def test_bounds_and_total_follow_the_answers_under_edits_and_in_both_chainers():
    chance, kb, said = random.Random(1), kbedit.loads(MOOD + "sleep(Ann, 0)"), {0: "sleep(Ann, 0)"}
    settled = 0
    for _ in range(60):
        item = chance.randrange(4)
        if item in said:
            kb.retract(said.pop(item))
        if not item or chance.random() < 0.85:
            said[item] = chance.choice(list(POINTS[item]))
            kb.tell(said[item])
        possible = [[p[said[n]]] if n in said else p.values() for n, p in enumerate(POINTS)]
        sums = [sum(each) for each in product(*possible)]
        assert kb.total("mood(Ann)") == (min(sums), max(sums))
        expected = {f"half(Ann, {sums[0] / 2:g})": 1} if len(said) == 4 else {}
        assert halves(kb) == expected
        asked = Reasoner(kb.document.statements()).ask(parse_literal("half(Ann, ?h)"))
        assert {str(a.literal): a.belief.low for a in asked if a.belief.low} == expected
        settled += bool(expected)
    assert settled > 10


def test_each_total_has_the_chance_of_the_worlds_that_give_it():
    signs = {
        "a": (0.1, 0.5, 0.3),
        "b": (0.2, 0.6, 0.4),
        "c": (0.3, 0.2, 0.7),
        "d": (-0.3, 0.5, 0.5),
    }
    criteria = "; ".join(f"{points}: {name}" for name, (points, _, _) in signs.items())
    facts = [f"{name} [{c}, {round(1 - d, 9)}]" for name, (_, c, d) in signs.items()]
    kb = kbedit.loads("\n".join([f"score s {{ {criteria} }}", "s() = ?t -> half(?t)", *facts]))
    expected = Counter()
    for world in product(*(((points, c), (0, d)) for points, c, d in signs.values())):
        total = round(sum(points for points, _ in world), 9) + 0
        expected[f"half({total:g})"] += prod(p for _, p in world)
    assert halves(kb) == pytest.approx(dict(expected))


def test_a_total_serves_in_an_exception_an_alternative_and_another_score():
    kb = kbedit.loads(
        MOOD + ANN + "alone(?p) -> calmer(?p) unless mood(?p) = ?t & ?t * 2 > 8\n"
        "?t = mood(?p) & (?t > 9 | floor(?t) = 4) -> odd(?p)\n"
        "score outer(?p) { 2: mood(?p) = ?t & ?t ^ 2 > 20; 1: mood(?p) = ?t & ?t ^ 2 > 21 }\n"
    )
    assert (kb.belief("calmer(Ann)").low, kb.belief("odd(Ann)").low) == (0, 1)
    assert kb.total("outer(Ann)") == (2, 2)


@pytest.mark.parametrize(
    ("test", "expected"),
    [
        ("?r in {a, 2.0}", "a 2"),
        ("?r not in {a, 2}", "b 0.1"),
        ("?r * 3 in {0.3}", "0.1"),
        ("?r * 3 not in {0.3}", "2"),
    ],
)
def test_a_list_is_tested_by_chaining_and_by_resolution(test, expected):
    values = ["a", "b", "2", "0.1"]
    facts = "".join(f"v({each})\nnot z({each})\n" for each in values)
    kb = kbedit.loads(
        f"{facts}v(?r) & {test} -> w(?r)\n"
        f"v(?r) & {test} -> x(?r) | y(?r)\nx(?r) -> u(?r)\ny(?r) -> u(?r)"
    )
    assert [each for each in values if kb.belief(f"w({each})").low] == expected.split()
    proved = [each for each in values if kb.ask(f"u({each})", by="resolution")[0].belief.low]
    assert proved == expected.split()


@pytest.mark.parametrize(
    ("wide", "narrow"),
    [
        ("v(?p, ?r) & ?r in {1, 2, 3}", "v(?p, ?r) & ?r in {3, 2}"),
        ("v(?p, ?r) & ?r not in {0}", "v(?p, ?r) & ?r in {3, 2}"),
        ("s(?p) >= 1", "s(?p) = ?t & ?t >= 2"),
    ],
)
def test_the_narrower_rule_wins(wide, narrow):
    kb = kbedit.loads(
        f"term v(?p, whole 0 to 3)\nscore s(?p) {{ ?n: v(?p, ?n) }}\nv(Ann, 2)\n"
        f"{wide} -> q(?p) [0.9, 1]\n{narrow} -> not q(?p) [0.8, 1]"
    )
    assert kb.belief("q(Ann)").range == pytest.approx((0, 0.2))


def test_why_tells_the_points_and_only_the_total_that_there_is():
    kb = kbedit.loads(MOOD + ANN)
    assert "so the total is 2 + 1 + 1.5 = 4.5." in kb.why("mood(Ann)")
    why = kb.why("half(Ann, 2.25)")
    assert "That is worked out from “Mood: 4.5”." in why and "does not apply" not in why
    kb.retract("calm(Ann, 0)")
    assert "-1 to 1 points, open" in kb.why("mood(Ann)")
    assert "the total is 2.5 to 4.5, and is not settled" in kb.why("half(Ann, 2.25)")


def test_consult_asks_until_the_total_is_settled_and_takes_only_whole_numbers(tmp_path):
    kb = kbedit.loads(MOOD)
    case, answers = kb.case("Ann"), {"sleep": 2, "calm": 0, "alone": True, "region": "south"}
    with pytest.raises(kbedit.KBError, match="whole number"):
        case.answer("sleep", 1.5)
    while answers:
        questions = case.questions()
        assert {each.name for each in questions} == set(answers)
        case.answer(questions[0], answers.pop(questions[0].name))
    view = case.view()
    assert (view.questions, view.is_complete) == ((), True)
    assert [each.title for each in view.goals[0].results] == ["Half: 2.25"]
    case.keep()
    kb.report(tmp_path / "mood.html")
    page = (tmp_path / "mood.html").read_text("utf-8")
    assert all(
        each in page
        for each in ("a whole number from 0 to 3", "north or east", "Mood ÷ 2", "1 − Calm")
    )


@pytest.mark.parametrize(
    ("domain", "test", "answer"),
    [
        ("0 to 1000", "ln(?v) > 3.91 & sqrt(?v) < 7.1", 50),
        ("number", "exp(?v) > 20 & ?v ^ 2 < 9.1", 3),
        ("whole 0 to 100", "round(?v / 7) = 9 & abs(?v - 61) < 1", 61),
        ("date", 'years(?v, "2026-03-10") = 18', "2008-03-10"),
        ("number", "?v in {17.5, 400}", 17.5),
    ],
)
def test_consult_finds_the_narrow_window_of_a_formula(domain, test, answer):
    kb = kbedit.loads(f"input v(?p, {domain})\ngoal q(?p)\nv(?p, ?v) & {test} -> q(?p)")
    case = kb.case("Ann")
    assert [each.name for each in case.questions()] == ["v"]
    case.answer("v", answer)
    assert case.belief("q(Ann)").low == 1


def test_review_knows_whole_numbers_lists_and_totals():
    def found(text):
        return [each.kind for each in kbedit.loads(text).review().findings]

    rows = "goal g(?p, {a, b})\nv(?p, ?n) & ?n <= 1 -> g(?p, a)\nv(?p, ?n) & ?n >= 2 -> g(?p, b)"
    assert found(f"input v(?p, 0 to 3)\n{rows}") == ["gap"]
    assert found(f"input v(?p, whole 0 to 3)\n{rows}") == []
    assert found(f"input v(?p, whole 0 to 3)\n{rows.replace('>= 2', 'in {3}')}") == ["gap"]
    assert found(MOOD) == []
    assert found(MOOD + "mood(?p) = ?t & ?t > 6.5 -> half(?p, 9)") == ["never applies"]
    clash = "goal q(?p)\nmood(?p) = ?t & ?t > 6 -> q(?p)\nsleep(?p, 3) -> not q(?p)"
    assert found(MOOD + clash) == ["contradiction"]


def test_a_table_must_hold_whole_numbers(tmp_path):
    (table := tmp_path / "rows.csv").write_text("sleep,alone\n1,yes\n1.5,no\n")
    with pytest.raises(kbedit.KBError, match="not a whole number"):
        kbedit.loads(MOOD).review(table)


def test_rename_and_diff_see_into_a_list():
    kb = kbedit.loads(MOOD)
    assert not kb.diff(kbedit.loads(MOOD.replace("in {north, east}", "in {east, north}")))
    assert kb.diff(kbedit.loads(MOOD.replace("in {north, east}", "in {east}")))
    kb.rename("individual", "north", "west")
    kb.rename("predicate", "mood", "spirits")
    assert kb.text == MOOD.replace("north", "west").replace("mood", "spirits")


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("sleep(Ann, 1.5)", "a whole number from 0 to 3"),
        ("region(?p, ?r) & ?r in {nort} -> half(?p, 1)", "did you mean north?"),
        ("region(?p, ?r) & ?r in {east, east} -> half(?p, 1)", "listed twice"),
        ("alone(?p) & ?r in {east} -> half(?p, 1)", "?r is unbound"),
        ("score s(?p) { ?n: half(?p, ?n) }", "whole 0 to 3"),
        ("score s(?p) { ?n: alone(?p) }", "nothing here gives ?n a value"),
        ("input w(?p, whole 0 to 2.5)", "whole numbers too"),
        ("sleep(?p, ?n) & ?m = log(?n) -> half(?p, ?m)", "nor one of the functions"),
        ("sleep(?p, ?n) & 1 + log(?n) > 1 -> half(?p, 1)", "none of the functions"),
        ("sleep(?p, ?n) & ?m = max(?n) -> half(?p, ?m)", "max takes 2 or more arguments"),
        ("sleep(?p, ?n) & abs(?m) > 1 -> half(?p, 1)", "must give ?m a value"),
        ("sleep(?p, ?n) & ?n ** 2 > 1 -> half(?p, 1)", "a power is written"),
        ("mood(?p) / 2 > 1 -> half(?p, 1)", "name its total"),
        (
            f"score s(?p) {{ {'; '.join(f'{2**n}: alone(?p)' for n in range(40))} }}\n"
            "s(?p) = ?t -> half(?p, ?t)",
            "too many to name the total",
        ),
    ],
)
def test_a_mistake_is_explained(line, cause):
    assert any(cause in each for each in errors(MOOD + line)), errors(MOOD + line)


SHADOWING = """\
score exp(?p) { 1: worked(?p) }
score max(?p) { 1: exp(?p) >= 1 }
worked(Ann)
in(whole, years)
exp(?p) >= 1 | idle(?p) -> a(?p)
worked(?p) & exp(?p) >= 1 & max(?p) >= 1 -> b(?p) unless exp(?p) > 5
in(?x, ?y) & ?x = whole & ?y != ln -> min(?x, ?y)
"""


def test_a_released_file_that_uses_the_new_words_as_names_keeps_its_meaning():
    kb = kbedit.loads(SHADOWING)
    assert [kb.belief(each).low for each in ("a(Ann)", "b(Ann)", "min(whole, years)")] == [1, 1, 1]
    statements = kb.document.statements()
    assert [parse_statement(str(each)) for each in statements] == statements
    with pytest.raises(kbedit.KBError, match="a function or a score"):
        kb.tell("worked(?p) & exp(?p) >= 2 -> c(?p)")
    kb.rename("predicate", "exp", "skill")
    assert kb.text == SHADOWING.replace("exp", "skill")


@pytest.mark.parametrize("own", ["main", "included"])
def test_a_score_with_a_functions_name_holds_across_files(tmp_path, own):
    lines = ["score years(?p) { 2: worked(?p) }\n", "worked(?p) & years(?p) >= 2 -> senior(?p)\n"]
    lines += ["score exp(?p) { 1: worked(?p) }\n", "worked(?p) & exp(?p) >= 1 -> skilled(?p)\n"]
    scores, rules = "".join(lines[::2]), "".join(lines[1::2])
    first, second = (scores, rules) if own == "main" else (rules, scores)
    main = tmp_path / "main.kb"
    main.write_text(text := f'include "other.kb"\nworked(Ann)\n{first}', encoding="utf-8")
    (tmp_path / "other.kb").write_text(second, encoding="utf-8")
    kb = kbedit.load(main)
    assert [kb.belief(each).low for each in ("senior(Ann)", "skilled(Ann)")] == [1, 1]
    kb.save()
    assert main.read_text(encoding="utf-8") == text
