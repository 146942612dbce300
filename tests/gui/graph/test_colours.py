import pytest
from PySide6.QtGui import QColor

from kbedit.belief.ranges import TAGS
from kbedit.explain.graphs.colour_scale import PAPER, ramp
from kbedit.gui.widgets.theme import DARK, LIGHT


def luminance(colour):
    shares = QColor(colour).getRgbF()[:3]
    linear = [c / 12.92 if c <= 0.04045 else ((c + 0.055) / 1.055) ** 2.4 for c in shares]
    return sum(w * c for w, c in zip((0.2126, 0.7152, 0.0722), linear, strict=True))


@pytest.mark.parametrize("colours", [LIGHT, DARK])
@pytest.mark.parametrize("tag", TAGS)
def test_labels_meet_wcag_aa_at_both_ends_of_every_ramp(colours, tag):
    for fill in ramp(tag, colours):
        darker, lighter = sorted((luminance(fill), luminance(colours.text)))
        assert (lighter + 0.05) / (darker + 0.05) >= 4.5


@pytest.mark.parametrize("colours", [LIGHT, DARK])
def test_true_tends_to_blue_false_to_orange_and_unknown_to_grey(colours):
    true, false, unknown = (QColor(ramp(tag, colours)[1]) for tag in ("t", "nil", "unc"))
    assert true.blue() > true.red() + 50 and false.red() > false.blue() + 50
    assert abs(unknown.red() - unknown.blue()) < 20


def test_files_have_the_light_theme_s_colours():
    assert PAPER._asdict() == {name: getattr(LIGHT, name) for name in PAPER._fields}
