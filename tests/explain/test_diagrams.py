import re
from xml.etree import ElementTree

import pytest

from kbedit.explain.graphs.base_graph import base_graph
from kbedit.explain.graphs.colour_scale import PAPER
from kbedit.explain.graphs.dot import to_dot
from kbedit.explain.graphs.layout import layered_layout
from kbedit.explain.support_graph import Unfolding, support_graph, support_graphs
from kbedit.language.document.document import Document
from kbedit.language.parsing.parser import parse_literal, parse_statement
from kbedit.reasoning.reasoner import Reasoner
from tests.explain.bases import (
    AWKWARD,
    AWKWARD_NAME,
    BEACH_PARTY,
    DIAMONDS,
    NIXON,
    TWEETY,
    WIDE,
    reasoner_for,
)


def drawn(text, goal, unfolding=None, **options):
    return support_graph(reasoner_for(text, **options), parse_literal(goal), unfolding)


def edges(diagram):
    title = {key: node.title for key, node in diagram.nodes().items()}
    return {(title[a], link.kind, title[b]) for (a, b), link in diagram.links().items()}


def titled(diagram, title):
    return next(node for node in diagram.nodes().values() if node.title == title)


def marks(diagram, title):
    return [mark.text for mark in titled(diagram, title).marks]


def test_tweety_shows_the_override_and_the_exception():
    diagram = drawn(TWEETY, "flies(Tweety)", Unfolding(depth=1))
    assert edges(diagram) == {
        ("ostrich(Tweety)", "premise", "ostriches"),
        ("ostriches", "against", "flies(Tweety)"),
        ("ostriches", "overrides", "birds"),
        ("bird(Tweety)", "premise", "birds"),
        ("injured(Tweety)", "unless", "birds"),
        ("birds", "overridden", "flies(Tweety)"),
    }
    kinds = {node.title: node.kind for node in diagram.nodes().values()}
    assert [kinds[f"{name}(Tweety)"] for name in ("ostrich", "bird", "injured")] == [
        "fact",
        "conclusion",
        "unknown",
    ]
    assert marks(diagram, "birds") == ["overridden"]


def test_opening_and_closing_a_conclusion():
    unfolding = Unfolding(depth=1)
    closed = drawn(TWEETY, "flies(Tweety)", unfolding)
    unfolding = unfolding.toggled(titled(closed, "bird(Tweety)"))
    opened = drawn(TWEETY, "flies(Tweety)", unfolding)
    assert ("kinds", "for", "bird(Tweety)") in edges(opened) - edges(closed)
    unfolding = unfolding.toggled(opened.node("atom bird(Tweety)"))
    assert edges(drawn(TWEETY, "flies(Tweety)", unfolding)) == edges(closed)


def test_new_numbers_leave_the_keys_and_their_order_alone():
    weaker = BEACH_PARTY.replace("[0.9, 1]", "[0.1, 1]")
    before, after = drawn(BEACH_PARTY, "success").graph, drawn(weaker, "success").graph
    assert (list(before), list(before.edges)) == (list(after), list(after.edges))


def test_the_edge_from_a_fact_that_was_cut_is_cut():
    diagram = drawn("a [0.01, 1]\nr: a -> b", "b", overrides={"c1": 0.05, "c2": 0.99})
    assert ("a", "cut", "r") in edges(diagram)


def test_marks():
    assert marks(drawn(NIXON, "pacifist"), "pacifist") == ["conflict 81%"]
    assert marks(drawn("wet\nnot wet", "wet"), "wet") == ["contradiction"]
    assert marks(drawn(DIAMONDS, "d2", budget=0), "d2") == ["estimate"]
    assert marks(drawn("a\nb\nr: a -> c unless b", "c"), "r") == ["blocked"]


@pytest.mark.parametrize(
    ("settings", "cut"),
    [({}, set()), ({"c1": 0.05}, {"wet"}), ({"c2": 0.8, "tag": "nil"}, {"wet", "friends"})],
)
def test_what_the_cutoffs_cut(settings, cut):
    diagram = drawn(BEACH_PARTY, "success", overrides=settings)
    assert {source for source, kind, _ in edges(diagram) if kind == "cut"} == cut
    assert ("cutoff" in marks(diagram, "success")) == bool(cut)
    assert any("backward chaining" in note for note in diagram.notes) == ("c2" in settings)


