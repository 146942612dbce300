import pytest

from kbedit.language import edits
from kbedit.language.document.document import Document
from kbedit.language.document.renaming import Symbol, definitions, rename, symbol_at
from kbedit.language.parsing.parser import parse_literal, parse_statement
from kbedit.language.syntax.statements import Counts, Strength

BASE = """\
# Made up.
input age(?p, 0 to 120) "age"
goal dx(?p, {Flu, Cold})

# ---- Rules ----
# The old are
# at risk.
risk(?p) >= 1 -> dx(?p, Flu) 3 of 4
score risk(?p) {
  1: age(?p, ?a) & ?a > 65  # age

}
case Ann {
    age(Ann, 78)  # from her notes
    old(Ann)
    # Checked by hand.
    expect best dx(Ann, Flu)
}
"""


def after(edit_of, *arguments, text=BASE):
    """The same edit must give the same text whatever the line ending."""
    results = set()
    for ending in ("\n", "\r\n"):
        document = Document(text.replace("\n", ending))
        document.apply(edit_of(document, *arguments))
        assert ending == "\n" or "\n" not in text or "\n" not in document.text.replace(ending, "")
        assert document.statements() == Document(document.text).statements()
        results.add(document.text.replace(ending, "\n"))
    (result,) = results
    return result


def test_renaming_reaches_inside_blocks_and_declarations():
    renamed = BASE.replace("age(", "years(")
    assert after(rename, "predicate", "age", "years") == renamed
    assert after(rename, "predicate", "risk", "peril") == BASE.replace("risk(", "peril(")
    assert after(rename, "individual", "Flu", "Grippe") == BASE.replace("Flu", "Grippe")
    assert after(rename, "individual", "Ann", "Bo") == BASE.replace("Ann", "Bo")


def test_a_declaration_or_score_is_the_first_definition():
    document = Document(BASE)
    assert symbol_at(document, 10, 7) == Symbol("predicate", "age")
    lines = {
        name: [document.line_of(entry) for entry in definitions(document, "predicate", name)]
        for name in ("age", "risk", "dx")
    }
    assert lines == {"age": [2, 13], "risk": [9], "dx": [3, 8]}


@pytest.mark.parametrize("line", [2, 9, 13])
def test_a_block_is_switched_off_and_on_whole(line):
    document = Document(BASE)
    statement = document.entry_at(line).statement
    document.apply(edits.switch(document, document.entry_at(line), False))
    entry = Document(document.text).entry_at(line)
    assert (entry.statement, entry.enabled) == (statement, False)
    document.apply(edits.switch(document, document.entry_at(line), True))
    assert document.text == BASE


def test_the_comment_above_a_rule_is_its_note():
    document = Document(BASE + "# Apart.\n\na -> b\n#off: c\nd -> e\n")
    assert document.notes() == {document.entry_at(8).statement: "The old are at risk."}


def test_declaring():
    ill, age = parse_statement("input ill(?p)"), parse_statement("input age(?p, number)")
    assert after(edits.declare, ill) == BASE.replace("goal dx", "input ill(?p)\ngoal dx")
    assert after(edits.declare, age) == BASE.replace('0 to 120) "age"', "number)")
    assert after(edits.declare, ill, text="") == "input ill(?p)\n"
    assert after(edits.declare, ill, text="# Note\na -> b") == "input ill(?p)\n\n# Note\na -> b"
    assert after(edits.declare, ill, text="set g = 1\na") == "set g = 1\n\ninput ill(?p)\na"


def test_a_base_rate_goes_above_its_rules_or_replaces_the_old_one():
    flu, counts = parse_literal("dx(?x, Flu)"), Strength(None, Counts(1, 9))
    first = after(edits.add_base_rate, flu, counts)
    assert first == BASE.replace("# ---- Rules", "base dx(?x, Flu) 1 of 9\n# ---- Rules")
    second = after(edits.add_base_rate, parse_literal("dx(?x, Cold)"), counts, text=first)
    assert "Flu) 1 of 9\nbase dx(?x, Cold) 1 of 9\n" in second
    named = "u: base dx(?p, Flu) [0.5]  # guess\n"
    assert after(edits.add_base_rate, flu, counts, text=named) == named.replace("[0.5]", "1 of 9")


def test_writing_a_case_keeps_its_comments():
    case = parse_statement(
        "case Ann { age(Ann, 80); ill(Ann); expect best dx(Ann, Flu); expect ill(Ann) [1] }"
    )
    assert after(edits.write_case, case) == BASE.partition("case")[0] + (
        "case Ann {\n    age(Ann, 80)  # from her notes\n    ill(Ann)\n    # Checked by hand.\n"
        "    expect best dx(Ann, Flu)\n    expect ill(Ann) [1, 1]\n}\n"
    )
    assert (
        after(edits.write_case, parse_statement("case Bo { a }")) == BASE + "\ncase Bo {\n  a\n}\n"
    )
    assert after(edits.write_case, case, text="case Ann { b } # c\n") == f"{case} # c\n"
