import random

import pytest

from kbedit.language.checks.typos import likely_meanings, one_typo_apart
from kbedit.language.document.document import Document
from kbedit.language.parsing.parser import parse_statement
from kbedit.language.syntax.diagnostics import Problem
from kbedit.workspace.file import File
from kbedit.workspace.files import Files
from tests.language.findings import as_lines, assert_found_and_mended

SKY = "variable sky in {sun, rain}; "
ERRORS = [
    ("r: a; r: b", [1, 2], "duplicate name", "r_2: a; r: b"),
    ("set g = 0.1; set g = 0.2", [1, 2], "another value on line 2", "set g = 0.2"),
    ("fly: a; trial fyl success", [2], "did you mean fly", "fly: a; trial fly success"),
    ("r: a -> b; r overrides other", [2], "unknown name", "r: a -> b"),
    ("a -> b from nobody", [1], "unknown name", ""),
    ("r: a(?x, ?y) -> b; a(1, 2) -> c from r(1)", [2], "r(?x, ?y)", None),
    ("variable wind; a -> wind", [2], "cannot conclude wind", None),
    (SKY + "sky = rain", [2], "observed", SKY + "observe sky = rain"),
    (SKY + "sky = snow -> cold", [2], "values are sun, rain", None),
    (SKY + "sky -> cold", [2], "values are sun, rain", None),
    ("sky = rain -> wet", [1], "not a model's variable", None),
    ("f(X) :- b(X, Y), c(Y).", [1], "variable is ?x", "b(?x, ?y) & c(?y) -> f(?x)"),
    ("old(Who) :- age(Who, N), N > 65", [1], "is ?who", "age(?who, ?n) & ?n > 65 -> old(?who)"),
    ("busy :- job(_, _)", [1], "is ?any1", "job(?any1, ?any2) -> busy"),
    ("f(Ab) :- b(Ab, AB)", [1], "is ?Ab", "b(?Ab, ?AB) -> f(?Ab)"),
    ("f(Ann) :- rain", [1], "Ann would be a name", "rain -> f(Ann)"),
]
WARNINGS = [
    ("p(a); p( a )", [2], "stated twice, first on line 1", "p(a)"),
    ("a(?x) & b -> c; b & a(?y) -> c", [2], "stated twice", "a(?x) & b -> c"),
    ("r: a -> b; trial r failure", [1], "failed in 1 of 1", "r: a -> b 0 of 0; trial r failure"),
    ("a -> b [0] 1 of 4", [1], "failed in 1 of 4", "a -> b 1 of 4"),
    ("s: a; r: a -> b from s; trial r success", [2], "trials change nothing", None),
    ("p(a, b); p(c); p(d)", [1], "2 arguments here and 1 elsewhere", None),
    ("p(ann); q(Ann); r(Ann)", [1], "letter case", "p(Ann); q(Ann); r(Ann)"),
    ("bird(a); Bird(?x) -> q", [2], "letter case", "bird(a); bird(?x) -> q"),
    ("bird; brid -> q # c", [2], "did you mean bird", "bird; bird -> q # c"),
    ("p(green); a -> q unless p(gren)", [2], "mean green", "p(green); a -> q unless p(green)"),
    ("bird(X) -> flies(X)", [1], "written ?X", "bird(?X) -> flies(?X)"),
    ("bird(?x) -> flies(x)", [1], "written ?x", "bird(?x) -> flies(?x)"),
    ("parent(x, y) -> older(x, y)", [1], "written ?x", "parent(?x, ?y) -> older(?x, ?y)"),
    ("base flu(x) 1 of 9", [1], "written ?x", "base flu(?x) 1 of 9"),
    ("bird(b) -> flies(b)", [1], "written ?b", "bird(?b) -> flies(?b)"),
    ("bird(?b) -> flies(b)", [1], "written ?b", "bird(?b) -> flies(?b)"),
    ("f(?x) :- b(?x, a), c.", [1], "Prolog", "b(?x, a) & c -> f(?x)"),
    ("heat(Ann, 37,5)", [1], "two arguments", "heat(Ann, 37.5)"),
    ("pay(Ann, 50,000)", [1], "thousands separator", "pay(Ann, 50000)"),
    ("rain -> wet (0.8, 0.9)", [1], "square brackets", "rain -> wet [0.8, 0.9]"),
    ("age(Ann, ７０); age(?x, ?n) & ?n > 65 -> old(?x)", [1], "`?n > 65` fails on it", None),
    ("pay(Bo, 50k); pay(Cy, 6k); a -> b unless pay(?x, ?n) & 9 < ?n", [1], "50k is a name", None),
    ("r: a -> b; s: a -> c; r overrides s", [3], "conclude different things", None),
    ("flies; expect t flyes < 0.1", [2], "did you mean flies", "flies; expect t flies < 0.1"),
    ("agent(Bond, 007)", [1], "007 is the number 7", 'agent(Bond, "007")'),
    ("role(?u, _) -> user(?u)", [1], "such as ?any", None),
    ("banned(eve); user(?u) & not banned(?u) -> ok(?u)", [2], "`unless banned(?u)`", None),
    ("p(?w) & ?w > 5kg -> q", [1], "5kg is a name", None),
    ("a &; b -> c", [1], "continuation", "a &;     b -> c"),
]


@pytest.mark.parametrize(
    ("severity", "text", "lines", "cause", "fixed"),
    [("error", *case) for case in ERRORS] + [("warning", *case) for case in WARNINGS],
)
def test_each_is_found_and_its_fix_mends_it(severity, text, lines, cause, fixed):
    document = Document(as_lines(text))
    found = document.diagnostics()
    assert_found_and_mended(document, found, severity, lines, cause, fixed)


