"""What is remembered between runs."""

from pathlib import Path

from PySide6.QtCore import QSettings

_RECENT_FILES_KEPT = 8


def preferences() -> QSettings:
    return QSettings(QSettings.Format.IniFormat, QSettings.Scope.UserScope, "kbedit", "kbedit")


def recovery_folder() -> Path:
    return Path(preferences().fileName()).parent / "recovery"


def chosen_theme() -> str:
    return str(preferences().value("theme", "system"))


def recent_files() -> list[Path]:
    names = preferences().value("recent", [], type=list)
    return [Path(name) for name in names] if isinstance(names, list) else []


def remember_file(path: Path) -> None:
    paths = [path, *(other for other in recent_files() if other != path)]
    preferences().setValue("recent", [str(each) for each in paths[:_RECENT_FILES_KEPT]])
