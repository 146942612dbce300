"""Who may read and write a file, carried over to the file that replaces it."""

import os
import stat
import sys
from contextlib import suppress
from pathlib import Path


def copy_permissions(old: Path, new: Path) -> bool:
    """Whether `new` now has the owner, group, mode and access list of `old`."""
    status = old.stat()
    try:
        if sys.platform != "win32" and _owners(new.stat()) != _owners(status):
            os.chown(new, *_owners(status))  # only root may give a file away
        _copy_access_list(old, new)
    except OSError:
        return False
    with suppress(OSError):  # some file systems have no permissions at all
        new.chmod(stat.S_IMODE(status.st_mode))
    return True


def _owners(status: os.stat_result) -> tuple[int, int]:
    return status.st_uid, status.st_gid


if sys.platform == "win32":
    import ctypes

    def _copy_access_list(old: Path, new: Path) -> None:
        system, size = ctypes.windll.advapi32, ctypes.c_ulong()
        parts = 1 | 2 | 4  # the owner, the group and the access list
        system.GetFileSecurityW(str(old), parts, None, 0, ctypes.byref(size))
        security = ctypes.create_string_buffer(size.value)
        has_list = system.GetFileSecurityW(str(old), parts, security, size, ctypes.byref(size))
        if has_list and not system.SetFileSecurityW(str(new), parts, security):
            raise ctypes.WinError()

elif sys.platform == "darwin":
    import ctypes

    def _copy_access_list(old: Path, new: Path) -> None:
        parts = 1 | 4  # COPYFILE_ACL and COPYFILE_XATTR
        if ctypes.CDLL(None, use_errno=True).copyfile(bytes(old), bytes(new), None, parts):
            raise OSError(ctypes.get_errno(), "The access list cannot be copied")

else:

    def _copy_access_list(old: Path, new: Path) -> None:
        """It is an extended attribute. The new file may have inherited another from its folder."""
        wanted, present = _attributes(old), _attributes(new)
        for name in present.keys() - wanted.keys():
            os.removexattr(new, name)
        for name, value in wanted.items() - present.items():
            os.setxattr(new, name, value)

    def _attributes(path: Path) -> dict[str, bytes]:
        try:
            names = os.listxattr(path)
        except (OSError, AttributeError):  # this system, or file system, has none
            return {}
        return {name: os.getxattr(path, name) for name in names}
