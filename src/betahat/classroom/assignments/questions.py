"""The keys with which a problem asks for a quantity, and its milestones. The teacher's answers are proved, not kept."""

from __future__ import annotations

from collections.abc import Sequence
from fractions import Fraction

from betahat import model as m
from betahat.checker import Step
from betahat.checker.arithmetic.amounts import Amount, shown
from betahat.classroom.assignments.calculations import Calculation, Data, entries_of
from betahat.classroom.assignments.finds import Find
from betahat.classroom.assignments.statements import Setting, bare, has_sides, sides_of
from betahat.classroom.assignments.typed_numbers import agrees, number_of
from betahat.classroom.forms import form
from betahat.fields import Fields
from betahat.model import Expr

MOST_SOUGHT, MOST_ENTRIES, MOST_MILESTONES = 20, 36, 20
_MILESTONES = "milestones = [{ statement = '''tr(H) = p''', points = 1 }]"


def _answers(own: Fields, count: int) -> list[str]:
    value = own.values.get("answer", [])
    answers = value if isinstance(value, list) else [value]
    if not all(type(each) in (str, int, float) and str(each).strip() for each in answers):
        raise own.error("answer", "answer must be a formula in quotes or a number, or a list of those")
    if len(answers) not in (0, count):
        raise own.error("answer", f"give one answer for each quantity under find: {count}, not {len(answers)}")
    return [bare(str(each).strip()) for each in answers]


def _refuse(own: Fields, keys: Sequence[str], cause: str) -> None:
    if key := next((key for key in keys if key in own.values), ""):
        raise own.error(key, f"{key} {cause}")


def _check_numbers(own: Fields, calculation: Calculation) -> None:
    texts, answers = own.texts("find"), _answers(own, len(calculation.quantities))
    _refuse(own, ("in_terms_of", "milestones", "leap"), "is for formulas, and this problem asks for numbers")
    if not 1 <= calculation.digits <= 12:
        raise own.error("digits", "digits must be from 1 to 12")
    for place, (text, quantity) in enumerate(zip(texts, calculation.quantities, strict=True)):
        if not 0 < len(entries := entries_of(quantity)) <= MOST_ENTRIES:
            raise own.error("find", f"{text} must have at most {MOST_ENTRIES} entries; ask for some of them", text)
        values = [value for entry in entries if (value := calculation.number(entry)) is not None]
        if len(values) < len(entries):
            source = "the data" if calculation.data else "the numbers that are given"
            raise own.error("find", f"{source} do not determine {text}; define it under given", text)
        if not answers:
            continue
        typed = answers[place].strip("()[]").split(",")
        numbers = [number for each in typed if (number := number_of(each)) is not None]
        if len(numbers) < len(typed):
            raise own.error("answer", f"write {answers[place]} as a decimal, or several with commas", answers[place])
        if len(numbers) != len(values) or not all(map(agrees, numbers, values)):
            right = ", ".join(shown(Amount(each).centre.scalar) for each in values)
            raise own.error("answer", f"{text} is {right}, not {answers[place]}", answers[place])


def _check_formulas(own: Fields, setting: Setting, finds: Sequence[Find], facts: Sequence[Step]) -> None:
    _refuse(own, ("digits", "working"), "is for numbers, which need data and a formula, or numbers under given")
    texts, answers = own.texts("find"), _answers(own, len(finds))
    for place, (text, find) in enumerate(zip(texts, finds, strict=True)):
        opened = find.quantity.definition if isinstance(find.quantity, m.Named) else find.quantity
        if not isinstance(find.quantity, m.Node) or find.worked_out(opened):
            cause = "would count as worked out as it is defined; list under in_terms_of all that an answer may hold"
            raise own.error("find", f"{text} {cause}", text)
        if any(form(lhs) == form(find.quantity) and find.worked_out(rhs) for lhs, rhs in map(sides_of, facts)):
            raise own.error("facts", f"a fact gives {text} away, since facts are printed on the sheet")
        if answers:
            steps = setting.proved(own, "answer", "answer", f"${bare(text)} = {answers[place]}$", answers[place])
            if left := find.left_in(sides_of(steps[-1])[1]):
                cause = "is not under in_terms_of" if find.symbols else "is left; list what may stay under in_terms_of"
                raise own.error("answer", f"the answer is not worked out: {m.text(left[0])} {cause}", answers[place])


def _written_out(quantity: Expr, n: Expr, data: Data | None) -> Expr:
    """The model keeps n as a letter, so a column such as the residuals is asked for by its entries."""
    if not data or m.shape(quantity) != (n, 1) or data.fit.n > MOST_ENTRIES:
        return quantity
    return m.blocks([[m.Entry(quantity, row + 1)] for row in range(data.fit.n)])


def sought(
    own: Fields, setting: Setting, data: Data | None, facts: Sequence[Step]
) -> tuple[tuple[Find, ...], Calculation | None]:
    """Numbers are asked for where there are data, or where the given numbers determine every quantity."""
    if len(texts := own.texts("find")) > MOST_SOUGHT:
        raise own.error("find", f"a problem may ask for at most {MOST_SOUGHT} quantities")
    if not (asked := [setting.quantity(own, "find", text) for text in texts]):
        return (), None
    quantities = tuple(_written_out(quantity, setting.model.n, data) for quantity, _ in asked)
    if len(set(map(form, quantities))) < len(quantities):
        raise own.error("find", "find lists one quantity twice")
    given = (step for premise in setting.premises for step in premise.steps if step.relation in ("=", "≈"))
    equations = map(sides_of, filter(has_sides, given))
    stated = tuple((lhs, rhs) for lhs, rhs in equations if m.free(lhs) and not m.free(rhs))
    digits, working = own.get("digits", int, Calculation.digits), own.get("working", bool, Calculation.working)
    calculation = Calculation(quantities, setting.model, asked[0][1], data, stated, digits, working)
    entries = [entry for each in quantities for entry in entries_of(each)]
    numeric = stated and entries and all(calculation.number(entry) is not None for entry in entries)
    if data or numeric and not own.texts("in_terms_of"):
        _check_numbers(own, calculation)
        return (), calculation
    symbols = tuple(setting.quantity(own, "in_terms_of", text)[0] for text in own.texts("in_terms_of"))
    finds = tuple(Find(quantity, assumptions, setting.model, symbols) for quantity, assumptions in asked)
    _check_formulas(own, setting, finds, facts)
    return finds, None


def milestones_of(own: Fields, setting: Setting, points: Fraction) -> tuple[tuple[Step, Fraction], ...]:
    values = own.values.get("milestones", [])
    if not isinstance(values, list) or not all(isinstance(value, dict) for value in values):
        raise own.error("milestones", f"each milestone has a statement and its points, as in {_MILESTONES}")
    if len(values) > MOST_MILESTONES:
        raise own.error("milestones", f"a problem may have at most {MOST_MILESTONES} milestones")
    found = []
    for table in own.tables("milestones"):
        table.only("statement", "points")
        if not (text := table.get("statement", str, "").strip()):
            raise table.missing(f"a milestone's statement is missing, as in {_MILESTONES}")
        first, *rest = setting.proved(table, "milestones", "milestone", text)
        if rest:
            raise table.error("milestones", f"the milestone {text} must be one statement, not a chain", text)
        if "points" not in table.values:
            raise table.error("milestones", f"the milestone {text} has no points", text)
        found.append((first, table.number("points", 10_000)))
    if (total := sum(each for _, each in found)) > points:
        raise own.error("milestones", f"the milestones have {float(total):g} points, and the problem {float(points):g}")
    return tuple(found)
