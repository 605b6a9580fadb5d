"""Letters with no other meaning are variables: their shapes, and the hypotheses that their properties give."""

from __future__ import annotations

import re
from collections.abc import Callable

import sympy as sp

from betahat import model as m
from betahat.checker.declarations.forms import OF_SQUARE
from betahat.checker.formulas.symbols import COVARIANCES, Symbol, name_of, symbols_in
from betahat.checker.meanings.hypotheses import DEFAULT, Hypothesis
from betahat.checker.meanings.scope import Mark, Scope, Unknown
from betahat.checker.setting.usage import PASSAGE
from betahat.model import Assumption, Expr
from betahat.model.groups import Indicator
from betahat.model.spectra import Descending
from betahat.reader import syntax as s

_POSITIVE = ("lambda", "sigma", "tau")
_USUALLY_RANDOM = frozenset(["x", "y", "z", "u", "v", "e", "epsilon", "eta", "nu", "xi"])


def _is_vector(scope: Scope, name: str) -> bool:
    """If λ is a vector, so are λ* and λ̂."""
    return not scope.usage.vectors.isdisjoint((name, re.sub(r"_(?:star|hat)$", "", name)))


def _is_random(scope: Scope, symbol: Symbol) -> bool:
    usage, name = scope.usage, symbol.name
    if name in usage.in_moments | usage.conditions:
        return True
    if scope.regression:
        return name in "Zz" and scope.m.regressors != "fixed"
    errors = {each.error for each in usage.equations} | set(map(name_of, usage.errors))
    sampled = usage.indexed and symbol.letter in "xX" and not usage.has("limits", "cross moments")
    usual = symbol.letter.lower() in _USUALLY_RANDOM and symbol.letter not in "VE" and not sampled
    return usage.has("moments", "limits") and (name in errors or usual)


def _usual(scope: Scope, symbol: Symbol) -> set[str]:
    """What its letter, or its place in a decomposition, says of a symbol."""
    usage, name, properties = scope.usage, symbol.name, scope.properties_of(symbol.name)
    if usage.has(PASSAGE) and "arbitrary" in properties:
        return set()
    usual = {word for each, word in usage.usual if each == name}
    weights = usage.has("weights", "heteroskedastic errors")
    if not usual and (name in COVARIANCES[:2] or (name in ("V", "W") and weights)) and "diagonal" not in properties:
        usual.add("positive definite")
    if (
        symbol.letter in _POSITIVE
        and len(symbol.sub) != 2
        and not _is_vector(scope, name)
        and not (name in usage.applied and usage.has("restrictions"))
    ) or (name == "w" and weights):
        usual.add("positive")
    if "fixed" not in properties and _is_random(scope, symbol):
        usual.add("random")
    return usual - ({"positive"} if "nonzero" in properties else set())


def size_of(scope: Scope, node: s.Node | None) -> Expr:
    """Every letter in a size is a count."""
    if node is None:
        return sp.S.One
    for found, _ in symbols_in(node):
        if scope.size(found.symbol.name) is None:
            scope.usage.sizes.add(found.symbol.name)
    size = m.base.size(scope.scalar(scope.build(node)))
    if not size.is_integer or size.is_nonpositive:
        raise Unknown(f"we cannot tell the size {m.text(size)}")
    return size


