"""Making a mistake on purpose."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace

from betahat import model as m
from betahat.checker.mistakes.parts import Change, Context, Edit, Misshapen, Site, conforming, edits, exchanged, sites
from betahat.checker.mistakes.rules import RULES
from betahat.errors import BetahatError, unknown
from betahat.model import Assumption, Expr, LinearModel
from betahat.model.walk import shown_nodes_of
from betahat.proof import decide
from betahat.proof.verdict import WRONG

MOST_REPEATS = 3


@dataclass(frozen=True)
class Edited:
    """`expr` is the whole, with `new` at `site`. A true law would put `right_part` there, and so give `right`."""

    site: Site
    new: Expr
    expr: Expr
    right: Expr | None = None
    right_part: Expr | None = None

    @property
    def conforms(self) -> bool:
        return not shown_nodes_of(Misshapen, self.new)


def edited(edit: Edit, places: Iterable[Site], context: Context) -> Iterator[Edited]:
    """Each change that the edit makes at one of the places."""
    for site in places:
        for change in edits(edit, site, context):
            new, right = change if isinstance(change, Change) else (change, None)
            with suppress(BetahatError):
                if new != site.node:
                    yield Edited(site, new, site.put(new), None if right is None else site.put(right), right)


def repeated(changes: Sequence[Edited], original: Expr) -> Iterator[Edited]:
    """Each change made at every copy of its part, where there are several."""
    copies = Counter(site.node for site in sites(original))
    for (old, new), edit in {(each.site.node, each.new): each for each in changes}.items():
        if copies[old] > 1 and not old.is_Number:
            yield from (replace(edit, expr=whole) for whole in conforming(exchanged, original, old, new))


def throughout(edit: Edit, first: Edited, context: Context) -> Edited:
    """With the same mistake at every other place too, as one who believes a false law would make it."""
    whole = first
    for _ in range(MOST_REPEATS):
        again = (each for each in edited(edit, sites(whole.expr), context) if each.conforms and each.right is not None)
        if (further := next(again, None)) is None:
            break
        whole = replace(first, expr=further.expr, right=None)
    return whole


@dataclass(frozen=True)
class Committed:
    """`expr` has `new` in place of `old`. Unless it `conforms`, it has a shape error and is fit only for printing."""

    name: str
    message: str
    expr: Expr
    old: Expr
    new: Expr
    conforms: bool


def commit(
    expr: Expr,
    model: LinearModel,
    names: Iterable[str] | None = None,
    assumptions: Sequence[Assumption] | None = None,
    where: Callable[[Expr], bool] = lambda _: True,
) -> Iterator[Committed]:
    """Every way of making one of the named mistakes once. Each is refuted by the prover, or has a shape error.

    `where` chooses the parts that may be spoilt.
    """
    expr, facts = m.written(expr), tuple(model.assumptions if assumptions is None else assumptions)
    context, made = Context(model, facts), {expr}
    for name in RULES if names is None else names:
        if name not in RULES:
            raise unknown("mistake", name, RULES)
        for each in edited(RULES[name].commit, (site for site in sites(expr) if where(site.node)), context):
            if each.expr not in made and (not each.conforms or decide(expr, each.expr, facts).status == WRONG):
                made.add(each.expr)
                conforms = each.conforms and m.shape(each.expr) == m.shape(expr)
                yield Committed(name, RULES[name].message, each.expr, each.site.node, each.new, conforms)
