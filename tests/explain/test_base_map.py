import kbedit
from kbedit.explain.graphs.base_map import SignMap, whole_base
from kbedit.explain.graphs.dot import to_dot
from kbedit.language.document.document import Document
from kbedit.reasoning.reasoner import Reasoner
from kbedit.resources import SAMPLES


def signs(diagram):
    """Each value's signs, with the kind of each link, the thickest first."""
    found = {}
    for (sign, value), link in sorted(diagram.links().items(), key=lambda each: -each[1].weight):
        found.setdefault(diagram.node(value).title, []).append(
            (diagram.node(sign).title, link.kind)
        )
    return found


def test_each_fault_of_the_car_has_the_sign_that_a_mechanic_would_name():
    reasoner = kbedit.load(SAMPLES / "car_faults.kb").reasoner
    strongest = {value: own[0][0] for value, own in signs(whole_base(reasoner)).items()}
    assert strongest.items() > {
        ("flat battery", "Low battery"),
        ("no fuel", "Fuel gauge on empty"),
        ("ignition", "No spark at the plugs"),
        ("immobiliser", "Key lamp flashing"),
        ("head gasket", "Thick white exhaust smoke"),
    }


def test_rules_from_cause_to_sign_and_reasons_point_at_the_conclusion():
    text = """goal flu(?p)
    base flu(?p) [0.1, 0.1]
    flu(?p) -> fever(?p) [0.9, 0.9]
    not flu(?p) -> fever(?p) [0.1, 0.1]
    flu(?p) -> cough(?p) [0.6, 0.6]
    not flu(?p) -> cough(?p) [0.3, 0.3]
    jab(?p) -> not flu(?p) [0.7, 1]
    """  # likelihood ratios of 9 and 2, and doubt cut to 0.3
    diagram = SignMap(Reasoner(Document(text).statements())).drawn(5)
    assert signs(diagram) == {
        "Flu": [("Fever", "points"), ("Jab", "points away"), ("Cough", "points")]
    }


def test_of_very_many_conclusions_the_rest_are_counted_and_a_chosen_rule_is_drawn():
    rules = Document("".join(f"p{n} -> p{n + 1}\n" for n in range(1000))).statements()
    diagram = SignMap(Reasoner(rules)).drawn(1, kept=rules[700])
    assert signs(diagram)["P701"] == [("P700", "points")]
    assert diagram.notes == ["Not shown: 935 more conclusions."]
    assert "P701" in to_dot(diagram, "t")
