"""Beliefs and the trial log as CSV files for a spreadsheet."""

import csv
import io
import re
from collections.abc import Iterable, Mapping, Sequence

from kbedit.belief.ranges import Belief, without_dust
from kbedit.language.syntax.statements import Statement, Trial
from kbedit.language.syntax.terms import Atom, sorted_atoms

# Quotes do not stop a spreadsheet from running a formula, or from making a number, date or truth
# value of 007, 1/2 or TRUE. A leading apostrophe does.
_NOT_LEFT_AS_TEXT = re.compile(
    r"\s*[=+\-@＝＋－＠'].*|[\t\r\n].*|[\W\d]*\d[\W\d]*(e[+-]?\d+)?|true|false",
    re.IGNORECASE | re.DOTALL,
)
# A spreadsheet that expects another separator ignores the quotes and splits the text, so each
# piece must be safe too. After a space, colon or comma, `a = 1` and `t(a, -5)` are harmless.
_FORMULA_IN_A_PIECE = re.compile(
    r"""[;|\t\r\n](?=[ "]*[=+\-@＝＋－＠])"""
    r"""|[ :,](?="*(?:[=＝][^\s=]|[+\-@＋－＠][^\s(|!]*[(|!]))"""
)


def beliefs_csv(beliefs: Mapping[Atom, Belief]) -> bytes:
    rows = []
    for atom in sorted_atoms(beliefs):
        belief = beliefs[atom]
        numbers = map(without_dust, (belief.low, belief.high, belief.conflict, belief.error))
        rows.append([as_text(str(atom)), *numbers, belief.status])
    return _as_csv(["atom", "low", "high", "conflict", "error", "status"], rows)


def trials_csv(statements: Iterable[Statement]) -> bytes:
    rows = [
        [
            as_text(trial.name),
            "success" if trial.success else "failure",
            as_text(trial.note or ""),
            str(trial.date or ""),
        ]
        for trial in statements
        if isinstance(trial, Trial)
    ]
    return _as_csv(["name", "outcome", "note", "date"], rows)


def as_text(text: str) -> str:
    mark = "'" if _NOT_LEFT_AS_TEXT.fullmatch(text) else ""
    return mark + _FORMULA_IN_A_PIECE.sub(r"\g<0>'", text)


def _as_csv(header: Sequence[str], rows: Iterable[Sequence[object]]) -> bytes:
    out = io.StringIO()
    csv.writer(out, quoting=csv.QUOTE_NONNUMERIC).writerows([header, *rows])
    # Without the byte-order mark, Excel reads UTF-8 in the system's code page.
    return out.getvalue().encode("utf-8-sig")
