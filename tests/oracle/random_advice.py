"""Seeded random advisory bases: rates, attributes, groups, scores and richer premises."""

from itertools import combinations

from tests.oracle.writer import Writer

VALUES = ("A", "B", "C")
_MOST_INDEPENDENT = 8  # rules on one attribute. Unless they are pooled, more make too many worlds


def _finish(writer):
    writer.add_overrides_and_trials()
    writer.add_settings()
    return writer.finish()


def _add_findings(writer, findings):
    """Sure, doubtful, denied or missing, and some of them with a doubtful cause in common."""
    writer.add("cause(Ann)", writer.pick("[0.6, 1]", "[0.3, 0.8]"))
    for finding in findings:
        if writer.chance(0.25):
            writer.add_rule(["cause(?x)"], f"{finding}(?x)", [], writer.strength_for())
        elif writer.chance(0.9):
            strength = writer.pick("", "", "", writer.strength_for(), "[0.4, 0.7]")
            writer.add(f"{writer.pick(*[''] * 6, 'not ')}{finding}(Ann)", strength)


def _signs(writer, findings):
    return [f"{finding}(?x)" for finding in writer.some(findings, writer.pick(1, 1, 2))]


def rates(seed):
    """Signs for one conclusion, with and without a base rate, among reasons and facts."""
    writer = Writer(seed)
    findings = list("pqrs")
    _add_findings(writer, findings)
    kind = writer.pick([], [], ["patient(?x)"])
    if kind:
        writer.add("patient(Ann)", writer.pick("", "", "[0.9, 1]"))
        writer.add_rule(kind, "ill(?x)", [], writer.rate())
    for _ in range(writer.pick(0, 1, 1, 1, 1, 2)):
        writer.add(f"base {writer.sign()}ill(?x)", writer.rate(), "ill")
    if writer.chance(0.3):
        writer.add_rule(["p(?x)"], "q(?x)", [], writer.pick("", "[0.8, 1]"))
    for _ in range(writer.pick(2, 3, 4, 5)):
        strength = writer.rate() if writer.chance(0.85) else writer.strength()
        exceptions = [f"{writer.pick(*findings)}(?x)"] * writer.chance(0.1)
        writer.add_rule(
            kind + _signs(writer, findings), f"{writer.sign()}ill(?x)", exceptions, strength
        )
    if writer.chance(0.3):
        writer.lines += ["met(Ann, Bo)", "met(Ann, Cy) [0.5, 1]", "met(Bo, Cy)"]
        pair = ["met(?x, ?y)", "met(?x, ?z)", "?y != ?z"]
        writer.add_rule(writer.pick(pair, pair[:1]), "ill(?x)", [], writer.strength())
    if writer.chance(0.2):
        writer.add(f"{writer.sign()}ill(Ann)", writer.strength())
    writer.add_rule([writer.form() + "ill(?x)", "p(?x)"], "treat(?x)", [], writer.strength())
    return _finish(writer)


def absences(seed):
    """Counted classes that leave rests, or that cover every answer, with findings of all kinds."""
    writer = Writer(seed)
    is_attribute = writer.chance(0.3)
    writer.lines += ["term kind(?x, {A, B, C})", "cause(Ann) [0.6, 1]"]
    writer.lines += [f"goal dx(?x, {{{', '.join(VALUES)}}})"] * is_attribute
    for finding in ("p({})", "q({})", "kind({}, A)"):
        sign = writer.pick("not ", "not ", "")
        if writer.chance(0.25):
            writer.add_rule(["cause(?x)"], sign + finding.format("?x"), [], writer.strength_for())
        elif writer.chance(0.75):
            writer.add(sign + finding.format("Ann"), writer.pick("", "", "[0.7, 1]", "[0.3, 0.6]"))
    writer.lines += writer.pick([], [], ["p(?x) -> q(?x)"], ["p(?x) -> q(?x) [0.8, 1]"])
    kinds = [f"kind(?x, {value})" for value in VALUES]
    classes = writer.pick(kinds, kinds, kinds[:1], []) + writer.pick(
        ["p(?x)", "q(?x)"],
        ["p(?x)", "p(?x) & q(?x)"],
        ["p(?x) & q(?x)", "p(?x) & not q(?x)", "not p(?x)"],
        ["p(?x) & q(?x)", "p(?x) & not q(?x)"],
    )
    for premises in ["", *classes]:
        trials = writer.pick(10, 60, 150) if premises else 1000
        for head in ("dx(?x, A)", "dx(?x, B)") if is_attribute else ("ill(?x)",):
            share = writer.pick(0.05, 0.2, 0.35, 0.5) * (1 if is_attribute else 1.8)
            counts = f"{round(share * trials)} of {trials}"
            if premises:
                writer.add_rule(premises.split(" & "), head, [], counts)
            else:
                writer.add(f"base {head}", counts, head.partition("(")[0])
    if writer.chance(0.3):
        premise = writer.pick("not p(?x)", "q(?x)", "cause(?x)")
        writer.add_rule([premise], head, [], writer.strength_for())
    if writer.chance(0.15):
        writer.add(head.replace("?x", "Ann"), "[0.6, 1]")
    return _finish(writer)