@pytest.mark.parametrize(
    "text",
    [
        "set g = 0.5; set g = 50%",
        "#off: r: a -> b; s: a -> c; trial r failure; s overrides r; a -> d from r",
        "#off: r: a; r: b",
        "r: a -> b; s: not b; s overrides r",
        "#off: variable sky in {sun, rain}; sky = rain -> wet",
        "r: a -> b; s: a -> b",
        "r: a -> b [0.9, 1]; trial r failure; trial r failure",
        "step1; step2 -> q; cat; car -> q",
        "#off: cart; card; cart & card -> q",
        "p(x); p(x) -> q(x)",
        'p("x") -> q("x")',
        "p(a); p(a) -> q(a)",
        "odor(?m, n) -> class(?m, e); odor(?m, p) & cap(?m, n) -> fine(?m)",
        "edge(1,2); edge(2, 3)",
    ],
)
def test_no_false_alarm(text):
    assert Document(as_lines(text)).diagnostics() == []


def test_a_setting_with_two_values_keeps_its_default_in_either_order():
    for text in ("set g = 0.1\nset g = 0.2", "set g = 0.2\nset g = 0.1"):
        assert Document(text).settings.g == 0.05


def test_problems_from_elsewhere_are_placed():
    document = Document("\n  a(?x) &\n  b( ?x ) -> c  # why\n")
    rule = document.statements()[0]
    problems = [
        Problem(rule, "error", "whole"),
        Problem(rule, "warning", "part", about="b(?x)"),
        Problem(parse_statement("z"), "error", "gone"),
    ]
    assert [(d.line, d.column, d.end_column, d.cause) for d in document.diagnostics(problems)] == [
        (1, 1, 2, "in `z`: gone"),
        (2, 3, 10, "whole"),
        (3, 3, 10, "part"),
    ]


def test_an_error_is_not_reported_twice():
    document = Document("variable wind\nwind = gale -> storm")
    again = Problem(document.statements()[1], "error", "in other words")
    assert document.diagnostics([again]) == document.diagnostics()


def test_several_files_are_checked_as_one_base(tmp_path):
    texts = {
        "a.kb": "r: a -> b 1 of 2\nwet\ninput a\nterm wet\ninput confused(?p)",
        "empty.kb": "",
        "b.kb": "wet\ntrial r success\ncase Dan {\n  confusion(Dan)\n}",
    }
    for name, text in texts.items():
        (tmp_path / name).write_text(text)
    main, *others = (File.read(tmp_path / name) for name in texts)
    document = Files(main, others).document
    repeat, unknown = document.diagnostics()
    assert document.locate(repeat.line) == (str(tmp_path / "b.kb"), 1)
    assert f"stated twice, first on line 2 of {tmp_path / 'a.kb'};" in repeat.cause
    assert document.locate(unknown.line) == (str(tmp_path / "b.kb"), 4)
    assert "did you mean confused?" in unknown.cause


def slips(word):
    cuts = [(word[:position], word[position:]) for position in range(len(word) + 1)]
    return {
        slip
        for head, tail in cuts
        for letter in "abc"
        for slip in (
            head + letter + tail,
            head + letter + tail[1:],
            head + tail[1:],
            head + tail[1:2] + tail[:1] + tail[2:],
        )
    }


def test_the_typo_search_agrees_with_making_every_slip():
    rng = random.Random(1)
    words = sorted({"".join(rng.choices("abc", k=rng.randint(4, 6))) for _ in range(200)})
    doubtful, known = words[::2], set(words[1::2])
    assert likely_meanings(doubtful, known) == {
        word: min(slips(word) & known) for word in doubtful if slips(word) & known
    }
    for word in doubtful:
        assert {other for other in known if one_typo_apart(word, other)} == slips(word) & known


@pytest.mark.parametrize(
    "denial",
    [
        "not other",
        "q -> not p(b)",
        "p(b) [0.2, 0.9]",
        "p(b) 1 of 2",
        "s: p(b) [0.5, 1]; trial s failure",
        "p(?x) & q -> false",
    ],
)
def test_a_not_premise_is_left_alone_where_the_base_denies_things(denial):
    assert Document(as_lines(f"p(a); not p(?x) -> r(?x); {denial}")).diagnostics() == []


STEADY = """input years(?p, number)
input owner(?p)
term steady(?p)
not owner(Al)
years(?p, ?y) & ?y >= 2 -> steady(?p)
"""
POINTS = "score credit(?p) {{\n  {}: steady(?p)\n  30: owner(?p)\n}}\ncredit(?p) {} -> tell(?p)\n"


@pytest.mark.parametrize(
    ("reader", "is_warned"),
    [
        ("not steady(?p) -> tell(?p)\n", True),
        (POINTS.format(25, "< 20"), True),
        (POINTS.format(25, "= 30"), True),
        (POINTS.format(-25, ">= 20"), True),
        (POINTS.format(25, ">= 20"), False),
        (POINTS.format(-25, "< 20"), False),
    ],
)
def test_needing_a_term_refuted_that_rules_only_affirm(reader, is_warned):
    found = Document(STEADY + reader).diagnostics()
    assert ["evidence against" in each.cause for each in found] == [True] * is_warned
    denial = "years(?p, ?y) & ?y < 2 -> not steady(?p)\n"
    assert Document(STEADY + reader + denial).diagnostics() == []
