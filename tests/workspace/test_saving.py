"""Saving under a new name, a save that is cut short, and writing outside the base's folder."""

import errno
import json
import os
import random
import shutil
import subprocess
import sys
from hashlib import sha256
from itertools import count

import pytest

import kbedit

posix_only = pytest.mark.skipif(os.name != "posix", reason="needs links and signals")

MAIN, RULES = 'include "rules.kb"\nbird(Bo)\n', "bird(?x) -> flies(?x)\n"
OLD, NEW = ["bird(Bo)", "flies(Bo)"], ["flies(Bo)", "fowl(Bo)"]


def write(folder, **texts):
    for name, text in texts.items():
        path = folder / f"{name.replace('__', '/')}.kb"
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(text.encode())


def contents(folder):
    return {each: each.read_bytes() for each in folder.rglob("*") if each.is_file()}


def believed(path):
    return list(kbedit.load(path).beliefs())


def renamed(path):
    kb = kbedit.load(path)
    kb.rename("predicate", "bird", "fowl")
    return kb


@pytest.fixture
def main(tmp_path):
    write(tmp_path, base__main=MAIN, base__rules=RULES)
    return tmp_path / "base/main.kb"


@pytest.mark.parametrize("name", ["base/copy.kb", "empty/main.kb", "taken/main.kb", "copy.kb"])
def test_a_new_name_leaves_every_file_as_it_was(main, tmp_path, name):
    write(tmp_path, taken__rules=RULES, **{"base__copy-rules": "theirs\n"})
    (tmp_path / "empty").mkdir()
    before = contents(tmp_path)
    (kb := renamed(main)).save(tmp_path / name)
    assert before.items() <= contents(tmp_path).items()
    assert believed(tmp_path / name) == list(kb.beliefs()) == NEW


def test_a_later_save_of_the_copy_leaves_the_original_too(main):
    kb = kbedit.load(main)
    kb.save(copy := main.with_name("copy.kb"))
    kb.rename("predicate", "bird", "fowl")
    kb.save()
    assert (believed(main), believed(copy)) == (OLD, NEW)
    kb.rename("predicate", "flies", "soars")
    kb.save()
    names = {each.name for each in main.parent.iterdir()}
    assert names == {"main.kb", "rules.kb", "copy.kb", "copy-rules.kb"}


def test_a_file_that_is_no_longer_included_is_still_the_originals(main):
    kb = renamed(main)
    kb.retract('include "rules.kb"')
    with pytest.raises(OSError, match="includes a file of this name"):
        kb.save(main.with_name("rules.kb"))
    kb.save(main.with_name("copy.kb"))
    assert believed(main) == OLD
    assert main.with_name("copy-rules.kb").read_text() == "fowl(?x) -> flies(?x)\n"


@posix_only
def test_a_link_to_the_main_file_is_no_new_name(main, tmp_path):
    (link := tmp_path / "link.kb").symlink_to(main)
    renamed(main).save(link)
    assert (believed(main), main.read_text()) == (NEW, MAIN.replace("bird", "fowl"))


@pytest.mark.parametrize("seed", range(25))
def test_each_name_keeps_the_meaning_that_was_last_saved_under_it(tmp_path, seed):
    chance = random.Random(seed)
    names = ["a/main", "a/x", "a/lib/x", "a/lib/y", "out"]
    for at, name in enumerate(names):
        later = [each for each in names[at + 1 :] if not at or chance.random() < 0.5]
        ways = [os.path.relpath(each, name.rpartition("/")[0] or ".") for each in later]
        lines = [f'include "{way.replace(os.sep, "/")}.kb"\n' for way in ways]
        write(tmp_path, **{name: "".join(lines) + f"p{at}v0 1 of 2\n"})
    (tmp_path / "b").mkdir()
    kb, versions = kbedit.load(path := tmp_path / "a/main.kb"), [0] * len(names)
    saved = {path: kb.beliefs()}
    for step in range(1, 7):
        for at in chance.sample(range(len(names)), chance.randrange(3)):
            kb.rename("predicate", f"p{at}v{versions[at]}", f"p{at}v{step}")
            versions[at] = step
        path = tmp_path / chance.choice(["a/main.kb", "a/copy.kb", "b/main.kb", "top.kb", path])
        kb.save(path, allow_outside=True)
        saved[path] = kb.beliefs()
        assert {each: kbedit.load(each).beliefs() for each in saved} == saved