def hierarchies(seed):
    """Classes that nest and overlap in every way, for a yes/no conclusion or an attribute."""
    writer = Writer(seed)
    findings, is_attribute = list("pqrs"), writer.chance(0.4)
    writer.lines += [f"{f}(Ann) {writer.pick(*[''] * 6, '[0.7, 1]')}" for f in findings]
    writer.lines += [f"goal dx(?x, {{{', '.join(VALUES)}}})"] * is_attribute
    for size, share in enumerate([0.85, 0.7, 0.4, 0.2]):
        for signs in (each for each in combinations(findings, size) if writer.chance(share)):
            start = " & ".join(f"{sign}(?x)" for sign in signs) + " ->" if signs else "base"
            if is_attribute:
                writer.lines += [f"{start} dx(?x, {v}) {rate}" for v, rate in writer.shares(VALUES)]
            else:
                writer.lines.append(f"{start} ill(?x) {writer.rate()}")
    for _ in range(writer.pick(0, 0, 1, 2)):
        value = f"dx(?x, {writer.pick(*VALUES)})" if is_attribute else "ill(?x)"
        if writer.chance(0.3):
            writer.add(writer.sign() + value.replace("?x", "Ann"), writer.strength())
        else:
            premises = [*_signs(writer, findings), "t(?x)"]
            writer.add_rule(premises, writer.sign() + value, [], writer.reason() or "[0.1, 1]")
    writer.lines.append(f"t(Ann) {writer.pick('', '[0.6, 1]')}")
    writer.lines.append(f"{'dx(?x, A)' if is_attribute else 'ill(?x)'} -> treat(?x) [0.25, 1]")
    return _finish(writer)


def _add_attribute(writer, findings):
    values = VALUES[: writer.pick(2, 3, 3)]
    listed = ", ".join(values)
    writer.lines.append(f"goal dx(?x, {{{writer.pick(listed, listed, f'{listed}, ...', '...')}}})")

    def add_class(premises):
        for value, strength in writer.shares(values):
            if premises:
                writer.add_rule(premises, f"dx(?x, {value})", [], strength)
            else:
                writer.add(f"base dx(?x, {value})", strength, "dx")

    if writer.chance(0.6):
        add_class([])
    for signs in {str(sorted(s)): s for s in (_signs(writer, findings) for _ in range(3))}.values():
        if writer.chance(0.6):
            add_class(signs)
    for _ in range(writer.pick(0, 1, 1, 2)):
        conclusion = f"{writer.sign()}dx(?x, {writer.pick(*values)})"
        writer.add_rule(_signs(writer, findings), conclusion, [], writer.reason())
    for value in writer.some(values, 2) if writer.chance(0.5) else ():
        strength = writer.pick(writer.reason(), writer.reason(), "[0.3]", "[0.2, 0.45]")
        writer.add(f"{writer.sign()}dx(Ann, {value})", strength)
    return values


def _add_advice(writer, values, findings):
    for value in writer.some(values, 2):
        premises = [f"{writer.pick('', '', 'not ', 'known ')}dx(?x, {value})"]
        premises += _signs(writer, findings) * writer.chance(0.3)
        writer.add_rule(premises, f"{writer.sign()}treat(?x)", [], writer.strength())


def attributes(seed):
    """One value among several, closed or open, and advice that reads more than one value."""
    writer = Writer(seed)
    findings = list("pqr")
    _add_findings(writer, findings)
    _add_advice(writer, _add_attribute(writer, findings), findings)
    if writer.chance(0.3):
        writer.lines += ["rare(Ann)", "rare(?x) -> dx(?x, A) 1 of 3"]
    return _finish(writer)


