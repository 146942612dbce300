from collections import Counter
from itertools import product
from xml.etree import ElementTree

import pytest
from PySide6.QtGui import QImage

from kbedit.explain.graphs.base_graph import base_graph
from kbedit.explain.graphs.diagram import DiagramNode
from kbedit.explain.support_graph import support_graph
from kbedit.gui.graph.export import exported
from kbedit.gui.graph.labels import label_for, text_width, title_font
from kbedit.gui.widgets.theme import LIGHT
from kbedit.language.syntax.terms import Atom, Literal
from tests.explain.bases import AWKWARD, NIXON, reasoner_for


def export(text, goal, suffix, tag="t"):
    return exported(support_graph(reasoner_for(text), Literal(Atom(goal))), tag, suffix)


def test_svg_keeps_awkward_names_as_text():
    root = ElementTree.fromstring(export(AWKWARD + '"<i>\x01" -> goal\n"<i>\x01"', "goal", ".svg"))
    assert not [element for element in root.iter() if element.tag.endswith(("}b", "}i"))]
    text = "".join("".join(root.itertext()).split())
    assert '"<b>a</b>&\\"b\\"\\\\N&lt;"' in text
    assert '"<i>\ufffd"' in text


def test_svg_keeps_markup_in_its_title_as_text():
    root = ElementTree.fromstring(export('"</title><b>"', "</title><b>", ".svg"))
    assert root.find("{*}title").text == 'Support of "</title><b>"'


@pytest.mark.parametrize(("tag", "fill"), [("t", "#a2c3e5"), ("nil", "#efc09a")])
def test_png_is_filled_by_the_tag(tag, fill):
    image = QImage.fromData(export("a" if tag == "t" else "not a", "a", ".png", tag))
    assert pixels(image)[fill] > 5000


def pixels(image):
    places = product(range(image.width()), range(image.height()))
    return Counter(image.pixelColor(x, y).name() for x, y in places)


def test_false_and_unknown_do_not_look_alike():
    false, unknown = (
        pixels(QImage.fromData(export(text, "a", ".png"))) for text in ("a [0, 0.16]", "a [0, 1]")
    )
    assert false[LIGHT.evidence_against] > unknown[LIGHT.evidence_against] + 1000


def test_pdf_is_one_page_with_real_text():
    data = export(NIXON, "pacifist", ".pdf")
    assert data.startswith(b"%PDF")
    assert data.count(b"/Type /Page\n") == 1
    assert b"/ToUnicode" in data


def test_an_empty_base_still_gives_a_page():
    assert not QImage.fromData(exported(base_graph(reasoner_for("")), "t", ".png")).isNull()


@pytest.mark.parametrize(
    "title",
    ["x" * 5000, "麻雀" * 40, "long_name(" + "arg, " * 30 + ")", "a" * 90 + " → " + "b" * 90],
)
def test_any_label_fits_its_node(title):
    label = label_for(DiagramNode("rule", title, title))
    assert 1 < len(label.title) <= 4
    assert label.width < 240
    room = label.width - 2 * label.inset + 1
    assert all(text_width(line, title_font("rule")) <= room for line in label.title)
