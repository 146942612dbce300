from pathlib import Path

LEARN = ("learn", "t.csv", "--target", "sold")
ROWS = "id,status,size,sold\n" + "".join(
    f"{n + 100},{'open' if n % 4 else 'closed'},{n % 20},{n % 4 == 0}\n" for n in range(60)
)


def test_learn_says_what_would_mislead_and_puts_a_column_back(kbedit, write):
    write("t.csv", ROWS)
    result = kbedit(*LEARN)
    assert "status" not in result.out
    assert "id is left out, as it names the rows; --keep id puts it back" in result.err
    assert "40 of 60 rows repeat" in result.err
    assert "always guessing no: 45 (75.00%)" in result.err
    found = kbedit(*LEARN, "--keep", "status", "--json").json
    assert (list(found["left_out"]), found["score"]["commonest_right"]) == (["id"], 45)
    assert "status(?x, " in found["text"]


def test_the_base_is_written_before_the_folds_are_scored(kbedit, write, monkeypatch):
    def interrupted(*_):
        raise KeyboardInterrupt

    write("t.csv", ROWS)
    monkeypatch.setattr("kbedit.cli.tables.learn.score_learning", interrupted)
    assert kbedit(*LEARN, "-o", "out.kb").status
    assert "base sold(?x) 15 of 60" in Path("out.kb").read_text()
