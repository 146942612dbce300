import datetime

import pytest

import kbedit
from kbedit.progress import Cancelled

BIRDS = """\
# Birds.
bird(Tweety)
ostrich(?x) -> bird(?x)
birds_fly: bird(?x) -> flies(?x) [0.9, 0.98]  # most do
ostriches: ostrich(?x) -> flies(?x) 0 of 20
flies(?x) -> nests_high(?x) [0.8, 1]
"""
# Wilson's 95% intervals.
NONE_OF_20 = (0, 0.1611)
ONE_OF_21 = (0.0085, 0.2267)


def near(*ends):
    return pytest.approx(ends, abs=0.0001)


@pytest.fixture
def kb():
    return kbedit.loads(BIRDS)


def test_a_belief_has_its_range_tags_and_status(kb):
    belief = kb.belief("flies(Tweety)")
    assert (belief.low, belief.high, belief.tag("unc")) == near(0.9, 0.98, 0.08)
    assert (belief.conflict, belief.status) == (0, "exact")
    assert kb.belief("not flies(Tweety)").range == near(0.02, 0.1)
    assert kb.belief("flies(Nobody)").range == (0, 1)
    assert list(kb.beliefs()) == ["bird(Tweety)", "flies(Tweety)", "nests_high(Tweety)"]


def test_tell_returns_what_moved_and_retract_restores_the_text(kb):
    moved = {str(atom): (old.range, new.range) for atom, old, new in kb.tell("ostrich(Tweety)")}
    assert moved == {
        "ostrich(Tweety)": ((0, 1), (1, 1)),
        "flies(Tweety)": (near(0.9, 0.98), near(*NONE_OF_20)),
        "nests_high(Tweety)": (near(0.72, 1), (0, 1)),
    }
    assert kb.text == BIRDS + "ostrich(Tweety)\n"
    assert len(kb.retract("ostrich( Tweety ).")) == 3
    assert kb.text == BIRDS
    assert kb.belief("flies(Tweety)").range == near(0.9, 0.98)


@pytest.mark.parametrize("told", ["a [0.5, 1]\na -> b", ["a [0.5, 1]", "a -> b"]])
def test_tell_takes_several_statements(told):
    kb = kbedit.KnowledgeBase()
    kb.tell(told)
    assert kb.belief("b").range == (0.5, 1)


def test_telling_a_setting_replaces_the_earlier_one():
    kb = kbedit.loads("set g = 0.5  # bold\n")
    kb.tell("set g = 0.2")
    assert kb.text == "set g = 0.2  # bold\n"


def test_retracting_a_rule_takes_its_trials_and_overrides(kb):
    kb.tell(["trial birds_fly success", "ostriches overrides birds_fly"])
    kb.retract("birds_fly")
    assert "birds_fly" not in kb.text
    assert kb.belief("flies(Tweety)").range == (0, 1)


def test_retract_finds_repeats_whatever_their_variables_are_called():
    kb = kbedit.loads("p(a)\np(?x) -> q(?x)\np(?y) -> q(?y)\n")
    kb.retract("p(?z) -> q(?z)")
    assert kb.text == "p(a)\n"


def test_retracting_a_trial_leaves_others_like_it():
    kb = kbedit.loads("coin: heads 0 of 0\ntrial coin success\ntrial coin success\n")
    kb.retract("trial coin success")
    assert kb.belief("heads").range == near(0.2065, 1)


def test_retract_prefers_a_fact_to_a_rule_of_that_name():
    kb = kbedit.loads("rain\nrain: cloud -> wet\n")
    kb.retract("rain")
    assert kb.text == "rain: cloud -> wet\n"


def test_retract_points_to_a_near_match():
    with pytest.raises(kbedit.KBError, match=r"did you mean `rain \[0.6, 1\]`"):
        kbedit.loads("rain [0.6, 1]").retract("rain")


def test_a_logged_trial_is_written_down_and_counted(kb):
    kb.tell("ostrich(Tweety)")
    kb.log_trial("ostriches", success=True, note='a "hop"', date=datetime.date(2026, 3, 1))
    assert kb.text.endswith('trial ostriches success "a \\"hop\\"" on 2026-03-01\n')
    assert kb.belief("flies(Tweety)").range == near(*ONE_OF_21)


def test_a_statement_with_no_name_can_be_tried():
    kb = kbedit.loads("heads 0 of 19\n")
    kb.log_trial("heads 0 of 19", success=False)
    assert kbedit.loads(kb.text).belief("heads").range == near(*NONE_OF_20)


