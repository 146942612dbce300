import random

import pytest

from kbedit.language.document.document import Document
from kbedit.tables.learning.exceptions import find_exceptions
from kbedit.tables.scoring.scores import score_base
from kbedit.tables.storing import adopt


def birds(flies):
    """200 made-up birds, which fly as `flies(colour, mass, tame)` says."""
    chance = random.Random(2)
    lines = ["label,bird,colour,mass,tame,flies"]
    for n in range(200):
        colour, tame = chance.choice(["red", "grey", "blue", "black"]), chance.random() < 0.5
        mass = round(chance.uniform(1, 8) if chance.random() < 0.85 else chance.uniform(12, 40), 1)
        lines.append(f"b{n},1,{colour},{mass},{tame},{flies(colour, mass, tame)}")
    return "\n".join(lines)


def offers(document, table):
    findings = find_exceptions(list(document.statements()), table, document.settings)
    return [offer for finding in findings for offer in finding.offers]


def adopt_first(document, table):
    for edit in adopt(document, offers(document, table)[:1], document.settings):
        document.apply(edit)


@pytest.mark.parametrize(
    ("flies", "premises"),
    [
        (lambda colour, mass, tame: colour != "grey", {"colour(?x, grey)"}),
        (lambda colour, mass, tame: mass < 10, {"mass(?x, ?mass)", "?mass > 10"}),
        (lambda colour, mass, tame: tame or colour != "red", {"colour(?x, red)", "not tame(?x)"}),
    ],
)
def test_a_planted_exception_is_the_first_offer(read, flies, premises):
    rows = birds(flies)
    first = offers(Document("bird(?x) -> flies(?x) 0 of 0"), read(rows))[0]
    assert set(map(str, first.rule.premises[1:])) == premises
    assert first.counts == (0, sum(line.endswith("False") for line in rows.splitlines()))


def test_a_rule_that_mostly_fails_is_offered_its_successes(read):
    table = read(birds(lambda colour, mass, tame: colour == "blue"))
    first = offers(Document("bird(?x) -> flies(?x) 0 of 0"), table)[0]
    assert str(first.rule.premises[1]) == "colour(?x, blue)"
    assert first.counts.successes == first.counts.trials


@pytest.mark.parametrize(
    "base",
    [
        "bird(?x) -> flies(?x) 0 of 0",
        "bird(?x) -> flies(?x)\n# the end\n",
        "bird(?x) -> flies(?x) [0.9, 0.98]\r\n",
        "set combine = dempster\nbird(?x) -> flies(?x) 0 of 0\n",
    ],
)
def test_adopting_until_nothing_is_offered_gets_every_row_right(read, base):
    table = read(birds(lambda colour, mass, tame: colour != "grey" and mass < 10))
    document = Document(base)
    for _ in range(2):
        adopt_first(document, table)
    assert (offers(document, table), document.errors()) == ([], [])
    (score,) = score_base(list(document.statements()), table, table.column("flies"))
    assert score.share("right") == 1


def test_an_offer_goes_under_its_parent_and_keeps_its_exceptions(read):
    table = read("a,b,sick,t\n" + "1,0,0,1\n" * 20 + "1,1,0,0\n" * 6 + "1,1,1,1\n")
    document = Document("r: a(?x) -> t(?x) unless sick(?x) 90 of 99 # mine\n# last\n")
    adopt_first(document, table)
    assert document.text == (
        "r: a(?x) -> t(?x) unless sick(?x) 90 of 99 # mine\n"
        "a(?x) & b(?x) -> t(?x) unless sick(?x) 0 of 6\n"
        "# last\n"
    )
