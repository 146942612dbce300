from pathlib import Path
from random import Random

import pytest
from problog import get_evaluatable
from problog.engine import UnknownClause
from problog.program import PrologString

import kbedit
from kbedit.formats.problog.program import problog_to_kb

BURGLARY = (Path(__file__).parent / "burglary.pl").read_text()
PATHS = (
    "0.6::e(1,2). 0.1::e(1,3). 0.4::e(2,4). 0.3::e(3,2). 0.8::e(4,3). "
    "path(X,Y) :- e(X,Y). path(X,Y) :- e(X,Z), Y \\= Z, path(Z,Y). "
)
NUMBERS = "0.3::n(1). 0.4::n(2). 0.5::n(3). "


def assert_agrees_with_problog(program):
    base = kbedit.loads(problog_to_kb(program))
    answers = get_evaluatable().create_from(PrologString(program)).evaluate()
    assert answers
    for query, chance in answers.items():
        if query.is_ground():
            belief = base.belief(str(query).replace("'", '"'))
            assert belief.low == pytest.approx(chance, abs=1e-9), f"{query} in {program}"


@pytest.mark.parametrize(
    "program",
    [
        BURGLARY,
        PATHS + "far(Y) :- e(Y,_), path(1,Y). query(path(1,4)). query(far(_)).",
        NUMBERS + "0.5::m(1). a(X) :- \\+ m(X), n(X). query(a(1)). query(a(2)).",
        "0.5::a. 0.5::a. 0.5::a. query(a).",
        "b. 0.5::a :- b. 0.5::a :- b. query(a).",
        NUMBERS + "0.5::a :- n(X). 0.5::a :- n(Y). query(a).",
        NUMBERS + "0.5::a :- n(_), n(_). query(a).",
        NUMBERS + "m(1). m(4). 0.5::a :- n(X) ; m(X). query(a).",
        NUMBERS + "0.5::a(X) :- n(X), (n(Y), Y > X ; Y = 1). query(a(_)).",
        NUMBERS + "0.5::a :- \\+ n(_). b :- not n(1), not(n(2)). query(a). query(b).",
        NUMBERS + "top(X) :- n(X), \\+ (n(Y), Y > X). query(top(_)).",
        NUMBERS + "a :- \\+ (n(1) ; n(2), n(3)). query(a).",
        NUMBERS + "a(X, Y) :- n(X), n(Y), X \\= Y, \\+ X = 2. query(a(_, _)).",
        NUMBERS + "a(Y) :- X = Y, n(X). b(Y) :- Y = z. query(a(_)). query(b(z)).",
        NUMBERS + "a(X) :- n(X), -X * 2 + 1 =< -3, X / 2 =\\= 1. query(a(_)).",
        NUMBERS + "0.6::c. 0.7::d. 0.3::a :- n(_), (c ; d). query(a).",
        NUMBERS + "0.6::c. 0.3::a(X) :- (c ; n(1)), n(_), n(X), (\\+ n(_) ; c). query(a(_)).",
        NUMBERS + "0.5::a :- n(X), n(Y), X \\= Y. query(a).",
        NUMBERS + "0.5::f(X, Y) :- n(X), n(Y). a :- f(1, 2), f(2, 1). query(a).",
        NUMBERS + "cut(_, _) :- fail. a :- n(X), \\+ cut(X, 1). query(a).",
        ".5::a. n(.25). b :- a, n(X), X < .3. query(b).",
        "1/4::a. 0.5::b :- true. c :- fail. query(b). query(c).",
        "0.5::a. d :- a, 1 < 2, \\+ false. query(d).",
        "0.0::a. 1.0::b. 1e-3::c. query(a). query(b). query(c).",
        "0.5::always. 0.5::b. a :- \\+ b. 0.2::a_body. 0.5::a :- b ; always. query(a).",
        "0.5::e(a,b). 0.6::e(b,a). 0.7::e(b,c). 0.2::e(a,c). p(X,Y) :- e(X,Y). "
        "0.9::p(X,Y) :- e(X,Z), p(Z,Y). query(p(_,_)).",
    ],
)
def test_low_is_problogs_answer(program):
    assert_agrees_with_problog(program)


