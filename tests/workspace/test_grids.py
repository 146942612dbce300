"""The grids without a window. All the figures are made up."""

import pytest

from kbedit.explain.analysis.rate_tables import RateTable
from kbedit.language.document.document import Document
from kbedit.language.syntax.statements import Rule
from kbedit.resources import SAMPLES
from kbedit.workspace.file import File
from kbedit.workspace.files import Files
from kbedit.workspace.grids.blocks import from_text, to_text
from kbedit.workspace.grids.conclusions import Conclusions
from kbedit.workspace.grids.editing import GridEdit
from kbedit.workspace.grids.grid import Part
from kbedit.workspace.grids.pasted_chances import Ambiguity, Interpretation
from kbedit.workspace.grids.pasting import has_headings, paste_cells, paste_table
from kbedit.workspace.grids.typed import Typed, read_band, read_figure

CLASSES = """goal dx(?p, {Flu, Cold, Gout})
base dx(?p, Flu) 20 of 100
base dx(?p, Cold) 70 of 100
base dx(?p, Gout) 10 of 100
hot: fever(?q) -> dx(?q, Flu)  15 of 24  # from the ward
fever(?q) -> dx(?q, Cold) 9 of 25
trial hot success
"""
POLICY = """input kind(?p, {Business, Private})
input size(?p, 0 to 1000)
goal discount(?p, {None, Low})
a: kind(?c, Business) & size(?c, ?n) & ?n >= 10 & ?n < 50 -> discount(?c, Low)
"""


class Bench:
    def __init__(self, text=""):
        self.document = Document(text) if isinstance(text, str) else text

    @property
    def base(self):
        return Conclusions(self.document.statements(), self.document.settings)

    def grid(self, name=None):
        grids = self.base.sheet(name or next(iter(self.base.titles), "")).grids
        return max(grids, key=lambda grid: len(grid.statements), default=None)

    def do(self, write):
        self.draft = GridEdit(self.document, self.base.vocabulary)
        write(self.draft)
        self.document.apply(self.draft.command("").edit)
        assert not self.document.errors()
        return self.document.text.splitlines()

    def paste(self, text, **reading):
        block = from_text(text.replace("|", "\t"))
        assert has_headings(block, self.grid())
        return self.do(
            lambda d: paste_table(d, self.base, self.grid(), block, Interpretation(**reading))
        )

    def type(self, row, texts, name=None):
        typed = {key: Typed(text, "Here") for key, text in texts.items()}
        return self.do(lambda draft: self.grid(name).rows[row].write(draft, typed))

    def table(self, name=None):
        return ["|".join(row) for row in self.grid(name).as_table()]


@pytest.mark.parametrize(
    ("text", "written"),
    [
        ("90.1%", "[0.901, 0.901]"),
        ("9,6 %", "[0.096, 0.096]"),
        ("1,250%", "[0.0125, 0.0125]"),
        ("12/40", "12 of 40"),
        ("1.200 out of 2.000", "1200 of 2000"),
        ("12 of 40 (30%)", "12 of 40"),
        ("60-80%", "[0.6, 0.8]"),
        ("60% – 80%", "[0.6, 0.8]"),
        ("0,2 to 0,4", "[0.2, 0.4]"),
        ("<5%", "[0, 0.05]"),
        ("at least 90%", "[0.9, 1]"),
        ("[0.6, 0.9] 3 of 4", "[0.6, 0.9] 3 of 4"),
    ],
)
def test_a_chance_is_read_as_people_write_it(text, written):
    assert str(read_figure(text)) == written


@pytest.mark.parametrize(
    ("text", "bounds"),
    [
        ("30 to 60", [(">=", 30), ("<=", 60)]),
        ("over 30 to under 60", [(">", 30), ("<", 60)]),
        ("at least 30 and under 60", [(">=", 30), ("<", 60)]),
        ("-5 - -1", [(">=", -5), ("<=", -1)]),
        ("65+", [(">=", 65)]),
        ("≤ 7,5", [("<=", 7.5)]),
        ("before 2026-03-01", [("<", "2026-03-01")]),
        ("2026-03-01 to 2026-04-01", [(">=", "2026-03-01"), ("<=", "2026-04-01")]),
        ("overheating", None),
    ],
)
def test_a_band_is_read_as_people_write_it(text, bounds):
    assert read_band(text) == bounds


