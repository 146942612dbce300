"""Run the examples in the README and the manual, a page at a time and in order.

kb: loads without error and its `expect` lines hold; `kb name.kb` also saves it under that name.
python: runs, sharing its variables with the page's other blocks.
console: each `$ kbedit ...` prints what follows it, where `...` stands for any text.
Any other language followed by a file name, such as `csv birds.csv`, is saved under that name.
"""

import contextlib
import io
import re
import shlex
import shutil
from pathlib import Path

import pytest

import kbedit
from kbedit.cli.main import COMMANDS, main
from kbedit.resources import SAMPLES

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted((ROOT / "docs").glob("*.md"))]
BLOCK = re.compile(r"^( *)```(\w*) *(\S*)\n(.*?)^\1```$", re.MULTILINE | re.DOTALL)
COMMAND = re.compile(r"^\$ (.*)\n", re.MULTILINE)
LINK = re.compile(r"\]\((?!\w+:)([^)#]*)#?([^)]*)\)")
HEADING = re.compile(r"^#+ (.*)", re.MULTILINE)


def blocks(page):
    for indent, language, name, text in BLOCK.findall(page.read_text("utf-8")):
        yield language, name, re.sub(f"(?m)^{indent}", "", text)


def printed_by(command):
    program, *arguments = shlex.split(command, comments=True)
    assert program == "kbedit", "a console block holds only kbedit commands"
    output = io.StringIO()
    with (
        contextlib.redirect_stdout(output),
        contextlib.redirect_stderr(output),
        contextlib.suppress(SystemExit),
    ):
        main(arguments)
    return output.getvalue()


def matches(shown, printed):
    shown, printed = (re.sub(r"(?m) +$", "", text.strip("\n")) + "\n" for text in (shown, printed))
    shown = re.sub(r"(?m)^ *\.\.\.\n", "...", shown)
    return re.fullmatch(".*".join(map(re.escape, shown.split("..."))), printed, re.DOTALL)


def run_console(text):
    before, *parts = COMMAND.split(text)
    assert not before.strip(), "a console block starts with a command"
    for command, shown in zip(parts[::2], parts[1::2], strict=True):
        printed = printed_by(command)
        assert matches(shown, printed), f"$ {command}\nprints\n{printed}\nnot\n{shown}"


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_the_examples_run_as_shown(page, tmp_path, monkeypatch):
    shutil.copytree(SAMPLES, tmp_path / "sample_kbs")
    monkeypatch.chdir(tmp_path)
    variables = {}
    for language, name, text in blocks(page):
        assert language, f"say what kind of block this is:\n{text}"
        if name:
            Path(name).write_text(text, "utf-8")
        if language == "kb":
            assert [str(failure) for failure in kbedit.loads(text).check()] == []
        elif language == "python":
            exec(compile(text, page.name, "exec"), variables)
        elif language == "console":
            run_console(text)


def prose(page):
    return BLOCK.sub("", page.read_text("utf-8"))


def anchors(page):
    headings = HEADING.findall(prose(page))
    return [re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_to_files_and_headings(page):
    for name, anchor in LINK.findall(prose(page)):
        target = page.parent / name if name else page
        assert target.exists()
        assert not anchor or anchor in anchors(target)


@pytest.mark.parametrize(
    ("shown", "same"),
    [
        ("a 1\nb 2\n", True),
        ("a ...\nb 2\n", True),
        ("...\nb 2\n", True),
        ("a 1\n...\nb 2\n...\n", True),
        ("a 1\n", False),
        ("a 2\n...\n", False),
        ("", False),
    ],
)
def test_the_comparison_notices_a_difference(shown, same):
    assert bool(matches(shown, "a 1\nb 2\n")) == same


@pytest.mark.parametrize("name", sorted(COMMANDS.keys() - {"window"}))
def test_the_manual_lists_every_command(name):
    assert f"| `kbedit {name} " in (ROOT / "docs" / "interfaces.md").read_text("utf-8")


def test_the_manual_lists_every_public_name():
    text = (ROOT / "docs" / "interfaces.md").read_text("utf-8")
    members = [name for name in vars(kbedit.KnowledgeBase) if not name.startswith("_")]
    names = [*kbedit.__all__, *members]
    assert [name for name in names if not re.search(rf"`(kbedit\.)?{name}[`(]", text)] == []
