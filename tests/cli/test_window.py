import sys

import pytest

from kbedit.cli import display

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="other systems always have these")


@pytest.fixture(autouse=True)
def no_desktop(monkeypatch):
    for name in ("DISPLAY", "WAYLAND_DISPLAY", "XDG_SESSION_TYPE", "QT_QPA_PLATFORM"):
        monkeypatch.delenv(name, raising=False)


def test_with_no_display_it_points_to_the_commands(kbedit, write):
    for result in (kbedit(), kbedit(write("a.kb", "p"))):
        assert result.status == 1
        assert "no display" in result.err
        assert "kbedit infer" in result.err


def test_a_display_that_does_not_answer_is_named(kbedit, monkeypatch):
    monkeypatch.setattr(display, "X11_LIBRARIES", {})
    monkeypatch.setenv("DISPLAY", "nonsense")  # no colon, so nothing is contacted
    assert "display nonsense does not answer" in kbedit().err


def test_a_wayland_session_that_has_ended_is_no_display(kbedit, monkeypatch, tmp_path):
    monkeypatch.setenv("WAYLAND_DISPLAY", str(tmp_path / "gone"))
    assert "no display" in kbedit().err


def test_a_missing_library_is_named_with_its_package(kbedit, monkeypatch):
    monkeypatch.setattr(display, "X11_LIBRARIES", {"libabsent.so.1": "libabsent1"})
    monkeypatch.setenv("DISPLAY", "nonsense")
    result = kbedit()
    assert result.status == 1
    assert "libabsent.so.1" in result.err
    assert "sudo apt-get install libabsent1\n" in result.err


def test_a_platform_that_needs_no_display_is_let_through(monkeypatch):
    monkeypatch.setenv("QT_QPA_PLATFORM", "offscreen")
    assert display.window_advice() is None


def test_a_new_base_is_let_through_but_not_a_mistyped_table_or_folder(kbedit):
    assert "no display" in kbedit("new.kb").err
    assert "No such file" in kbedit("cases.csv").err
    assert "No such file" in kbedit("nowhere/new.kb").err
