"""Advice, what it still depends on, which question is asked when, and how an interview ends."""

import datetime
import io
import json
import random
from pathlib import Path

import pytest

import kbedit
from kbedit.cli.main import main
from kbedit.consulting.adviser import Adviser, BadAnswer
from kbedit.consulting.consultation import Consultation
from kbedit.language.parsing.parser import parse_statement
from kbedit.resources import SAMPLES
from tests.consulting.test_stopping import atom_of, combinations_of, is_open, load, valid_base

CLAIMS = Path(__file__).parents[1] / "cases" / "advising" / "claims.kb"
SIGNS = """
set signs = independent
goal ill(?p) "Ill"
input look(?p) "Look"
input hint(?p) "Hint"
input scan(?p) "Scan"
base ill(?p) [0.5, 0.5]
ill(?p) -> look(?p) [0.8, 0.8]
not ill(?p) -> look(?p) [0.2, 0.2]
ill(?p) -> hint(?p) [0.52, 0.52]
not ill(?p) -> hint(?p) [0.48, 0.48]
ill(?p) -> scan(?p) [0.99, 0.99]
not ill(?p) -> scan(?p) [0.01, 0.01]
"""


def case_of(text, **answers):
    case = kbedit.loads(text).case("Ann")
    for name, value in answers.items():
        case.answer(name, value)
    return case


def goal(case, name):
    return next(each for each in case.view().goals if each.name == name)


def asked(case):
    return [each.name for each in case.view().questions]


@pytest.mark.parametrize(
    ("strength", "advice"),
    [
        ("[0.51, 0.6]", "yes"),
        ("[0.5, 0.9]", "undecided"),
        ("[0.2, 0.5]", "undecided"),
        ("[0.1, 0.49]", "no"),
    ],
)
def test_advice_needs_the_whole_range_on_one_side_of_a_half(strength, advice):
    assert case_of(f"goal g(?p)\na(?p) -> g(?p) {strength}", a=True).advice() == {"g": advice}


@pytest.mark.parametrize(
    ("rules", "advice", "listed"),
    [
        ("a(?p) -> v(?p, X) [0.3, 1]", "X", "XYZ"),
        ("a(?p) -> v(?p, X)", "X", "X"),
        ("a(?p) -> not v(?p, X)", "undecided", "YZ"),
        ("a(?p) -> v(?p, X) [0.4, 1]\na(?p) -> v(?p, Y) [0.4, 1]", "undecided", "XYZ"),
    ],
)
def test_an_attribute_advises_its_best_value_and_lists_none_that_is_ruled_out(
    rules, advice, listed
):
    found = goal(case_of(f"goal v(?p, {{X, Y, Z}})\n{rules}", a=True), "v")
    assert (found.advice, "".join(each.text for each in found.listed)) == (advice, listed)


def test_evidence_against_a_number_does_not_advise_it():
    case = case_of("goal n(?p, number)\na(?p) -> not n(?p, 3) [0.9, 1]", a=True)
    assert case.advice() == {"n": "undecided"}


def test_advice_that_an_exception_could_undo_is_never_called_certain(tmp_path, capsys):
    kb = kbedit.load(CLAIMS)
    case = kb.case("Slow")
    for skips in (False, True):
        if skips:
            case.skip("storm")
        refund, owed = case.view().goals
        assert owed.verdict == "Yes, assuming no to “Was there a storm warning?”"
        assert (refund.advice, [each.name for each in refund.provisional]) == ("500", ["storm"])
    kb.report(tmp_path / "slow.html", "Slow")
    kb.report(tmp_path / "all.html")
    main(["why", str(CLAIMS), "owed(Slow)", "--case", "Slow"])
    printed, page = capsys.readouterr().out, (tmp_path / "slow.html").read_text("utf-8")
    for text in (owed.why, refund.why, case.why("refund"), case.why("owed"), printed, page):
        assert "assuming no to “Was there a storm warning?”" in text
        assert not [
            line for line in text.splitlines() if "ertainly" in line and "states" not in line
        ]
    assert "500, assuming" in (tmp_path / "all.html").read_text("utf-8")
    case.answer("storm", False)
    assert (goal(case, "owed").verdict, goal(case, "owed").provisional) == ("Yes", ())
    assert "certainly" in case.why("owed")


