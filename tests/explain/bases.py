"""Bases that several tests of explanations share."""

from kbedit.language.document.document import Document
from kbedit.reasoning.reasoner import Reasoner

TWEETY = """
bird(Tweety)
ostrich(Tweety)
kinds: ostrich(?x) -> bird(?x)
birds: bird(?x) -> flies(?x) unless injured(?x) [0.9, 0.98]
ostriches: ostrich(?x) -> flies(?x) 0 of 20
"""
NIXON = """
quaker
republican
dove: quaker -> pacifist [0.9, 1]
hawk: republican -> not pacifist [0.9, 1]
"""
BEACH_PARTY = """
friends_invited
all_star_game
rain [0.02, 0.02]
friends: friends_invited -> success [0.8, 1]
game: all_star_game -> not success [0.9, 1]
wet: rain -> not success [0.85, 1]
"""
SCREENING = """
base cancer(?p) [0.01]
cancer(?p) -> positive(?p) [0.8]
not cancer(?p) -> positive(?p) [0.096]
"""
BURGLARY = """
base burglary [0.001]
base quake [0.002]
burglary & quake -> alarm [0.95]
burglary & not quake -> alarm [0.94]
not burglary & quake -> alarm [0.29]
not burglary & not quake -> alarm [0.001]
alarm -> calls [0.9]
not alarm -> calls [0.05]
quake -> news [0.9]
not quake -> news [0.001]
"""
TWO_CRITERIA = """
age(Dan, 80)
age(?p, ?a) & ?a >= 65 -> curb(?p, Age)
confused(?p) -> curb(?p, Confusion)
curb(?p, ?a) & curb(?p, ?b) & ?a != ?b -> admit(?p)
"""
WIDE = "s(?x) -> goal [0.001, 1]\n" + "".join(f"s({n})\n" for n in range(5000))
DIAMONDS = "d0 [0.9, 1]\n" + "".join(
    f"d{n} -> l{n} [0.9, 1]\nd{n} -> r{n} [0.9, 1]\nl{n} -> d{n + 1}\nr{n} -> d{n + 1}\n"
    for n in range(40)
)
AWKWARD_NAME = '"<b>a</b> & \\"b\\" \\\\N &lt;"'
AWKWARD = f"{AWKWARD_NAME}\n{AWKWARD_NAME} -> goal [0.5, 1]\n"


def reasoner_for(text, **options):
    document = Document(text)
    assert not document.errors()
    return Reasoner(document.statements(), **options)
