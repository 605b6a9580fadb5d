"""Definitions. Only a fresh name can be defined; a formula for any other is a claim, and so is one that is concluded."""

from __future__ import annotations

from dataclasses import replace
from functools import partial

from betahat import model as m
from betahat.checker.formulas.lines import LAID_DOWN, STATED, Role
from betahat.checker.formulas.symbols import (
    COVARIANCES,
    LIKELIHOODS,
    Target,
    factors,
    inside,
    is_literal,
    name_of,
    symbols_in,
    target_of,
    written,
)
from betahat.checker.judging import moments
from betahat.checker.judging.links import Link, Outcome, Side, both_sides, enter
from betahat.checker.judging.record import Record, holds, is_constant, origin_of
from betahat.checker.meanings import calculus, definitions
from betahat.checker.meanings.definitions import definable, is_coefficient, key_of, standing_of
from betahat.checker.meanings.scope import Definition, Mark
from betahat.checker.meanings.spellings import DATA, DEFINED, FIRM, FREE, SOFT, USUAL, Standing
from betahat.checker.meanings.vocabulary import meanings
from betahat.checker.report import ASSUMPTION, DEFINITION, GIVEN
from betahat.model import Expr
from betahat.proof.verdict import UNDECIDED
from betahat.reader import syntax as s


def introduce(record: Record, link: Link, target: Target, body: s.Node) -> Outcome:
    """Take a link as the definition of its target."""
    scope, variables = record.scope, record.scope.state.variables
    earlier = variables.get(f"{target.name}_i" if target.indices else target.name, variables.get(target.name))

    def job() -> tuple[Definition, Side, Side]:
        enter(scope, link)
        made = definitions.make(scope, target, body)
        if earlier is not None and not target.indices and not target.parameters and not made.indices:
            scope.match(earlier, made.value.definition)
        whole = scope.regression and is_coefficient(scope, target) and not target.symbol.sub[:1].isdigit()
        if whole and not m.is_scalar(made.value):
            scope.conform(m.shape(made.value)[0], scope.m.p)
        name = Side(made.value, made.marks | {(Mark.DEFINED, target.name)}, scope.observation, made.moving)
        return made, name, replace(name, value=made.value.definition)

    attempt = scope.first(job)
    if attempt.value is None:
        scope.state.definitions.pop(key_of(target), None)
        scope.usage.properties.add((target.name, "unknown"))
        return Outcome(UNDECIDED, str(attempt.error), DEFINITION, error=attempt.error)
    made, name, value = attempt.value
    passing = link.line.role is Role.SUPPOSE and is_constant(value.value) and not made.indices and not target.parameters
    if earlier is None and passing and m.is_scalar(value.value):
        del scope.state.definitions[target.name]
        earlier = scope.first(partial(scope.build, target.node)).value
    if earlier is not None and not target.parameters:
        _give_value(record, link, target, made, earlier)
    sides = (name, value) if body is link.right else (value, name)
    return Outcome(GIVEN, f"defines {m.text(name.value)}", DEFINITION, *sides, defines=(target, body))


def _give_value(record: Record, link: Link, target: Target, made: Definition, earlier: Expr) -> None:
    """A symbol already in use as a variable takes the value just defined. If that does not fit, it starts afresh."""
    state, value = record.scope.state, made.value
    if len(made.indices) == 1 and m.is_scalar(value):
        value = m.column_of(value, made.indices[0], m.shape(earlier)[0])
    elif len(made.indices) == 2 and m.is_scalar(value):
        value = m.Table(value, *made.indices, *m.shape(earlier))
    if m.shape(value) == m.shape(earlier) and not isinstance(earlier, m.Named) and earlier not in m.free(value):
        origin = replace(origin_of(link.line), supposed=link.line.role is Role.SUPPOSE and is_constant(made.value))
        record.scope.hypotheses.add(origin.of(m.Equal(earlier, value), value=True))
        state.definitions.pop(f"{target.name}[]" if made.indices else target.name, None)
        record.explain(earlier)
    else:
        state.variables.pop(target.name, None)


