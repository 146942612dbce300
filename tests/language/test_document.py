import random

import pytest

from kbedit.files.decoding import decode_text
from kbedit.language import edits
from kbedit.language.document.document import Document
from kbedit.language.entries import entry_list
from kbedit.language.parsing.parser import parse_statement
from kbedit.language.syntax.diagnostics import KBError
from kbedit.language.syntax.lines import split_lines
from kbedit.language.syntax.settings import Settings
from kbedit.progress import Cancelled
from tests.language.samples import EVERYTHING, SCRAPS, mangled, statement


def outline(text):
    document = Document(text)
    found = [(diagnostic.line, diagnostic.severity) for diagnostic in document.diagnostics()]
    return [str(statement) for statement in document.statements()], found


@pytest.mark.parametrize("ending", ["\n", "\r\n", "\r"])
def test_entries_and_lookups(ending):
    text = EVERYTHING.replace("\n", ending)
    document = Document(text)
    assert document.text == text
    assert document.diagnostics() == []
    assert len(document.statements()) == 27
    assert document.settings == Settings(g=0.05, tag="poss-not")
    ostriches = document.named("ostriches")
    assert (document.line_of(ostriches), document.entry_at(13)) == (11, ostriches)
    assert document.find(parse_statement("large(?a) & small(?a) -> false")) == [
        document.entry_at(16)
    ]
    sam = parse_statement("bird(Sam)")
    assert (document.find(sam), document.find(sam, enabled=False)) == ([], [document.entry_at(9)])


@pytest.mark.parametrize(
    ("text", "statements", "diagnostics"),
    [
        ("a(\nb\n", ["b"], [(1, "error")]),
        ("a &\nb\n", ["b"], [(1, "error")]),
        ("a &\n\nb -> c\n", ["b -> c"], [(1, "error")]),
        ("a &\nb -> c\n", ["a & b -> c"], [(1, "warning")]),
        ("a ->\nb\n", ["a -> b"], [(1, "warning")]),
        ("a & # why\n  b -> c\n", ["a & b -> c"], []),
        ("a(?x) ->\nb(?x)\n", ["a(?x) -> b(?x)"], []),
        ("a -> b\n  unless c\n", ["a -> b"], [(2, "error")]),
        ("P(a) {\n 0.5 0.5\nb\nc\n", ["b", "c"], [(1, "error")]),
        ("P(a) {\nP(b) { 1 0 }\n", ["P(b) { 1 0 }"], [(1, "error")]),
        ("P(a | b) {\n true: 1 0\n false: 1 O\n}\nc", ["c"], [(3, "error")]),
        ("variable v in {\n a,\n b\n}\nc", ["variable v in {a, b}", "c"], []),
        ("#off: not a statement\n#off: a &\nb", ["b"], []),
        ("a # one\u2028line\x0cstill\n", ["a"], []),
    ],
)
def test_where_statements_end(text, statements, diagnostics):
    assert outline(text) == (statements, diagnostics)


def test_loading_can_be_cancelled():
    def progress(stage, done, total):
        if done:
            raise Cancelled

    with pytest.raises(Cancelled):
        Document("p(a)\n" * 5000, progress)


def test_a_copy_is_untouched_by_later_edits():
    document = Document("a\na\n")
    snapshot = document.copy()
    document.apply(edits.remove(document, [document.entry_at(1)]))
    assert (snapshot.text, [found.line for found in snapshot.diagnostics()]) == ("a\na\n", [2])
    assert (document.text, document.diagnostics()) == ("a\n", [])


def test_a_stale_edit_is_refused_whole():
    document = Document("a\nb\nc\n")
    stale = edits.remove(document, [document.entry_at(1), document.entry_at(3)])
    document.apply(edits.replace(document, document.entry_at(3), "d"))
    with pytest.raises(ValueError, match="has changed"):
        document.apply(stale)
    assert document.text == "a\nb\nd\n"


def test_a_brace_closed_two_lines_on_is_seen():
    document = Document("variable v in {\na\nb\n")
    document.apply(edits.replace_lines(document, 3, 1, "}\n"))
    assert [str(each) for each in document.statements()] == ["variable v in {a}"]


def picture(document):
    return [
        (entry.text, entry.statement, entry.enabled, document.line_of(entry), entry.diagnostic)
        for entry in document
    ]


