"""Law 3: an absent sign counts. The truth is counted on a made-up table, row by row."""

from random import Random
from statistics import NormalDist

import pytest

from kbedit.language.syntax.terms import Literal
from kbedit.reasoning.reasoner import Reasoner
from tests.oracle.checks import atom, parse
from tests.oracle.claims import wilson

Z_SQUARED = NormalDist().inv_cdf(0.975) ** 2
DECLARATIONS = """
term chest(?p, {clear, dull, wheeze, crackles})
term pulse(?p, 20 to 250)
term weight(?p, number)
term height(?p, number)
score signs(?p) {
  1: pus(?p)
  2: ache(?p)
}
ostrich(?p) -> bird(?p)
"""
BMI = "weight(?p, ?w) & height(?p, ?h) & ?b = ?w / (?h * ?h) & ?b > 30"
# Each sign has the premises of its written classes, and the rows that each takes in.
SIGNS = {
    "atom": {"fever(?p)": lambda row: row["fever"]},
    "negation": {"not fever(?p)": lambda row: not row["fever"]},
    "context": {
        "fever(?p)": lambda row: row["fever"],
        "pus(?p) & fever(?p)": lambda row: row["fever"] and row["pus"],
    },
    "choice": {
        "chest(?p, wheeze)": lambda row: row["chest"] == "wheeze",
        "chest(?p, crackles)": lambda row: row["chest"] == "crackles",
    },
    "either": {"chest(?p, dull) | chest(?p, clear)": lambda row: row["chest"] in ("dull", "clear")},
    "list": {
        "chest(?p, ?c) & ?c in {dull, wheeze}": lambda row: row["chest"] in ("dull", "wheeze")
    },
    "ladder": {
        "pulse(?p, ?r) & ?r > 100": lambda row: row["pulse"] > 100,
        "pulse(?p, ?x) & 130 <= ?x": lambda row: row["pulse"] >= 130,
    },
    "band": {"pulse(?p, ?r) & ?r >= 60 & ?r <= 100": lambda row: 60 <= row["pulse"] <= 100},
    "formula": {BMI: lambda row: row["weight"] > 120},
    "score": {
        "signs(?p) >= 1": lambda row: row["pus"] or row["ache"],
        "signs(?p) = 2": lambda row: row["ache"] and not row["pus"],
    },
    "any sign": {"fever(?p) | pus(?p)": lambda row: row["fever"] or row["pus"]},
    "both signs": {"fever(?p) & not pus(?p)": lambda row: row["fever"] and not row["pus"]},
    "two of three": {
        "at least 2 of (fever(?p), pus(?p), ache(?p))": lambda row: (
            row["fever"] + row["pus"] + row["ache"] >= 2
        )
    },
    "any reading": {
        "pulse(?p, ?r) & ?r > 110 | weight(?p, ?r) & ?r > 120": lambda row: (
            row["pulse"] > 110 or row["weight"] > 120
        )
    },
    "both within a class": {
        "ache(?p)": lambda row: row["ache"],
        "ache(?p) & chest(?p, dull) & pulse(?p, ?r) & ?r > 60": lambda row: (
            row["ache"] and row["chest"] == "dull" and row["pulse"] > 60
        ),
    },
    "kinds": {"bird(?p)": lambda row: row["bird"], "ostrich(?p)": lambda row: row["ostrich"]},
}
ATOMS = ("fever", "pus", "ache", "bird", "ostrich")


def table(random, values):
    rows = []
    for _ in range(3000):
        row = {name: random.random() < 0.45 for name in ATOMS}
        row["bird"] |= row["ostrich"]
        row["chest"] = random.choice(["clear", "dull", "wheeze", "crackles"])
        row["pulse"] = random.choice([50, 60, 100, 110, 130, 150])
        row["weight"], row["height"] = random.choice([80, 120, 140]), 2
        risk = (
            sum(row[name] for name in ATOMS[:3]) * 1.5 + len(row["chest"]) / 2 + row["pulse"] / 40
        )
        risk = (risk + row["weight"] / 30 - 6.5) / 10
        row["dx"] = values[0] if random.random() < risk else random.choice(values[1:])
        rows.append(row)
    return rows


def heads(values):
    return {v: f"dx(?p, {v})" for v in values} if len(values) > 2 else {values[0]: "dx(?p)"}


