"""format_1/ holds the samples of the first release. Never edit them: users have such files."""

from pathlib import Path

import pytest

import kbedit
from kbedit.language.document.document import Document

FILES = sorted((Path(__file__).parent / "format_1").glob("*.kb"))


def test_all_are_here():
    assert len(FILES) == 10


@pytest.mark.parametrize("path", FILES, ids=lambda path: path.name)
def test_a_released_file_opens_whole_and_saves_byte_for_byte(path, tmp_path):
    document = Document(path.read_text(encoding="utf-8"))
    unread = [entry.text.strip() for entry in document if entry.statement is None]
    assert [text for text in unread if text and not text.startswith("#")] == []
    assert document.errors() == []
    kbedit.load(path).save(tmp_path / path.name)
    assert (tmp_path / path.name).read_bytes() == path.read_bytes()


def test_a_rule_that_is_no_longer_read_is_still_kept():
    text = "bird(Tweety)\r\nflies(X) :- bird(X).  # Prolog\r\nbird(Sam)"
    document = Document(text)
    assert [(error.line, error.column) for error in document.errors()] == [(2, 10)]
    assert [str(fact) for fact in document.statements()] == ["bird(Tweety)", "bird(Sam)"]
    assert document.text == text
