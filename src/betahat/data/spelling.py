"""What one cell spells: a missing value, or a number under a decimal point or a decimal comma."""

import re
import unicodedata
from decimal import Decimal

NO_CATEGORY = frozenset(["", "na", "n/a", "#n/a", "nan", "<na>", "nat", "null", "."])
NO_NUMBER = NO_CATEGORY | {"none", "n.a.", "missing", "..", "-", "--", "–", "—", "−", "?"}
TRUTHS = {"true": "1", "false": "0"}
TWO_WAYS = re.compile(r"-?[1-9]\d{0,2}[.,]\d{3}")  # A decimal, or a number of thousands.

_INVISIBLE = re.compile("[\x00-\x08\x0e-\x1b\x7f-\x84\x86-\x9f\u200b\u200e\u200f\ufeff]")
_SIGNS = str.maketrans("−–‒’", "---'")
_CURRENCY = re.compile("^([-+(]?)[$€£¥₹] ?| ?[$€£¥₹]$")
_FRACTION = re.compile(r"[-+]?[0-9]+/[1-9][0-9]*")
_PERIOD = re.compile(r"(?:19|20)[0-9]{2}/[0-9]+|[0-9]{1,2}/(?:19|20)[0-9]{2}")  # 2019/20 and 3/2019 are dates.


def tidy(text: str) -> str:
    """A name or a category without stray spaces or invisible characters."""
    return " ".join(unicodedata.normalize("NFC", text if text.isprintable() else _INVISIBLE.sub("", text)).split())


def _pattern(mark: str, group: str) -> re.Pattern[str]:
    western = rf"[1-9]\d{{0,2}}(?P<group>[{group} '])\d{{3}}(?:(?P=group)\d{{3}})*"
    indian = rf"[1-9]\d?(?:[{group}]\d\d)+[{group}]\d{{3}}" if group == "," else "(?!)"
    return re.compile(
        rf"(?P<sign>[-+]?) ?(?=[{mark}]?\d)(?P<whole>\d*|{western}|{indian})(?:[{mark}](?P<part>\d*))?"
        r"(?:[eE](?P<exponent>[-+]?\d{1,9}))?(?P<percent> ?%)?",
        re.ASCII,
    )


_PATTERNS = {".": _pattern(".", ","), ",": _pattern(",", ".")}


def readings(cell: str) -> dict[str, str]:
    """The number in plain form under each decimal mark that can read it: none, one, or both."""
    text = tidy(cell)
    if not text.isascii():  # Full-width digits are digits; a superscript or ½ must not become one.
        text = "".join(unicodedata.normalize("NFKC", char) if "！" <= char <= "～" else char for char in text)
    text = _CURRENCY.sub(lambda match: match[1] or "", text.translate(_SIGNS).removeprefix("'"))
    if text.startswith("(") and text.endswith(")"):  # An accountant's negative.
        text = "-" + text[1:-1]
    if _FRACTION.fullmatch(text) and not _PERIOD.fullmatch(text):
        return dict.fromkeys(_PATTERNS, text)
    return {mark: _plain(match) for mark, pattern in _PATTERNS.items() if (match := pattern.fullmatch(text))}


def likeness(label: str) -> Decimal | str:
    """The same for categories that differ only in letter case, or in how a number is spelled."""
    number = readings(label).get(".", "/")
    return label.casefold() if "/" in number else Decimal(number)


def _plain(match: re.Match[str]) -> str:
    digits = re.sub("[., ']", "", match["whole"]) + (f".{match['part']}" if match["part"] else "")
    exponent = int(match["exponent"] or 0) - (2 if match["percent"] else 0)
    return match["sign"] + digits + (f"e{exponent}" if exponent else "")
