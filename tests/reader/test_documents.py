import json
import subprocess
import sys

import pytest

from betahat.errors import BetahatError
from betahat.reader import read_document, read_file
from betahat.reader.printing import show
from betahat.reader.syntax import Heading, Math, Prose, Table, Unreadable
from betahat.reader.trees import walk


def found(document):
    """The formulas and losses, in order."""
    return [show(item) for item in document.items if isinstance(item, Math | Unreadable)]


def of_kind(kind, text, format):
    return [item for item in read_document(text, format).items if isinstance(item, kind)]


MACROS = {
    r"\newcommand{\g}{X'X} \newcommand*\h{(\g)^{-1}} $\h$": "(X^' X)^{- 1}",
    r"\newcommand{\p}[2][2]{#2^{#1}} $\p{a} + \p[3]{b} + \p c$": "a^2 + b^3 + c^2",
    r"\def\T{^\top} \def\f#1#2{#1/#2} \def\pair(#1,#2){#1-#2} $X\T + \f ab + \pair(c,d)$": "X^⊤ + a/b + c - d",
    r"\DeclareMathOperator*{\Var}{Var} $\Var x$": "Var x",
    r"\let\old\hat \renewcommand{\hat}[1]{\old{\mathbf{#1}}} $\hat b$": "hat(b)",
    r"\def\a{x} \let\b=\a \def\a{y} \providecommand{\a}{z} $\a\b$": "y x",
    r"\DeclarePairedDelimiter{\n}{\lVert}{\rVert} $\n*{a} + \n[\big]{b}$": "‖a‖ + ‖b‖",
    r"\NewDocumentCommand{\s}{s O{n} m}{\sum^{#2} #3} $\s{x} + \s*[m]{y}$": "sum^n[x] + sum^m[y]",
    r"\newcommand{\be}{\begin{equation}} \def\ee{\end{equation}} \be a = b \ee": "a = b",
    r"\newenvironment{eq}{\begin{align*}}{\end{align*}} \begin{eq} a &= b \end{eq}": "a = b",
    r"\newcommand{\bh}{\ensuremath{\hat b}\xspace} so \bh is": "hat(b)",
    r"\def\f#1{\ifmmode #1\else $#1$\fi} \newcommand{\o}[1][]{\ifthenelse{\equal{#1}{}}{x}{x_#1}} $\f{\o} + \o[1]$": (
        "x + x_1"
    ),
    r"\def\each#1{\ifx\each#1\else\one{#1}\expandafter\each\fi} "
    r"\def\one#1{\expandafter\def\csname b#1\endcsname{\mathbf{#1}}} \each AXy\each $\bX\by$": "X y",
    r"\renewcommand{\norm}[1]{(#1)} $\norm{x}$": "(x)",
    "\\newcommand{\\solution}[1]{#1} \\solution{Text.\n\n$a = b$}": "a = b",
}

