"""What the commands refuse to write without the user's word. The tables are made up."""

import io
import os
from pathlib import Path

import pytest

RULES = "r: a(?x) -> b(?x) 9 of 10\ns: b(?x) -> c(?x)\n"
ROWS = "a,b,c,d\n" + "yes,yes,yes,no\n" * 40 + "yes,no,no,yes\n" * 12


@pytest.fixture(autouse=True)
def sent(write, tmp_path):
    (tmp_path / "sent").mkdir()
    write("t.csv", ROWS)
    write("mine.kb", RULES)
    write("sent/base.kb", 'include "../mine.kb"\n')


def test_write_shows_old_and_new_counts(kbedit):
    assert "r: 9 of 10 → 40 of 52" in kbedit("trials", "mine.kb", "t.csv", "--write").err


@pytest.mark.parametrize("line", ["r: a(?x) -> b(?x)", "base b(?x)"])
def test_write_lowers_a_total_only_with_replace(kbedit, write, line):
    base = write("base.kb", text := f"{line} 114 of 322\nd(?x) -> c(?x) 0 of 0\n")
    refused = kbedit("trials", base, "t.csv", "--write", "--json")
    assert (refused.status, refused.out, base.read_text()) == (1, "", text)
    assert "114 of 322 → 40 of 52\nnothing was written; add --replace" in refused.err
    assert kbedit("trials", base, "t.csv").status == 0
    assert kbedit("trials", base, "t.csv", "--write", "--replace").status == 0
    assert f"{line} 40 of 52\n" in base.read_text()


def test_a_with_files_counts_are_not_in_the_way(kbedit, write):
    more = write("more.kb", "d(?x) -> c(?x) 114 of 322\n")
    assert kbedit("trials", "mine.kb", "t.csv", "--with", more, "--write").status == 0


@pytest.mark.parametrize(
    "command",
    [
        ["trials", "sent/base.kb", "t.csv", "--write"],
        ["exceptions", "sent/base.kb", "t.csv", "--adopt", "1"],
        ["resolve", "sent/link.kb", "--adopt", "a(?x) -> c(?x)"],
    ],
)
@pytest.mark.skipif(os.name != "posix", reason="needs links")
def test_a_file_outside_the_folder_is_written_only_when_allowed(kbedit, command):
    Path("sent/link.kb").symlink_to("../mine.kb")
    refused = kbedit(*command)
    assert (refused.status, Path("mine.kb").read_text()) == (1, RULES)
    assert "mine.kb: error: it is outside" in refused.err
    assert "add --allow-outside" in refused.err
    assert kbedit(*command, "--allow-outside").status == 0
    assert Path("mine.kb").read_text() != RULES


@pytest.mark.skipif(os.name != "posix", reason="needs links")
@pytest.mark.parametrize(
    ("command", "name"),
    [
        (["learn", "t.csv", "--target", "b", "--folds", "1"], "out.kb"),
        (["naive-bayes", "t.csv", "--target", "b"], "out.kb"),
        (["import", "t.csv"], "out.kb"),
        (["graph", "mine.kb"], "out.dot"),
        (["report", "mine.kb"], "out.html"),
    ],
)
def test_an_output_that_is_a_link_counts_by_where_it_leads(kbedit, command, name):
    Path("sent", name).symlink_to("../elsewhere")
    refused = kbedit(*command, "-o", f"sent/{name}", "--force")
    assert (refused.status, Path("elsewhere").exists()) == (1, False)
    assert kbedit(*command, "-o", f"sent/{name}", "--allow-outside").status == 0
    assert Path("elsewhere").read_text()


@pytest.mark.parametrize(
    ("options", "reply", "is_written"),
    [([], None, False), (["--allow-outside"], None, True), ([], "no", False), ([], "yes", True)],
)
def test_keep_writes_outside_the_folder_only_when_allowed(
    kbedit, write, monkeypatch, options, reply, is_written
):
    mine = write("mine.kb", 'input a(?x) "A?"\na(?x) -> b(?x)\ncase Bo {\n}\n')
    typed = io.StringIO(f"yes\nkeep\n{reply or 'quit'}\n")
    typed.isatty = lambda: reply is not None
    monkeypatch.setattr("sys.stdin", typed)
    result = kbedit("consult", "sent/base.kb", "--case", "Bo", *options)
    assert ("a(Bo)" in mine.read_text()) == is_written
    assert ("it is outside" in result.err) != is_written
