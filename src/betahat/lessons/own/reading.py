"""A lecturer's LaTeX as blocks, for the formats that cannot take it as it stands. What is unknown is shown as code."""

from __future__ import annotations

import re
from typing import Any

from betahat.lessons.own.formulas import citation, displayed, inline
from betahat.reader.source import ReadError, Source
from betahat.reader.tex.definitions import DEFINERS, define, standard_macros
from betahat.reader.tex.stream import Stream
from betahat.reader.tex.tokens import PARAGRAPH, Fault, Lexer, Token, environment, spelled
from betahat.typeset import Code, Emphasis, Items, Paragraph, Section, Strong, Tabular

_HEADINGS = (r"\chapter", r"\section", r"\subsection", r"\subsubsection", r"\frametitle")
_ROWS = {
    **dict.fromkeys(("equation", "displaymath"), ""),
    **dict.fromkeys(("align", "eqnarray", "flalign"), "aligned"),
    **dict.fromkeys(("gather", "multline"), "gathered"),
}
_STYLES = {r"\emph": Emphasis, r"\textit": Emphasis, r"\textbf": Strong, r"\paragraph": Strong}
_LETTERS = {"~": "\u00a0", "{": "", "}": "", "\\\\": " ", "\\ ": " ", r"\,": " ", r"\ldots": "…", r"\dots": "…"}
_LETTERS |= {f"\\{sign}": sign for sign in "%&#$_{}"} | {r"\LaTeX": "LaTeX", r"\TeX": "TeX"}
_LIGATURES = {"---": "—", "--": "–", "``": "“", "''": "”"}
_LAYOUT = re.compile(
    r"\\(noindent|centering|par|(small|med|big)skip|new(page|line|block)|clearpage|hline|(top|mid|bottom)rule|pause"
    r"|text(rm|sf|sc|normal)?|mbox|underline|caption|protect|em|bf|it|small|large|qed(here)?|[-/@;!])"
)
_SILENT = (r"\label", r"\vspace", r"\hspace", r"\index", r"\nocite")
_PLAIN = ("center", "quote", "quotation", "figure", "table", "flushleft", "flushright", "frame")
_LISTS = ("itemize", "enumerate", "description", "thebibliography")
_DRAWN = ("tikzpicture", "picture", "verbatim", "lstlisting")
_DEEPEST = 20
_VERB = re.compile(r"\\verb\*?([^\w\s])(.*?)\1")
_LABEL = re.compile(r"\\label\{([^{}]*)\}")
_BLOCKS = (Paragraph, Section, Items, Tabular)


def _source(tokens: list[Token]) -> str:
    """A command that came out of a macro is kept apart from the letters after it."""
    pairs = zip(tokens, [*tokens[1:], None], strict=False)
    glued = (one.text + " " * bool(one.text[-1:].isalpha() and after and after.text.isalpha()) for one, after in pairs)
    return "".join(glued).strip()


def _as_typewriter(verb: re.Match[str]) -> str:
    return r"\texttt{" + re.sub(r"[{}%$&#_]", r"\\\g<0>", verb[2]) + "}"


def _runs(parts: list[Any]) -> list[Any]:
    """Neighbouring letters as one string, with TeX's dashes and quotes."""
    found: list[Any] = []
    for part in parts:
        found.append(found.pop() + part if isinstance(part, str) and found and isinstance(found[-1], str) else part)
    ligatures = re.compile("|".join(_LIGATURES))
    return [ligatures.sub(lambda at: _LIGATURES[at[0]], part) if isinstance(part, str) else part for part in found]


