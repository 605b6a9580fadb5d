"""A `Notation`: the symbol that a book has for each name, and how the others follow when one is renamed."""

from __future__ import annotations

import re
import tomllib
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cache, cached_property
from importlib.resources import files
from itertools import product
from typing import Any

from betahat.errors import BetahatError
from betahat.notation.glyphs import GREEK, Glyph, Macro, bare, from_name, parse
from betahat.notation.macros import defined, defined_in, with_macros

SIZES = {"n": "observations", "k": "count"}  # Renaming one of these changes a setting.
_ACCENTED = {"beta_hat": "beta", "fitted": "y", "y_bar": "y", "residuals": "epsilon"}
_LABELLED = re.compile("[HMPQS]|Omega")  # The subscripts of these are the letters of variables, as in P_Z.
_LABELLED_ROLES = ("S_xx", "S_xy", "S_yy", "hat_matrix", "residual_maker")
_AUXILIARY = {"candidate": "dcav", "centering": ("M^0", "C"), "unit": (r"\iota", r"\eta")}
DEFAULTS = tomllib.loads((files("betahat.notation") / "presets" / "default.toml").read_text("utf-8"))
USUAL_SYMBOLS: Mapping[str, str] = DEFAULTS["symbols"]  # By role.


@cache
def topic_symbols() -> dict[str, list[str]]:
    """For each topic of the course, the names that it may use beside the roles."""
    listed = tomllib.loads((files("betahat.notation") / "topics.toml").read_text("utf-8"))
    return {topic: names.split() for topic, names in listed.items()}


def glyph_of(name: str, spelling: str, macros: Mapping[str, str]) -> Glyph:
    """Refuses a spelling that is no symbol."""
    usual = parse(USUAL_SYMBOLS.get(name, "")) or from_name(name)
    if not (glyph := with_macros(spelling, macros, usual)):
        raise BetahatError(
            f"the symbol of {name} must be a letter or a word, with at most an accent and scripts, "
            rf"such as '\hat{{\beta}}' or 'P_X', or a macro such as '\bX', not '{spelling}'"
        )
    return glyph


