import random

import pytest

import kbedit
from kbedit.language import edits
from kbedit.language.document.document import Document
from kbedit.workspace.file import File
from kbedit.workspace.files import Files
from kbedit.workspace.workspace import Workspace


@pytest.fixture
def base(tmp_path):
    """base(main=text, other=text) writes main.kb and other.kb, and gives the first one's path."""

    def write(**texts):
        paths = [tmp_path / f"{name.replace('__', '/')}.kb" for name in texts]
        for path, text in zip(paths, texts.values(), strict=True):
            path.parent.mkdir(exist_ok=True)
            path.write_bytes(text.encode())
        return paths[0]

    return write


def errors(path):
    with pytest.raises(kbedit.KBError) as raised:
        kbedit.load(path)
    return [
        (d.path.removeprefix(str(path.parent))[1:], d.line, d.cause)
        for d in raised.value.diagnostics
    ]


def test_a_file_is_found_beside_its_includer_and_read_once(base):
    path = base(
        main='include "lib/a.kb"\ninclude "lib\\\\b.kb"\n',
        lib__a='include "b.kb"\ninclude "../lib/b.kb"',
        lib__b="set g = 1\nr: p 0 of 1\ntrial r success",
    )
    assert kbedit.load(path).belief("p").range == (0.5, 0.5)


def test_the_including_file_wins_and_then_the_later_include(base):
    path = base(
        main='set g = 0.1\ninclude "a.kb"\ninclude "b.kb"\ninclude "shared.kb"\n',
        a='set g = 0.2\nset c1 = 0.2\nset c2 = 0.2\ninclude "shared.kb"\n',
        b="set c1 = 0.3\n",
        shared="set c2 = 0.4\nset tag = nil\n",
    )
    kb = kbedit.load(path)
    for settings in (kb.settings, kb.reasoner.settings):
        assert (settings.g, settings.c1, settings.c2, settings.tag) == (0.1, 0.3, 0.2, "nil")
    kb.retract("set g = 0.1")
    assert kb.reasoner.settings.g == 0.2
    kb.set(g=0.05)
    assert (kb.reasoner.settings.g, kb.text.splitlines()[-1]) == (0.05, "set g = 0.05")


@pytest.mark.parametrize(
    ("written", "cause"),
    [
        ("rulse.kb", "did you mean rules.kb?"),
        ("nowhere/x.kb", "there is no such file"),
        ("rules", 'did you mean "rules.kb"?'),
        ("cases.csv", 'only a .kb file can be included, not "cases.csv"'),
        ("x" * 300 + ".kb", "cannot"),
        ("main.kb", "main.kb includes itself"),
        ("folder.kb", "it is not a file"),
        ("binary.kb", "cannot read binary.kb"),
    ],
)
def test_an_include_that_cannot_be_followed_says_why(base, written, cause):
    path = base(main=f'a\ninclude "{written}"\n', rules="", binary="\0" * 40)
    (path.parent / "folder.kb").mkdir()
    ((file, line, found),) = errors(path)
    assert (file, line) == ("main.kb", 2)
    assert cause in found


def test_a_circle_is_named_where_it_closes(base):
    path = base(main='include "a.kb"', a='include "b.kb"', b='p\ninclude "a.kb"')
    assert errors(path) == [
        ("b.kb", 2, "circular include: b.kb includes a.kb, which includes b.kb")
    ]


def test_an_unfinished_line_does_not_run_into_the_next_file(base):
    path = base(main='include "a.kb"\np &', a="q -> r\nbad [2, 3]\n")
    assert [error[:2] for error in errors(path)] == [("main.kb", 2), ("a.kb", 2)]


def test_edits_reach_the_file_that_holds_the_statement_and_one_save_writes_them(base):
    path = base(
        main='include "rules.kb"\ninclude "other.kb"\nbird(Bo)\n',
        rules="r: bird(?x) -> flies(?x) 3 of 4\r\n",
        other="cold\n",
    )
    untouched = path.with_name("other.kb").stat().st_ino
    kb = kbedit.load(path)
    kb.log_trial("r", success=True)
    kb.rename("predicate", "bird", "fowl")
    kb.tell("fowl(Cy)")
    kb.save()
    assert path.read_text().endswith("fowl(Bo)\nfowl(Cy)\n")
    rules = b"r: fowl(?x) -> flies(?x) 3 of 4\r\ntrial r success\r\n"
    assert path.with_name("rules.kb").read_bytes() == rules
    assert path.with_name("other.kb").stat().st_ino == untouched
    assert kbedit.load(path).beliefs() == kb.beliefs()


def test_telling_an_include_reads_it_and_a_bad_one_changes_nothing(base):
    path = base(main="p\n", rules="r: p -> q 0 of 0\n", bad="x\nr: p -> s\n")
    kb = kbedit.load(path)
    kb.tell('include "rules.kb"\ntrial r success')
    before = kb.text, kb.beliefs()
    assert kb.belief("q").low > 0
    for call in (
        lambda: kb.tell('include "bad.kb"'),
        lambda: kb.tell('include "gone.kb"'),
        lambda: kb.retract('include "rules.kb"'),
    ):
        with pytest.raises(kbedit.KBError):
            call()
        assert (kb.text, kb.beliefs()) == before


