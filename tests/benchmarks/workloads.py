"""Made-up bases of any size, each written for kbedit and for its peers."""

from itertools import pairwise
from random import Random
from typing import NamedTuple

CLASSES = ("sparrow", "finch", "songbird", "percher", "bird")
DEFAULT_RULE = "birds_fly"
DEFAULT_LOW = 0.8256343384950865  # the 95% Wilson bound of 90 of 100
LINK = 0.99


class Workload(NamedTuple):
    facts: list[tuple[str, tuple[str, ...], float]]  # predicate, arguments, evidence for
    goal: str  # the predicate whose conclusions are compared
    arity: int
    rules: dict[str, str]  # by system

    def atoms(self):
        return [(f"{name}({','.join(args)})", chance) for name, args, chance in self.facts]


def taxonomy(size):
    """Individuals under five nested classes, a counted default, and one exception in ten."""
    facts = [(CLASSES[0], (f"i{n}",), 1) for n in range(size)]
    facts += [("grounded", (f"i{n}",), 1) for n in range(0, size, 10)]

    def classes(template):
        return "".join(template.format(*pair) + "\n" for pair in pairwise(CLASSES))

    prolog = classes("{1}(X) :- {0}(X).") + "not_flies(X) :- grounded(X).\n"
    rules = {
        "kbedit": classes("{0}(?x) -> {1}(?x)")
        + f"{DEFAULT_RULE}: bird(?x) -> flies(?x) 90 of 100\n"
        + "grounded(?x) -> not flies(?x)",
        "clips": classes("(defrule {0} (logical ({0} ?x)) => (assert ({1} ?x)))")
        + "(defrule default (logical (bird ?x) (not (grounded ?x))) => (assert (flies ?x)))\n"
        + "(defrule exception (logical (grounded ?x)) => (assert (not_flies ?x)))",
        "clingo": prolog + "flies(X) :- bird(X), not grounded(X).",
        "problog": prolog + rf"{DEFAULT_LOW}::flies(X) :- bird(X), \+ grounded(X).",
    }
    return Workload(facts, "flies", 1, rules)


def own_ranges(size):
    """The taxonomy, where no two individuals are equally sure to be sparrows."""
    alike, random = taxonomy(size), Random(1)
    facts = [
        (name, args, round(random.uniform(0.5, 0.999), 8) if name == CLASSES[0] else chance)
        for name, args, chance in alike.facts
    ]
    return alike._replace(facts=facts)


def _random_edges(size, nodes):
    random = Random(1)
    return [divmod(pair, nodes) for pair in random.sample(range(nodes * nodes), size)]


def _edge_facts(edges, chance):
    return [("edge", (f"n{start}", f"n{end}"), chance) for start, end in edges]


def join(size):
    """Two premises joined over as many uncertain random edges as there are nodes."""
    rules = {
        "kbedit": "edge(?x, ?y) & edge(?y, ?z) -> near(?x, ?z)",
        "clips": "(defrule join (logical (edge ?x ?y) (edge ?y ?z)) => (assert (near ?x ?z)))",
        "clingo": "near(X,Z) :- edge(X,Y), edge(Y,Z).",
        "problog": "near(X,Z) :- edge(X,Y), edge(Y,Z).",
    }
    return Workload(_edge_facts(_random_edges(size, size), 0.8), "near", 2, rules)


def _reach(edges, chance):
    rules = {
        "kbedit": "reach(?x) & edge(?x, ?y) -> reach(?y)",
        "clips": "(defrule step (logical (reach ?x) (edge ?x ?y)) => (assert (reach ?y)))",
        "clingo": "reach(Y) :- reach(X), edge(X,Y).",
        "problog": "reach(Y) :- reach(X), edge(X,Y).",
    }
    # Several ways in, because a single random node often leads nowhere.
    entrances = [("edge", ("source", f"n{n}"), chance) for n in range(10)]
    facts = [("reach", ("source",), 1), *entrances, *_edge_facts(edges, chance)]
    return Workload(facts, "reach", 1, rules)


def reachability(size):
    """Certain random edges, two to a node, so that most of what is reached lies on a loop."""
    return _reach(_random_edges(size, size // 2), 1)


def uncertain_cyclic(size):
    """Uncertain random edges, three to a node."""
    return _reach(_random_edges(size, size // 3), 0.7)


def uncertain_layered(size):
    """Uncertain edges with no loop: each node has three from the layer of twenty before it."""
    random = Random(1)
    width = 20
    edges = [
        (node // width * width - width + place, node)
        for node in range(width, width + size // 3)
        for place in random.sample(range(width), 3)
    ]
    return _reach(edges, 0.7)


def uncertain_closure(size):
    """A chain of uncertain links. Each longer link follows in many ways from the same evidence."""
    rules = {"kbedit": "edge(?x, ?y) & edge(?y, ?z) -> edge(?x, ?z)"}
    return Workload(_edge_facts(pairwise(range(size + 1)), LINK), "edge", 2, rules)


def paths_along_a_chain(size):
    """The text of a base with a path from each node of a chain to every later one."""
    rules = ["edge(?x, ?y) -> path(?x, ?y)", "edge(?x, ?y) & path(?y, ?z) -> path(?x, ?z)"]
    return "\n".join([*rules, *(f"edge(n{n}, n{n + 1})" for n in range(size)), ""])


COMPARED = {"taxonomy": taxonomy, "join": join, "reachability": reachability}
UNCERTAIN = {"uncertain-cyclic": uncertain_cyclic, "uncertain-layered": uncertain_layered}
WORKLOADS = COMPARED | UNCERTAIN
