"""Symbols that the vocabulary does not know: their shapes, and what may be assumed of them."""

from __future__ import annotations

import re

import sympy as sp

from betahat import model as m
from betahat.checker.meanings.scope import Scope
from betahat.checker.readings.setting import size_symbol
from betahat.checker.formulas.symbols import COVARIANCES, Symbol
from betahat.model import Assumption, Expr

_SQUARE = frozenset(["definite", "symmetric", "idempotent", "invertible", "diagonal", "square", "orthogonal"])
_POSITIVE = ("lambda", "sigma", "tau")
# The factors of a decomposition that the prose names.
_FACTORS = {
    "svd": {"U": "orthonormal", "V": "orthogonal", "D": "diagonal", "Sigma": "diagonal", "S": "diagonal"},
    "qr": {"Q": "orthonormal", "R": "invertible"},
    "spectral": {"Q": "orthogonal", "U": "orthogonal", "V": "orthogonal", "Lambda": "diagonal", "D": "diagonal"},
}


def _is_vector(scope: Scope, name: str) -> bool:
    """If λ is a vector, so are λ* and λ̂."""
    return not scope.clues.vectors.isdisjoint((name, re.sub(r"_(?:star|hat)$", "", name)))


def properties(scope: Scope, name: str) -> set[str]:
    """What the prose says of a symbol or, failing that, what its letter means in regression."""
    clues = scope.clues
    said = {word for each, word in clues.properties if each == name}
    usual = {table[name] for topic, table in _FACTORS.items() if topic in clues.topics and name in table}
    if "orthonormal" in said | usual:
        said.discard("orthogonal")
    if not usual and (name in COVARIANCES[:2] or (name in ("V", "W") and clues.topics & {"gls", "heteroskedastic"})):
        usual = {"definite"}
    if "positive" in said and name[0].isupper() and "matrix" in said:
        usual.add("definite")
    if (name.split("_")[0] in _POSITIVE and not _is_vector(scope, name)) or (name == "w" and "gls" in clues.topics):
        usual.add("positive")
    if (name in clues.in_moments and "fixed" not in said) or (name in "Zz" and scope.m.regressors != "fixed"):
        usual.add("random")
    return said | usual


def parse_size(scope: Scope, text: str) -> Expr:
    """A size as prose gives it, such as k+1."""
    total = sp.S.Zero
    for sign, part in re.findall(r"([+-]?)([^+-]+)", text):
        value = sp.Integer(part) if part.isdigit() else scope.size(part)
        total += (size_symbol(part) if value is None else value) * (-1 if sign == "-" else 1)
    return total


def _shape(scope: Scope, symbol: Symbol, said: set[str], like: Expr | None) -> tuple[Expr, Expr]:
    name, clues, one = symbol.name, scope.clues, sp.S.One
    if name in clues.shapes and "?" not in "".join(clues.shapes[name]):
        return parse_size(scope, clues.shapes[name][0]), parse_size(scope, clues.shapes[name][1])
    if like is not None:
        return m.shape(like)
    rows = scope.flexible(f"rows({name})")
    wide = [one] * ("matrix" in said or f"{name.lower()}_i" in clues.vectors)  # One column would excuse any product.
    if symbol.letter in "XZ" and symbol.capital and "vector" not in said and ("matrices" in clues.topics):
        never = [scope.m.n, *wide, *[scope.m.p] * ("overidentified" in clues.topics and name == "Z")]
        return scope.m.n if name == "Z" else rows, scope.flexible(f"columns({name})", *never)
    if "vector" in said and "matrix" not in said:
        return rows, one
    worded = len(symbol.letter) > 1 and symbol.letter[1:].lower() != symbol.letter[1:] or symbol.letter == "const"
    if (
        said & {"scalar", "positive"} and not said & _SQUARE and "matrix" not in said and name not in clues.vectors
    ) or worded:
        return one, one
    if symbol.capital:
        return rows, rows if said & _SQUARE else scope.flexible(f"columns({name})", *wide)
    if _is_vector(scope, name) or (symbol.letter == "y" and "gram" in clues.topics):
        return rows, one
    if "matrices" not in clues.topics and name not in clues.applied:
        return one, one
    return (
        (rows, one)
        if scope.ask(f"{name} is a vector", (name in clues.applied, name not in clues.applied))
        else (one, one)
    )