def _shape(scope: Scope, symbol: Symbol, properties: set[str], like: Expr | None) -> tuple[Expr, Expr]:
    name, usage, one = symbol.name, scope.usage, sp.S.One
    if name in usage.shapes:
        return size_of(scope, usage.shapes[name][0]), size_of(scope, usage.shapes[name][1])
    if like is not None and "scalar" not in properties:
        return m.shape(like)
    rows, square = (
        scope.flexible(
            f"rows({name})",
            *[one]
            * bool(properties & {"vector", "row vector", "matrix", *(OF_SQUARE if usage.has("matrices") else ())}),
        ),
        not properties.isdisjoint((*OF_SQUARE, "square")),
    )
    wide = [one] * (
        "matrix" in properties or f"{name.lower()}_i" in usage.vectors
    )  # One column would excuse any product.
    if "row vector" in properties:
        return one, rows
    if "vector" in properties and "matrix" not in properties:
        return rows, one
    if symbol.letter in "XZ" and usage.has("matrices") and (scope.regression or "random" not in properties):
        return scope.m.n if name == "Z" and not usage.has("⊗") else rows, scope.flexible(
            f"columns({name})", scope.m.n, *wide
        )
    worded = len(symbol.letter) > 1 and symbol.letter[1:].lower() != symbol.letter[1:] or symbol.letter == "const"
    plain = (
        properties & {"scalar", "positive", "binary"}
        and not square
        and "matrix" not in properties
        and name not in usage.vectors
    )
    if (
        plain
        or worded
        or not (
            usage.has("matrices")
            or square
            or "matrix" in properties
            or symbol.capital
            or _is_vector(scope, name)
            or name in usage.applied
        )
    ):
        return one, one
    if "random" in properties and not square and "matrix" not in properties and symbol.letter not in COVARIANCES:
        return (rows, one) if usage.has("matrices") or _is_vector(scope, name) else (one, one)
    if symbol.capital or square or "matrix" in properties:
        return rows, rows if square else scope.flexible(f"columns({name})", *wide)
    if (
        _is_vector(scope, name)
        or (symbol.letter == "y" and usage.has("gram"))
        or (name == "lambda" and name in usage.applied and usage.has("restrictions"))
    ):
        return rows, one
    applied = name in usage.applied
    return (rows, one) if scope.ask(f"{name} is a vector", (applied, not applied)) else (one, one)


def _gram(value: Expr, words: str) -> list[Assumption]:
    rows, columns = m.shape(value)
    full = m.PositiveDefinite(m.Transposed(value) * value, words=words)
    return [full, *[m.Greater(rows, columns)] * (columns not in (1, rows) and (rows - columns).is_positive is None)]


_OF_SQUARE: dict[str, Callable[[Expr], list[Assumption]]] = {
    "symmetric": lambda value: [m.symmetric(value)],
    "positive definite": lambda value: [m.PositiveDefinite(value)],
    "semidefinite": lambda value: [m.symmetric(value), m.Greater(value, 0, strict=False)],
    "invertible": lambda value: [m.Nonsingular(value)],
    "idempotent": lambda value: [m.Equal(value * value, value, words=f"{value} is idempotent")],
    "orthogonal": lambda value: [m.Equal(each, m.Eye(value.shape[0])) for each in (value.T * value, value * value.T)],
    "diagonal": lambda value: [m.Equal(value, m.Diagonal(m.Variable(f"{value.name}_diagonal", value.shape[0])))],
}
_OF_ANY: dict[str, Callable[[Expr], list[Assumption]]] = {
    "orthonormal columns": lambda value: [m.Equal(m.Transposed(value) * value, m.Eye(m.shape(value)[1]))],
    "full column rank": lambda value: _gram(value, f"{m.text(value)} has full column rank"),
    "full row rank": lambda value: [
        m.PositiveDefinite(value * m.Transposed(value), words=f"{value} has full row rank")
    ],
    "positive": lambda value: [m.Greater(value, 0)] * (m.shape(value)[1] == 1),
    "nonzero": lambda value: [m.Differ(value, 0) if m.is_scalar(value) else m.Greater(m.Norm(value).square, 0)],
    "binary": lambda value: (
        [m.Binary(value) if isinstance(value, m.Variable) else m.Equal(m.Power(value, 2), value)]
        if m.is_scalar(value)
        else list(m.Dummy(value).assumptions)
    ),
    "indicator": lambda value: [Indicator(value), m.Greater(*m.shape(value), strict=False)],
    "descending": lambda value: [Descending(value)],
    "random": lambda value: [m.IsRandom(value)],
    "iid": lambda value: [m.IsRandom(value) if m.is_scalar(value) else m.IID(value)],
    **dict.fromkeys(("normal", "jointly normal"), lambda value: [m.IsRandom(value), m.IsNormal(value)]),
}