class Reader:
    """Of the pieces of one document, which share its macros and its numbered equations."""

    def __init__(self, name: str, whole: str) -> None:
        self.name, self.macros, self.depth = name, standard_macros(), 0
        formulas = re.findall(
            rf"\\begin\{{({'|'.join(_ROWS)})\}}((?:(?!\\begin\{{\1).)*?)\\end\{{\1\}}", whole, re.DOTALL
        )
        labels = [label for _, body in formulas for label in _LABEL.findall(body)]
        self.numbers = {label: str(number) for number, label in enumerate(labels, 1)}

    def _stream(self, text: str = "", tokens: list[Token] | None = None) -> Stream:
        stream = Stream(Lexer(Source(self.name, text)), self.macros)
        stream.push(tokens or [])
        return stream

    def blocks(self, text: str) -> list[Any]:
        found: list[Any] = []
        line: list[Any] = []
        for part in [*self._parts(self._stream(_VERB.sub(_as_typewriter, text))), PARAGRAPH]:
            if part is not PARAGRAPH and not isinstance(part, _BLOCKS):
                line += [part] if line or part not in ("", " ") else []
                continue
            found += [Paragraph(*_runs(line))] * bool(line) + [part] * (part is not PARAGRAPH)
            line = []
        return found

    def text(self, source: str | list[Token]) -> tuple[Any, ...]:
        """As running text. The entries of a list within it run on."""
        stream = self._stream(source) if isinstance(source, str) else self._stream(tokens=source)
        if self.depth > _DEEPEST:
            return (Code(spelled(iter(stream.raw, None))),)
        self.depth += 1
        parts = self._parts(stream)
        self.depth -= 1
        return tuple(_runs([*map(_run_on, parts)]))

    def _parts(self, stream: Stream) -> list[Any]:
        parts = []
        while token := stream.next():
            try:
                parts.append(self._part(stream, token))
            except ReadError:
                parts.append(Code(token.text))
        return parts

    def _until(self, stream: Stream, opening: str, closing: str) -> list[Token]:
        tokens, depth = [], 0
        while (token := stream.next()) and (token.text != closing or depth):
            depth += (token.text == opening) - (token.text == closing)
            tokens += [] if isinstance(token, Fault) else [token]
        return tokens

    def _part(self, stream: Stream, token: Token) -> Any:
        word = token.text
        if isinstance(token, Fault):
            return Code(token.cause)
        if word in DEFINERS:
            define(stream, token)
            return ""
        if word == r"\[" or (word == "$" and stream.take("$", skip=False)):
            tokens = self._until(stream, "", "$" if word == "$" else r"\]")
            stream.take("$" if word == "$" else "", skip=False)
            return self._display(tokens, "")
        if word in ("$", r"\("):
            return inline(_source(self._until(stream, "", "$" if word == "$" else r"\)")))
        if word.startswith((r"\begin{", r"\end{")):
            return self._environment(stream, token) if word.startswith(r"\begin") else PARAGRAPH
        if word in _LETTERS or not word.startswith("\\"):
            return PARAGRAPH if word == PARAGRAPH else _LETTERS.get(word, word)
        return "" if _LAYOUT.fullmatch(word) else self._command(stream, token)

    def _command(self, stream: Stream, token: Token) -> Any:
        word = token.text

        def argument() -> list[Token]:
            stream.take("*")
            stream.option()
            return stream.argument(token)

        if word in _STYLES:
            return _STYLES[word](self.text(argument()))
        if word in _HEADINGS:
            return Section(self.text(argument()), [], numbered=False)
        if word in _SILENT:
            argument()
            return ""
        if word in (r"\texttt", r"\url", r"\href"):
            return Code(re.sub(r"\\([{}%$&#_])", r"\1", spelled(argument()))), " " * (word == r"\href")
        if word == r"\footnote":
            return " (", self.text(argument()), ")"
        if word in (r"\ref", r"\eqref"):
            label = spelled(argument())
            return ("{}" if word == r"\ref" else "({})").format(self.numbers.get(label, label))
        if re.fullmatch(r"\\(?:cite[a-z]*|(?:text|paren|auto)cite)", word):
            stream.take("*")
            notes = [self.text(note) for note in iter(stream.option, None) if note]
            return citation([key.strip() for key in spelled(argument()).split(",")], notes[-1] if notes else "")
        if word == r"\ensuremath":
            return inline(_source(self._until(self._stream(tokens=argument()), "", "")))
        accent = len(word) == 2 and word[1] in "\"'`^~=.cvuH"
        return _letter(f"{word}{{{spelled(argument())}}}" if accent else word)

    def _display(self, tokens: list[Token], rows: str) -> Paragraph:
        def numbered(row: list[Token]) -> str:
            tex = re.sub(r"\\no(?:number|tag)\b", "", _source(row))
            numbers = [self.numbers[label] for label in _LABEL.findall(tex) if label in self.numbers]
            return _LABEL.sub("", tex).strip() + "".join(rf" \qquad \text{{({number})}}" for number in numbers)

        tex = r" \\ ".join(map(numbered, _cut(tokens, "\\\\")))
        return Paragraph(displayed(rf"\begin{{{rows}}} {tex} \end{{{rows}}}" if rows else tex))

    def _environment(self, stream: Stream, token: Token) -> Any:
        name = environment(token.text)
        if name not in (*_ROWS, *_LISTS, *_DRAWN, "tabular"):
            option = stream.option()
            title = (name.capitalize(), (" (", self.text(option), ")") if option else "", ".")
            return "" if name in _PLAIN else (Strong(title), " ")
        if name in ("tabular", "thebibliography"):
            stream.option()
            stream.argument(token)
        tokens = self._until(stream, token.text, rf"\end{{{name}}}")
        if name in _ROWS:
            return self._display(tokens, _ROWS[name])
        if name in _DRAWN:
            return Paragraph(Code(spelled(tokens)))
        if name == "tabular":
            rows = [[self.text(cell) for cell in _cut(row, "&")] for row in _cut(tokens, "\\\\")]
            width = max(map(len, rows))
            rows = [row + [()] * (width - len(row)) for row in rows if len(row) > 1 or width == 1]
            return Tabular(rows[0], rows[1:]) if rows else ""
        entries = [self._entry(part, name) for part in _cut(tokens, r"\item", r"\bibitem")[1:]]
        listing = Items(entries, numbered=name == "enumerate")
        return Section("References", [listing], numbered=False) if name == "thebibliography" else listing

    def _entry(self, tokens: list[Token], kind: str) -> tuple[Any, ...]:
        stream = self._stream(tokens=tokens)
        tag: Any = Strong(self.text(option)) if (option := stream.option()) else ""
        if kind == "thebibliography" and tokens:
            tag = citation([spelled(stream.argument(tokens[0]))])
        return tag, " " * bool(tag), self.text(stream.pending[::-1])


def _cut(tokens: list[Token], *marks: str) -> list[list[Token]]:
    """At the marks that are in no inner environment."""
    parts: list[list[Token]] = [[]]
    depth = 0
    for token in tokens:
        depth += token.text.startswith(r"\begin{") - token.text.startswith(r"\end{")
        if token.text in marks and not depth:
            parts.append([])
        else:
            parts[-1].append(token)
    return parts


def _run_on(part: Any) -> Any:
    if isinstance(part, Items):
        return tuple((" • ", entry) for entry in part.items)
    if isinstance(part, Tabular):
        return tuple((cell, " ") for row in (part.header, *part.rows) for cell in row)
    if isinstance(part, Section):
        return part.title
    return " " if part is PARAGRAPH else part


def _letter(command: str) -> Any:
    r"""ö for \"{o}, and ß for \ss."""
    import latexcodec  # noqa: F401  (It registers the codec.)

    letter = command.encode("ascii", "replace").decode("latex").strip("{} ")
    return Code(command) if "\\" in letter else letter