def test_thousands_of_supports_are_grouped_but_the_lone_dissenter_shows():
    base = WIDE + "t\nno: t -> not goal [0.0001, 1]"
    diagram = drawn(base, "goal")
    assert len(diagram.graph) == 12
    assert {("no", "against", "goal"), ("4,996 more", "for", "goal")} < edges(diagram)
    more = drawn(base, "goal", Unfolding().toggled(titled(diagram, "4,996 more")))
    assert ("4,984 more", "for", "goal") in edges(more)


@pytest.mark.parametrize("room", [1, 2, 4])
def test_a_fold_keeps_the_strongest_signs_and_never_hides_just_one(room):
    # Each sign multiplies the base rate of 1% by far more than the thickest edge can show.
    rates = {"a": 10, "b": 60, "c": 20, "d": 90, "e": 15, "f": 40, "g": 12}
    base = "base ill(?p) 100 of 10000\n" + "".join(
        f"{sign}(Ann)\n{sign}_rule: {sign}(?p) -> ill(?p) {rate} of 100\n"
        for sign, rate in rates.items()
    )
    diagram = drawn(base, "ill(Ann)", Unfolding(supports=room))
    centres = layered_layout(diagram.graph, dict.fromkeys(diagram.graph, (90, 40))).centres
    nodes = [diagram.node(key) for key in sorted(centres, key=lambda key: centres[key][1])]
    strongest = [f"{sign}_rule" for sign in "dbfc"[:room]]
    assert [node.title for node in nodes if node.kind == "rule"] == [*strongest, "base rate"]
    assert [node.title for node in nodes if node.kind == "group"] == [f"{7 - room} more"]


def test_the_whole_base_greys_a_rule_only_if_it_is_overridden_for_everyone():
    base = "usual: bird(?x) -> flies(?x) [0.9, 1]\nostrich(?x) -> not flies(?x)\n"
    base += "bird(Tweety)\nostrich(Tweety)\n"
    for more, kind in ("", "overridden"), ("bird(Robin)", "for"):
        assert ("usual", kind, "flies") in edges(base_graph(reasoner_for(base + more)))


def test_the_rule_that_silences_another_wins():
    diagram = drawn(TWEETY, "flies(Tweety)")
    winners = {node.title: node.wins for node in diagram.nodes().values() if node.wins}
    assert winners == {"ostriches": "evidence_against"} and marks(diagram, "ostriches") == ["wins"]


def test_a_lone_fact_and_a_self_loop():
    assert [node.kind for node in drawn("a [0.5, 1]", "a").nodes().values()] == ["fact"]
    looped = edges(drawn("a [0.5, 1]\nr: a -> a", "a"))
    assert {(a, b) for a, _, b in looped} == {("a", "a"), ("a", "r"), ("r", "a")}


def test_the_whole_base_has_predicates_and_rules():
    diagram = base_graph(reasoner_for(TWEETY + "bird(Robin)\nlonely"))
    assert {("injured", "unless", "birds"), ("ostriches", "against", "flies")} < edges(diagram)
    assert titled(diagram, "lonely").kind == "fact"
    robin, tweety = titled(diagram, "flies").rows
    assert (robin.label, tweety.label) == ("Robin", "Tweety")
    assert (*robin.range, *tweety.range) == pytest.approx((0.9, 0.98, 0, 0.1611), abs=1e-4)
    flock = base_graph(reasoner_for("".join(f"bird(B{n}) [0.{n}, 1]\n" for n in range(1, 6))))
    assert titled(flock, "bird").range == pytest.approx((0.3, 1))
    assert not base_graph(reasoner_for("")).graph


def test_a_variable_and_a_predicate_of_one_name_are_two_nodes():
    text = "variable sky in {clear, grey}\nP(sky) { 0.5 0.5 }\n"
    diagram = base_graph(reasoner_for(text + "sky(Monday)\nsky = clear -> picnic\n"))
    assert {node.kind for node in diagram.nodes().values() if node.title == "sky"} == {
        "model",
        "fact",
    }


def test_dot_keeps_names_as_text():
    first_cells = [table.find("tr/td").text for table in dot_labels(drawn(AWKWARD, "goal"))]
    assert AWKWARD_NAME.replace("\\", "\\\\") in first_cells


