import pytest
from PySide6.QtGui import QFont

from kbedit.gui.text.highlighting import line_formats


@pytest.mark.parametrize(
    ("line", "keywords"),
    [
        ('input age(?p, 0 to 120) "at least"', "input to"),
        ("goal seen(?p, ?q, date)", "goal date"),
        ("term sort(?p, {number, date})", "term"),
        ("base flu(?x) 1 of 9", "base of"),
        ("score risk(?p) {", "score"),
        ("  expect best dx(Ann, Flu)", "expect best"),
        ("at least 1 of (at, least)", "at least of"),
        ('include "a.kb"  # at least', "include"),
        ("case(date) & input -> base", "& ->"),
        ("term n(?p, whole 0 to 3)", "term whole to"),
        ("?r not in {in} & in(?r) -> whole", "not in & ->"),
        ("years(?a, ?b) > max(ln(?c), 1) & exp(?c) -> round(?c)", "years max ln & ->"),
        ("goal overrides score", "overrides"),
        ("expect best contradiction", "expect contradiction"),
    ],
)
def test_a_word_is_a_keyword_only_in_its_place(qapp, line, keywords):
    bold = [span for span in line_formats(line, []) if span.format.fontWeight() == QFont.Bold]
    assert [line[span.start :][: span.length] for span in bold] == keywords.split()
