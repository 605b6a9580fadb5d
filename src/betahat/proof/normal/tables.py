"""A matrix whose general entry does not come apart into rows and columns, such as ρ^|i − j|.

It is a letter that gives up an entry between two unit vectors.
"""

from __future__ import annotations

import re

from betahat.model import Expr
from betahat.proof.normal import partition, sums
from betahat.proof.normal.forms import Forms
from betahat.proof.normal.words import TABLE, Letter, Poly, scalar_poly
from betahat.proof.ratio import Ratio

_ENTRY = re.compile("U[tT]u")


def _entry(forms: Forms, table: Expr, row: Expr, col: Expr) -> Ratio:
    return forms.number_of(table.body, dict(zip(table.bound, (row, col), strict=True)))


def letter(forms: Forms, table: Expr) -> Poly:
    (rows, cols), outer = table.shape, forms.dummies_among(table.free)
    if any(len(partition.segments(forms, side)) > 1 for side in table.shape):
        return partition.pieces(forms, table)
    row = forms.dummy(rows, outer)
    col = forms.dummy(cols, outer | {row})
    entry = _entry(forms, table, row, col).key
    symmetric = rows == cols and _entry(forms, table, col, row).key == entry
    forms.has_structure = True
    new = Letter(TABLE, rows, cols, lambda: table, outer, table)
    return forms.reduce(forms.letter((TABLE, entry, row, col), lambda: new, symmetric))


def step(forms: Forms, word: str) -> Poly | None:
    """A closed word has left its place before this is asked, so the entry is the whole word."""
    if not _ENTRY.fullmatch(word.translate(forms.kinds)):
        return None
    row, table, col = (forms.letters[each] for each in word)
    places = (row.content, col.content)
    return scalar_poly(_entry(forms, table.content, *(places if table.kind == TABLE else places[::-1])))


def trace(forms: Forms, word: str) -> Ratio | None:
    if word.translate(forms.kinds).lower() != TABLE:
        return None
    own = forms.letters[word]
    dummy = forms.dummy(own.rows, own.dummies)
    return forms.scalar(sums.total(forms, scalar_poly(_entry(forms, own.content, dummy, dummy)), dummy))
