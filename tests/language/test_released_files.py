"""format_1/ and format_2/ hold the released samples. Never edit them: users have such files."""

import shutil
from pathlib import Path

import pytest

import kbedit
from kbedit.language.document.document import Document

HERE = Path(__file__).parent
FILES = sorted((HERE / "format_1").glob("*.kb"))
BASES_OF_FORMAT_2 = sorted((HERE / "format_2").glob("*.kb"))


def test_all_are_here():
    assert (len(FILES), len(BASES_OF_FORMAT_2)) == (10, 11)


@pytest.mark.parametrize("path", FILES, ids=lambda path: path.name)
def test_a_released_file_opens_whole_and_saves_byte_for_byte(path, tmp_path):
    document = Document(path.read_text(encoding="utf-8"))
    unread = [entry.text.strip() for entry in document if entry.statement is None]
    assert [text for text in unread if text and not text.startswith("#")] == []
    assert document.errors() == []
    kbedit.load(path).save(tmp_path / path.name)
    assert (tmp_path / path.name).read_bytes() == path.read_bytes()


@pytest.mark.parametrize("path", BASES_OF_FORMAT_2, ids=lambda path: path.name)
def test_a_released_base_of_several_files_opens_whole_and_saves_byte_for_byte(path, tmp_path):
    folder = shutil.copytree(path.parent, tmp_path / "copy")
    kb = kbedit.load(folder / path.name)
    unread = [entry.text.strip() for entry in kb.document if entry.statement is None]
    assert [text for text in unread if text and not text.startswith("#")] == []
    assert kb.document.errors() == []
    kb.save(folder / "saved.kb")
    assert (folder / "saved.kb").read_bytes() == path.read_bytes()
    for included in path.with_suffix("").glob("*.kb"):
        assert (folder / path.stem / included.name).read_bytes() == included.read_bytes()
        text = included.read_text(encoding="utf-8")
        assert Document(text).text == text


def test_a_rule_that_is_no_longer_read_is_still_kept():
    text = "bird(Tweety)\r\nflies(X) :- bird(X).  # Prolog\r\nbird(Sam)"
    document = Document(text)
    assert [(error.line, error.column) for error in document.errors()] == [(2, 10)]
    assert [str(fact) for fact in document.statements()] == ["bird(Tweety)", "bird(Sam)"]
    assert document.text == text