def counted(premises, rows, values):
    start = f"{premises} ->" if premises else "base"
    return [
        f"{start} {head} {sum(row['dx'] == value for row in rows)} of {len(rows)}"
        for value, head in heads(values).items()
    ]


def declared(values):
    return DECLARATIONS + "term dx(?p, {flu, cold, other})\n" * (len(values) > 2)


def facts(row):
    atoms = [f"{'not ' * (not row[name])}{name}(Al)" for name in ATOMS]
    return atoms + [f"{name}(Al, {row[name]})" for name in ("chest", "pulse", "weight", "height")]


def both_chainers(reasoner, goal):
    belief = reasoner.belief(atom(goal))
    assert reasoner.ask(Literal(atom(goal)))[0].belief == pytest.approx(belief)
    return belief.range


def interval(rows):
    return wilson(sum(row["dx"] == "flu" for row in rows), len(rows), Z_SQUARED)


@pytest.mark.parametrize("values", [("flu", "no"), ("flu", "cold", "other")], ids=len)
@pytest.mark.parametrize("sign", SIGNS)
@pytest.mark.sweep
def test_a_rest_spans_its_own_rows_and_those_of_its_parent(sign, values):
    random, classes = Random(sign), SIGNS[sign]
    rows = table(random, values)
    lines = counted("", rows, values)
    for premises, test in classes.items():
        lines += counted(premises, list(filter(test, rows)), values)
    reasoner = Reasoner(parse(declared(values) + "\n".join(lines)))
    rests = 0
    for row in random.sample(rows, 25):
        met = [test for test in classes.values() if test(row)]
        parent = [other for other in rows if all(test(other) for test in met)]
        own = [o for o in parent if all(test(o) == test(row) for test in classes.values())]
        ends = [*interval(own), *interval(parent)]
        rests += len(own) < len(parent)
        reasoner.open_case(parse(facts(row)))
        found = both_chainers(reasoner, heads(values)["flu"].replace("?p", "Al"))
        if len(own) < len(parent):
            assert found == pytest.approx((min(ends), max(ends))), row
    assert rests


@pytest.mark.parametrize("values", [("flu", "no"), ("flu", "cold", "other")], ids=len)
@pytest.mark.parametrize("seed", range(3))
def test_rests_of_one_table_act_as_if_they_were_written_out(seed, values):
    random = Random(seed)
    rows, lines, rests = table(random, values), [], []
    lines += counted("", rows, values)
    for name in ("fever", "pus", "ache"):
        present = [row for row in rows if row[name]]
        lines += [f"base {name}(?p) {len(present)} of {len(rows)}"]
        lines += counted(f"{name}(?p)", present, values)
        rests += counted(f"not {name}(?p)", [row for row in rows if not row[name]], values)
    lines += ["damp(?p) -> not pus(?p)", "damp(?p) -> not ache(?p)"]
    own, written = (
        Reasoner(parse(declared(values) + "\n".join(t))) for t in (lines, lines + rests)
    )
    goal = heads(values)["flu"].replace("?p", "Al")
    for _ in range(12):
        forms = ["{}(Al)", "not {}(Al)", "not {}(Al)", "not {}(Al) [0.6, 1]", "{}(Al) [0.2, 0.5]"]
        case = [random.choice(forms).format(name) for name in ("fever", "pus")]
        case += random.choice([["damp(Al) [0.7, 1]"], ["not ache(Al)"], []])
        for reasoner in own, written:
            reasoner.open_case(parse(case))
        expected = tuple(written.belief(atom(goal)).range)
        assert both_chainers(own, goal) == pytest.approx(expected), case


@pytest.mark.parametrize("seed", range(20))
def test_precise_figures_give_the_rest_by_total_probability(seed):
    random = Random(seed)
    share, present, absent = (random.randint(1, 99) / 100 for _ in range(3))
    overall = round(share * present + (1 - share) * absent, 6)
    text = f"base a(?p) [{share}]\nbase b(?p) [{overall}]\na(?p) -> b(?p) [{present}]\nnot a(Al)"
    assert both_chainers(Reasoner(parse(text)), "b(Al)") == pytest.approx((absent, absent))


