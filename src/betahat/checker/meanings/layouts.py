"""Observations with two indices: a panel or a balanced layout is a matrix, and unequal groups have an indicator."""

from __future__ import annotations

import re

from betahat import model as m
from betahat.checker.formulas.symbols import Symbol, Written, index_letters, index_parts, is_number, name_of, written
from betahat.checker.meanings.averages import share_of, values_of
from betahat.checker.meanings.hypotheses import DEFAULT
from betahat.checker.meanings.names import Found, as_family, binding
from betahat.checker.meanings.scope import Mark, Scope, Unknown, index_symbol
from betahat.checker.meanings.spellings import DATA, FIRM, FREE, SOFT
from betahat.checker.meanings.subscripts import index_value
from betahat.checker.meanings.variables import family, variable
from betahat.model import Expr
from betahat.model.groups import sizes_of
from betahat.reader import syntax as s
from betahat.reader.trees import rebuild

GROUPS = "𝒢"  # The indicator of labelled groups, under a name that no text has.


def is_laid_out(scope: Scope) -> bool:
    return not scope.regression and (scope.usage.has("layout", "groups") or not scope.usage.paired.isdisjoint("yYu"))


def groups_of(scope: Scope) -> m.Groups | None:
    if not (is_laid_out(scope) and scope.usage.has("groups")):
        return None
    groups = m.Groups(scope.m.n, scope.flexible("size(groups)"))
    scope.state.variables["the groups"] = groups.D
    scope.state.implied["the groups"] = tuple(map(DEFAULT.of, groups.assumptions))
    return groups


def group_letters(scope: Scope) -> tuple[str, str]:
    """The index of the group and that of its members: the two that the response has, in that order."""
    pairs = {name[2:].replace(",", "") for name in scope.usage.used if re.fullmatch(r"[yY]_[ijk],?[jkl]", name)}
    pair = pairs.pop() if len(pairs) == 1 else "ij"
    return pair[0], pair[1]


def within_group(groups: m.Groups, body: Expr, index: Expr, group: Expr) -> Expr:
    """The index runs over all the observations, and the indicator picks those of the group."""
    return m.SumOver(m.times(m.Entry(groups.D, index, group), body), index, 1, groups.n)


def _indicator(scope: Scope) -> Expr | None:
    """The one matrix that is declared to mark groups."""
    names = [name for name, word in scope.usage.properties if word == "indicator"]
    return variable(scope, Symbol(names[0])) if len(names) == 1 else None


def group_size(scope: Scope, found: Written) -> Found | None:
    """Beside a declared indicator matrix, n_g is the size of group g."""
    if found.symbol.base.name != "n" or not found.index or (indicator := _indicator(scope)) is None:
        return None
    group = index_value(scope, found.index)
    return None if group is None else (m.Entry(sizes_of(indicator), group), DATA)


def over_members(scope: Scope, node: s.BigOperator) -> Expr | None:
    """Beside a declared indicator matrix, Σⱼ y_gj from 1 to n_g. Its j must stand after g wherever it stands."""
    size, lower = written(node.upper) if node.upper else None, node.lower
    if not (size and size.index and node.kind == "sum" and isinstance(lower, s.Chain) and group_size(scope, size)):
        return None
    member, pair = lower.sides[0], (size.index, lower.sides[0])

    def single(part: s.Node) -> s.Node:
        if part == member or not is_number(lower.sides[-1], "1"):
            raise Unknown("in groups of unequal size we follow only a sum over all the members of a group")
        paired = isinstance(part, s.Sub) and index_parts(part.index) == pair
        return s.Sub(part.span, part.base, member) if isinstance(part, s.Sub) and paired else rebuild(part, single)

    index, indicator = index_symbol(name_of(member)), _indicator(scope)
    with binding(scope, {index.name: index}):
        body = scope.build(single(node.body))
    return m.SumOver(m.times(m.Entry(indicator, index, index_value(scope, size.index)), body), index, 1, scope.m.n)


def _count(scope: Scope, letters: str) -> Expr | None:
    """In a panel, the first of these letters that the text uses and gives no other meaning."""
    usage = scope.usage
    if not any(name.endswith(("_it", "_i,t")) for name in usage.used):
        return None
    taken = usage.vectors | usage.applied | usage.meant | usage.assigned | usage.in_moments | usage.shapes.keys()
    letter = next((each for each in letters if each in usage.sizes | (usage.used - taken)), "")
    usage.sizes.update(letter)
    return scope.size(letter) if letter else None


def _extents(scope: Scope) -> tuple[Expr, Expr]:
    periods = _count(scope, "T") or scope.flexible("size(periods)")
    return _count(scope, "Nn") or scope.flexible("size(units)", periods), periods


def _entry(scope: Scope, found: Written, unit: Expr, within: Expr) -> Expr:
    """yᵢⱼ, whether the text has defined it or not."""
    span = scope.line.statement.span
    member = found._replace(index=s.Product(span, (s.Name(span, "i"), s.Name(span, "j"))))
    with binding(scope, {"i": unit, "j": within}):
        defined = as_family(scope, member._replace(symbol=found.symbol._replace(sub="ij")))
    if defined:
        return defined[0]
    if groups := groups_of(scope):
        return m.Entry(family(scope, found.symbol.base, groups.n), within)
    return m.Entry(variable(scope, found.symbol.base, shape=_extents(scope)), unit, within)


