"""E, Var, tr, log and their kin: what each applies to, and what it means."""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence

from betahat import model as m
from betahat.checker.formulas.symbols import is_number, is_transpose, name_of, symbols_in, written
from betahat.checker.meanings import dots, moments
from betahat.checker.meanings.scope import Mark, Scope, Unknown, index_symbol
from betahat.model import Expr
from betahat.reader import syntax as s
from betahat.reader.trees import product, spelling

Applied = tuple[Expr, s.Node | None, int]  # The value, a script that is still to be put on it, and where it ends.

_SPELLINGS = {
    "E": "E",
    "Var": "var VAR Var Variance",
    "Cov": "cov COV Cov",
    "Corr": "cor Cor corr Corr",
    "sd": "sd SD Sd sd. std",
    "se": "se SE Se s.e. s.e",
    "bias": "bias Bias",
    "tr": "tr Tr trace Trace",
    "det": "det Det",
    "log": "log ln",
    "exp": "exp",
    "sqrt": "sqrt",
    "diag": "diag Diag",
    "rank": "rank Rank rk",
    "vec": "vec Vec",
    "plim": "plim",
    "Pr": "Pr Prob",
    "other": "sin cos tan sign sgn max min dim span logit erf",
}
_FUNCTIONS = {spelling: name for name, spellings in _SPELLINGS.items() for spelling in spellings.split()}
_WITH_SUBSCRIPT = {"E": "E", "Var": "Var", "Cov": "Cov", "log": "other"}
_WITH_HAT = {"Var": "estimated", "Cov": "estimated", "se": "se", "sd": "se"}
_SPREADS = {  # Of one argument, and of two.
    "sigma": ("sd", "Cov"),
    "sigma_squared": ("Cov", "Cov"),
    "s": ("se", "estimated"),
    "s_squared": ("estimated", "estimated"),
}


def is_reserved(node: s.Node) -> bool:
    return isinstance(node, s.Name) and len(node.text) > 1 and node.text in _FUNCTIONS


def is_defined_function(node: s.Node) -> bool:
    return _FUNCTIONS.get(name_of(node)) in _MEANINGS


def needs_argument(node: s.Node) -> bool:
    """se and bias may also stand alone, for a number."""
    return is_reserved(node) and _FUNCTIONS[name_of(node)] not in ("se", "sd", "bias", "Corr")


def is_bare_expectation(scope: Scope, node: s.Node) -> bool:
    """In regression an E that the text has not introduced. In bold or with several responses, it is the errors."""
    if not (isinstance(node, s.Name) and node.text == "E" and node.font != "bold"):
        return False
    own = (
        "E" in (*scope.state.definitions, *scope.usage.meant, *scope.usage.shapes)
        or scope.properties_of("E")
        or "B_hat" in scope.usage.used
    )
    return not own and scope.m.q == 1 and (scope.regression or bool(scope.usage.in_moments))


def _diag(scope: Scope, items: Sequence[s.Node], _: object) -> Expr:
    value = dots.matrix(scope, items[0], [[item] for item in items])
    if m.is_scalar(value) and scope.m.i in m.free(value):
        value = m.column_of(value, scope.m.i, scope.m.n)
    if m.shape(value)[1] != 1:
        raise Unknown("we cannot tell what diag of a matrix means here")
    return m.Diagonal(value)


def _logarithm(scope: Scope, items: Sequence[s.Node], _: object) -> Expr:
    value = scope.build(items[0])
    if m.shape(value)[1] == 1 != m.shape(value)[0] and not scope.marked(Mark.GUESS):
        raise Unknown("the logarithm of each entry of a vector is outside what we can decide")
    return m.Log(scope.scalar(value))