def facts_of(scope: Scope, value: Expr, said: set[str]) -> list[Assumption]:
    rows, columns = m.shape(value)
    facts: list[Assumption] = []
    if rows == columns and not m.is_scalar(value):
        table = {
            "symmetric": lambda: m.symmetric(value),
            "definite": lambda: m.PositiveDefinite(value),
            "invertible": lambda: m.Nonsingular(value),
            "idempotent": lambda: m.Equal(value * value, value, words=f"{value} is idempotent"),
            "orthogonal": lambda: m.Equal(value * value.T, m.Eye(rows)),
        }
        facts += [make() for word, make in table.items() if word in said]
    if said & {"orthogonal", "orthonormal"} and columns != 1:
        facts.append(m.Equal(value.T * value, m.Eye(columns)))
    if "independent" in said and columns not in (1, rows):
        facts += [m.PositiveDefinite(value.T * value), m.Greater(rows, columns)]
    if "positive" in said and columns == 1 and isinstance(value, m.Variable):
        facts.append(m.Greater(value, 0))
    if rows == scope.m.n and columns != 1 and columns != rows and not columns.is_Integer and columns != scope.m.p:
        facts.append(m.Greater(rows, columns))
    return facts


def _law(scope: Scope, value: Expr) -> list[Assumption]:
    """One random vector has a mean and a covariance. Several may depend on each other in any way."""
    others = {name for name in scope.clues.in_moments if name and name != value.name}
    rows, columns = m.shape(value)
    if others - scope.letters.errors - {"y"} or columns != 1 or scope.m.regressors != "fixed":
        return [m.IsRandom(value)]
    spread = m.Variable(f"Sigma_{value.name}", rows, rows)
    return [
        m.HasMean(value, m.Variable(f"mu_{value.name}", rows)),
        m.HasCovariance(value, spread),
        m.PositiveDefinite(spread),
    ]


def _build_in(scope: Scope, value: Expr, fact: Assumption, name: str, word: str) -> None:
    if value not in scope.built_in and (sentence := scope.clues.heard.get((name, word))):
        scope.note(fact, sentence)
    scope.built_in[value] = fact


def _note_described(scope: Scope, value: Expr, said: set[str], facts: list[Assumption]) -> None:
    """Which sentence gave each fact. One that comes from the letter alone has none."""
    unplaced = [fact for fact in facts if not scope.origin_of(fact, scope.line)]
    for word in sorted(said) if unplaced else ():
        if sentence := scope.clues.heard.get((value.name, word)):
            own = _law(scope, value)[:2] if word == "random" else facts_of(scope, value, {word})
            for fact in (set(own) - set(facts_of(scope, value, set()))).intersection(unplaced):
                scope.note(fact, sentence)


def variable(scope: Scope, symbol: Symbol, like: Expr | None = None, family: bool = False) -> Expr:
    """The free variable that a symbol names. A `family` is the column of all the aᵢ."""
    name = symbol.name
    if name in scope.supplied:
        return scope.supplied[name]
    said = properties(scope, name) | (properties(scope, f"{name}_i") if family else set())
    if not said - {"random", "estimator"} and name not in scope.clues.shapes and name != "Z":
        scope.mark("guess", name)
    if "special" in said:
        scope.mark("variant", name)
    rows, columns = (scope.flexible(f"rows({name})"), sp.S.One) if family else _shape(scope, symbol, said, like)
    if family and name in scope.clues.shapes:
        rows = parse_size(scope, scope.clues.shapes[name][0])
    since = [((each, word), number) for each, word, number in scope.clues.from_sentence]
    later = {word for (each, word), number in since if each == name and number > scope.line.sentence + 1}
    general = isinstance(scope.state.variables.get(name, (None,))[0], m.Variable)  # Then it cannot turn diagonal.
    if general and any(each == (name, "diagonal") and number <= scope.line.sentence for each, number in since):
        scope.mark("variant", name)
    facts: list[Assumption]
    if (rows, columns) == (1, 1) and "random" not in said:
        value, facts = sp.Symbol(name, **({"positive": True} if "positive" in said else {"real": True})), []
        if "positive" in said:
            _build_in(scope, value, m.Greater(value, 0), name, "positive")
    elif "diagonal" in said - later and rows == columns and not (family or general):
        entries = m.Variable(name.lower(), rows)
        value, facts = (
            m.Named(m.Diagonal(entries), name),
            [m.Greater(entries, 0)] if said != {"diagonal", "matrix"} else [],
        )
        _build_in(scope, entries, m.Equal(value, value.definition, words=f"{value} is diagonal"), name, "diagonal")
    else:
        value = m.Variable(name, rows, columns)
        facts = facts_of(scope, value, said - later) + (_law(scope, value) if "random" in said else [])
        _note_described(scope, value, said - later, facts)
    scope.state.variables[f"{name}_i" if family and name in scope.clues.used - scope.clues.vectors else name] = (
        value,
        tuple(facts),
    )
    return value
