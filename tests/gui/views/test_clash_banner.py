import pytest

from tests.gui.driving import believed, click

BIRDS = "bird(?x) -> flies(?x)\n"
PENGUINS = "penguin(Opus)\npenguin(?x) -> not flies(?x)\n"


@pytest.mark.parametrize(
    ("others", "offers"),
    [
        (f"{PENGUINS}penguin(?x) -> bird(?x)\n", ["Make the general one a default"]),
        ("bird(Opus)\nnot flies(Opus)\n", ["Make the general one a default"]),
        (
            f"{PENGUINS}bird(Opus)\n",
            ["Make the supporting rule a default", "Make the opposing rule a default"],
        ),
    ],
    ids=["a narrower rule", "a fact", "neither is narrower"],
)
def test_certain_rules_that_clash_offer_a_way_out(open_window, settle, others, offers):
    window = open_window(BIRDS + others)
    banner, session = window.clash_banner, window.session
    assert banner.isVisible() and list(banner.buttons) == [*offers, "Not now"]
    click(banner.buttons[offers[0]])
    settle(session)
    assert session.document.text == f"bird(?x) -> flies(?x) [0.9, 1]\n{others}"
    assert believed(session, "flies(Opus)") == (0, 0)
    assert not banner.isVisible() and not session.diagnostics


def test_a_rule_that_never_holds_becomes_one_that_seldom_does(open_window):
    window = open_window("animal(?x) -> flies(?x) [0, 0]\nanimal(Bat)\nflies(Bat)\n")
    click(window.clash_banner.buttons["Make the general one a default"])
    assert window.session.document.text.startswith("animal(?x) -> flies(?x) [0, 0.1]\n")


def test_two_facts_that_clash_have_no_such_offer(open_window):
    window = open_window("a\nnot a\n")
    assert window.session.diagnostics and not window.clash_banner.isVisible()
