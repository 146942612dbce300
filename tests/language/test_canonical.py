import random
from dataclasses import replace
from itertools import permutations

from kbedit.language.parsing.parser import parse_statement
from kbedit.language.syntax.canonical import canonical_key
from kbedit.language.syntax.statements import Rule
from kbedit.language.syntax.substitution import substitute, substitute_rule
from kbedit.language.syntax.terms import Atom, Literal, Variable
from tests.language import samples


def test_substitution_is_simultaneous_and_leaves_the_rest():
    x, y = Variable("x"), Variable("y")
    rule = parse_statement("p(?x, ?y, ?z, x) & ?x + 1 > ?y -> q")
    results = [str(substitute(premise, {x: y, y: 0})) for premise in rule.premises]
    assert results == ["p(?y, 0, ?z, x)", "?y + 1 > 0"]


def test_variable_names_and_premise_order_do_not_matter():
    rng = random.Random(1)
    for _ in range(300):
        rule = samples.rule(rng)
        twin = substitute_rule(
            replace(rule, premises=tuple(rng.sample(rule.premises, len(rule.premises)))),
            dict(zip(samples.VARIABLES, rng.sample(samples.VARIABLES, 5), strict=True)),
        )
        assert canonical_key(twin) == canonical_key(rule)


def test_everything_else_does():
    texts = ["p -> q", "r: p -> q", "p -> q [0.5]", "p -> not q", "p -> q unless a & b"]
    texts += ["p -> q unless a unless b", "p(2) -> q", 'p("2") -> q', "p -> q from a"]
    assert len({canonical_key(parse_statement(text)) for text in texts}) == len(texts)


def test_keys_agree_with_trying_every_renaming():
    rng = random.Random(2)
    variables = samples.VARIABLES[:4]
    pairs = set()
    for _ in range(400):
        edges = {tuple(rng.choices(variables, k=2)) for _ in range(4)}
        rule = Rule(tuple(Literal(Atom("e", edge)) for edge in sorted(edges)), ())
        least = min(
            tuple(sorted((order.index(start), order.index(end)) for start, end in edges))
            for order in permutations(variables)
        )
        pairs.add((least, canonical_key(rule)))
    assert len({least for least, _ in pairs}) == len({key for _, key in pairs}) == len(pairs)
