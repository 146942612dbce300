"""Rules that no kept case, row or fact of the base makes use of."""

from collections import Counter
from collections.abc import Iterator, Sequence

from kbedit.language.syntax.statements import Rule, Statement
from kbedit.language.syntax.terms import Signature, any_atom, signature
from kbedit.maintenance.logic.theory import Theory
from kbedit.reasoning.program.implicit_rules import written_lines


def unused_rules(
    theory: Theory, rules: Sequence[Rule], cases: Iterator[Sequence[Statement]], count: int
) -> list[Rule]:
    """A rule is used where it applies, even if another overrides it there, or where it denies."""
    reasoner = theory.reasoner
    heads = {rule: _heads(rule) for rule in theory.rules}
    for denial in theory.denials:
        heads[denial.rule].add(signature(denial.head.atom))
    unused = dict.fromkeys(rules)
    wanted = Counter(head for rule in rules for head in heads[rule])
    branch = reasoner.branch()
    for done, case in enumerate(cases):
        reasoner.progress("Running the cases", done, count)
        branch.open_case(case)
        for name, arity in list(+wanted):
            for atom in branch.matching(any_atom(name, arity)):
                for support in branch.trace(atom).supports:
                    rule = support.statement
                    if support.applies and isinstance(rule, Rule):
                        for line in filter(unused.__contains__, written_lines(rule)):
                            del unused[line]
                            wanted.subtract(heads[line])
        if not unused:
            break
    return list(unused)


def _heads(rule: Rule) -> set[Signature]:
    return {signature(atom) for atom in [each.atom for each in rule.conclusions] or rule.atoms()}