@pytest.mark.parametrize("path", sorted(SAMPLES.glob("*.kb")), ids=lambda path: path.stem)
def test_each_rule_of_a_sample_is_shown_once_and_its_grid_pastes_back_unchanged(path):
    bench = Bench(Files(File.read(path)).document)
    base, text = bench.base, bench.document.text
    sheets = [base.sheet(name) for name in base.titles]
    grids = [grid for sheet in sheets for grid in sheet.grids if grid.statements]
    shown = [each for sheet in sheets for each in sheet.statements if isinstance(each, Rule)]
    rules = {each for each in bench.document.statements() if isinstance(each, Rule)}
    assert sorted(map(str, shown)) == sorted(map(str, rules))
    for grid in grids:
        block = from_text(to_text(grid.as_table()))
        assert has_headings(block, grid)
        bench.do(lambda draft: paste_table(draft, base, grid, block, Interpretation()))  # noqa: B023
        assert bench.document.text == text


def test_a_class_pulls_against_the_class_above_it_and_a_sign_by_its_likelihood_ratio():
    def pulls(sample, name):
        base = Bench(Files(File.read(SAMPLES / sample)).document).base
        table = RateTable(base.vocabulary.named(name), base.rules[name], base.vocabulary)
        return {(str(p.sign[0]), p.value.atom.args[-1]): p for p in table.pulls(base.rate)}

    # In log-odds, 126 of 343 against 140 of 1000, and 30 of 763 against 200 of 1000.
    car = pulls("car_faults.kb", "fault")
    assert car["not battery_low(?c)", "bad connection"].weight == pytest.approx(1.27, abs=0.02)
    assert car["lights_dim(?c)", "starter motor"].weight == pytest.approx(-1.8, abs=0.02)
    fever = pulls("breathlessness.kb", "dx")["fever(?p)", "pneumonia"]
    assert fever.ratio == pytest.approx((325 / 500) / ((20 + 55 + 14 + 26) / 1500))


def test_a_count_moves_the_total_that_its_row_shares_and_leaves_room_for_logged_trials():
    bench = Bench(CLASSES)
    assert bench.table()[2] == "Fever|16 of 25|9 of 25|"
    lines = bench.type(2, {"Gout": "5"})
    assert lines[4:7] == [
        "hot: fever(?q) -> dx(?q, Flu) 15 of 29  # from the ward",
        "fever(?q) -> dx(?q, Cold) 9 of 30",
        "fever(?p) -> dx(?p, Gout) 5 of 30",
    ]
    bench.type(2, {"Cold": "10 of 50"})
    assert bench.table()[2] == "Fever|16 of 50|10 of 50|5 of 50"
    for text, cause in (("40", "add up to 55"), ("0", "1 of 1 logged"), ("101%", "0 to 100%")):
        with pytest.raises(ValueError, match=f"Here: .*{cause}"):
            bench.type(2, {"Flu": text})


def test_a_value_that_is_removed_takes_its_cases_with_it():
    bench = Bench(CLASSES)
    lines = bench.do(lambda draft: bench.grid().remove_column(draft, "Gout"))
    assert lines[0] == "goal dx(?p, {Flu, Cold})"
    assert bench.table()[1] == "In general|20 of 90|70 of 90"


@pytest.mark.parametrize(
    ("texts", "ending"),
    [
        ({False: "10"}, "18 of 28"),
        ({True: "3"}, "3 of 5"),
        ({False: "25%"}, "[0.75, 0.75]"),
        ({True: "4", False: "6"}, "4 of 10"),
        ({False: "1 of 50"}, "49 of 50"),
    ],
)
def test_yes_and_no_are_one_rule(texts, ending):
    lines = Bench("bird(?x) -> flies(?x) 18 of 20\n").type(2, texts)
    assert lines == [f"bird(?x) -> flies(?x) {ending}"]


def test_a_decision_keeps_its_name_and_its_variables():
    bench = Bench(POLICY)
    assert bench.table()[1] == "Business|10 to under 50|Low|always"
    lines = bench.type(0, {"kind": "not private", Part.STRENGTH: "at least 90%"})
    assert lines[-1] == (
        "a: not kind(?c, Private) & size(?c, ?n) & ?n >= 10 & ?n < 50 -> discount(?c, Low) [0.9, 1]"
    )
    assert bench.type(1, {Part.THEN: "none"})[-1] == "otherwise discount(?p, None)"


