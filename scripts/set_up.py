"""Create .venv and install kbedit in it, with the extras named as arguments.

On Debian and Ubuntu, first install the system packages that are missing, saying so beforehand.
"""

import os
import runpy
import shutil
import subprocess
import sys
import venv
from importlib.util import find_spec
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
ENVIRONMENT = ROOT / ".venv"
OLDEST_PYTHON = (3, 11)


def missing_packages() -> list[str]:
    display = runpy.run_path(str(ROOT / "kbedit" / "cli" / "display.py"))
    libraries = display["QT_LIBRARIES"] | display["X11_LIBRARIES"]
    packages = list(display["missing_libraries"](libraries).values())
    if find_spec("ensurepip") is None:  # Debian ships this part of Python separately
        packages.append(f"python3.{sys.version_info.minor}-venv")
    return packages


def install_packages(packages: list[str]) -> None:
    """A failure is not fatal: the commands work without Qt, and kbedit says what it lacks."""
    names = " ".join(packages)
    if not shutil.which("apt-get"):
        print(f"Install your system's equivalents of these Debian packages: {names}")
        return
    sudo = ["sudo"] if os.geteuid() != 0 and shutil.which("sudo") else []
    apt = [*sudo, "apt-get"]
    print(f"Installing, with {' '.join(apt)}, system packages that kbedit needs: {names}")
    sys.stdout.flush()
    subprocess.run([*apt, "update"])
    if subprocess.run([*apt, "install", "--yes", "--no-install-recommends", *packages]).returncode:
        print(f"That failed. As an administrator, run: apt-get install {names}")


def main(extras: list[str]) -> int:
    if sys.version_info < OLDEST_PYTHON:
        sys.exit("kbedit needs Python 3.11 or newer. Name one: make run PYTHON=python3.11")
    if packages := missing_packages():
        install_packages(packages)
    scripts = ENVIRONMENT / ("Scripts" if os.name == "nt" else "bin")
    if not shutil.which("pip", path=scripts):
        venv.create(ENVIRONMENT, with_pip=True, symlinks=os.name != "nt")
    target = f".[{','.join(extras)}]" if extras else "."
    print(f"Installing {target} into {ENVIRONMENT}", flush=True)
    pip = [str(scripts / "python"), "-m", "pip", "--disable-pip-version-check"]
    return subprocess.run([*pip, "install", "--quiet", "--editable", target], cwd=ROOT).returncode


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
