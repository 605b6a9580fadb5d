"""A `Notation`, and how one is loaded from a preset or from a user's TOML file that overrides a preset.

Every file in `presets/` is a preset. A loaded notation holds no LaTeX that we have not parsed, so none can be injected.
"""

from __future__ import annotations

import os
import re
import tomllib
from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cache
from importlib.resources import files
from itertools import product
from types import MappingProxyType
from typing import Any

from betahat.errors import BetahatError, unknown
from betahat.files import read_text
from betahat.notation.glyphs import Glyph, bare, from_name, parse

_FOLDER = files("betahat.notation") / "presets"
PRESETS = tuple(sorted(file.name.removesuffix(".toml") for file in _FOLDER.iterdir() if file.name.endswith(".toml")))
FORMAT = 1
LARGEST_FILE = 100_000

_CHOICES: dict[str, tuple[Any, ...]] = {
    "transpose": ("prime", "T", "top"),
    "vectors": ("bold", "underline", "plain"),
    "matrix_brackets": ("square", "round"),
    "moment_brackets": ("round", "square", "curly"),
    "counts": ("predictors", "columns"),
    "first_coefficient": (0, 1),
    "index_order": ("observation", "predictor", "superscript"),
    "index_comma": (False, True),
    "by_name": (False, True),
}
_LETTERS = ("observations", "count", "predictor_index")
_WORDS = ("expectation", "variance", "covariance")
_OPERATOR = re.compile(r"[A-Za-z]+|\\math(?:bb|bf|sf|cal)\{[A-Z]\}")
_TABLES = ("symbols", "entries", "matrices")
_SETTINGS = (*_CHOICES, *_LETTERS, *_WORDS, "base", "format", "title")
_ACCENTED = {"beta_hat": "beta", "fitted": "y", "y_bar": "y", "residuals": "epsilon"}
_AUXILIARY = {"candidate": "dcav", "centering": ("M^0", "C"), "unit": (r"\iota", r"\eta")}
_UNDEFINED = (
    "y",
    "X",
    "beta",
    "ones",
    "all_ones",
    "identity",
    "unit",
    "sigma",
    "variances",
    "Omega",
    "candidate",
    "criterion",
)