def test_an_assumption_is_told_in_the_words_declared_for_it():
    owed = goal(kbedit.load(SAMPLES / "claims.kb").case("Slow"), "owed")
    assert owed.verdict == "Yes, assuming “No storm warning”"


def test_answers_that_undo_advice_only_together_make_it_provisional():
    case = case_of("a(?p) -> g(?p) unless b(?p) & c(?p)", a=True)
    assert goal(case, "g").verdict == "Yes, but “B” or “C” could change that"


def test_advice_is_final_if_the_open_questions_can_move_it_but_not_across_a_half():
    # The odds are 99 after the scan, and at worst 99 × 1/4 × 48/52.
    case = case_of(SIGNS, scan=True)
    assert (asked(case), goal(case, "ill").verdict) == (["look", "hint"], "Yes")
    assert [q.name for q in goal(case_of(SIGNS, look=True), "ill").provisional] == ["scan"]


def test_a_sign_that_is_only_weighed_is_not_said_to_be_assumed():
    acting = SIGNS + "goal treat(?p)\nt ill(?p) > 0.6 -> treat(?p)"
    verdicts = {each.verdict for each in case_of(acting, look=True).view().goals}
    assert verdicts == {"Yes, but “Scan” could change that"}


def test_values_that_tie_share_their_reasons_unless_those_differ():
    text = """goal v(?p, {X, Y, Z})
    a(?p) -> v(?p, X) [0.3, 1]
    a(?p) -> v(?p, Y) [0.3, 1]
    b(?p) -> v(?p, Z) [0.3, 1]"""
    why = goal(kbedit.load(SAMPLES / "breathlessness.kb").case("New"), "dx").why
    assert why.count("That is the base rate") == 1 and "The same goes for “pneumonia”." in why
    why = goal(case_of(text, a=True, b=True), "v").why
    assert (why.count("supported by “a”"), why.count("supported by “b”")) == (2, 1)


def test_a_question_does_not_name_an_amount_that_comes_from_a_trial_answer():
    case = case_of(CLAIMS.read_text(), event="late", days_late=5)
    assert "would settle Refund" in [each.tells for each in case.questions()]


def test_the_report_of_a_case_gives_the_rules_for_its_signs(tmp_path):
    kbedit.load(CLAIMS.parents[1] / "conditions" / "throat.kb").report(
        tmp_path / "case.html", "Looked"
    )
    page = (tmp_path / "case.html").read_text("utf-8")
    assert "114 of 200" in page and "208 of 800" in page and "24 of 800" not in page


def advice_by_hand(reasoner, topic, is_attribute):
    if not is_attribute:
        low, high = reasoner.belief(topic).range
        return "yes" if low > 0.5 + 1e-9 else "no" if high < 0.5 - 1e-9 else "undecided"
    beliefs = {atom: reasoner.belief(atom) for atom in reasoner.matching(topic)}
    order = sorted(beliefs, key=lambda atom: -beliefs[atom].range.middle)
    middles = [beliefs[atom].range.middle for atom in order] + [-1, -1]
    is_clear = middles[0] > middles[1] + 1e-9 and beliefs[order[0]].low > 0
    clashes = any(each.status == "contradiction" for each in beliefs.values())
    return str(order[0].args[-1]) if is_clear and not clashes else "undecided"


def check_final_advice(seed):
    """Return how many pieces of final advice were put to the test."""
    chance = random.Random(seed)
    kb, possible = valid_base(chance, has_otherwise=seed % 2)
    chance.shuffle(possible)
    given = len(possible) * 2 // 3
    findings = tuple(chance.choice(group) for group in possible[:given])
    adviser, now = Adviser(kb.reasoner), load(kb, findings)
    view = adviser.with_questions(adviser.view(Consultation("Ann", "Ann", findings)))
    final = [each for each in view.goals if not each.proviso.text]
    read = {atom.predicate for each in now.rules() for atom in each.atoms()} | {"=", "wind"}
    groups = [[each for each in group if is_open(now, each)] for group in possible[given:]]
    sought = {each.topic.predicate for each in final}
    groups = [g for g in groups if g and atom_of(g[0]).predicate in read - sought]
    for further in combinations_of(groups, chance) if final else ():
        then = load(kb, [*findings, *further])
        for each in final:
            said = "\n".join(map(str, [kb.text, *findings, "# then", *further, each.topic]))
            assert advice_by_hand(then, each.topic, each.is_attribute) == each.advice, said
    return len(final)


