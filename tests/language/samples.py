"""Text and random statements for the tests of the language."""

import datetime

from kbedit.belief.ranges import TAGS, Range
from kbedit.language.syntax import model_statements as model
from kbedit.language.syntax import statements as st
from kbedit.language.syntax.declarations import PURPOSES, Choices, Dates, Declaration, Numbers
from kbedit.language.syntax.scores import Criterion, Score
from kbedit.language.syntax.terms import (
    FUNCTIONS,
    HAS_VALUE,
    Arithmetic,
    AtLeast,
    Atom,
    Call,
    Comparison,
    Form,
    Literal,
    Membership,
    ScoreTest,
    ScoreTotal,
    Variable,
)

EVERYTHING = """\
# Birds, and one that does not fly.
set g = 0.05
set tag = poss-not

bird(Tweety)
ostrich(Tweety) [0.6, 1]  # perhaps
not swims(Tweety).
age("Tweety", 3) 3 of 4
#off: bird(Sam)
birds_fly: bird(?x) -> flies(?x) unless injured(?x) [0.9, 0.98]
ostriches: ostrich(?x) &
    # a note inside
    age(?x, ?n) & ?n / 2 > 1 -> flies(?x) 0 of 20
ostriches overrides birds_fly
bird(?x) -> small(?x) | large(?x) [90%]
small(?x) & large(?x) -> false
bird(?y) -> light(?y) from birds_fly(?y)
trial birds_fly success "robin, north field" on 2026-03-01
expect swims(Tweety) [0, 0]
expect t flies(Tweety) > 0.5
variable sky in {sunny,
    rain}
variable wind
P(wind) { 0.3 0.7 }
P(sky | wind) {
  true:  0.4 0.6  # gusts

  false: 0.9 0.1
}
observe sky = rain
expect P(wind | sky != sunny) = 0.72
term size(?x, {small, large,
    ...}) "Size"
base flies(?x) 1 of 9
score fit(?x) "Fitness" {
  1: flies(?x) | swims(?x)

  -0.5: age(?x, ?n) & ?n > 9  # old
  2: size(?x, ?s) & ?s in {small,
      large}
}
at least 2 of (
    fit(?x) >= 1,
    age(?x, ?n) & ?m = ?n * 12 & ?m < 30
) -> young(?x)
fit(?x) = ?t & max(?t, 1) ^ 2 not in {
    1, 4} &
    size(?x, ?s) -> odd(?x)
case Robin {
  bird(Robin)
#off:  injured(Robin)
  expect best size(Robin, small)
}
"""

NAMES = [
    *("a", "Tweety", "麻雀", "पक्षी", "น้ำ", "3rd", "1e", "2", "1e3", "P", "t", "from", "on", "in"),
    *("input", "base", "score", "case", "include", "best", "at", "least", "to", "number", "date"),
    *("whole", "max", "exp", "round", "years"),
    *("not", "AND", "true", "contradiction", "", " ", "a b", 'say "x"', "\\", "a\nb", "a\rb", "#"),
    *("“q”", "?x", "a-b", "→", "\u2028", "\xa0", "2026-03-01", "😀", "_", "{", "#off:", "²", "ª"),
]
NUMBERS = [0, 1, -3, 2.5, -1e-07, 10**30]
OPERATORS = ["=", "!=", "<", "<=", ">", ">="]
VARIABLES = [Variable("x"), Variable("y"), Variable("鳥"), Variable("1"), Variable("not")]


def some(rng, make, least, most):
    return tuple(make() for _ in range(rng.randint(least, most)))


def atom(rng, variables=()):
    if rng.random() < 0.1:
        return Atom(HAS_VALUE, (rng.choice(NAMES), rng.choice(NAMES + NUMBERS)))
    terms = [*NAMES, *NUMBERS, *variables * 8]
    return Atom(rng.choice(NAMES), some(rng, lambda: rng.choice(terms), 0, 3))


def literal(rng, variables=(), forms=(Form.TRUE, Form.FALSE)):
    return Literal(atom(rng, variables), rng.choice(forms))


def expression(rng, depth=2):
    if depth and rng.random() < 0.5:
        return Arithmetic(
            rng.choice("+-*/^"), expression(rng, depth - 1), expression(rng, depth - 1)
        )
    if depth and rng.random() < 0.3:
        name, counts = rng.choice(sorted(FUNCTIONS.items()))
        return Call(name, some(rng, lambda: expression(rng, depth - 1), counts[0], counts[:2][-1]))
    return rng.choice([*NUMBERS, *VARIABLES, "a", "not", "max", "in"])


def condition(rng, depth=2):
    if rng.random() < 0.05:
        element = rng.choice([*VARIABLES, Arithmetic("*", expression(rng), VARIABLES[0])])
        return Membership(element, tuple(rng.sample(NAMES + NUMBERS, 2)), rng.random() < 0.5)
    if rng.random() < 0.05:
        return ScoreTotal(
            Atom(rng.choice(NAMES), some(rng, lambda: VARIABLES[0], 0, 2)), VARIABLES[1]
        )
    if depth and rng.random() < 0.15:
        options = some(rng, lambda: some(rng, lambda: condition(rng, depth - 1), 1, 2), 1, 3)
        return AtLeast(rng.randint(1, len(options)), options)
    if rng.random() < 0.1:
        head = Atom(rng.choice(NAMES), tuple(rng.sample(VARIABLES, rng.randint(0, 2))))
        return ScoreTest(head, rng.choice(["=", "<", ">="]), rng.choice(NUMBERS))
    if rng.random() < 0.3:
        comparison = Comparison(rng.choice(OPERATORS), expression(rng), expression(rng))
        if comparison.variables():
            return comparison
    return literal(rng, VARIABLES, list(Form))