def fail_on(monkeypatch, function, fails, error):
    """Have `os.function` raise on each call whose number, from 1, `fails` accepts."""
    real, calls = getattr(os, function), count(1)

    def failing(*arguments):
        if fails(next(calls)):
            raise error
        return real(*arguments)

    monkeypatch.setattr(os, function, failing)


@pytest.mark.parametrize("name", ["main.kb", "copy.kb"])
@pytest.mark.parametrize("error", [OSError(errno.EIO, "Input/output error"), KeyboardInterrupt()])
@pytest.mark.parametrize("call", [1, 2, 3])
def test_a_replace_that_fails_leaves_the_disk_as_it_was(main, monkeypatch, name, error, call):
    kb, before = renamed(main), contents(main.parent)
    fail_on(monkeypatch, "replace", lambda number: number == call, error)
    with pytest.raises(type(error)):
        kb.save(main.with_name(name))
    assert (contents(main.parent), kb.text) == (before, MAIN.replace("bird", "fowl"))
    kb.save(main.with_name(name))
    assert believed(main.with_name(name)) == NEW


@posix_only
@pytest.mark.parametrize("large", ["main.kb", "rules.kb"])
def test_no_room_for_one_file_leaves_both_as_they_were(main, large):
    with main.with_name(large).open("a") as file:
        file.write("# padding\n" * 500)
    before = contents(main.parent)
    limit = "import resource; resource.setrlimit(resource.RLIMIT_FSIZE, (1000, 1000))"
    assert b"File too large" in save_in_a_process(main, limit).stderr
    assert contents(main.parent) == before


@pytest.mark.parametrize("finish", ["load", "save"])
def test_a_save_that_cannot_be_taken_back_is_finished_later(main, monkeypatch, finish):
    kb = renamed(main)
    with monkeypatch.context() as patch:
        fail_on(patch, "replace", lambda number: number >= 3, OSError(errno.EIO, "I/O error"))
        with pytest.raises(OSError, match="stopped part way"):
            kb.save()
    if finish == "save":
        kb.save()
    assert (believed(main), len(contents(main.parent))) == (NEW, 2)


def test_a_replace_that_is_refused_for_a_moment_is_tried_again(main, monkeypatch):
    refused = PermissionError(errno.EACCES, "Access is denied")
    fail_on(monkeypatch, "replace", lambda number: number % 3, refused)
    renamed(main).save()
    assert believed(main) == NEW


def test_a_load_in_the_middle_of_a_save_harms_neither(main, monkeypatch):
    def replace_and_load(source, target):
        replace(source, target)
        if target.name == "rules.kb":
            seen.append(believed(main))

    kb, seen, replace = renamed(main), [], os.replace
    monkeypatch.setattr(os, "replace", replace_and_load)
    kb.save()
    assert (seen, believed(main), len(contents(main.parent))) == ([NEW], NEW, 2)


def save_in_a_process(main, before_saving):
    script = (
        "import itertools, os, sys, kbedit\n"
        "kb = kbedit.load(sys.argv[1]); kb.rename('predicate', 'bird', 'fowl')\n"
        f"{before_saving}\nkb.save()"
    )
    return subprocess.run([sys.executable, "-B", "-c", script, main], capture_output=True)


def kill_a_save(main, call=3):
    """Kill it as it comes to that replace. The third is of the second file."""
    killer = (
        "calls = itertools.count(1)\n"
        "sys.addaudithook(lambda event, _: event == 'os.rename'"
        f" and next(calls) == {call} and os.kill(os.getpid(), 9))"
    )
    return save_in_a_process(main, killer).returncode == -9


@posix_only
@pytest.mark.parametrize(("call", "expected"), [(1, OLD), (2, NEW), (3, NEW)])
def test_a_killed_save_loads_as_all_old_or_all_new(main, call, expected):
    main.chmod(0o640)
    assert kill_a_save(main, call)
    assert (believed(main), main.stat().st_mode & 0o777) == (expected, 0o640)
    assert expected == OLD or len(contents(main.parent)) == 2


def assert_reported(main, cause, folder):
    before = contents(folder)
    with pytest.raises(kbedit.KBError, match=f"a save was interrupted.*{cause}"):
        kbedit.load(main)
    assert contents(folder) == before


