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
    # One sample shows a cover on purpose, and is offered a base rate for it.
    offers = ["Add a base rate"] * (path.stem == "car_faults")
    found = kb.diagnostics() + kb.check()
    assert [each.fixes[0].title if each.fixes else str(each) for each in found] == offers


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


def test_white_smoke_points_to_the_hatchbacks_gasket():
    kb = kbedit.load(SAMPLES / "car_faults.kb")
    assert sum(isinstance(each, Rule) for each in kb.document.statements()) >= 60
    assert kb.belief("blown_gasket(Hatchback)").range == (0, 1)
    switch_on(kb)
    assert kb.belief("blown_gasket(Hatchback)").range == near(0.4232, 0.7541)  # 18 of 30
