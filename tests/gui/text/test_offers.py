import pytest

from kbedit.gui.text.offers import offers
from kbedit.language.document.document import Document
from kbedit.language.syntax.name_counts import NameCounts

WORDS = NameCounts(
    Document('bird(Bo)\nbird("Big Bird")\nbirds_fly: bird(?x) -> flies(?x)\nbreezy\n').statements()
)


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("b", ["bird(", "birds_fly", "breezy"]),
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
