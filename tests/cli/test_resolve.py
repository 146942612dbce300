import pytest

BY_CASES = "p\np -> q | r [0.9, 1]  # either\nq -> t [0.8, 1]\nr -> t [0.7, 1]\n"


def test_lists_derived_rules_as_kb_lines(kbedit, write):
    result = kbedit("resolve", write("a.kb", BY_CASES), "--steps")
    assert result.status == 0
    assert "p -> r | t [0.72, 1]\n  # 0.9 × 0.8 = 0.72, from\n" in result.out
    assert "p -> t [0.504, 1]\n" in result.out


def test_a_limit_is_reported(kbedit, write):
    path = write("a.kb", BY_CASES)
    assert "may be more" in kbedit("resolve", path, "--most", 1).err
    assert kbedit("resolve", path, "--most", 1, "--json").json["complete"] is False


def test_adopting_writes_the_rule_and_keeps_comments(kbedit, write):
    path = write("a.kb", BY_CASES)
    assert kbedit("resolve", path, "--adopt", "p -> t [0.504, 1]").out.startswith("p -> t from ")
    assert "# either" in path.read_text()
    assert kbedit("ask", path, "t", "--json").json["beliefs"][0]["low"] == pytest.approx(0.504)


def test_adopting_an_unlisted_rule_leaves_the_file(kbedit, write):
    path = write("a.kb", BY_CASES)
    result = kbedit("resolve", path, "--adopt", "p -> z")
    assert (result.status, path.read_text()) == (1, BY_CASES)
    assert "not among" in result.err


def test_adopting_a_rule_without_its_exception_names_the_listed_one(kbedit, write):
    path = write("a.kb", "rain -> wet [0.9, 1]\nwet -> slippery unless gritted [0.8, 1]\n")
    result = kbedit("resolve", path, "--adopt", "rain -> slippery")
    assert result.status == 1
    assert "did you mean `rain -> slippery unless gritted`?" in result.err


def test_another_tools_file_is_sent_to_import(kbedit, write):
    result = kbedit("resolve", write("a.pl", "0.5::a.\nb :- a.\n"))
    assert (result.status, len(result.err.splitlines())) == (1, 1)
    assert "kbedit import" in result.err
