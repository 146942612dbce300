def test_a_case_may_use_the_rules_and_names_of_the_base(kbedit, write):
    write("rules.kb", "birds: bird(?x) -> flies(?x) 0 of 19")
    write("case.kb", "bird(Olive)\n")
    write("log.kb", "trial birds failure\n")
    result = kbedit("infer", "rules.kb", "--with", "case.kb", "--with", "log.kb")
    assert result == (0, "bird(Olive)   [1, 1]\nflies(Olive)  [0, 0.1611]\n", "")


def test_the_case_wins_over_the_base_and_options_over_both(kbedit, write):
    write("a.kb", "set g = 0.9\nset method = chebyshev\np 3 of 4\n")
    write("case.kb", "set g = 5/12\n")
    assert kbedit("infer", "a.kb", "--with", "case.kb") == (0, "p  [0.375, 0.9375]\n", "")
    result = kbedit("infer", "a.kb", "--with", "case.kb", "--g", "1", "--method", "gaussian")
    assert result.out == "p  [0.75, 0.75]\n"


def test_each_diagnostic_is_in_its_own_file(kbedit, write):
    write("a.kb", "set g = 0.1\nr: p -> q\nunfinished &")
    write("empty.kb", "")
    write("case.kb", "r: p -> s\nset g = 0.2\nbad [2, 3]\n")
    errors = kbedit("infer", "a.kb", "--with", "empty.kb", "--with", "case.kb").err.splitlines()
    places = [tuple(error.split(":")[:2]) for error in errors]
    assert places == [("a.kb", "2"), ("a.kb", "3"), ("case.kb", "1"), ("case.kb", "3")]
    assert "line 1 of case.kb" in errors[0]
    assert "line 2 of a.kb" in errors[2]


def test_a_failed_expectation_of_the_case_is_placed_in_it(kbedit, write):
    write("a.kb", "p\n\n\n")
    write("case.kb", "\nexpect p [0, 0]\n")
    assert kbedit("check", "a.kb", "--with", "case.kb").err.startswith("case.kb:2:1: error")


def test_a_file_named_twice_is_read_once(kbedit, write):
    path = write("a.kb", "set g = 1\nr: a 0 of 1\ntrial r success\n")
    again = f"{path.resolve().parent}/../{path.resolve().parent.name}/a.kb"
    assert kbedit("infer", path, "--with", again) == (0, "a  [0.5, 0.5]\n", "")


def test_counts_are_stored_in_included_files_but_never_in_a_with_file(kbedit, write):
    write("a.kb", 'include "rules.kb"\n')
    rules = write("rules.kb", "wet(?x) -> late(?x) 0 of 0\n")
    extra = write("extra.kb", "late(?x) -> wet(?x) 0 of 0\n")
    write("rows.csv", "wet,late\nyes,yes\nyes,no\n")
    kbedit("trials", "a.kb", "rows.csv", "--with", "extra.kb", "--write")
    assert "wet(?x) -> late(?x) 1 of 2\n" in rules.read_text()
    assert extra.read_text() == "late(?x) -> wet(?x) 0 of 0\n"
