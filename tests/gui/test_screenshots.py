import re
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).parents[2]


def test_the_script_follows_the_tutorial_and_makes_its_pictures(tmp_path):
    script = [sys.executable, ROOT / "scripts" / "screenshots.py", tmp_path]
    run = subprocess.run(script, capture_output=True, text=True, timeout=180)
    assert run.returncode == 0 and "Traceback" not in run.stderr, run.stderr
    tutorial = (ROOT / "docs" / "tutorial.md").read_text(encoding="utf-8")
    shown = set(re.findall(r"\(images/(.+?)\)", tutorial))
    assert {picture.name for picture in tmp_path.iterdir()} == shown