def test_set_changes_beliefs_and_text():
    kb = kbedit.loads("start 3 of 4\n")
    (change,) = kb.set(g=5 / 12, method="chebyshev")
    assert change.after.range == near(3 / 8, 15 / 16)
    assert kbedit.loads(kb.text).settings == kb.settings
    assert kb.settings.method == "chebyshev"


def test_ask_answers_for_each_individual(kb):
    kb.tell("ostrich(Olive)")
    answers = {str(literal): belief.range for literal, belief, _ in kb.ask("flies(?x)")}
    assert answers == {"flies(Olive)": near(*NONE_OF_20), "flies(Tweety)": near(0.9, 0.98)}


def test_an_adopted_rule_lets_chaining_reach_what_resolution_proves():
    kb = kbedit.loads("p\np -> q | r [0.9, 1]\nq -> t [0.8, 1]\nr -> t [0.7, 1]\n")
    by_cases = near(0.9 * 0.8 * 0.7, 1)
    assert kb.ask("t")[0].belief.range == (0, 1)
    assert kb.ask("t", by="resolution")[0].belief.range == by_cases
    (derived,) = [each for each in kb.resolve().rules if str(each.rule) == "p -> t"]
    kb.adopt(derived)
    assert kb.belief("t").range == by_cases
    assert kb.ask("t", by="resolution")[0].belief.range == by_cases
    with pytest.raises(kbedit.KBError, match="already"):
        kb.adopt(derived)


def test_why_names_the_rules(kb):
    kb.tell("ostrich(Tweety)")
    text = kb.why("flies(Tweety)")
    assert "ostriches" in text
    assert "birds_fly" in text


def test_prob_asks_the_model():
    kb = kbedit.loads("variable sky in {sun, rain}\nP(sky) { 0.7 0.3 }")
    assert kb.prob("P(sky = rain)") == pytest.approx(0.3)
    assert kb.prob("P(sky)") == pytest.approx({"sun": 0.7, "rain": 0.3})
    with pytest.raises(kbedit.KBError, match="wind"):
        kb.prob("P(wind)")


def test_saving_keeps_line_endings_and_remembers_the_path(tmp_path):
    path = tmp_path / "birds.kb"
    path.write_bytes(BIRDS.replace("\n", "\r\n").encode())
    kb = kbedit.load(path)
    kb.tell("ostrich(Tweety)")
    kb.save()
    assert path.read_bytes() == (BIRDS + "ostrich(Tweety)\n").replace("\n", "\r\n").encode()
    kb.save(tmp_path / "copy.kb")
    assert kbedit.load(kb.path).beliefs() == kb.beliefs()
    assert kb.path == tmp_path / "copy.kb"


def test_load_raises_with_every_error_and_the_file(tmp_path):
    path = tmp_path / "bad.kb"
    path.write_text("p [0.9, 0.1]\ngo\ntrial nobody success\ngo -> a unless a\n")
    with pytest.raises(kbedit.KBError) as raised:
        kbedit.load(path)
    places = [(found.path, found.line) for found in raised.value.diagnostics]
    assert places == [(str(path), 1), (str(path), 3), (str(path), 4)]


def test_a_contradiction_is_a_warning_that_fails_check_unless_expected():
    kb = kbedit.loads("wet")
    kb.tell("not wet")
    assert kb.belief("wet").status == "contradiction"
    assert {found.severity for found in kb.diagnostics()} == {"warning"}
    assert len(kb.check()) == 1
    kb.tell("expect wet contradiction")
    assert kb.check() == []


REFUSED = {
    "syntax": lambda kb: kb.tell("bird(Robin)\nbird("),
    "unbound variable": lambda kb: kb.tell("bird(?x) -> likes(?x, ?y)"),
    "duplicate name": lambda kb: kb.tell("birds_fly: a -> b"),
    "unknown name": lambda kb: kb.tell("trial nobody success"),
    "override cycle": lambda kb: kb.tell(
        "birds_fly overrides ostriches\nostriches overrides birds_fly"
    ),
    "ground loop": lambda kb: kb.tell("bird(?x) -> odd(?x) unless odd(?x)"),
    "bad table": lambda kb: kb.tell("variable wind\nP(wind) { 0.5 0.9 }"),
    "absent statement": lambda kb: kb.retract("bird(Robin)"),
    "absent rule": lambda kb: kb.log_trial("nobody", success=True),
    "one bad setting": lambda kb: kb.set(c1=0.5, g=7),
    "no such setting": lambda kb: kb.set(colour="red"),
    "not a number": lambda kb: kb.set(g=float("nan")),
    "bad cutoff": lambda kb: kb.ask("flies(Tweety)", c2=2),
    "no such method": lambda kb: kb.ask("flies(Tweety)", by="guessing"),
    "bad tag": lambda kb: kb.ask("flies(Tweety)", tag="best"),
    "belief of a variable": lambda kb: kb.belief("flies(?x)"),
    "why of a variable": lambda kb: kb.why("flies(?x)"),
    "no model": lambda kb: kb.prob("P(rain)"),
}


