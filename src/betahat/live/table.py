"""The table of symbols and assumptions: what each was taken to mean, and where that came from.

Invariant: it only reads what the judge left behind. Symbols are looked up in a copy of their scope.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from copy import copy
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any

from betahat import model as m
from betahat.checker.declarations import forms as d
from betahat.checker.formulas.lines import Line
from betahat.checker.formulas.spelling import spelled
from betahat.checker.formulas.symbols import family_name, name_of, target_of, written_or_square
from betahat.checker.judging.fixes import assumption_for
from betahat.checker.judging.links import Judged
from betahat.checker.judging.reporting import hypotheses_of
from betahat.checker.judging.run import Result
from betahat.checker.meanings.functions import is_bare_expectation, is_reserved
from betahat.checker.meanings.hypotheses import is_index
from betahat.checker.meanings.meaning import Meaning
from betahat.checker.meanings.quantities import ROLES
from betahat.checker.meanings.scope import Mark, Pending, Restart
from betahat.checker.meanings.spellings import DEFINED, FREE
from betahat.checker.views.presentation import one_line
from betahat.live.mathml import as_text, element, mathml
from betahat.live.places import Places
from betahat.memo import Memo
from betahat.reader import Span
from betahat.reader import syntax as s
from betahat.reader.trees import children

DECLARED, WRITTEN, GUESSED, USUAL = "declared", "written", "guessed", "usual"
_MOST_WORDS = 200
_QUANTITIES = {role: name for name, role in ROLES.items()}
_WORDS = {
    **{role: f"the {name}" for role, name in _QUANTITIES.items()},
    **{"y": "the response", "X": "the design matrix", "beta": "the true coefficients", "ones": "a column of ones"},
    **{"beta_hat": "the least-squares estimate", "sigma": "the standard deviation of the errors"},
    "identity": "the identity matrix",
}


@dataclass(frozen=True)
class Row:
    """`span` is where its meaning came from, unless it `is_inherited`. `declaration` would say the same."""

    kind: str
    name: str
    meaning: str
    origin: str
    span: Span | None
    declaration: str
    problem: str = field(compare=False)
    html: str = field(default="", compare=False)
    shape: str = ""
    uses: tuple[Span, ...] = field(default=(), compare=False)
    is_inherited: bool = field(default=False, compare=False)


def _symbols(node: s.Node) -> Iterator[s.Node]:
    """With σ² as one."""
    if written_or_square(node):
        yield node
    elif isinstance(node, (s.Sup, s.BigOperator)):
        yield from _symbols(node.base if isinstance(node, s.Sup) else node.body)
    else:
        yield from (each for child in children(node) for each in _symbols(child))


def _looked_up(own: Meaning, line: Line, node: s.Node) -> tuple[m.Expr, Any, set[str]] | None:
    """The value, its standing, and the usual quantities that were met on the way."""
    scope = copy(own)
    vars(scope).update({key: copy(part) for key, part in vars(own).items() if type(part) in (dict, set, list)})
    scope.state, scope.pending, scope.hypotheses = (
        replace(own.state.copy(), marks=set()),
        Pending(),
        copy(own.hypotheses),
    )
    scope.line, scope.observation, scope.moving, scope.introducing, scope.bound = line, None, False, "", {}
    try:
        found = scope.first(partial(scope.standing, node)).value
    except Restart:
        return None
    return found and (*found, scope.marked(Mark.ROLE))


def _name(node: s.Node) -> str:
    symbol = written_or_square(node).symbol  # type: ignore[union-attr]
    return one_line(m.text(m.Variable(symbol.name.removesuffix("_squared"), 1))) + "²" * symbol.sup.endswith("squared")


def _size(size: m.Expr) -> str:
    """One that nothing fixes has a name of our own making."""
    return "…" if any(len(each.name) > 1 for each in size.free_symbols) else str(size)


def _origin(entry: Line | d.Declaration) -> str:
    return GUESSED if entry.worded else WRITTEN if isinstance(entry, Line) and not entry.declared else DECLARED


def _named(judged: Judged) -> tuple[s.Node, ...]:
    """The symbols of which it says what they are."""
    entry = judged.entry
    if isinstance(entry, (d.Described, d.Meaning)):
        targets = map(target_of, entry.symbols if isinstance(entry, d.Described) else (entry.symbol,))
        return tuple(each.node for each in targets if each)
    return (judged.outcome.defines[0].node,) if judged.outcome and judged.outcome.defines else ()


def _said(result: Result) -> dict[str, list[Any]]:
    found: dict[str, list[Any]] = {}
    for each in result.judged:
        for node in _named(each):
            found.setdefault(family_name(node), []).append(each.entry)
    return found


def _declared(span: Span, entries: Sequence[d.Declaration], origin: str) -> str:
    """A comment is changed as a whole. A new one overrules all that the words say of its subject."""
    return span.text if origin == DECLARED else "; ".join(dict.fromkeys(each.text for each in entries))


def _symbol(scope: Meaning, line: Line, nodes: list[s.Node], said: Sequence[Line | d.Declaration]) -> Row | None:
    node = nodes[0]
    if is_reserved(node) or is_bare_expectation(scope, node) or not (found := _looked_up(scope, line, node)):
        return None
    (value, standing, roles), name, family = found, _name(node), family_name(node)
    if is_index(value):
        return None
    shape = ["scalar"] if m.is_scalar(value) else [_size(size) for size in m.shape(value)]
    role = min(roles) if len(roles) == 1 and standing != DEFINED and family == name_of(node) else ""
    role = {"sigma_squared": "error_variance"}.get(family, "") if role == "sigma" and name[-1] == "²" else role
    role = "identity" if isinstance(value, m.Eye) else role
    formula = m.text(value.definition if isinstance(value, m.Named) else value)
    words = [_WORDS.get(role, ""), *(each.text.partition(" be ")[2] for each in said if isinstance(each, d.Meaning))]
    words = [*filter(None, words)][:1]
    if formula != name and standing != FREE:
        words = [f"{words[0]}, {formula}" if words else f"= {formula}"]
    words += [word for each in said if isinstance(each, d.Described) for word in sorted(each.properties)]
    last = min(reversed(said), key=lambda each: (DECLARED, WRITTEN, GUESSED).index(_origin(each)), default=None)
    origin = _origin(last) if last else GUESSED if standing == FREE else USUAL
    if isinstance(last, d.Declaration):
        declaration = _declared(last.span, [each for each in said if isinstance(each, d.Declaration)], origin)
    elif role in _QUANTITIES:
        declaration = f"let {spelled(node)} be {_QUANTITIES[role]}"
    else:
        declaration = f"{spelled(node)} : " + r" \times ".join(shape)
    usage = scope.usage
    described = standing == DEFINED or family in {*scope.named, *usage.shapes, *(each for each, _ in usage.properties)}
    return Row(
        "symbol",
        name,
        one_line(", ".join(dict.fromkeys(words))) or ("arbitrary" if standing == FREE else ""),
        origin,
        last.span if last else None,
        last.span.text if isinstance(last, Line) and origin == DECLARED else declaration,
        line.problem,
        element("math", mathml(node)),
        " × ".join(f"({size})" if " " in size else size for size in shape),
        tuple(each.span for each in nodes),
        is_inherited=described and not last,
    )


def _assumptions(result: Result, first: Line) -> Iterator[Row]:
    """All that the part states, and the defaults that its accepted steps need."""
    entries = {each.entry.span: each.entry for each in result.judged if isinstance(each.entry, (Line, d.Declaration))}
    settings = [each.entry for each in result.judged if isinstance(each.entry, (d.Model, d.Unread))]
    for entry in settings:
        if entry.worded and entry.text in ("model: not stated", "unread letters"):
            continue  # They say only that the words settle nothing.
        name = entry.text.removeprefix("model: ") if isinstance(entry, d.Model) else f"the {entry.subject.value}"
        name = {"none": "no regression model"}.get(name, name)
        meaning = "" if isinstance(entry, d.Model) else "set up in words that were not understood"
        text = _declared(entry.span, [entry], _origin(entry))
        yield Row("assumption", one_line(name), meaning, _origin(entry), entry.span, text, first.problem)
    needed, set_up = {each.text for each in hypotheses_of(result) if not each.stated}, [each.span for each in settings]
    used = {id(each): each for judged in result.judged if judged.outcome for each in judged.outcome.hypotheses}
    for each in {**used, **{id(each): each for each in result.judge.record.in_force()}}.values():
        name, source = one_line(str(each.content)), entries.get(each.span)
        if not each.stated and str(each.content) in needed:
            text = assumption_for(result.judge.scope, each.content)
            yield Row("assumption", name, "a default", USUAL, None, text, first.problem, uses=(first.span,))
        elif each.stated and source and each.span not in set_up:
            origin = _origin(source)
            text = _declared(source.span, [source], origin) if isinstance(source, d.Declaration) else ""
            text = {WRITTEN: "assume", DECLARED: text or source.span.text, GUESSED: text}[origin]
            yield Row("assumption", name, "", origin, each.span, text, first.problem)


def _rows(result: Result) -> list[Row]:
    first = next((line for line in result.part.lines if line.is_step), result.judge.scope.line)
    uses: dict[str, tuple[Meaning, Line, list[s.Node]]] = {}
    for each in result.judged:
        line = each.link.line if each.link else first
        for node in (node for side in (each.link.new_sides if each.link else _named(each)) for node in _symbols(side)):
            uses.setdefault(family_name(node), (each.record.scope, line, []))[2].append(node)
    said = _said(result)
    symbols = (_symbol(*own, said.get(name, ())) for name, own in uses.items())
    return [*filter(None, symbols), *_assumptions(result, first)]


def _json(row: Row, uses: list[Span], places: Places, with_uses: bool) -> dict[str, Any]:
    """A comment is changed where it stands. A new one goes before the first use, or before what it overrules."""
    origin, ranges = places.of(row.span), filter(None, map(places.of, uses))
    at = origin if row.origin == DECLARED else next(ranges, origin)
    here = not row.span or row.span.file == places.source.name
    declare = {"text": row.declaration, "at": at[0], "replace": row.origin == DECLARED} if at and here else None
    return {
        "kind": row.kind,
        "name": row.name,
        "name_html": row.html or as_text(row.name),
        "meaning": row.meaning,
        "shape": row.shape,
        "problem": one_line(row.problem),
        "origin": row.origin,
        "words": one_line(row.span.text[:_MOST_WORDS]) if row.span and row.origin == GUESSED else "",
        "range": origin,
        "declare": declare if row.declaration else None,
        **({"uses": [*filter(None, map(places.of, uses))]} if with_uses else {}),
    }


def table_of(memo: Memo, places: Places, with_uses: bool = False) -> list[dict[str, Any]]:
    """Of the check that has just been made with `memo`. What is the same in several problems is listed once."""
    uses: dict[Row, list[Span]] = {}
    latest: dict[str, Row] = {}
    for result in memo.results(Result):
        for row in memo(_rows, result):
            uses.setdefault(latest.get(row.name, row) if row.is_inherited else row, []).extend(row.uses)
            if row.span:
                latest[row.name] = row
    return [_json(row, uses[row], places, with_uses) for row in sorted(uses, key=lambda row: row.kind != "symbol")]
