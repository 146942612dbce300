import os
import random

import pytest

import kbedit
from kbedit.cli.main import main
from kbedit.files.decoding import ENCODINGS, decode_text, encoding_named
from kbedit.files.text_file import TextFile
from kbedit.language.syntax.diagnostics import KBError

RUSSIAN = "# Птицы\nbird(Иван)\nr: bird(?x) -> flies(?x) 0 of 0\n".encode("cp1251")
ONE_STRAY_BYTE = "bird(Zoë)\nbird(麻雀)\n".encode() + b"# caf\xe9\n"


@pytest.fixture
def path(tmp_path):
    return tmp_path / "base.kb"


def save(file, text):
    file.path.write_bytes(file.prepare(text, file.path)[1])


def test_valid_utf8_is_never_misread():
    rng = random.Random(1)
    alphabets = ["ab (),\n", "éüÅ", "麻雀", "पक्षी", "น้ำ", "→∧¬“”", "птица", "😀", "Ã©Â", "\x1b"]
    texts = ["", "a → b\n", "# coding: cp1252\nü", "+/v8 é", "# coding: koi8-r\na", "ID3 → b"]
    texts += ["bird(a)\n" * 40 + end for end in "\x0c\x1a\x1b"] + ["a" * 300_000 + "→"]
    for _ in range(300):
        letters = "".join(rng.sample(alphabets, rng.randint(1, 3)))
        texts.append("".join(rng.choices(letters, k=rng.choice([1, 2, 5, 40, 3000]))))
    for text in texts:
        assert decode_text(text.encode()) == (text, "utf-8", False, None)
        assert decode_text(text.encode(), "cp1251").text == text


@pytest.mark.parametrize(
    ("mark", "encoding"),
    [("\ufeff", "utf-8"), ("\ufeff", "utf-16-le"), ("\ufeff", "utf-16-be"), ("", "cp1252")],
)
@pytest.mark.parametrize("text", ["bird(Zoë)\r\n", "größe(“Jürgen”, 3)\r\n"])
def test_files_as_windows_saves_them(path, mark, encoding, text):
    path.write_bytes((mark + text).encode(encoding))
    kb = kbedit.load(path)
    assert kb.text == text
    kb.tell("café")
    kb.save()
    assert path.read_bytes() == f"{mark}{text}café\r\n".encode(encoding)


def test_a_guess_is_named_with_a_word_from_the_file(path):
    path.write_bytes(RUSSIAN)
    kb = kbedit.load(path)
    assert kb.belief("bird(Иван)").low == 1
    notice = f"{path}:1:3: warning: read as windows-1251, which gives “Птицы”;"
    assert str(kb.diagnostics()[0]).startswith(notice)


@pytest.mark.parametrize("encoding", [None, "utf-8", "koi8-r", "shift_jis"])
def test_a_stray_byte_changes_nothing_else_however_it_is_read(path, encoding):
    path.write_bytes(ONE_STRAY_BYTE)
    file, text = TextFile.read(path, encoding)
    assert file.notice
    save(file, text + "rain\n")
    assert path.read_bytes() == ONE_STRAY_BYTE + b"rain\n"


def test_utf8_can_be_chosen_in_spite_of_a_stray_byte(path):
    path.write_bytes(ONE_STRAY_BYTE)
    with pytest.raises(KBError, match="which gives “ZoÃ«”"):
        kbedit.load(path)
    kb = kbedit.load(path, encoding="utf8")
    assert list(kb.beliefs()) == ["bird(Zoë)", "bird(麻雀)"]
    assert str(kb.diagnostics()[0]).endswith("3:6: warning: the byte 0xE9 is not utf-8")


@pytest.mark.parametrize("encoding", [None, *(e for e in ENCODINGS if e[:6] != "utf-16")])
def test_any_bytes_survive_an_edit_of_another_line(path, encoding):
    rng = random.Random(2)
    for _ in range(10):
        lines = [b"# " + bytes(rng.choices(range(128, 256), k=12)) + b" .  \r\n" for _ in range(20)]
        path.write_bytes(data := b"".join(lines))
        file, text = TextFile.read(path, encoding)
        save(file, "rain\n" + text)
        assert path.read_bytes() == b"rain\n" + data


def test_both_spellings_of_one_character_are_kept(path):
    path.write_bytes(data := b"# \x87\x90\n# \x81\xe0\n# \xfb\xfc\n")  # ≒, ≒ again, and 髙
    kb = kbedit.load(path, encoding="cp932")
    kb.tell("rain")
    kb.save()
    assert (kb.text, path.read_bytes()) == ("# ≒\n# ≒\n# 髙\nrain\n", data + b"rain\n")


@pytest.mark.parametrize("chosen", [None, "gbk", "gb2312", "gb18030"])
def test_the_four_byte_characters_of_gb18030_are_read_and_written(path, chosen):
    text = "# 北京的麻雀不会飞，这是𠮷田先生说的\nbird(麻雀)\n"
    path.write_bytes(text.encode("gb18030"))
    kb = kbedit.load(path, encoding=chosen)
    kb.tell("bird(㐀)")
    kb.save()
    assert kb.text == path.read_bytes().decode("gb18030") == text + "bird(㐀)\n"


