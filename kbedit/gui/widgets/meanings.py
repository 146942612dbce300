"""The settings and the tags, each in a few words and in a sentence."""

CAPTIONS = {
    "g": "gullibility: low is careful",
    "c1": "skip steps weaker than",
    "c2": "stop once {tag} is above",
    "tag": "for colour and c2",
}
LABELS = {"combine": "Clashes", "signs": "Signs", "method": "Ranges"}

CHOICES = {
    "classes": "The specific rule wins",
    "dempster": "Dempster (the paper's)",
    "overlapping": "May overlap",
    "independent": "Independent",
    "gaussian": "Gaussian",
    "chebyshev": "Chebyshev",
    "t": "t: surely true",
    "nil": "nil: surely false",
    "unc": "unc: not known",
    "mass": "mass: known",
    "poss": "poss: possibly true",
    "poss-not": "poss-not: possibly false",
}

CHAINING = {
    "Forward": "Work out everything that follows from the facts. c1 skips small changes.",
    "Backward": "Start from the chosen belief and look only for its evidence. c1 skips weak "
    "steps, and c2 stops the search once it is sure enough.",
}

SETTINGS = {
    "g": "The chance you accept that a range made from trials misses the true rate; "
    "lowering it widens those ranges.",
    "c1": "A step that would move a belief by less than this is skipped, which saves work; "
    "at 0 nothing is. An interview leaves out a question that could move no goal by as much.",
    "c2": "Backward chaining stops looking for evidence once the chosen tag of its answer is "
    "above this, and an interview stops asking about that goal; at 1 all the evidence is used.",
    "method": "How trials become a range: gaussian gives the Wilson interval, "
    "and chebyshev a wider one that assumes less.",
    "combine": "When rules clash, a more specific one overrides a general one (classes), or, as in "
    "the paper, every rule counts and Dempster's rule weighs them (dempster).",
    "signs": "Signs of the same cause may tell partly the same story, so the range is widened to "
    "allow for that (overlapping); or each counts in full, as in Bayes' rule (independent).",
    "tag": "The one number of a range that colours the graph, is listed in Beliefs "
    "and is compared with c2.",
}

# Why a change of each setting may move no belief.
UNMOVED = {
    "g": "g acts only on trials, and no belief here rests on any",
    "method": "it acts only on trials, and no belief here rests on any",
    "c1": "it passed no step's weight, but may end an interview",
    "c2": "it stops only backward chaining and interviews",
    "tag": "the tag is only shown, and compared with c2",
}

TAGS = {
    "t": "The evidence for: the low end of the range.",
    "nil": "The evidence against: 1 minus the high end.",
    "unc": "How much is unknown: the width of the range.",
    "mass": "How much is known either way: 1 minus the width.",
    "poss": "How possible it still is: the high end of the range.",
    "poss-not": "How possible it still is that it is false: 1 minus the low end.",
}
