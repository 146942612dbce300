"""The grammar of facts and rules, with the checks that one of them needs by itself."""

from kbedit import limits
from kbedit.belief.ranges import Range
from kbedit.language.parsing.binding import half_shared_mistake, require_bound, safe_conditions
from kbedit.language.parsing.condition_grammar import read_arguments, read_conditions, read_literal
from kbedit.language.parsing.cursor import NAMES, Cursor, Mistake, is_symbol
from kbedit.language.parsing.tokens import Kind
from kbedit.language.syntax.conditions import atoms_in, bound_by
from kbedit.language.syntax.diagnostics import Fix
from kbedit.language.syntax.statements import Counts, Fact, Rule, Strength
from kbedit.language.syntax.terms import Condition, Form, Literal, Variable, show_number


def read_fact_or_rule(cursor: Cursor) -> Fact | Rule:
    name = None
    if cursor.at(":", ahead=1):
        name = cursor.name("rule")
        cursor.take()
    if cursor.peek(1).kind in NAMES or cursor.at("not", ahead=1):
        if cursor.at_word("base"):
            return _read_base_rate(cursor, name)
        if cursor.at_word("otherwise"):
            return _read_otherwise(cursor, name)
    if any(is_symbol(token, "->") for token in cursor.tokens):
        return _read_rule(cursor, name)
    return _read_fact(cursor, name)


def _read_lone_conclusion(cursor: Cursor, what: str, example: str) -> tuple[Literal, Strength]:
    cursor.take()
    conclusion = read_literal(cursor, "a conclusion")
    if cursor.at("->", "&", "|", "or", "unless"):
        cause = f"{what} has one conclusion and no premises, as in `{example}`"
        raise cursor.mistake(cause, cursor.peek())
    strength = read_strength(cursor)
    cursor.finish("a strength or the end of the statement")
    return conclusion, strength


def _read_otherwise(cursor: Cursor, name: str | None) -> Rule:
    conclusion, strength = _read_lone_conclusion(cursor, "`otherwise`", "otherwise not owed(?c)")
    return Rule((), (conclusion,), strength=strength, name=name, is_otherwise=True)


def _read_base_rate(cursor: Cursor, name: str | None) -> Rule:
    first = cursor.peek()
    conclusion, strength = _read_lone_conclusion(cursor, "a base rate", "base flu(?x) 120 of 1000")
    rule = Rule((), (conclusion,), strength=strength, name=name)
    if strength.is_certain:
        cause = (
            "a base rate says how often, as in `120 of 1000` or `[0.1, 0.15]`; it is not certain"
        )
        fix = Fix("Make it counted", str(rule.with_strength(strength.counted())))
        raise cursor.mistake(cause, first, fix)
    return rule


def _read_fact(cursor: Cursor, name: str | None) -> Fact:
    if cursor.at("known", "unknown") and not cursor.at("(", ahead=1):
        cause = "`known` and `unknown` are for premises; whatever is not stated is unknown"
        raise cursor.mistake(cause, cursor.peek())
    literal = read_literal(cursor, "a statement")
    if cursor.at("&", "|", "or", "unless") and cursor.peek(1).kind is not Kind.END:
        cause = "a rule needs `->` and a conclusion; a fact is one atom on a line"
        raise cursor.mistake(cause, cursor.peek())
    strength = read_strength(cursor)
    cursor.finish("`->`, a strength or the end of the statement")
    require_ground(cursor, "a fact", "; to cover every individual, write a rule")
    return Fact(literal.atom, literal.form is Form.TRUE, strength, name)


def require_ground(cursor: Cursor, what: str, advice: str = "") -> None:
    for token in cursor.tokens:
        if token.kind is Kind.VARIABLE:
            cause = f"{what} cannot hold a variable such as ?{token.value}{advice}"
            raise Mistake(cause, token.start, token.end)


def _read_rule(cursor: Cursor, name: str | None) -> Rule:
    first = cursor.peek()
    start = cursor.position
    premises = read_conditions(cursor)
    if cursor.at("unless"):
        raise cursor.mistake("`unless` goes after the conclusion", cursor.peek())
    if not cursor.at("->"):
        raise cursor.expected("`&` or `->`")
    premises = safe_conditions(cursor, start, premises, set())
    if not atoms_in(premises):
        raise cursor.mistake(
            "a rule needs an atom among its premises; or else, state a fact", first
        )
    bound = bound_by(premises)

    cursor.take()
    start = cursor.position
    conclusions = _read_conclusions(cursor)
    require_bound(cursor, start, bound)

    exceptions = []
    while cursor.accept("unless"):
        exceptions.append(_read_exception(cursor, premises, bound))

    strength = read_strength(cursor)
    if cursor.at("unless"):
        raise cursor.mistake("`unless` goes before the strength", cursor.peek())
    derivations = _read_derivations(cursor, strength, bound) if cursor.at_word("from") else ()
    cursor.finish("`unless`, a strength or the end of the rule")
    rule = Rule(premises, conclusions, tuple(exceptions), strength, name, derivations)
    if len(rule.conditions()) + len(conclusions) > limits.MAX_CONDITIONS:
        cause = f"a rule may have at most {limits.MAX_CONDITIONS} premises and other conditions"
        raise cursor.mistake(cause, first)
    return rule


