from pathlib import Path

import pytest

import kbedit
from kbedit.language import edits
from kbedit.language.document.document import Document
from kbedit.language.parsing.parser import parse_literal
from kbedit.language.vocabulary.vocabulary import Vocabulary

UNDECLARED = """\
age(Ann, 78)
colour(Ann, pale)
colour(Bo, red)
sign(Ann, cough)
sign(Ann, rash)
parent(Ann, Bo)
age(?p, ?a) & (?a > 65 | 2 >= ?a) -> frail(?p)
frail(?p) & sign(?p, fever) & colour(?p, blue) -> advise(?p, rest)
parent(?p, ?c) & seen(?c, ?d) & ?d > "2026-03-01" -> call(?p)
"""
DECLARED = """\
input ill(?p) "Is the patient ill?"
input urea(?p, 0 to 100) "Blood urea"
term parent(?a, ?b) "?a is a parent of ?b"
goal dx(?p, {Flu, "Hay fever", ...}) "Diagnosis"
score risk(?p) "Risk" { 1: urea(?p, ?u) & ?u > 7 }
risk(?p) >= 1 & ward(?p) -> worn_out(?p)
case Ann { dx(Ann, Cold); ward(Ann) }
"""


def vocabulary_of(text):
    return Vocabulary(Document(text).statements())


def test_what_is_not_declared_comes_from_use():
    found = {p.name: (p.purpose, p.kind, p.values, p.thresholds) for p in vocabulary_of(UNDECLARED)}
    assert found == {
        "age": ("input", "number", (), (2, 65)),
        "colour": ("input", "choice", ("blue", "pale", "red"), ()),
        "sign": ("input", "choice", ("fever", "cough", "rash"), ()),
        "parent": ("input", "yes/no", (), ()),
        "seen": ("input", "date", (), ("2026-03-01",)),
        "frail": ("term", "yes/no", (), ()),
        "advise": ("goal", "choice", ("rest",), ()),
        "call": ("goal", "yes/no", (), ()),
    }


def test_declarations_say_what_is_asked_and_reported():
    vocabulary = vocabulary_of(DECLARED)
    assert [each.name for each in vocabulary.inputs] == ["ill", "urea"]
    (dx,), (risk,), urea = vocabulary.goals, vocabulary.scores, vocabulary.named("urea")
    assert (dx.values, dx.is_attribute, dx.is_closed) == (("Flu", "Hay fever", "Cold"), True, False)
    assert (urea.limits, urea.thresholds, risk.label, risk.thresholds) == (
        (0, 100),
        (7,),
        "Risk",
        (1,),
    )


def test_a_models_variables_are_inputs():
    vocabulary = vocabulary_of('variable sky in {sun, rain}\nvariable wind\ngoal wind "Windy"')
    (sky,), (wind,) = vocabulary.inputs, vocabulary.goals
    assert [str(sky.atom(value)) for value in sky.values] == ["sky = sun", "sky = rain"]
    assert (vocabulary.word(sky.atom("sun")), vocabulary.word(wind.atom())) == ("Sky: sun", "Windy")


@pytest.mark.parametrize(
    ("literal", "about", "words"),
    [
        ('dx(Ann, "Hay fever")', None, "Diagnosis (Ann): Hay fever"),
        ("not dx(Ann, Flu)", "Ann", "Diagnosis: anything but Flu"),
        ("ill(Ann)", "Ann", "Is the patient ill? yes"),
        ("not ill(Bo)", "Ann", "Is the patient ill? (Bo): no"),
        ("parent(Ann, Bo)", "Ann", "Ann is a parent of Bo"),
        ("worn_out(Ann)", None, "Worn out (Ann)"),
        ("stranger(Ann)", None, "stranger(Ann)"),
    ],
)
def test_wording(literal, about, words):
    assert vocabulary_of(DECLARED).word(parse_literal(literal), about) == words


def test_a_draft_makes_an_attribute_only_of_what_has_one_value():
    document = Document("# Title\n\n" + UNDECLARED)
    document.apply(edits.draft_declarations(document))
    assert document.text.removesuffix(UNDECLARED) == (
        "# Title\n\n"
        'input age(?p, number) "Age"\n'
        'input colour(?p, {blue, pale, red, ...}) "Colour"\n'
        'input sign(?p, ?value) "Sign"\n'
        'input parent(?p, ?c) "Parent"\n'
        'input seen(?c, date) "Seen"\n\n'
        'goal advise(?p, ?value) "Advise"\n'
        'goal call(?p) "Call"\n\n'
        'term frail(?p) "Frail"\n\n'
    )
    assert not edits.draft_declarations(document)


def test_a_draft_refuses_a_name_with_two_arities():
    with pytest.raises(ValueError, match="p has two numbers"):
        edits.draft_declarations(Document("p(a)\np(a, b)"))


@pytest.mark.parametrize(
    "path", sorted((Path(__file__).parent / "format_1").glob("*.kb")), ids=lambda path: path.name
)
def test_a_draft_brings_no_problem_and_moves_no_belief(path):
    kb = kbedit.load(path)
    document = Document(kb.text)
    document.apply(edits.draft_declarations(document))
    assert document.diagnostics() == []
    drafted = kbedit.loads(document.text)
    assert all(each.declaration for each in Vocabulary(document.statements()))
    before = kb.reasoner.beliefs()
    assert {atom: drafted.reasoner.belief(atom) for atom in before} == dict(before)
