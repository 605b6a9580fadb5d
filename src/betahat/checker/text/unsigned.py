"""Formulas whose relation sign is missing or was swallowed. They become steps, so that none is dropped in silence."""

from __future__ import annotations

from dataclasses import replace

from betahat.checker.text.symbols import factors, symbols_in, written
from betahat.reader import syntax as s
from betahat.reader.trees import walk

UNWRITTEN = "unwritten"  # The note of an = that we supplied and are not sure of. It is never called wrong.


def _is_expression(node: s.Node) -> bool:
    """Something that can be equal to another: no list, shape, words, lone symbol or "min …"."""
    last = factors(node)[-1]
    listed = isinstance(node, s.Group) and not node.bracket
    optimum = isinstance(last, s.BigOperator) and last.kind in ("min", "max")
    worded = any(isinstance(each, s.Name) and " " in each.text for each in walk(node))
    other = isinstance(node, (s.Unreadable, s.Blank, s.Dots)) or getattr(node, "operator", "") == "×"
    return not (listed or optimum or worded or other or written(node)) and any(symbols_in(node))


def with_sign(statement: s.Statement, previous: s.Statement | None) -> s.Statement:
    """An expression in the row under another, or after ⇒, goes on from it as if after an =."""
    if statement.relations:
        return statement
    (side,) = statement.sides
    if swallowed := _swallowed_sign(side):
        cause = "a ^ or _ lacks an argument, and has taken the = for it"
        return replace(statement, sides=(s.Unreadable(side.span, cause, swallowed.span),))
    follows = statement.connective in ("row", "implies") and not statement.words
    if not (previous and follows and _is_expression(side) and _is_expression(previous.sides[-1])):
        return statement
    sign = s.Relation(statement.span, "=", UNWRITTEN)
    return replace(statement, sides=(s.Blank(statement.span), side), relations=(sign,))


def _swallowed_sign(side: s.Node) -> s.Node | None:
    """The = of X^ = Y, which TeX sets as a superscript."""
    scripts = (
        node.script if isinstance(node, s.Sup) else node.index
        for node in walk(side)
        if isinstance(node, (s.Sup, s.Sub))
    )
    return next((script for script in scripts if script.span.text.strip() == "="), None)
