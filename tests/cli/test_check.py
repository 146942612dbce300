def test_a_sound_base_passes(kbedit, write):
    write("a.kb", "p [0.5, 1]\nexpect p [0.5, 1]\nexpect t p > 0.4\n")
    assert kbedit("check", "a.kb") == (0, "a.kb: ok, 2 of 2 expectations met\n", "")


def test_a_failed_expectation_names_its_line(kbedit, write):
    write("a.kb", "p [0.5, 1]\nexpect t p > 0.6\n")
    assert kbedit("check", "a.kb") == (
        1,
        "a.kb: failed, 0 of 1 expectation met\n",
        "a.kb:2:1: error: expected t of p > 0.6, but it is 0.5\n",
    )


def test_a_contradiction_fails_unless_expected(kbedit, write):
    write("a.kb", "wet\nnot wet\n")
    write("known.kb", "expect wet contradiction\n")
    result = kbedit("check", "a.kb")
    assert result.status == 1
    assert "expect wet contradiction" in result.err
    assert kbedit("check", "a.kb", "--with", "known.kb").status == 0


def test_a_warning_does_not_fail(kbedit, write):
    result = kbedit("check", write("a.kb", "p\np\n"))
    assert result.status == 0
    assert "warning" in result.err


def test_one_bad_file_does_not_hide_the_next(kbedit, write):
    write("bad.kb", "p(\nexpect p [1, 1]\n")
    write("good.kb", "p\n")
    result = kbedit("check", "bad.kb", "missing.kb", "good.kb")
    assert result.status == 1
    assert result.out.splitlines() == [
        "bad.kb: failed, 1 error",
        "missing.kb: failed, not read",
        "good.kb: ok, 0 of 0 expectations met",
    ]