def test_saving_elsewhere_keeps_the_includes_and_never_replaces_one(base):
    path = base(main='include "rules.kb"  # ours\np\n', rules="p -> q\n", away__rules="p -> z\n")
    kb = kbedit.load(path)
    with pytest.raises(OSError, match="includes a file of this name"):
        kb.save(path.with_name("rules.kb"))
    kb.save(path.parent / "away" / "copy.kb")
    assert kb.text == 'include "../rules.kb"  # ours\np\n'
    assert list(kbedit.load(kb.path).beliefs()) == list(kb.beliefs()) == ["p", "q"]


@pytest.mark.parametrize("seed", range(8))
def test_any_typing_and_undoing_equals_a_fresh_load_of_the_saved_files(base, seed):
    chance = random.Random(seed)
    path = base(main='include "a.kb"\n', a='include "b.kb"\n', b="p 1 of 2")
    lines = ['include "a.kb"\n', 'include "b.kb"\n', "set g = 0.3\n", "set g = 0.6\n", "p &"]
    lines += ["p -> q [0.5, 1]\n", "p 2 of 3", "", "case c {\n", "}\n"]
    workspace = Workspace(Files(File.read(path)))
    for _ in range(40):
        file = chance.choice(workspace.files.members)
        line, text = chance.randint(1, file.document.line_count + 1), chance.choice(lines)
        if (move := chance.randrange(4)) == 0:
            workspace.go_to(chance.randint(0, len(workspace.history.steps)))
        elif move == 1:
            workspace.edit(edits.add(workspace.document, text, next(iter(file.document), None)), "")
        else:
            edit = edits.replace_lines(file.document, line, chance.randint(0, 1), text)
            workspace.edit(edit, "", file=file)
        assert [e.text for e in file.document] == [e.text for e in Document(file.document.text)]
        workspace.files.save()
        fresh = Workspace(Files(File.read(path)))
        assert workspace.document.text == fresh.document.text
        assert workspace.reasoner.beliefs() == fresh.reasoner.beliefs()
        assert {(d.path, d.line) for d in workspace.errors()} == {
            (d.path, d.line) for d in fresh.errors()
        }


@pytest.mark.parametrize("refused", ["main.kb", "rules.kb"])
@pytest.mark.parametrize("cause", ["changed", "read-only", "does not fit"])
@pytest.mark.parametrize("save", [kbedit.KnowledgeBase.save, lambda kb: kb._workspace.files.save()])
def test_a_rename_is_never_saved_in_half_of_the_files(base, tmp_path, refused, cause, save):
    path = base(main='include "rules.kb"\nbird(Bo)\n', rules="bird(?x) -> flies(?x)\n")
    other = tmp_path / refused
    if cause == "does not fit":
        other.write_bytes("# Птицы\n".encode("cp1251") + other.read_bytes())
    kb = kbedit.load(path)
    kb.rename("predicate", "bird", "vögel")
    if cause == "changed":
        other.write_bytes(other.read_bytes() + b"# theirs\n")
    elif cause == "read-only":
        other.chmod(0o444)
    before = {each: each.read_bytes() for each in tmp_path.iterdir()}
    with pytest.raises((OSError, kbedit.KBError), match=refused):
        save(kb)
    assert {each: each.read_bytes() for each in tmp_path.iterdir()} == before


def test_a_base_goes_whole_to_another_folder_if_an_included_file_changed(base, tmp_path):
    path = base(main='include "lib/a.kb"\n', lib__a='include "b.kb"\n', lib__b="p(Bo)\n")
    kb = kbedit.load(path)
    kb.rename("individual", "Bo", "Cy")
    (theirs := tmp_path / "lib/b.kb").write_bytes(b"p(Di)\n")
    (tmp_path / "mine").mkdir()
    kb.save(tmp_path / "mine/main.kb")
    assert list(kbedit.load(tmp_path / "mine/main.kb").beliefs()) == ["p(Cy)"]
    assert theirs.read_bytes() == b"p(Di)\n"


def test_a_base_as_one_file_keeps_the_settings_in_force(base):
    path = base(main='set g = 0.1\ninclude "a.kb"\np', a="set g = 0.2\r\nset c1 = 0.3\r\nq\r\n")
    assert Files(File.read(path)).as_one().text == "set g = 0.1\np\n\nset c1 = 0.3\nq\n"


def test_an_include_that_is_switched_off_follows_a_move_too(base, tmp_path):
    path = base(main='#off: include "a.kb"\n', a="p\n", sub__a="another\n")
    kbedit.load(path).save(tmp_path / "sub/main.kb")
    assert (tmp_path / "sub/main.kb").read_bytes() == b'#off: include "../a.kb"\n'


def test_the_older_version_is_read_in_the_chosen_encoding(tmp_path):
    (path := tmp_path / "a.kb").write_bytes("bird(Zoë)\n".encode("cp850"))
    assert not kbedit.load(path, encoding="cp850").diff(path)