FOUND = [
    ("tex", r"$a$ \(b\) \[c\] $$d$$ $e$$f$ \begin{gather*} g \end{gather*}", list("abcdefg")),
    ("tex", "\\$5 % $no$\n$a % =c\n= b$ \\verb|$no$| \\url{a%b} $c$", ["a = b", "c"]),
    ("tex", r"\begin{verbatim}$no%\end{verbatim} \iffalse $no$ \else $a$ \fi \end{document} $no$", ["a"]),
    ("tex", "<<r>>=\nd$x\n@\n$a = \\text{b $c$}$", ["a = b c"]),
    ("tex", "\\begin{align}\na &= b \\\\\n\n&= c\n\\end{align}", ["a = b = c"]),
    ("tex", "$a = b\n\nso $c = d$", ["<this $ is never closed>", "c = d"]),
    ("tex", r"\[ a = b \section{Next} $c$", [r"<this \[ is never closed>", "c"]),
    ("tex", r"\begin{align} a \begin{equation} b \end{equation}", [r"<this \begin{align} is never closed>", "b"]),
    ("tex", r"$\frac{a}{b$ and $c = d$", ["<this { is never closed>", "c = d"]),
    ("tex", r"a = b \end{align} $c$", [r"<this \end{align} closes nothing>", "c"]),
    ("tex", r"\parindent=0pt $a$ \beq \hat b = c \eeq", [
        "a", "<this equation is outside any formula; if a macro opens one, name its file with --macros>",
    ]),
    ("tex", r"\hat\beta = (X'X)^{-1}X'y", ["hat(beta) = (X^' X)^{- 1} X^' y"]),
    ("md", "Text\n$$\na = b\n$$ {#eq-1}\n```math\nc\n```\n$`d`$ \\(e\\) \\\\[f\\\\] $ g = h $", [
        "a = b", *"cdef", "g = h",
    ]),
    ("md", "> $$\n> a = b\n> + c\n> $$", ["a = b + c"]),
    ("md", "---\ntitle: $no$\n---\n```{r, cap='`x`'}\nd$x + d$y\n```\n`$no$` <!-- $no$ --> $a$", ["a"]),
    ("md", "From $5 to $10, or $20. So $2x = 4$, in d$x and d$y, \\$3, $a = 5%$.", ["2 x = 4", "a = 5%"]),
    ("md", "---\nheader-includes:\n  - \\newcommand{\\a}{x}\n---\n\\def\\b{y}\n$\\def\\c{z}$ $\\a\\b\\c$", ["x y z"]),
    ("md", "::: {.proof}\n\\begin{align}\na &= b\n\\end{align}\n:::\n```{note}\n$c$\n```", ["a = b", "c"]),
    ("md", "$a = b and so $c = d$.", ["<this $ is never closed>", "c = d"]),
    ("md", "$$a = b\n\nThen we have $$c = d$$", ["<this $$ is never closed>", "c = d"]),
    ("md", "$a = b$\n```\ncode\n$c$", [
        "a = b", "<this comment or code block is never closed, so the rest is not read>",
    ]),
    ("md", "So SSE = $e'e$ = $a$ + $b$ - $c$ = 12.5, and ($n$=5).", ["S S E = e^' e = a + b - c = 12.5", "n = 5"]),
    ("tex", "$a$ = $b$\\\\\n= $c$ \\\\ $d$ = 2/3.", ["a = b", "= c", "d = 2/3"]),
    ("md", "$x$ = hours worked, sales = $y$, the $a$-$b$ plane, $c = d$ - $e$", ["x", "y", "a", "b", "c = d", "e"]),
    ("md", r"$$x\_i \* 2 &amp;&lt; y^\*$$", ["x_i · 2 < y^*"]),
    ("md", "the sum of $e_i$ = 0", ["e_i"]),
    ("md", "$a = `r d$x`$", ["a = <this value comes from inline code, which is not run>"]),
    ("md", "$a$\n\nX'Xb = X'y\n\nSet echo = FALSE here.", ["a", "X^' X b = X^' y"]),
    ("md", "See [this](https://a.b/c?d=e) and `plot()`.\n```\nb = X'y\n```", ["b = X^' y"]),
    ("txt", "Here X is n×p, n > p, and we get b = 2 as a result.", ["X", "n × p ;, n > p", "b = 2"]),
    ("txt", "Assume y = Xb + e, X fixed", ["y = X b + e", "X"]),
    ("txt", "the slope = Sxy / Sxx", ["slope = {S x y}/{S x x}"]),
    ("txt", "a = b   (since MX = 0)\n  = c # expand\n  = d +\n    e\n    - f", [
        'a = b «aside: since "since" M X = 0»', '= c «aside: note "note" expand»', "= d + e - f",
    ]),
    ("txt", "I think My = e, so I - H = M", ["M y = e", "I - H = M"]),
    ("txt", "a = (b\nc = d", ["a = <this ( is never closed>", "c = d"]),
    ("txt", "Plain a = b and marked $\\alpha = c$", ["a = b", "alpha = c"]),
    ("txt", "Step 2: w* = 2 lambda w ... (3)\nx = 7.7 kg. QED", ["w^* = 2 lambda w", "x = 7.7"]),
    ("txt", "so the variance of b = s2 over Sxx", ["Var (b) = s^2/{S x x}"]),
    ("txt", "The derivative of S = 0, and the value of b = 1", ["derivative of (S) = 0", "b = 1"]),
    ("txt", "sum from i=1 to n of x_i = Σ(j=1..n) x_j", ["sum_{i = 1}^n[x_i] = sum_{j = 1}^n[x_j]"]),
    ("txt", "e ~ iid N(0, 1), Größe здесь", ["e ~[iid] N (0, 1)"]),
    ("txt", "A = [ n    sum x ] [1]\n    [ 2    x + y ] [3]", ["A = matrix[<n, sum[x]; 2, x + y> matrix[<1; 3>"]),
    ("txt", "    [1 2]\nA = [3 4]'\n    [5 6]", ["A = matrix[<1, 2; 3, 4; 5, 6>^'"]),
    ("txt", "a = E[x]\n  = E[y]", ["a = E [x]", "= E [y]"]),
    ("txt", "", []),
]  # fmt: skip

