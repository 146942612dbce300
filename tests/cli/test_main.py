import contextlib
import io
import os
import signal
import subprocess
import sys

import pytest

from kbedit import __version__
from kbedit.cli import progress_line
from kbedit.cli.main import COMMANDS

posix_only = pytest.mark.skipif(os.name != "posix", reason="needs POSIX pipes and signals")


def start(*arguments, **environment):
    return subprocess.Popen(
        [sys.executable, "-m", "kbedit", *map(str, arguments)],
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        env=os.environ | {"PYTHONUNBUFFERED": ""} | environment,
    )


def test_help_lists_every_command(kbedit):
    result = kbedit("--help")
    assert result.status == 0
    assert all(f"\n    {name}" in result.out for name in COMMANDS)
    assert kbedit("--version").out == f"kbedit {__version__}\n"


@pytest.mark.parametrize("name", COMMANDS)
def test_each_command_has_help(kbedit, name):
    result = kbedit(name, "--help")
    assert result.status == 0
    assert result.out.startswith(f"usage: kbedit {name}")


@pytest.mark.parametrize(
    ("call", "named"),
    [
        ("infr a.kb", "infr"),
        ("--json", "COMMAND"),
        ("--g 0.1 infer a.kb", "COMMAND"),
        ("--", "COMMAND"),
        ("infer", "FILE"),
        ("ask a.kb", "GOAL"),
        ("infer a.kb --g 7", "--g"),
        ("infer a.kb --c1 nan", "--c1"),
        ("infer a.kb --tag best", "--tag"),
    ],
)
def test_a_wrong_call_has_status_2(kbedit, call, named):
    result = kbedit(*call.split())
    assert (result.status, result.out) == (2, "")
    assert named in result.err


@pytest.mark.parametrize("call", ["infer gone.kb", "infer a.kb --with gone.kb"])
def test_a_missing_file_is_named(kbedit, write, call):
    write("a.kb", "p")
    assert kbedit(*call.split()) == (1, "", "gone.kb: error: No such file or directory\n")


@pytest.mark.parametrize(
    ("environment", "printed"),
    [
        ({"PYTHONIOENCODING": "ascii"}, b"\\u9ebb\\u96c0"),
        ({"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}, "麻雀".encode()),
    ],
)
def test_output_survives_a_narrow_encoding(write, environment, printed):
    out, err = start("infer", write("a.kb", "麻雀"), **environment).communicate()
    assert (out.split()[0], err) == (printed, b"")


@pytest.fixture
def talkative(write):
    """A run whose output overfills its pipe, so that it waits for the reader."""
    path = write("a.kb", "".join(f"p({'x' * 50}{number})\n" for number in range(10_000)))
    with start("infer", path) as process:
        process.stdout.readline()
        yield process


@posix_only
def test_a_closed_pipe_ends_the_command_quietly(talkative):
    talkative.stdout.close()
    assert (talkative.wait(), talkative.stderr.read()) == (141, b"")


@posix_only
@pytest.mark.skipif(signal.getsignal(signal.SIGINT) == signal.SIG_IGN, reason="Ctrl-C is ignored")
def test_ctrl_c_ends_the_command_without_a_traceback(talkative):
    talkative.send_signal(signal.SIGINT)
    _, err = talkative.communicate()
    assert (talkative.returncode, err) == (130, b"kbedit: interrupted\n")


class Terminal(io.StringIO):
    def isatty(self):
        return True


def test_progress_shows_only_on_a_terminal_and_is_wiped(kbedit, write, monkeypatch):
    monkeypatch.setattr(progress_line, "PATIENCE", 0)
    monkeypatch.setattr(progress_line, "REFRESH", 0)
    path = write("a.kb", "p\n")
    assert kbedit("infer", path).err == ""
    with contextlib.redirect_stderr(Terminal()) as terminal:
        kbedit("infer", path)
    drawn = [text for text in terminal.getvalue().split("\r") if text]
    assert drawn[0] == "Reading: 0 of 1"
    assert drawn[-1].isspace()
