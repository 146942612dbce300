import pytest

from kbedit.gui.forms.rewording import reworded_fact, reworded_rule

KNOWN = {"penguin", "bird", "flies"}


@pytest.mark.parametrize(
    "typed",
    [
        ("penguin", "not flies"),
        ("x is a penguin", "x does not fly"),
        ("it is a penguin", "it cannot fly"),
        ("?x is a penguin", "does not fly"),
        ("penguins do not fly", ""),
        ("penguin(X)", "not flies(X)"),
        ("penguin(?x)", "not fly(?x)"),
        ("penguin(?x)", "not_flies(?x)"),
        ("penguin(?x)", "doesnt_fly(?x)"),
        ("Penguin(?x)", "not flies"),
    ],
    ids=str,
)
def test_the_ways_to_say_that_penguins_do_not_fly(typed):
    assert str(reworded_rule(*typed, KNOWN)) == "penguin(?x) -> not flies(?x)"


@pytest.mark.parametrize(
    "typed",
    [
        ("", ""),
        ("penguin", ""),
        ("rain", "wet"),
        ("rain", "wet(Lawn)"),
        ("bird(?x)", "alarm"),
        ("bird(?y)", "flies(?y)"),
        ("bird(Tweety)", "flies(Tweety)"),
        ("bird(?x) & young(?x)", "not fly(?x) | hops(?x)"),
        ("bird(?x) -> flies(?x) [0.5, 1]", ""),
        ("bird(?x)", "no_teeth(?x)"),
    ],
    ids=str,
)
def test_what_is_well_said_or_unclear_gets_no_offer(typed):
    assert reworded_rule(*typed, KNOWN) is None


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("Opus is a penguin", "penguin(Opus)"),
        ("Opus cannot fly", "not flies(Opus)"),
        ("penguin(Opus)", "None"),
        ("penguin(Opus).", "None"),
        ("seen: fly(Opus) [0.5, 1]", "None"),
        ("", "None"),
    ],
)
def test_a_fact(typed, meant):
    assert str(reworded_fact(typed, KNOWN)) == meant
