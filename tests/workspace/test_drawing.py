import pytest

from kbedit.language.document.document import Document
from kbedit.language.parsing.parser import parse_literal, parse_statement
from kbedit.language.syntax.terms import Variable
from kbedit.language.vocabulary.vocabulary import Vocabulary
from kbedit.workspace import drawing

CARS = 'input dim(?c)\ngoal fault(?c, {battery, "no fuel"})\n'


def vocabulary(text=""):
    return Vocabulary(Document(text).statements())


def atom(text):
    return parse_literal(text).atom


@pytest.mark.parametrize(
    ("base", "typed", "kind", "meant"),
    [
        ("", "flies", "Atom", "flies(?x)"),
        (CARS, "tow", "Atom", "tow(?c)"),
        (CARS, "fault", "Atom", "fault(?c, ?value)"),
        ("rain -> wet", "cold", "Atom", "cold"),
        ("rain -> wet", "rain", "Fact", "rain"),
        ("", "not bird(Rex)", "Fact", "not bird(Rex)"),
        ("", "a -> b", "Rule", "a -> b"),
    ],
)
def test_what_a_typed_line_means(base, typed, kind, meant):
    read = drawing.read(vocabulary(base), typed)
    assert (type(read).__name__, str(read)) == (kind, meant)


@pytest.mark.parametrize(
    ("base", "premise", "conclusion", "rule"),
    [
        ("", "bird(Tweety)", "flies(Robin)", "bird(?x) -> flies(?x)"),
        ("", "parent(Ann, Bo)", "child(Bo)", "parent(?x, ?y) -> child(?y)"),
        (CARS, "dim(Van)", 'fault(Van, "no fuel")', 'dim(?c) -> fault(?c, "no fuel")'),
        ("", "storm", "wet(Ann)", "storm -> wet(Ann)"),
    ],
)
def test_a_link_is_about_anyone(base, premise, conclusion, rule):
    rules = drawing.rules_between(vocabulary(base), atom(premise), atom(conclusion))
    assert str(rules["Always"]) == rule


def test_a_further_premise_takes_the_variable_of_its_individual():
    rule = parse_statement("parent(?a, ?b) -> loves(?a, ?b)")
    bindings = {Variable("a"): "Ann", Variable("b"): "Bo"}
    rules = drawing.rules_with(vocabulary(str(rule)), rule, atom("young(Bo)"), bindings)
    assert str(rules["And not"]) == "parent(?a, ?b) & not young(?b) -> loves(?a, ?b)"


def test_two_rules_that_would_have_one_name_get_two():
    document = Document("a & b -> c [0.9, 1]\r\na & d -> c [0, 0.1]")
    document.apply(drawing.override(document, *document).edit)
    assert document.text.split("\r\n")[:3] == [
        "a_c: a & b -> c [0.9, 1]",
        "a_c_2: a & d -> c [0, 0.1]",
        "a_c overrides a_c_2",
    ]


@pytest.mark.parametrize(
    ("winner", "loser", "cause"),
    [("r", "s", "already overrides"), ("t", "r", "circle"), ("r", "u", "different things")],
)
def test_an_override_that_makes_no_sense_is_refused(winner, loser, cause):
    rules = "r: a -> x [0.9, 1]\ns: b -> x [0, 0.1]\nt: c -> x [0.5, 1]\nu: a -> y\n"
    document = Document(rules + "r overrides s\ns overrides t\n")
    with pytest.raises(ValueError, match=cause):
        drawing.override(document, document.named(winner), document.named(loser))
