import pytest

from betahat.reader import read_document, read_file, read_formula
from betahat.reader.printing import show
from betahat.reader.scanning.loose import with_loose_equations
from betahat.reader.syntax import Math, Unreadable

# What is read, and ways to type it.
SPELLINGS = {
    "a →[p] b": [
        *(r"a \xrightarrow{p} b", r"a \xrightarrow[n\to\infty]{P} b", r"a \xrightarrow[p]{} b", r"a \to_p b"),
        *(r"a \overset{p}{\to} b", r"a \underset{n\to\infty}{\overset{\mathbb P}{\longrightarrow}} b"),
        *(r"a \buildrel p \over \to b", "a ->p b", "a -p-> b"),
    ],
    "a →[d] b": [r"a \stackrel{d}{\longrightarrow} b", r"a \rightsquigarrow b", r"a \overset{\mathcal L}\Rightarrow b"],
    "a →[a.s.] b": [r"a \xrightarrow{\text{a.s.}} b", r"a \overset{a.s}{\to} b"],
    "a →[p] b «aside: in probability»": [r"a \to b \quad \text{in probability}"],
    "a = c →[p] b = d": [r"a = c \to_p b = d"],
    "a = c ;implies b = d": [r"a = c \to b = d", r"a = c \leadsto b = d", r"a = c \overset{(d)}\implies b = d"],
    "P (a →[p] b)": [r"P(a \to_p b)"],
    "a →[n→∞] b": [r"a \xrightarrow{n\to\infty} b"],
    "a → p + b": ["a ->p + b"],
    "a ~[a] F": [r"a \overset{a}{\sim} F", r"a \dot\sim F", r"a \stackrel{\text{approx.}}{\sim} F", r"a \sim_a F"],
    "a ~[iid] F": [r"a \overset{iid}{\sim} F"],
    "plim[{X^' X}/n]": [
        *(r"\operatorname{plim} X'X/n", r"\text{plim } X'X/n", r"p\lim X'X/n", r"\text{p-lim} X'X/n", "plim X'X/n"),
        *("$plim X'X/n$", r"\mathrm{p}\text{-}\lim X'X/n"),
    ],
    "p - lim[a]": [r"p - \lim a"],
    "plim_{n → ∞}[a/n]": [r"\mathrm{plim}_{n\to\infty} a/n"],
    "{plim[{1/n} {sum[x_i]}]}/{plim[b]}": [r"\plim \frac1n \sum x_i / \plim b"],
    "bar(y)_{i ·} - bar(y)_{· ·} + bar(y)_{· j}": [
        r"\bar y_{i\cdot} - \bar y_{\cdot\cdot} + \bar y_{\bullet j}",
        r"\bar y_{i.} - \bar y_{..} + \bar y_{.j}",
        "ybar_i. - ybar_.. + ybar_.j",
    ],
    "y_{i · k} + y_{· 1} + y_{· · ·} + y_·": ["$y_{i.k} + y_{.1} + y_{...} + y_.$"],
    "t_.1 + y_{1 … n} + y_{1, …, n}": [r"t_{.1} + y_{1..n} + y_{1,\dots n}"],
    "X ⊥[independent] Y": [
        *(r"X \perp\!\!\!\perp Y", r"X \perp \!\!\! \perp Y", "X ⫫ Y"),
        r"\def\i{\mathpalette\j\perp} \def\j#1#2{\mathrel{\rlap{$#1#2$}\mkern2mu{#1#2}}} X \i Y",
    ],
    "X ⊥ Y": [r"X \perp Y"],
    "chi_{n - p}^2 + ddot(y)_{i t}": [r"\chi^2_{n-p} + \ddot y_{it}"],
    "Pr (Y = 1 | X) + E (w | f = 0, s)": [r"\Pr(Y = 1 \mid X) + E(w \mid f = 0, s)"],
    "1 {x > 0} N (y, mu, Sigma)": [r"\mathbb 1\{x > 0\} \mathcal N(y; \mu, \Sigma)"],
    "b_1 + b_2 · x + hat(beta)_1 + R^2 + s_1 + s_2": [r"b1 + b2*x + \hat\beta1 + R2 + s1 + s2"],
    "H 1 - bar(x) 1 + x 2 + x_{i 1} + n/2 + log 2": [r"H1 - \bar x1 + x 2 + x_{i1} + \frac n2 + \log2"],
    "hat(y) = 12 + 3 · 2.5 = 39.0/2 = 19.5": [r"\hat y = 12 + 3 \cdot 2,5 = \frac{39,0}{2} = 19,5"],
    "j = 1, 2": ["$j = 1,2$"],
    "n = 1, 2, 3": ["$n = 1,2,3$"],
    "d f = 2, 27": ["$df = 2,27$"],
    "N (0, 1) + 1284 + ⟨1, 2⟩ + matrix(<1, 2>": [r"N(0,1) + 1,284 + <1,2> + \begin{pmatrix}1,2\end{pmatrix}"],
    "b = <1,2 may be a decimal or a list; write 1.2, or put a space after the comma>": ["$b = 1,2$"],
    "a = 0 ;, … ;, z = 0": [r"a = 0, \ldots, z = 0"],
    "a = 1, 2, … ;, z = 0": [r"a = 1, 2, \ldots, z = 0"],
    "a = b «aside: = c»": [r"a = b \left(= c\right)"],
    "matrix[<x; - y>": [r"\begin{bmatrix} - x - \\ -y \end{bmatrix}"],
    "E (matrix[<a; b>)": [r"E\begin{pmatrix}\begin{bmatrix}a \\ b\end{bmatrix}\end{pmatrix}"],
}


@pytest.mark.parametrize(("text", "read"), [(text, read) for read, texts in SPELLINGS.items() for text in texts])
def test_spellings(text, read):
    assert show(read_formula(text)) == read


def found(document):
    return [show(item) for item in with_loose_equations(document.items) if isinstance(item, Math | Unreadable)]


MARKDOWN = {
    r"$\sum (x_i - x&#x304;) = &beta;$": ["sum[(x_i - bar(x))] = beta"],
    r"$\begin{matrix}a&b;\end{matrix}$ costs &#36;5": ["matrix<a, b>"],
    "(sec-hat)=\n## The hat matrix\n\n$H^2 = H$": ["H^2 = H"],
    "- $E(y|x) = a$\n- $E(y|z) = b$": ["E (y | x) = a", "E (y | z) = b"],
    "A $p-$value, and $a -$ $b$": ["p", "<something is missing after ->", "b"],
    "Here $X$ = Level (1 for college).": ["X"],
}


@pytest.mark.parametrize(("text", "read"), MARKDOWN.items())
def test_markdown(text, read):
    assert found(read_document(text, "md")) == read


def test_a_chapter_has_the_macros_of_the_one_file_that_includes_it(tmp_path):
    def book(name, meaning, body):
        (tmp_path / name).write_text(f"\\def\\a{{{meaning}}}\n\\begin{{document}}\n{body}\n$z$\\end{{document}}")

    (chapter := tmp_path / "one.tex").write_text("$\\a$")
    book("other.tex", "w", "% \\input{one}\n\\input{ones}")
    assert "unknown command" in found(read_file(chapter))[0]
    book("main.tex", "x", "\\include{one}")
    assert found(read_file(chapter)) == ["x"]
    book("slides.tex", "y", "\\input{one.tex}")
    assert "unknown command" in found(read_file(chapter))[0]