@pytest.mark.parametrize(
    ("encoding", "comment"),
    [
        *(
            (each, "ペンギンは鳥ですが、空を飛べません")
            for each in ("cp932", "euc-jp", "iso2022-jp")
        ),
        *((each, "Пингвины не умеют летать") for each in ("koi8-r", "cp866", "iso8859-5")),
        ("big5", "企鵝是鳥類，但是不會飛"),
        ("cp949", "펭귄은 새이지만 날지 못한다"),
        ("cp874", "นกเพนกวินบินไม่ได้"),
        ("cp1252", "José Muñoz, Ramón Peña, María Núñez, Søren, Hélène"),
        ("cp1253", "Οι πιγκουίνοι δεν πετούν"),
    ],
)
def test_a_sentence_is_enough_to_guess_from(encoding, comment):
    text = f"# {comment}\nbird(Tweety)\n"
    assert decode_text(text.encode(encoding)).text == text


def test_a_character_that_does_not_fit_is_refused_until_utf8_is_asked_for(path):
    path.write_bytes(RUSSIAN)
    kb = kbedit.load(path)
    kb.tell("bird(Zoë)")
    with pytest.raises(KBError, match="4:8: error: “ë” cannot be written in windows-1251"):
        kb.save()
    assert path.read_bytes() == RUSSIAN
    kb.save(encoding="utf-8")
    assert path.read_bytes().decode() == RUSSIAN.decode("cp1251") + "bird(Zoë)\n"


@pytest.mark.parametrize("data", ["bird(Zoë)".encode("utf-16-le"), b"\xff\xfea\0b"])
def test_what_is_not_text_is_refused(path, data):
    path.write_bytes(data)
    with pytest.raises(KBError, match=r"base\.kb:1:1: error: this is (binary|not text)"):
        kbedit.load(path)


def test_encodings_go_by_their_usual_names():
    names = ["CP1251", "latin-1", "utf_16_be", "utf-8-sig", "850"]
    known = ["windows-1251", "windows-1252", "utf-16be", "utf-8", "cp850"]
    assert list(map(encoding_named, names)) == known
    with pytest.raises(KBError, match="no encoding `rot13`"):
        encoding_named("rot13")


def test_an_edit_changes_no_other_byte(path):
    path.write_bytes(before := "\ufeffa\r\nb  # c\re\u0308\xa0\n(bad\r\n\r\nlast".encode())
    file, text = TextFile.read(path)
    save(file, text.replace("b  #", "z  #"))
    assert path.read_bytes() == before.replace(b"b  #", b"z  #")


def test_half_a_surrogate_pair_does_not_prevent_a_save(path):
    save(TextFile(path), "a # \ud83d")
    assert path.read_bytes() == rb"a # \ud83d"


def test_a_file_that_changed_is_not_saved_over_under_any_name(path):
    path.write_bytes(b"rain\n")
    kb, before = kbedit.load(path), path.stat()
    path.write_bytes(b"snow\n")
    os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))
    for target in (None, path.parent / ".." / path.parent.name / path.name):
        with pytest.raises(OSError, match="changed by another program"):
            kb.save(target)
    assert path.read_bytes() == b"snow\n"
    kb.save(force=True)
    os.utime(path, (0, 0))
    kb.tell("wind")
    kb.save()
    assert path.read_bytes() == b"rain\nwind\n"


@pytest.mark.parametrize(
    "command",
    [
        ["trials", "base.kb", "t.csv", "--write"],
        ["exceptions", "base.kb", "t.csv", "--adopt", "1"],
        ["resolve", "base.kb", "--adopt", "a(?x) -> c(?x)"],
    ],
)
def test_no_command_saves_over_a_file_that_changed_while_it_worked(
    path, monkeypatch, capsys, command
):
    def read_and_change(*arguments):
        found = read(*arguments)
        path.write_bytes(b"snow\n")
        return found

    monkeypatch.chdir(path.parent)
    path.write_bytes(b"r: a(?x) -> b(?x) 9 of 10\ns: b(?x) -> c(?x)\n")
    rows = "yes,yes,yes,no\n" * 40 + "yes,no,no,yes\n" * 12
    path.with_name("t.csv").write_text("a,b,c,d\n" + rows)
    read = TextFile.read
    monkeypatch.setattr(TextFile, "read", read_and_change)
    assert main(command) == 1
    assert "changed by another program" in capsys.readouterr().err
    assert path.read_bytes() == b"snow\n"


@pytest.mark.parametrize(
    ("command", "name", "text"),
    [
        ("infer", "a.kb", "bird(Zoë)"),
        ("import", "a.pl", "bird('Zoë')."),
        (
            "import",
            "a.xdsl",
            '<?xml version="1.0"?><smile><nodes><cpt id="who"><state id="Zoë"/><state id="Al"/>'
            "<probabilities>0.5 0.5</probabilities></cpt></nodes></smile>",
        ),
    ],
)
def test_commands_take_an_encoding_and_name_it(tmp_path, capsys, command, name, text):
    (tmp_path / name).write_bytes(text.encode("cp850"))
    assert main([command, str(tmp_path / name), "--encoding", "cp850"]) == 0
    out, err = capsys.readouterr()
    assert "Zoë" in out
    assert "read as cp850, which gives “Zoë”" in err
