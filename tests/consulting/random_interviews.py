"""Seeded random bases with every kind of input and statement, and the answers that they can get."""

from typing import NamedTuple


class Input(NamedTuple):
    declaration: str
    premises: list[str]  # about ?p; N stands for a number from 1 to 4
    answers: dict[str, list[str]]  # for each question's name, the lines that can answer it
    background: str = ""
    must_be_declared: bool = False  # since rules conclude it


def yes_no(atom):
    return [atom, f"not {atom}", f"{atom} [0.5, 0.5]"]


def sign(name):
    premises = [f"{form}{name}(?p)" for form in ("", "", "", "not ", "not ", "known ", "unknown ")]
    return Input(f"input {name}(?p)", premises, {name: yes_no(f"{name}(Ann)")})


def values(name, listed):
    return {name: [f"{name}(Ann, {value})" for value in listed]}


HALVES = [n / 2 for n in range(11)]
DAYS = [f'"2026-03-0{day}"' for day in range(1, 8)]
INPUTS = {
    "a": sign("a"),
    "b": sign("b"),
    "c": sign("c"),
    "rain": Input("input rain", ["rain", "not rain"], {"rain": yes_no("rain")}),
    "hue": Input(
        "input hue(?p, {Red, Blue, Tan})",
        [
            "hue(?p, Red)",
            "hue(?p, Blue)",
            "not hue(?p, Red)",
            "unknown hue(?p, Tan)",
            "hue(?p, ?h) & ?h != Blue",
            "hue(?p, ?h) & warm(?h)",
            "not hue(?p, ?h) & warm(?h)",
        ],
        values("hue", ["Red", "Blue", "Tan"]),
        "term warm(?h)\nwarm(Tan)",
    ),
    "job": Input(
        "input job(?p, {Cook, Vet, ...})",
        [
            "job(?p, Cook)",
            "not job(?p, Vet)",
            "job(?p, ?j) & ?j != Cook & ?j != Vet",
            "job(?p, ?j)",
        ],
        values("job", ["Cook", "Vet", "Spy"]),
    ),
    "t": Input(
        "input t(?p, 0 to 5)",
        [
            "t(?p, ?t) & ?t > N",
            "t(?p, ?t) & ?t <= N",
            "t(?p, N)",
            "not t(?p, N)",
            "t(?p, ?t) & ?d = 2 * ?t - 1 & ?d = N",
            "t(?p, ?t) & (?t - N) * (?t - N) < 0.25",
            "t(?p, ?t) & ?q = 1 / (?t - 1)",
            "(t(?p, ?t) & ?t < 2 | t(?p, ?t) & ?t > 3) & ?t = N",
            "twice(?p, ?w) & ?w > 2 * N",
            "twice(?p, N)",
        ],
        values("t", HALVES),
        "t(?p, ?t) & ?w = 2 * ?t -> twice(?p, ?w)",
    ),
    "size": Input(
        "input size(?p, number)\ninput room(?p, 1 to 3)",
        [
            "size(?p, ?s) & room(?p, ?r) & ?s / ?r > N",
            "size(?p, ?s) & room(?p, ?s)",
            "size(?p, ?s) & ?s < N",
            "(size(?p, ?z) | room(?p, ?z)) & ?z = N",
        ],
        values("size", [-1, 1, 2, 3, 4, 20]) | values("room", [1, 2, 3]),
    ),
    "due": Input(
        "input due(?p, date)",
        [
            'due(?p, ?u) & ?u < "2026-03-0N"',
            'due(?p, "2026-03-0N")',
            "due(?p, ?u) & today(?n) & ?n - ?u = N",
        ],
        values("due", DAYS),
        'term today(?d)\ntoday("2026-03-06")',
    ),
    "takes": Input(
        "input takes(?p, ?d)",
        [
            "takes(?p, ?x) & nsaid(?x)",
            "takes(?p, ?x)",
            "not takes(?p, Aspirin)",
            "on(?p, ?x) & nsaid(?x)",
            "takes(?p, ?x) & takes(?p, ?y) & ?x != ?y",
        ],
        {f"takes(Ann, {d})": yes_no(f"takes(Ann, {d})") for d in ("Aspirin", "Zinc")},
        "term nsaid(?d)\nnsaid(Aspirin)\ntakes(?p, ?d) -> on(?p, ?d)",
    ),
    "mother": Input(
        "input mother(?p, {...})\ninput ill(?p)",
        ["mother(?p, ?m) & ill(?m)", "mother(?p, ?m) & frail(?m)", "ill(?p)", "frail(Eve)"],
        values("mother", ["Eve"]) | {"ill": yes_no("ill(Ann)"), "ill(Eve)": yes_no("ill(Eve)")},
        "base frail(?p) 10 of 100\nill(?p) -> frail(?p) 60 of 100",
    ),
    "knows": Input(
        "input knows(?p, ?q)",
        ["reaches(?p, Di)", "reaches(?p, ?q) & link(?q, Di)", "knows(?p, Cy)"],
        {f"knows(Ann, {q})": yes_no(f"knows(Ann, {q})") for q in ("Bo", "Cy", "Di")},
        "term link(?q, ?r)\nlink(Bo, Cy) [0.9, 1]\nlink(Cy, Di)\nknows(?p, ?q) -> reaches(?p, ?q)\n"
        "reaches(?p, ?q) & link(?q, ?r) -> reaches(?p, ?r)",
    ),
    "fee": Input(
        "input days(?p, 0 to 5)\ninput waived(?p)",
        ["fee(?p, ?f) & ?f > N", "fee(?p, 2)", "not fee(?p, 0)", "unknown waived(?p)"],
        values("days", range(6)) | {"waived": yes_no("waived(Ann)")},
        "goal fee(?p, number)\ndays(?p, ?d) & ?d > 1 & ?f = ?d - 2 -> fee(?p, ?f)\n"
        "waived(?p) -> fee(?p, 0)",
    ),
    "test": Input(
        "input test(?p)\ninput dense(?p)",
        ["tumour(?p)", "tumour(?p)", "not tumour(?p)"],
        {name: yes_no(f"{name}(Ann)") for name in ("test", "dense")},
        "term tumour(?p)\nbase tumour(?p) 10 of 100\ntumour(?p) -> test(?p) 80 of 100\n"
        "not tumour(?p) -> test(?p) [0.1]\nnot tumour(?p) & dense(?p) -> test(?p) [0.3]",
        must_be_declared=True,
    ),
    "bell": Input(
        "input bell(?p)\ninput radio(?p)",
        ["thief(?p)", "thief(?p)", "not thief(?p)", "quake(?p)"],
        {name: yes_no(f"{name}(Ann)") for name in ("bell", "radio")},
        "term thief(?p)\nterm quake(?p)\nbase thief(?p) [0.1]\nbase quake(?p) [0.2]\n"
        "thief(?p) | quake(?p) -> bell(?p)\nnot thief(?p) & not quake(?p) -> bell(?p) [0.05]\n"
        "quake(?p) -> radio(?p) [0.9]\nnot quake(?p) -> radio(?p) [0.01]",
        must_be_declared=True,
    ),
    "female": Input(
        "input female(?p)\ninput old(?p)",
        ["pregnant(?p)", "not pregnant(?p)", "not pregnant(?p)"],
        {name: yes_no(f"{name}(Ann)") for name in ("female", "old")},
        "term pregnant(?p)\nterm fertile(?p)\npregnant(?p) -> fertile(?p)\n"
        "fertile(?p) -> female(?p)\nold(?p) -> not fertile(?p)",
        must_be_declared=True,
    ),
    "model": Input(
        "input wind\ninput sky",
        ["wind", "not wind", "storm", "sky = grey"],
        {
            "wind": ["observe wind", "observe not wind"],
            "sky": ["observe sky = grey", "observe sky = blue"],
        },
        "variable storm\nvariable wind\nvariable sky in {grey, blue}\nP(storm) { 0.3 0.7 }\n"
        "P(wind) { 0.4 0.6 }\nP(sky | storm, wind) {\ntrue, true: 0.8 0.2\ntrue, false: 0.2 0.8\n"
        "false, true: 0.2 0.8\nfalse, false: 0.8 0.2\n}",
    ),
}
TERMS = ["m(?p)", "m(?p)", "n(?p)", "g(?p)", "g(?p)", "h(?p)", "dx(?p, Flu)", "dx(?p, Cold)"]
STRENGTHS = ["", "", "", " [0.7, 1]", " [0.2, 0.4]", " 30 of 40", " 1 of 1", " [0, 0]"]


