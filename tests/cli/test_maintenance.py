import os
import shlex
import shutil
import subprocess
import sys
from functools import partial
from pathlib import Path

import pytest

import kbedit as package

WORDS = 'input age(?p, 0 to 120) "Age"\ngoal senior(?p)\ncase Ann {\n  age(Ann, 65)\n}\n'
RULES = 'include "parts/words.kb"\nold: age(?p, ?a) & ?a > 65 -> senior(?p)\n'
MOVED = "case Ann   senior(Ann): undecided → yes"
COMMAND = f"{shlex.quote(Path(sys.executable).as_posix())} -m kbedit diff"


@pytest.fixture
def base(tmp_path, write):
    (tmp_path / "kb" / "parts").mkdir(parents=True)
    write("kb/parts/words.kb", WORDS)
    return write("kb/main.kb", RULES)


def test_a_finding_is_placed_in_its_own_file(kbedit, base, write):
    write("kb/parts/words.kb", WORDS + "age(?p, ?a) & ?a > 130 -> senior(?p)\n")
    result = kbedit("review", "kb/main.kb", "--json")
    dead, unused = result.json["findings"]
    assert (result.status, dead["kind"], unused["rules"]) == (1, "never applies", ["old"])
    assert dead["places"] == [{"file": str(Path("kb/parts/words.kb")), "line": 6}]


def test_an_unused_rule_does_not_fail_a_review_and_a_row_can_use_it(kbedit, base, write):
    assert kbedit("review", base)[:2] == (
        0,
        f"{base}:2: unused: no case uses old\n"
        f"{base}: 1 finding in 1 rule; 0 of the rules are used by 1 case\n",
    )
    assert kbedit("review", base, write("t.csv", "age\n70\n"), "--json").json["findings"] == []


def test_a_diff_calls_a_row_a_row_once(kbedit, base, write):
    new = write("kb/new.kb", RULES.replace("> 65", ">= 65"))
    table = write("t.csv", "id,age\n4,70\n9,65\n")
    assert "\nrow2   senior(row2)" in kbedit("diff", base, new, table)[1]
    assert "\nrow 9   senior(9)" in kbedit("diff", base, new, table, "--id", "id")[1]


def test_a_diff_as_json(kbedit, base, write):
    new = write("kb/new.kb", RULES.replace("> 65", ">= 65"))
    result = kbedit("diff", base, new, write("t.csv", "age\n70\n65\n"), "--json", "--exit-code")
    (change,), (case,), (row,) = (result.json[key] for key in ("statements", "cases", "rows"))
    assert (result.status, change["kind"], change["new"]["line"]) == (1, "changed", 2)
    assert case["answers"] == [{"about": "senior(Ann)", "before": "undecided", "after": "yes"}]
    assert (row["name"], row["beliefs"][0]["after"]["low"]) == ("row2", 1)
    assert kbedit("diff", base, base, "--exit-code")[:2] == (0, f"{base}: no differences\n")


def test_a_copy_with_any_name_borrows_the_includes_of_the_other_side(kbedit, base, write):
    base.write_text(RULES.replace("> 65", ">= 65"))
    result = kbedit("diff", write("Xa81Qz", RULES), base)
    assert MOVED in result.out
    assert "includes are read as they now are" in result.err


def test_a_version_with_errors_is_refused_by_its_place(kbedit, base, write):
    result = kbedit("diff", write("old.kb", "a\nb -> -> c\n"), base)
    assert (result.status, result.out) == (1, "")
    assert "old.kb:2:" in result.err


def test_a_report_does_not_replace_another_file_unasked(kbedit, base, write, qapp):
    path = write("out.html", "my own page")
    assert "--force" in kbedit("report", base, "-o", path).err
    assert path.read_text() == "my own page"
    result = kbedit("report", base, "-o", path, "--force", "--case", "Ann", "--json")
    assert f"version {result.json['version']}" in path.read_text("utf-8")
    assert kbedit("report", base, "-o", base, "--force").status == 2


@pytest.fixture
def git(base, tmp_path):
    """A repository whose second commit widens the rule."""
    if not shutil.which("git"):
        pytest.skip("git is not installed")
    settings = {key: value for key, value in os.environ.items() if not key.startswith("GIT_")}
    settings |= {"GIT_CONFIG_GLOBAL": os.devnull, "GIT_CONFIG_NOSYSTEM": "1"}
    settings["PYTHONPATH"] = str(Path(package.__file__).parent.parent)

    def run(*words):
        who = ["-c", "user.name=test", "-c", "user.email=test@example.org"]
        done = subprocess.run(
            ["git", *who, *words], cwd=base.parent, env=settings, capture_output=True, timeout=120
        )
        assert done.returncode == 0, done.stderr
        return (done.stdout + done.stderr).decode()

    run("init", str(tmp_path))
    run("config", "difftool.kbedit.cmd", f'{COMMAND} "$LOCAL" "$REMOTE"')
    run("config", "diff.kbedit.command", COMMAND)
    (tmp_path / ".gitattributes").write_text("*.kb diff=kbedit\n")
    for text in (RULES, RULES.replace("> 65", ">= 65")):
        base.write_text(text)
        run("add", "-A")
        run("commit", "-m", "Edit")
    return run


