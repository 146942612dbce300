import pytest

from kbedit.gui.text.offers import offers
from kbedit.language.document.document import Document
from kbedit.language.syntax.contents import NameCounts

WORDS = NameCounts(
    Document('bird(Bo)\nbird("Big Bird")\nbirds_fly: bird(?x) -> flies(?x)\nbreezy\n').statements()
)


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("b", ["base", "bird(", "birds_fly", "breezy"]),
        ("a & b", ["bird(", "breezy"]),
        ("flies(b", ['"Big Bird"', "Bo"]),
        ("likes(?who, ?x) -> p(?w", ["?who"]),
        ("a -> b unl", ["unless"]),
        ("trial b", ["birds_fly"]),
        ("trial birds_fly f", ["failure"]),
        ("birds_fly o", ["overrides"]),
        ("set method = ", ["chebyshev", "gaussian"]),
        ("breezy", []),
        ("# b", []),
        ('trial birds_fly success "b', []),
    ],
)
def test_offers_suit_the_place(line, expected):
    assert offers(line, len(line), WORDS)[1] == expected


DECLARED = NameCounts(
    Document(
        'input sputum(?p, {clear, green, "grey green"})\ninput age(?p, number)\nill(Greg)'
    ).statements()
)


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("sputum(Ann, g", ['"grey green"', "green"]),
        ("sputum(Ann, ", ['"grey green"', "clear", "green"]),
        ("sputum(?p, ?s) & ?s != c", ["clear"]),
        ("age(Ann, g", []),
        ("ill(?p) & (sp", ["sputum("]),
        ("at least 2 of (ill(?p), sp", ["sputum("]),
        ("  1: ag", ["age("]),
        ("input seen(?p, d", ["date"]),
        ("expect b", ["best"]),
    ],
)
def test_declarations_say_what_to_offer(line, expected):
    assert offers(line, len(line), DECLARED)[1] == expected