@posix_only
def test_an_edit_made_after_the_kill_is_not_written_over(main):
    assert kill_a_save(main)
    main.write_text(MAIN + "later\n")
    assert_reported(main, "main.kb has changed since", main.parent)
    main.with_name(".main.kb.saving").unlink()
    assert "later" in believed(main)


@posix_only
def test_a_journal_that_came_with_the_base_is_not_obeyed(main, tmp_path):
    assert kill_a_save(main)
    shutil.copytree(main.parent, tmp_path / "sent")
    assert_reported(tmp_path / "sent/main.kb", "not made by you in this folder", tmp_path)


@posix_only
@pytest.mark.parametrize("name", ["../mine.kb", "link.kb", "up/mine.kb", "notes.txt"])
def test_no_journal_leads_a_load_to_write_elsewhere(main, tmp_path, name):
    write(tmp_path, mine="mine\n")
    main.with_name("notes.txt").write_bytes(b"mine\n")
    main.with_name("link.kb").symlink_to("../mine.kb")
    main.with_name("up").symlink_to("..")
    target = (main.parent / name).resolve()
    target.with_name(f".{target.name}.0.tmp").write_bytes(b"theirs\n")
    (journal := main.with_name(".main.kb.saving")).touch()
    files = [[name, sha256(b"mine\n").hexdigest(), sha256(b"theirs\n").hexdigest()]]
    journal.write_text(json.dumps({"inode": journal.stat().st_ino, "token": "0", "files": files}))
    assert_reported(main, "(outside the base's folder|not a .kb file)", tmp_path)


@pytest.mark.parametrize("text", ["", "[]", "{}", "[" * 100_000, "\xff"], ids=range(5))
def test_a_damaged_journal_is_reported(main, text):
    main.with_name(".main.kb.saving").write_bytes(text.encode("latin-1"))
    assert_reported(main, "delete", main.parent)


@posix_only
@pytest.mark.parametrize("written", ["../mine.kb", "link.kb", "up/mine.kb", "{}/mine.kb"])
def test_writing_outside_the_folder_needs_the_users_word(main, tmp_path, written):
    write(tmp_path, mine=RULES, base__main=MAIN.replace("rules.kb", written.format(tmp_path)))
    main.with_name("link.kb").symlink_to("../mine.kb")
    main.with_name("up").symlink_to("..")
    kb, before = renamed(main), contents(tmp_path)
    with pytest.raises(PermissionError, match=r"allow_outside=True.*mine\.kb"):
        kb.save(force=True)
    assert contents(tmp_path) == before
    kb.save(allow_outside=True)
    assert believed(main) == NEW


@posix_only
def test_a_main_file_that_is_a_link_counts_by_where_it_leads(main, tmp_path):
    write(tmp_path, mine="bird(Bo)\n")
    (link := main.with_name("link.kb")).symlink_to("../mine.kb")
    with pytest.raises(PermissionError, match="it is outside"):
        renamed(link).save()
    with pytest.raises(PermissionError, match="it is outside"):
        renamed(main).save(link)
    assert link.read_text() == "bird(Bo)\n"


@posix_only
def test_a_folder_that_is_reached_through_a_link_needs_no_word(main, tmp_path):
    (tmp_path / "link").symlink_to(main.parent)
    renamed(tmp_path / "link/main.kb").save()
    assert believed(main) == NEW


@posix_only
def test_a_link_to_another_kind_of_file_is_not_read(main, tmp_path):
    (tmp_path / "notes.txt").write_text("the password is hunter2\n")
    main.with_name("rules.kb").unlink()
    main.with_name("rules.kb").symlink_to("../notes.txt")
    with pytest.raises(kbedit.KBError) as raised:
        kbedit.load(main)
    cause = "cannot include rules.kb: it is a link to what is not a .kb file"
    assert [each.cause for each in raised.value.diagnostics] == [cause]


@posix_only
def test_a_report_does_not_follow_a_link_out_of_its_folder(main, tmp_path):
    (link := main.with_name("report.html")).symlink_to("../elsewhere")
    with pytest.raises(PermissionError, match="it is outside"):
        kbedit.load(main).report(link, force=True)
    assert not (tmp_path / "elsewhere").exists()