Function = Callable[[Scope, Sequence[s.Node], Sequence[s.Node]], Expr]
_MEANINGS: dict[str, tuple[Function, tuple[int, ...]]] = {
    "E": (moments.expectation, (1,)),
    "Var": (moments.covariance, (1,)),
    "Cov": (moments.covariance, (1, 2)),
    "estimated": (lambda scope, items, given: moments.covariance(scope, items, given, True), (1, 2)),
    "Corr": (moments.correlation, (2,)),
    "sd": (moments.deviation, (1,)),
    "se": (moments.standard_error, (1,)),
    "bias": (moments.bias, (1,)),
    "MSE": (moments.mean_squared_error, (1,)),
    "tr": (lambda scope, items, _: m.Trace(scope.square(scope.build(items[0]))), (1,)),
    "det": (lambda scope, items, _: m.Determinant(scope.square(scope.build(items[0]))), (1,)),
    "log": (_logarithm, (1,)),
    "exp": (lambda scope, items, _: m.Exp(scope.scalar(scope.build(items[0]))), (1,)),
    "sqrt": (lambda scope, items, _: m.sqrt(scope.square(scope.build(items[0]))), (1,)),
    "diag": (_diag, tuple(range(1, 99))),
    "rank": (lambda scope, items, _: m.Rank(scope.build(items[0])), (1,)),
    "vec": (lambda scope, items, _: m.Vec(scope.build(items[0])), (1,)),
    "plim": (lambda scope, items, _: m.Plim(scope.build(items[0])), (1,)),
    "Pr": (moments.probability, (1,)),
}


def split_call(node: s.Node | None) -> tuple[s.Group | None, s.Node | None]:
    """The brackets of a call, and the script on them."""
    script = node.script if isinstance(node, s.Sup) else None
    group = node.base if isinstance(node, s.Sup) else node
    return (group, script) if isinstance(group, s.Group) and group.bracket in ("(", "[", "{") else (None, None)


def _spread_in_brackets(scope: Scope, spelled: str, group: s.Group) -> str:
    """The function that σ²{b}, s{b} or s(b₁) names, if any."""
    random = {*scope.letters.responses, *scope.letters.errors, "b", "e"}
    symbols = (found.symbol for found, _ in symbols_in(group))
    curly = group.bracket == "{" and any(symbol.letter in random or symbol.accent == "hat" for symbol in symbols)
    if not curly and not (all(map(moments.is_estimate, group.items)) and m.is_scalar(scope.build(group.items[0]))):
        return ""
    of_one, of_two = _SPREADS[spelled]
    return of_one if len(group.items) == 1 else of_two


def _is_event(node: s.Node) -> bool:
    """What follows the P of a probability: a relation, or words."""
    return isinstance(node, s.Chain) or " " in spelling(node) or getattr(node, "font", "") == "roman"


def _is_matrix_e(scope: Scope, head: s.Name, group: s.Group | None) -> bool:
    """Beside a matrix E, an upright E and one before square brackets are still the expectation."""
    declared = head.text == "E" and ("matrix" in scope.properties_of("E") or "E" in scope.usage.shapes)
    return declared and head.font not in ("roman", "operator", "blackboard") and not (group and group.bracket == "[")


def _named_function(scope: Scope, head: s.Name, group: s.Group | None) -> str:
    if head.text in scope.state.definitions and head.font != "blackboard" or _is_matrix_e(scope, head, group):
        return ""
    if head.text == "V" and group and (head.font == "blackboard" or "V" not in scope.usage.uncalled):
        return "Var"
    if head.text == "MSE" and group and len(group.items) == 1 and moments.is_estimate(group.items[0]):
        return "MSE"
    if head.text == "P" and group and any(map(_is_event, group.items)):
        return "Pr"
    return _FUNCTIONS.get(head.text, "")


def _function(scope: Scope, head: s.Node, group: s.Group | None) -> tuple[str, s.Node | None]:
    """The function that a factor names, if any, and a power on that name, as in log² x."""
    if group and name_of(head) in _SPREADS and (name := _spread_in_brackets(scope, name_of(head), group)):
        return name, None
    if isinstance(head, s.Sup):
        name, _ = _function(scope, head.base, group)
        return (name, head.script) if not is_transpose(head.script) and name not in ("sd", "se") else ("", None)
    if isinstance(head, s.Sub) and isinstance(head.base, s.Name) and head.base.text != "V":
        if name_of(head) in scope.state.definitions or name_of(head) in scope.pending:  # As the error function E_D is.
            return "", None
        return _WITH_SUBSCRIPT.get(_named_function(scope, head.base, group), ""), None
    if isinstance(head, s.Accent) and head.kind == "hat":
        name, _ = _function(scope, head.base, group)
        return ("other" if name == "E" and group else _WITH_HAT.get(name, "")), None
    return (_named_function(scope, head, group) if isinstance(head, s.Name) else ""), None


