"""Seeded random bases, as lines of text. Each public function makes one kind."""

from itertools import combinations, product

from tests.oracle.writer import Writer

PEOPLE = ("Ann", "Bo")


def _add_propositions(writer, atoms):
    for index, atom in enumerate(atoms):
        for _ in range(writer.pick(1, 1, 2) if index < 2 else writer.pick(0, 0, 1)):
            writer.add(writer.sign() + atom, writer.strength())
        earlier = atoms[:index]
        for _ in range(writer.pick(0, 1, 2, 2, 3, 4) if earlier else 0):
            premises = [writer.form() + p for p in writer.some(earlier, writer.pick(1, 2, 3))]
            exceptions = [
                " & ".join(writer.sign() + p for p in writer.some(earlier, 2))
                for _ in range(writer.pick(0, 0, 0, 0, 1, 2))
            ]
            writer.add_rule(premises, writer.sign() + atom, exceptions, writer.strength())


def propositional(seed):
    writer = Writer(seed)
    _add_propositions(writer, list("abcdef"))
    writer.add_overrides_and_trials()
    writer.add_settings()
    return writer.finish()


def _first_order_rule(writer, predicate, earlier):
    def on(term):
        return f"{writer.pick(*earlier)}({term})"

    def age_test(variable):
        side = writer.pick(variable, variable, variable, f"{variable} * 2 - 2")
        operator = writer.pick("<", "<=", ">", ">=") if side == variable else ">"
        return f"{side} {operator} {writer.pick(1, 2, 3) if side == variable else 1}"

    premises = writer.pick(
        [on("?x")],
        [on("?x")],
        [writer.pick("not ", "known ") + on("?x")],
        [on("?x"), writer.form() + on("?x")],
        [on("?x"), writer.form() + on(writer.pick(*PEOPLE))],
        ["likes(?x, ?y)"],
        [writer.pick("likes(?x, ?x)", "likes(?y, ?x)", "not likes(?x, ?y)")],
        ["likes(?x, ?y)", writer.form() + on("?y")],
        ["likes(?x, ?y)", "?x != ?y"],
        ["age(?x, ?n)", age_test("?n")],
        ["age(?x, ?n)", age_test("?n"), on("?x")],
    )
    exceptions = [
        writer.pick(
            writer.sign() + on("?x"),
            "likes(?x, ?z)",
            f"likes(?z, ?x) & {writer.sign()}{on('?z')}",
            f"{on('?z')} & ?z != ?x",
            f"age(?x, ?m) & {age_test('?m')}",
        )
        for _ in range(writer.pick(0, 0, 0, 1, 1, 2))
    ]
    conclusion = f"{writer.sign()}{predicate}(?x)"
    premises = list(dict.fromkeys(premises))
    if not exceptions and len(premises) == 1 and writer.chance(0.2):
        person = writer.pick(*PEOPLE)
        premises, conclusion = [premises[0].replace("?x", person)], conclusion.replace("?x", person)
    writer.add_rule(premises, conclusion, exceptions, writer.strength())


def first_order(seed):
    writer = Writer(seed)
    for one, other in writer.some(list(product(PEOPLE, repeat=2)), 3):
        writer.add(f"{writer.sign()}likes({one}, {other})", writer.strength())
    for person, age in writer.some(list(product(PEOPLE, (1, 2, 3, "old"))), 3):
        writer.add(f"age({person}, {age})", writer.pick("", "", writer.strength_for()))
    predicates = list("pqrs")
    for index, predicate in enumerate(predicates):
        for person in PEOPLE:
            if index == 0 or writer.chance(0.15):
                writer.add(f"{writer.sign()}{predicate}({person})", writer.strength())
        for _ in range(writer.pick(1, 2, 3) if index else 0):
            _first_order_rule(writer, predicate, predicates[:index])
    writer.add_overrides_and_trials()
    writer.add_settings()
    return writer.finish()


def taxonomy(seed):
    """Nested classes with rival rules for one conclusion: the home ground of reference classes."""
    writer = Writer(seed)
    classes = [f"k{n}" for n in range(4)]
    for narrow, wide in combinations(classes, 2):
        if writer.chance(0.5):
            strength = writer.pick("", "[0.8, 1]", "[0.5, 0.9]", "9 of 10", "4 of 5")
            writer.add_rule([f"{narrow}(?x)"], f"{wide}(?x)", [], strength)
    for kind in writer.some(classes, 4):
        writer.add(f"{kind}(Ann)", writer.pick("", writer.strength_for()))
    for _ in range(writer.pick(2, 3, 4, 5)):
        subject = writer.pick("?x", "?x", "?x", "Ann")
        premises = [f"{kind}({subject})" for kind in writer.some(classes, writer.pick(1, 2))]
        writer.add_rule(premises, f"{writer.sign()}flies({subject})", [], writer.strength())
    writer.add_rule([f"{writer.pick(*classes)}(?x)", "flies(?x)"], "nests(?x)", [], "[0.9, 1]")
    writer.add_overrides_and_trials()
    writer.add_settings()
    if writer.chance(0.2):
        writer.lines += ["rare(Ann)", f"rare(?x) & {writer.pick(*classes)}(?x) -> flies(?x) 1 of 2"]
    return writer.finish()


