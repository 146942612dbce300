"""A ProbLog program as facts and rules whose `low` is ProbLog's probability."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import replace

from kbedit.belief.ranges import Range
from kbedit.formats.problog.bodies import Branch, alternatives
from kbedit.formats.problog.calls import Calls, is_query
from kbedit.formats.problog.modes import Modes
from kbedit.formats.problog.syntax import Passage, Syntax, head_and_body, parse_clause, passages
from kbedit.formats.problog.terms import Terms
from kbedit.formats.refusal import Place, quoted
from kbedit.formats.scanning import Lexeme, as_written
from kbedit.formats.writing import as_comment, verified_text
from kbedit.language.syntax.diagnostics import Diagnostic, KBError, refusal
from kbedit.language.syntax.statements import CERTAIN, Fact, Rule, Setting, Statement, Strength
from kbedit.language.syntax.terms import Atom, Literal

_MOST_ERRORS = 100


def problog_to_kb(text: str, warn: Callable[[Diagnostic], object] = lambda _: None) -> str:
    found = list(passages(text))
    if not any(passage.tokens for passage in found):
        raise refusal("there are no clauses in this file")
    words = {token.text.strip("'\"") for passage in found for token in passage.tokens}
    translator = _Translator(words, Modes(_clauses_with_variables(found)))
    lines = [str(Setting("combine", "dempster")), ""]
    errors = []
    last_line = found[0].lines[0]
    for passage in found:
        if passage.lines[0] > last_line + 1:
            lines.append("")
        last_line = passage.lines[1]
        try:
            lines += translator.lines(passage)
        except KBError as error:
            errors += error.diagnostics
            if len(errors) >= _MOST_ERRORS:
                break
    if errors:
        raise KBError(errors)
    warnings = translator.calls.check()
    for warning in warnings:
        warn(warning)
    notes = [line for warning in warnings for line in as_comment(f"Warning: {warning.cause}")]
    return verified_text(notes + lines, translator.sources)


def _clauses_with_variables(found: list[Passage]) -> Iterator[Syntax]:
    for passage in found:
        if any(token.text[0].isupper() or token.text[0] == "_" for token in passage.tokens):
            with suppress(KBError):  # reported when the clause is translated
                yield parse_clause(passage.tokens)


class _Translator:
    def __init__(self, words: set[str], modes: Modes) -> None:
        self._modes = modes
        self._terms = Terms(words)
        self._always: Fact | None = None
        self._uncertain_facts: set[Atom] = set()
        self.sources: dict[Statement, Place] = {}
        self.calls = Calls()

    def lines(self, passage: Passage) -> list[str]:
        comments = [line for token in passage.comments for line in as_comment(_remark(token))]
        if not passage.tokens:
            return comments
        clause = parse_clause(passage.tokens)
        self.calls.add(clause)
        if is_query(clause):
            return [*as_comment(as_written(passage.tokens)), *comments]
        lines = []
        for statement in self._statements(clause):
            # A certain statement that is repeated adds nothing.
            if statement not in self.sources:
                self.sources[statement] = passage.tokens[0].place
                lines.append(str(statement))
        lines = lines or as_comment(f"Adds nothing: {as_written(passage.tokens)}")
        if len(lines) == len(comments) == 1:
            return [f"{lines[0]}  {comments[0]}"]
        return comments + lines

    def _statements(self, clause: Syntax) -> Iterator[Fact | Rule]:
        if clause.is_operator(":-") and len(clause.args) == 1:
            raise clause.place.refuse(
                f"the directive {clause.args[0].signature} cannot be imported"
            )
        head_node, body_node = head_and_body(clause)
        head, strength = self._head(head_node)
        bodies = alternatives(body_node) if body_node else [[]]
        given = self._modes.given(clause)
        branches = [Branch(self._terms, given).read(goals) for goals in bodies]
        branches = [branch for branch in branches if branch.possible]
        place = head_node.place
        if strength == CERTAIN or len(branches) <= 1:
            for branch in branches:
                yield from self._stated(branch, branch.conclusion(head, place), strength)
            return
        # ProbLog makes one choice for each value of the clause's variables, however many of the
        # alternatives hold. So they meet in one atom first.
        variables = sorted(set(head.variables()).union(*(b.variables() for b in branches)))
        body = Atom(self._terms.fresh(f"{head.predicate}_body"), tuple(variables))
        for branch in branches:
            if missing := set(variables) - branch.variables():
                raise place.refuse(
                    f"{quoted(head.predicate)} has a probability, so each alternative of its body "
                    f"must give {self._terms.shown(min(missing))} a value"
                )
            yield from self._stated(branch, branch.conclusion(body, place), CERTAIN)
        yield self._named(Rule((Literal(body),), (Literal(head),), (), strength))

    def _head(self, node: Syntax) -> tuple[Atom, Strength]:
        if node.is_operator(";"):
            raise node.place.refuse(
                "an annotated disjunction cannot be imported: its heads exclude each other; "
                "declare a `variable` with those values instead"
            )
        strength = CERTAIN
        if node.is_operator("::"):
            chance, node = self._terms.probability(node.args[0]), node.args[1]
            strength = CERTAIN if chance == 1 else Strength(Range(chance, 1.0))
        if node.is_operator("\\+", "not"):
            raise node.place.refuse("a negated head cannot be imported")
        if node.kind == "name" and node.text == "evidence" and node.args:
            raise node.place.refuse(
                "`evidence` cannot be imported: rules here run from premises to conclusions only, "
                "so they cannot be conditioned on a conclusion"
            )
        if node.is_operator(","):
            raise node.place.refuse(
                "a clause has one head: is a full stop, or a decimal point, written as a comma?"
            )
        return self._terms.atom(node), strength

    def _stated(self, branch: Branch, head: Atom, strength: Strength) -> Iterator[Fact | Rule]:
        if not branch.premises and not branch.exceptions:
            yield self._fact(head, strength)
            return
        premises = branch.premises
        if not premises:
            if self._always is None:
                self._always = Fact(Atom(self._terms.fresh("always")))
                yield self._always
            premises = (self._always.literal,)
        rule = Rule(premises, (Literal(head),), branch.exceptions, strength)
        yield rule if strength == CERTAIN else self._named(rule)

    def _fact(self, atom: Atom, strength: Strength) -> Fact:
        """Repeats are independent in ProbLog. In kbedit only their names would make them so."""
        if strength != CERTAIN:
            if atom in self._uncertain_facts:
                return Fact(atom, True, strength, self._terms.fresh(f"{atom.predicate}_again"))
            self._uncertain_facts.add(atom)
        return Fact(atom, True, strength)

    def _named(self, rule: Rule) -> Rule:
        return replace(rule, name=self._terms.fresh(f"{rule.conclusions[0].atom.predicate}_rule"))


def _remark(comment: Lexeme) -> str:
    return comment.text.lstrip("%") + "\n" if comment.text[0] == "%" else comment.text[2:-2].strip()
