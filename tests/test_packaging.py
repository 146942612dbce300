import subprocess
import sys
import zipfile
from pathlib import Path

import pytest
from hatchling.builders.wheel import WheelBuilder

ROOT = Path(__file__).parent.parent


@pytest.fixture(scope="module")
def installed(tmp_path_factory):
    """The wheel, unpacked away from the checkout."""
    folder = tmp_path_factory.mktemp("wheel")
    (wheel,) = WheelBuilder(str(ROOT)).build(directory=str(folder), versions=["standard"])
    with zipfile.ZipFile(wheel) as archive:
        archive.extractall(folder / "site")
    return folder / "site"


def python(folder, *arguments):
    command = [sys.executable, *map(str, arguments)]
    return subprocess.run(command, cwd=folder, capture_output=True, text=True, check=True).stdout


def files_under(folder):
    return {path.relative_to(folder) for path in folder.rglob("*") if path.is_file()}


def test_the_wheel_holds_and_finds_its_icons_and_samples(installed):
    code = "from kbedit.resources import RESOURCES, SAMPLES; print(RESOURCES); print(SAMPLES)"
    resources, samples = map(Path, python(installed, "-c", code).splitlines())
    assert resources.is_relative_to(installed.resolve())
    assert samples.is_relative_to(installed.resolve())
    assert list(resources.rglob("*.svg"))
    assert files_under(resources) == files_under(ROOT / "resources")
    assert files_under(samples) == files_under(ROOT / "sample_kbs")
    assert ": ok, " in python(installed, "-m", "kbedit", "check", samples / "tweety.kb")


def test_the_wheel_declares_the_command_and_its_types(installed):
    (entry_points,) = installed.glob("*.dist-info/entry_points.txt")
    assert "kbedit = kbedit.cli.main:main" in entry_points.read_text("utf-8")
    assert "[gui_scripts]\nkbedit-window = kbedit.gui.launch:main" in entry_points.read_text(
        "utf-8"
    )
    assert (installed / "kbedit" / "py.typed").exists()


@pytest.mark.parametrize(
    "code",
    [
        "import kbedit; kbedit.load('sample_kbs/tweety.kb').why('flies(Tweety)')",
        "from kbedit.cli.main import main; main(['infer', 'sample_kbs/tweety.kb'])",
        "from kbedit.cli.main import main; main(['check', 'sample_kbs/tweety.kb'])",
    ],
)
def test_plain_reasoning_imports_nothing_heavy(code):
    printed = python(ROOT, "-c", f"{code}; import sys; print(*sys.modules)")
    modules = set(printed.splitlines()[-1].split())
    assert "kbedit.reasoning.reasoner" in modules
    assert not modules & {"PySide6", "networkx", "numpy", "pyqtgraph"}
