"""A model formula, as R and statsmodels users write it. formulaic expands it into terms, and evaluates nothing."""

from __future__ import annotations

import ast
import re
from dataclasses import dataclass
from typing import Any

from betahat.data.expressions import FACTORS, NAME, Expression, Variable, Vocabulary
from betahat.data.table import Table
from betahat.errors import BetahatError

LONGEST_FORMULA = 10_000
_MOST_PRODUCTS = 50_000
_FACTOR = re.compile(r"v\d+_|[A-Za-z]\w*+\((?:[^()]|\([^()]*+\))*+\)")  # A column, or a call.
_TERM = re.compile(rf"(?:{_FACTOR.pattern})(?:\s*+:\s*+(?:{_FACTOR.pattern}))*+")
_LIST_OF_TERMS = re.compile(rf"\s*+(?P<zero>0\s*+\+\s*+)?{_TERM.pattern}(?:\s*+\+\s*+{_TERM.pattern})*+\s*+")


@dataclass(frozen=True)
class Factor:
    """One operand of a term. A `categorical` one is a column that was asked to be so, perhaps with its `base` level."""

    label: str
    expression: Expression
    categorical: bool = False
    base: str | None = None


Term = tuple[Factor, ...]


@dataclass(frozen=True)
class Formula:
    """The terms come in order of degree, as in R. The intercept is the empty term."""

    text: str
    response: Factor
    terms: tuple[Term, ...]
    weights: Factor | None = None


def read_formula(text: str, table: Table, weights: str | None = None) -> Formula:
    if len(text) + len(weights or "") > LONGEST_FORMULA:
        raise BetahatError(f"the formula is longer than the limit of {LONGEST_FORMULA:,} characters")
    if not re.search("[~∼˜]", text):
        raise BetahatError(f"a formula is the response, a tilde and the predictors, as in 'y ~ x', not {text[:60]!r}")
    try:
        return _read(text, Vocabulary(table), weights)
    except (RecursionError, MemoryError):  # Python's parser reports deep nesting as either.
        raise BetahatError("the formula has too many terms, or is nested too deeply") from None
    except BetahatError:
        bare = re.sub(r"`[^`]*`", "", text)
        for name in (column.name for column in table.columns):
            if name in bare and any(map(str.isalpha, name)) and not re.fullmatch(NAME, name):
                raise BetahatError(f"write the column {name!r} in backquotes, as `{name}`") from None
        raise


def _read(text: str, words: Vocabulary, weights: str | None) -> Formula:
    sides = words.masked(text).split("~")
    if len(sides) != 2 or not all(side.strip() for side in sides):
        raise BetahatError(f"a formula has one tilde with something on each side, as in 'y ~ x', not {text[:60]!r}")
    left, right = sides
    if isinstance(node := words.parse(left), ast.BinOp) and isinstance(node.op, ast.Add):
        raise BetahatError(f"a formula has one response; for a sum, write I({words.label(node)})")
    response = Factor(words.label(node), words.expression(node))
    weighting = None
    if weights is not None:
        is_name = any(column.name == weights for column in words.table.columns)
        node = words.parse(masked := words.variable(weights) if is_name else words.masked(weights))
        weighting = Factor(words.label(node), words.expression(node))
        left += masked if isinstance(weighting.expression, Variable) else ""
    if "." in right:
        others = [words.variable(column.name) for column in words.table.columns if column.name]
        others = [name for name in others if name not in left]
        dot = "+".join(others) or "1"
        right = dot if right.strip() == "." else right.replace(".", f" ({dot}) ")
    distinct: dict[frozenset[Factor], Term] = {}
    for codes in _expand(right, words):
        term = tuple(dict.fromkeys(_factor(code, words) for code in codes))
        distinct.setdefault(frozenset(term), term)
    terms = distinct.values()
    if not terms:
        raise BetahatError("the formula leaves nothing to fit: it has no predictor and no intercept")
    if any(len(term) == 1 and term[0].expression == response.expression for term in terms):
        raise BetahatError(f"{response.label} is the response, so it cannot also be a predictor")
    return Formula(" ".join(text.split()), response, tuple(sorted(terms, key=len)), weighting)