def random_edit(rng, document):
    """An edit, and the text that it must give if that is plain to see."""
    entries, lines = list(document), split_lines(document.text)
    chosen = rng.sample(entries, min(len(entries), rng.randint(1, 6)))
    match rng.randrange(8) if entries else 0:
        case 0 | 1:
            text = mangled(rng, document.text or EVERYTHING, rng.randint(1, 2))
            return edits.replace_text(document, text), text
        case 2 | 3:
            first, count = rng.randint(1, len(lines) + 1), rng.randint(0, 2)
            text = rng.choice([*SCRAPS, *split_lines(EVERYTHING), ""])
            lines[first - 1 : first - 1 + count] = [text]
            return edits.replace_lines(document, first, count, text), "".join(lines)
        case 4:
            kept = "".join(entry.text for entry in entries if entry not in chosen)
            return edits.remove(document, chosen), kept
        case 5:
            changes = {entry: rng.choice([statement(rng), "a &", "P(a) {"]) for entry in chosen}
            return edits.replace_many(document, changes), None
        case 6:
            return edits.switch(document, chosen[0], not chosen[0].enabled), None
    return edits.add(document, statement(rng)), None


@pytest.mark.parametrize("seed", range(12))
def test_random_edits_equal_a_fresh_parse_and_invert(seed, monkeypatch):
    monkeypatch.setattr(entry_list, "_BLOCK_SIZE", 3)
    rng = random.Random(seed)
    document = Document(EVERYTHING.replace("\n", rng.choice(["\n", "\r\n", "\r"])))
    history = []
    for _ in range(40):
        edit, expected = random_edit(rng, document)
        history.append((edit, list(document)))
        statements, lines = document.statements(), split_lines(document.text)
        document.apply(edit)
        assert expected is None or document.text == expected

        fresh = Document("\ufeff" + document.text)
        assert picture(document) == picture(fresh)
        assert document.settings == fresh.settings
        assert [d.line for d in document.diagnostics()] == [d.line for d in fresh.diagnostics()]

        for splice in edit.splices:
            start, old = splice.line - 1, split_lines(splice.old_text)
            assert lines[start : start + len(old)] == old
            lines[start : start + len(old)] = split_lines(splice.new_text)
        assert "".join(lines) == document.text

        for removed in edit.removed_statements:
            statements.remove(removed)
        statements += edit.added_statements
        assert sorted(map(str, statements)) == sorted(map(str, document.statements()))
    for edit, entries in reversed(history):
        document.apply(edit.inverse())
        assert list(document) == entries


def test_errors_from_an_edit_agree_with_checking_everything():
    rng = random.Random(3)
    refused = 0
    lines = split_lines(EVERYTHING)
    pool = [*lines, "birds_fly: a\n", "set g = 0.1\n", "variable flies\n", "wind\n", "", "", ""]
    document = Document(EVERYTHING)
    for _ in range(400):
        line = rng.randint(1, len(lines))
        edit = edits.replace_lines(document, line, rng.randint(0, 1), rng.choice(pool))
        predicted = document.errors_from(edit)
        assert document.text == EVERYTHING
        document.apply(edit)
        assert bool(predicted) == bool(document.errors())
        assert set(predicted) <= set(document.errors())
        document.apply(edit.inverse())
        refused += bool(predicted)
    assert 50 < refused < 350


@pytest.mark.sweep
def test_any_input_gives_diagnostics_and_is_kept():
    rng = random.Random(4)
    texts = [mangled(rng, EVERYTHING, rng.randint(1, 30)) for _ in range(300)]
    texts += ["".join(rng.choices(SCRAPS, k=200)) for _ in range(100)]
    texts += [scrap * 5000 for scrap in SCRAPS]
    for _ in range(200):
        try:
            texts.append(decode_text(rng.randbytes(rng.randint(0, 200))).text)
        except KBError as error:
            assert "UTF-8" in str(error)
    for text in texts:
        document = Document("\ufeff" + text)
        assert document.text == text
        lines = split_lines(text)
        for found in document.diagnostics()[:20]:
            assert 1 <= found.column < found.end_column <= len(lines[found.line - 1]) + 1
            for fix in found.fixes:
                assert edits.apply_fix(document, found, fix)
