"""Find out beforehand why Qt would fail to start on Linux, since it aborts rather than raises.

scripts/set_up.py reads this file before anything is installed, so it imports only the standard
library.
"""

import ctypes
import os
import sys
from collections.abc import Mapping
from pathlib import Path

# The system libraries that Qt's wheel links to but does not carry, with their Debian packages.
QT_LIBRARIES = {
    "libEGL.so.1": "libegl1",
    "libGL.so.1": "libgl1",
    "libX11.so.6": "libx11-6",
    "libdbus-1.so.3": "libdbus-1-3",
    "libfontconfig.so.1": "libfontconfig1",
    "libfreetype.so.6": "libfreetype6",
    "libglib-2.0.so.0": "libglib2.0-0",
    "libxkbcommon.so.0": "libxkbcommon0",
}
X11_LIBRARIES = {
    "libX11-xcb.so.1": "libx11-xcb1",
    "libxcb-cursor.so.0": "libxcb-cursor0",
    "libxcb-icccm.so.4": "libxcb-icccm4",
    "libxcb-image.so.0": "libxcb-image0",
    "libxcb-keysyms.so.1": "libxcb-keysyms1",
    "libxcb-randr.so.0": "libxcb-randr0",
    "libxcb-render-util.so.0": "libxcb-render-util0",
    "libxcb-render.so.0": "libxcb-render0",
    "libxcb-shape.so.0": "libxcb-shape0",
    "libxcb-shm.so.0": "libxcb-shm0",
    "libxcb-sync.so.1": "libxcb-sync1",
    "libxcb-util.so.1": "libxcb-util1",
    "libxcb-xfixes.so.0": "libxcb-xfixes0",
    "libxcb-xkb.so.1": "libxcb-xkb1",
    "libxcb.so.1": "libxcb1",
    "libxkbcommon-x11.so.0": "libxkbcommon-x11-0",
}
WAYLAND_LIBRARIES = {
    "libwayland-client.so.0": "libwayland-client0",
    "libwayland-cursor.so.0": "libwayland-cursor0",
}

WITHOUT_A_DISPLAY = (
    "Run kbedit on a desktop, or through `ssh -X`.\n"
    "The commands need no display: try `kbedit infer FILE`, or see `kbedit --help`."
)


def missing_libraries(libraries: Mapping[str, str]) -> dict[str, str]:
    if sys.platform != "linux":
        return {}
    return {name: package for name, package in libraries.items() if not _loads(name)}


def library_advice(libraries: Mapping[str, str]) -> str | None:
    """What to install, if any of these libraries is missing."""
    missing = missing_libraries(libraries)
    if not missing:
        return None
    return (
        f"Qt needs system libraries that are missing: {', '.join(missing)}.\n"
        f"On Debian and Ubuntu: sudo apt-get install {' '.join(missing.values())}\n"
        "Elsewhere, install the packages that provide those files."
    )


def window_advice() -> str | None:
    """Why no window can open and what to do about it, or None if Qt should start."""
    if sys.platform != "linux":
        return None
    platforms = (os.environ.get("QT_QPA_PLATFORM") or "wayland;xcb").split(";")
    if not all(name.startswith(("wayland", "xcb")) for name in platforms):
        return library_advice(QT_LIBRARIES)
    on_wayland = any(name.startswith("wayland") for name in platforms) and _wayland_is_running()
    display = os.environ.get("DISPLAY") if "xcb" in platforms else None
    if on_wayland and not (display and missing_libraries(WAYLAND_LIBRARIES)):
        return library_advice(QT_LIBRARIES | WAYLAND_LIBRARIES)
    if not display:
        return f"there is no display to open a window on.\n{WITHOUT_A_DISPLAY}"
    if advice := library_advice(QT_LIBRARIES | X11_LIBRARIES):
        return advice
    return None if _x11_answers() else f"display {display} does not answer.\n{WITHOUT_A_DISPLAY}"


def _loads(library: str) -> bool:
    try:
        ctypes.CDLL(library)
    except OSError:
        return False
    return True


def _wayland_is_running() -> bool:
    is_session = os.environ.get("XDG_SESSION_TYPE") == "wayland"
    socket = os.environ.get("WAYLAND_DISPLAY") or ("wayland-0" if is_session else None)
    return socket is not None and Path(os.environ.get("XDG_RUNTIME_DIR", ""), socket).exists()


def _x11_answers() -> bool:
    xcb = ctypes.CDLL("libxcb.so.1")
    xcb.xcb_connect.restype = ctypes.c_void_p
    # Left open: a server that loses its only client resets, and would then turn Qt away.
    connection = ctypes.c_void_p(xcb.xcb_connect(None, None))
    return not xcb.xcb_connection_has_error(connection)
