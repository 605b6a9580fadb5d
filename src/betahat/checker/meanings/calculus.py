"""Functions of the parameters, such as S(β): their calls and their derivatives."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from itertools import takewhile

import sympy as sp

from betahat import model as m
from betahat.checker.formulas.symbols import (
    LIKELIHOODS,
    factors,
    index_letters,
    inside,
    name_of,
    written,
    written_or_square,
)
from betahat.checker.meanings.functions import Applied, split_call
from betahat.checker.meanings.hypotheses import DEFAULT, is_index, substituted
from betahat.checker.meanings.moments import as_function
from betahat.checker.meanings.names import definition, observing
from betahat.checker.meanings.roles import log_likelihood
from betahat.checker.meanings.scope import Definition, Mark, Scope, Unknown
from betahat.errors import BetahatError
from betahat.model import Expr
from betahat.model.operators import Moment, varied
from betahat.reader import syntax as s

SUMS_OF_SQUARES = re.compile(r"RSS|SSE|SSR|SS|S|Q")
_LOSSES = re.compile(r"[JLf]|MSE|[Ll]oss|[Cc]ost")


@contextmanager
def moving(scope: Scope, on: bool = True) -> Iterator[None]:
    before, scope.moving = scope.moving, on
    try:
        yield
    finally:
        scope.moving = before


def usual_function(scope: Scope, name: str) -> Definition | None:
    """What S, J, ℓ and the like mean where the text does not say."""
    model = scope.m
    squares = m.times(model.epsilon.T, model.epsilon)
    if not scope.regression:
        return None
    if (scope.usage.has("likelihood") and name in (*LIKELIHOODS, "LL")) or scope.named.get(name) == "log_likelihood":
        value = m.Exp(log_likelihood(scope)) if name == "L" and name not in scope.named else log_likelihood(scope)
        return Definition(m.Named(value, name), parameters=(model.beta, m.Power(model.sigma, 2)))
    if SUMS_OF_SQUARES.fullmatch(name):
        scales = ["1", "1/2", "1/n", "1/2n"]
    elif _LOSSES.fullmatch(name):
        scales = ["1/n", "1/2n"] if name == "MSE" else ["1/2", "1", "1/n", "1/2n"]
        scope.mark(Mark.GUESS, name)
    else:
        return None
    if scope.usage.has("ridge", "weights", "restrictions") and len(name) == 1:
        scope.mark(Mark.GUESS, name)
    scale = scope.ask(f"the scale of {name}", scales)
    divisor = {"1": None, "1/2": 2, "1/n": model.n, "1/2n": 2 * model.n}[scale]
    return Definition(m.Named(squares if divisor is None else squares / divisor, name), parameters=(model.beta,))


def is_function(scope: Scope, node: s.Node) -> bool:
    """Whether a symbol names a function of the parameters, as S and ℓ do."""
    name = name_of(node)
    made = scope.state.definitions.get(name)
    return bool(made.parameters) if made else name in LIKELIHOODS and scope.usage.has("likelihood")


def _function(scope: Scope, head: s.Node, group: s.Group | None) -> Definition | None:
    name = name_of(head)
    if found := definition(scope, name) if name else None:
        return found if found.parameters else None
    arguments = group.items if group else ()
    if (
        name in scope.state.variables
        or "unknown" in scope.properties_of(name)
        or (arguments and _is_data(scope, arguments[0]))
        or not all(is_parameter(scope, item) for item in arguments)
    ):
        return None
    return usual_function(scope, name)


def is_parameter(scope: Scope, node: s.Node) -> bool:
    found = written_or_square(node)
    letters = {
        scope.letters.coefficient,
        "beta",
        "theta",
        "b",
        "sigma",
        *(name.split("_")[0] for name in scope.letters.coefficients),
    }
    return isinstance(node, s.Dots) or _is_data(scope, node) or bool(found and found.symbol.letter in letters)


def _is_data(scope: Scope, node: s.Node) -> bool:
    """The data that follow the parameters in L(β; y, X)."""
    return bool(
        (found := written(node)) and not found.symbol.accent and found.symbol.letter in {*scope.letters.responses, "X"}
    )


def parameters_of(scope: Scope, items: Sequence[s.Node]) -> tuple[Expr, ...]:
    """The values in a list of arguments, in which β₀, …, βₖ is the one vector β."""
    with observing(scope, None):
        items = list(takewhile(lambda item: not _is_data(scope, item), items)) or items
        values = [scope.build(item) for item in items if not isinstance(item, s.Dots)]
    variance = m.Power(scope.m.sigma, 2)
    values = [variance if getattr(value, "definition", None) == variance else value for value in values]  # v = σ².
    vectors = [value.matrix for value in values if isinstance(value, m.Entry) and m.shape(value.matrix)[0] == scope.m.p]
    if vectors and len(set(vectors)) == 1 and (len(vectors) == scope.m.p or len(values) < len(items)):
        values = [
            value.matrix if isinstance(value, m.Entry) and value.matrix == vectors[0] else value for value in values
        ]
        return tuple(dict.fromkeys(values))
    return tuple(values)


def _arguments(scope: Scope, function: Definition, group: s.Group) -> dict[Expr, Expr]:
    values, parameters = list(parameters_of(scope, group.items)), list(function.parameters)
    width = m.shape(parameters[0])[0]
    if width.is_Integer and width > 1 and len(values) >= width and all(map(m.is_scalar, values)):
        values[:width] = [m.blocks([[value] for value in values[:width]])]
    mapping = {}
    for parameter, value in zip(parameters, values, strict=False):
        if isinstance(parameter, m.Power) and (
            value == parameter.base or getattr(value, "exponent", None) == sp.S.Half
        ):
            value = m.Power(value, 2)
        value = m.Zeros(*m.shape(parameter)) if value is sp.S.Zero and not m.is_scalar(parameter) else value
        scope.match(parameter, value)
        if m.shape(parameter) != m.shape(value):
            raise Unknown(f"we cannot match {m.text(value)} with the argument {m.text(parameter)}")
        mapping[parameter] = value
    return mapping


def _primed(head: s.Node) -> tuple[s.Node, int]:
    order = 0
    while isinstance(head, s.Sup) and set(primes := getattr(head.script, "text", "")) == {"'"}:
        head, order = head.base, order + len(primes)
    return head, order


def _can_only_be_call(scope: Scope, name: str, group: s.Group) -> bool:
    """g(a, b), g(a | b) and f(a) are not products."""
    if name in scope.usage.vectors or any(isinstance(item, s.Number) for item in group.items):
        return False
    usual = name in "fgp" and name not in scope.usage.uncalled
    return bool(len(group.items) > 1 or group.given or (usual and scope.size(name) is None))


def _of_any_function(scope: Scope, head: s.Node, group: s.Group) -> Expr | None:
    """f(x), where f has no formula, is any number, and f̂(x) any random one.

    Any function of a random x is the mean of some variable given x.
    """
    function, point = written(head), written(group.items[0]) if len(group.items) == 1 and not group.given else None
    if not (function and point) or function.symbol.letter not in ("f", "g") or function.bold or function.index:
        return None
    plain = point.symbol.letter in ("x", "X") and not point.symbol.accent and "x" not in scope.state.definitions
    if not plain or function.symbol.name in scope.usage.uncalled | scope.usage.vectors:
        return None
    usage, x = scope.usage, point.symbol.name
    if (
        x[0] == "x"
        and x not in {*usage.conditions, *usage.in_moments, *scope.state.variables}
        and not scope.properties_of(x)
    ):
        usage.usual.add((x, "fixed"))  # It is the point at which we predict.
    argument, name = scope.build(group.items[0]), f"{function.symbol.name}({x})"
    drawn = {fact.operands[0] for fact in scope.assumptions if isinstance(fact, (m.IsRandom, m.HasMean, m.HasLaw))}
    given = [argument] if argument in drawn else []
    if any(map(is_index, m.free(argument))) or not (
        drawn.isdisjoint(m.free(argument)) or given and not function.symbol.accent
    ):
        return None
    value = m.Variable(name, 1)
    scope.state.variables[name] = value
    scope.state.implied[name] = (DEFAULT.of(m.IsRandom(value)),) if given or function.symbol.accent else ()
    if "arbitrary" not in scope.properties_of(function.symbol.letter):
        scope.mark(Mark.VARIANT, name)
    return m.Named(m.Expectation(value, *given), name) if given else value


def call(scope: Scope, parts: Sequence[s.Node], place: int) -> Applied | None:
    """S(β̂), and g'(b) for its derivative."""
    group, script = split_call(parts[place + 1] if place + 1 < len(parts) else None)
    head, order = _primed(parts[place])
    if not group or not written(head):
        return None
    function = _function(scope, head, group)
    if function is None:
        if not order and (value := _of_any_function(scope, head, group)) is not None:
            return value, script, place + 2
        if _can_only_be_call(scope, name_of(head), group):
            raise Unknown(f"the function {head.span.text.strip()} is not defined")
        return None
    if any(_is_data(scope, item) and (found := written(item)) and index_letters(found) for item in group.items):
        raise Unknown(f"we cannot tell what {name_of(head)} of one observation is")
    body = function.value
    if order and m.is_scalar(body):
        for _ in range(order):
            body = gradient_of(body, function.parameters[0])
    elif order:
        body = m.Transposed(body)
    return substituted(body, _arguments(scope, function, group)), script, place + 2