HEADINGS = [
    ("tex", r"\section*{Week 4: $\beta$} \begin{frame}{Title} $a$ \end{frame}", [("section", "4"), ("section", "")]),
    ("tex", r"\begin{enumerate}\item \begin{enumerate}\item \item[(z)] \end{enumerate}\item $a$\end{enumerate}", [
        ("item", "1"), ("item", "a"), ("item", "z"), ("item", "2"),
    ]),
    ("tex", "\\textbf{Problem 2.} As in\nProblem 1. $a$\n\n\\textbf{(b)} By (a) \\begin{exercise}", [
        ("problem", "2"), ("item", "b"), ("problem", "1"),
    ]),
    ("md", "## Question 3(a)\nTitle\n=====\n**Q2.** $a$\n\n1. one\n- two", [
        ("section", "3(a)"), ("section", ""), ("problem", "2"), ("item", "1"),
    ]),
]  # fmt: skip


@pytest.mark.parametrize("text", MACROS)
def test_macros(text):
    assert found(read_document(text)) == [MACROS[text]]


@pytest.mark.parametrize(("format", "text", "expected"), FOUND)
def test_formulas_are_found(format, text, expected):
    assert found(read_document(text, format)) == expected


@pytest.mark.parametrize(("format", "text", "expected"), HEADINGS)
def test_headings(format, text, expected):
    assert [(heading.kind, heading.number) for heading in of_kind(Heading, text, format)] == expected


@pytest.mark.parametrize(
    ("format", "text"),
    [
        ("tex", r"\begin{tabular}{c|cc} \hline $x$ & 1 & $-2.5$ \\ y & 3 & 1,200 \\ \hline \end{tabular}"),
        ("md", "| $x$ | 1 | $-2.5$ |\n|---|--:|---|\n| y | 3 | 1,200 |"),
        ("txt", "x: 1  -2.5\ny: 3  1200"),
    ],
)
def test_tables(format, text):
    (table,) = of_kind(Table, text, format)
    assert [[row[0].text, *(show(cell.value) for cell in row[1:])] for row in table.rows] == [
        ["x", "1", "- 2.5"],
        ["y", "3", "1200"],
    ]


def test_an_equation_in_a_table_or_a_title_is_not_lost():
    assert found(read_document("# Why $a = b$\n| $c = d$ | $e$ |\n|-|-|", "md")) == ["a = b", "c = d"]


@pytest.mark.parametrize(
    ("format", "text"),
    [
        ("tex", "\\documentclass{article}\\title{No}\\begin{document}Let \\emph{all}~be\\label{x}\nso.\n\nNext $a$"),
        ("md", "Let **all** [be](a.html)\nso.\n\nNext $a$"),
    ],
)
def test_prose_has_no_mark_up(format, text):
    assert of_kind(Prose, text, format)[0].text == "Let all be so.\n\nNext "


def test_positions_survive_expansion():
    (math,) = of_kind(Math, "\\newcommand{\\eq}[1]{X = #1}\n\n$\\eq{\n  y + z}$", "tex")
    (statement,) = math.statements
    assert [(side.span.line, side.span.column, side.span.text) for side in statement.sides] == [
        (3, 2, "\\eq{\n  y + z}"),
        (4, 3, "y + z"),
    ]


@pytest.mark.parametrize(
    ("definitions", "cause"),
    [
        (r"\def\a{\a}", "in terms of itself"),
        (r"\def\a{x\b}\def\b{\a\a}", "in terms of itself"),
        (r"\def\a{\b{x}}\def\b#1{\b{#1#1}}", "limit"),
        ("".join(rf"\def\{a}{{{(chr(92) + b) * 9}}}" for a, b in zip("abcdefgh", "bcdefghi", strict=True)), "limit"),
    ],
)
def test_a_runaway_macro_loses_only_its_own_uses(definitions, cause):
    *lost, last = found(read_document(r"\def\i{x}" + definitions + r"$\a$ " * 200 + "$c = d$"))
    assert len(lost) == 200 and all(r"the macro \a" in loss and cause in loss for loss in lost)
    assert last == "c = d"


def test_a_formula_past_the_limit_is_refused():
    assert found(read_document("$" + "x+" * 30_000 + "x$")) == [
        "<this formula is longer than the limit of 50,000 symbols>"
    ]


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "secret.tex").write_text(r"\def\a{s} $s = t$")
    own = tmp_path / "own"
    (own / "parts").mkdir(parents=True)
    (own / "local.sty").write_text(r"\def\a{x} $no$")
    (own / "parts" / "one.tex").write_text("\n$\\a = b$")
    return own


def read_in(folder, text, name="main.tex", **options):
    (folder / name).write_text(text, encoding="utf-8")
    return read_file(folder / name, **options)


@pytest.mark.parametrize("command", [r"\input{parts/one}", r"\include{parts/one.tex}", r"\input parts/one "])
def test_files_inside_the_folder_are_included(folder, command):
    document = read_in(folder, r"\usepackage{amsmath,local}" + command)
    (math,) = [item for item in document.items if isinstance(item, Math)]
    assert (show(math), math.span.file, math.span.line) == ("x = b", str(folder / "parts" / "one.tex"), 2)


