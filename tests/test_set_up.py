import os
import runpy
from pathlib import Path

import pytest

SCRIPT = Path(__file__).parent.parent / "scripts" / "set_up.py"

pytestmark = pytest.mark.skipif(os.name != "posix", reason="apt-get is played by a shell script")


@pytest.fixture
def install_packages(tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", str(tmp_path))  # so the real apt-get is out of reach
    return runpy.run_path(str(SCRIPT))["install_packages"]


@pytest.mark.parametrize("status", [0, 100])
def test_packages_are_announced_before_they_are_installed(
    install_packages, tmp_path, capfd, status
):
    (tmp_path / "apt-get").write_text(f'#!/bin/sh\necho "ran $*"\nexit {status}\n')
    (tmp_path / "apt-get").chmod(0o755)
    install_packages(["libegl1", "libgl1"])
    announced, updated, installed, *advice = capfd.readouterr().out.splitlines()
    assert announced.startswith("Installing")
    assert announced.endswith("libegl1 libgl1")
    assert updated == "ran update"
    assert installed == "ran install --yes --no-install-recommends libegl1 libgl1"
    assert bool(advice) == bool(status)


def test_without_apt_the_packages_are_only_named(install_packages, capfd):
    install_packages(["libegl1"])
    assert capfd.readouterr().out.endswith("Debian packages: libegl1\n")
