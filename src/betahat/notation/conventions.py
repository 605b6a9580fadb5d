"""A `Notation`, and how one is loaded from a preset or from a user's TOML file that overrides a preset.

Every file in `presets/` is a preset. A loaded notation holds no LaTeX that we have not parsed, so none can be injected.
"""

from __future__ import annotations

import os
import re
import tomllib
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from difflib import get_close_matches
from functools import cache, cached_property
from importlib.resources import files
from itertools import product
from typing import Any

from betahat.errors import BetahatError, unknown
from betahat.files import read_text
from betahat.notation import macros as own
from betahat.notation.glyphs import GREEK, Glyph, Macro, bare, from_name, parse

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
_SIZES = {"n": "observations", "k": "count"}
_SETTINGS = (*_CHOICES, *_LETTERS, *_WORDS, "base", "format", "title")
_ACCENTED = {"beta_hat": "beta", "fitted": "y", "y_bar": "y", "residuals": "epsilon"}
_LABELLED = re.compile("[HMPQS]|Omega")  # The subscripts of these are the letters of variables, as in P_Z.
_LABELLED_ROLES = ("S_xx", "S_xy", "S_yy", "hat_matrix", "residual_maker")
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
            usual = parse(roles().get(name, "")) or from_name(name)
            if not (glyph := own.with_macros(spelling, self.macros, usual)):
                raise BetahatError(
                    f"the symbol of {name} must be a letter or a word, with at most an accent and scripts, "
                    rf"such as '\hat{{\beta}}' or 'P_X', or a macro such as '\bX', not '{spelling}'"
                )
            self._glyphs[name, spelling] = glyph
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
        ours = name in _LABELLED_ROLES or not (spelling or head in roles().keys() - {"Omega"})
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
        found = [own.defined(*line) for line in self.macros.items()]
        return [*{each.command: each for each in found + [one.macro for one in self._spelled() if one.macro]}.values()]

    def with_macros_of(self, preamble: str) -> Notation:
        """Its macros mean what this LaTeX defines them to."""
        used = {each.command[1:] for each in self.commands}
        found = {name: tex for name, tex in own.defined_in(preamble).items() if name in used} if used else {}
        return replace(self, macros={**self.macros, **found}) if found else self

    def of_topic(self, topic: str) -> Notation:
        """With what is renamed in that topic alone."""
        return self.renamed(self.topics[topic]) if topic in self.topics else self

    def renamed(self, symbols: Mapping[str, str]) -> Notation:
        """A copy with these symbols, whatever their names. An entry and a hat follow."""
        sizes: dict[str, Any] = {_SIZES[name]: spelling for name, spelling in symbols.items() if name in _SIZES}
        _check(sizes)
        symbols = {name: spelling for name, spelling in symbols.items() if name not in _SIZES}
        entries = {
            name: one for name, one in self.entries.items() if symbols.get(name) in (None, self.symbols.get(name))
        }
        result = replace(self, symbols={**self.symbols, **self._completed(symbols)}, entries=entries, **sizes)
        if len({result.observations, result.count, result.predictor_index, result.glyph("i").letter}) < 4:
            raise BetahatError("observations, count and predictor_index must be three letters, and none of them i")
        return result

    def changed(self, **settings: Any) -> Notation:
        """A copy with the settings of a notation file, as in `changed(vectors="underline", symbols={"beta": "b"})`."""
        _check(settings)
        symbols, topics = settings.pop("symbols", {}), settings.pop("topics", {})
        macros, entries, matrices = (settings.pop(key, {}) for key in ("macros", "entries", "matrices"))
        result = replace(self, macros={**self.macros, **macros}, **settings).renamed(symbols)
        kept = {topic: {k: v for k, v in old.items() if k not in symbols} for topic, old in self.topics.items()}
        insisted = {("", name) for name in symbols.keys() - roles().keys()}
        result = replace(
            result,
            entries={**result.entries, **entries},
            matrices={**result.matrices, **matrices},
            topics={topic: {**kept.get(topic, {}), **topics.get(topic, {})} for topic in {**kept, **topics}},
            insisted=self.insisted.union(insisted, ((topic, name) for topic in topics for name in topics[topic])),
        )
        result._spelled()  # It refuses what is no symbol.
        for topic in topics:
            result.of_topic(topic)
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
        glyphs = {role: self._parsed(role, every[role]) for role in roles() if every[role]}
        for role, spares in _AUXILIARY.items():
            taken = {glyph for other, glyph in glyphs.items() if other != role}
            if role not in chosen and glyphs.get(role) in taken:
                symbols[role] = next((spare for spare in spares if parse(spare) not in taken), spares[0])
                glyphs[role] = self._parsed(role, symbols[role])
        for role, other in product(symbols, glyphs):
            if role != other and glyphs.get(role) == glyphs[other] and "criterion" not in (role, other):
                raise BetahatError(f"{role} and {other} would both be {symbols[role]}; give one of them another symbol")
        return symbols