def test_markdown_includes_files_too(folder):
    assert found(read_in(folder, "---\nin_header: local.sty\n---\n{{< include parts/one.tex >}} $\\a$", "a.qmd")) == [
        "x = b",
        "x",
    ]


@pytest.mark.parametrize("name", ["../secret", "parts/../../secret.tex", "link", "{root}/secret"])
def test_nothing_outside_the_folder_is_read(folder, name):
    (folder / "link.tex").symlink_to(folder.parent / "secret.tex")
    name = name.format(root=folder.parent)
    lost, unknown = found(read_in(folder, rf"\usepackage{{{name}}} \input{{{name}}} $\a$"))
    assert "outside the document's folder" in lost and "unknown command" in unknown


@pytest.mark.parametrize(("name", "cause"), [("missing", "not in the document's folder"), ("main", "includes itself")])
def test_a_file_that_cannot_be_included_is_reported(folder, name, cause):
    assert cause in found(read_in(folder, rf"\input{{{name}}}"))[0]


def test_text_without_a_file_includes_nothing(folder, monkeypatch):
    monkeypatch.chdir(folder)
    assert "no folder" in found(read_document(r"\input{parts/one}"))[0]


def test_a_macro_file_may_be_anywhere_and_gives_only_macros(folder):
    assert found(read_in(folder, r"$\a = 1$", macros=[folder.parent / "secret.tex"])) == ["s = 1"]


def test_a_notebook_gives_the_lines_of_its_file(folder):
    cells = [
        {"cell_type": "code", "source": ["d$x + d$y"], "outputs": [{"text": "$no$"}]},
        {"cell_type": "markdown", "source": ["$\\def\\a{x}$\n", "```"]},
        {"cell_type": "markdown", "source": ["Text\n", "$$\\a\n", "= b$$"]},
    ]
    text = json.dumps({"cells": cells}, indent=1)
    (math,) = [item for item in read_in(folder, text, "a.ipynb").items if isinstance(item, Math)]
    assert show(math) == "x = b"
    assert text.splitlines()[math.statements[0].relations[0].span.line - 1].strip() == '"= b$$"'


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
def test_encodings_and_line_ends_change_nothing(folder, encoding, newline):
    (folder / "a.txt").write_bytes("Größe is fixed\n\ns² = e’e / n\n".replace("\n", newline).encode(encoding))
    (math,) = [item for item in read_file(folder / "a.txt").items if isinstance(item, Math) and item.display]
    assert (show(math), math.span.line) == ("s^2 = {e^' e}/n", 3)


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.tex", b"%PDF-1.5\n", "is a PDF file"),
        ("a.docx", b"PK\x03\x04", "is damaged, or is no Word file"),
        ("a.odt", b"PK\x03\x04", "is a zip archive"),
        ("a.txt", b"a\0\0\0\x01\x02\0\x81\x8d", "not a text file"),
        ("a.ipynb", b'{"cells":\n [', "a.ipynb:2:3: not a valid notebook"),
        ("a.ipynb", b"[" * 100_000, "not a valid notebook"),
        ("a.ipynb", b'{"cells": [{"source": 1}]}', "not text"),
        ("a.md", b" " * 10_000_001, "limit of 10 MB"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_bad_files_are_refused(folder, name, content, cause):
    (folder / name).write_bytes(content)
    with pytest.raises(BetahatError, match=cause):
        read_file(folder / name)


@pytest.mark.parametrize(
    "piece", ["{", "(", "$$ a\n\n", r"\def\a{", r"\begin{tabular}{c}", r"\section{", "`", "<!--", "a,"]
)
@pytest.mark.parametrize("format", ["tex", "md"])
def test_what_comes_before_repeated_faults_is_read(piece, format):
    document = read_document("$a = b$\n\n" + piece * 2000, format)
    assert found(document)[0] == "a = b"
    assert all(node.span.line for item in document.items for node in walk(item))


def test_the_reader_needs_no_sympy():
    code = "import sys, betahat.reader as r; r.read_document('$a$', 'md'); sys.exit('sympy' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0


def test_long_prose_is_cut_between_sentences_and_nothing_is_lost():
    sentence, count = "The quick brown fox, of course.\n", 4000
    items = read_document(sentence * count + "Problem 2. Then $a = b$.").items
    prose = [item.text for item in items if isinstance(item, Prose)]
    assert len(prose) > 3
    assert all(text.lstrip().startswith("The quick") for text in prose[:3])
    assert "".join(prose).count("fox") == count
    assert [item.span.line for item in items if isinstance(item, Heading | Math)] == [count + 1] * 2


def test_a_short_korean_word_is_no_formula():
    items = read_document("잔차 는 X'e = 0 만족", "txt").items
    assert [show(item) for item in items if show(item)] == ["X^' e = 0"]
