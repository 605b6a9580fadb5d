"""What a phrase declares of a matrix: its spectrum, its entries and its size, and the vectors of zeros and ones."""

from __future__ import annotations

import re
from collections.abc import Iterator, Set

from betahat.checker.formulas.spelling import spelled
from betahat.checker.formulas.symbols import factors, index_letters, name_of, written
from betahat.checker.prose.memory import Memory
from betahat.checker.prose.phrases import Described, Phrase
from betahat.checker.prose.sentences import SYMBOL, VALUE, Sentence, Token
from betahat.reader import syntax as s

Declared = Iterator[tuple[Token, str]]
_UNIT = frozenset(["unit", "orthonormal", "normalised", "normalized", "unit-length", "unit-norm"])
_ONE_CASE = re.compile(
    rf"({SYMBOL}),? (?:be (?:an?|the) \w+ )?(?:that |which )?(?:is|be|equals?|equal to|(?:has|with) a) "
    rf"(?:1|one) (?:for|at|in) (?:observation|case|row|position) (⟦S\d+:[it]⟧),? and (?:0|zeros?)\b"
)
_FEW = ("two", "three", "four", "five")
_FEW_COLUMNS = re.compile(rf"\bthe ({'|'.join(_FEW)}) columns of ⟦S\d+:X⟧")
_COLUMNS = re.compile(rf"(⟦S\d+:[XZ]_\w+⟧),? (?:which )?(?:has|with) ({SYMBOL}) columns")


def _indices(token: Token) -> tuple[str, ...]:
    return index_letters(found) if (found := written(token.node)) else ()


def _capital(token: Token) -> str:
    return token.name.partition("_")[0].capitalize()


def _owner(sentence: Sentence, memory: Memory, phrase: Phrase, text: str) -> str:
    """The matrix that follows "of", or else the last one that the sentence has spoken of."""
    if "of" in phrase.parts:
        return memory.terms(sentence, phrase.parts["of"])[0]
    has = re.search(r"\b(?:has|have|with|whose) $", text[: phrase.start]) or phrase.determiner == "its"
    earlier = sentence.tokens_in(" ".join(re.findall(VALUE, text[: phrase.start]))) if has else []
    return next((each.latex for each in earlier[::-1] if re.search("[A-Z]", each.latex.split("_")[0])), "")


def _eigen_equation(sentence: Sentence, vector: Token) -> tuple[str, Token] | None:
    """A and λ, if the sentence says that Av = λv."""
    for token, _, _ in sentence.formulas():
        left, right = factors(token.statement.sides[0]), factors(token.statement.sides[-1])
        ends = {name_of(left[-1]), name_of(right[-1])} == {name_of(vector.node)}
        if ends and left[1:] and len(right) == 2 and (found := written(right[0])) and not found.symbol.capital:
            return " ".join(map(spelled, left[:-1])), Token(right[0])
    return None


def _is_any(tokens: list[Token], phrase: Phrase, allowed: Set[str] = frozenset()) -> bool:
    """Nothing singles it out, as "the largest", a number for it or its place in an order would."""
    token = tokens[0]
    is_valued = token.is_step and token.statement.relations[0].sign == "="
    return (
        phrase.closed
        and phrase.qualifiers <= allowed
        and not (tokens[1:] or is_valued or token.name[-1:].isdigit() or not token.name)
    )


def _is_descending(token: Token) -> bool:
    """As λ₁ ≥ … ≥ λₚ is."""
    return token.is_step and bool(re.fullmatch(r"(\S+)_1( \\ge (\1_\S+|\\dots)){2,}", spelled(token.statement)))


def _eigenpair(sentence: Sentence, vector: Token, phrase: Phrase, matrix: str, values: Described) -> Declared:
    """`values` are the eigenvalues that the sentence names. Each that it speaks of must be one of them."""
    value = values[0][0][0] if values else None
    if equation := _eigen_equation(sentence, vector):
        matrix, value = matrix or equation[0], value or equation[1]
    are_any = all(_is_any(*each) for each in values) and not re.search(
        rf"whose|value {VALUE},? (?:is|which)", sentence.text
    )
    if matrix and are_any and sentence.text.count("eigenvalue") == len(values) < 2:
        unit = "unit " if phrase.head == "unit vector" or phrase.modifiers & _UNIT else ""
        if not value or len(_indices(value)) == len(_indices(vector)):
            yield vector, f"let {vector.latex} be {unit}eigenvector of {matrix}"
            yield from [(value, f"let {value.latex} be eigenvalue of {matrix}")] if value else ()