@pytest.mark.parametrize(
    ("rules", "goal"),
    [
        ("base b(?p) [0.25]\na(?p) -> b(?p)", "b(Al)"),
        ("base not b(?p) [0.25]\na(?p) -> not b(?p)", "b(Al)"),
        ("term b(?p, {X, Y, Z})\nbase b(?p, X) [0.25]\na(?p) -> b(?p, X)", "b(Al, X)"),
    ],
)
def test_a_certain_rule_accounts_for_its_share_of_the_base_rate(rules, goal):
    reasoner = Reasoner(parse(f"{rules}\nbase a(?p) [0.2]\nnot a(Al)"))
    chance = 750 / 800 if "not" in rules else 50 / 800
    assert both_chainers(reasoner, goal) == pytest.approx((chance, chance))


@pytest.mark.parametrize("seed", range(5))
def test_classes_that_each_count_their_own_value_leave_a_rest_that_holds_the_truth(seed):
    random, likely = Random(seed), {"wheeze": "flu", "dull": "cold"}
    chests = random.choices(["wheeze", "dull", "clear"], k=2000)
    weights = {"wheeze": (16, 2, 1), "dull": (1, 16, 2), "clear": (1, 2, 16)}
    values = "flu", "cold", "other"
    rows = [{"chest": c, "dx": random.choices(values, weights[c])[0]} for c in chests]
    lines = [declared(values), *counted("", rows, values), "chest(Al, clear)"]
    for chest, value in likely.items():
        own = [row for row in rows if row["chest"] == chest]
        lines.append(counted(f"chest(?p, {chest})", own, values)[values.index(value)])
    reasoner = Reasoner(parse("\n".join(lines)))
    clear = [row["dx"] for row in rows if row["chest"] == "clear"]
    for value in values:
        low, high = both_chainers(reasoner, f"dx(Al, {value})")
        assert low <= clear.count(value) / len(clear) <= high, value
    assert not reasoner.hints()


def test_a_class_that_counts_the_other_of_two_values_leaves_the_same_rest():
    text = (
        "goal dx(?p, {A, B})\nbase dx(?p, A) 250 of 1000\nnot f(Al)\nf(?p) -> dx(?p, B) 100 of 300"
    )
    low, high = both_chainers(Reasoner(parse(text)), "dx(Al, A)")
    z_squared = NormalDist().inv_cdf(0.975) ** 2
    own, parent = wilson(50, 700, z_squared), wilson(250, 1000, z_squared)
    assert (low, high) == pytest.approx((own[0], parent[1]))


@pytest.mark.parametrize("seed", range(5))
def test_bands_that_overlap_leave_a_rest_that_holds_the_truth(seed):
    random, values = Random(seed), ("flu", "no")
    pulses = random.choices(range(50, 150), k=2000)
    rows = [{"pulse": p, "dx": values[random.random() > (p - 45) / 120]} for p in pulses]
    lines = [declared(values), *counted("", rows, values), "pulse(Al, 60)"]
    for low, high in (100, 130), (120, 150):
        own = [row for row in rows if low <= row["pulse"] < high]
        lines += counted(f"pulse(?p, ?r) & ?r >= {low} & ?r < {high}", own, values)
    reasoner = Reasoner(parse("\n".join(lines)))
    slow = [row["dx"] == "flu" for row in rows if row["pulse"] < 100]
    low, high = both_chainers(reasoner, "dx(Al)")
    assert low <= sum(slow) / len(slow) <= high < 0.6
    assert not reasoner.hints()


def test_three_separate_studies_give_a_range_that_usually_holds_the_truth():
    random, held, widths = Random(1), 0, 0
    for _ in range(200):
        share, present, absent = (random.uniform(0.1, 0.7) for _ in range(3))
        chances = share, share * present + (1 - share) * absent, present
        a, b, c = (sum(random.random() < p for _ in range(600)) for p in chances)
        text = f"base a {a} of 600\nbase b {b} of 600\na -> b {c} of 600\nnot a"
        low, high = Reasoner(parse(text)).belief(atom("b")).range
        held, widths = held + (low <= absent <= high), widths + high - low
    assert held >= 180
    assert widths / 200 < 0.2


FEVER = "usual: base flu(?p) 250 of 1000\nhot: fever(?p) -> flu(?p) 200 of 303\nnot fever(Al)\n"


