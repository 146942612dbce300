import datetime

import pytest

from kbedit.language import edits
from kbedit.language.document.document import Document
from kbedit.language.document.renaming import definitions, rename, symbol_at
from kbedit.language.parsing.parser import parse_statement
from kbedit.language.syntax.diagnostics import KBError
from tests.language.samples import EVERYTHING


def after(text, make, *args, **keywords):
    document = Document(text)
    document.apply(make(document, *args, **keywords))
    return document.text


def after_first(text, make, *args, **keywords):
    return after(text, lambda document: make(document, document.entry_at(1), *args, **keywords))


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("", "b\nc\n"),
        ("a\r\n", "a\r\nb\r\nc\r\n"),
        ("a\ra", "a\ra\rb\rc"),
        ("a ->\n", "a ->\n\nb\nc\n"),
    ],
)
def test_adding_follows_the_files_endings(text, expected):
    assert after(text, edits.add, "b\nc") == expected
    assert after(text, edits.add, [parse_statement("b"), parse_statement("c")]) == expected


def test_one_edit_leaves_other_entries_alone():
    document = Document("a\n\n# note\nb\n")
    before = list(document)
    edit = edits.replace_text(document, "a\n\n# notes\nb\n")
    assert (edit.removed, edit.removed_statements, edit.added_statements) == ([before[2]], [], [])
    assert not edits.replace_text(document, document.text)


@pytest.mark.parametrize(
    ("text", "new", "expected"),
    [
        ('  a("#")   # why\r\nz', "b", "  b   # why\r\nz"),
        ("#off: a # why\n", "b", "#off: b # why\n"),
        ("a & # one\n # two\n b -> c # three\n", "d", "# one\n# two\nd # three\n"),
        (
            "P(a | b) { # one\r\n true: 1 0 # two\r\n}\r\n",
            "P(a | b) { true: 0 1 }",
            "P(a | b) { # one\r\n  true: 0 1 # two\r\n}\r\n",
        ),
        ("a→b [90%]\n", "a -> b [0.9]", "a→b [90%]\n"),
    ],
)
def test_replacing_keeps_comments(text, new, expected):
    assert after_first(text, edits.replace, parse_statement(new)) == expected


def test_edits_in_a_row_make_one():
    document = Document("a\n")
    first = edits.add(document, "b")
    document.apply(first)
    both = first.then(second := edits.replace(document, document.entry_at(2), "c"))
    document.apply(second)
    assert (both.removed_statements, both.added_statements) == ([], [parse_statement("c")])
    document.apply(both.inverse())
    assert document.text == "a\n"


def test_switching_off_and_on():
    text = "P(a | b) { # one\r\n\r\n true: 1 0\r\n}\r\nb"
    off = after_first(text, edits.switch, False)
    assert off == "#off: P(a | b) { # one\r\n#off: \r\n#off:  true: 1 0\r\n#off: }\r\nb"
    assert Document(off).statements() == [parse_statement("b")]
    assert after_first(off, edits.switch, True) == text


def test_setting_values():
    text = "set g = 0.1 # wary\na\nset g = 0.3\n"
    expected = "set g = 0.2 # wary\na\nset g = 0.2\nset tag = poss-not\n"
    assert after(text, edits.set_values, g=0.2, tag="poss-not", c1=0) == expected
    assert not edits.set_values(Document("set g = 1/2\n"), g=0.5)
    for bad in ({"g": 2}, {"g": float("nan")}, {"h": 1}, {"tag": "t\nb"}, {"method": 1}):
        with pytest.raises(KBError):
            edits.set_values(Document(), **bad)


def test_a_trial_names_its_statement_and_every_repeat():
    text = "bird(?x) → flies(?x) # c\nbird(?y) -> flies(?y)\n#off: bird_flies: a\n"
    assert after_first(text, edits.log_trial, False, 'a "b"\nc', datetime.date(2026, 3, 1)) == (
        "bird_flies_2: bird(?x) → flies(?x) # c\n"
        "bird_flies_2: bird(?y) -> flies(?y)\n"
        "#off: bird_flies: a\n"
        'trial bird_flies_2 failure "a \\"b\\"\\nc" on 2026-03-01\n'
    )
    assert after_first("heads", edits.log_trial, True) == "heads: heads\ntrial heads success"


def test_making_a_rule_counted():
    assert after_first("r: a -> b # c\n", edits.make_counted) == "r: a -> b 0 of 0 # c\n"


def test_renaming_changes_one_kind_of_name_only():
    text = (
        'x: x(x, ?x)→q # x\r\nx(x) # x(x)\n#off: not "x"( x )\n'
        'trial x success "x"\na -> b from x(x)'
    )
    assert after(text, rename, "predicate", "x", "not") == (
        'x: "not"(x, ?x)→q # x\r\n"not"(x) # x(x)\n#off: not "not"( x )\n'
        'trial x success "x"\na -> b from x(x)'
    )
    assert after(text, rename, "individual", "x", "2") == (
        'x: x("2", ?x)→q # x\r\nx("2") # x(x)\n#off: not "x"( "2" )\n'
        'trial x success "x"\na -> b from x("2")'
    )
    assert after(text, rename, "rule", "x", "y") == (
        'y: x(x, ?x)→q # x\r\nx(x) # x(x)\n#off: not "x"( x )\n'
        'trial y success "x"\na -> b from y(x)'
    )


def test_renaming_reaches_into_models():
    assert after(EVERYTHING, rename, "predicate", "sky", "up") == EVERYTHING.replace("sky", "up")
    assert after(EVERYTHING, rename, "individual", "rain", "x") == EVERYTHING.replace("rain", "x")


@pytest.mark.parametrize("new", ["", "birds_fly"])
def test_a_rule_cannot_take_an_empty_or_used_name(new):
    with pytest.raises(ValueError, match="name"):
        rename(Document(EVERYTHING), "rule", "ostriches", new)


def test_symbols_and_their_definitions():
    document = Document(EVERYTHING)
    assert symbol_at(document, 13, 6) == ("predicate", "age")
    assert symbol_at(document, 14, 22) == ("rule", "birds_fly")
    assert symbol_at(document, 1, 4) is None

    def lines(kind, name):
        return [document.line_of(entry) for entry in definitions(document, kind, name)]

    assert lines("predicate", "flies") == [10, 11, 34]
    assert lines("rule", "birds_fly") == [10]
    assert lines("individual", "rain") == [21]
