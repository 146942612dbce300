"""The worked cases, whose numbers come from the paper or from hand working."""

from pathlib import Path

import pytest

import kbedit
from kbedit.language.syntax.statements import Expectation
from kbedit.language.syntax.terms import Literal
from kbedit.reasoning.reasoner import Reasoner
from kbedit.workspace.expectations import failed_expectations

CASES = Path(__file__).parent / "cases"
EXPECTING = [path for path in sorted(CASES.rglob("*.kb")) if "\nexpect " in path.read_text("utf-8")]


class BackwardReasoner(Reasoner):
    def belief(self, atom):
        return self.ask(Literal(atom))[0].belief


@pytest.mark.parametrize("chainer", [Reasoner, BackwardReasoner])
@pytest.mark.parametrize("path", EXPECTING, ids=lambda path: f"{path.parent.name}/{path.stem}")
def test_every_expectation_holds(path, chainer):
    kb = kbedit.load(path)
    expected = [each for each in kb.document.statements() if isinstance(each, Expectation)]
    assert len(expected) == kb.text.count("\nexpect ")
    failures = failed_expectations(chainer(kb.document.statements()), expected)
    assert [failure.cause for failure in failures] == []


@pytest.mark.parametrize(
    ("cutoffs", "expected", "status"),
    [
        ({}, (0.2822, 0.3528), "exact"),
        ({"c1": 0.05}, (0.2857, 0.3571), "cutoff"),
        ({"tag": "nil", "c2": 0.8}, (0, 0.1), "cutoff"),
        ({"c2": 0}, (0, 0.1), "cutoff"),
        ({"c1": 1}, (0, 1), "cutoff"),
    ],
)
def test_the_beach_party_under_each_cutoff(cutoffs, expected, status):
    (answer,) = kbedit.load(CASES / "chaining" / "beach_party.kb").ask("success", **cutoffs)
    assert answer.belief.range == pytest.approx(expected, abs=0.0005)
    assert answer.belief.status == status
