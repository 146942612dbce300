import errno
import os
import random
import stat
import struct
import subprocess
import sys
import time

import pytest

from kbedit import limits
from kbedit.files.disk import read_bytes, write_atomically
from kbedit.language.syntax.diagnostics import KBError

posix_only = pytest.mark.skipif(os.name != "posix", reason="needs POSIX permissions and limits")


@pytest.fixture
def path(tmp_path):
    path = tmp_path / "base.kb"
    path.write_bytes(b"old\n")
    return path


def test_a_file_past_the_limit_is_refused(path):
    os.truncate(path, limits.MAX_FILE_BYTES + 1)
    with pytest.raises(KBError, match="at most 200,000,000 bytes"):
        read_bytes(path)


@posix_only
def test_saving_keeps_permissions_and_links(path):
    path.chmod(0o640)
    link = path.with_name("link.kb")
    link.symlink_to(path.name)
    write_atomically(link, b"new")
    assert (link.is_symlink(), path.read_bytes()) == (True, b"new")
    assert stat.S_IMODE(path.stat().st_mode) == 0o640


ACCESS_LIST = "system.posix_acl_access"


def give_list(path, attribute):
    """The owner and user 4321 may read and write; the group and others may not."""
    entries = [(1, 6, -1), (2, 6, 4321), (4, 0, -1), (16, 6, -1), (32, 0, -1)]
    value = struct.pack("<I", 2) + b"".join(struct.pack("<HHi", *entry) for entry in entries)
    try:
        os.setxattr(path, attribute, value)
    except (AttributeError, OSError):
        pytest.skip("needs POSIX access lists")
    return value


def test_saving_keeps_the_access_list(path):
    value = give_list(path, ACCESS_LIST)
    write_atomically(path, b"new")
    assert os.getxattr(path, ACCESS_LIST) == value


def test_saving_does_not_add_the_folders_access_list(path):
    give_list(path.parent, "system.posix_acl_default")
    write_atomically(path, b"new")
    assert ACCESS_LIST not in os.listxattr(path)


@pytest.mark.skipif(os.name != "posix" or os.geteuid(), reason="only root can give a file away")
@pytest.mark.parametrize("may_give_away", [True, False])
def test_saving_someone_elses_file_leaves_it_theirs(path, monkeypatch, may_give_away):
    def refuse(*_):
        raise PermissionError(errno.EPERM, "Operation not permitted")

    os.chown(path, 4321, 4322)
    if not may_give_away:
        monkeypatch.setattr(os, "chown", refuse)
    write_atomically(path, b"n")
    assert (path.stat().st_uid, path.stat().st_gid, path.read_bytes()) == (4321, 4322, b"n")
    assert list(path.parent.iterdir()) == [path]


def test_a_new_file_gets_the_usual_permissions(path):
    write_atomically(path.with_name("new.kb"), "é")
    assert path.with_name("new.kb").stat().st_mode == path.stat().st_mode


def test_a_read_only_file_is_refused(path):
    path.chmod(0o444)
    with pytest.raises(PermissionError, match="read-only"):
        write_atomically(path, b"new")
    assert path.read_bytes() == b"old\n"


def test_an_error_names_the_users_path(tmp_path):
    with pytest.raises(FileNotFoundError) as caught:
        write_atomically(tmp_path / "missing" / "a.kb", b"")
    assert caught.value.filename == str(tmp_path / "missing" / "a.kb")


@posix_only
def test_running_out_of_room_leaves_the_old_file(path):
    script = (
        "import resource, sys; from kbedit.files.disk import write_atomically\n"
        "resource.setrlimit(resource.RLIMIT_FSIZE, (1000, 1000))\n"
        "try: write_atomically(sys.argv[1], bytes(100_000))\n"
        "except OSError as error: sys.exit(error.errno)"
    )
    assert subprocess.run([sys.executable, "-c", script, path]).returncode == errno.EFBIG
    assert (path.read_bytes(), list(path.parent.iterdir())) == (b"old\n", [path])


def test_a_killed_save_leaves_one_version_or_the_other(path):
    script = (
        "import itertools, sys; from kbedit.files.disk import write_atomically\n"
        "for data in itertools.cycle([b'a' * 500_000, b'b' * 300_000]):\n"
        "    write_atomically(sys.argv[1], data); print(flush=True)"
    )
    rng = random.Random(1)
    for _ in range(25):
        with subprocess.Popen(
            [sys.executable, "-c", script, path], stdout=subprocess.PIPE
        ) as child:
            assert child.stdout.readline()
            time.sleep(rng.uniform(0, 0.02))
            child.kill()
        assert path.read_bytes() in (b"a" * 500_000, b"b" * 300_000)