def dot_labels(diagram):
    return map(ElementTree.fromstring, re.findall(r"label=<(<table.*)>, ", to_dot(diagram, "t")))


def test_dot_draws_the_bar():
    (label,) = dot_labels(drawn("a [0.25, 0.9]", "a"))
    bar = [(cell.get("width"), cell.get("bgcolor")) for cell in label.iterfind(".//td[@bgcolor]")]
    assert bar == [
        ("25", PAPER.evidence_for),
        ("65", PAPER.uncertain),
        ("10", PAPER.evidence_against),
    ]


def test_dot_leaves_what_has_no_say_unfilled():
    dot = to_dot(drawn(TWEETY, "flies(Tweety)"), "poss")
    assert re.findall(r'label=<.*?<td>(\w+).*fillcolor="#ffffff"', dot) == ["birds"]


def test_consequences_come_with_the_rules_that_lead_to_them():
    base = "a\nb\nz\nab: a & b -> c [0.5, 1]\nzc: z -> c [0.5, 1]\ncd: c -> d"
    diagram = drawn(base, "a", Unfolding(onward=2))
    assert edges(diagram) == {
        ("a", "premise", "ab"),
        ("b", "premise", "ab"),
        ("ab", "for", "c"),
        ("c", "premise", "cd"),
        ("cd", "for", "d"),
    }
    assert titled(diagram, "c").is_open is False and titled(diagram, "d").is_open is None
    opened = drawn(base, "a", Unfolding(onward=2).toggled(titled(diagram, "c")))
    assert ("zc", "for", "c") in edges(opened)
    assert len(drawn(base, "a").graph) == 1


def test_many_consequences_are_grouped():
    base = "a\n" + "".join(f"a -> b{n}\n" for n in range(20))
    diagram = drawn(base, "a", Unfolding(onward=1))
    more = drawn(base, "a", Unfolding(onward=1).toggled(titled(diagram, "17 more")))
    assert ("a", "feeds", "5 more") in edges(more)


def test_what_is_switched_off_keeps_its_place_and_has_no_say():
    ostrich = parse_statement("ostrich(Tweety)")
    on = [each for each in Document(TWEETY).statements() if each != ostrich]
    goal = parse_literal("flies(Tweety)")
    (diagram,) = support_graphs(Reasoner(on), goal, [Unfolding()], False, on, {ostrich})
    assert list(diagram.graph) == list(drawn(TWEETY, "flies(Tweety)").graph)
    assert [node.title for node in diagram.nodes().values() if node.is_outline] == [str(ostrich)]
    assert diagram.node(diagram.goal).figures == "90 to 98%"
    assert marks(diagram, "ostriches") == ["does not apply"] and not marks(diagram, "birds")
    assert "overrides" not in {kind for _, kind, _ in edges(diagram)}
    assert "ostrich(Tweety)" not in to_dot(diagram, "t")


SIGNS = """
input fever(?p) "Fever"
input rash(?p)
goal flu(?p) "Influenza"
base flu(?p) 100 of 1000
hot: fever(?p) -> flu(?p) [0.29, 0.31]
spots: rash(?p) -> flu(?p) [0.04, 0.06]
fever(Ann)
rash(Ann)
"""


def test_a_rate_pulls_from_the_base_rate_and_nodes_have_their_declared_wording():
    diagram = drawn(SIGNS, "flu(Ann)")
    assert edges(diagram) == {
        ("base rate", "start", "Influenza (Ann)"),
        ("Fever (Ann)", "premise", "hot"),
        ("hot", "for", "Influenza (Ann)"),
        ("Rash (Ann)", "premise", "spots"),
        ("spots", "against", "Influenza (Ann)"),
    }
    # The base rate's centre is 101.92 / 1003.84.
    assert marks(diagram, "hot") + marks(diagram, "spots") == ["raises × 3", "lowers × 0.49"]


def test_the_atoms_that_give_an_individual_its_base_rate_never_show():
    onward = drawn(SIGNS, "fever(Ann)", Unfolding(onward=3))
    assert {node.title for node in onward.nodes().values()} == {
        "Fever (Ann)",
        "hot",
        "Influenza (Ann)",
    }
    whole = base_graph(reasoner_for(SIGNS))
    assert len(whole.graph) == 6 and ("hot", "for", "Influenza") in edges(whole)


