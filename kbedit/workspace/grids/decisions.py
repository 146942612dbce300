"""The decision table, with a row for each rule, and the table of a score's criteria."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

from kbedit.explain.analysis.rate_tables import literal_of
from kbedit.explain.wording import capital, per_cent_range
from kbedit.language.syntax.conditions import atoms_in, negate, variables_in
from kbedit.language.syntax.scores import Criterion, Score
from kbedit.language.syntax.statements import CERTAIN, Rule
from kbedit.language.syntax.terms import (
    AtLeast,
    Comparison,
    Condition,
    Conditions,
    Constant,
    Form,
    Literal,
    Membership,
    ScoreTest,
    Variable,
    show_conditions,
)
from kbedit.language.vocabulary.predicates import Predicate
from kbedit.language.vocabulary.vocabulary import Vocabulary
from kbedit.language.vocabulary.wording import Wording, criterion_text
from kbedit.workspace.grids.editing import GridEdit
from kbedit.workspace.grids.grid import (
    BaseFigures,
    Cell,
    Grid,
    Key,
    Marks,
    Part,
    Row,
    Texts,
    title_of,
)
from kbedit.workspace.grids.lexicon import Subjects, known_value
from kbedit.workspace.grids.typed import (
    DASH,
    BareNumber,
    Incomplete,
    Typed,
    as_typed,
    folded,
    read_amount,
    read_figure,
)

Tests = dict[str, Conditions]  # by the name of the input that each is about

OTHERWISE, MISSING = "otherwise", "missing"  # beside those rows
_ANSWERS = {Form.TRUE: "yes", Form.FALSE: "no", Form.KNOWN: "known", Form.UNKNOWN: "not known"}
_BAND = re.compile(r"(?:at least |(over ))(\S+) and (?:at most |(under ))(\S+)")


class DecisionGrid(Grid):
    """`inputs` are the titles of further columns, which no rule tests yet."""

    kind = "Decisions"
    column_noun = "input"

    def __init__(
        self,
        base: BaseFigures,
        predicate: Predicate,
        rules: Sequence[Rule],
        marks: Marks,
        inputs: Sequence[str] = (),
    ) -> None:
        super().__init__(base, predicate, marks)
        vocabulary = base.vocabulary
        fitting = {rule: own for rule in rules if (own := self._tests_of(rule)) is not None}
        self.others = [rule for rule in rules if rule not in fitting]
        self.last_rule = next((r for r in reversed(fitting) if not r.is_otherwise), None)
        ordered = sorted(fitting, key=lambda rule: rule.is_otherwise)
        self.rows = [
            DecisionRow(self, OTHERWISE if rule.is_otherwise else str(number), rule, fitting[rule])
            for number, rule in enumerate(ordered, 1)
        ]
        gaps = (_by_input(each, predicate.subjects, vocabulary) for each in marks.missing)
        missing = [DecisionRow(self, MISSING, None, tests) for tests in gaps if tests]
        self.new_row = DecisionRow(self, "", None, {})
        self.new_row.prompt, self.new_row.is_grey = "Add a rule…", False
        place = sum(not rule.is_otherwise for rule in ordered)
        self.rows[place:place] = missing
        self.otherwise = DecisionRow(self, OTHERWISE, None, {})
        if place == len(ordered) and place:
            self.rows.append(self.otherwise)
        self.rows.append(self.new_row)
        names = {n for tests in (*fitting.values(), *(m.tests for m in missing)) for n in tests}
        self.columns = {each.name: title_of(each) for each in vocabulary if each.name in names}
        taken = {*map(folded, names), *map(folded, self.columns.values())}
        self.columns |= {each: each for each in inputs if folded(each) not in taken}
        if any(rule.exceptions for rule in fitting):
            self.columns[Part.UNLESS] = Part.UNLESS.value
        self.columns |= {Part.THEN: self.title, Part.STRENGTH: Part.STRENGTH.value}

    def remove_column(self, draft: GridEdit, key: Key) -> None:
        if key in (Part.THEN, Part.STRENGTH):
            return super().remove_column(draft, key)
        for row in self.rows:
            if row.rules:
                row.write(draft, {key: Typed(DASH, f"Row {row.label}")})
        return None

    def _tests_of(self, rule: Rule) -> Tests | None:
        """Return None for a rule that a row could not say in full."""
        if len(rule.conclusions) != 1 or rule.derivations or rule.is_base_rate:
            return None
        head, vocabulary = rule.conclusions[0].atom, self.base.vocabulary
        subjects = tuple(head.variables())
        if vocabulary.of(head) is not self.predicate or len(set(subjects)) < len(subjects):
            return None
        own = set(variables_in(rule.premises)) - set(subjects)
        is_shared = any(own.intersection(variables_in(each)) for each in rule.exceptions)
        if subjects != self.predicate.subjects_of(head) or is_shared or rule.exceptions[1:]:
            return None
        return _by_input(rule.premises, subjects, vocabulary)


def _by_input(premises: Conditions, subjects: Subjects, vocabulary: Vocabulary) -> Tests | None:
    """Return the premises on each input, or None if any is more than a test of one."""
    tests: defaultdict[str, Conditions] = defaultdict(tuple)
    sources: dict[object, str] = {}
    for part in premises:
        for atom in (atoms := atoms_in([part])):
            predicate = vocabulary.described(atom)
            is_own = predicate.subjects_of(atom) in ((), subjects)
            if not (is_own and _is_simple(part)) or atom.predicate != atoms[0].predicate:
                return None
            if isinstance(value := predicate.value_of(atom), Variable):
                if value in subjects or value in sources or not isinstance(part, Literal):
                    return None
                sources[value] = predicate.name
        if atoms:
            tests[vocabulary.described(atoms[0]).name] += (part,)
    for part in (each for each in premises if not atoms_in([each])):
        variables = part.variables()
        if not (_is_simple(part) and len(variables) == 1 and variables[0] in sources):
            return None
        tests[sources[variables[0]]] += (part,)
    return dict(tests)


def _is_simple(part: Condition) -> bool:
    if isinstance(part, AtLeast):
        return part.is_either and all(
            len(each) == 1 and isinstance(each[0], Literal) and each[0].form is Form.TRUE
            for each in part.options
        )
    if isinstance(part, Comparison):
        return all(isinstance(side, Constant | Variable) for side in (part.left, part.right))
    return isinstance(part, Literal | ScoreTest | Membership)


class DecisionRow(Row):
    """One rule, or the tests of one that is not written yet."""

    def __init__(self, grid: DecisionGrid, label: str, rule: Rule | None, tests: Tests) -> None:
        self._grid, self.label, self._rule, self.tests = grid, label, rule, tests
        self.shown = self.rules = [rule] if rule else []
        self.is_grey = rule is None
        head = rule.conclusions[0].atom if rule else None
        self._subjects = tuple(head.variables()) if head else grid.predicate.subjects

    def cell(self, key: Key) -> Cell:
        rule, base = self._rule, self._grid.base
        wording = Wording(base.vocabulary, self._subjects[0] if self._subjects else None)
        if not isinstance(key, Part):
            text = self._asked(self.tests.get(str(key), ()), wording)
            tip = str(rule) if rule else "No rule covers these cases. Type what follows in them."
            return Cell("" if self.prompt else text, text, tip, rule, is_grey=self.is_grey)
        if rule is None:
            return Cell()
        if key is Part.UNLESS:
            source = show_conditions(rule.exceptions[0]) if rule.exceptions else DASH
            text = capital(wording.text(rule.exceptions[0])) if rule.exceptions else DASH
        elif key is Part.STRENGTH:
            source = as_typed(base.strength(rule))
            text = source if rule.strength == CERTAIN else per_cent_range(base.rate(rule).range)
        else:
            atom, form = rule.conclusions[0]
            value = self._grid.predicate.value_of(atom)
            text = source = _ANSWERS[form] if value is None else f"{form.value}{value}"
        return Cell(text, source, str(rule), rule)

    def _asked(self, test: Conditions, wording: Wording) -> str:
        if not test:
            return DASH
        predicate = self._grid.base.vocabulary.described(atoms_in(test)[0])
        literals = [part for part in test if isinstance(part, Literal)]
        if predicate.kind == "yes/no":
            return " and ".join(_ANSWERS[each.form] for each in literals)
        if len(literals) == len(test) and not predicate.is_attribute:
            values = [(each.form, predicate.value_of(each.atom)) for each in literals]
            if all(isinstance(value, Constant) for _, value in values):
                return " and ".join(f"{form.value}{value}" for form, value in values)
        text = " and ".join(p.answer or p.topic for p in wording.within(test).phrases(test))
        return band.expand(r"\1\2 to \3\4") if (band := _BAND.fullmatch(text)) else text

    def write(self, draft: GridEdit, texts: Texts) -> None:
        if not (texts := self.changed(texts)):
            return
        grid, first, subjects = self._grid, next(iter(texts.values())), self._subjects
        rule, tests = self._rule or Rule((), ()), dict(self.tests)
        for key, typed in texts.items():
            with typed.reading() as text:
                if isinstance(key, Part):
                    rule = self._with(draft, rule, key, "" if typed.is_blank else text)
                elif typed.is_blank or typed.folded == OTHERWISE:
                    tests.pop(str(key), None)
                elif text != self.cell(key).source:
                    asked = draft.lexicon.input_for(str(key), [text], subjects)
                    others = (test for name, test in tests.items() if name != asked.name)
                    beside = sum((*others, *rule.exceptions), ())
                    tests[asked.name] = draft.lexicon.test(asked, text, subjects, beside)
        if not rule.conclusions:
            raise texts.get(Part.THEN, first).refusal(f"the row needs its {grid.title}", Incomplete)
        if tests != self.tests or not self._rule:
            if not tests and self.label != OTHERWISE:
                raise first.refusal("the row needs at least one test", Incomplete)
            rule = replace(rule, premises=sum(tests.values(), ()), is_otherwise=not tests)
        if self._rule:
            draft.change(self._rule, rule, first)
        else:
            draft.add(rule, grid.last_rule, first)

    def _with(self, draft: GridEdit, rule: Rule, part: Part, text: str) -> Rule:
        predicate, lexicon = self._grid.predicate, draft.lexicon
        if part is Part.UNLESS:
            exceptions = (lexicon.conditions(text, self._subjects),) if text else ()
            return replace(rule, exceptions=exceptions)
        if part is Part.STRENGTH:
            figure = read_figure(text) if text else CERTAIN
            strength = figure.as_chance() if isinstance(figure, BareNumber) else figure
            return self._grid.base.with_strength(rule, strength)
        if not text:
            return replace(rule, conclusions=())
        name = text.removeprefix("not ")
        is_denied = known_value(predicate, text) is None and name != text
        is_denied &= known_value(predicate, name) is not None
        value = lexicon.value(predicate, name if is_denied else text)
        head = literal_of(predicate, self._subjects, value)
        return replace(rule, conclusions=(negate(head) if is_denied else head,))


class ScoreGrid(Grid):
    kind = "Score"

    def __init__(self, base: BaseFigures, predicate: Predicate, score: Score, marks: Marks) -> None:
        super().__init__(base, predicate, marks)
        self.score, self.new_row = score, CriterionRow(self, None)
        self.columns = {Part.TEST: self.title, Part.POINTS: Part.POINTS.value}
        self.rows = [*(CriterionRow(self, at) for at in range(len(score.criteria))), self.new_row]

    @property
    def statements(self) -> list[Rule | Score]:
        return [self.score]


class CriterionRow(Row):
    def __init__(self, grid: ScoreGrid, place: int | None) -> None:
        self._grid, self._place = grid, place
        self._old = None if place is None else grid.score.criteria[place]
        self.prompt, self.shown = ("", [self._old]) if self._old else ("Add a criterion…", [])

    def cell(self, key: Key) -> Cell:
        if (old := self._old) is None:
            return Cell()
        if key is Part.POINTS:
            return Cell(old.shown_points, str(old.points))
        grid, source = self._grid, show_conditions(old.conditions)
        text = capital(criterion_text(old, grid.score.head, grid.base.vocabulary))
        is_plain = "“" not in text and isinstance(old.points, Constant)
        return Cell(text, text if is_plain else source, source)

    def write(self, draft: GridEdit, texts: Texts) -> None:
        if not (texts := self.changed(texts)):
            return
        score, old, first = self._grid.score, self._old, next(iter(texts.values()))
        for part in (Part.TEST, Part.POINTS):
            if texts[part].is_blank if part in texts else not old:
                cause = f"the criterion needs its {part.value.lower()}"
                raise texts.get(part, first).refusal(cause, Incomplete)
        points, conditions = (old.points, old.conditions) if old else (0, ())
        if typed := texts.get(Part.TEST):
            with typed.reading() as text:
                conditions = draft.lexicon.conditions(text, tuple(score.head.variables()))
        if typed := texts.get(Part.POINTS):
            with typed.reading() as text:
                amount = Variable(text[1:]) if text.startswith("?") else read_amount(text)
                if amount is None or isinstance(amount, str):
                    raise ValueError(f"“{text}” is no number of points")
                points = amount
        draft.set_criterion(score, self._place, Criterion(points, conditions))

    def remove(self, draft: GridEdit) -> None:
        if self._old:
            draft.set_criterion(self._grid.score, self._place, None)
