"""Loading a `Notation` from a preset, or from a user's settings that override one: a TOML file or a mapping.

Every file in `presets/` is a preset. A loaded notation holds no LaTeX that we have not parsed, so none can be injected.
"""

from __future__ import annotations

import os
import re
from collections.abc import Iterable, Mapping
from dataclasses import replace
from difflib import get_close_matches
from functools import cache
from importlib.resources import files
from typing import Any

from betahat.errors import BetahatError, unknown
from betahat.fields import Fields, parsed
from betahat.files import read_text
from betahat.notation.conventions import DEFAULTS, SIZES, USUAL_SYMBOLS, Notation, glyph_of, topic_symbols
from betahat.notation.macros import defined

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
_SETTINGS = (*_CHOICES, *_LETTERS, *_WORDS, "title")
_ABOVE_TABLES = (*_SETTINGS, "base", "format")
_UNDEFINED = (
    *("y", "X", "beta", "ones", "all_ones", "identity", "unit"),
    *("sigma", "variances", "Omega", "candidate", "criterion"),
)


def _setting(table: Fields, key: str) -> Any:
    """Its value, checked. The symbols n and k are settings too."""
    if key in _CHOICES:
        value = table.values[key]
        if not any(value == choice and type(value) is type(choice) for choice in _CHOICES[key]):
            spelled = [str(choice).lower() if isinstance(choice, bool) else str(choice) for choice in _CHOICES[key]]
            if str(value) in spelled:
                raise table.error(key, f"{key} takes {value} without quotes")
            raise table.error(key, unknown(f"value of {key}", str(value), spelled))
        return value
    value = table.get(key, str)
    if key in (*_LETTERS, *SIZES) and not re.fullmatch("[A-Za-z]", value):
        raise table.error(key, f"{key} must be one letter, not {value!r}")
    if key in _WORDS and not _OPERATOR.fullmatch(value):
        raise table.error(key, rf"{key} must be a word, or a capital in a font such as '\mathbb{{E}}', not {value!r}")
    return value


def _table(parent: Fields, key: str, title: str) -> Fields:
    if not isinstance(parent.values.get(key, {}), Mapping):
        advice = f"write [{title}] on a line, then one name = 'symbol' a line"
        raise parent.error(key, f"{title} must be a table: {advice}")
    table = parent.table(key)
    for name in table.values.keys() & _ABOVE_TABLES:
        raise table.error(name, f"the setting {name} must come before the line [{title}]")
    return table


def _macros(top: Fields) -> Mapping[str, str]:
    table = _table(top, "macros", "macros")
    for name, definition in table.values.items():
        with table.blaming(name):
            defined(name, definition)
    return table.values


def _symbols(table: Fields, title: str, others: Iterable[str], macros: Mapping[str, str]) -> Mapping[str, str]:
    """`others` are the names that it may have beside the roles."""
    names, renames = dict.fromkeys([*USUAL_SYMBOLS, *SIZES, *others]), title not in ("entries", "matrices")
    for name, spelling in table.values.items():
        if name not in names:
            cause = f"in [{title}], {unknown('symbol', name, names)} (`betahat symbols TOPIC` lists them)"
            raise table.error(name, cause)
        if not (isinstance(spelling, str) and spelling.isprintable()):
            raise table.error(name, f"write the symbol of {name} in single quotes, in which a backslash stays as it is")
        if not spelling:
            if name in _UNDEFINED or name not in USUAL_SYMBOLS or not renames:
                raise table.error(name, f"{name} has no definition to write out, so it needs a symbol")
        elif name in SIZES and renames:
            _setting(table, name)
        else:
            with table.blaming(name):
                glyph_of(name, spelling, macros)
    return table.values


def _topics(topics: Fields, macros: Mapping[str, str]) -> dict[str, Mapping[str, str]]:
    """The names of a lecturer's own topic are known only when it is printed."""
    found = {}
    for topic in topics.values:
        if topic not in topic_symbols() and get_close_matches(topic, topic_symbols(), cutoff=0.85):
            raise topics.error(topic, unknown("topic", topic, topic_symbols()))
        table = _table(topics, topic, title := f"topics.{topic}")
        found[topic] = _symbols(table, title, topic_symbols().get(topic, table.values), macros)
    return found


def _base(top: Fields) -> Notation:
    if str(version := top.values.get("format", FORMAT)) != str(FORMAT):
        raise top.error("format", f"its format is {version!r}, but this version of betahat reads format {FORMAT}")
    if (base := str(top.values.get("base", "default"))).casefold() not in PRESETS:
        raise top.error("base", unknown("base", base, PRESETS))
    return _preset(base.casefold())


def _overridden(top: Fields, name: str) -> Notation:
    """The base preset, with these settings in place of its own."""
    base = _base(top)
    top.only(*_ABOVE_TABLES, *_TABLES, "topics", "macros", "name")
    settings = {key: _setting(top, key) for key in top.values if key in _SETTINGS}
    macros, others = {**base.macros, **_macros(top)}, [own for names in topic_symbols().values() for own in names]
    symbols, entries, matrices = (_symbols(_table(top, key, key), key, others, macros) for key in _TABLES)
    topics = _topics(tables := _table(top, "topics", "topics.NAME"), macros)
    book = replace(base, name=name, macros=macros, **settings)
    with top.blaming("symbols" if symbols else next((key for key in settings if key in _LETTERS), "base")):
        book = book.renamed(symbols)
    kept = {topic: {own: old[own] for own in old if own not in symbols} for topic, old in base.topics.items()}
    insisted = {("", own) for own in symbols.keys() - USUAL_SYMBOLS.keys()}
    book = replace(
        book,
        entries={**book.entries, **entries},
        matrices={**book.matrices, **matrices},
        topics={topic: {**kept.get(topic, {}), **topics.get(topic, {})} for topic in {**kept, **topics}},
        insisted=frozenset(insisted | {(topic, own) for topic in topics for own in topics[topic]}),
    )
    for topic in topics:
        with tables.blaming(topic):
            book.of_topic(topic)  # It refuses a clash.
    return book


def _fields(text: str, file: str) -> Fields:
    """Escapes are left to a title: in a symbol they give a character that is refused."""
    top = parsed(text.replace("\u00a0", " "), f"notation file {file}", "write LaTeX in single quotes", escapes=True)
    if not top.values:
        raise BetahatError(f"{top.file}: it is empty")
    return top


@cache
def _preset(name: str) -> Notation:
    if name == "default":
        return Notation(name, **{key: value for key, value in DEFAULTS.items() if key != "format"})
    top = _fields((_FOLDER / f"{name}.toml").read_text("utf-8"), name)
    return replace(_overridden(top, name), insisted=frozenset())


def load(notation: str | os.PathLike[str] | Mapping[str, Any] | Notation | None = "default") -> Notation:
    """A preset by its name, a TOML file by its path, or the settings of such a file."""
    if isinstance(notation, Notation):
        return notation
    if isinstance(notation, Mapping):
        return _overridden(Fields(notation), "custom")
    if not isinstance(notation, (str, os.PathLike, type(None))):
        raise BetahatError(f"a notation is the name of a preset or the path of a file, not {notation!r}")
    name = "default" if notation is None else os.fspath(notation)
    if name.casefold() in PRESETS:
        return _preset(name.casefold())
    if not os.path.exists(name) and not name.endswith(".toml") and os.sep not in name:
        raise unknown("notation", name, PRESETS)
    return _overridden(_fields(read_text(name, LARGEST_FILE), name), os.path.abspath(name))
