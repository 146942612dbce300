import errno
import os
import random
import stat
import subprocess
import sys
import time

import pytest

from kbedit import limits
from kbedit.files import decode, read_document, save_document, write_atomically
from kbedit.language import edits
from kbedit.language.document.document import Document
from kbedit.language.syntax.diagnostics import KBError

posix_only = pytest.mark.skipif(os.name != "posix", reason="needs POSIX permissions and limits")


@pytest.fixture
def path(tmp_path):
    path = tmp_path / "base.kb"
    path.write_bytes(b"old\n")
    return path


def test_valid_utf8_is_never_misread():
    rng = random.Random(1)
    alphabets = ["ab (),\n", "éüÅ", "麻雀", "पक्षी", "น้ำ", "→∧¬“”", "птица", "😀", "Ã©Â", "\x1b"]
    texts = ["", "a → b\n", "# coding: cp1252\nü", "+/v8 é"]
    for _ in range(300):
        letters = "".join(rng.sample(alphabets, rng.randint(1, 3)))
        texts.append("".join(rng.choices(letters, k=rng.choice([1, 2, 5, 40, 3000]))))
    for text in texts:
        assert decode(text.encode()) == text


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("text", ["bird(Zoë)\r\n", "größe(“Jürgen”, 3)\n", "a(b)"])
def test_files_as_windows_saves_them(path, encoding, text):
    path.write_bytes(text.encode(encoding))
    document = read_document(path)
    assert (document.text, document.errors()) == (text, [])
    save_document(document, path)
    assert path.read_bytes() == text.encode("utf-8-sig" if encoding == "utf-8-sig" else "utf-8")


@pytest.mark.parametrize("data", [b"\x81\x8d\xff", "bird(Zoë)".encode("utf-16-le")])
def test_what_is_not_text_is_refused(path, data):
    path.write_bytes(data)
    with pytest.raises(KBError, match=r"base\.kb:1:1: error: .*save it as UTF-8"):
        read_document(path)


def test_a_file_past_the_limit_is_refused(path):
    os.truncate(path, limits.MAX_FILE_BYTES + 1)
    with pytest.raises(KBError, match="at most 200,000,000 bytes"):
        read_document(path)


def test_an_edit_changes_no_other_byte(path):
    before = "\ufeffa\r\nb  # c\re\u0308\xa0\n(bad\r\n\r\nlast".encode()
    path.write_bytes(before)
    document = read_document(path)
    document.apply(edits.replace(document, document.entry_at(2), "z"))
    save_document(document, path)
    assert path.read_bytes() == before.replace(b"b  #", b"z  #")


def test_half_a_surrogate_pair_does_not_prevent_a_save(path):
    save_document(Document("a # \ud83d"), path)
    assert path.read_bytes() == rb"a # \ud83d"


@posix_only
def test_saving_keeps_permissions_and_links(path):
    path.chmod(0o640)
    link = path.with_name("link.kb")
    link.symlink_to(path.name)
    write_atomically(link, b"new")
    assert (link.is_symlink(), path.read_bytes()) == (True, b"new")
    assert stat.S_IMODE(path.stat().st_mode) == 0o640


def test_a_new_file_gets_the_usual_permissions(path):
    write_atomically(path.with_name("new.kb"), "é")
    assert path.with_name("new.kb").stat().st_mode == path.stat().st_mode


def test_a_read_only_file_is_refused(path):
    path.chmod(0o444)
    with pytest.raises(PermissionError, match="read-only"):
        write_atomically(path, b"new")
    assert path.read_bytes() == b"old\n"


def test_an_error_names_the_users_path(tmp_path):
    with pytest.raises(FileNotFoundError) as caught:
        write_atomically(tmp_path / "missing" / "a.kb", b"")
    assert caught.value.filename == str(tmp_path / "missing" / "a.kb")


@posix_only
def test_running_out_of_room_leaves_the_old_file(path):
    script = (
        "import resource, sys; from kbedit.files import write_atomically\n"
        "resource.setrlimit(resource.RLIMIT_FSIZE, (1000, 1000))\n"
        "try: write_atomically(sys.argv[1], bytes(100_000))\n"
        "except OSError as error: sys.exit(error.errno)"
    )
    assert subprocess.run([sys.executable, "-c", script, path]).returncode == errno.EFBIG
    assert (path.read_bytes(), list(path.parent.iterdir())) == (b"old\n", [path])


def test_a_killed_save_leaves_one_version_or_the_other(path):
    script = (
        "import itertools, sys; from kbedit.files import write_atomically\n"
        "for data in itertools.cycle([b'a' * 500_000, b'b' * 300_000]):\n"
        "    write_atomically(sys.argv[1], data); print(flush=True)"
    )
    rng = random.Random(1)
    for _ in range(25):
        with subprocess.Popen(
            [sys.executable, "-c", script, path], stdout=subprocess.PIPE
        ) as child:
            assert child.stdout.readline()
            time.sleep(rng.uniform(0, 0.02))
            child.kill()
        assert path.read_bytes() in (b"a" * 500_000, b"b" * 300_000)
