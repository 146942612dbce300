"""The grid of chances: a column for each value, and a row for each class or sign."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from math import tanh

from kbedit.belief.rates import Rate
from kbedit.explain.analysis.rate_tables import RateClass, RateTable, Value, literal_of
from kbedit.explain.wording import per_cent, per_cent_range, times
from kbedit.language.syntax.declarations import Choices
from kbedit.language.syntax.scores import Score
from kbedit.language.syntax.statements import Rule, Strength
from kbedit.language.syntax.terms import Conditions, Form, Literal
from kbedit.language.vocabulary.predicates import Predicate
from kbedit.workspace.grids.editing import GridEdit
from kbedit.workspace.grids.grid import BaseFigures, Cell, Grid, Key, Marks, Part, Row, Texts
from kbedit.workspace.grids.shares import (
    Figures,
    each_by_itself,
    figure_in,
    mirrored,
    with_one_total,
    yes_or_no,
)
from kbedit.workspace.grids.typed import (
    Incomplete,
    Refusal,
    Typed,
    as_typed,
)

IN_GENERAL = "In general"
_OF_ROWS = "Of the cases in each row, how many fall in each column?"
_OF_COLUMNS = "Of the cases in each column, how many show the sign?"
_FULL_TINT = 2.5  # in log-odds


class ChanceGrid(Grid):
    kind = "Chances"

    def __init__(
        self, base: BaseFigures, predicate: Predicate, rules: Sequence[Rule], marks: Marks
    ):
        super().__init__(base, predicate, marks)
        written = set(rules)  # the marks may be from before a rest was written out
        self.rests = {rule: rate for rule, rate in marks.rests.items() if rule not in written}
        self.table = table = RateTable(predicate, [*rules, *self.rests], base.vocabulary)
        self.others = [rule for rule in table.others if rule in written]
        self.pulls = {each.rule: each for each in table.pulls(self.rate)}
        self.columns = {Part.TEST: self.title}
        self.column_noun = "value" if predicate.has_value else ""
        for value in table.values:
            self.columns[value] = str(value) if predicate.has_value else "yes" if value else "no"
        self.general, *self.classes = self._class_rows()
        self.signs = [SignRow(self, sign, own) for sign, own in table.signs.items()]
        self.new_class, self.new_sign = ClassRow(self, None), SignRow(self, None, {})
        self.rows = [self.general]
        if self.signs or not self.classes:
            self.rows += [Row(_OF_COLUMNS), *self.signs, self.new_sign]
        if self.classes or not self.signs:
            place = 1 if self.classes else len(self.rows)
            self.rows[place:place] = [Row(_OF_ROWS), *self.classes, self.new_class]

    def keep_strongest(self, also: object = None) -> None:
        """Keep only the row that speaks most for each value, and any that has the rule `also`."""
        flat = [ClassRow(self, own) for own in self.table.classes.values() if own.premises]
        kinds: list[list[Row]] = [[each for each in flat if each.rules], [*self.signs]]
        self.rows = [self.general]
        for heading, rows in zip((_OF_ROWS, _OF_COLUMNS), kinds, strict=True):
            pulls = ({row: row.cell(value).pull for row in rows} for value in self.table.values)
            best = (
                max(own, key=own.__getitem__) for own in pulls if any(p > 0 for p in own.values())
            )
            if kept := dict.fromkeys([*best, *(row for row in rows if also in row.rules)]):
                self.rows += [Row(heading), *kept]

    @property
    def statements(self) -> list[Rule | Score]:
        return [rule for row in (self.general, *self.classes, *self.signs) for rule in row.rules]

    def rate(self, rule: Rule) -> Rate:
        return self.rests.get(rule) or self.base.rate(rule)

    def cell_of(self, rule: Rule, what: str, is_mirrored: bool = False) -> Cell:
        """Return the cell for a rule's rate, or for the rest of its cases."""
        is_rest, strength = rule in self.rests, self.base.strength(rule)
        (span, counts), pull = self.rate(rule), self.pulls.get(rule)
        if is_mirrored:
            span, strength = span.negated(), mirrored(strength)
        if strength.counts and counts and counts[1]:
            text = per_cent(strength.counts.successes / strength.counts.trials)
            figures = f"{strength.counts}, so {per_cent_range(span)}"
        elif span == (0, 1):
            return Cell(tip=what) if is_rest else Cell("untried", as_typed(strength), what, rule)
        else:
            text = figures = per_cent_range(span)
        lines = [what, figures]
        if pull and pull.ratio is not None:
            lines.append(
                f"Likelihood ratio {times(pull.ratio)}: the sign multiplies the odds by it"
            )
        if is_rest:
            lines.append("No line states this. It is what the other rows leave.")
        tint = tanh(pull.weight / _FULL_TINT) * (-1 if is_mirrored else 1) if pull else 0
        source = as_typed(strength) if counts or not is_rest else text
        return Cell(text, source, "\n".join(lines), None if is_rest else rule, tint, is_rest)

    def add_value(self, draft: GridEdit, title: str) -> None:
        if not isinstance(self.predicate.domain, Choices):
            raise Refusal(f"{self.title} has no declared list of values to add to")
        if draft.lexicon.value(self.predicate, title, is_meant_as_new=True) in self.columns:
            raise Refusal(f"“{title}” is a column already")
        draft.notes.clear()

    def remove_column(self, draft: GridEdit, key: Key) -> None:
        domain, declaration = self.predicate.domain, self.predicate.declaration
        if isinstance(key, Part | bool) or len(self.table.values) < 3:
            raise Refusal(f"the column “{self.columns[key]}” cannot be removed")
        nothing = Typed("0", f"Column “{self.columns[key]}”")
        for row in (self.general, *self.classes, *self.signs):
            if rule := row.cell(key).rule:
                if isinstance(row, ClassRow) and rule.strength.is_counted:
                    row.write(draft, {key: nothing}, leaving=key)  # its cases leave the total
                draft.remove(rule)
        if declaration and isinstance(domain, Choices):
            kept = tuple(each for each in domain.values if each != key)
            draft.lexicon.redeclare(replace(declaration, domain=replace(domain, values=kept)))

    def last_rule(self, rows: Sequence[Row]) -> Rule | None:
        """Return the rule below which a row goes that is added to these."""
        rules = [rule for row in (self.general, *rows) for rule in row.rules]
        return max(rules, key=self._places.__getitem__, default=None)

    @cached_property
    def _places(self) -> dict[Rule, int]:
        return {rule: place for place, rule in enumerate(self.table.rules)}

    def _class_rows(self) -> Iterator["ClassRow"]:
        """Yield each class below the one that it lies in, and `otherwise` last."""
        children = defaultdict(list)
        for own in sorted(self.table.classes.values(), key=lambda each: each.is_otherwise):
            children[self.table.base if own.is_otherwise else own.parent].append(own)
        pending = [(self.table.base, -1)]
        while pending:
            own, depth = pending.pop()
            yield ClassRow(self, own, max(depth, 0))
            pending += ((child, depth + 1) for child in reversed(children[own]))