@dataclass(frozen=True, eq=False)
class Notation:
    """One book's conventions. `presets/default.toml` says what each field means.

    A role is the name of a `Variable` or `Named` node that the model has. The three tables give the LaTeX of a role or
    of a topic's own symbol, without bold; `topics` does for one topic. `insisted` are those of the topics' own that
    the user has renamed, each with its topic or with "". Any other may make way for a role.
    """

    name: str
    title: str
    transpose: str
    vectors: str
    matrix_brackets: str
    moment_brackets: str
    expectation: str
    variance: str
    covariance: str
    observations: str
    count: str
    counts: str
    first_coefficient: int
    predictor_index: str
    index_order: str
    index_comma: bool
    by_name: bool
    symbols: Mapping[str, str]
    entries: Mapping[str, str]
    matrices: Mapping[str, str]
    macros: Mapping[str, str] = field(default_factory=dict)
    topics: Mapping[str, Mapping[str, str]] = field(default_factory=dict)
    insisted: frozenset[tuple[str, str]] = frozenset()

    def spells_out(self, role: str) -> bool:
        """Whether the book has no symbol for the quantity, and writes its definition instead."""
        return self.symbols.get(role) == ""

    def _parsed(self, name: str, spelling: str) -> Glyph:
        if (name, spelling) not in self._glyphs:
            self._glyphs[name, spelling] = glyph_of(name, spelling, self.macros)
        return self._glyphs[name, spelling]

    @cached_property
    def _glyphs(self) -> dict[tuple[str, str], Glyph]:
        return {}

    def _label(self, label: str) -> str:
        """With the letter of each variable in it as that is now written."""

        def letter(old: str) -> str:
            name = {"x": "X", "Y": "y"}.get(old, old)
            new = self.glyph(name).letter if self.symbols.get(name) else old
            return old if new.lower() == old.lower() else self.entry_glyph(name, True).letter if old == "x" else new

        letters = [*map(letter, label)] if len(label) < 3 and label not in GREEK else [label]
        return "".join(letters) if len(letters) == 1 or all(len(each) == 1 for each in letters) else label

    def glyph(self, name: str, several: bool = False) -> Glyph:
        """The symbol of a role, or of any other name. `several` responses turn y, β and ε into matrices.

        A name that extends another follows it: `beta_hat_ridge`, `x_0` and `P_Z` change with β̂, X and Z.
        """
        spelling = (several and self.matrices.get(name)) or self.symbols.get(name)
        head = name.rpartition("_")[0]
        while head and not self.symbols.get(head):
            head = head.rpartition("_")[0]
        if spelling:
            glyph = self._parsed(name, spelling)
        elif head:
            base, extra = self.glyph(head, several), from_name("a" + name[len(head) :])
            glyph = replace(
                base, accent=extra.accent or base.accent, sub=base.sub + extra.sub, sup=base.sup + extra.sup
            )
        else:
            glyph = from_name(name)
        if name.startswith("x_") and glyph.letter in ("x", "X") and not glyph.macro and self.glyph("X").letter != "X":
            return replace(glyph, letter=self.entry_glyph("X", True).letter)
        ours = name in _LABELLED_ROLES or not (spelling or head in USUAL_SYMBOLS.keys() - {"Omega"})
        follows = glyph.sub and ours and not glyph.macro and _LABELLED.fullmatch(glyph.letter)
        return replace(glyph, sub=tuple(map(self._label, glyph.sub))) if follows else glyph

    def entry_glyph(self, name: str, of_matrix: bool = False) -> Glyph:
        """The symbol of an entry. That of a matrix is its small letter, unless the book has another."""
        if name in self.entries:
            return self._parsed(name, self.entries[name])
        glyph = replace(self.glyph(name), macro=None)
        head = name.partition("_")[0]
        if head in self.entries and self.glyph(head).letter == glyph.letter:
            return replace(glyph, letter=self.entry_glyph(head).letter)
        small = of_matrix and name not in self.matrices and len(glyph.letter) == 1
        return replace(glyph, letter=glyph.letter.lower()) if small else glyph

    def _spelled(self) -> list[Glyph]:
        tables = (self.symbols, self.entries, self.matrices, *self.topics.values())
        return [self._parsed(name, spelling) for table in tables for name, spelling in table.items() if spelling]

    @property
    def commands(self) -> list[Macro]:
        """The user's macros, which a document of ours must provide."""
        found = [defined(*line) for line in self.macros.items()]
        return [*{each.command: each for each in found + [one.macro for one in self._spelled() if one.macro]}.values()]

    def with_macros_of(self, preamble: str) -> Notation:
        """Its macros mean what this LaTeX defines them to."""
        used = {each.command[1:] for each in self.commands}
        found = {name: tex for name, tex in defined_in(preamble).items() if name in used} if used else {}
        return replace(self, macros={**self.macros, **found}) if found else self

    def of_topic(self, topic: str) -> Notation:
        """With what is renamed in that topic alone."""
        return self.renamed(self.topics[topic]) if topic in self.topics else self

    def renamed(self, symbols: Mapping[str, str]) -> Notation:
        """A copy with these symbols, whatever their names. An entry and a hat follow."""
        sizes: dict[str, Any] = {SIZES[name]: spelling for name, spelling in symbols.items() if name in SIZES}
        symbols = {name: spelling for name, spelling in symbols.items() if name not in SIZES}
        entries = {
            name: one for name, one in self.entries.items() if symbols.get(name) in (None, self.symbols.get(name))
        }
        result = replace(self, symbols={**self.symbols, **self._completed(symbols)}, entries=entries, **sizes)
        if len({result.observations, result.count, result.predictor_index, result.glyph("i").letter}) < 4:
            raise BetahatError("observations, count and predictor_index must be three letters, and none of them i")
        return result

    def _completed(self, chosen: Mapping[str, str]) -> dict[str, str]:
        """A hat follows its letter, our own auxiliary letters make way, and any other clash of roles is refused."""
        symbols = dict(chosen)
        for role, source in _ACCENTED.items():
            old, new = self.glyph(role), chosen.get(source) and self._parsed(source, chosen[source])
            if (
                new
                and role not in chosen
                and old.accent
                and old.letter == self.glyph(source).letter
                and new == Glyph(new.letter)
            ):
                symbols[role] = f"\\{old.accent}{{{bare(chosen[source])}}}"
        every = {**self.symbols, **symbols}
        glyphs = {role: self._parsed(role, every[role]) for role in USUAL_SYMBOLS if every[role]}
        for role, spares in _AUXILIARY.items():
            taken = {glyph for other, glyph in glyphs.items() if other != role}
            if role not in chosen and glyphs.get(role) in taken:
                symbols[role] = next((spare for spare in spares if parse(spare) not in taken), spares[0])
                glyphs[role] = self._parsed(role, symbols[role])
        for role, other in product(symbols, glyphs):
            if role != other and glyphs.get(role) == glyphs[other] and "criterion" not in (role, other):
                raise BetahatError(f"{role} and {other} would both be {symbols[role]}; give one of them another symbol")
        return symbols