def test_a_score_changes_only_in_the_criteria_that_are_typed():
    text = "score risk(?p) {\r\n\t1 : old(?p)  # why\r\n\t2 : pale(?p)\r\n\t3: ill(?p)\r\n}\r\n"
    bench = Bench(text)
    block = from_text("Pale\t2,5\nIll\t3\nno old\t-1\n")
    grid = bench.grid()
    bench.do(lambda draft: paste_cells(draft, grid, block, grid.rows[1], Part.TEST))
    changed = text.replace("2 : ", "2.5: ").replace("}", "  -1: not old(?p)\r\n}")
    assert bench.document.text == changed


@pytest.mark.parametrize(
    "text",
    [
        "|Flu|Cold\nPrevalence|40 of 100|60 of 100\nFever|32/40|6/60\nCough|8 of 40|45 of 60",
        "Ward 3||\n||\nSymptom|Flu (n=40)|Cold (n = 60)\nHistory||\nFever|32|6\nCough|8 (20%)|45",
        "|Flu|Cold|Total\nFever|32|6|38\nCough|8|45|53\nTotal|40|60|100",
        "Diagnosis|Fever|Cough\nFlu|32/40|8/40\nCold|6/60|45/60",
        "Diagnosis|n|Fever|Cough\nFlu|40|32|8\nCold|60|6|45",
    ],
)
def test_one_table_gives_the_same_rules_however_it_is_kept(text):
    bench = Bench()
    bench.paste(text)
    assert bench.table() == [
        "Diagnosis|Flu|Cold",
        "In general|40 of 100|60 of 100",
        "Fever|32 of 40|6 of 60",
        "Cough|8 of 40|45 of 60",
    ]
    assert "diagnosis(?x, Flu) -> fever(?x) 32 of 40" in bench.document.text


def test_a_table_of_chances_with_many_bad_cells_is_not_taken_for_a_decision_table():
    with pytest.raises(ValueError, match=r"Cell B2 \(Fever, ALL\)"):
        Bench().paste("Sign|ALL|Flu\nFever|Dec-40|Mar-40\nCough|30/40|Jan-40\nRash|Feb-40|20/40")


def test_rows_that_each_make_up_their_total_run_from_sign_to_cause():
    lines = Bench().paste("|Flu|Cold\nFever|24 of 30|6 of 30\nNo fever|6 of 70|64 of 70")
    assert lines[-1] == "not fever(?x) -> diagnosis(?x, Cold) 64 of 70"


@pytest.mark.parametrize(
    ("text", "answer", "line"),
    [
        ("|Flu|Cold\nFever|80|10", "They are percentages", "diagnosis(?x, Cold) -> fever(?x)"),
        ("|Flu|Cold\nFever|90%|10%", "Of those with Fever", "fever(?x) -> diagnosis(?x, Cold)"),
    ],
)
def test_a_table_that_reads_two_ways_is_asked_about(text, answer, line):
    with pytest.raises(Ambiguity, match="Cell B2") as doubt:
        Bench().paste(text)
    assert Bench().paste(text, **doubt.value.answers[answer]._asdict())[-1] == f"{line} [0.1, 0.1]"


def test_prevalences_that_fall_short_keep_their_proportions():
    bench = Bench()
    bench.paste("Disease|Prevalence|Fever|Rash\nFlu|15%|0,8|0\nMeasles|5%|1|0,95")
    assert bench.table()[1:] == ["In general|75%|25%", "Fever|80%|100%", "Rash|0%|95%"]
    assert "added up to 20%" in bench.draft.notes[1]


def test_only_answers_that_make_up_every_column_are_one_question():
    text = (
        "Sign|Flu|Cold\nRash: red|10%|30%\nRash: none|90%|70%\nPain: head|50%|5%\nPain: leg|9%|5%"
    )
    assert Bench().paste(text)[:3] == [
        'input rash(?x, {red, none}) "Rash"',
        'input pain_head(?x) "Pain: head"',
        'input pain_leg(?x) "Pain: leg"',
    ]


def test_a_pasted_decision_table_declares_its_inputs_and_a_second_paste_updates_it():
    bench = Bench()
    text = "Kind|Order size|Member|Discount\nFirm|< 10|-|Low\nClub, Person|10+|no|None\n|||Low"
    assert bench.paste(text)[:3] == [
        'input kind(?x, {Firm, Club, Person}) "Kind"',
        'input order_size(?x, number) "Order size"',
        'input member(?x) "Member"',
    ]
    bench.paste("Kind|Order size|Discount\nFirm|under 10|High")
    assert bench.table()[1:] == [
        "Firm|under 10|–|High|always",
        "Club or Person|at least 10|no|None|always",
        "–|–|–|Low|always",
    ]
    with pytest.raises(ValueError, match=r"Cell A2.*did you mean “Person”"):
        bench.paste("Kind|Discount\nPersn|Low")