def _mean(scope: Scope, found: Written, unit: Expr | None, within: Expr | None) -> Expr:
    """Over whichever index is left out."""
    plain, groups = found._replace(symbol=found.symbol._replace(accent="")), groups_of(scope)
    taken = [each for each in (unit, within) if each is not None]
    over_units = m.fresh_index(*taken) if unit is None else unit
    over_within = m.fresh_index(over_units, *taken) if within is None else within
    value = _entry(scope, plain, over_units, over_within)
    units, periods = (groups.r, groups.n) if groups else _extents(scope)
    if within is None:
        value = (
            within_group(groups, value, over_within, over_units)
            if groups
            else m.SumOver(value, over_within, 1, periods)
        )
    elif groups:
        raise Unknown("in groups of unequal size, a mean over the groups has no meaning")
    value = m.SumOver(value, over_units, 1, units) if unit is None else value
    if groups:
        count = groups.n if unit is None else groups.size(unit)
    else:
        count = (units if unit is None else m.written(1)) * (periods if within is None else 1)
    return m.Named(m.Over(value, count), found.symbol.base.name, indices=taken)


def _labels(scope: Scope) -> list[str]:
    """The 1 and 2 of ȳ₁ and ȳ₂, where neither y₁ nor a y₁ᵢ is there to be averaged."""
    used = scope.usage.used
    labels = sorted({match[1] for name in used if (match := re.fullmatch(r"[yY]_bar_(\d\d?|[A-Z])", name))})
    own = any(re.fullmatch(rf"[yY]_(?:i,?)?{label}(?:,?[ijt])?", name) for label in labels for name in used)
    return labels if len(labels) > 1 and len(set(map(len, labels))) == 1 and not own else []


def of_labelled_group(scope: Scope, found: Written) -> Found | None:
    """Where moments are taken, ȳ₁ and n₁ are the mean and the size of one of the groups that make up the sample."""
    symbol, counts = found.symbol, found.symbol.letter in "nN" and not found.symbol.accent
    averaged = symbol.accent == "bar" and (symbol.letter not in "xX" or scope.m.k == 1)
    if not (counts or averaged) or symbol.sup or scope.m.q != 1 or not scope.usage.has("moments"):
        return None
    if symbol.sub not in (labels := _labels(scope)):
        return None
    groups, place = m.Groups(scope.m.n, len(labels), GROUPS), labels.index(symbol.sub) + 1
    scope.state.implied["the groups"] = tuple(map(DEFAULT.of, groups.assumptions))
    sized = all(scope.usage.uses(f"n_{label}", f"N_{label}") for label in labels)  # Else n may be the size of each.
    scope.mark(Mark.SOFT if sized else Mark.VARIANT, symbol.name)
    value = None if counts else values_of(scope, Written(Symbol(symbol.letter)), scope.m.i)[0]
    return share_of(scope, m.Entry(groups.D, scope.m.i, place), value, symbol.name), SOFT


def laid_out(scope: Scope, found: Written) -> Found | None:
    symbol, usage = found.symbol, scope.usage
    if not is_laid_out(scope) or found.bold or symbol._replace(sub="it").name in usage.vectors:
        return None
    if symbol.name == "T" and (periods := _count(scope, "T")):
        return m.written(periods), DATA
    place = [None if isinstance(part, s.Sign) else index_value(scope, part) for part in index_parts(found.index)]
    groups, letters = groups_of(scope), index_letters(found)
    pair = group_letters(scope)
    of_unit = letters[:1] != pair[1:] if groups else letters[:1] in (("i",), ("k",))
    if symbol.accent == "bar" and symbol._replace(accent="", sub="").name in usage.paired and len(place) <= 2:
        if len(place) == 1 and not of_unit:
            place = [None, *place]
        return _mean(scope, found, *(*place, None, None)[:2]), FIRM
    if groups and symbol.letter in "nN" and (len(place) == 1 and letters or symbol.sub in ("T", "·")):
        return (groups.size(place[0]) if letters else m.written(groups.n)), DATA
    if len(place) == 2 and place[0] is not None and place[1] is not None and symbol.base.name in usage.paired:
        if groups and not (letters == pair and pair[1] in scope.bound):
            scope.mark(Mark.VARIANT, symbol.name)
        if groups and letters != pair:
            raise Unknown(
                f"in groups of unequal size we follow only the subscript {''.join(pair)}, and not {symbol.sub}"
            )
        return _entry(scope, found, place[0], place[1]), FREE
    if len(place) == 1 and letters and not symbol.accent:
        if symbol.base.name in usage.paired & usage.in_moments and not groups:  # As words say it of all the uᵢₜ.
            return _entry(scope, found, index_symbol("i"), index_symbol("t")), FREE
        units, periods = (groups.r, groups.n) if groups else _extents(scope)
        return m.Entry(family(scope, symbol.base, units if of_unit else periods), place[0]), FREE
    return None