def flu(text):
    return both_chainers(Reasoner(parse(text)), "flu(Al)")


def test_a_trial_moves_the_rest_and_an_edit_removes_it():
    reasoner = Reasoner(parse(FEVER))
    reasoner.update([], parse(["trial hot success"] * 10))
    low, high = wilson(40, 687, Z_SQUARED)[0], wilson(250, 1000, Z_SQUARED)[1]
    assert reasoner.belief(atom("flu(Al)")).range == pytest.approx((low, high))
    assert [rest.range for rest in reasoner.rests(atom("flu(?x)"))] == [pytest.approx((low, high))]
    reasoner.update([], parse("not fever(?p) -> flu(?p) 5 of 100"))
    assert reasoner.belief(atom("flu(Al)")).range == pytest.approx(wilson(5, 100, Z_SQUARED))
    assert not reasoner.rests(atom("flu(?x)"))


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("not fever(?p) -> not flu(?p) [0.9, 1]", (0, 0.1)),
        ("not fever(?p) -> flu(?p) unless old(?p) [0.1, 0.2]", (0.1, 0.2)),
        ("jab: jabbed(?p) -> flu(?p) [0.01, 0.02]\njab overrides usual\njabbed(Al)", (0.01, 0.02)),
        ("usual overrides hot", wilson(250, 1000, Z_SQUARED)),
        ("set combine = dempster", wilson(250, 1000, Z_SQUARED)),
    ],
)
def test_a_rest_gives_way_to_what_is_written(line, expected):
    assert flu(FEVER + line) == pytest.approx(expected)


@pytest.mark.parametrize("strength", ["[0.6, 0.7]", "0 of 0", "1500 of 2000"])
def test_with_nothing_to_subtract_the_general_rate_stands(strength):
    text = FEVER.replace("200 of 303", strength)
    assert flu(text) == pytest.approx(wilson(250, 1000, Z_SQUARED))


def test_one_who_is_no_bird_is_not_counted_again_as_no_ostrich():
    text = """
        base flu(?p) 200 of 1000
        bird(?p) -> flu(?p) 150 of 200
        ostrich(?p) -> flu(?p) 50 of 50
        ostrich(?p) -> bird(?p)
        not ostrich(Al)
    """
    high = wilson(200, 1000, Z_SQUARED)[1]
    assert flu(text) == pytest.approx((wilson(150, 950, Z_SQUARED)[0], high))
    assert flu(text + "not bird(Al)") == pytest.approx((wilson(50, 800, Z_SQUARED)[0], high))


def test_a_subclass_of_a_rest_is_taken_out_of_it():
    text = FEVER + "not fever(?p) & cough(?p) -> flu(?p) 48 of 100\n"
    high = wilson(250, 1000, Z_SQUARED)[1]
    assert flu(text) == pytest.approx((wilson(50, 697, Z_SQUARED)[0], high))
    assert flu(text + "not cough(Al)") == pytest.approx((wilson(2, 597, Z_SQUARED)[0], high))


def test_the_subtracted_line_is_offered_only_where_a_rest_is_in_use():
    assert not Reasoner(parse(FEVER.replace("not fever", "fever"))).hints()
    assert not Reasoner(parse(FEVER.replace("200 of 303", "290 of 303"))).hints()
    reasoner = Reasoner(parse(FEVER))
    [hint] = reasoner.hints()
    assert not reasoner.problems()
    assert hint.fixes[0].replacement.splitlines() == [
        "hot: fever(?p) -> flu(?p) 200 of 303",
        "not fever(?p) -> flu(?p) 50 of 697",
    ]


# Classes that nobody without a fever is in, with their exceptions, and how that absence is stated.
PARTS = {
    "shared": (
        {
            ("fever(?p) & pus(?p)", ""): lambda row: row["pus"],
            ("fever(?p) & ache(?p)", ""): lambda row: row["ache"],
        },
        "not fever(Al)",
    ),
    "unless": ({("fever(?p)", "unless pus(?p)"): lambda row: not row["pus"]}, "not fever(Al)"),
    "undeclared": ({("temp(?p, ?t) & ?t > 38", ""): lambda row: True}, "temp(Al, 37)"),
}


