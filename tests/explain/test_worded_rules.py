import pytest

from kbedit.explain.graphs.base_graph import base_graph
from kbedit.explain.support_graph import support_graph
from kbedit.language.document.document import Document
from kbedit.language.parsing.parser import parse_literal
from kbedit.reasoning.reasoner import Reasoner

DECLARED = """\
input temp(?p, number) "Temperature"
input cough(?p, {dry, wet}) "Cough"
input pale(?p) "Looks pale"
goal flu(?p) "Influenza"
"""


@pytest.mark.parametrize(
    ("rule", "title"),
    [
        ("pale(?p) & cough(?p, dry) -> flu(?p)", "Looks pale & Cough: dry → Influenza"),
        ("not cough(?p, dry) -> not flu(?p)", "Cough ≠ dry → Influenza: no"),
        ("temp(?p, ?t) & ?t > 38 & ?t < 41 -> flu(?p)", "Temperature > 38 and < 41 → Influenza"),
        ("pale(?p) | cough(?p, wet) -> flu(?p)", "Looks pale or Cough: wet → Influenza"),
        ("temp(?p, ?t) & ?t * 2 > 76 -> flu(?p)", "Temperature × 2 > 76 → Influenza"),
        ("pale(?p) & pale(?q) -> flu(?p)", "pale & pale → flu"),
    ],
)
def test_a_rule_is_titled_in_the_declared_words_where_they_say_it_all(rule, title):
    diagram = base_graph(Reasoner(Document(f"{DECLARED}{rule}\n").statements()))
    assert [node.title for node in diagram.nodes().values() if node.kind == "rule"] == [title]


def test_rules_against_the_other_values_give_way_to_the_values_own():
    text = "goal dx(?p, {A, B, C, D, E, F, G, H})\npale(Ann)\npale(?p) -> dx(?p, A) [0.5, 1]\n"
    text += "".join(f"pale(?p) -> not dx(?p, {value})\n" for value in "BCDEFG")
    diagram = support_graph(Reasoner(Document(text).statements()), parse_literal("dx(Ann, A)"))
    drawn = [node.title for node in diagram.nodes().values() if node.kind in ("rule", "group")]
    assert drawn == ["pale → dx(?p, A)", "6 more"]