def _read_exception(
    cursor: Cursor, premises: tuple[Condition, ...], bound: set[Variable]
) -> tuple[Condition, ...]:
    start = cursor.position
    exception = safe_conditions(cursor, start, read_conditions(cursor), bound)
    inner = {variable for premise in premises for variable in premise.variables()} - bound
    for variable in (v for part in exception for v in part.variables() if v in inner):
        raise half_shared_mistake(variable, cursor.tokens[start:])
    return exception


def _read_conclusions(cursor: Cursor) -> tuple[Literal, ...]:
    if cursor.accept("false"):
        return ()
    conclusions = cursor.separated(lambda c: read_literal(c, "a conclusion"), "|", "or")
    if cursor.at("&", ",", "->") and cursor.peek(1).kind is not Kind.END:
        raise cursor.mistake("a rule has one conclusion; write a rule for each", cursor.peek())
    return conclusions


def _read_derivations(
    cursor: Cursor, strength: Strength, bound: set[Variable]
) -> tuple[tuple[Literal, ...], ...]:
    start, keyword = cursor.position, cursor.take()
    derivations = cursor.separated(lambda c: c.separated(_read_parent, "&"), "|", "or")
    if strength != Strength() or cursor.at("[") or cursor.at_number():
        cause = "a rule with `from` takes its strength from its parents, so it cannot state one"
        raise Mistake(cause, keyword.start, keyword.end)
    require_bound(cursor, start, bound)
    return derivations


def _read_parent(cursor: Cursor) -> Literal:
    form = Form.FALSE if cursor.accept("not") else Form.TRUE
    return Literal(read_arguments(cursor, cursor.name("rule", "the name of a rule or fact")), form)


def read_strength(cursor: Cursor) -> Strength:
    stated = read_range(cursor) if cursor.at("[") else None
    if not cursor.at_number():
        return Strength(stated)
    if stated is None and not cursor.at("of", ahead=1) and cursor.peek(1).kind not in NAMES:
        raise _bare_number(cursor)
    return Strength(stated, _read_counts(cursor))


def read_range(cursor: Cursor) -> Range:
    opening = cursor.peek()
    cursor.require("[", "a range such as [0.9, 1]")
    low = cursor.probability()
    high = cursor.probability() if cursor.accept(",") else low
    cursor.require("]", "`,` or `]`" if low is high else "`]`")
    if low > high:
        swapped = str(Strength(Range(high, low)))
        fix = cursor.rewritten(f"Write {swapped}", opening, cursor.peek(-1), swapped)
        cause = f"the low end, {show_number(low)}, is above the high end, {show_number(high)}"
        raise cursor.mistake(cause, opening, fix)
    return Range(low, high)


def _bare_number(cursor: Cursor) -> Mistake:
    first = cursor.peek()
    cursor.probability()
    last = cursor.peek(-1)
    typed = cursor.text[first.start : last.end]
    meanings = {f"[{typed}, 1]": "at least", f"[{typed}]": "exactly"}
    if cursor.at("/", ahead=-2) and first.value.isdigit() and last.value.isdigit():
        meanings[f"{first.value} of {last.value}"] = "trials"
    offers = [f"{text} ({meaning})" for text, meaning in meanings.items()]
    fixes: list[Fix] = [
        cursor.rewritten(f"Write {offer}", first, last, text)
        for offer, text in zip(offers, meanings, strict=True)
    ]
    cause = f"a bare number is no strength; write {' or '.join(offers)}"
    return cursor.mistake(cause, first, *fixes)


def _read_counts(cursor: Cursor) -> Counts:
    first = cursor.peek()
    successes = cursor.number()
    cursor.require("of", "`of`, as in `3 of 4`")
    trials = cursor.number("the number of trials")
    last = cursor.peek(-1)
    if not (isinstance(successes, int) and isinstance(trials, int)) or min(successes, trials) < 0:
        raise cursor.mistake("successes and trials are whole numbers, 0 or more", first)
    if any("." in token.value and "e" not in token.value.lower() for token in (first, last)):
        # 1.000 is a thousand in much of the world.
        raise cursor.mistake("write successes and trials without a point or separators", first)
    if trials > limits.MAX_TRIALS:
        raise cursor.mistake(f"there may be at most {limits.MAX_TRIALS:,} trials", first)
    if successes > trials:
        swapped = str(Counts(trials, successes))
        fix = cursor.rewritten(f"Write {swapped}", first, last, swapped)
        raise cursor.mistake(f"more successes ({successes}) than trials ({trials})", first, fix)
    return Counts(successes, trials)