def _add_clauses(writer, atoms):
    for _ in range(writer.pick(1, 1, 2)):
        one, other, third = writer.random.sample(atoms, 3)
        pair = [writer.sign() + one, writer.sign() + other]
        if writer.chance(0.5):
            writer.add(f"{third} -> {' | '.join(pair)}", writer.strength())
        else:
            premises = writer.pick(pair, pair, [*pair, third])
            writer.add(f"{' & '.join(premises)} -> false", writer.strength_for())


def clauses(seed):
    """Alternatives and constraints, on atoms that plain rules feed and read."""
    writer = Writer(seed)
    if writer.chance(0.15):
        for place in ["Rome", *writer.some(["Oslo", "Lima"], 2)]:
            writer.add(f"in(Ann, {place})", writer.strength())
        writer.add("in(?x, ?p) & in(?x, ?q) & ?p != ?q -> false", writer.strength_for())
        return writer.finish()
    atoms = list("abcd")
    for atom in atoms:
        if writer.chance(0.85):
            two_sided = f"[{writer.pick(0.2, 0.5)}, {writer.pick(0.6, 0.9)}]"
            writer.add(writer.sign() + atom, writer.pick(two_sided, writer.strength()))
    for one, other in combinations(atoms, 2):
        if writer.chance(0.15):
            writer.add_rule([writer.sign() + one], writer.sign() + other, [], writer.strength())
    _add_clauses(writer, atoms)
    premises = [writer.form() + atom for atom in writer.some(atoms, 2)]
    writer.add_rule(premises, "z", [], writer.strength())
    writer.add_settings()
    return writer.finish()


def loops(seed):
    """Loops with no evidence against inside them, under conclusions of any kind."""
    writer = Writer(seed)
    ring = list("abcd")
    for atom in ring:
        writer.lines.append(f"{atom} [{writer.pick(0.1, 0.3, 0.6)}, 1]")
    for _ in range(writer.pick(3, 4, 5)):
        premises = [writer.pick("", "", "known ") + atom for atom in writer.some(ring, 2)]
        writer.add_rule(premises, writer.pick(*ring), [], writer.strength_for())
    for atom in "yz":
        for _ in range(2):
            premises = [writer.form() + premise for premise in writer.some(ring, 2)]
            exceptions = writer.pick([], [writer.pick(*ring)])
            writer.add_rule(premises, writer.sign() + atom, exceptions, writer.strength())
    writer.add_settings()
    return writer.finish()


def small_tangle(seed):
    return tangle(seed, "abc")


def tangle(seed, names="abcde"):
    """Anything goes, forbidden loops too. With five atoms there can be too many worlds to list."""
    writer = Writer(seed)
    atoms = list(names)
    _add_propositions(writer, atoms)
    for _ in range(writer.pick(1, 2, 3)):
        earlier, later = sorted(writer.random.sample(atoms, 2))
        conclusion = writer.sign() + earlier
        writer.add_rule([writer.sign() + later], conclusion, [], writer.strength())
    if writer.chance(0.5):
        _add_clauses(writer, atoms)
    writer.add_overrides_and_trials()
    writer.add_settings()
    return writer.finish()


def network(seed):
    """First-order recursion, with evidence against inside the loops."""
    writer = Writer(seed)
    nodes = [f"n{n}" for n in range(4)]
    for start, end in writer.random.sample(list(product(nodes, repeat=2)), 6):
        writer.add(f"link({start}, {end})", writer.pick(writer.strength_for(), writer.strength()))
    for node in writer.some(nodes, 2):
        writer.add(f"reach({node})", writer.strength_for())
    writer.add(f"not reach({writer.pick(*nodes)})", writer.strength())
    writer.add(f"shut({writer.pick(*nodes)})", writer.strength())
    exceptions = writer.pick([], ["shut(?y)"])
    writer.add_rule(["reach(?x)", "link(?x, ?y)"], "reach(?y)", exceptions, writer.strength())
    writer.add_rule(["link(?x, ?y)"], "lonely(?x)", ["reach(?y)"], writer.strength())
    writer.add_overrides_and_trials()
    writer.add_settings()
    return writer.finish()
