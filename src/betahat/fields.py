"""The tables of a TOML file, each key checked for its type, with errors that name its line."""

from __future__ import annotations

import re
import tomllib
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from decimal import Decimal
from fractions import Fraction
from typing import Any

from betahat.errors import BetahatError, unknown

_QUOTING = "put LaTeX between three single quotes, as in claim = '''X'X\\hat\\beta = X'y'''"
_PASTED = {"[“”‘’]": "use straight quotes", "\xa0": "retype its no-break spaces", "^```": "delete the ``` lines"}
_KINDS = {
    str: "text in quotes",
    int: "a whole number, without quotes",
    bool: "true or false",
    Mapping: "a table",
    list: "a list",
}
_DOUBLE_QUOTED = re.compile(r"""'{3}(?s:.*?)'{3,5}|'[^'\n]*'|#.*|("{3}(?:\\.|[^\\])*?"{3}|"(?:\\.|[^"\\\n])*")""")


@dataclass(frozen=True)
class Fields:
    """`start` is the index of the line at which the table opens, and `problem` the id of the one that it belongs to.

    Values that were given in Python have no `lines`, and their errors name no place.
    """

    values: Mapping[str, Any]
    file: str = ""
    lines: Sequence[str] = ()
    start: int = 0
    problem: str = ""

    def line(self, key: str, part: str = "") -> int:
        """The line of a key, or of the `part` of its value. TOML's parser keeps no positions."""
        opening = re.compile(rf"""(?:^|[{{,.\[])\s*["']?{re.escape(key)}["']?\s*[=\].]""")
        places = range(self.start, len(self.lines))
        at = next(
            (at for at in places if opening.search(self.lines[at]) and self.lines[at].lstrip()[0] != "#"), self.start
        )
        part = part.strip().partition("\n")[0]
        return 1 + next(
            (own for own in range(at, len(self.lines)) if part in self.lines[own].replace("\\\\", "\\")), at
        )

    def error(self, key: str, cause: object, part: str = "") -> BetahatError:
        if not self.lines:
            return BetahatError(str(cause))
        where = f" {key[:40]} of problem {self.problem}," * bool(self.problem)
        return BetahatError(f"{self.file},{where} line {self.line(key, part)}: {cause}")

    @contextmanager
    def blaming(self, key: str) -> Iterator[None]:
        """An error from within is given the line of the key."""
        try:
            yield
        except BetahatError as error:
            raise self.error(key, error) from None

    def missing(self, cause: str) -> BetahatError:
        where = f" problem {self.problem}," * bool(self.problem)
        return BetahatError(f"{self.file},{where} line {self.start + 1}: {cause}")

    def only(self, *keys: str) -> None:
        for key in self.values:
            if key not in keys:
                raise self.error(key, unknown("key", key, keys))

    def get(self, key: str, kind: type, default: Any = None) -> Any:
        value = self.values.get(key, default)
        if key in self.values and (not isinstance(value, kind) or isinstance(value, bool) and kind is not bool):
            raise self.error(key, f"{key} must be {_KINDS[kind]}")
        return value

    def number(self, key: str, most: int, default: Fraction | None = None) -> Fraction:
        value = self.values.get(key, default)
        if value is None:
            raise self.missing(f"{key} is missing")
        if type(value) not in (int, float, Fraction) or not 0 <= value <= most:
            raise self.error(key, f"{key} must be a number from 0 to {most}, without quotes")
        return Fraction(Decimal(repr(value))) if isinstance(value, float) else Fraction(value)

    def texts(self, key: str) -> tuple[str, ...]:
        """One text, or a list of them."""
        value = self.values.get(key, [])
        texts = value if isinstance(value, list) else [value]
        if not all(isinstance(text, str) and text.strip() for text in texts):
            raise self.error(key, f"{key} must be text in quotes, or a list of such texts")
        return tuple(text.strip() for text in texts)

    def table(self, key: str) -> Fields:
        return replace(self, values=self.get(key, Mapping, {}), start=self.line(key) - 1)

    def tables(self, key: str) -> list[Fields]:
        values = self.values.get(key, [])
        if not isinstance(values, list) or not all(isinstance(value, dict) for value in values):
            raise self.error(key, f"open each {key} with a line [[{key}]]")
        starts = [at for at, line in enumerate(self.lines) if re.match(rf"\s*\[\[\s*{key}\s*\]\]", line)]
        starts = starts if len(starts) == len(values) else [self.line(key) - 1] * len(values)
        return [replace(self, values=value, start=start) for value, start in zip(values, starts, strict=True)]


def parsed(text: str, file: str, quoting: str = _QUOTING, escapes: bool = False) -> Fields:
    r"""`quoting` is the advice on how to write LaTeX. With `escapes`, "one\ntwo" is allowed, and so is "\beta"."""
    text = text.removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n")
    # Between double quotes TOML would silently read \beta as a backspace and "eta".
    for found in () if escapes else _DOUBLE_QUOTED.finditer(text):
        if found[1] and re.search(r"\\(?!u[0-9a-fA-F]{4})[A-Za-z]{2}", found[1].replace("\\\\", "")):
            line = text.count("\n", 0, found.start()) + 1
            raise BetahatError(f"{file}, line {line}: a backslash between double quotes is an escape; {quoting}")
    lines = text.split("\n")
    try:
        return Fields(tomllib.loads(text), file, lines)
    except (ValueError, RecursionError) as error:
        place = re.search(r" \(at line (\d+), column \d+\)", str(error))
        line, cause = int(place[1]) if place else len(lines), str(error).replace(place[0] if place else "", "")
        written = lines[line - 1]
        hint = f"; {quoting}" if written.count("'") > 2 or "\\" in written else ""
        hint = next((f"; {advice}" for pattern, advice in _PASTED.items() if re.search(pattern, written)), hint)
        raise BetahatError(f"{file}, line {line}: this is not valid TOML: {cause}{hint}") from None
