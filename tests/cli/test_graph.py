import os
import subprocess
import sys
from xml.etree import ElementTree

import pytest

from tests.explain.bases import TWEETY

os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")


def run_without_display(folder, *arguments):
    hidden = ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM")
    environment = {name: value for name, value in os.environ.items() if name not in hidden}
    command = [sys.executable, "-m", "kbedit", "graph", *arguments]
    return subprocess.run(command, cwd=folder, env=environment, capture_output=True, text=True)


def test_it_draws_with_no_display(tmp_path, write):
    write("a.kb", TWEETY)
    result = run_without_display(tmp_path, "a.kb", "flies(Tweety)", "-o", "out.SVG")
    assert (result.returncode, result.stdout, result.stderr) == (0, "", "")
    texts = {text.strip() for text in ElementTree.parse(tmp_path / "out.SVG").getroot().itertext()}
    assert {"flies(Tweety)", "at most 16%", "overridden", "tinted by t: surely true"} < texts


def test_depth_tag_and_direction(kbedit, write, tmp_path):
    options = "--depth", 1, "--tag", "nil", "--down"
    assert kbedit("graph", write("a.kb", TWEETY), "flies(Tweety)", "-o", "a.dot", *options) == (
        0,
        "",
        "",
    )
    dot = (tmp_path / "a.dot").read_text(encoding="utf-8")
    assert "rankdir=TB" in dot
    assert "filled by nil" in dot
    assert "kinds" not in dot


def test_without_an_atom_it_draws_the_whole_base(kbedit, write, tmp_path):
    kbedit("graph", write("a.kb", TWEETY), "-o", "a.dot")
    dot = (tmp_path / "a.dot").read_text(encoding="utf-8")
    assert "<td>injured</td></tr><tr><td>no evidence</td>" in dot


def test_consequences_are_drawn_if_asked_for(kbedit, write, tmp_path):
    base, out = write("a.kb", TWEETY), tmp_path / "a.dot"
    for options, is_drawn in (([], False), (["--consequences"], True)):
        kbedit("graph", base, "bird(Tweety)", "-o", "a.dot", *options)
        assert ("flies(Tweety)" in out.read_text(encoding="utf-8")) == is_drawn


@pytest.mark.parametrize(
    ("output", "status", "cause"),
    [("a.kb", 2, "must end in one of .svg"), ("no/a.dot", 1, "a.dot: error:")],
)
def test_a_bad_output_is_refused(kbedit, write, output, status, cause):
    path = write("a.kb", TWEETY)
    result = kbedit("graph", path, "flies(Tweety)", "-o", output)
    assert result.status == status
    assert cause in result.err
    assert path.read_text(encoding="utf-8") == TWEETY


def test_a_mistyped_goal_is_pointed_out(kbedit, write):
    result = kbedit("graph", write("a.kb", TWEETY), "flies(tweety)", "-o", "a.dot")
    assert "did you mean Tweety?" in result.err


@pytest.mark.parametrize("suffix", [".svg", ".png", ".pdf", ".dot"])
def test_only_a_picture_as_kbedit_drew_it_is_replaced(qapp, kbedit, write, suffix):
    base, out = write("a.kb", "p"), write(f"out{suffix}", "my own drawing")
    refused = kbedit("graph", base, "-o", out)
    assert (refused.status, out.read_bytes()) == (1, b"my own drawing")
    assert "--force" in refused.err
    assert kbedit("graph", base, "-o", out, "--force").status == 0
    first = out.read_bytes()
    assert kbedit("graph", write("a.kb", "p\np -> q"), "-o", out).status == 0
    assert out.read_bytes() != first
    retouched = first[:40] + b" " + first[40:]
    out.write_bytes(retouched)
    assert (kbedit("graph", base, "-o", out).status, out.read_bytes()) == (1, retouched)
