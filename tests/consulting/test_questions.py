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


WARD = 'goal close_ward "Close the ward"\n'


def test_a_goal_with_no_subject_asks_about_the_case():
    rules = 'input fever(?p) "Is there a fever?"\nfever(?p) -> close_ward [0.8, 1]'
    (fever,) = asked(WARD + rules).values()
    assert (fever.text, fever.kind, str(fever.topic)) == (
        "Is there a fever?",
        "yes/no",
        "fever(Ann)",
    )
    rules = "input temp(?p, 30 to 45)\ntemp(?p, ?t) & ?t > 39 -> close_ward [0.8, 1]"
    low, high = tried(asked(WARD + rules)["temp"])
    assert low <= 39 < high


DRUGS = """\
input takes(?p, ?d) "Does ?p take ?d?"
input allergic(?p, ?d) "Is ?p allergic to ?d?"
goal bleed(?p)
goal caution(?p)
nsaid(Aspirin)
takes(?p, ?d) & nsaid(?d) -> bleed(?p) [0.3, 1]
allergic(?p, ?d) -> caution(?p)
"""


def texts(case):
    return {(each.text, each.kind) for each in case.questions()}


@pytest.mark.parametrize("answer", [True, False])
def test_a_name_is_asked_for_only_where_the_base_lists_none(answer):
    case, allergy = case_on(DRUGS), ("Is Ann allergic to …?", "choice")
    assert texts(case) == {("Does Ann take Aspirin?", "yes/no"), allergy}
    case.answer("takes(Ann, Aspirin)", answer)
    assert texts(case) == {allergy}
    case.answer("allergic", "Latex")
    assert (texts(case), case.belief("caution").low) == (set(), 1)


def test_a_value_that_a_rule_names_takes_its_place_in_the_question():
    case = case_on('input takes(?p, ?d) "Does ?p take ?d?"\ntakes(?p, Zinc) -> g(?p)')
    assert texts(case) == {("Does Ann take Zinc?", "yes/no")}


def test_a_name_may_be_asked_for_in_the_first_place():
    case = case_on("input parent(?q, ?p)\ninput ill(?p)\nparent(?q, ?p) & ill(?q) -> risk(?p)")
    (parent,) = case.questions()
    case.answer(parent, "Eve")
    assert case.questions()[0].name == "ill(Eve)"


def test_one_name_is_ranked_afresh_when_an_answer_bears_on_any_name():
    rules = "input takes(?p, ?d)\ninput old(?p)\nnsaid(Aspirin)\n"
    rules += "takes(?p, ?d) & nsaid(?d) -> bleed(?p)\nold(?p) & takes(?p, ?d) -> review(?p)"
    case = case_on(rules)
    case.questions()
    case.answer("old", True)
    assert case.questions() == case_on(rules, old=True).questions()


def test_a_question_behind_a_loop_is_found():
    rules = """\
goal refer(?p)
goal measles(?p)
fever(?p) -> refer(?p)
rash(?p) -> refer(?p)
contact(?p) -> rash(?p) [0.5, 1]
measles(?p) -> rash(?p) [0.9, 1]
rash(?p) -> measles(?p) [0.6, 1]
"""
    assert list(asked(rules, fever=True)) == ["contact"]


def test_a_reading_that_leads_to_alternatives_is_tried_on_each_side():
    rules = "goal g(?p)\ninput t(?p, 0 to 50)\nt(?p, ?v) & ?v > 39 -> g(?p) | h(?p)\nnot h(Ann)"
    low, high = tried(asked(rules)["t"])
    assert low <= 39 < high


def test_a_narrow_window_is_found():
    rules = "input t(?p, 30 to 45)\nt(?p, ?t) & (?t - 37) * (?t - 37) < 0.25 -> normal(?p)"
    assert [each.value for each in asked(rules)["t"].outcomes if each.beliefs] == [37]


def test_a_certainty_is_still_asked_about_while_an_answer_could_contradict_it():
    rules = "a(?p) -> g(?p)\nb(?p) -> not g(?p)"
    assert list(asked(f"goal g(?p)\n{rules}", a=True)) == ["b"]
    assert asked(rules, a=True) == {}  # what is no declared goal denies b, which settles it
    assert asked("a(?p) -> g(?p)\nb(?p) -> not g(?p) [0.9, 1]", a=True) == {}


def test_a_value_that_is_not_listed_is_tried_too():
    rules = "input job(?p, {Cook, Vet, ...})\njob(?p, ?j) & ?j != Cook & ?j != Vet -> other(?p)"
    assert list(asked(rules)) == ["job"]


def test_answers_that_could_never_come_together_are_not_asked_for():
    assert asked("a(?p) & b(?p) -> m(?p)\nm(?p) & not a(?p) -> g(?p)") == {}


def test_no_assurance_is_given_where_one_question_could_not_ask_for_the_answer():
    case = case_on("input dose(?p, ?drug, number)\ndose(?p, ?d, ?n) & ?n > 5 -> review(?p)")
    with pytest.warns(UserWarning, match="could not try every answer"):
        assert case.questions() == []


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