def test_the_whole_base_leads_through_a_score_and_through_alternatives():
    text = 'score risk(?p) "Risk" {\n  1: old(?p)\n  2: not fit(?p) | ill(?p)\n}\n'
    text += "r: risk(?p) >= 2 & (a(?p) | b(?p)) -> admit(?p)"
    diagram = base_graph(reasoner_for(text))
    assert edges(diagram) == {
        *[(name, "premise", "Risk") for name in ("old", "ill")],
        ("fit", "not", "Risk"),
        *[(name, "premise", "r") for name in ("Risk", "a", "b")],
        ("r", "for", "admit"),
    }
    assert titled(diagram, "Risk").figures == "2 criteria"


SKY = """
goal sky({sun, cloud, rain}) "Sky"
base sky(sun) [0.5]
base sky(cloud) [0.3]
base sky(rain) [0.2]
damp: humid -> sky(rain) [0.6]
humid
"""


def test_an_attribute_lists_its_rivals_and_a_rate_for_one_pulls_the_others_down():
    diagram = drawn(SKY, "sky(sun)")
    # The other two share the 0.4 that is left as 5 to 3.
    assert [
        (row.label, row.range.middle, row.is_chosen) for row in diagram.node(diagram.goal).rows
    ] == [
        ("rain", pytest.approx(0.6), False),
        ("sun", pytest.approx(0.25), True),
        ("cloud", pytest.approx(0.15), False),
    ]
    assert ("damp", "against", "Sky: sun") in edges(diagram)
    assert marks(diagram, "damp") == ["lowers × 0.5"]


def test_an_attribute_is_one_consequence_under_its_likeliest_value():
    diagram = drawn(SKY, "humid", Unfolding(onward=1))
    assert edges(diagram) == {("humid", "premise", "damp"), ("damp", "for", "Sky: rain")}


def test_a_fact_about_another_value_has_a_node_of_its_own():
    diagram = drawn("input sky({sun, rain})\nsky(rain)", "sky(sun)")
    assert edges(diagram) == {("Sky: rain", "against", "Sky: sun")}


RISK = """
input urea(?p, 0 to 100) "Urea"
input old(?p)
input pale(?p)
input cold(?p)
input fit(?p)
score risk(?p) "Risk" {
  2: urea(?p, ?u) & ?u > 7
  1: old(?p)
  1: pale(?p) | cold(?p)
  -1: fit(?p)
}
high: risk(?p) >= 2 -> admit(?p)
urea(Ann, 9)
not old(Ann)
not fit(Ann)
"""


def test_a_score_has_its_totals_and_a_row_for_each_criterion():
    diagram = drawn(RISK, "admit(Ann)")
    score = titled(diagram, "Risk (Ann)")
    assert score.figures == "2 to 3"
    assert [row[:2] for row in score.rows] == [
        ("+2 Urea > 7", (1, 1)),
        ("+1 old", (0, 0)),
        ("+1 pale or cold", (0, 1)),
        ("-1 fit", (0, 0)),
    ]
    assert edges(diagram) == {
        ("Urea (Ann): 9", "for", "Risk (Ann)"),
        ("Old (Ann)", "against", "Risk (Ann)"),
        ("Pale (Ann)", "idle", "Risk (Ann)"),
        ("Cold (Ann)", "idle", "Risk (Ann)"),
        ("Fit (Ann)", "for", "Risk (Ann)"),
        ("Risk (Ann)", "premise", "high"),
        ("high", "for", "admit(Ann)"),
    }


def test_consequences_lead_through_a_score():
    assert edges(drawn(RISK, "urea(Ann, 9)", Unfolding(onward=2))) == {
        ("Urea (Ann): 9", "for", "Risk (Ann)"),
        ("Risk (Ann)", "premise", "high"),
        ("high", "for", "admit(Ann)"),
    }


def test_alternatives_and_computed_values_are_drawn_from_the_user_s_atoms():
    text = "a\nnot b\nw(3)\nr: at least 2 of (a, not b, c) & w(?w) & ?v = ?w * 2 -> v(?v)"
    wanted = {("a", "premise", "r"), ("b", "not", "r"), ("c", "premise", "r")}
    wanted |= {("w(3)", "premise", "r"), ("r", "for", "v(6)")}
    assert edges(drawn(text, "v(6)")) == edges(drawn(text, "a", Unfolding(onward=1))) == wanted