def _end_without_brackets(scope: Scope, name: str, parts: Sequence[s.Node], place: int) -> int:
    """tr AB reaches to the next function or Σ, though it may mean (tr A)B. A logarithm may take in an exponential."""
    nearest = end = place + 2
    if name == "log" and any(name_of(part) == "exp" for part in parts[end:]) and scope.option("log", (True, False)):
        return len(parts)
    while end < len(parts) and not (_function(scope, parts[end], None)[0] or isinstance(parts[end], s.BigOperator)):
        end += 1
    in_doubt = name != "E" and end > nearest and not isinstance(parts[end - 1], s.Group)
    return nearest if in_doubt and scope.option(id(parts[place]), (False, True)) else end


def _takes_in_power(scope: Scope, group: s.Group, script: s.Node) -> bool:
    """tr(X'X + kI)⁻¹ is mostly the trace of the inverse, and tr(AΣ)² may be that of the square.

    In tr(A)² the brackets can only be those of the call.
    """
    compound = group.bracket == "(" and len(group.items) == 1 and isinstance(group.items[0], (s.Sum, s.Product))
    if not compound or is_transpose(script):
        return False
    negative = isinstance(script, s.Sum)
    return scope.option(("a power within tr", negative), (negative, not negative))


def _difference(scope: Scope, parts: Sequence[s.Node], place: int) -> Applied | None:
    """Δxₜ is xₜ − xₜ₋₁, unless the text gives Δ a meaning."""
    if name_of(parts[place]) != "Delta" or scope.properties_of("Delta") or "Delta" in scope.state.definitions:
        return None
    part = parts[place + 1]
    operand, script = (part.base, part.script) if isinstance(part, s.Sup) and not written(part) else (part, None)
    if not any("t" in re.split(r"[^a-z]|(?<=[ij])", found.symbol.sub) for found, _ in symbols_in(operand)):
        return None
    value, t = scope.build(operand), index_symbol("t")
    if t not in m.free(value):
        raise Unknown(f"we cannot tell what {operand.span.text.strip()} was in the period before")
    return m.Plus(value, m.Negated(m.replace(value, {t: t - 1}))), script, place + 2


def apply(scope: Scope, parts: Sequence[s.Node], place: int) -> Applied | None:
    """The function at `place` in a product, applied to its brackets or else to all up to the next function."""
    if place + 1 == len(parts):
        return None
    group, script = split_call(parts[place + 1])
    name, power = _function(scope, parts[place], group)
    if not name:
        return _difference(scope, parts, place)
    head = parts[place]
    radix = head.index if isinstance(head, s.Sub) and name_of(head.base) == "log" else None
    name = "log" if isinstance(radix, s.Number) else name
    if name not in _MEANINGS:
        raise Unknown(f"{parts[place].span.text.strip()} is outside what we can decide")
    end = place + 2
    if group and name == "E" and len(group.items) == 1 and group.bracket == "(" and not group.given:
        # E(y − μ)² and E(y − μ)(y − μ)' usually mean the mean of all that.
        twin = end < len(parts) and split_call(parts[end])[0] == group
        squared = twin or (script and is_number(script, "2"))
        if squared and isinstance(group.items[0], s.Sum) and scope.option(id(group), (True, False)):
            group, end = None, end + twin
    elif group and script and name == "tr" and _takes_in_power(scope, group, script):
        group = None
    elif not group:
        end = _end_without_brackets(scope, name, parts, place)
    items, given = (group.items, group.given) if group else ((product(list(parts[place + 1 : end])),), ())
    if len(items) == 1 and isinstance(inner := items[0], s.Group) and inner.given and inner.bracket in ("", "("):
        items, given = inner.items, inner.given
    meaning, counts = _MEANINGS[name]
    if len(items) not in counts:
        raise Unknown(f"we cannot tell what {name} of {len(items)} arguments means")
    value = meaning(scope, items, given)
    return m.Over(value, m.Log(scope.build(radix))) if radix else value, power or (script if group else None), end
