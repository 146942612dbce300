"""Made-up counts."""

CLINIC = """\
input fever(?p) "Is there a fever?"
input crackles(?p) "Crackles"
input sputum(?p, {none, clear, green}) "Sputum"
input confused(?p) "Newly confused"
input urea(?p, 0 to 100) "Blood urea"
input seen(?p, date) "Last seen"
goal dx(?p, {Pneumonia, COPD}) "Diagnosis"
goal admit(?p) "Admit"
base dx(?p, Pneumonia) 300 of 1000
hot: fever(?p) -> dx(?p, Pneumonia) 240 of 320
not fever(?p) -> dx(?p, Pneumonia) 60 of 680
crackles(?p) -> dx(?p, Pneumonia) 200 of 400
not crackles(?p) -> dx(?p, Pneumonia) 100 of 600
sputum(?p, green) -> dx(?p, Pneumonia) 120 of 280
score curb(?p) "CURB" {
  1: confused(?p)
  1: urea(?p, ?u) & ?u > 7
}
curb(?p) >= 2 -> admit(?p)
"""

DENTIST = """\
variable cavity
variable toothache
variable catch
P(cavity) { 0.2 0.8 }
P(toothache | cavity) {
  true:  0.6 0.4
  false: 0.1 0.9
}
P(catch | cavity) {
  true:  0.9 0.1
  false: 0.2 0.8
}
"""

TIE = """\
input a(?p)
goal dx(?p, {Flu, Cold, Other})
a(?p) -> dx(?p, Flu) 40 of 100
a(?p) -> dx(?p, Cold) 40 of 100
case Ann {
 a(Ann)
}
"""

ALLERGY = "input allergic(?p, ?d)\ngoal caution(?p)\nallergic(?p, ?d) -> caution(?p)\n"
SCREENING = """
base cancer(?p) [0.01]
cancer(?p) -> positive(?p) [0.8]
not cancer(?p) -> positive(?p) [0.096]
"""


def tags_on_signs(chance, oddities=2):
    """A made-up cause with counted signs, and rules that act on its tags."""
    is_attribute = chance.random() < 0.4
    causes = [f"ill(?x, {v})" for v in "abc"] if is_attribute else ["ill(?x)", "not ill(?x)"]
    lines = [f"{chance.choice(['goal', 'term'])} ill(?x{', {a, b, c}' * is_attribute})"]
    lines += ["goal treat(?x)", "input rash(?x, {none, red, raised})", "input adult(?x)"]
    lines += [f"base {cause} {chance.randint(20, 45)} of 100" for cause in causes[:-1]]
    signs = [f"s{n}(?x)" for n in range(7)]
    lines += [f"input {sign}" for sign in signs]
    for cause in causes:
        lines += [f"{cause} -> {sign} {chance.randint(0, 80)} of 80" for sign in signs]
        lines += [
            f"{cause} -> rash(?x, {v}) {chance.randint(1, 30)} of 70" for v in ("none", "red")
        ]

    def test():
        tag, operator = chance.choice(["t", "poss", "unc"]), chance.choice("<>")
        return f"{tag} {causes[0]} {operator} {chance.choice([0.2, 0.3, 0.5])}"

    lines.append(f"{test()}{chance.choice(['', ' & adult(?x)'])} -> treat(?x)")
    odd = [
        "otherwise not treat(?x)",
        f"{test()} & {test()} -> not treat(?x)",
        f"{test()} & s0(?x) -> treat(?x)",
        f"s1(?x) -> treat(?x) [0.7, 1] unless {test()}",
        "t s2(?x) > 0.4 -> not treat(?x) [0.5, 1]",
        "goal refer(?x)\nt treat(?x) < 0.5 | adult(?x) -> refer(?x)",
        "goal cured(?x)\nbase cured(?x) 9 of 50\ntreat(?x) -> cured(?x) 40 of 50",
        f"goal well(?x)\nbase well(?x) 9 of 50\ntreat(?x) & {causes[0]} -> well(?x) 40 of 50",
        f"adult(?x) -> {causes[0]} 9 of 50",
        "s3(?x) -> s4(?x) 20 of 30",
        f"{causes[0]} -> s5(?x)",
        "adult(?x) -> s6(?x)",
        "set signs = independent",
    ]
    return "\n".join(lines + chance.sample(odd, chance.randint(0, oddities)))
