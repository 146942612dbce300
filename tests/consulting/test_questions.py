import random
from itertools import product
from math import log2

import pytest

import kbedit
from tests.consulting.bases import CLINIC, DENTIST


def case_on(text, **answers):
    case = kbedit.loads(text).case("Ann")
    for name, value in answers.items():
        case.answer(name, value)
    return case


def asked(text, **answers):
    return {each.name: each for each in case_on(text, **answers).questions()}


def tried(question):
    return [each.value for each in question.outcomes]


def entropy(p):
    return -p * log2(p) - (1 - p) * log2(1 - p)


def test_the_most_telling_question_is_first_and_what_needs_others_is_last():
    found = asked(CLINIC)
    assert list(found) == ["fever", "crackles", "sputum", "confused", "urea"]
    assert found["fever"].tells == "would tell Pneumonia from COPD"
    assert found["confused"].tells == "matters together with “Blood urea”"
    assert found["sputum"].values == ("none", "clear", "green")


def test_a_models_question_is_worth_its_mutual_information():
    found = asked(DENTIST)
    assert list(found) == ["catch", "toothache"]
    by_hand = entropy(0.2 * 0.9 + 0.8 * 0.2) - 0.2 * entropy(0.9) - 0.8 * entropy(0.2)
    assert found["catch"].worth == pytest.approx(by_hand)
    after = asked(DENTIST, toothache=True)["catch"]
    assert after.outcomes[0].chance == pytest.approx(0.6 * 0.9 + 0.4 * 0.2)


def test_causes_that_matter_only_together_are_offered():
    rows = "true, true: 0 1\ntrue, false: 1 0\nfalse, true: 1 0\nfalse, false: 0 1"
    model = "variable a\nvariable b\nvariable c\nP(a) { 0.5 0.5 }\nP(b) { 0.5 0.5 }\n"
    assert list(asked(f"goal c\n{model}P(c | a, b) {{\n{rows}\n}}")) == ["a", "b"]


@pytest.mark.parametrize(("answers", "rate"), [({}, 0.3), ({"fever": True}, 0.75)])
def test_an_answers_chance_follows_the_answers_so_far(answers, rate):
    crackles = asked(CLINIC, **answers)["crackles"]
    by_hand = rate * 200 / 300 + (1 - rate) * 200 / 700
    assert crackles.outcomes[0].chance == pytest.approx(by_hand, abs=0.003)


def test_a_rare_sign_is_worth_less_than_a_common_one():
    base = "base flu(?p) 500 of 1000\na(?p) -> flu(?p) 19 of 20\nb(?p) -> flu(?p) 320 of 400"
    found = asked(base)
    assert list(found) == ["b", "a"]
    assert found["a"].outcomes[0].chance == pytest.approx(0.02, abs=0.002)


def test_a_number_is_tried_on_each_side_of_each_threshold():
    rules = "t(?p, ?v) & ?v < 35 -> cold(?p)\nt(?p, ?v) & ?v >= 38.5 -> hot(?p)"
    low, usual, high = tried(asked(rules)["t"])
    assert low < 35 <= usual < 38.5 <= high


def test_thresholds_are_found_through_computed_values():
    rules = """\
weight(?p, ?w) & height(?p, ?h) & ?b = ?w / (?h * ?h) -> bmi(?p, ?b)
bmi(?p, ?b) & ?b >= 30 -> obese(?p)
input weight(?p, 1 to 300)
input height(?p, 0.5 to 2.5)
"""
    assert [each.worth for each in asked(rules).values()] == [0, 0]
    under, over = tried(asked(rules, height=2)["weight"])
    assert under < 120 <= over
    short, tall = tried(asked(rules, weight=120)["height"])
    assert 0.5 <= short <= 2 < tall <= 2.5


def test_a_date_is_tried_on_each_side():
    rules = 'input due(?l, date)\ntoday("2026-03-01")\n'
    rules += "due(?l, ?d) & today(?t) & ?t - ?d > 30 -> overdue(?l)"
    early, late = tried(asked(rules)["due"])
    assert early < "2026-01-30" <= late


def test_two_of_three_is_asked_until_it_is_settled_either_way():
    rule = "at least 2 of (a(?p), b(?p), c(?p)) -> g(?p) [0.8, 1]"
    assert list(asked(rule)) == ["a", "b", "c"]
    assert asked(rule, a=True)["b"].worth > 0
    assert list(asked(rule, a=False)) == ["b", "c"]
    assert asked(rule, a=True, b=True) == asked(rule, a=False, b=False) == {}


def test_a_score_that_is_a_goal_is_asked_for():
    score = "score s(?p) {\n3: a(?p)\n1: b(?p)\n}"
    assert list(asked(score)) == ["a", "b"]
    assert list(asked(score, a=True)) == ["b"]


def test_further_arguments_come_from_rules_facts_and_answers():
    drugs = "clashes(Aspirin)\ntakes(?p, ?d) & clashes(?d) -> warn(?p)"
    assert list(asked(drugs)) == ["takes(Ann, Aspirin)"]
    family = "input mother(?p, {...})\ninput ill(?p)\nmother(?p, ?m) & ill(?m) -> risk(?p)"
    assert list(asked(family)) == ["mother"]
    assert list(asked(family, mother="Eve")) == ["ill(Eve)"]


def test_a_skipped_question_takes_its_partner_with_it():
    case = case_on("a(?p) & b(?p) -> g(?p)\nc(?p) -> h(?p)")
    case.skip("a")
    assert [each.name for each in case.questions()] == ["c"]


def test_one_goal_can_be_pursued():
    assert [each.name for each in case_on(CLINIC).questions("admit")] == ["confused", "urea"]


def test_a_lead_is_followed_before_a_goal_that_nothing_points_to():
    rules = "a(?p) -> g(?p) [0.5, 1]\nb(?p) -> g(?p) [0.9, 1]\nc(?p) -> h(?p) [0.9, 1]"
    assert list(asked(rules, a=True)) == ["b", "c"]


INPUTS = "abcd"


def random_base(chance):
    def condition(names):
        parts = [chance.choice(["", "", "not "]) + name for name in chance.sample(names, 3)]
        joined = [f"({parts[0]} | {parts[1]})", f"at least 2 of ({', '.join(parts)})"]
        return chance.choice([parts[0], " & ".join(parts[:2]), " & ".join(parts), *joined])

    lines = [*(f"input {name}" for name in INPUTS), "goal g", "goal h"]
    for head in "mmgghh":
        names = [*INPUTS, *"m" * (head != "m")]
        unless = f" unless {' & '.join(chance.sample(names, chance.randint(1, 2)))}"
        strength = chance.choice(["", " [0.7, 1]", " [0.2, 0.4]"])
        lines.append(f"{condition(names)} -> {head}{unless * (chance.random() < 0.25)}{strength}")
    return "\n".join(lines)


@pytest.mark.parametrize("seed", range(60))
def test_an_interview_ends_only_when_no_answers_could_change_the_result(seed):
    chance = random.Random(seed)
    kb = kbedit.loads(random_base(chance))
    case, left = kb.case("Ann"), list(INPUTS)
    while questions := case.questions():
        afresh = kb.case("Ann")
        afresh.consultation = case.consultation
        assert questions == afresh.questions()
        case.answer(name := chance.choice(questions).name, chance.random() < 0.5)
        left.remove(name)
    result = {atom: pytest.approx(belief.range) for atom, belief in case.goals()}
    for values in product([True, False, None], repeat=len(left)):
        for name, value in zip(left, values, strict=True):
            case.answer(name, value)
        assert {atom: belief.range for atom, belief in case.goals()} == result