def _expand(masked: str, words: Vocabulary) -> list[list[str]]:
    """The terms, each as the code of its factors."""
    if listed := _LIST_OF_TERMS.fullmatch(masked):  # Nothing to expand, and formulaic is slow to import.
        return [[]] * (not listed["zero"]) + [_FACTOR.findall(term) for term in _TERM.findall(masked)]
    from formulaic.parser import DefaultFormulaParser

    parser = DefaultFormulaParser(feature_flags=DefaultFormulaParser.FeatureFlags.NONE)
    try:
        tree = parser.get_ast(masked)
        _size(tree, words)
        terms = list(parser.get_terms_from_ast(tree, context={}))
    except (BetahatError, RecursionError):
        raise
    except Exception as error:  # Bad syntax comes out of formulaic as errors of many kinds.
        cause = words.unmasked(re.split(r"\n| \(tip| \(<", str(error))[0]).rstrip(".")
        shown = words.unmasked(" ".join(masked.split()))
        raise BetahatError(f"cannot read {shown[:60]!r} in the formula: {cause[:1].lower()}{cause[1:100]}") from None
    return [[factor.expr for factor in term.factors if factor.expr != "1"] for term in terms]


def _size(tree: Any, words: Vocabulary) -> int:
    """A bound on the products that expanding would form, so that too many are refused before it starts."""
    if not hasattr(tree, "operator"):
        return 1
    sign, sizes = tree.operator.symbol, [_size(operand, words) for operand in tree.args]
    if sign == "**":
        base, exponent = map(str, tree.args)
        if sizes[0] == 1:
            power = words.unmasked(f"{base}^{exponent}")[:40]
            raise BetahatError(f"in a formula, ^ crosses terms, so {power} would change nothing; write I({power})")
        if not exponent.isdigit():
            raise BetahatError("in a formula, ^ crosses terms and takes a whole number, as in (a + b)^2")
        size = sizes[0] ** min(int(exponent), 64)
    else:
        size = sum(sizes) + (sizes[0] * sizes[1] if sign == "*" else 0) if sign != ":" else sizes[0] * sizes[1]
    if size > _MOST_PRODUCTS:
        raise BetahatError(f"the formula expands to more than the limit of {_MOST_PRODUCTS:,} products")
    return size


def _factor(code: str, words: Vocabulary) -> Factor:
    node = words.parse(code)
    if isinstance(node, ast.Call) and isinstance(node.func, ast.Name) and node.func.id in FACTORS:
        return _categorical(node, words)
    if not isinstance(words.leaf(node), Variable | None):
        raise BetahatError(f"{words.label(node)} is not a term; for arithmetic, write it inside I(), as in I(2*x)")
    return Factor(words.label(node), words.expression(node))


def _categorical(call: ast.Call, words: Vocabulary) -> Factor:
    """`C(g)`, or with a base level: `C(g, Treatment("b"))`, `C(g, ref="b")`, `relevel(factor(g), ref="b")`."""
    found: list[object] = []
    pending: list[ast.expr] = [call]
    while pending:
        node = pending.pop(0)
        if isinstance(node, ast.Call) and all(word.arg in ("ref", "reference", "base") for word in node.keywords):
            is_known = getattr(node.func, "id", None) in (*FACTORS, "Treatment")
            pending[:0] = [*node.args, *(word.value for word in node.keywords)] if is_known else [node.func]
        else:
            found.append(words.leaf(node))
    match found:
        case [Variable(name) as column, *base] if len(base) < 2 and not any(
            isinstance(b, Variable | None) for b in base
        ):
            return Factor(name, column, True, str(base[0]) if base else None)
    raise BetahatError(f"cannot read {words.label(call)[:60]!r}; write C(column), or C(column, ref='level')")
