"""The settings and the tags, each in a few words and in a sentence."""

CAPTIONS = {
    "g": "Gullibility: low is careful",
    "c1": "Skip steps weaker than this",
    "c2": "Ask stops once this sure",
    "method": "Trials to range",
    "combine": "When rules clash",
    "tag": "Colour by this",
}

SETTINGS = {
    "g": "The chance you accept that a range made from trials misses the true rate; "
    "lowering it widens those ranges.",
    "c1": "A step that would move a belief by less than this is skipped, which saves work; "
    "at 0 nothing is.",
    "c2": "Ask stops looking for evidence once the chosen tag of its answer is above this; "
    "at 1 it hears everything.",
    "method": "How trials become a range: gaussian gives the Wilson interval, "
    "and chebyshev a wider one that assumes less.",
    "combine": "With classes, a more specific rule overrides a general one; "
    "with dempster, every rule is heard and clashes are left to Dempster's rule.",
    "tag": "The one number of a range that colours the graph, is listed in Beliefs "
    "and is compared with c2.",
}

TAGS = {
    "t": "The evidence for: the low end of the range.",
    "nil": "The evidence against: 1 minus the high end.",
    "unc": "How much is unknown: the width of the range.",
    "mass": "How much is known either way: 1 minus the width.",
    "poss": "How possible it still is: the high end of the range.",
    "poss-not": "How possible it still is that it is false: 1 minus the low end.",
}