def is_fresh(record: Record, target: Target) -> bool:
    """It has no meaning yet, and no value."""
    scope = record.scope
    value, standing = standing_of(scope, target)
    valued = value is not None and record.valued(value) != value
    return standing <= SOFT and not valued and key_of(target) not in scope.state.definitions


def _mentions(body: s.Node, target: Target) -> bool:
    """Whether a formula holds the target, or another member of its family, so that it cannot define it."""
    found, symbols = written(target.node), [each for each, _ in symbols_in(body)]
    lagged = any(isinstance(each.index, s.Sum) for each in symbols if each.symbol.base.name == target.name)
    family = target.indices and not target.symbol.accent and (lagged or target.name not in "xy")
    return bool(found) and any(
        each.symbol.name == found.symbol.name or (family and each.index and each.symbol.base.name == target.name)  # type: ignore[union-attr]
        for each in symbols
    )


def takes_arguments(record: Record, target: Target) -> bool:
    return bool(target.parameters) or (target.name in LIKELIHOODS and record.scope.usage.has("likelihood"))


def _function_standing(record: Record, link: Link, target: Target) -> Standing:
    scope, usage = record.scope, record.scope.usage
    if target.name in scope.state.definitions or target.name in usage.meant - scope.named.keys():
        return DEFINED
    letters = {found.symbol.letter for found, _ in symbols_in(link.right)}
    of_parameters = all(calculus.is_parameter(scope, item) for item in target.parameters)
    if letters.isdisjoint(scope.letters.responses) or not of_parameters or not scope.regression:
        return FREE
    plain = letters.isdisjoint(("E", "log")) and not any(
        getattr(node, "bracket", "") == "|" for node in link.line.nodes
    )
    if (
        plain
        and calculus.SUMS_OF_SQUARES.fullmatch(target.name)
        and not usage.has("ridge", "weights", "restrictions", "powers")
    ):
        return FIRM if len(target.name) > 1 else USUAL
    likelihood = usage.has("likelihood") and target.name in LIKELIHOODS and {"pi", "sigma"} <= letters
    return FIRM if likelihood and "unknown" not in scope.said(target.name) else FREE


def define(record: Record, link: Link, solved_for: set[Expr]) -> Outcome | None:
    """None where the link is not a definition."""
    scope = record.scope
    spelled_out = (
        link.chain.assumes and link.chain.length == 1 and name_of(link.left) in COVARIANCES
    )  # … = Ω = diag(…).
    target = definable(scope, link.left) if link.opens or spelled_out else None
    if target and (outcome := _on_the_left(record, link, target, solved_for)):
        return outcome
    if link.opens and (outcome := _of_function_of(record, link)):
        return outcome
    if link.sign == "=" and (target := _new_on_the_right(record, link)):
        return introduce(record, link, target, link.left)
    return None


def _of_function_of(record: Record, link: Link) -> Outcome | None:
    """log L = … introduces L, and S⁻¹ = … introduces S, if that is still to be done."""
    scope, (head, *rest), span = record.scope, factors(link.left), link.right.span
    group = s.Group(span, "(", (link.right,))
    if rest and name_of(head) in ("log", "ln"):
        node = s.Product(link.left.span, tuple(rest)) if len(rest) > 1 else inside(rest[0])
        target, body = definable(scope, node), s.Product(span, (s.Name(span, "exp"), group))
        if not target or target.name not in ("L", "p", "f") or target.name in scope.state.definitions:
            return None
        firm = _function_standing(record, link, target) == FIRM
        outcome = _as_usual(record, link)[0] if firm else Outcome(GIVEN, kind=DEFINITION)
        made = introduce(record, link, target, body) if outcome else None
        record.explained.add(target.name)
        return made if made and made.error else outcome
    inverted = isinstance(head, s.Sup) and not rest and isinstance(head.script, s.Sum) and is_literal(head.script)
    target = definable(scope, head.base) if inverted and link.line.role in STATED else None  # type: ignore[attr-defined]
    if (
        not target
        or target.name in scope.state.variables
        or not is_fresh(record, target)
        or _mentions(link.right, target)
    ):
        return None
    outcome = introduce(record, link, target, replace(head, base=group))  # type: ignore[call-arg]
    return replace(outcome, left=None, right=None)


