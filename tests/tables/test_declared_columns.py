import pytest

from kbedit.language.syntax.diagnostics import KBError


@pytest.fixture
def cells(read):
    def cells_(declaration, *texts):
        table = read("n;c\n" + "".join(f"x;{text}\n" for text in texts), f"input {declaration}")
        assert table.warnings == []
        return table.columns[1].cells

    return cells_


@pytest.mark.parametrize(
    ("declaration", "texts", "expected"),
    [
        ("c(?x)", ["t", "F"], [True, False]),
        ("c(?x, number)", ["0", "1"], [0, 1]),
        ("c(?x, 0 to 10)", ["2,5", "10", "?"], [2.5, 10, None]),
        ("c(?x, {yes, no, perhaps})", ["Yes", "no"], ["yes", "no"]),
        ("c(?x, {HeartFailure, COPD})", ["heart failure", "copd"], ["HeartFailure", "COPD"]),
        ('c(?x, {"1", "1.10", 2})', ["1", "1.10", "2.0"], ["1", "1.10", 2]),
        ("c(?x, {EU, NA})", ["NA", "?"], ["NA", None]),
        ("c(?x, {red, ...})", ["RED", "blue"], ["red", "blue"]),
        ("c(?x, date)", ["2026/3/1", "2026-03-01 10:30:00", "01.03.2026"], ["2026-03-01"] * 3),
        ("c(?x, date)", ["1 March 2026", "Mar 1, 2026", "1-Mar-2026"], ["2026-03-01"] * 3),
        ("c(?x, date)", ["01/03/2026", "13/03/2026"], ["2026-03-01", "2026-03-13"]),
        ("c(?x, date)", ["01/03/2026", "03/13/2026"], ["2026-01-03", "2026-03-13"]),
    ],
)
def test_a_column_is_read_as_it_is_declared(cells, declaration, texts, expected):
    assert cells(declaration, *texts) == expected


@pytest.mark.parametrize(
    ("declaration", "good", "bad", "words"),
    [
        ("c(?x)", "yes", "often", "neither yes nor no"),
        ("c(?x, number)", "1", "high", "not a number"),
        ("c(?x, 0 to 100)", "1", "999", "outside the declared limits, 0 to 100"),
        ("c(?x, {green, clear})", "clear", "gren", "did you mean green?"),
        ('c(?x, {"<50", A})', "A", ">50", "not among the declared values"),
        ('c(?x, {"<50", A})', "A", "A-", "not among the declared values"),
        ("c(?x, date)", "2026-02-28", "2026-02-30", "not a date"),
        ("c(?x, date)", "2026-02-28", "1/3/26", "not a date"),
        ("c(?x, date)", "20 May 2026", "01/03/2026", "could be 2026-03-01 or 2026-01-03"),
    ],
)
def test_a_cell_that_its_declaration_forbids_is_refused(cells, declaration, good, bad, words):
    with pytest.raises(KBError) as refusal:
        cells(declaration, good, bad)
    (found,) = refusal.value.diagnostics
    assert (found.line, words in found.cause) == (3, True)


def test_a_header_may_be_a_declarations_text_or_its_name_in_words(read):
    base = 'input urea(?p, number) "Blood urea, in mmol/L"\ninput heartRate(?p, number)'
    table = read("Blood urea (in mmol/L);Heart rate\n9;80\n", base)
    assert [column.name for column in table.columns] == ["urea", "heartRate"]


def test_two_headers_never_take_one_name(read):
    table = read("urea,Blood urea\n9,8\n", 'input urea(?p, number) "Blood urea"')
    assert [column.name for column in table.columns] == ["urea", "Blood_urea"]
