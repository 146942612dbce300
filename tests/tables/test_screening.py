"""What would make a learnt base look better than it is. The customers here are made up."""

import random

import pytest

import kbedit
from kbedit.tables.learning.screening import misleading_columns, repeated_rows


def customers(**columns):
    """Every third has left. Each column is a function of a customer's number and of that."""
    rows = [[*(cell(n, n % 3 == 0) for cell in columns.values()), n % 3 == 0] for n in range(300)]
    return "\n".join(",".join(map(str, row)) for row in [[*columns, "left"], *rows])


def reasons(read, **columns):
    table = read(customers(**columns))
    return dict(misleading_columns(table, table.column("left")))


@pytest.mark.parametrize(
    ("name", "cell", "reason"),
    [
        ("serial", lambda n, left: 1000 + n * 7 % 300, "names the rows"),
        ("account_no", lambda n, left: n * n + 5, "names the rows"),
        ("CustomerId", lambda n, left: n // 2 * 91, "names the rows"),
        ("name", lambda n, left: f"c{n}", "names the rows"),
        ("status", lambda n, left: "gone" if left != (n == 7) else "here", "restates left"),
        ("stage", lambda n, left: "ab"[n % 2] if left else "cd"[n % 2], "restates left"),
        ("bill", lambda n, left: 0 if left else n % 50 + 10, "restates left"),
        ("refund", lambda n, left: n + 1 if left else 0, "restates left"),
        (
            "why",
            lambda n, left: "ab"[n % 4 > 1] if left and n % 2 else "",
            "only where left is yes",
        ),
        ("renewed", lambda n, left: "" if left else n % 5, "only where left is no"),
    ],
)
def test_a_column_that_would_mislead_is_named(read, name, cell, reason):
    assert reason in reasons(read, **{name: cell})[name]


def test_slips_in_the_target_do_not_hide_a_copy_of_what_was_filled_in_afterwards(read):
    def closed(n, left):
        return left and n % 60 > 0  # five who left are not marked so

    found = reasons(
        read,
        status=lambda n, left: "closed" if closed(n, left) else "ab"[n % 2],
        ended=lambda n, left: n % 7 if closed(n, left) else "",
        plan=lambda n, left: "xy"[n % 2],
    )
    assert found.keys() == {"status", "ended"}
    assert found["status"] == "it restates whether ended is filled in"


def test_strong_signs_and_measurements_stay(read):
    chance = random.Random(1)
    assert not reasons(
        read,
        odour=lambda n, left: "none" if n % 50 == 0 else chance.choice("abc" if left else "xyz"),
        vote=lambda n, left: left != (n % 30 == 1),
        bill=lambda n, left: chance.randrange(10_000) + 10_000 * left,
        Dose_mg=lambda n, left: n + 1,
        paid=lambda n, left: n % 40,
        joined=lambda n, left: f"{2000 + n // 12}-{n % 12 + 1:02}-01",
        note=lambda n, left: "late" if n in (3, 6) else "",
    )


def test_rows_repeat_whatever_their_ids(read):
    columns = {"id": lambda n, left: n, "a": lambda n, left: n % 30}
    assert repeated_rows(read(customers(**columns))) == 0  # 60 kinds of row could not but repeat
    assert repeated_rows(read(customers(**columns, b=lambda n, left: n % 10))) == 270


def test_python_names_a_column_left_out_and_puts_it_back(tmp_path):
    path = tmp_path / "t.csv"
    path.write_text(customers(gone=lambda n, left: left, bill=lambda n, left: n * 3.5))
    with pytest.warns(UserWarning, match=r'gone is left out, as it restates left; keep=\["gone"\]'):
        assert "gone" not in kbedit.learn(path, "left").text
    assert "gone(?x) -> left(?x)" in kbedit.learn(path, "left", keep=["Gone"]).text
