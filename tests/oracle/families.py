"""Every kind of random base, and what the enumerator must meet among the first hundred of it."""

from tests.oracle import random_advice, random_bases

PREMISES = {"premise: true", "premise: false", "premise: known", "premise: unknown"}
SILENCING = {"silenced: overrides", "silenced: certain", "silenced: specific", "silenced: vague"}
CLASHES = {"conflict", "contradiction", "shared", "shared conflict"}
POOLING = {"pooled", "too vague to pool", "cover", "shared"}
SUPPORT = {"support alone", "support moved by signs"}
CLAUSES = {"alternative", "constraint", "conflict in a group", "certain member", "shared"}
VALUES = {"values share what is left", "support moved by signs", "facts as one source"}

FAMILIES = {
    random_bases.propositional: PREMISES | CLASHES | {"cover", "exception", "silenced: certain"},
    random_bases.first_order: PREMISES | {"cover", "several exceptions", "shared", "conflict"},
    random_bases.taxonomy: SILENCING | {"cover", "shared"},
    random_bases.clauses: CLAUSES | {"group of two"},
    random_bases.loops: {"loop", "shared", "exception", "conflict"},
    random_bases.small_tangle: {"disputed loop", "forbidden loop"},
    random_bases.network: {"disputed loop", "exception"},
    random_advice.rates: POOLING
    | SILENCING
    | SUPPORT
    | {"pooled from three", "two studies", "conflict"},
    random_advice.hierarchies: {"support moved by signs"}
    | {"weighed under a shared ancestor", "weighed in a chain"},
    random_advice.absences: {"rest", "open class", "pooled", "shared", "silenced: overrides"},
    random_advice.attributes: POOLING | SILENCING | VALUES | {"shared conflict"},
    random_advice.groups: CLAUSES | {"larger group", "rule path through a clause", "exception"},
    random_advice.disputes: {"disputed loop", "shared conflict"},
    random_advice.scores: {"premise: total", "silenced: specific", "shared", "exception"},
    random_advice.choices: {
        "premise: count",
        "constraint",
        "silenced: specific",
        "shared",
        "exception",
    },
    random_advice.computed: {"shared", "shared conflict", "silenced: certain"},
    random_advice.mixed: VALUES
    | {
        "support alone",
        "premise: total",
        "premise: count",
        "attribute in a group",
        "attribute in a loop",
    },
}
# These take long to enumerate.
LABORIOUS = {
    random_bases.small_tangle,
    random_bases.network,
    random_advice.mixed,
    random_advice.hierarchies,
}
