from pathlib import Path

import pytest

RULES = "# Правила для гриппа\ninput cough(?x)\ninput fever(?x)\ngoal flu(?x)\n"
LEARN = ("learn", "t.csv", "--target", "flu", "--base", "b/main.kb", "--folds", 1)


@pytest.fixture(autouse=True)
def made_up_files(kbedit, write):
    """Of 40 rows, the 20 with a fever have flu, and the first 10 have a cough."""
    rows = (f"{n % 2 == 1},{n < 10},{n % 2 == 1}\n" for n in range(40))
    write("t.csv", "fever,cough,flu\n" + "".join(rows))
    Path("b").mkdir()
    write("b/main.kb", 'include "rules.kb"\n')
    Path("b/rules.kb").write_bytes(f"{RULES}cough(?x) -> flu(?x) 0 of 0\n".encode("cp1251"))


def test_what_is_learnt_about_an_included_file_is_in_the_output(kbedit):
    assert "read as windows-1251" in kbedit(*LEARN, "-o", "out.kb").err
    lines = Path("out.kb").read_text("utf-8").splitlines()
    assert {"base flu(?x) 20 of 40", "cough(?x) -> flu(?x) 5 of 10"} <= set(lines)
    assert kbedit("check", "out.kb").status == 0


def test_the_output_is_never_an_included_file(kbedit):
    before = Path("b/rules.kb").read_bytes()
    assert kbedit(*LEARN, "-o", "b/rules.kb", "--force").status == 1
    assert Path("b/rules.kb").read_bytes() == before


def test_rules_learnt_below_a_long_preamble_are_still_known_as_learnt(kbedit, write):
    write("b/rules.kb", "# A note\n" * 30 + RULES)
    kbedit(*LEARN, "-o", "out.kb")
    result = kbedit("score", "out.kb", "t.csv", "--target", "flu")
    assert "learnt from these very rows" in result.err


def test_the_file_that_took_the_counts_is_named(kbedit):
    result = kbedit("trials", "b/main.kb", "t.csv", "--write")
    assert f"{Path('b/rules.kb')}: new counts for 1 rule" in result.err