def probability_range(rng):
    return Range(*sorted(rng.choice([0.0, 1.0, 1e-9, rng.random()]) for _ in range(2)))


def strength(rng):
    counts = st.Counts(*sorted(rng.choices([0, 1, 20, 10**9], k=2)))
    return st.Strength(rng.choice([None, probability_range(rng)]), rng.choice([None, counts]))


def rule(rng):
    def parent():
        return Literal(Atom(rng.choice(NAMES), (VARIABLES[0], 2)), rng.choice(list(Form)[:2]))

    derivations = some(rng, lambda: some(rng, parent, 1, 2), 1, 2) if rng.random() < 0.2 else ()
    return st.Rule(
        (*some(rng, lambda: condition(rng), 0, 2), Literal(Atom("binds", tuple(VARIABLES)))),
        some(rng, lambda: literal(rng, VARIABLES), 0, 2),
        some(rng, lambda: some(rng, lambda: condition(rng), 1, 2), 0, 2),
        st.CERTAIN if derivations else strength(rng),
        rng.choice([None, *NAMES]),
        derivations,
    )


def formula(rng, depth=3):
    if depth and rng.random() < 0.6:
        operands = some(rng, lambda: formula(rng, depth - 1), 2, 3)
        return rng.choice([model.And(operands), model.Or(operands), model.Not(operands[0])])
    return rng.choice([Atom(rng.choice(NAMES)), Atom(HAS_VALUE, ("sky", rng.choice(NAMES)))])


def table(rng):
    def row():
        return some(rng, lambda: rng.choice(NAMES + NUMBERS), 1, 2), some(rng, rng.random, 1, 3)

    rows = some(rng, row, 1, 3) if rng.random() < 0.8 else (((), (0.5, 0.5)),)
    return model.Table(
        tuple(rng.sample(NAMES, 2)), some(rng, lambda: rng.choice(NAMES), 0, 2), rows
    )


def declaration(rng):
    values = Choices(tuple(rng.sample(NAMES + NUMBERS, 2)), rng.random() < 0.5)
    limits = Numbers(tuple(sorted(rng.choices(NUMBERS, k=2))))
    domain = rng.choice([None, values, Choices((), True), limits, Numbers(), Dates()])
    subjects = tuple(rng.sample(VARIABLES, rng.randint(0, 2)))
    text = rng.choice([None, *NAMES])
    return Declaration(rng.choice(PURPOSES), rng.choice(NAMES), subjects, domain, text)


def score(rng):
    criteria = some(rng, lambda: Criterion(rng.choice(NUMBERS), rule(rng).premises), 1, 3)
    return Score(Atom(rng.choice(NAMES), tuple(VARIABLES)), criteria, rng.choice([None, *NAMES]))


def case(rng):
    def part():
        fact = st.Fact(atom(rng), rng.random() < 0.5, strength(rng))
        best = st.ExpectBest(Atom(rng.choice(NAMES), (rng.choice(NAMES),)))
        return rng.choice([fact, best, st.ExpectRange(literal(rng), probability_range(rng))])

    return st.Case(rng.choice(NAMES), some(rng, part, 0, 3))


def statement(rng):
    name, operator = rng.choice(NAMES), rng.choice(OPERATORS)
    date = rng.choice([None, datetime.date(2026, 3, 1)])
    query = model.Query(formula(rng), rng.choice([None, formula(rng)]))
    makers = [
        lambda: st.Fact(atom(rng), rng.random() < 0.5, strength(rng), rng.choice([None, name])),
        lambda: rule(rng),
        lambda: rule(rng),
        lambda: table(rng),
        lambda: declaration(rng),
        lambda: score(rng),
        lambda: case(rng),
        lambda: st.Include(rng.choice(["a.kb", 'b/"c" #.kb'])),
        lambda: st.Rule((), (literal(rng, VARIABLES),), (), strength(rng).counted(), name),
        lambda: st.Override(name, rng.choice(NAMES)),
        lambda: st.Trial(name, rng.random() < 0.5, rng.choice([None, *NAMES]), date),
        lambda: st.Setting(*rng.choice([("g", rng.random()), ("tag", rng.choice(list(TAGS)))])),
        lambda: st.ExpectRange(literal(rng), probability_range(rng)),
        lambda: st.ExpectTag(rng.choice(list(TAGS)), literal(rng), operator, rng.random()),
        lambda: st.ExpectContradiction(atom(rng)),
        lambda: model.ExpectProbability(query, operator, rng.random()),
        lambda: model.VariableDeclaration(name, tuple(rng.sample(NAMES + NUMBERS, 3))),
        lambda: model.Observation(Literal(Atom(name), rng.choice([Form.TRUE, Form.FALSE]))),
    ]
    return rng.choice(makers)()


SCRAPS = [
    *("\n", "\n", "\r", "\r\n", " ", "&", " &\n", "->", ",", "{", "}", "(", ")", "[", "]", '"'),
    *("#", "#off: ", "\n#off: ", ":", ":-", "|", "?", "?x", "0", "1", ".", "-", "/", "%", "="),
    *("not ", " unless ", " of ", " from ", "e9", "\\", "\0", "\ufeff", "\u0301", "\ud800", "P("),
    *("case A {\n", "score s {\n", "\n}\n", "\n  ", "...", ";", "(\n", "\n)", "base ", "at least "),
]


def mangled(rng, text, changes):
    for _ in range(changes):
        start = rng.randrange(len(text) + 1)
        source = rng.randrange(len(EVERYTHING))
        new = rng.choice(["", rng.choice(SCRAPS), rng.choice(SCRAPS), EVERYTHING[source:][:30]])
        text = text[:start] + new + text[start + rng.choice([0, 0, 1, 2, 12]) :]
    return text