@pytest.mark.parametrize("seeds", [range(3), pytest.param(range(3, 40), marks=pytest.mark.sweep)])
def test_no_open_answers_change_advice_that_is_not_provisional(seeds):
    assert sum(map(check_final_advice, seeds)) > len(seeds) / 3


def test_questions_are_ranked_by_bits_for_each_unit_of_cost():
    assert asked(case_of(SIGNS)) == ["scan", "look", "hint"]
    # The scan gives 0.92 bits, and looking 0.28.
    assert asked(case_of(SIGNS.replace('"Scan"', '"Scan" cost 3')))[0] == "scan"
    assert asked(case_of(SIGNS.replace('"Scan"', '"Scan" cost 4')))[0] == "look"


PREGNANCY = """
input cough(?p)
input sex(?p, {female, male}) "Sex"
input age(?p, 0 to 120)
input pregnant(?p) "Pregnant?" when sex(?p, female) & age(?p, ?a) & ?a >= 12
goal scan(?p)
pregnant(?p) -> not scan(?p)
not pregnant(?p) -> scan(?p)
cough(?p) -> scan(?p) [0.3, 1]
"""


@pytest.mark.parametrize(
    ("answers", "expected"),
    [
        ({}, ["sex", "age", "cough"]),
        ({"sex": "female"}, ["age", "cough"]),
        ({"sex": "female", "age": 30}, ["pregnant", "cough"]),
        ({"sex": "male"}, ["cough"]),
        ({"age": 4}, ["cough"]),
    ],
)
def test_a_question_waits_for_its_condition_and_lends_its_worth_meanwhile(answers, expected):
    assert asked(case_of(PREGNANCY, **answers)) == expected


def test_worth_passes_down_a_chain_of_conditions():
    chain = "input a(?p)\ninput b(?p) when a(?p)\ninput c(?p) when b(?p)\nc(?p) -> g(?p)"
    assert [asked(case_of(chain, **given)) for given in ({}, {"a": True})] == [["a"], ["b"]]
    assert asked(case_of(chain, a="perhaps", b=True)) == ["c"]


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ('input a(?p) "A" cost 0', "a cost is above 0"),
        ("input a(?p) cost", "a number after `cost`"),
        ("goal a(?p) cost 2", "`cost` is for an input"),
        ('input a(?p) cost 2 "A"', "the wording comes before"),
        ("input a(?p) when hue(?q, Red)", "about anyone"),
        ("input a(?p) when hue(?p, Rad)", "Rad is no value of hue"),
        ("input a(?p) when hew(?p, Red)", "hew is not declared"),
    ],
)
def test_a_faulty_cost_or_condition_is_refused_at_its_line(line, cause):
    with pytest.raises(kbedit.KBError, match=f"^2:.*{cause}"):
        kbedit.loads(f"input hue(?p, {{Red, Tan}})\n{line}")


@pytest.mark.parametrize(
    "line",
    [
        'input cost(?p, number) "Cost" cost 2.5 when when(?p)',
        "input when cost 3 when cost | not rain",
    ],
)
def test_a_declaration_is_written_as_it_is_read_and_its_words_stay_names(line):
    assert str(parse_statement(line)) == line


def test_the_comment_above_an_input_is_its_help_unless_it_opens_the_file():
    text = (
        "# A title\ninput a(?p)\n# Ask gently,\n# and twice.\ninput b(?p)\na(?p) | b(?p) -> g(?p)"
    )
    assert [each.help for each in case_of(text).questions()] == ["", "Ask gently, and twice."]


