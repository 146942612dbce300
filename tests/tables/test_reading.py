import datetime
import io
import random
import zipfile

import openpyxl
import pytest

from kbedit.language.document.document import Document
from kbedit.language.syntax.diagnostics import KBError
from kbedit.tables.cases import row_facts
from kbedit.tables.reading.options import options_from
from kbedit.tables.reading.reader import read_table

CLEAN = "name,cap-shape,bruises?,weight\nzoë,flat,yes,1234.5\nbo,café,no,2\n"
FACTS = [
    "cap_shape(zoë, flat)",
    "bruises(zoë)",
    "weight(zoë, 1234.5)",
    "cap_shape(bo, café)",
    "not bruises(bo)",
    "weight(bo, 2)",
]
SEMICOLONS = CLEAN.replace(",", ";")


def facts(table):
    return [line for line in table.lines() if line and not line.startswith("#")]


def warned(table):
    return [(each.line, each.cause) for each in table.warnings]


def workbook(*sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for title, rows in sheets:
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
    return book


def saved(book):
    book.save(data := io.BytesIO())
    return data.getvalue()


@pytest.mark.parametrize(
    "content",
    [
        CLEAN,
        CLEAN.replace(",", "\t"),
        CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        CLEAN.encode("utf-8-sig"),
        CLEAN.encode("utf-16"),
        CLEAN.replace("é", "e\u0301"),
        CLEAN.replace(",", " , "),
        CLEAN.replace("\n", ",\n,,,,\n  \n"),
        CLEAN.replace("yes", "TRUE").replace("no", "false"),
        CLEAN.replace("yes", "Y").replace("no", "No"),
        CLEAN.replace("1234.5", '"1,234.5"'),
        CLEAN.replace(",2\n", ",2.0\n"),
        CLEAN.replace("flat", '"flat" '),
        SEMICOLONS,
        SEMICOLONS.replace("1234.5", "1234,5"),
        SEMICOLONS.replace("1234.5", "1.234,5"),
        SEMICOLONS.replace("1234.5", "1\u00a0234,5"),
        "sep=;\n" + SEMICOLONS,
    ],
)
def test_a_table_as_people_save_it_reads_as_the_clean_one(read, content):
    table = read(content, id_column="name")
    assert (facts(table), warned(table)) == (FACTS, [])


@pytest.mark.parametrize(
    ("title", "line"),
    [("Mushrooms\n", 2), ("Mushrooms, by weight,,\n\n", 3), ("Made,by,hand\n\n", 3)],
)
def test_a_title_is_passed_over_and_reported(read, title, line):
    table = read(title + CLEAN, id_column="name")
    assert facts(table) == FACTS
    assert f"line {line} was read as the header" in warned(table)[0][1]


def test_a_legacy_encoding_is_named_and_can_be_chosen(read):
    table = read(CLEAN.encode("cp1252"), id_column="name")
    assert facts(table) == FACTS
    assert "read as windows-1252, which gives “zoë”" in warned(table)[0][1]
    chosen = read("a,b\nx,да\n".encode("koi8-r"), encoding="koi8-r")
    assert facts(chosen)[1] == "b(row1, да)"


def test_a_stray_byte_spoils_only_its_cell(read):
    table = read("a,b\né,".encode() + b"x\xff\n", encoding="utf-8")
    assert [column.cells for column in table.columns] == [["é"], ["x\ufffd"]]
    assert warned(table) == [(2, "the byte 0xFF is not utf-8")]


def test_the_header_row_can_be_given(read):
    table = read("a,b,c,d\n" + CLEAN, id_column="name", header_row=2)
    assert (facts(table), warned(table)) == (FACTS, [])


def test_a_missing_cell_gives_no_fact(read):
    table = read("a,b\n?,1\nNA,\nx,0\n")
    assert facts(table) == ["b(row1)", "a(row3, x)", "not b(row3)"]
    assert facts(read("a,b\nNA,-\n", missing=("-",))) == ["a(row1, NA)"]


def test_repeated_and_empty_ids_stay_separate_cases(read):
    table = read("name,a\nfrog,1\nfrog,0\nfrog_2,1\n,1\n7,0\n", id_column="name")
    assert table.ids == ["frog", "frog_3", "frog_2", "row4", 7]
    assert warned(table)[0][0] == 3
    assert "frog_3" in warned(table)[0][1]


def test_repeated_and_empty_headers_keep_their_columns(read):
    table = read("a b,a-b,,c,d\nx,y,z,u,v\n")
    assert [column.name for column in table.columns] == ["a_b", "a_b_2", "column3", "c", "d"]
    assert len(table.warnings) == 2


def test_codes_keep_their_text(read):
    table = read("zip,grade\n007,1e5\n012,b\n013,c\n014,2\n015,d\n")
    assert [column.cells for column in table.columns] == [
        ["007", "012", "013", "014", "015"],
        ["1e5", "b", "c", 2, "d"],
    ]


def test_any_text_survives_as_kb_text(read):
    texts = ["a # b", 'say ""hi""', "not", "=1+1", "two\nlines", "back\\slash", "?x", "麻雀"]
    table = read("set,2nd col\n" + "".join(f'"{text}",{n}\n' for n, text in enumerate(texts)))
    assert table.columns[0].cells == [text.replace('""', '"') for text in texts]
    expected = [f for row, id_ in enumerate(table.ids) for f in row_facts(table.columns, row, id_)]
    assert list(Document("\n".join(table.lines())).statements()) == expected


def test_the_rules_settle_letters_that_could_be_codes(read):
    rows = "Colour,bruises\ny,t\nn,f\n"
    assert facts(read(rows))[:2] == ["Colour(row1)", "bruises(row1, t)"]
    base = "colour(?x, y) & bruises(?x) -> odd(?x)"
    assert facts(read(rows, base))[:2] == ["colour(row1, y)", "bruises(row1)"]


def test_kinds_can_be_given(read):
    kinds = {"a": "values", "b": "yes-no", "c": "text", "d": "skip"}
    table = read("a,b,c,d\n1,t,1.10,x\n", kinds=kinds)
    assert facts(table) == ["a(row1, 1)", "b(row1)", 'c(row1, "1.10")']


@pytest.mark.parametrize(
    ("content", "options", "number"),
    [
        ("a;b\n1,234;x\n", {"decimal": ","}, 1.234),
        ("a;b\n1,234;x\n", {"decimal": "."}, 1234),
        ("a;b\n1,234;x\n0,5;y\n", {}, 1.234),
        ("a;b\n1.234;0,5\n", {}, 1234),
        ("a,b\n1.234,x\n", {}, 1.234),
    ],
)
def test_a_doubtful_number_follows_the_option_or_its_neighbours(read, content, options, number):
    assert read(content, **options).columns[0].cells[0] == number


@pytest.mark.parametrize(
    ("content", "options", "line", "words"),
    [
        ("a;b\n2;x\n1,234;y\n", {}, 3, "could be 1234 (--decimal point) or 1.234"),
        ("a;b\n1.234;y\n", {}, 2, "could be 1.234"),
        ("a,b\n1,2\nx,y,z\n3,4\n5,6\n", {}, 3, "this row has 3 cells"),
        ('a,b\n1,"x\n2,y\n3,z\n', {}, 2, "quotation mark"),
        ('a,b\n1,"x\n2,"y"\n3,z\n', {}, 2, "quotation mark"),
        ("Birds,2026\na,b,c\n1,2,3\n", {}, 2, "if line 1 is a title, use --header-row"),
        ("a,b\n", {}, 1, "no rows"),
        (b"\xd0\xcf\x11\xe0", {"name": "cases.xlsb"}, 1, "save it as .xlsx"),
        (b"\xd0\xcf\x11\xe0", {"name": "cases.xls"}, 1, "cannot be read"),
        ("", {}, 1, "empty"),
        ("a,b\n1,maybe\n", {"kinds": {"b": "yes-no"}}, 2, "'maybe' in column b"),
        ("name,b\n1,2\n", {"id_column": "nme"}, 1, "did you mean name?"),
        (b"\0\1\2\0" * 50, {}, 1, "save it as UTF-8"),
        ("a,b\n1,2\n", {"name": "cases.xlsx"}, 1, "no .xlsx workbook"),
    ],
)
def test_a_refusal_names_the_line_and_the_cause(read, content, options, line, words):
    with pytest.raises(KBError) as refusal:
        read(content, **options)
    (found,) = refusal.value.diagnostics
    assert (found.line, "cases." in found.path) == (line, True)
    assert words in found.cause


@pytest.mark.parametrize(
    ("content", "line", "words"),
    [
        ("a,b\nx,5\ny,6\nTotal,11\n", 4, "counts as a case"),
        ("a,b\nx,u\na,b\n", 3, "repeats the header"),
        ("5.1,3.5,iris\n4.9,3,iris\n", 1, "looks like a case"),
        ("robin,y,bird\nemu,n,bird\ncrow,y,bird\n", 1, "looks like a case"),
        ("a,b\nx,red\ny,N/A\n", 3, "'N/A' in column b is read as"),
        ("a,b\nx,red\ny,NULL\nz,blue\n", 3, "'NULL' in column b is read as a value"),
        ("a,b\nx,50%\ny,75 %\n", 2, "'50%' in column b is read as text"),
        ("a,b\nx,u\ny\nz,v\n", 3, "stops short"),
        ("a,b\nx,5\ny,n/a\nz,7\n", 3, "'n/a' in column b is no reading, so it counts as missing"),
        ("a,b\nx,yes\ny,no\nz,yes\nw,maybe\n", 5, "yes/no column"),
        ("a,b\nbird,5\nBird,6\nbird,7\n", 3, "not the same value as 'bird'"),
        ('a,b\nx,"\ny,"\nz,u\n', 2, "one row of lines 2 to 3"),
    ],
)
def test_what_looks_like_a_slip_is_reported(read, content, line, words):
    ((at, cause),) = warned(read(content))
    assert at == line
    assert words in cause


def test_years_can_head_columns(read):
    assert warned(read("town,2024,2025\nAyr,5,6\nEly,7,8\n")) == []


def test_the_cell_limit(read, monkeypatch):
    monkeypatch.setattr("kbedit.formats.grid.MAX_CASE_CELLS", 5)
    data = saved(workbook(("s", [["a", "b"], [1, 2], [3, 4]])))
    for content, name in [("a,b\n1,2\n3,4\n", "t.csv"), (data, "t.xlsx")]:
        with pytest.raises(KBError, match="limit of 5 cells"):
            read(content, name=name)


def test_a_stray_cell_far_from_the_table_is_refused(read):
    book = workbook(("s", [["a", "b"], [1, 2]]))
    book["s"]["XFD1048576"] = 1
    with pytest.raises(KBError, match="limit"):
        read(saved(book), name="t.xlsx")


def test_a_workbook_reads_as_its_csv(read):
    rows = [
        [],
        [None, "name", "cap-shape", "bruises?", "weight"],
        [None, "zoë", " flat ", True, 1234.5],
        [None, "bo", "café", False, 2],
    ]
    data = saved(workbook(("Notes", [["Read me"]]), ("Data", rows), ("Old", [["a", "b"], [5, 6]])))
    table = read(data, name="t.XLSX", id_column="name")
    assert facts(table) == FACTS
    assert "sheet 'Data' was read" in warned(table)[0][1]
    assert facts(read(data, name="t.xlsx", sheet="Old")) == ["a(row1, 5)", "b(row1, 6)"]


def test_workbook_dates_errors_and_merged_cells(read):
    rows = [
        ["day", "x", "y"],
        [datetime.date(2026, 3, 1), 0.1 + 0.2, "#DIV/0!"],
        [None, 1.234, "u"],
    ]
    book = workbook(("s", rows))
    book["s"].merge_cells("A2:A3")
    table = read(saved(book), name="t.xlsx")
    cells = [column.cells for column in table.columns]
    assert cells == [["2026-03-01", None], [0.3, 1.234], [None, "u"]]
    assert "merged" in warned(table)[0][1]


@pytest.mark.parametrize("name", ["t.csv", "t.xlsx"])
def test_damaged_files_give_a_table_or_a_diagnostic(read, name):
    whole = saved(workbook(("s", [["a", "b"], [1, "x"]]))) if "xlsx" in name else CLEAN.encode()
    chance, outcomes = random.Random(1), set()
    for _ in range(120):
        data = bytearray(whole)
        for _ in range(chance.randint(1, 6)):
            data[chance.randrange(len(data))] = chance.choice(b',;"\n\r\t 0.e-\0\xff')
        try:
            table = read(bytes(data), name=name)
        except KBError:
            outcomes.add("refused")
        else:
            outcomes.add("read")
            assert not Document("\n".join(table.lines())).errors()
    assert outcomes == {"read", "refused"}


def test_a_large_number_is_the_one_that_a_rule_would_name(read):
    table = read("mass\n6.02e23\n2\n")
    assert row_facts(table.columns, 0, "row1") == Document("mass(row1, 6.02e23)").statements()
    assert table.columns[0].cells[0] == 602 * 10**21


def test_a_number_past_the_limit_stays_text_with_a_warning(read):
    table = read("mass\n1e200\n2\n3\n")
    assert facts(table)[0] == 'mass(row1, "1e200")'
    assert [line for line, cause in warned(table) if "read as text" in cause] == [2]


def rewritten(data, *changes):
    """The workbook with each (old, new) text of its XML replaced."""
    with zipfile.ZipFile(io.BytesIO(data)) as old, zipfile.ZipFile(out := io.BytesIO(), "w") as new:
        for name in old.namelist():
            part = old.read(name).decode().replace(" />", "/>").replace("<v></v>", "<v/>")
            for change in changes:
                part = part.replace(*change)
            new.writestr(name, part)
    return out.getvalue()


def column_x(*cells):
    return workbook(("s", [["name", "x"], *([f"n{at}", cell] for at, cell in enumerate(cells))]))


@pytest.mark.parametrize(
    ("cells", "options", "expected"),
    [
        ([1.234, 2.345, "2,5"], {}, [1.234, 2.345, 2.5]),
        ([1.234, "1.234", "2,5"], {}, [1.234, 1234, 2.5]),
        ([1.234, 2], {"decimal": ","}, [1.234, 2]),
        ([1e-7, "a", "b", "c"], {}, [1e-7, "a", "b", "c"]),
        ([1.5, -1], {"missing": ("-1",)}, [1.5, None]),
    ],
)
def test_a_workbooks_number_is_never_guessed_again(read, cells, options, expected):
    assert read(saved(column_x(*cells)), name="t.xlsx", **options).columns[1].cells == expected


def formatted(code, *cells):
    """A column of numbers in one format, away from the sheet's corner."""
    book = column_x(*cells)
    book["s"].insert_cols(1)
    book["s"].insert_rows(1)
    for cell in book["s"]["C"][2:]:
        cell.number_format = code
    return saved(book)


@pytest.mark.parametrize(
    ("code", "cells", "expected"),
    [
        ("00000", [501, 90210, 0, 1234567, None], ["00501", 90210, "00000", 1234567, None]),
        ("[$-409]00000_);(00000);@", [501, "x"], ["00501", "x"]),
        ("000\\-00\\-0000", [12345678, 123456789], ["012-34-5678", "123-45-6789"]),
        ("[<=99999]00000;00000-0000", [501, 5011234], ["00501", "00501-1234"]),
        ('"P"#000', [7, 12345], ["P007", "P12345"]),
        ("000", [-5, 2.5], [-5, 2.5]),
        *((code, [5], [5]) for code in ("0", "00.00", "#,#00", "00%", '00" kg"', "00E+00")),
    ],
)
def test_a_code_keeps_the_zeros_of_its_format(read, code, cells, expected):
    assert read(formatted(code, *cells), name="t.xlsx").columns[1].cells == expected


@pytest.mark.parametrize(
    ("values", "expected"), [("number", 5), ("{5, 12}", 5), ('{"05", 12}', "05")]
)
def test_a_padded_number_is_what_its_declaration_says(tmp_path, values, expected):
    (path := tmp_path / "t.xlsx").write_bytes(formatted("00", 5, 12))
    declared = Document(f"input x(?row, {values})").statements()
    assert read_table(path, options_from({}), declared).columns[1].cells == [expected, 12]


def test_doubtful_text_among_a_workbooks_numbers_is_refused(read):
    with pytest.raises(KBError, match="could be 1234"):
        read(saved(column_x(0.5, "1,234")), name="t.xlsx")


@pytest.mark.parametrize("placeholder", ["<v/>", "<v>0</v>", ""])
def test_a_formula_that_was_never_calculated_is_refused_unless_skipped(read, placeholder):
    data = rewritten(saved(column_x(4, "=B2*2")), ("<v/>", placeholder))
    with pytest.raises(KBError, match=r"'=B2\*2' in column x .* never calculated") as refusal:
        read(data, name="t.xlsx")
    assert refusal.value.diagnostics[0].line == 3
    assert len(read(data, name="t.xlsx", kinds={"x": "skip"}).columns) == 1


def test_a_last_row_of_formulas_does_not_vanish(read):
    with pytest.raises(KBError, match="never calculated"):
        read(saved(workbook(("s", [["a", "b"], [1, 2], ["=A2", "=B2"]]))), name="t.xlsx")


def test_calculated_formulas_give_their_results(read):
    data = saved(column_x(4, "=B2-4"))
    as_excel_saves = rewritten(data, ("<v/>", "<v>0</v>"), ('fullCalcOnLoad="1"', ""))
    assert read(as_excel_saves, name="t.xlsx").columns[1].cells == [4, 0]
    assert read(rewritten(data, ("<v/>", "<v>7</v>")), name="t.xlsx").columns[1].cells == [4, 7]


@pytest.mark.parametrize("name", ["t.csv", "t.xlsx"])
@pytest.mark.parametrize("failure", ["#REF!", "#DIV/0!", "#NAME?", "#N/A", "#WERT!"])
def test_the_error_of_a_formula_is_missing_and_reported(read, name, failure):
    text = f"name,x\na,yes\nb,{failure}\nc,no\n"
    table = read(saved(column_x("yes", failure, "no")) if "xlsx" in name else text, name=name)
    assert table.columns[1].cells == [True, None, False]
    ((line, cause),) = warned(table)
    assert (line, "counts as missing" in cause) == (3, True)


@pytest.mark.parametrize("number", [1e20, -1e20, 1e10])
def test_a_duration_out_of_range_names_its_row(read, number):
    book = column_x(1, 2, number, 4)
    book["s"]["B4"].number_format = "[h]:mm:ss"
    with pytest.raises(KBError, match="out of range") as refusal:
        read(saved(book), name="t.xlsx")
    assert refusal.value.diagnostics[0].line == 4


@pytest.mark.parametrize("number", [1e20, 3e6])
def test_a_date_out_of_range_is_its_number(read, number):
    book = column_x(2, number)
    book["s"]["B3"].number_format = "yyyy-mm-dd"
    assert read(saved(book), name="t.xlsx").columns[1].cells == [2, number]


@pytest.mark.parametrize("separator", ",;\t")
@pytest.mark.parametrize("title", ['"Hamlet" revisited', '"A" or "B"', 'the "Dane"', '5" nail'])
@pytest.mark.parametrize("after", ["", "\n", "\nb,Lear,x\n"])
def test_quotes_within_a_cell_are_kept_on_any_line(read, separator, title, after):
    table = read(f'name,title,note\na,{title},"u,""v"""{after}'.replace(",", separator))
    assert [column.cells[0] for column in table.columns] == ["a", title, f'u{separator}"v"']


@pytest.mark.parametrize("after", ["", "\nb,Lear\n"])
def test_a_separator_in_quotes_that_do_not_end_the_cell_is_refused(read, after):
    with pytest.raises(KBError, match="quotation mark"):
        read(f'name,title\na,"Hamlet, Prince" revisited{after}')
