"""Seeded random recursive programs, each written both for kbedit and for ProbLog."""

from itertools import product
from random import Random
from re import findall, sub

NODES = ("a", "b", "c")
# Layers of (conclusion, premises, exception). Each recurses within itself and negates only below.
_LAYERS = (
    (
        ("path(?x, ?y)", "edge(?x, ?y)", None),
        ("path(?x, ?z)", "path(?x, ?y) & edge(?y, ?z)", None),
        ("path(?x, ?z)", "edge(?x, ?y) & path(?y, ?z)", "shut(?y)"),
        ("path(?y, ?x)", "path(?x, ?y)", None),
    ),
    (
        ("even(?x)", "start(?x)", None),
        ("odd(?y)", "even(?x) & edge(?x, ?y)", None),
        ("even(?y)", "odd(?x) & edge(?x, ?y)", None),
        ("even(?x)", "odd(?x) & start(?x)", "shut(?x)"),
    ),
    (
        ("lost(?x)", "edge(?x, ?y)", "even(?x)"),
        ("lost(?x)", "start(?x)", "path(?x, ?x)"),
        ("lost(?y)", "lost(?x) & edge(?x, ?y)", "odd(?y)"),
        ("lost(?x)", "path(?x, ?y) & odd(?y)", None),
    ),
)
_QUERIES = ("path(_, _)", "even(_)", "odd(_)", "lost(_)")


def first_order(seed):
    random = Random(seed)
    facts = [f"edge({x}, {y})" for x, y in random.sample(list(product(NODES, repeat=2)), 4)]
    facts += [f"start({node})" for node in random.sample(NODES, 2)]
    facts += [f"shut({random.choice(NODES)})"]
    rules = [rule for first, *rest in _LAYERS for rule in (first, *random.sample(rest, 2))]
    # ProbLog refuses a predicate that nothing defines.
    clauses = [(fact, None, None) for fact in [*facts, "odd(d)"]] + rules
    return _written(clauses, _QUERIES, random)


def propositional(seed):
    """Two layers of arbitrary loops; the second has exceptions in the first."""
    random = Random(seed)
    lower, upper = [f"p{n}" for n in range(4)], [f"q{n}" for n in range(4)]
    clauses = [(atom, None, None) for atom in lower + upper]
    for layer, below in ((lower, []), (upper, lower)):
        for _ in range(7):
            premises = " & ".join(random.sample(layer + below, random.choice((1, 1, 2))))
            exception = random.choice([None, None, None, *below])
            clauses.append((random.choice(layer), premises, exception))
    return _written(clauses, lower + upper, random)


def _written(clauses, queries, random):
    lines, program = ["set combine = dempster"], [f"query({query})." for query in queries]
    for number, (conclusion, premises, exception) in enumerate(clauses):
        p = 1 if premises and random.random() < 0.4 else random.randint(1, 19) / 20
        text = f"{premises} -> {conclusion}" if premises else conclusion
        lines.append(f"c{number}: {text}{f' unless {exception}' if exception else ''} [{p}, 1]")
        # One coin for each binding of all the variables, as each instance is one source.
        coin = f"coin{number}({', '.join(['0', *dict.fromkeys(findall('[?].', text))])})"
        body = [premises and premises.replace(" &", ","), exception and rf"\+ {exception}", coin]
        program += [f"{p}::{coin}.", f"{conclusion} :- {', '.join(filter(None, body))}."]
    return lines, sub("[?](.)", lambda match: match[1].upper(), "\n".join(program))