class ClassRow(Row):
    """How often each value holds in one class. Its counts share one total."""

    def __init__(self, grid: ChanceGrid, own: RateClass | None, depth: int = 0) -> None:
        self._grid, self._own, self.depth = grid, own or RateClass(()), depth
        self.prompt = "" if own else "Add a class of cases…"
        self.rules = [rule for rule in self._own.rules.values() if rule not in grid.rests]
        self.shown = list(self._own.rules.values())
        self.is_grey = bool(self.shown) and not self.rules

    @cached_property
    def _name(self) -> Cell:
        own, grid = self._own, self._grid
        if not own.premises:
            name = "" if self.prompt else "Otherwise" if own.is_otherwise else IN_GENERAL
            return Cell(name, name)
        whole = grid.base.words(own.premises, grid.predicate)
        added = grid.base.words(own.added, grid.predicate) if self.depth else whole
        return Cell(added, whole, whole, is_grey=self.is_grey)

    def cell(self, key: Key) -> Cell:
        if isinstance(key, Part):
            return self._name
        grid, rules = self._grid, self._own.rules
        is_mirrored = isinstance(key, bool) and (not key) in rules
        if (rule := rules.get(not key if is_mirrored else key)) is None:
            return Cell()
        what = f"{self._name.source} → {grid.title}: {grid.columns[key]}"
        return grid.cell_of(rule, what, is_mirrored)

    def outcomes(self, key: Key) -> dict[str, tuple[Rule, Value]]:
        grid = self._grid
        return {grid.columns[v]: (rule, v) for rule in self.rules[:1] for v in grid.table.values}

    def write(self, draft: GridEdit, texts: Texts, leaving: Value | None = None) -> None:
        if not (texts := self.changed(texts)):
            return
        grid, own, first = self._grid, self._own, next(iter(texts.values()))
        typed = {key: each for key, each in texts.items() if not isinstance(key, Part)}
        premises = self._premises(draft, texts.get(Part.TEST), first)
        figures = self._figures(typed)
        if self.prompt and not any(figures.values()):
            raise first.refusal("the row needs a chance", Incomplete)
        below = self.rules[-1] if self.rules else grid.last_rule(grid.classes)
        if premises and not self.rules:
            draft.add_text("", below)
        for value, strength in figures.items():
            origin, old = typed.get(value, first), own.rules.get(value)
            if self is grid.general and strength and strength.is_certain:
                raise origin.refusal("what holds in general cannot be certain")
            new = Rule(premises, (grid.table.literal(value),), is_otherwise=own.is_otherwise)
            if old in self.rules and old and value != leaving:
                if strength is None:
                    draft.remove(old)
                    continue
                new = old if premises == own.premises else new.with_name(old.name)
                with origin.reading():
                    draft.change(old, grid.base.with_strength(new, strength), origin)
            elif strength and old not in self.rules and (self.is_grey or value in typed or not old):
                draft.add(new.with_strength(strength), below, origin)

    def _premises(self, draft: GridEdit, label: Typed | None, first: Typed) -> Conditions:
        if self.prompt and (label is None or label.is_blank):
            raise first.refusal("the row needs a name", Incomplete)
        if label is None or (self.is_grey and label.text == self._name.source):
            return self._own.premises
        if not (self.prompt or self._own.premises) or label.is_blank:
            raise label.refusal(f"this row must keep its name, “{self._name.source}”")
        with label.reading() as text:
            premises = draft.lexicon.conditions(text, self._grid.predicate.subjects)
        twin = self._grid.table.classes.get((frozenset(premises), False), self._own)
        if twin is not self._own and ClassRow(self._grid, twin).rules:
            raise label.refusal("another row is about the same cases")
        return premises

    def _figures(self, typed: Mapping[Value, Typed]) -> Figures:
        """Return each value's strength after this typing. Yes and no have one between them."""
        grid, rules = self._grid, self._own.rules
        known = (v for v, rule in rules.items() if rule in self.rules or self.cell(v).source)
        old = {value: grid.base.strength(rules[value]) for value in known}
        is_counted = any(rule.strength.is_counted for rule in grid.general.rules)
        if grid.predicate.is_attribute:
            return with_one_total(old, typed, is_counted)
        if grid.predicate.has_value:
            return each_by_itself(old, typed)
        side = next(iter(rules), True)
        return {side: yes_or_no(side, old.get(side), typed, is_counted)}


