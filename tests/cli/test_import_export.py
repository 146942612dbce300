from pathlib import Path

import pytest

from kbedit.resources import SAMPLES


def test_a_program_is_imported_and_reasoned_on(kbedit, write):
    assert kbedit("import", write("a.PL", "0.5::a. 0.4::b :- a."), "-o", "a.kb").status == 0
    assert kbedit("ask", "a.kb", "b", "--json").json["beliefs"][0]["low"] == 0.2


def test_a_table_is_imported_with_its_options(kbedit, write):
    result = kbedit("import", write("a.csv", "name,flies\nkiwi,no\nowl,yes\n"), "--id", "name")
    assert {"not flies(kiwi)", "flies(owl)"} <= set(result.out.splitlines())


def test_the_format_can_be_named(kbedit, write):
    source = write("a.lp", "a.")
    assert kbedit("import", source).status == 2
    assert kbedit("import", source, "--format", "problog").out.endswith("\na\n")


def test_nothing_is_overwritten_unasked(kbedit, write):
    source, output = write("a.pl", "a."), write("a.kb", "precious")
    result = kbedit("import", source, "-o", output)
    assert (result.status, output.read_text()) == (1, "precious")
    assert "--force" in result.err
    assert kbedit("import", source, "-o", source, "--force").status == 1
    assert kbedit("import", write("bad.pl", "p(f(a))."), "-o", output, "--force").status == 1
    assert (source.read_text(), output.read_text()) == ("a.", "precious")
    assert kbedit("import", source, "-o", output, "--force").status == 0
    assert output.read_text().endswith("\na\n")


def test_a_model_goes_out_as_bif_and_comes_back(kbedit):
    result = kbedit("export", SAMPLES / "sky_and_wind.kb", "-o", "sky.bif")
    assert "rules are not in it" in result.err
    kbedit("import", "sky.bif", "-o", "sky.kb")
    answer = kbedit("prob", "sky.kb", "P(sky = rain | wind)", "--json").json
    assert answer == {"probability": pytest.approx(17 / 63)}


def test_beliefs_and_trials_go_out_as_csv(kbedit, write):
    base = write("a.kb", "a [0.25, 1]\ncoin: heads 1 of 2\ntrial coin success")
    kbedit("export", base, "-o", "beliefs.csv")
    kbedit("export", base, "-o", "trials.csv", "--trials")
    assert '"a",0.25,1.0' in Path("beliefs.csv").read_text()
    assert '"coin","success"' in Path("trials.csv").read_text()


@pytest.mark.parametrize(
    ("arguments", "status"), [(["-o", "out.bif"], 1), (["-o", "out.txt"], 2), (["--trials"], 2)]
)
def test_an_export_that_cannot_be_made_writes_nothing(kbedit, write, arguments, status):
    assert kbedit("export", write("a.kb", "rain"), *arguments).status == status
    assert not list(Path().glob("out.*"))


def test_the_trial_log_includes_the_trials_of_with_files(kbedit, write):
    base, case = write("a.kb", "coin: heads 0 of 0"), write("case.kb", "trial coin failure")
    kbedit("export", base, "--with", case, "-o", "trials.csv", "--trials")
    assert '"coin","failure"' in Path("trials.csv").read_text()


def test_an_undefined_predicate_is_named_even_when_the_text_goes_to_a_file(kbedit, write):
    source = write("a.pl", "0.4::storm.\ndark :- storm, power_cut.")
    result = kbedit("import", source, "-o", "a.kb")
    assert result.status == 0
    assert result.err.startswith(f"{source}:2:16: warning: nothing defines `power_cut/0`")
