"""The letters of one topic. No renaming makes two of its things look alike: one makes way, or it is refused."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Iterator
from dataclasses import replace
from itertools import combinations
from typing import Any

from betahat.errors import BetahatError, unknown
from betahat.model import LinearModel
from betahat.notation import Notation, load
from betahat.notation.conventions import USUAL_SYMBOLS, topic_symbols
from betahat.notation.glyphs import GREEK
from betahat.typeset.passages.uses import Form, Use, Uses
from betahat.typeset.printing.latex import LatexPrinter
from betahat.typeset.printing.printer import Printer

_SPARE_LATIN, _SPARE_GREEK = "WVGKLUABDQZ", ("gamma", "theta", "phi", "psi", "xi", "pi", "omega", "lambda")
# The letters by which each is known anyway, and the symbols that change with it.
_FOLLOWERS = {
    "X": ("X x Phi", "X x_bar S_xx S_xy"),
    "y": ("y Y", "y fitted y_bar S_xy S_yy"),
    "beta": ("beta theta w", "beta beta_hat"),
    "sigma": ("sigma", "sigma"),
    "i": ("i", "i"),
}


def in_usual_letters(printer: Printer) -> Printer:
    """It counts and orders as this one does, but its symbols are those that need no introduction."""
    book, usual = printer.notation, load()
    kept = ("symbols", "entries", "matrices", "observations", "expectation", "variance", "covariance")
    changes: dict[str, Any] = {key: getattr(usual, key) for key in kept}
    changes["count"] = book.count if book.count in "kKp" else "K" if book.predictor_index == "k" else "k"
    changes["predictor_index"] = book.predictor_index if book.predictor_index in "jkl" else "m"
    same = all(getattr(book, key) == value for key, value in changes.items())
    return printer if same else replace(printer, notation=replace(book, **changes))


def respellings(book: Notation) -> dict[str, str]:
    """For a text in this notation: those of the model's symbols that the checker would not know, and the usual ones."""
    m = LinearModel(k=1)
    renamed = (names for role, (known, names) in _FOLLOWERS.items() if book.glyph(role).letter not in known.split())
    wanted = " ".join(renamed).split()
    entries = (each.at(m.i) for each in (m.fitted, m.beta, m.beta_hat))
    uses = Uses().of([*entries, m.row(m.i), m.s_xx(), m.s_xy(), m.s_yy(), m.sigma]) if wanted else {}
    books = (book, replace(book, vectors="plain"))
    printers = [LatexPrinter(each, web=web) for each in books for web in (False, True)]
    return {use.tex(one): use.tex(in_usual_letters(one)) for one in printers for use in uses if use.name in wanted}


def _alike(uses: Iterable[Use], printer: Printer, usual: Printer) -> Iterator[tuple[Use, Use]]:
    """A macro looks like what it stands for."""
    shown = replace(printer, web=True)
    by_tex: dict[str, list[Use]] = {}
    for use in uses:
        if use.form is not Form.OPERATOR and (tex := use.tex(shown)):
            by_tex.setdefault(tex, []).append(use)
    for group in by_tex.values():
        for one, other in combinations(group, 2):
            named = {one.name, other.name}
            if len(named) > 1 and "criterion" not in named and one.tex(usual) != other.tex(usual):
                yield one, other


def _spare(book: Notation, name: str, uses: Iterable[Use]) -> str:
    """A letter of the same kind that the topic does not have. A name with an accent or a script takes a tilde."""
    glyph, taken = book.glyph(name), {book.glyph(use.name).letter.lower() for use in uses}
    if glyph.accent or glyph.sub or glyph.sup:
        spares = [glyph.letter]
    else:
        spares = [*(_SPARE_GREEK if glyph.letter in GREEK else _SPARE_LATIN)]
        spares = [
            each.title() if glyph.letter[0].isupper() else each.lower() for each in spares if each.lower() not in taken
        ]
    letter, accent = next(iter(spares), glyph.letter), "check" if glyph.accent == "tilde" else "tilde"
    tex = f"\\{letter}" if letter in GREEK else letter
    scripts = (f"_{{{','.join(glyph.sub)}}}" if glyph.sub else "") + (f"^{{{glyph.sup}}}" if glyph.sup else "")
    return tex if letter != glyph.letter else rf"\{accent}{{{tex}}}{scripts}"


def for_topic(printer: Printer, topic: str, uses: Collection[Use]) -> Printer:
    """With the topic's own renames. Its letters make way for the roles, unless the user has chosen them."""
    book = printer.notation.of_topic(topic)
    names = {use.name for use in uses}
    if topic not in topic_symbols():
        for name in book.topics.get(topic, {}).keys() - names - USUAL_SYMBOLS.keys():
            raise BetahatError(f"in [topics.{topic}], {unknown('symbol', name, names)}")
    kinds = {use.node.labels.intercept for use in uses if use[:2] == ("X", Form.WHOLE)}  # Its model may be its own.
    intercept = kinds.pop() if len(kinds) == 1 else printer.intercept
    if book is not printer.notation or intercept != printer.intercept:
        printer = replace(printer, notation=book, intercept=intercept)
    usual, moved = in_usual_letters(printer), set[str]()
    while usual is not printer:
        for one, other in _alike(uses, printer, usual):
            pair = one.name, other.name
            if any(_is_insisted(book, topic, name) for name in pair):
                where = f"in the topic {topic}, " if topic else ""
                raise BetahatError(f"{where}{' and '.join(pair)} would both be {one.tex(printer)}; rename one of them")
            own = [name for name in pair if name not in (*USUAL_SYMBOLS, *moved, "n", "k", "i")]
            if name := max(own, key=lambda each: each not in book.symbols, default=""):
                moved.add(name)
                book = replace(book, symbols={**book.symbols, name: _spare(book, name, uses)})
                printer = replace(printer, notation=book)
                break
        else:
            break
    return printer


def refuse_unknown_topics(book: Notation, printed: Collection[str | None]) -> None:
    """A table for a topic that is not of the course must be for a lecturer's own, which is being printed."""
    for topic in sorted(book.topics.keys() - topic_symbols().keys() - {*printed}) if any(printed) else ():
        raise BetahatError(f"in [topics.{topic}], {unknown('topic', topic, topic_symbols())}")


def _is_insisted(book: Notation, topic: str, name: str) -> bool:
    """It, or a name that it extends."""
    return any(where in ("", topic) and f"{name}_".startswith(f"{chosen}_") for where, chosen in book.insisted)
