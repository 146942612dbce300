from collections import Counter, defaultdict
from math import prod

import pytest

import kbedit
from kbedit.language import edits
from kbedit.language.syntax.statements import Rule
from kbedit.resources import SAMPLES


def near(*ends):
    return pytest.approx(ends, abs=0.0001)


def switch_on(kb):
    (entry,) = [entry for entry in kb.document if not entry.enabled]
    kb.apply(edits.switch(kb.document, entry, enabled=True))


@pytest.mark.parametrize("path", sorted(SAMPLES.glob("*.kb")), ids=lambda path: path.stem)
def test_a_sample_has_a_title_no_warnings_and_expectations_that_hold(path):
    kb = kbedit.load(path)
    assert kb.text.startswith("# ")
    assert [str(each) for each in kb.diagnostics() + kb.check()] == []


@pytest.fixture
def tweety():
    return kbedit.load(SAMPLES / "tweety.kb")


def test_tweety_flies_until_the_ostrich_is_switched_on(tweety):
    # Moulting gives 0.05 x 0.6 = 0.03 against, so the conflict is 0.9 x 0.03 = 0.027.
    low, high = 1 - 0.1 / 0.973, 0.98 * 0.97 / 0.973
    assert tweety.belief("flies(Tweety)").range == near(low, high)
    assert tweety.belief("nests_high(Tweety)").range == near(low * 0.8, 1)
    switch_on(tweety)
    assert tweety.belief("flies(Tweety)").range == near(0, 0.16113 * 0.97)
    assert tweety.belief("nests_high(Tweety)").range == near(0, 1)
    assert tweety.check() == []


@pytest.mark.parametrize("cutoff", [{"c1": 0.04}, {"c2": 0.85}])
def test_either_cutoff_drops_tweetys_faint_worry(tweety, cutoff):
    (answer,) = tweety.ask("flies(Tweety)", **cutoff)
    assert (answer.belief.range, answer.belief.status) == (near(0.9, 0.98), "cutoff")


def test_a_lower_g_widens_tweetys_counted_rule(tweety):
    assert tweety.belief("sings(Tweety)").range == near(0.4810, 0.8545)
    tweety.set(g=0.01)
    assert tweety.belief("sings(Tweety)").range == near(0.4161, 0.8843)


def test_the_override_settles_the_nixon_diamond():
    kb = kbedit.load(SAMPLES / "nixon.kb")
    assert kb.belief("pacifist(Nixon)").conflict == pytest.approx(0.81)
    switch_on(kb)
    assert kb.belief("pacifist(Nixon)").range == near(0, 0.1)
    assert len(kb.check()) == 2


def test_each_paragraph_of_the_lecture_shows_what_its_caption_says():
    kb = kbedit.KnowledgeBase()
    shown = []
    for paragraph in (SAMPLES / "tweety_lecture.kb").read_text("utf-8").split("\n\n")[:9]:
        assert paragraph.startswith("# ")
        kb.tell(paragraph)
        shown.append(kb.belief("flies(Tweety)").range)
    assert shown == [
        (0, 1),
        *[near(0.9, 0.98)] * 3,
        near(0.4 * 0.9, 0.4 * 0.98 + 0.6 * 0.16113),
        near(0, 0.16113),
        near(0, 0.13319),
        near(0.00682, 0.18893),
        near(0.00682 * 0.94 / (1 - 0.00682 * 0.06), 0.18893 * 0.94 / (1 - 0.00682 * 0.06)),
    ]


def counts_of(kb):
    """The cases of each value, for each class of the base's counted rules."""
    classes = defaultdict(Counter)
    for rule in kb.document.statements():
        if isinstance(rule, Rule) and rule.strength.counts:
            value = rule.conclusions[0].atom.args[-1]
            classes[tuple(map(str, rule.premises))][value] = rule.strength.counts.successes
    return classes


def test_the_car_faults_pass_review_and_count_one_population():
    kb = kbedit.load(SAMPLES / "car_faults.kb")
    assert [finding.message for finding in kb.review().findings] == []
    classes = counts_of(kb)
    everyone = classes.pop(())
    assert everyone.total() == 2000
    # The answers to one question share out the cases of every value that they speak of.
    by_question = defaultdict(Counter)
    for premises, counts in classes.items():
        *_, asked = (each for each in premises if "(" in each)
        by_question[asked.removeprefix("not ").partition("(")[0]] += counts
    assert len(by_question) >= 6
    for counts in by_question.values():
        assert counts == {value: everyone[value] for value in counts}


def signs_by_diagnosis(kb):
    """The counts of each sign among those with each diagnosis."""
    signs = defaultdict(dict)
    for rule in kb.document.statements():
        if isinstance(rule, Rule) and rule.strength.counts and rule.premises:
            cause = rule.premises[0].atom
            if cause.predicate == "dx":
                signs[str(rule.conclusions[0])][cause.args[-1]] = rule.strength.counts
    return signs


def test_the_differential_passes_review_and_counts_one_population():
    kb = kbedit.load(SAMPLES / "breathlessness.kb")
    assert [finding.message for finding in kb.review().findings] == []
    classes, signs = counts_of(kb), signs_by_diagnosis(kb)
    everyone = classes[()]
    assert everyone.total() == 2000
    assert classes["known_copd(?p)",] + classes["not known_copd(?p)",] == everyone
    assert len(signs) == 10
    for counts in signs.values():
        assert {value: each.trials for value, each in counts.items()} == everyone
    for attribute in ("chest", "swollen_legs"):
        answers = [counts for sign, counts in signs.items() if sign.startswith(attribute)]
        assert {v: sum(each[v].successes for each in answers) for v in everyone} == everyone


def test_the_ranges_of_a_differential_hold_what_bayes_rule_gives():
    kb = kbedit.load(SAMPLES / "breathlessness.kb")
    signs = signs_by_diagnosis(kb)
    present = ["orthopnoea(?p)", "swollen_legs(?p, both)", 'chest(?p, "crackles on both sides")']
    absent = ["pleuritic_pain(?p)", "fever(?p)"]
    joint = {
        value: n
        * prod(signs[sign][value].successes / n for sign in present)
        * prod(1 - signs[sign][value].successes / n for sign in absent)
        for value, n in counts_of(kb)[()].items()
    }
    cora = kb.case("Cora")
    for value, weight in joint.items():
        low, high = cora.belief(f'dx(Cora, "{value}")').range
        assert low < weight / sum(joint.values()) < high < low + 0.16


def test_the_doctor_is_asked_about_every_sign():
    case = kbedit.load(SAMPLES / "breathlessness.kb").case("New")
    asked = {question.name for question in case.questions()}
    assert asked >= {"chest", "swollen_legs", "temperature", "orthopnoea", "pleuritic_pain"}


def test_the_patrol_asks_for_the_complaint_and_then_only_what_bears_on_it():
    case = kbedit.load(SAMPLES / "car_faults.kb").case("Lorry")
    assert case.questions()[0].name == "complaint"
    case.answer("complaint", "no crank")
    asked = {question.name for question in case.questions()}
    assert asked == {"resting_volts", "lights_dim", "terminals_bad"}
    assert case.belief("fault(Lorry, thermostat)").range == (0, 0)


def test_nobody_goes_home_because_a_question_was_not_asked():
    ben = kbedit.load(SAMPLES / "breathlessness.kb").case("Ben")
    assert ben.belief("admit(Ben)").high < 0.3
    ben.answer("saturation", None)
    assert ben.belief("admit(Ben)").high == 1