class SignRow(Row):
    """How often each value brings one sign."""

    def __init__(self, grid: ChanceGrid, sign: Literal | None, rules: Mapping[Value, Rule]) -> None:
        self._grid, self.sign, self._by_value = grid, sign, rules
        self.prompt = "" if sign else "Add a sign…"
        self.shown = self.rules = list(rules.values())

    @cached_property
    def _name(self) -> str:
        return self._grid.base.words((self.sign,), self._grid.predicate) if self.sign else ""

    def cell(self, key: Key) -> Cell:
        grid = self._grid
        if isinstance(key, Part):
            return Cell(self._name, self._name, self._name)
        if (rule := self._by_value.get(key)) is None:
            return Cell()
        return grid.cell_of(rule, f"{grid.title}: {grid.columns[key]} → {self._name}")

    def outcomes(self, key: Key) -> dict[str, tuple[Rule, Value]]:
        grid, rule = self._grid, self.cell(key).rule
        if not (rule and self.sign):
            return {}
        sign = grid.base.vocabulary.described(self.sign.atom)
        values = sign.values if sign.is_attribute else () if sign.has_value else (True, False)
        shown = (literal_of(sign, grid.predicate.subjects, value) for value in values)
        words = (grid.base.words((each,), grid.predicate) for each in shown)
        pairs = zip(words, values, strict=True)
        return {f"{grid.columns[key]}, with “{text}”": (rule, value) for text, value in pairs}

    def write(self, draft: GridEdit, texts: Texts) -> None:
        if not (texts := self.changed(texts)):
            return
        grid, first = self._grid, next(iter(texts.values()))
        typed = {key: each for key, each in texts.items() if not isinstance(key, Part)}
        figures: Figures = {v: grid.base.strength(rule) for v, rule in self._by_value.items()}
        figures |= {value: self._figure(value, each) for value, each in typed.items()}
        if self.prompt and not any(figures.values()):
            raise first.refusal("the row needs a chance", Incomplete)
        sign = self._sign(draft, texts.get(Part.TEST), first)
        below = self.rules[-1] if self.rules else grid.last_rule([*grid.classes, *grid.signs])
        if self.prompt:
            draft.add_text("", below)
        for value, strength in figures.items():
            origin, old = typed.get(value, first), self._by_value.get(value)
            new = Rule((grid.table.literal(value),), (sign,), name=old.name if old else None)
            if old and strength:
                with origin.reading():
                    kept = old if sign == self.sign else new
                    draft.change(old, grid.base.with_strength(kept, strength), origin)
            elif old:
                draft.remove(old)
            elif strength:
                draft.add(new.with_strength(strength), below, origin)

    def _sign(self, draft: GridEdit, label: Typed | None, first: Typed) -> Literal:
        """New words over a yes-or-no sign reword it, where words that are known name another."""
        if self.sign and label is None:
            return self.sign
        if label is None or label.is_blank:
            raise (label or first).refusal("the row needs a name", Incomplete)
        grid, lexicon = self._grid, draft.lexicon
        old = grid.base.vocabulary.described(self.sign.atom).declaration if self.sign else None
        with label.reading() as text:
            is_plain = self.sign and self.sign.form is Form.TRUE and old and not old.domain
            if self.sign and old and is_plain and not lexicon.is_sign(text):
                lexicon.redeclare(
                    replace(old, affirmation=text) if old.affirmation else replace(old, text=text)
                )
                return self.sign
            sign = lexicon.sign(text, grid.predicate.subjects)
        if sign != self.sign and sign in grid.table.signs:
            raise label.refusal("another row is about the same sign")
        if grid.base.vocabulary.described(sign.atom).purpose == "goal":
            raise label.refusal(f"“{label.text}” is a goal, so it cannot be a sign")
        return sign

    def _figure(self, value: Value, typed: Typed) -> Strength | None:
        """A number alone is a count where the cell, or else its column, has counts."""
        rows = [self] if value in self._by_value else self._grid.signs
        rules = filter(None, (row._by_value.get(value) for row in rows))
        totals = Counter(counts and counts[1] for _, counts in map(self._grid.rate, rules))
        return figure_in(typed, max(totals, key=totals.__getitem__, default=None))