def groups(seed):
    """Clauses that form cycles, rivals that all exclude each other, and rules among them."""
    writer = Writer(seed)
    atoms = [f"f({name})" for name in "abcd"[: writer.pick(3, 4, 4)]]
    writer.add("s", writer.pick("", "[0.7, 1]", "[0.5, 0.8]"))
    for atom in atoms:
        if writer.chance(0.3):
            writer.add_rule([writer.sign() + "s"], atom, [], writer.strength())
        elif writer.chance(0.9):
            strength = writer.pick(
                "[0.5, 0.9]", "[0, 0.4]", *(writer.strength_for() for _ in "123")
            )
            writer.add(atom, strength)
    pairs = list(combinations(atoms, 2))
    if writer.chance(0.2):
        writer.add("f(?p) & f(?q) & ?p != ?q -> false", writer.pick("", "", "[0.9, 1]"))
    elif writer.chance(0.2):
        writer.lines += [f"{one} & {other} -> false" for one, other in pairs]
    else:
        for pair in writer.random.sample(pairs, writer.pick(2, 3, 3)):
            one, other = (writer.sign() + atom for atom in pair)
            given = writer.pick("s", "s", *(atom for atom in atoms if atom not in pair))
            clause = writer.pick(
                f"{one} & {other} -> false",
                f"{one} & {other} -> false",
                f"{one} & {other} & {given} -> false",
                f"{one} & {other} -> false unless {given}",
                f"{given} -> {one} | {other}",
            )
            writer.add(clause, writer.pick("", "", "[0.8, 1]", "[0.6, 0.9]"))
    if writer.chance(0.3):
        one, other = writer.random.sample(atoms, 2)
        writer.add_rule([writer.sign() + one], writer.sign() + other, [], writer.strength())
    for _ in range(2):
        premises = [writer.form() + atom for atom in writer.some([*atoms, "s"], 2)]
        writer.add_rule(premises, "z", [], writer.reason())
    return _finish(writer)


def disputes(seed):
    """Loops with evidence against inside them."""
    writer = Writer(seed)
    ring = list("abc")[: writer.pick(2, 3, 3)]
    writer.add("a", writer.pick("[0.6, 1]", "[0.5, 0.8]"))
    writer.add(f"not {writer.pick(*ring)}", writer.strength())
    for premise, atom in zip(ring, [*ring[1:], "a"], strict=True):
        writer.add_rule([premise], atom, [], writer.pick("", writer.strength_for(), "[0.7, 0.9]"))
    for _ in range(writer.pick(1, 1, 2)):
        premises = [writer.pick("", "", "not ", "known ") + atom for atom in writer.some(ring, 2)]
        writer.add_rule(
            premises, writer.pick("", "not ") + writer.pick(*ring), [], writer.strength()
        )
    for _ in range(2):
        premises = [writer.form() + atom for atom in writer.some(ring, 2)]
        writer.add_rule(premises, "z", [], writer.strength_for())
    return _finish(writer)


def _add_readings(writer):
    writer.lines.append("term level(?x, number)")
    for level in writer.some((1, 2, 2.5, 4), writer.pick(1, 2)) if writer.chance(0.85) else ():
        writer.add(f"level(Ann, {level})", writer.pick("", "[0.7, 1]", "[0.5, 1]", "[0.4]"))


def _option(writer, findings, variable):
    def finding():
        return f"{writer.sign()}{writer.pick(*findings)}(?x)"

    reading = (
        f"level(?x, {variable}) & {variable} {writer.pick('>', '>=', '<')} {writer.pick(2, 3)}"
    )
    return writer.pick(finding(), finding(), f"{finding()} & {finding()}", reading)


def _choice(writer, findings, prefix="?n"):
    options = [_option(writer, findings, f"{prefix}{n}") for n in range(3)]
    return writer.pick(
        f"({options[0]} | {options[1]})",
        f"({' | '.join(options)})",
        f"at least 2 of ({', '.join(options)})",
        f"at least 2 of ({options[0]} | {options[1]}, {options[2]}, {findings[0]}(?x))",
    )


def _add_score(writer, findings):
    criteria = [
        writer.pick(_option, _option, _choice)(writer, findings, "?n")
        for _ in range(writer.pick(2, 3, 4))
    ]
    rows = "".join(f"  {writer.pick(1, 1, 1, 2, 0.5, -1)}: {each}\n" for each in criteria)
    writer.lines.append(f"score risk(?x) {{\n{rows}}}")


def _score_test(writer):
    return (
        f"risk(?x) {writer.pick('>=', '>=', '>', '<=', '<', '=')} {writer.pick(0, 1, 1, 1.5, 2, 3)}"
    )