def _new_on_the_right(record: Record, link: Link) -> Target | None:
    scope, target = record.scope, definable(record.scope, link.right)
    if not target or target.parameters or link.chain.last is None and not link.opens:
        return None
    unused = scope.state.variables.keys().isdisjoint((target.name, f"{target.name}_i"))
    standing = standing_of(scope, target)[1] if unused and not _mentions(link.left, target) else DATA
    if link.relation.sign in ("=:", "≡", ":=") and standing <= USUAL and not (link.opens and target_of(link.left)):
        return target
    numbered = (found.symbol for found, _ in symbols_in(link.left) if found.symbol.sub.isdigit())
    misnumbered = len(target.symbol.sub) == 1 and any(each.base == target.symbol.base for each in numbered)
    supposed = link.line.role in (Role.ASSUME, Role.SUPPOSE) or link.line.statement.label is not None
    supposed = (
        supposed or name_of(factors(link.left)[-1]) == scope.letters.coefficient and scope.usage.has("restrictions")
    )
    described = (
        scope.said(target.name) - {"scalar", "vector", "matrix"}
        or key_of(target) in scope.pending
        or target.name in scope.usage.shapes
        and link.opens
    )
    if standing != FREE or supposed or misnumbered or described:
        return None
    state = scope.state
    left, scope.state = scope.first(lambda: (enter(scope, link), scope.build(link.left))[1]).value, state
    return None if left is not None and moments.is_primitive(record, left) else target


def _on_the_left(record: Record, link: Link, target: Target, solved_for: set[Expr]) -> Outcome | None:
    scope, role = record.scope, link.line.role
    _name_the_rest(record, link)
    made = scope.state.definitions.get(key_of(target))
    if key_of(target) in scope.ahead:  # This is the line that it was taken from.
        scope.pending.pop(key_of(target), None)
    if made and not made.marks.isdisjoint({(Mark.AHEAD, target.name), (Mark.INHERITED, target.name)}):
        del scope.state.definitions[key_of(target)]
        made = None
    function = takes_arguments(record, target)
    value, standing = (None, _function_standing(record, link, target)) if function else standing_of(scope, target)
    if _is_example(link, target, made, value, standing):
        return introduce(record, link, target, link.right)
    if standing == DATA and not target.indices and (outcome := _decomposition(record, link, target)):
        return outcome
    one_of_many = (
        value is not None
        and m.is_scalar(value)
        and target.symbol.letter in (scope.letters.coefficient, "b")
        and bool(target.symbol.sub or target.indices)
    )
    right = _right_value(record, link) if one_of_many or target.name in scope.state.variables else None
    if right is not None and standing == FREE and value in m.free(right):
        return None
    if right is not None and one_of_many and m.shape(right) == m.shape(scope.m.beta) != (1, 1):
        standing = (
            FREE if name_of(link.left) not in scope.seen else standing
        )  # Then b₀ names a vector, and is no entry.
    standing = _in_context(record, link, target, standing)
    if standing == DATA or _mentions(link.right, target):
        return None
    if standing == DEFINED:
        again = (
            role is Role.DEFINE and key_of(target) in scope.state.definitions and target.name not in scope.usage.meant
        )
        return introduce(record, link, target, link.right) if again else None
    if standing != FREE:
        return _of_known(record, link, target, value, standing)
    if role is not Role.DEFINE and value is not None and _is_tied(record, link, value, solved_for):
        return None
    concluded = _is_concluded(record, link, target)
    if concluded and meanings(scope, target.symbol)[0] and (usual := _as_usual(record, link)[0]):
        return usual
    outcome = introduce(record, link, target, link.right)
    return unsupported(outcome, target) if concluded else outcome