def random_program(random):
    """Stratified: a predicate may call itself, and negate only earlier ones."""
    lines = [f"0.{random.randint(1, 9)}::p{n}({x})." for n in (0, 1) for x in "aab"]
    lines += ["0.5::e(a, b). 0.4::e(b, a). 0.7::e(b, b)."]
    for level in range(2, 5):
        for _ in range(random.randint(1, 2)):

            def earlier(variables="XY", level=level):
                return f"p{random.randrange(level)}({random.choice(variables)})"

            extras = [f"\\+ {earlier()}", f"({earlier()} ; \\+ {earlier('XYa')})", "X \\= Y"]
            extras.append(earlier("_"))
            body = ["e(X, Y)", earlier(), *random.sample(extras, random.randint(0, 2))]
            lines.append(f"{random.choice(['', '0.6::'])}p{level}(X) :- {', '.join(body)}.")
        if random.random() < 0.4:
            lines.append(f"0.8::p{level}(X) :- e(X, Y), p{level}(Y).")
        lines.append(f"query(p{level}(a)). query(p{level}(b)).")
    return "\n".join(lines)


@pytest.mark.parametrize("seed", range(40))
def test_random_programs_agree_with_problog(seed):
    assert_agrees_with_problog(random_program(Random(seed)))


def test_comments_queries_and_paragraphs_are_kept():
    lines = problog_to_kb(BURGLARY).splitlines()
    assert lines[:4] == ["set combine = dempster", "", "# A made-up alarm.", "burglary [0.1, 1]"]
    assert "asleep_rule: person(?X) -> asleep(?X) [0.5, 1]  # independently for each" in lines
    assert "# Only the old are called on." in lines
    assert lines[-1] == "# query(calls(X))."


def test_datalog_spellings():
    text = problog_to_kb('e("A", b).e(b, b).\nq(X) :- e(X, Y), X != Y.\nq(X)?\n?- q(b).')
    assert kbedit.loads(text).belief("q(A)").low == 1
    assert text.endswith("# q(X)?\n# ?- q(b).\n")


def test_a_comment_cannot_become_a_statement():
    base = kbedit.loads(problog_to_kb("a. /* x\nb\u2028c */\n%off: d"))
    assert [str(entry.statement) for entry in base.document if entry.statement][1:] == ["a"]


