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