def roles() -> Mapping[str, str]:
    """Each with its default symbol."""
    return _preset("default").symbols


@cache
def topic_symbols() -> dict[str, list[str]]:
    """For each topic of the course, the names that it may use beside the roles."""
    listed = tomllib.loads((files("betahat.notation") / "topics.toml").read_text("utf-8"))
    return {topic: names.split() for topic, names in listed.items()}


def _check(settings: Mapping[str, Any]) -> None:
    for key, value in settings.items():
        if key in _CHOICES:
            if not any(value == choice and type(value) is type(choice) for choice in _CHOICES[key]):
                spelled = [str(choice).lower() if isinstance(choice, bool) else str(choice) for choice in _CHOICES[key]]
                if str(value) in spelled:
                    raise BetahatError(f"{key} takes {value} without quotes")
                raise unknown(f"value of {key}", str(value), spelled)
        elif key in _TABLES:
            _check_symbols(key, value, [name for names in topic_symbols().values() for name in names])
        elif key == "topics":
            _check_topics(_table("topics.NAME", value))
        elif key == "macros":
            for name, definition in _table(key, value).items():
                own.defined(name, definition)
        elif key not in (*_LETTERS, *_WORDS, "name", "title"):
            raise unknown("setting", key, [*_SETTINGS, *_TABLES, "topics", "macros"])
        elif not isinstance(value, str):
            raise BetahatError(f"{key} must be text in quotes, not {value!r}")
        elif key in _LETTERS and not re.fullmatch("[A-Za-z]", value):
            raise BetahatError(f"{key} must be one letter, not {value!r}")
        elif key in _WORDS and not _OPERATOR.fullmatch(value):
            raise BetahatError(rf"{key} must be a word, or a capital in a font such as '\mathbb{{E}}', not {value!r}")


def _table(title: str, value: Any) -> Mapping[str, Any]:
    if not isinstance(value, Mapping):
        raise BetahatError(f"{title} must be a table: write [{title}] on a line, then one name = 'symbol' a line")
    for name in value.keys() & _SETTINGS:
        raise BetahatError(f"the setting {name} must come before the line [{title}]")
    return value


def _check_topics(topics: Mapping[str, Any]) -> None:
    """The names of a lecturer's own topic are known only when it is printed."""
    for topic, symbols in topics.items():
        if topic not in topic_symbols() and get_close_matches(topic, topic_symbols(), cutoff=0.85):
            raise unknown("topic", topic, topic_symbols())
        _check_symbols(f"topics.{topic}", symbols, topic_symbols().get(topic, symbols))


def _check_symbols(table: str, symbols: Any, others: Iterable[str]) -> None:
    for name, spelling in _table(table, symbols).items():
        if name not in (names := dict.fromkeys([*roles(), *_SIZES, *others])):
            raise BetahatError(f"in [{table}], {unknown('symbol', name, names)} (`betahat symbols TOPIC` lists them)")
        if not (isinstance(spelling, str) and spelling.isprintable()):
            raise BetahatError(f"write the symbol of {name} in single quotes, in which a backslash stays as it is")
        if spelling == "" and (name in _UNDEFINED or name not in roles() or table in ("entries", "matrices")):
            raise BetahatError(f"{name} has no definition to write out, so it needs a symbol")


def _from_settings(settings: dict[str, Any], name: str) -> Notation:
    version, base = settings.pop("format", FORMAT), settings.pop("base", "default")
    if str(version) != str(FORMAT):
        raise BetahatError(f"its format is {version!r}, but this version of betahat reads format {FORMAT}")
    if name == "default":
        return Notation(name, **settings)
    if str(base).casefold() not in PRESETS:
        raise unknown("base", str(base), PRESETS)
    return _preset(base.casefold()).changed(**{**settings, "name": name})


def _from_toml(text: str, name: str) -> Notation:
    if not (settings := tomllib.loads(re.sub(r"\r\n?", "\n", text).replace("\u00a0", " "))):
        raise BetahatError("it is empty")
    return _from_settings(settings, name)


@cache
def _preset(name: str) -> Notation:
    return replace(_from_toml((_FOLDER / f"{name}.toml").read_text("utf-8"), name), insisted=frozenset())


def load(notation: str | os.PathLike[str] | Mapping[str, Any] | Notation | None = "default") -> Notation:
    """A preset by its name, a TOML file by its path, or the settings of such a file."""
    if isinstance(notation, Notation):
        return notation
    if isinstance(notation, Mapping):
        return _from_settings(dict(notation), "custom")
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