@dataclass(frozen=True, eq=False)
class Notation:
    """One book's conventions. `presets/default.toml` says what each field means.

    A role is the name of a `Variable` or `Named` node. The three tables give its LaTeX, without bold.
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

    def spells_out(self, role: str) -> bool:
        """Whether the book has no symbol for the quantity, and writes its definition instead."""
        return self.symbols.get(role) == ""

    def glyph(self, name: str, several: bool = False) -> Glyph:
        """The symbol of a role, or of any other name. `several` responses turn y, β and ε into matrices.

        A name that extends a role follows the role: `beta_hat_ridge` and `residuals_1` change with the book.
        """
        spelling = (several and self.matrices.get(name)) or self.symbols.get(name)
        if spelling:
            return parse(spelling) or Glyph(spelling)
        role = name.rpartition("_")[0]
        while role and not self.symbols.get(role):
            role = role.rpartition("_")[0]
        if not role:
            return from_name(name)
        base, extra = self.glyph(role, several), from_name("a" + name[len(role) :])
        return Glyph(base.letter, extra.accent or base.accent, base.sub + extra.sub, base.sup + extra.sup)

    def entry_glyph(self, name: str, of_matrix: bool = False) -> Glyph:
        """The symbol of an entry. That of a matrix is its small letter, unless the book has another."""
        if name in self.entries:
            return parse(self.entries[name]) or Glyph(name)
        glyph = self.glyph(name)
        head = name.partition("_")[0]
        if head in self.entries and self.glyph(head).letter == glyph.letter:
            return replace(glyph, letter=self.entry_glyph(head).letter)
        small = of_matrix and name not in self.matrices and len(glyph.letter) == 1
        return replace(glyph, letter=glyph.letter.lower()) if small else glyph

    def changed(self, **settings: Any) -> Notation:
        """A copy with the settings of a notation file, as in `changed(vectors="underline", symbols={"beta": "b"})`."""
        _check(settings)
        settings = {**settings, "symbols": self._completed(settings.get("symbols", {}))}
        tables = {key: MappingProxyType({**getattr(self, key), **settings.get(key, {})}) for key in _TABLES}
        for role in settings.get("symbols", {}).keys() - settings.get("entries", {}).keys():
            if role in self.entries and settings["symbols"][role] != self.symbols[role]:
                tables["entries"] = MappingProxyType({k: v for k, v in tables["entries"].items() if k != role})
        result = replace(self, **{**settings, **tables})
        if len({result.observations, result.count, result.predictor_index, "i"}) < 4:
            raise BetahatError("observations, count and predictor_index must be three letters, and none of them i")
        return result

    def _completed(self, chosen: Mapping[str, str]) -> dict[str, str]:
        """A hat follows its letter, our own auxiliary letters make way, and any other clash is refused."""
        symbols = dict(chosen)
        for role, source in _ACCENTED.items():
            old, new = self.glyph(role), parse(chosen.get(source, ""))
            if (
                new
                and role not in chosen
                and old.accent
                and old.letter == self.glyph(source).letter
                and new == Glyph(new.letter)
            ):
                symbols[role] = f"\\{old.accent}{{{bare(chosen[source])}}}"
        glyphs = {role: parse(spelling) for role, spelling in {**self.symbols, **symbols}.items() if spelling}
        for role, spares in _AUXILIARY.items():
            taken = {glyph for other, glyph in glyphs.items() if other != role}
            if role not in chosen and glyphs.get(role) in taken:
                symbols[role] = next((spare for spare in spares if parse(spare) not in taken), spares[0])
                glyphs[role] = parse(symbols[role])
        for role, other in product(symbols, glyphs):
            if role != other and glyphs.get(role) == glyphs[other] and "criterion" not in (role, other):
                raise BetahatError(f"{role} and {other} would both be {symbols[role]}; give one of them another symbol")
        return symbols

    def __reduce__(self) -> tuple[Any, ...]:
        return _build, ({key: dict(value) if key in _TABLES else value for key, value in vars(self).items()},)


def _build(settings: dict[str, Any]) -> Notation:
    return Notation(**{**settings, **{key: MappingProxyType(settings[key]) for key in _TABLES}})


def _check(settings: Mapping[str, Any]) -> None:
    for key, value in settings.items():
        if key in _CHOICES:
            if not any(value == choice and type(value) is type(choice) for choice in _CHOICES[key]):
                spelled = [str(choice).lower() if isinstance(choice, bool) else str(choice) for choice in _CHOICES[key]]
                if str(value) in spelled:
                    raise BetahatError(f"{key} takes {value} without quotes")
                raise unknown(f"value of {key}", str(value), spelled)
        elif key in _TABLES:
            _check_symbols(key, value)
        elif key not in (*_LETTERS, *_WORDS, "name", "title"):
            raise unknown("setting", key, [*_SETTINGS, *_TABLES])
        elif not isinstance(value, str):
            raise BetahatError(f"{key} must be text in quotes, not {value!r}")
        elif key in _LETTERS and not re.fullmatch("[A-Za-z]", value):
            raise BetahatError(f"{key} must be one letter, not {value!r}")
        elif key in _WORDS and not _OPERATOR.fullmatch(value):
            raise BetahatError(rf"{key} must be a word, or a capital in a font such as '\mathbb{{E}}', not {value!r}")


def _check_symbols(table: str, symbols: Any) -> None:
    if not isinstance(symbols, Mapping):
        raise BetahatError(f"{table} must be a table: write [{table}] on a line, then one role = 'symbol' a line")
    roles = _preset("default").symbols
    for role, spelling in symbols.items():
        if role in _SETTINGS:
            raise BetahatError(f"the setting {role} must come before the line [{table}]")
        if role not in roles:
            raise unknown("role", role, roles)
        if isinstance(spelling, str) and not spelling.isprintable():
            raise BetahatError(f"write the symbol of {role} in single quotes, in which a backslash stays as it is")
        if spelling == "" and role in _UNDEFINED:
            raise BetahatError(f"{role} has no definition to write out, so it needs a symbol")
        if not isinstance(spelling, str) or not (parse(spelling) or (spelling == "" and table == "symbols")):
            raise BetahatError(
                f"the symbol of {role} must be a letter or a word, with at most an accent and scripts, "
                rf"such as '\hat{{\beta}}' or 'P_X', not '{spelling}'"
            )


def _from_toml(text: str, name: str) -> Notation:
    settings = tomllib.loads(re.sub(r"\r\n?", "\n", text).replace("\u00a0", " "))
    if not settings:
        raise BetahatError("it is empty")
    version, base = settings.pop("format", FORMAT), settings.pop("base", "default")
    if str(version) != str(FORMAT):
        raise BetahatError(f"its format is {version!r}, but this version of betahat reads format {FORMAT}")
    if name == "default":
        return _build({"name": name, **settings})
    if str(base).casefold() not in PRESETS:
        raise unknown("base", str(base), PRESETS)
    return _preset(base.casefold()).changed(**{**settings, "name": name})


@cache
def _preset(name: str) -> Notation:
    return _from_toml((_FOLDER / f"{name}.toml").read_text("utf-8"), name)


def load(notation: str | os.PathLike[str] | Notation | None = "default") -> Notation:
    """A preset by its name, or a TOML file by its path."""
    if isinstance(notation, Notation):
        return notation
    if not isinstance(notation, (str, os.PathLike, type(None))):
        raise BetahatError(f"a notation is the name of a preset or the path of a file, not {notation!r}")
    name = "default" if notation is None else os.fspath(notation)
    if name.casefold() in PRESETS:
        return _preset(name.casefold())
    if not os.path.exists(name) and not name.endswith(".toml") and os.sep not in name:
        raise unknown("notation", name, PRESETS)
    text = read_text(name, LARGEST_FILE)
    try:
        return _from_toml(text, os.path.abspath(name))
    except (ValueError, RecursionError) as error:  # Ours, and those of TOML.
        hint = "; write LaTeX in single quotes" if "Unescaped" in str(error) or "hex value" in str(error) else ""
        raise BetahatError(f"notation file {name}: {error}{hint}") from None