@pytest.mark.parametrize("versions", [["HEAD~1"], ["HEAD~1", "HEAD"]], ids=len)
@pytest.mark.parametrize(
    "words",
    [
        ["difftool", "-y", "-x", COMMAND],
        ["difftool", "-y", "-t", "kbedit"],
        ["difftool", "--dir-diff", "-t", "kbedit"],
        ["diff"],
    ],
    ids=["-x", "tool", "dir-diff", "driver"],
)
def test_git_hands_over_copies_that_are_not_beside_their_includes(git, tmp_path, words, versions):
    if words != ["diff"]:
        (tmp_path / ".gitattributes").unlink()
    printed = git(*words, *versions)
    assert MOVED in printed
    assert "main.kb: 1 changed" in printed


def test_git_hands_over_new_deleted_renamed_broken_and_foreign_files(git, base, write):
    write("kb/added.kb", "a\n")
    write("kb/broken.kb", "a -> -> b\n")
    write("kb/notes.md", "Some notes: not rules!\n")
    git("mv", "main.kb", "renamed.kb")
    git("add", "-A")
    printed = git("diff", "--cached")
    assert "added.kb: 1 added" in printed
    assert "broken.kb: not compared" in printed
    assert "renamed.kb: no differences" in printed
    (base.parent.parent / ".gitattributes").unlink()
    git("rm", "--cached", "../.gitattributes", "--ignore-unmatch")
    printed = git("difftool", "-y", "-x", COMMAND, "--cached", "--no-renames")
    assert "notes.md: not a knowledge base" in printed
    assert "main.kb: 5 removed" in printed


@pytest.fixture(params=["-x", "tool", "dir-diff", "driver"])
def git_diff(request, git, tmp_path):
    """Each way in which git can call the command."""
    words = {
        "-x": ["difftool", "-y", "-x", COMMAND],
        "tool": ["difftool", "-y", "-t", "kbedit"],
        "dir-diff": ["difftool", "--dir-diff", "-t", "kbedit"],
        "driver": ["diff"],
    }[request.param]
    if request.param != "driver":
        (tmp_path / ".gitattributes").write_text("")
        git("commit", "-am", "Drop the driver")
    return partial(git, *words)


def test_a_name_that_starts_with_a_dash_is_no_option(git, git_diff, write):
    write("-draft.kb", "a\n")
    git("add", "-A", "..")
    write("-draft.kb", "a\nb\n")
    assert "-draft.kb: 1 added" in git_diff()


def test_a_file_can_be_renamed_to_a_name_with_a_dash(git):
    git("mv", "parts/words.kb", "../-words.kb")
    assert "-words.kb: no differences" in git("diff", "--cached")


@pytest.mark.parametrize("versions", [["--cached"], ["HEAD~1", "HEAD"]], ids=len)
def test_an_includer_is_compared_across_a_rename_of_its_include(git, git_diff, base, versions):
    git("mv", "parts/words.kb", "parts/terms.kb")
    base.write_text(RULES.replace("words.kb", "terms.kb"))
    git("add", "-A")
    if versions != ["--cached"]:
        git("commit", "-m", "Rename")
    printed = git_diff(*versions)
    assert "senior(Ann): yes → undecided" in printed and "not compared" not in printed


def test_an_include_that_a_rename_broke_is_still_an_error(git, base):
    git("mv", "parts/words.kb", "parts/terms.kb")
    base.write_text(RULES)
    assert "main.kb: not compared, as the new version has errors" in git("diff")


def test_a_base_that_moved_is_read_with_the_includes_of_each_place(git, base):
    git("mv", "parts/words.kb", "parts/terms.kb")
    git("mv", "../kb", "../moved")
    base.parent.mkdir()  # where git is run
    moved = base.parent.with_name("moved") / base.name
    moved.write_text(moved.read_text().replace("words.kb", "terms.kb"))
    git("add", "-A", "..")
    printed = git("diff", "--cached", "-M10%")
    assert "moved/main.kb: " in printed and "not compared" not in printed
    assert "moved: 0 beliefs, 0 of 1 case" in printed


def test_a_link_stands_for_the_base_that_it_leads_to(git, git_diff, base, write):
    write("kb/one.kb", "a\n")
    write("kb/two.kb", "a\nb\n")
    write("kb/notes.txt", "Private words\n")
    (link := base.with_name("current.kb")).symlink_to("one.kb")
    git("add", "-A")
    git("commit", "-m", "Link")
    for target, said in [("two.kb", "1 added"), ("notes.txt", "not compared, as it is a link")]:
        link.unlink()
        link.symlink_to(target)
        printed = git_diff()
        assert f"current.kb: {said}" in printed
        assert "error" not in printed and "Private" not in printed


def test_a_folder_diff_takes_each_side_s_own_includes(git, base, write):
    write("kb/parts/words.kb", WORDS.replace("Ann, 65", "Ann, 60"))
    base.write_text(RULES.replace("> 65", "> 64"))
    printed = git("difftool", "--dir-diff", "-t", "kbedit")
    assert "case Ann   senior(Ann): yes → undecided" in printed
    assert "main.kb: 2 changed" in printed
    assert "words.kb:" not in printed
