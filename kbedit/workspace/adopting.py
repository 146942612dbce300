"""Writing a derived rule into a base, tied to its parents so that no evidence counts twice."""

from collections.abc import Iterable
from dataclasses import replace
from typing import TYPE_CHECKING

from kbedit.language import edits
from kbedit.language.document.document import Document, Edit
from kbedit.language.syntax.canonical import canonical_key
from kbedit.language.syntax.statements import Rule, Statement
from kbedit.language.syntax.terms import Atom, Form, Literal

if TYPE_CHECKING:
    from kbedit.reasoning.resolution.deriving import DerivedRule


def adopted_forms(statements: Iterable[Statement]) -> set[str]:
    """The canonical key that each adopted rule had when it was derived."""
    return {
        canonical_key(replace(statement, name=None, derivations=()))
        for statement in statements
        if isinstance(statement, Rule) and statement.derivations
    }


def adoption(document: Document, derived: "DerivedRule") -> Edit:
    """Names the parents that have no name, and appends the rule with `from` for its strength.

    Raises ValueError if it is there already, or if a parent is not.
    """
    if canonical_key(derived.rule) in adopted_forms(document.statements()):
        raise ValueError(f"`{derived.rule}` has been adopted already")
    draft, edit = document.copy(), Edit()
    names: dict[Rule, str] = {}
    cited = []
    for group in derived.derivations:
        literals = []
        for parent in group:
            if parent.rule not in names:
                entries = draft.find(parent.rule)
                if not entries:
                    raise ValueError(f"its parent `{parent.rule}` is not in this file")
                name = names[parent.rule] = parent.rule.name or edits.fresh_name(draft, parent.rule)
                # Every repeat gets the one name and spelling, so that they stay one source.
                naming = edits.replace_many(
                    draft, dict.fromkeys(entries, parent.rule.with_name(name))
                )
                draft.apply(naming)
                edit = edit.then(naming)
            form = Form.TRUE if parent.says_for else Form.FALSE
            literals.append(Literal(Atom(names[parent.rule], parent.values), form))
        cited.append(tuple(literals))
    return edit.then(edits.add(draft, replace(derived.rule, derivations=tuple(cited))))
