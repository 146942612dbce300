import datetime
import random

import numpy as np
import pytest

import kbedit
from kbedit.language.document.document import Document
from kbedit.language.syntax.diagnostics import KBError
from kbedit.language.syntax.settings import Settings
from kbedit.progress import Cancelled, quietly
from kbedit.tables.counting.rests import lacking_rests
from kbedit.tables.learning.drafts import LONG_TABLE, Learning
from kbedit.tables.learning.relearning import learning_again
from kbedit.tables.learning.splits import Splits
from kbedit.tables.scoring.scores import score_base, score_learning
from kbedit.tables.storing import is_learnt, store_draft


def birds(answer, count=300, seed=2):
    """Made-up birds, whose last column is `answer(colour, mass, tame)`."""
    chance = random.Random(seed)
    lines = ["label,colour,mass,tame,answer"]
    for n in range(count):
        colour, tame = chance.choice(["red", "grey", "blue", "black"]), chance.random() < 0.5
        mass = round(chance.uniform(1, 8) if chance.random() < 0.7 else chance.uniform(12, 40), 1)
        lines.append(f"b{n},{colour},{mass},{tame},{answer(colour, mass, tame)}")
    return "\n".join(lines)


@pytest.fixture
def learning(read):
    def learning_(rows, base="", **options):
        table = read(rows, base)
        statements = Document(base).statements()
        return Learning(statements, table, table.columns[-1], Settings(), **options)

    return learning_


def learnt(learning, base=""):
    document = Document(base)
    document.apply(store_draft(document, learning, learning.whole_draft()))
    return document


def test_a_planted_threshold_gives_a_short_declared_base(learning):
    rows = birds(lambda colour, mass, tame: mass < 10)
    light = sum(line.endswith("True") for line in rows.splitlines())
    lines = learnt(learning(rows)).text.splitlines()
    assert lines[:7] == [
        "# Learnt from cases.csv to predict answer",
        "",
        "goal answer(?x)",
        "input mass(?x, number)",
        "",
        f"base answer(?x) {light} of 300",
        "",
    ]
    assert set(lines[7:-3]) == {
        f"mass(?x, ?mass) & ?mass > 10 -> answer(?x) 0 of {300 - light}",
        f"mass(?x, ?mass) & ?mass <= 10 -> answer(?x) {light} of {light}",
    }


@pytest.mark.parametrize(
    "answer",
    [
        lambda colour, mass, tame: tame == (mass < 10),
        lambda colour, mass, tame: colour != "grey" and mass < 10,
        lambda colour, mass, tame: "heavy" if mass > 10 else "pet" if tame else colour,
    ],
)
def test_a_planted_concept_is_learnt_well_enough_for_new_rows(learning, read, answer):
    text = learnt(learning(birds(answer))).text
    assert kbedit.loads(text).diagnostics() == []
    new = read(birds(answer, 100, seed=3), text)
    (score,) = score_base(Document(text).statements(), new, new.columns[-1], folds=1)
    assert score.guessed_right == 100


def test_each_fold_gets_the_rules_of_a_table_without_its_rows(learning):
    chance = random.Random(4)
    header, *rows = birds(lambda colour, mass, tame: chance.random() < mass / 20).splitlines()
    whole = learning("\n".join([header, *rows]))
    score = score_learning(learning_again(whole, 50), whole.table, whole.target, 2, quietly)
    bases = {tuple(verdict.base) for verdict in score.verdicts}
    for base in bases:
        others = [rows[each.row] for each in score.verdicts if tuple(each.base) != base]
        *statements, _mark = learnt(learning("\n".join([header, *others]))).statements()
        assert statements == list(base)
    assert len(bases) == 2


def test_held_out_rows_play_no_part_in_the_choice(learning):
    rows = birds(lambda colour, mass, tame: tame).splitlines()
    misleading = birds(lambda colour, mass, tame: colour == "red", 900).splitlines()[1:]
    (offer,) = learning("\n".join(rows + misleading), held_out=range(300, 1200)).offers(1)
    assert "tame(?x)" in str(offer.premises[0])


def test_an_existing_rule_is_narrowed_and_its_base_gets_no_inputs(learning):
    rows = birds(lambda colour, mass, tame: tame and colour != "red")
    base = "tame(?b) -> answer(?b) 0 of 0\nnot tame(?b) -> answer(?b) 0 of 0\n"
    document = learnt(learning(rows, base), base)
    assert "tame(?b) & colour(?b, " in document.text
    assert "0 of 0" not in document.text
    assert "input" not in document.text
    assert not is_learnt(document, learning(rows).target)


@pytest.mark.parametrize("answer", [lambda colour, mass, tame: mass, lambda *_: "same"])
def test_a_target_needs_a_few_values(learning, answer):
    with pytest.raises(KBError, match="a target needs 2 to 60 values"):
        learning(birds(answer))


def test_a_new_goal_lists_the_values_that_only_the_base_has(learning):
    rows = birds(lambda colour, mass, tame: "pet" if tame else "wild")
    base = "colour(?b, red) -> answer(?b, feral) [0.1, 0.2]\n"
    document = learnt(learning(rows, base), base)
    assert "goal answer(?b, {pet, wild, feral})" in document.text
    assert "base answer(?b, wild)" in document.text
    assert document.errors() == []


def test_learning_can_be_cancelled(learning):
    def cancel(*_):
        raise Cancelled

    with pytest.raises(Cancelled):
        learning(birds(lambda colour, mass, tame: tame)).classes(progress=cancel)