@pytest.mark.parametrize(
    ("clause", "cause"),
    [
        ("0.3::a; 0.7::b.", "annotated disjunction"),
        ("0.3::a; 0.7::b :- c.", "annotated disjunction"),
        ("evidence(a, true).", "`evidence`"),
        ("p(f(a)).", "compound term `f/1`"),
        ("p([1, 2 | T]).", "a list"),
        (":- use_module(library(lists)).", "directive `use_module/1`"),
        ("p(X) :- between(1, 3, X).", "built-in `between/3`"),
        ("p(Y) :- n(X), Y is X + 1.", "operator `is`"),
        ("p :- n(X), X mod 2 =:= 0.", "`mod`"),
        ("p :- n(X), X > pi.", "`pi/0`"),
        ("p :- (a -> b ; c).", "operator `->`"),
        ("p :- a, !.", "built-in `!/0`"),
        ("t(0.5)::a.", "to be learned"),
        ("P::a :- n(P).", "variable probability `P`"),
        ("1.5::a.", "not between 0 and 1"),
        ("1/0::a.", "divides by zero"),
        ("0,5::a.", "decimal point"),
        ("0.5::\\+a :- b.", "negated head"),
        ("0.5::p(X).", "gives `X` a value"),
        ("p(X) :- \\+ n(X).", "gives `X` a value"),
        ("p :- \\+ m(X), n(X).", "`X` is bound only after this test"),
        ("p :- X \\= 1, n(X).", "`X` has no value yet"),
        ("p(X) :- X \\= 1, n(X). query(p(_)).", "`X` has no value yet"),
        ("p(X) :- X \\= 1, n(X). q(Y) :- p(Y). ?- q(Z).", "`X` has no value yet"),
        ("p(X) :- \\+ m(X), n(X). q :- (n(Y) ; a), p(Y).", "`X` is bound only after this test"),
        ("p :- n(X), \\+ (m(X), \\+ k(X)).", "`\\+` inside `\\+`"),
        ("0.5::p :- n(X) ; a.", "each alternative of its body must give `X`"),
        ("0.5::p :- n(_) ; a.", "each alternative of its body must give `_`"),
        ("p(1.0).", "`1.0` and `1` on line 1 differ"),
        ('p(a, "a").', "would be one value"),
        ("p('a).", "quote is not closed"),
        ("p(a)", "expected a full stop"),
        ("Parent(a, b).", "start a predicate in lower case"),
        ("p :- " + ", ".join(["(a ; b)"] * 40) + ".", "alternatives"),
        ("p :- " + "(" * 5000 + "a.", "nested too deeply"),
    ],
    ids=lambda text: text[:30],
)
def test_what_cannot_keep_its_meaning_is_refused_by_line_and_name(clause, cause):
    with pytest.raises(kbedit.KBError) as refusal:
        problog_to_kb(f"n(1).\n{clause}")
    (found,) = refusal.value.diagnostics
    assert found.line == 2
    assert cause in found.cause


def test_every_refusal_is_reported():
    with pytest.raises(kbedit.KBError) as refusal:
        problog_to_kb("p(f(a)).\nfine.\np(a b).\nevidence(fine).")
    assert [found.line for found in refusal.value.diagnostics] == [1, 3, 4]


def test_a_fact_with_a_variable_is_refused_with_the_way_round():
    with pytest.raises(kbedit.KBError, match=r"as in `:- thing\(C\)`"):
        problog_to_kb("0.5::heads(C).")


@pytest.mark.parametrize(
    ("program", "column", "cause"),
    [
        ("dark :- storm, power_cut. query(dark).", 16, "nothing defines `power_cut/0`"),
        ("dark :- \\+ lit. q :- dark. query(q).", 12, "nothing defines `lit/0`"),
        ("dark :- storm ; cut(1, _). query(dark).", 17, "or `cut(_, _) :- fail.` if"),
        ("dark :- storm(1). query(dark).", 9, "`storm/1` (there is `storm/0`)"),
        ("query(strom).", 7, "`strom/0` (there is `storm/0`)"),
    ],
)
def test_an_undefined_predicate_that_stops_problog_is_refused(program, column, cause):
    program = f"0.4::storm.\n{program}"
    with pytest.raises(UnknownClause):
        get_evaluatable().create_from(PrologString(program))
    with pytest.raises(kbedit.KBError) as refusal:
        problog_to_kb(program)
    (found,) = refusal.value.diagnostics
    assert (found.line, found.column) == (2, column)
    assert cause in found.cause


def test_rules_without_their_facts_are_imported_with_a_warning():
    warnings = []
    text = problog_to_kb("path(X, Y) :- edge(X, Y).\nloop :- edge(X, X).", warnings.append)
    cause = "nothing defines `edge/2`, so it never holds until facts are added"
    assert list(map(str, warnings)) == [f"1:15: warning: {cause}"]
    assert text.startswith(f"# Warning: {cause}\n")
    assert kbedit.loads(f"{text}edge(a, b)").belief("path(a, b)").low == 1


def test_each_pair_is_a_choice_of_its_own():
    """Four pairs, of which two rest on the same premises."""
    text = problog_to_kb("n(1). n(2). 0.5::a :- n(X), n(Y).")
    assert kbedit.loads(text).belief("a").low == 1 - 0.5**4