def test_a_table_that_joins_an_undeclared_base_leaves_its_inputs_and_goals_as_they_were():
    bench = Bench("bird(Tweety)\nbird(?x) -> flies(?x) [0.9, 1]")
    bench.paste("Cancer|Yes|No\nPrevalence|1%|99%\nPositive test|80%|9,6%")
    vocabulary = bench.base.vocabulary
    assert [each.name for each in vocabulary.inputs] == ["bird", "positive_test"]
    assert [each.name for each in vocabulary.goals] == ["flies", "cancer"]
    assert bench.table("cancer")[1:] == ["In general|1%|99%", "Positive test|80%|9.6%"]


def test_copied_names_stay_text_and_come_back_whole():
    cells = ["=1+1", "-5", "66%", "@home", 'a "b"']
    assert to_text([cells]) == '\'=1+1\t-5\t66%\t\'@home\t"a ""b"""\n'
    assert [each.text for each in from_text(to_text([cells]))[0]] == cells


@pytest.mark.parametrize("first", ["", "Prevalence|33%|33%|33%\n", "Prevalence|34%|34%|33%\n"])
def test_shares_that_were_rounded_can_still_add_up_to_one(first):
    bench = Bench()
    bench.paste(f"Sign|Flu|Cold|Gout\n{first}Fever|80%|10%|5%")
    spans = [rule.strength.stated for rule in bench.grid().general.rules]
    assert sum(low for low, _ in spans) <= 1 <= sum(high for _, high in spans)
    assert max(high - low for low, high in spans) < 1e-5


@pytest.mark.parametrize("band", ["65-74", "65 to 74", "65 – 74"])
def test_the_bands_of_a_score_test_one_input(band):
    lines = Bench().paste(f"Risk|Points\nAge {band}|1\nAge 75+|2\nType 2 diabetes|1")
    assert lines[-4:-1] == [
        "  1: age(?x, ?age) & ?age >= 65 & ?age <= 74",
        "  2: age(?x, ?age) & ?age >= 75",
        "  1: type_2_diabetes(?x)",
    ]


@pytest.mark.parametrize(
    ("typed", "title", "tests"),
    [
        ("30 to 60 kg", "Size (kg)", "?size >= 30 & ?size <= 60"),
        ("30kg - 60kg", "Size (kg)", "?size >= 30 & ?size <= 60"),
        ("> 38 °C", "Size (°C)", "?size > 38"),
        ("under 18.5 kg/m2", "Size (kg/m2)", "?size < 18.5"),
        ("65+ years", "Size (years)", "?size >= 65"),
        ("3 or more days", "Size (days)", "?size >= 3"),
        ("£10 to £20", "Size (£)", "?size >= 10 & ?size <= 20"),
    ],
)
def test_a_band_with_a_unit_is_a_band_and_the_question_shows_the_unit(typed, title, tests):
    bench = Bench()
    lines = bench.paste(f"Size|Carrier\n{typed}|van")
    assert f'input size(?x, number) "{title}"' in lines
    assert f"size(?x, ?size) & {tests} -> carrier(?x, van)" in lines
    rules = [line for line in bench.paste(f"Size|Carrier\n{typed}|freight") if "->" in line]
    assert rules == [f"size(?x, ?size) & {tests} -> carrier(?x, freight)"]


def test_a_number_with_a_word_after_it_is_still_a_name():
    lines = Bench().paste("Body|Group\n2 door|A\n4 door|B")
    assert 'body(?x, "2 door") -> group(?x, A)' in lines


@pytest.mark.parametrize(
    ("table", "refusal"),
    [
        ("Size|Carrier\nunder 500 g|post\nover 2 kg|van", "Cell A3: .* is in g, not in kg"),
        ("Size (kg)|Carrier\nunder 2 kg|post\nover 5 lb|van", "Cell A3: .* is in kg, not in lb"),
        ("Size|Carrier\n500 g to 2 kg|post", "Cell A2: .* has both g and kg"),
    ],
)
def test_a_column_keeps_to_one_unit(table, refusal):
    with pytest.raises(ValueError, match=refusal):
        Bench().paste(table)