def test_the_sums_of_every_split_are_those_of_its_rows(read):
    chance = random.Random(6)
    choices = [["a", "b", "c", "?"], [1, 2, 3, "?"], [*range(200), "x", "?"], [0, 1], [2, "more"]]
    rows = [",".join(str(chance.choice(each)) for each in choices) for _ in range(300)]
    splits = Splits(read("\n".join(["p,q,r,s,t", *rows])).columns, range(300), negations=True)
    within, figures = np.arange(300) % 3 > 0, np.arange(300.0)[:, None]

    def passes(cell, operator, value):
        if operator in ("=", "!="):
            return cell is not None and (cell == value) == (operator == "=")
        return isinstance(cell, int) and (cell <= value) == (operator == "<=")

    for number, (total,) in enumerate(splits.sums(within, figures)):
        column, *test = splits[number]
        expected = [passes(cell, *test) for cell in column.cells]
        assert splits.rows(number).tolist() == expected
        assert total == sum(row for row in range(300) if expected[row] and within[row])
    assert {each.operator for each in splits} == {"=", "!=", "<=", ">"}


def test_python_learns_a_base_and_then_goes_on_from_it(tmp_path):
    path = tmp_path / "birds.csv"
    path.write_text(birds(lambda colour, mass, tame: mass < 10) + "\nb0,red,20,True,False")
    with pytest.warns(UserWarning, match="birds.csv:302:1: warning: an earlier row"):
        kb = kbedit.learn(path, "answer", classes=1, id_column="label")
    heads = [line.partition("-> ")[2] for line in kb.text.splitlines() if "->" in line]
    assert sorted(heads) == ["answer(?x) 0 of 87", "answer(?x) 214 of 214"]  # a class and its rest
    kb.learn(path, "answer")
    kb.tell(["mass(Emu, 30)", "mass(Wren, 0.01)"])
    assert kb.belief("answer(Emu)").high < 0.1 < 0.9 < kb.belief("answer(Wren)").low


def test_python_spells_the_reading_options_as_the_command_does(tmp_path):
    path = tmp_path / "doses.csv"
    path.write_text("dose;answer\n" + "1,250;A\n3,750;N\n" * 20 + "1,250;NA\n", "utf-8")
    kb = kbedit.learn(
        path, "answer", decimal="comma", separator="semicolon", missing="NA", keep="dose"
    )
    assert "20 of 40" in kb.text
    kb.tell("dose(Ann, 3.75)")
    assert kb.belief("answer(Ann, N)").low > 0.5
    again = kbedit.learn(path, "answer", decimal=",", separator=";", missing=["NA"], keep=["dose"])
    assert again.text in kb.text


@pytest.mark.parametrize("option", [{"decimal": "x"}, {"separator": "::"}, {"kinds": {"a": "x"}}])
def test_python_refuses_a_reading_option_that_it_does_not_know(tmp_path, option):
    path = tmp_path / "t.csv"
    path.write_text("a,answer\n1,yes\n2,no\n", "utf-8")
    with pytest.raises(kbedit.KBError, match="is one of"):
        kbedit.learn(path, "answer", **option)


def test_dates_are_cut_as_numbers_are(learning):
    days = [datetime.date(2025, 10, 3) + datetime.timedelta(5 * n) for n in range(60)]
    rows = "\n".join(["seen,answer", *(f"{day:%d/%m/%Y},{day.year > 2025}" for day in days)])
    text = learnt(learning(rows)).text
    assert "input seen(?x, date)" in text
    assert '?seen <= "2025-12-31" -> answer(?x) 0 of 18' in text
    rates = [str(each) for each in learning(rows).from_cause().statements]
    assert 'not answer(?x) -> seen_band(?x, "before 2025-12-02") 12 of 18' in rates


def test_a_base_learnt_from_lists_reads_them_again_in_any_order(learning, read):
    signs = {
        "cold": ["cough", "sneeze"],
        "flu": ["cough", "fever", "ache"],
        "pox": ["fever", "rash"],
    }

    def table(order):
        rows = [
            ",".join([*order(own), *[""] * (3 - len(own)), name]) for name, own in signs.items()
        ]
        return "\n".join(["Sign_1,Sign_2,Sign_3,answer", *rows * 10])

    text = learnt(learning(table(list))).text
    new = read(table(reversed), text)
    (score,) = score_base(Document(text).statements(), new, new.columns[-1], folds=1)
    assert score.guessed_right == 30


def test_a_long_table_leaves_no_rest_of_a_learnt_class_to_subtraction(learning):
    chance = random.Random(2)

    def answer(colour, mass, tame):
        return chance.random() < (0.03 if colour == "red" and tame else 0.97 if mass < 10 else 0.5)

    own = learning(birds(answer, LONG_TABLE)).screened()
    draft = own.whole_draft()
    classes = draft._replace(rests=()).statements
    lacking = lacking_rests(classes, own.table, classes[len(draft.declarations) :], quietly)
    assert lacking
    assert list(draft.rests) == [each.tally.counted_rule() for each in lacking]


def test_the_rules_for_one_of_two_values_all_name_the_same_one(learning):
    """Otherwise the reasoner could not subtract their counts to find the rests."""
    rows = birds(lambda colour, mass, tame: "pet" if tame and mass < 10 else "wild")
    assert "answer(?x, wild)" not in learnt(learning(rows)).text