def _right_value(record: Record, link: Link) -> Expr | None:
    scope, state = record.scope, record.scope.state
    value, scope.state = scope.first(lambda: (enter(scope, link), scope.build(link.right))[1]).value, state
    return value


def _is_concluded(record: Record, link: Link, target: Target) -> bool:
    """It follows "so", or is a formula for something that words describe, or for an estimate that nothing defines."""
    scope, role, symbol = record.scope, link.line.role, target.symbol
    if role in LAID_DOWN or (role is not Role.CLAIM and is_literal(link.right)):
        return False
    of_model = scope.regression and (symbol.accent == "hat" or symbol.sup or symbol.sub[1:]) and not target.indices
    variant = (
        of_model
        and role is Role.OPEN
        and meanings(scope, symbol._replace(sub="", sup=""))[1] in (FIRM, DATA)
        and symbol.accent == "hat"
    )
    no_ratio = scope.named.get(target.name) == "t_statistic" and not isinstance(inside(link.right), s.Fraction)
    described = role is not Role.GIVEN and "unknown" in scope.said(target.name)
    return role is Role.CLAIM or no_ratio or described or bool(variant)


def unsupported(outcome: Outcome, target: Target, why: str = "") -> Outcome:
    """We go on with it as a definition, but it is a result that we have nothing to compare with."""
    if outcome.status != GIVEN:
        return outcome
    name = m.text(m.Variable(target.name, 1))
    message = why or f"this is a result, but we do not know what {name} stands for, so we cannot check it"
    return replace(outcome, status=UNDECIDED, message=message, needs=f"the meaning of {name}", fix=target)


def _is_example(link: Link, target: Target, made: Definition | None, value: Expr | None, standing: Standing) -> bool:
    """Numbers may replace a symbol's earlier numbers, or fill a matrix whose letter has no firm meaning."""
    if not (is_literal(link.right) and link.closes and link.sign == "=") or standing == DATA:
        return False
    if made and not m.free(made.value) and (Mark.LITERAL, target.name) in made.marks:
        return True
    computed = target.symbol.letter == "b" or target.name in ("e", "H")
    return value is not None and isinstance(link.right, s.Matrix) and standing < FIRM and not computed


def _is_overall_test(record: Record, link: Link) -> bool:
    """Only the test of all the slopes can be made of one model's sums of squares and its sizes."""
    scope, symbols = record.scope, [found.symbol for found, _ in symbols_in(link.right)]
    sizes = {scope.size(each.name) for each in symbols} - {None}
    sums = [each._replace(sup="squared") if each.name == "R" else each for each in symbols]
    roles = [" ".join(meanings(scope, each)[0]) for each in sums if scope.size(each.name) is None]
    counted = scope.m.k.is_Integer or bool(sizes - {scope.m.n})
    named = any(each.name in ("MSR", "MSE") for each in symbols)
    return named or (
        counted and len(roles) > 1 and all(each.startswith(("ss_", "ms_", "s_sq", "r_sq")) for each in roles)
    )


def _in_context(record: Record, link: Link, target: Target, standing: Standing) -> Standing:
    """The standing of a target, once its role and the right side are taken into account."""
    scope, let = record.scope, link.line.role is Role.DEFINE
    if standing == FIRM and let and target.name.startswith("S_") and "S_x" in scope.usage.assigned:
        return SOFT
    if standing == SOFT and target.name in ("F", "F_star") and _is_overall_test(record, link):
        record.explained.add(target.name)
        return USUAL
    if standing != DATA:
        return standing
    modelled = any(each.error == target.symbol.letter for each in scope.usage.equations)
    if target.name in ("u", "U", "E") and not modelled and target.name not in scope.seen:
        return SOFT  # Only the equation of a model makes it the errors for certain.
    if (
        target.name in "xy"
        and (target.indices or target.name not in scope.seen)
        and any(each.symbol.name == f"{target.name.upper()}_bar" for each in link.line.symbols)
    ):
        return FREE  # xᵢ = Xᵢ − X̄.
    unused_size = let and scope.size(target.name) is not None and target.name not in scope.usage.sizes
    return SOFT if unused_size and not isinstance(link.right, (s.Number, s.Sum)) else DATA