def _worked_out(sentence: Sentence, memory: Memory, tokens: list[Token], matrix: str) -> Declared:
    """Eigenvalues that formulas give are roots for the one matrix that is written out, if that is the one meant."""
    shown = [each for each in memory.steps if isinstance(each.statement.sides[-1], s.Matrix)]
    are_given = all(memory.equated.get(each.name) is each for each in tokens)
    if len(shown) != 1 or matrix not in ("", shown[0].latex) or not are_given:
        return
    lines = (each.line for each in sentence.lead.tokens if each.line) if sentence.lead else ()
    is_meant = matrix or any(found.symbol.name == shown[0].name for line in lines for found in line.symbols)
    values, matrix = [spelled(each.statement.sides[1]) for each in tokens], shown[0].latex
    for token, value in zip(tokens, values, strict=True):
        yield token, f"let {token.latex} = {value}"
        yield token, rf"{'claim' if is_meant else 'maybe'} \det({matrix} - ({value}) I) = 0"
    if tokens[1:]:  # A repeated one may be listed once.
        yield tokens[-1], rf"maybe \mathrm{{tr}}({matrix}) = ({') + ('.join(values)})"


def _unit_vector(token: Token, phrase: Phrase) -> Declared:
    """Coefficients may be numbered from 0, so only that of an observation has a sure place."""
    ordinal = re.search(r"\b([it])⟧?-?th ", phrase.parts["text"])
    if ordinal and "size" not in phrase.parts:
        yield token, f"let {token.latex} be unit vector{'' if _indices(token) else f' for {ordinal[1]}'}"
    elif phrase.determiner in ("a", "an") and not phrase.modifiers and not _indices(token):
        yield token, f"{token.latex} : vector"
        yield token, f"assume {token.latex}'{token.latex} = 1"


def _entries(memory: Memory, token: Token, phrase: Phrase, matrix: str) -> Declared:
    """Those with two indices are read as the entries of their capital."""
    places, capital = _indices(token), _capital(token)
    if capital in (*memory.used, "H", "X", "Y", matrix):
        return
    if len(places) == 2 and len(capital) == 1:
        yield token, f"let {capital} = {matrix}"
    elif len(places) == 1 and phrase.parts["words"].startswith("diagonal"):
        yield token, f"let {token.latex} = [{matrix}]_{{{places[0] * 2}}}"


def declarations(sentence: Sentence, memory: Memory, text: str, phrases: Described) -> Declared:
    """For the symbols that are understood. Where the formulas have the capital of a letter, they say what it is."""
    values = [each for each in phrases if each[1].head == "eigenvalues"]
    for tokens, phrase in phrases:
        token, head, matrix = tokens[0], phrase.head, _owner(sentence, memory, phrase, text)
        is_plain = matrix and _is_any(tokens, phrase)
        if head == "eigenvector" or (head == "unit vector" and _eigen_equation(sentence, token)):
            if _is_any(tokens, phrase, {*_UNIT, "real", "nonzero", "non-zero"}):
                yield from _eigenpair(sentence, token, phrase, matrix, values)
        elif head == "unit vector" and token.name not in memory.modelled:
            yield from _unit_vector(token, phrase)
        elif head in ("eigenvalues", "singular values") and "eigenvector" not in text:
            if is_plain and _capital(token) not in memory.used and (_indices(token) or phrase.determiner == "an"):
                yield token, f"let {token.latex} be {head if _indices(token) else 'eigenvalue'} of {matrix}"
            elif matrix and _is_descending(token) and not phrase.qualifiers and _capital(token) not in memory.used:
                order = "ordered " if head == "eigenvalues" else ""
                yield token, f"let {token.latex[:-1]}j be {order}{head} of {matrix}"
                yield token, "skip"
            elif head == "eigenvalues" and not phrase.qualifiers:
                yield from _worked_out(sentence, memory, tokens, matrix)
        elif head == "entries" and is_plain:
            yield from _entries(memory, token, phrase, matrix)
        elif head == "columns" and is_plain and len(_indices(token)) == 1 and token.name not in "xX":
            yield token, rf"let {token.latex} = ({matrix}) \boldsymbol{{\delta}}_{_indices(token)[0]}"
        elif head == "width" and re.match(r"[XZ]_", matrix):
            yield token, rf"{matrix} : n \times {token.latex}"
    for found in _COLUMNS.finditer(text):
        block, count = sentence.tokens_in(found[0])
        yield block, rf"{block.latex} : n \times {count.latex}"
    for found in _FEW_COLUMNS.finditer(text):
        block = sentence.tokens_in(found[0])[0]
        yield block, rf"{block.latex} : n \times {_FEW.index(found[1]) + 2}"
    for found in _ONE_CASE.finditer(text):
        dummy, case = sentence.tokens_in(found[0])
        if not _indices(dummy):
            yield dummy, f"let {dummy.latex} be unit vector for {case.latex}"


def size_of(sentence: Sentence, memory: Memory, token: Token, phrase: Phrase) -> str:
    """Of a constant, where the words or its subscript give one other than the number of observations."""
    words = phrase.parts.get("size") or phrase.parts["text"]
    sizes = [re.split(r" ?\\times", each.latex)[0] for each in sentence.tokens_in(words)]
    sizes += re.findall(r"\b(?:[2-9]|\d\d+)\b", words) + re.findall(r"_([TNGmkpq])$", token.latex)
    usual = ("n", "N") if "X" in memory.used and "n" not in memory.used else ("n",)
    return f" size {sizes[0]}" if sizes and sizes[0] not in usual else ""