def gradient_of(body: Expr, variable: Expr) -> Expr:
    """The second derivative by one column is by its transpose."""
    if not m.is_scalar(body) and not m.is_scalar(variable) and not (1 in m.shape(body) and 1 in m.shape(variable)):
        raise Unknown("the derivative of a matrix by a vector is outside what we can decide")
    again = isinstance(body, m.Gradient) and body.wrt == variable and not m.is_scalar(variable)
    return m.Gradient(body, m.Transposed(variable) if again else variable)


def _unnamed(variable: Expr) -> Expr:
    """After γ = σ², a derivative by γ is one by σ²."""
    with suppress(BetahatError):
        if isinstance(variable, m.Named) and varied(inner := _unnamed(variable.definition)) is not None:
            return inner
    return variable


def derivative(scope: Scope, node: s.Derivative) -> Expr:
    parts = factors(inside(node.body))
    group = split_call(parts[-1])[0] if len(parts) > 1 and isinstance(parts[-1], s.Group) else None
    heads = parts[:-1] if group else parts
    with observing(scope, None):
        variables = [_unnamed(scope.build(variable)) for variable in node.variables]
    function = _function(scope, heads[-1], group) if written(heads[-1]) and len(heads) <= 2 else None
    point: dict[Expr, Expr] = {}
    if function and (len(heads) == 1 or getattr(heads[0], "text", "") in ("log", "ln")):
        body = function.value if len(heads) == 1 else m.Log(function.value)
        point = _arguments(scope, function, group) if group else {}
        variables = variables or [function.parameters[0]]
        own = varied(variables[0])
        if not point and own not in m.free(body) and m.shape(own) == m.shape(function.parameters[0]):
            point = {function.parameters[0]: own}
        if any(varied(variable) in m.free(value) for variable in variables for value in point.values()):
            body, point = substituted(body, point), {}
    else:
        body = scope.build(node.body)
    if isinstance(body, Moment) and not set(body.given).isdisjoint(variables):  # A partial effect.
        body = body if (formula := as_function(scope, body)) is None else formula
    variables = variables or [scope.m.beta]
    if unknown := sorted(
        each.name for each in m.free(body) if each.name.endswith(")") and each.name in scope.state.variables
    ):
        raise Unknown(f"we cannot differentiate {unknown[0]}, which has no formula")
    for variable in variables * (node.order if len(variables) == 1 else 1):
        if (
            varied(variable) not in m.free(body)
            and (names := scope.marked(Mark.GUESS) & {each.name for each in m.free(body)})
            and (written(inside(node.body)) or group)
        ):
            raise Unknown(f"the function {min(names)} is not defined")
        body = gradient_of(body, variable)
    body = substituted(body, point)
    if m.is_scalar(body):
        return body
    if 1 in m.shape(body) and not any(map(m.is_scalar, variables)):
        as_row = scope.ask("a gradient is a row", (False, True))
        return m.Transposed(body) if as_row and m.shape(body)[1] == 1 else body
    return m.Transposed(body) if 1 not in m.shape(body) and scope.option("layout", (False, True)) else body


def evaluated(scope: Scope, node: s.At) -> Expr:
    """A derivative at a point: after the bar stands β = β̂, or only β̂."""
    mapping = {}
    for item in node.where.items if isinstance(node.where, s.Group) else [node.where]:
        if isinstance(item, s.Chain) and len(item.sides) != 2 or node.upper:
            raise Unknown("we cannot tell at which point this is evaluated")
        value = scope.build(item.sides[1] if isinstance(item, s.Chain) else item)
        key = scope.build(item.sides[0]) if isinstance(item, s.Chain) else scope.m.beta
        if isinstance(value, m.Entry) and not isinstance(item, s.Chain):
            value = value.matrix
        if isinstance(key, m.Entry) and isinstance(value, m.Entry):
            key, value = key.matrix, value.matrix
        if m.shape(key) != m.shape(value):
            raise Unknown("we cannot tell at which point this is evaluated")
        mapping[key] = value
    return substituted(scope.build(node.body), mapping)