def _is_tied(record: Record, link: Link, value: Expr, solved_for: set[Expr]) -> bool:
    """A formula for a variable that is solved for, is constrained or already has a value is a claim."""
    stated = [each for each in record.scope.hypotheses.stated if isinstance(each.content, m.Equal)]
    open_role = not is_literal(link.right) and link.line.role in (Role.CLAIM, Role.OPEN)
    tied = solved_for.union(*(each.content.names for each in stated if not each.value))
    tied |= {each.content.lhs for each in stated if each.value and open_role}
    described = link.line.role not in STATED and any(
        each.stated and record.foreign(value) & each.content.names and isinstance(each.content, m.Equal)
        for each in record.in_force()
    )
    return described or not (record.foreign(value) or m.free(value) & solved_for).isdisjoint(tied)


def _as_usual(record: Record, link: Link) -> tuple[Outcome | None, set[Expr]]:
    """The first formula for a usual symbol picks among its meanings. Failing that, the letters that none of them has."""
    scope, start, name = record.scope, record.scope.state, name_of(factors(link.left)[0])
    nearest, new = None, None

    def job() -> tuple[Side, Side]:
        scope.introducing = name
        try:
            enter(scope, link)
            left = Side(scope.build(link.left), frozenset(scope.state.marks), scope.observation, scope.moving)
        finally:
            scope.introducing = ""
        return both_sides(scope, replace(link, chain=replace(link.chain, last=left)))

    for attempt in scope.attempts(job):
        if not (sides := attempt.value or getattr(attempt.error, "sides", None)):
            continue
        left, right = sides
        if (
            attempt.value
            and record.plausible(left.value, right.value)
            and holds(verdict := record.decide(left.value, right.value))
        ):
            scope.keep(attempt, start)
            if link.line.role is Role.DEFINE:
                return Outcome(GIVEN, "agrees with the usual meaning", DEFINITION, left, right, verdict), set()
            return Outcome(verdict.status, verdict.message, left=left, right=right, verdict=verdict), set()
        others = record.foreign(right.value) - record.foreign(record.valued(left.value))
        if new is None or len(others) < len(new):
            nearest, new = attempt.state.answers.get(name), others
    scope.state = start
    if nearest is not None and not new:
        scope.state.answers[name] = nearest
    return None, new or set()


def _of_known(record: Record, link: Link, target: Target, value: Expr | None, standing: Standing) -> Outcome | None:
    """The first formula for a usual symbol is one of its meanings, a new meaning, or else a claim."""
    scope, role = record.scope, link.line.role
    let, numeric = role is Role.DEFINE, not any(symbols_in(link.right))
    statistic = standing > SOFT or target.name in ("F", "F_star", "r")
    if (target.name in scope.introduced and not let) or (
        numeric and statistic and not isinstance(link.right, s.Matrix)
    ):
        return None
    scope.introduced.add(target.name)
    outcome, new = _as_usual(record, link)
    if outcome:
        if takes_arguments(record, target):
            introduce(record, link, target, link.right)
        elif (
            outcome.left
            and target.symbol.sub.isdigit()
            and target.symbol.base.name in scope.usage.assigned
            and not scope.usage.has("matrices")
        ):
            scope.state.definitions[target.name] = Definition(
                outcome.left.value
            )  # Whatever the bare letter comes to mean.
        return outcome
    used = target.name in scope.seen
    if standing == FIRM:
        defines = (
            bool(new) and not numeric and role is not Role.SUPPOSE and (let or not used) and _conforms(record, link)
        )
    else:
        defines = let or (not used and (standing == SOFT or (bool(new) and not numeric)))
    if not defines:
        return None
    outcome = introduce(record, link, target, link.right)
    if role in LAID_DOWN or takes_arguments(record, target):
        return outcome
    estimate = (
        value is not None
        and scope.m.y in m.free(value)
        and (is_coefficient(scope, target) or target.symbol.letter == "sigma" or target.name in scope.named)
    )
    guessed = bool(outcome.right and outcome.right.marked(Mark.GUESS) - record.explained)
    announced = (
        role is Role.GIVEN or (target.symbol.sup == "star" or target.symbol.accent == "tilde") and role is Role.OPEN
    )
    doubtful = (
        role is Role.CLAIM
        or (estimate and not announced)
        or (standing == FIRM and (guessed or not (announced or "residuals" in meanings(scope, target.symbol)[0])))
    )
    message = f"we go on with this, but it is not the usual {m.text(m.Variable(target.name, 1))}"
    return unsupported(outcome, target, message) if doubtful else outcome