def random_base(chance, has_otherwise=False):
    """Return the text of a base, and for each question's name the lines that can answer it."""
    inputs = [INPUTS[name] for name in chance.sample(list(INPUTS), chance.randint(2, 4))]
    has_score, is_declared = chance.random() < 0.3, chance.random() < 0.8
    is_declared |= any(each.must_be_declared for each in inputs)
    concluded_inputs = ["a(?p)"] if is_declared and INPUTS["a"] in inputs else []

    def number(text):
        return text.replace("N", str(chance.randint(1, 4)))

    def premise(depth=0):
        kind = chance.random()
        if kind < 0.2 and depth < 2:
            return chance.choice(["", "", "not ", "unknown "]) + chance.choice(TERMS)
        if kind < 0.3 and not depth:
            return f"({premise(1)} | {premise(1)})"
        if kind < 0.36 and not depth:
            return f"at least 2 of ({premise(1)}, {premise(1)}, {premise(1)})"
        if kind < 0.55 and has_score and depth < 2:
            whose = "mother(?p, ?m) & s(?m)" if INPUTS["mother"] in inputs else "s(?p)"
            return f"{whose} {chance.choice(['>=', '<=', '=', '>', '<'])} {chance.randint(0, 2)}"
        return number(chance.choice(chance.choice(inputs).premises))

    def premises(depth=0):
        return " & ".join(premise(depth) for _ in range(chance.choice([1, 1, 1, 2, 2, 3])))

    def rule():
        body = premises()
        heads = [*TERMS, "alarm", *concluded_inputs] if "?p" in body else ["alarm"]
        head = chance.choice(["", "", "", "not "]) + chance.choice(heads)
        if (kind := chance.random()) < 0.12 and "?p" in body:
            head = " | ".join(chance.sample(sorted(set(TERMS)), 2))
        elif kind < 0.2 and "?p" in body:
            body, head = f"{body} & {chance.choice(TERMS)}", "false"
        exception = f" unless {premises(1)}" if chance.random() < 0.15 else ""
        return f"{body} -> {head}{exception}{chance.choice(STRENGTHS)}"

    rules = [rule() for _ in range(chance.randint(3, 7))]
    lines = [each.background for each in inputs]
    lines += [f"r{place}: {each}" for place, each in enumerate(rules)]
    extras = [
        "r{} overrides r{}".format(*chance.sample(range(len(rules)), 2)),
        "base g(?p) 20 of 100",
        "base dx(?p, Flu) 50 of 100",
        "g(?p) -> m(?p) [0.9, 1]\nm(?p) -> g(?p) [0.6, 1]",
        "m(?p) -> n(?p)\nn(?p) -> h(?p)",
        "m(Ann) [0.6, 0.9]",
        "h(Ann)",
        "told: g(Ann)\nr0 overrides told",
        "set combine = dempster",
        "goal advice(?p, ?a)\nm(?p) -> advice(?p, Rest)\ndx(?p, ?d) -> advice(?p, ?d) [0.5, 1]",
        "up: m(?p) -> n(?p) [0.8, 1]\non: n(?p) -> g(?p)\nm(?p) -> g(?p) from up(?p) & on(?p)",
    ]
    lines += [each for each in extras if chance.random() < 0.15]
    for head in chance.sample(["alarm", *sorted(set(TERMS))], 4) if has_otherwise else ():
        lines.append(
            f"otherwise {chance.choice(['', 'not ', 'not '])}{head}{chance.choice(STRENGTHS)}"
        )
    goals = ["g(?p)", "h(?p)", "alarm"]
    if has_score:
        points = chance.choices([1, 1, 2, -1], k=chance.randint(1, 3))
        criteria = (f"{each}: {premises(2)}" for each in points)
        lines += ["score s(?p) {", *criteria, "}"]
        goals.append("s(?p)")
    lines += [f"goal {each}" for each in chance.sample(goals, chance.randint(1, 2))]
    purpose, others = chance.choice(["goal", "term", "term"]), chance.choice(["", ", ..."])
    lines.append(f"{purpose} dx(?p, {{Flu, Cold{others}}})")
    lines += [f"term {n}(?p)" for n in "ghmn" if f"goal {n}(?p)" not in lines]
    if is_declared:
        lines += [each.declaration for each in inputs]
    answers = {name: said for each in inputs for name, said in each.answers.items()}
    if "goal alarm" in lines:  # anyone at all could raise it, and a case is not about everyone
        answers.pop("ill(Eve)", None)
    return "\n".join(lines), answers
