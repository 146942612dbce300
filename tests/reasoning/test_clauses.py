import pytest

import kbedit


def believed(text, atom):
    return pytest.approx(kbedit.loads(text).belief(atom).range)


def test_mirror_images_of_a_constraint_are_one_source():
    text = "is(a, x)\nis(a, y) [0.5, 1]\nis(?i, ?p) & is(?i, ?q) & ?p != ?q -> false [0.8, 1]"
    assert believed(text, "is(a, y)") == (0.1 / 0.6, 0.2 / 0.6)


def test_a_constraint_reads_past_its_own_effect_on_a_longer_path():
    text = "penguin\npenguin -> bird\nbird -> flies [0.9, 1]\npenguin & flies -> false"
    assert (believed(text, "flies"), believed(text, "penguin")) == ((0, 0), (1, 1))


def test_certain_knowledge_spreads_through_a_group_too_large_to_take_apart():
    names = "abcdef"
    exclusions = [f"{x} & {y} -> false" for x in names for y in names if x < y]
    text = "\n".join([*exclusions, *(f"{x} [0.5, 1]" for x in names[1:]), "a", "not b -> ok"])
    assert (believed(text, "a"), believed(text, "f"), believed(text, "ok")) == (
        (1, 1),
        (0, 0),
        (1, 1),
    )


def test_a_rule_and_its_contrapositive_are_no_loop():
    assert believed("p [0.8, 1]\np -> q [0.5, 1]\nnot q -> not p", "q") == (0.4, 1)


def test_what_is_certainly_false_in_a_loop_passes_nothing_on():
    text = "a [0.9, 1]\nnot a\na -> b\nb -> a\nb -> c"
    assert (believed(text, "a"), believed(text, "c")) == ((0, 0), (0, 1))


def test_a_large_certain_loop_holds_and_collapses():
    ring = "".join(f"next({n}, {(n + 1) % 600})\n" for n in range(600))
    kb = kbedit.loads(ring + "on(0)\non(?x) & next(?x, ?y) -> on(?y)")
    assert kb.belief("on(599)").low == kb.ask("on(599)")[0].belief.low == 1
    kb.tell("on(0) [0.5, 1]")
    kb.retract("on(0)")
    assert kb.belief("on(599)").low == pytest.approx(0.5)
    kb.retract("on(0) [0.5, 1]")
    assert not any(atom.startswith("on") for atom in kb.beliefs())


def test_an_imported_boolean_is_a_premise_by_either_spelling():
    text = 'variable x in {"TRUE", "FALSE"}\nP(x) { 0.3 0.7 }\nx -> a\nx = "TRUE" & a -> b'
    assert (believed(text, "a"), believed(text, "b")) == ((0.3, 1), (0.3, 1))