@pytest.mark.parametrize("call", REFUSED.values(), ids=REFUSED)
def test_a_refused_call_leaves_the_base_as_it_was(kb, call):
    beliefs = kb.beliefs()
    with pytest.raises(kbedit.KBError):
        call(kb)
    assert (kb.text, kb.beliefs(), kb.diagnostics()) == (BIRDS, beliefs, [])
    kb.tell("ostrich(Tweety)")
    assert kb.belief("flies(Tweety)").range == near(*NONE_OF_20)


def test_a_fact_that_closes_a_ground_loop_is_refused():
    text = "move(a, b)\nmove(?x, ?y) -> wins(?x) unless wins(?y)\n"
    kb = kbedit.loads(text)
    with pytest.raises(kbedit.KBError, match="wins"):
        kb.tell("move(b, a)")
    assert kb.text == text
    assert kb.beliefs() == kbedit.loads(text).beliefs()


def test_facts_that_take_a_join_past_the_limit_are_refused(monkeypatch):
    monkeypatch.setattr("kbedit.reasoning.grounding.network.MAX_INSTANCES", 200)
    kb = kbedit.loads("p(0)\np(?x) & p(?y) -> q(?x, ?y)\n")
    with pytest.raises(kbedit.KBError, match="limit"):
        kb.tell([f"p({number})" for number in range(1, 50)])
    assert list(kb.beliefs()) == ["p(0)", "q(0, 0)"]
    assert len(kb.tell("p(1)")) == 4


def test_errors_in_told_text_are_numbered_within_it(kb):
    with pytest.raises(kbedit.KBError, match=r"^<tell>:2:"):
        kb.tell("bird(Robin)\nbird(")


def test_the_word_failure_is_not_taken_for_a_success(kb):
    with pytest.raises(TypeError):
        kb.log_trial("birds_fly", "failure")


@pytest.mark.parametrize("stop", [Cancelled, KeyboardInterrupt])
def test_an_interrupted_edit_is_undone(kb, stop):
    stops = [stop]

    def stop_once(stage, done, total):
        if stops:
            raise stops.pop()

    beliefs = kb.beliefs()
    kb.reasoner.progress = stop_once
    with pytest.raises(stop):
        kb.tell([f"bird(b{number})" for number in range(10_000)])
    assert (kb.text, kb.beliefs()) == (BIRDS, beliefs)


def test_a_rule_is_still_found_by_its_text_once_a_trial_has_named_it():
    kb = kbedit.loads("set g = 1\na\na -> b 0 of 0\n")
    for success in (True, True, True, False):
        kb.log_trial("a -> b 0 of 0", success)
    assert kb.belief("b").range == near(0.75, 0.75)
    kb.retract("a -> b 0 of 0")
    assert kb.text == "set g = 1\na\n"


def test_a_text_that_two_names_share_is_not_guessed_at():
    kb = kbedit.loads("ann: p [0.5, 1]\nbo: p [0.5, 1]\n")
    with pytest.raises(kbedit.KBError, match="did you mean"):
        kb.retract("p [0.5, 1]")


def test_a_told_setting_replaces_the_old_one_in_a_text_with_no_final_newline():
    kb = kbedit.loads("set g = 0.1\na")
    kb.tell("set g = 0.2")
    assert kb.text == "set g = 0.2\na"
    with pytest.raises(kbedit.KBError):
        kb.tell("set g = 0.3\nb(")


def test_retracting_the_parent_of_an_adopted_rule_says_what_to_do():
    kb = kbedit.loads("r: a -> b [0.9, 1]\ns: b -> c [0.8, 1]\na -> c from r & s\n")
    with pytest.raises(kbedit.KBError, match="first retract `a -> c from r & s`"):
        kb.retract("r")
    kb.retract("a -> c from r & s")
    kb.retract("r")
    assert kb.text == "s: b -> c [0.8, 1]\n"