def _conforms(record: Record, link: Link) -> bool:
    state = record.scope.state
    fits = any(attempt.value for attempt in record.scope.attempts(partial(both_sides, record.scope, link)))
    record.scope.state = state
    return fits or takes_arguments(record, target_of(link.left))  # type: ignore[arg-type]


def _name_the_rest(record: Record, link: Link) -> None:
    """X = [𝟏 Z] and β = (β₀, γ')' name all but the first column or row. The link is then an identity."""
    scope, matrix, coefficient = record.scope, link.right, record.scope.letters.coefficient
    if not isinstance(matrix, s.Matrix) or len(cells := [cell for row in matrix.rows for cell in row]) != 2:
        return
    target, beside = target_of(cells[1]), len(matrix.rows) == 1
    if not target or target.parameters or target.indices or scope.m.k == 1 or not scope.m.intercept:
        return
    first = getattr(cells[0], "base", cells[0])
    is_intercept = is_literal(first) or name_of(cells[0]).endswith(("_0", "_1", "iota"))
    fresh = target.name in scope.pending or standing_of(scope, target)[1] == FREE
    if not (fresh and is_intercept and name_of(link.left) in ("X", "b", coefficient, f"{coefficient}_hat")):
        return
    scope.observation = None
    whole = scope.first(partial(scope.build, link.left)).value
    if whole is not None and m.shape(whole)[beside] == scope.m.p:
        rest = m.blocks([[m.Zeros(1, scope.m.k)], [m.Eye(scope.m.k)]])
        scope.state.definitions[target.name] = Definition(
            m.Named(whole * rest if beside else rest.T * whole, target.name)
        )


def _decomposition(record: Record, link: Link, target: Target) -> Outcome | None:
    """X = QR, X = [Xₐ; X_b] and x = x* + v put the text's own symbols in the place of the data."""
    scope, symbols = record.scope, [target_of(node) for _, node in symbols_in(link.right)]
    factored = (
        target.name == "X"
        and isinstance(link.right, s.Product)
        and all(each and each.symbol.capital for each in symbols)
    )
    in_parts = factored or isinstance(link.right, (s.Matrix, s.Sum)) or getattr(link.right, "items", ())[1:]
    own = symbols and all(each and not each.indices and standing_of(scope, each)[1] == FREE for each in symbols)
    if target.name not in ("X", "y", "x") or not in_parts or link.line.has_dots or not own:
        return None
    if isinstance(link.right, s.Sum):
        unused = target.name not in scope.seen and link.line.role is not Role.CLAIM
        return introduce(record, link, target, link.right) if unused else None

    def job() -> tuple[Side, Side]:
        if factored and "orthonormal columns" in scope.said(name_of(factors(link.right)[0])):
            scope.conform(m.shape(scope.build(factors(link.right)[0]))[1], scope.m.p)
        return both_sides(scope, link)

    sides = scope.first(job).value
    if not sides or not isinstance(sides[0].value, m.Variable) or record.plausible(sides[0].value, sides[1].value):
        return None
    scope.hypotheses.add(origin_of(link.line).of(m.Equal(sides[0].value, sides[1].value), value=True))
    record.explain(sides[1].value)
    return Outcome(GIVEN, "a decomposition", ASSUMPTION, *sides)
