import random

import pytest

import kbedit
from kbedit.language.document.document import Document
from kbedit.maintenance.diff.comparing import compare
from kbedit.resources import SAMPLES
from tests.reasoning.test_cancelling import longest_share

DX = "input a(?p)\ninput b(?p)\ngoal dx(?p, {Flu, Cold})\n"


def diff(old, new, cases=None, **options):
    return kbedit.loads(new).diff(kbedit.loads(old), cases, **options)


@pytest.mark.parametrize("path", sorted(SAMPLES.rglob("*.kb")), ids=lambda path: path.name)
def test_order_spacing_and_variable_names_make_no_difference(path):
    statements = kbedit.load(path).document.statements()
    texts = [str(each).replace("?", "?my_").replace(" & ", "  ∧  ") for each in statements]
    texts = [t if '"' not in t else str(s) for t, s in zip(texts, statements, strict=True)]
    random.Random(1).shuffle(texts)
    assert not compare(statements, Document("\n\n".join(texts)).statements())


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("a(?x) & b(?x, ?y) -> c(?y)", "b(?y, ?x) & a(?y) -> c(?x)"),
        ("a | b -> c", "b | a -> c"),
        ("a\na", "a"),
        ('input k(?p, {x, y}) "Kind of ?p"', 'input k(?q, {y, x}) "Kind of ?q"'),
        ("score s(?p) {\n1: a(?p)\n2: b(?p)\n}", "score s(?q) {\n2: b(?q)\n1: a(?q)\n}"),
        ("case A {\na(A)\nb(A)\n}", "case A {\nb(A)\na(A)\n}"),
    ],
)
def test_nor_does_the_order_inside_a_statement(old, new):
    assert diff(old, new).statements == []


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("r: a -> b", "r: c -> d"),
        ("a -> b [0.9, 1]", "a -> b [0.8, 1]"),
        ("r: a -> b", "s: a -> b"),
        ("t(?v) & ?v > 1 -> b", "t(?v) & ?v > 2 -> b"),
        ("p(?x, ?y) -> q(?x)", "p(?y, ?x) -> q(?x)"),
        ("a -> b", "a -> b unless c"),
        ("a", "not a"),
        ("age(Ann, 4)", "age(Ann, 5)"),
        ("set g = 0.1", "set g = 0.2"),
        ("input t(?p, 0 to 9)", "input t(?p, 0 to 8)"),
        ("score s(?p) {\n1: a(?p)\n}", "score s(?p) {\n2: a(?p)\n}"),
        ("case A {\na(A)\n}", "case A {\nb(A)\n}"),
        ("variable v\nP(v) { 0.5 0.5 }", "variable v\nP(v) { 0.4 0.6 }"),
    ],
)
def test_an_edit_is_one_change(old, new):
    assert [each.kind for each in diff(old, new).statements] == ["changed"]


def test_like_trials_are_counted():
    result = diff("r: a 0 of 0\ntrial r success\n", "r: a 0 of 0\n" + "trial r success\n" * 3)
    assert [each.kind for each in result.statements] == ["added", "added"]


def test_a_changed_case_shows_just_its_lines_that_differ():
    (change,) = diff("case A {\na(A)\nb(A)\n}", "case A {\nc(A)\na(A)\n}").statements
    assert change.lines() == (
        ["case A {", "  b(A)", "  …", "}"],
        ["case A {", "  c(A)", "  …", "}"],
    )


def test_what_moved_in_the_base_is_not_told_again_for_each_case():
    rest = "a(Bo)\ncase Ann {\na(Ann)\n}\ncase Cy {\nb(Cy)\n}\n"
    result = diff(rest + "a(?x) -> q(?x) [0.9, 1]", rest + "a(?x) -> q(?x) [0.4, 1]")
    assert [(str(a), old.low, new.low) for a, old, new in result.beliefs] == [("q(Bo)", 0.9, 0.4)]
    (moved,) = result.cases
    assert [str(each.atom) for each in moved.changes] == ["q(Ann)"]
    assert [str(each) for each in moved.answers] == ["q(Ann): yes → undecided"]
    assert result.cases_run == 2


def test_rows_are_run_without_their_answers(tmp_path):
    (tmp_path / "t.csv").write_text("who,a,b,dx\nAnn,yes,no,Flu\nBo,no,yes,Flu\nCy,yes,no,Cold\n")
    rules = DX + "b(?p) -> dx(?p, Cold) [0.7]\na(?p) -> dx(?p, Flu) "
    result = diff(rules + "[0.8]", rules + "[0.3]", tmp_path / "t.csv", id_column="who")
    assert [[str(each) for each in row.answers] for row in result.rows] == [
        ["dx(Ann): Flu → Cold"],
        ["dx(Cy): Flu → Cold"],
    ]


def test_it_can_be_cancelled_in_every_phase():
    old, new = (
        Document(
            "".join(f"a{n}(A)\na{n}(?x) -> b{n}(?x) [{low}, 1]\n" for n in range(2000))
        ).statements()
        for low in (0.8, 0.9)
    )
    assert longest_share(lambda progress: compare(old, new, progress=progress)) < 0.25


def test_a_score_that_moved_is_told_though_no_belief_did():
    text = "score s(?p) {\n1: a(?p)\n1: b(?p)\n}\ncase Ann {\na(Ann)\n}\n"
    (moved,) = diff(text, text.replace("1: a", "3: a")).cases
    assert [str(each) for each in moved.answers] == ["s(Ann): 1 to 2 → 3 to 4"]


def test_a_change_to_a_declarations_statements_is_a_difference():
    old = 'input wet(?p) "Wet?" as "?p is wet" else "?p is dry"'
    assert not diff(old, old.replace("?p", "?q"))
    assert diff(old, old.replace("is wet", "is damp"))
    assert diff(old, old.replace("is dry", "is not wet"))