def scores(seed):
    """Thresholds on a total whose criteria may be met, refuted or open."""
    writer = Writer(seed)
    findings = list("pqr")
    _add_findings(writer, findings)
    _add_readings(writer)
    _add_score(writer, findings)
    for conclusion in ("admit(?x)", "home(?x)"):
        for _ in range(writer.pick(1, 2, 3)):
            premises = [_score_test(writer), *_signs(writer, findings) * writer.chance(0.2)]
            exceptions = [_score_test(writer)] * writer.chance(0.1)
            writer.add_rule(premises, writer.sign() + conclusion, exceptions, writer.strength())
    writer.add_rule(["admit(?x)", writer.form() + "home(?x)"], "call(?x)", [], "[0.9, 1]")
    return _finish(writer)


def choices(seed):
    """`|` and `at least`, as premises and as exceptions."""
    writer = Writer(seed)
    findings = list("pqr")
    _add_findings(writer, findings)
    _add_readings(writer)
    for conclusion in ("ill", "treat"):
        for _ in range(writer.pick(1, 2, 3)):
            premises = [_choice(writer, findings)] * writer.chance(0.8)
            premises += _signs(writer, findings) * (not premises or writer.chance(0.3))
            exceptions = [_choice(writer, findings, "?m")] * writer.chance(0.15)
            writer.add_rule(
                premises, f"{writer.sign()}{conclusion}(?x)", exceptions, writer.strength()
            )
        findings = [*findings, conclusion]
    if writer.chance(0.2):
        one, other, third = (
            f"{writer.sign()}{name}(?x)" for name in writer.random.sample("pqr", 3)
        )
        denied = writer.pick(
            f"({one} | {other}) & {third}", f"at least 2 of ({one}, {other}, {third})"
        )
        writer.add(f"{denied} -> false", writer.reason())
    return _finish(writer)


def computed(seed):
    """Values worked out from doubtful readings, exact decimals, and dates."""
    writer = Writer(seed)
    writer.lines += [
        f"term {name}(?x, {domain})"
        for name, domain in (("was", "number"), ("gain", "number"), ("due", "date"))
        if writer.chance(0.5)
    ]
    for name, values in (
        ("was", (0, 1.1, 70.2)),
        ("now", (1.4, 70.3, 70.5)),
        ("due", ('"2026-02-27"', '"2026-03-01"', '"2026-03-04"')),
    ):
        for value in writer.some(values, 2):
            writer.add(f"{name}(Ann, {value})", writer.pick("", "[0.6, 1]", "[0.8, 1]"))
    writer.lines.append('today("2026-03-02")')
    for _ in range(writer.pick(1, 2)):
        formula = writer.pick("?b - ?a", "?b - ?a", "?b / ?a", "(?a + ?b) / 2")
        premises = ["was(?x, ?a)", "now(?x, ?b)", f"?c = {formula}"]
        writer.add_rule(premises, "gain(?x, ?c)", [], writer.reason())
    for _ in range(writer.pick(2, 3)):
        test = writer.pick("<", "<=", ">", ">=", "=")
        premises = writer.pick(
            ["gain(?x, ?g)", f"?g {test} {writer.pick(0.1, 0.3)}"],
            ["was(?x, ?a)", "now(?x, ?b)", f"?b - ?a {test} {writer.pick(0.1, 0.3)}"],
            ["due(?x, ?d)", "today(?t)", f"?t - ?d {test} {writer.pick(1, 3)}"],
            ["due(?x, ?d)", "today(?t)", "?late = ?t - ?d", f"?late {test} 1"],
            ["due(?x, ?d)", f'?d {test} "2026-03-01"'],
        )
        writer.add_rule(premises, f"{writer.sign()}alert(?x)", [], writer.strength())
    return _finish(writer)


def mixed(seed):
    """A diagnosis from scores and choices, held by a clause or caught in a loop."""
    writer = Writer(seed)
    findings = list("pq")
    _add_findings(writer, findings)
    _add_readings(writer)
    _add_score(writer, findings)
    writer.add_rule([_score_test(writer)], "r(?x)", [], writer.strength())
    values = _add_attribute(writer, [*findings, "r"])
    one, other = (f"dx(?x, {value})" for value in writer.random.sample(values, 2))
    writer.add_rule([_choice(writer, findings)], one, [], writer.reason())
    writer.add("male(Ann)", writer.pick("", "[0.5, 1]", "[0.3, 0.6]"))
    for text in writer.pick(
        [f"{one} & male(?x) -> false"],
        [f"male(?x) -> {one} | {other}"],
        [f"{one} -> male(?x)", f"male(?x) -> {writer.sign()}{other}"],
        [],
    ):
        writer.add(text, writer.strength_for())
    _add_advice(writer, values, ["male"])
    lines = _finish(writer)
    if sum("dx(" in line.split("->")[-1] for line in lines) > _MOST_INDEPENDENT:
        return [line.replace("= dempster", "= classes") for line in lines]
    return lines