@pytest.mark.parametrize("kind", PARTS)
@pytest.mark.parametrize("seed", range(3))
def test_the_absence_of_a_part_of_a_class_reaches_the_rate_of_the_others(kind, seed):
    (classes, absent), values = PARTS[kind], ("flu", "no")
    rows = table(Random(seed), values)
    lines, others = counted("", rows, values), rows
    for (premises, exception), test in classes.items():
        members = [row for row in rows if row["fever"] and test(row)]
        [line] = counted(premises, members, values)
        lines.append(line.replace("dx(?p)", f"dx(?p) {exception}"))
        others = [row for row in others if not (row["fever"] and test(row))]
    low, high = both_chainers(Reasoner(parse([*lines, absent])), "dx(Al)")
    assert low - 1e-9 <= interval(others)[0] < interval(rows)[0]
    assert interval(rows)[1] - 1e-9 <= high < interval(rows)[1] + 0.03


# Some classes with their exceptions and members, and the case of one who is in none of them.
OUTSIDERS = {
    "shared test": (
        {
            ("f & g", ""): lambda row: row["fever"] and row["pus"],
            ("f & h", ""): lambda row: row["fever"] and row["ache"],
        },
        ["not f"],
    ),
    "answer that another class accepts": (
        {
            ("f & g", ""): lambda row: row["fever"] and row["pus"],
            ("not f & k", ""): lambda row: not row["fever"] and row["ostrich"] and row["ache"],
        },
        ["not f", "g", "not k"],
    ),
    "exception": (
        {("f", "unless u"): lambda row: row["fever"] and not row["ostrich"]},
        ["f", "u"],
    ),
}


@pytest.mark.parametrize("values", [("flu", "no"), ("flu", "cold", "other")], ids=len)
@pytest.mark.parametrize("kind", OUTSIDERS)
def test_one_who_is_in_no_class_gets_the_rate_of_such_rows(kind, values):
    (classes, case), rows = OUTSIDERS[kind], table(Random(kind), values)
    for row in rows:
        row["dx"] = "flu" if row["fever"] and row["pulse"] > 60 else row["dx"]
    lines = [declared(values), *counted("", rows, values), *(f"{each}(Al)" for each in case)]
    for (premises, exception), test in classes.items():
        premises = premises.replace(" &", "(?p) &") + "(?p)"
        for line in counted(premises, list(filter(test, rows)), values):
            rule, *counts = line.rsplit(" ", 3)
            lines.append(" ".join([rule, exception and f"{exception}(?p)", *counts]))
    others = [row["dx"] == "flu" for row in rows if not any(t(row) for t in classes.values())]
    goal = heads(values)["flu"].replace("?p", "Al")
    low, high = both_chainers(Reasoner(parse("\n".join(lines))), goal)
    assert low <= sum(others) / len(others) < interval(rows)[0] - 0.04
    assert high < interval(rows)[1] + 0.05


def test_a_class_that_counts_only_a_rival_value_bounds_the_rest():
    text = "goal dx({A, B, C})\nbase dx(A) 250 of 1000\nf -> dx(B) 280 of 300\nnot f"
    low, high = both_chainers(Reasoner(parse(text)), "dx(A)")
    parent, most = wilson(250, 1000, Z_SQUARED), wilson(250, 700, Z_SQUARED)
    assert (low, high) == pytest.approx((parent[0], most[1]))


def test_an_exception_that_reads_the_conclusion_has_no_rest():
    text = "base d 250 of 1000\nf -> d unless e 200 of 300\nd -> e"
    rests = Reasoner(parse(text)).rests(atom("d"))
    assert [str(each.rule.premises[0]) for each in rests] == ["not f"]


@pytest.mark.parametrize(
    ("lines", "same"),
    [
        (["not f", "not g", "not h"], ["not f"]),  # the same classes are not taken out twice
        (["temp(37)", "temp(39)"], ["temp(39)"]),  # one reading that passes is enough
    ],
)
def test_a_rest_holds_only_of_those_whom_nothing_else_accounts_for(lines, same):
    base = ["base d 250 of 1000", "f & g -> d 100 of 120", "f & h -> d 90 of 110"]
    base.append("temp(?t) & ?t > 38 -> d 200 of 303")
    first, second = (both_chainers(Reasoner(parse(base + each)), "d") for each in (lines, same))
    assert first == pytest.approx(second)