def test_a_date_may_be_today():
    first = datetime.date.today()
    (answer,) = case_of("input seen(?p, date)", seen=" Today").view().answers
    assert answer.said in (str(first), str(datetime.date.today()))


@pytest.mark.parametrize(
    ("setting", "answers", "cutoff", "left"),
    [
        ("set c2 = 0.75", {"look": True}, "c2", ["scan", "hint"]),
        ("set c2 = 0.75\nset tag = nil", {"look": False}, "c2", ["scan", "hint"]),
        ("set c1 = 0.05", {"look": True, "scan": False}, "c1", ["hint"]),
    ],
)
def test_a_cutoff_ends_the_interview_says_so_and_can_be_passed(setting, answers, cutoff, left):
    case = case_of(SIGNS + setting, **answers)
    view = case.view()
    assert (view.questions, view.stopped_by, view.is_complete) == ((), cutoff, False)
    with pytest.warns(UserWarning, match=f"Stopped by {cutoff}"):
        case.questions()
    case.go_on()
    assert (asked(case), case.view().stopped_by) == (left, "")


def test_the_cutoffs_leave_what_they_do_not_reach():
    assert asked(case_of(SIGNS + "set c2 = 0.8", look=True)) == ["scan", "hint"]
    assert asked(case_of(SIGNS + "set c1 = 0.05")) == ["scan", "look"]
    other = SIGNS + "set c2 = 0.75\ninput paid(?p)\ngoal treat(?p)\npaid(?p) -> treat(?p)"
    assert asked(case_of(other, look=True)) == ["paid"]
    assert asked(case_of("set c2 = 0.9\na(?p) -> g(?p) unless b(?p)", a=True)) == ["b"]
    assert asked(case_of("set c1 = 0.5\na(?p) & b(?p) -> g(?p)")) == ["a", "b"]


def test_advice_stays_provisional_when_a_cutoff_leaves_its_question_out():
    assert goal(case_of(SIGNS + "set c2 = 0.75", look=True), "ill").provisional


def test_an_interview_that_leaves_a_goal_unknown_offers_the_lines_that_decide_it():
    text = "".join(x for x in CLAIMS.read_text().splitlines(True) if "otherwise" not in x)
    assert case_of(text, event="late").view().offers == ()
    offers = [*map(str, case_of(text, event="late", days_late=2).view().offers)]
    assert offers == ["otherwise not owed(?c)", "otherwise refund(?c, 0)"]
    mended = case_of("\n".join([text, *offers]), event="late", days_late=2)
    assert (mended.advice(), mended.view().offers) == ({"refund": "0", "owed": "no"}, ())


@pytest.mark.parametrize(
    ("answers", "name"),
    [({"a": "yes", "b": "blue"}, "b"), ({"z": 1}, "z"), ({"a": True, "n": 4, "b": None}, "n")],
)
def test_a_bad_answer_among_several_is_named(answers, name):
    adviser = Adviser(
        kbedit.loads(
            "goal g(?p, 0 to 5)\n(a(?p) | b(?p)) & n(?p, ?n) & ?g = 2 * ?n -> g(?p, ?g)"
        ).reasoner
    )
    with pytest.raises(BadAnswer) as refusal:
        adviser.consultation_of(answers)
    assert refusal.value.name == name


def test_consult_and_why_print_the_same_json(monkeypatch, capsys):
    monkeypatch.setattr("sys.stdin", io.StringIO("late\ndays_late = 5\nprice = 800\n"))
    assert main(["consult", str(CLAIMS), "--json"]) == 0
    view = json.loads(capsys.readouterr().out)
    told = [(g["name"], g["advice"], g["low"], g["high"], g["provisional"]) for g in view["goals"]]
    assert told == [("refund", "500", 1, 1, True), ("owed", "yes", 1, 1, True)]
    assert [(q["name"], q["kind"]) for q in view["questions"]] == [("storm", "yes/no")]
    assert main(["why", str(CLAIMS), "refund(Slow, 500)", "--case", "Slow", "--json"]) == 0
    assert json.loads(capsys.readouterr().out) == view["goals"][0]
