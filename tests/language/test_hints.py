import pytest

from kbedit.language.parsing.parser import parse_statement
from kbedit.language.syntax.diagnostics import KBError


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("% birds :- fly", "starts with `#`"),
        ("// birds", "starts with `#`"),
        ("0.3::flu(ann).", "`kbedit import`"),
        ("query(flu(ann)).", "`kbedit import`"),
        ("p(X) :- q(X), \\+ r(X).", "`kbedit import`"),
        ("(fever ann)", "`bird(Tweety)`"),
        ("(defrule r (fever ?x) => (assert (sick ?x)))", "`bird(Tweety)`"),
        ("IF fever(?p) THEN sick(?p)", "`premise -> conclusion`"),
        ("sick(?p) <- fever(?p)", "`premise -> conclusion`"),
        ("fever --> sick", "`premise -> conclusion`"),
        ("heat(?p, ?t) & ?t => 38 -> fever(?p)", "`>=`"),
        ("heat(?p, ?t) & ?t =< 35 -> cold(?p)", "`<=`"),
        ("heat(?p) > ?limit -> fever(?p)", "an atom has no value"),
        ("heat(Ann) = 39", "an atom has no value"),
        ("not (a & b) -> c", "`not a | not b`"),
        ("fever(Ann). fever(Bo).", "one statement on each line"),
        ("fever(Ann), fever(Bo)", "one statement on each line"),
        ("a -> b(c) (0.8, 0.9)", "[0.8, 0.9]"),
        ("a -> b [0.5-0.6]", "[0.8, 0.9]"),
        ("debt(?d) -> twice(?d * 2)", "arithmetic belongs in a comparison"),
        ("loan(Ann, 80%)", "a plain number"),
        ("name(Bo, Bo Smith)", "double quotes"),
        ("  unless c", "on the conclusion's line"),
        ("a, b -> c", "joined with `&`"),
        ("p(?x) & (?x + 1 > 3 -> q", "expected `)`"),
    ],
)
def test_a_common_slip_is_told_what_to_write(text, cause):
    with pytest.raises(KBError) as raised:
        parse_statement(text)
    assert cause in raised.value.diagnostics[0].cause


@pytest.mark.parametrize(
    ("sentence", "statement"),
    [
        ("Opus is a penguin", "penguin(Opus)"),
        ("Opus is not an ostrich.", "not ostrich(Opus)."),
        ("Tweety flies [0.9, 1]", "flies(Tweety) [0.9, 1]"),
        ("Ann has chest pain  # today", "chest_pain(Ann)  # today"),
        ("Ann likes Bo", "likes(Ann, Bo)"),
        ("Ann is the mother of Bo", "mother(Ann, Bo)"),
        ("Penguins are birds", "penguin(?x) -> bird(?x)"),
        ("All birds fly 9 of 10", "bird(?x) -> fly(?x) 9 of 10"),
        ("Penguins do not fly", "penguin(?x) -> not fly(?x)"),
    ],
)
def test_a_sentence_is_offered_as_a_statement(sentence, statement):
    with pytest.raises(KBError) as raised:
        parse_statement(sentence)
    (error,) = raised.value.diagnostics
    assert [fix.replacement for fix in error.fixes] == [statement]
    assert error.fixes[0].title.removeprefix("Write ") in error.cause


@pytest.mark.parametrize(
    ("text", "example"),
    [
        ("bird(Tweety", "`bird(Tweety)`"),
        ("bird(?x) ->", "-> flies(?x)"),
        ("set g", "`set g = 0.05`"),
        ("input age(?p", "`input age(?p, 0 to 120)"),
        ("a overrides", "overrides birds_fly`"),
    ],
)
def test_any_other_syntax_error_shows_an_example(text, example):
    with pytest.raises(KBError) as raised:
        parse_statement(text)
    assert example in raised.value.diagnostics[0].cause
