"""Equations that are partly in words: "$A$ equals $B$", "the hat matrix is $…$", and SSE $= …$."""

from __future__ import annotations

import re
from collections.abc import Iterator

from betahat.checker.declarations.script import Proposal
from betahat.checker.formulas.shorthand import WORD
from betahat.checker.formulas.spelling import spelled
from betahat.checker.formulas.symbols import factors, index_letters, is_list, is_literal, name_of, symbols_in
from betahat.checker.prose.sentences import Sentence, Token
from betahat.reader import syntax as s

_BARE = r"⟦[SX][^⟧]*⟧"
_OPENS = r"(?:^|[,:;] |\b(?:so|thus|then|hence|therefore|now|and|that) )"
_ENDS = r"(?= ?(?:$|[.,;]))"
_FUNCTIONS = {"trace": "tr", "determinant": "det", "mean": "E", "expectation": "E", "expected value": "E"}  # Else Var.
_EQUALS = re.compile(
    rf"{_OPENS}(?:the (?P<function>trace|determinant|variance|(?:variance.)?covariance matrix|"
    r"mean|expectation|expected value) of |(?P<expanding>expanding|multiplying out) )?"
    rf"(?P<left>{_BARE}) (?:equals|is equal to|(?:expands|simplifies|reduces) (?:to|as|into)|"
    r"can be written as|(?P<copula>is)|(?P<gives>gives|yields))"
    rf"(?: just| simply| exactly)? (?P<right>{_BARE}){_ENDS}"
)
_QUANTITY = re.compile(
    rf"{_OPENS}the (?:(?P<estimator>(?:ols|(?:ordinary )?least.squares) estimat(?:or|e))|(?P<hat>hat matrix)|"
    r"(?:(?:ols|least.squares|estimated|fitted) )?(?:(?P<intercept>intercept)|slope)(?: estimat(?:or|e))?) is"
    rf"(?: given by| therefore| then)?:? (?P<right>⟦X[^⟧]*⟧){_ENDS}"
)
_SAME_AS = re.compile(
    rf"(?P<left>⟦[DR][^⟧]*⟧),? which (?:is the same as|equals|is equal to|simplifies to):? (?P<right>{_BARE})"
)
_MINIMISE = re.compile(
    r"(m(?:in|ax))imi[sz]\w+(?: the \w+(?: \w+)?)?:? (⟦X[^⟧]*⟧)(?: (?:over|with respect to|in) (⟦S[^⟧]*⟧)(?![ ,]*and))?"
)
_DATA = re.compile(r"(?:⟦S\d+:(?P<name>[xy])⟧(?:[ -]values|'s)|values of ⟦S\d+:(?P<own>[xy])⟧) are:? (⟦X[^⟧]*⟧)")
_GLOSS = re.compile(
    r"(?:\\(?:text\w*|mbox)\{ ?)?(?!(?:sum|log|ln|tr|det|var|exp|sqrt|beta|sigma|eps|alpha)\w* )"
    r"([a-z]{3,}(?: [a-z]{2,})* [a-z]{4,}|the|number|vector|matrix|residuals?|fitted|design|sample|identity|hat)"
    r"(?<!beta)(?<!bar)(?<!\what)\}?"
)


def _is_sample_mean(values: s.Node, mean: s.Node) -> bool:
    """The values have an index, or their mean is their own letter with a bar."""
    barred = {found.symbol.letter for found, _ in symbols_in(mean) if found.symbol.accent == "bar"}
    return any(index_letters(found) or found.symbol.letter in barred for found, _ in symbols_in(values))


def _equals(sentence: Sentence, found: re.Match[str]) -> str:
    """The verb "is" needs a function on its left, and "gives" an expansion."""
    (left,), (right,) = sentence.tokens_in(found["left"]), sentence.tokens_in(found["right"])
    function = found["function"]
    called = isinstance(factors(left.node)[-1], s.Group) and len(factors(left.node)) > 1
    if (found["copula"] and not (function or called)) or (found["gives"] and not found["expanding"]):
        return ""
    if function == "mean" and _is_sample_mean(left.node, right.node):
        return ""
    side = rf"\mathrm{{{_FUNCTIONS.get(function, 'Var')}}}({left.latex})" if function else left.latex
    return f"{'maybe' if function == 'mean' else 'claim'} {side} = {right.latex}"


def _quantity(found: re.Match[str], right: Token) -> str:
    """For a formula in the data alone. Of a slope or an intercept we are less sure."""
    symbols = [each.symbol for each, _ in symbols_in(right.node)]
    letters = {symbol.letter for symbol in symbols}
    if found["hat"] or found["estimator"]:
        in_data = {symbol.name for symbol in symbols} <= {"X", "y", "Y"} and "X" in letters and len(symbols) > 1
        return "claim " + ("H" if found["hat"] else r"\hat{\beta}") + f" = {right.latex}" if in_data else ""
    in_data = not letters.isdisjoint("xXyYS") and any(symbol.accent == "bar" or symbol.sub for symbol in symbols)
    return rf"maybe \hat{{\beta}}_{int(not found['intercept'])} = {right.latex}" if in_data and len(symbols) > 1 else ""


def _for_formula(token: Token, before: str) -> str:
    """A formula may have the word before it for its left side, or only say in words what a symbol is."""
    statement = token.statement
    found = re.search(r"(?:⟦S\d+:([A-Z]\w*)⟧|\b([a-z]{2,}\d?)) ?$", before)
    if found and statement.continues and not (token.line and token.line.display):
        symbol, word = found.groups()
        if symbol or word in ("slope", "intercept"):
            return f"left {symbol or word}"
        return f"left {word.upper()}" if WORD.fullmatch(word.upper()) else ""
    sides = statement.sides
    return "skip" if len(sides) == 2 and name_of(sides[0]) and _GLOSS.fullmatch(sides[1].span.text) else ""


def equations(sentence: Sentence) -> Iterator[Proposal]:
    text, texts = sentence.text, list[tuple[Token, str]]()
    for found in _EQUALS.finditer(text):
        texts.append((sentence.tokens_in(found["right"])[0], _equals(sentence, found)))
    for found in _QUANTITY.finditer(text):
        texts.append((right := sentence.tokens_in(found["right"])[0], _quantity(found, right)))
    for found in _SAME_AS.finditer(text):
        left, right = sentence.tokens_in(found[0])
        texts.append((right, f"claim {spelled(left.line.statement.sides[-1])} = {right.latex}" if left.line else ""))
    for found in _MINIMISE.finditer(text):
        body, *over = sentence.tokens_in(found[0])
        variable = f"_{{{over[0].latex}}}" if over and "_" not in over[0].name else ""
        texts.append((body, rf"solve \{found[1]}{variable} {body.latex}"))
    for found in _DATA.finditer(text):
        values = sentence.tokens_in(found[3])[0]
        is_data = is_list(values.node) and is_literal(values.node) and len(values.node.items) > 2
        texts.append((values, f"given {found['name'] or found['own']} = ({values.latex})" if is_data else ""))
    texts += [(token, _for_formula(token, before)) for token, before, _ in sentence.formulas()]
    yield from (Proposal(token.place, text, sentence.span) for token, text in texts if text and token.line)