def facts_of(value: Expr, word: str) -> list[Assumption]:
    """What a property says of a value; nothing where it is no hypothesis."""
    if word in _OF_SQUARE and m.shape(value)[0] == m.shape(value)[1]:
        return _OF_SQUARE[word](value) if not m.is_scalar(value) or word == "invertible" else []
    word = "orthonormal columns" if word == "orthogonal" and m.shape(value)[1] != 1 else word
    return _OF_ANY[word](value) if word in _OF_ANY else []


def _made(
    scope: Scope, name: str, shape: tuple[Expr, Expr], words: dict[str, Hypothesis]
) -> tuple[Expr, list[Hypothesis]]:
    """A positive scalar and a diagonal matrix are so by their making, which the proof core finds easier."""
    earlier = scope.state.variables.get(name)
    lasting = {word for word, origin in words.items() if not origin.supposed}
    is_random = (scope.properties_of(name) | words.keys()) & {"random", "normal", "jointly normal", "iid"}
    if shape == (1, 1) and not is_random:
        if "positive" in lasting and (earlier is None or earlier.is_positive):
            value = sp.Symbol(name, positive=True)
            return value, [words.pop("positive").of(m.Greater(value, 0), built_in=True)]
        return sp.Symbol(name, real=True), []
    if "diagonal" in lasting and shape[0] == shape[1] and not isinstance(earlier, m.Variable):
        entries = m.Variable(name.lower(), shape[0])
        value, origin = m.Named(m.Diagonal(entries), name), words.pop("diagonal")
        scope.state.variables[f"{name.lower()}_i"] = entries
        signed = (words.pop(word) for word in ("positive definite", "positive", "invertible") if word in words)
        found = [each.of(m.Greater(entries, 0)) for each in [*signed][:1]]
        return value, [origin.of(m.Equal(value, value.definition, words=f"{value} is diagonal"), built_in=True), *found]
    return m.Variable(name, *shape), []


def variable(scope: Scope, symbol: Symbol, like: Expr | None = None, shape: tuple[Expr, Expr] | None = None) -> Expr:
    """The variable that a symbol names. With a `shape`, it holds all the members of a family such as aᵢ."""
    name, usage = symbol.name, scope.usage
    words = dict.fromkeys(sorted(_usual(scope, symbol)), DEFAULT)
    words |= {word: origin for (each, word), origin in scope.properties.items() if each == name}
    if "orthonormal columns" in words:
        words.pop("orthogonal", None)
    properties = scope.properties_of(name) | words.keys()
    if name in scope.supplied:
        value, implied = scope.supplied[name], list[Hypothesis]()
    else:
        if not properties - {"random"} and name not in usage.shapes and name != "Z":
            scope.mark(Mark.GUESS, name)
        if "unknown" in properties:
            scope.mark(Mark.VARIANT, name)
        if shape and name in usage.shapes and shape[1] == 1:
            shape = size_of(scope, usage.shapes[name][0]), shape[1]
        if (
            shape
            and "random" in words
            and shape[0] == scope.m.n
            and (usage.has("limits", "iid rows") or scope.m.regressors == "endogenous")
        ):
            words["iid"] = words.pop("random")
        apart = shape and name in usage.used - usage.vectors and name not in usage.in_moments
        value, implied = _made(scope, name, shape or _shape(scope, symbol, properties, like), words)
        name = f"{name}_i" if apart else name
    implied += [origin.of(fact) for word, origin in words.items() for fact in facts_of(value, word)]
    rows, columns = m.shape(value)
    if rows == scope.m.n and columns not in (1, rows, scope.m.p) and not columns.is_Integer:
        implied.append(DEFAULT.of(m.Greater(rows, columns)))
    scope.state.variables[name], scope.state.implied[name] = value, tuple(implied)
    return value


def family(scope: Scope, symbol: Symbol, rows: Expr | None = None) -> Expr:
    """The column of all the aᵢ. That of dⱼ is the diagonal of D, where D is diagonal."""
    capital = symbol._replace(letter=symbol.letter.capitalize())
    is_diagonal = "diagonal" in scope.properties_of(capital.name) and capital.name not in scope.state.definitions
    if capital != symbol and is_diagonal and isinstance(matrix := variable(scope, capital), m.Named):
        return matrix.definition.arg
    return variable(scope, symbol, shape=(scope.flexible(f"rows({symbol.name})") if rows is None else rows, sp.S.One))
