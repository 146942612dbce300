import re
import subprocess
import sys
from pathlib import Path

from PIL import Image

ROOT = Path(__file__).parents[2]


def test_the_script_follows_the_tutorial_and_makes_its_pictures(tmp_path):
    script = [sys.executable, ROOT / "scripts" / "screenshots.py", tmp_path]
    run = subprocess.run(script, capture_output=True, text=True, timeout=180)
    assert run.returncode == 0 and "Traceback" not in run.stderr, run.stderr
    pages = (ROOT / "README.md", *(ROOT / "docs").glob("*.md"))
    text = "".join(page.read_text(encoding="utf-8") for page in pages)
    shown = set(re.findall(r"\((?:docs/)?images/(.+?\.(?:png|gif))\)", text))
    made = {picture.name for picture in tmp_path.iterdir()}
    assert made | {"served.png"} == shown  # which needs a browser
    film = tmp_path / "revision.gif"
    with Image.open(film) as frames:
        assert frames.n_frames > 30 and film.stat().st_size < 600_000
