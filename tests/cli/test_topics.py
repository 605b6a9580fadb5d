"""A lecturer's own files as topics."""

import shutil
import subprocess

import pytest

import betahat as bh
from betahat.cli.main import main
from betahat.lessons import Latex, lesson, say

PARAGRAPH = r"""As \citet[p.~12]{seber} and G\"{o}del say---50\% of \emph{all} fits have $\bX'\bX$ % a comment
near singular: see \eqref{eq:a}.
\begin{align}
  \Var(b) &= \sigma^2 (\bX'\bX)^{-1} \label{eq:a}
\end{align}"""
FILES = {
    "mine.tex": r"""\documentclass[12pt]{article}
\usepackage[margin=1in]{geometry}
\usepackage{amsmath,amsthm,bm}
\newtheorem{theorem}{Theorem}
\newcommand{\bX}{%
  \bm{X}}
\DeclareMathOperator{\Var}{Var}
\begin{document}
\section{Why $R^2$ misleads}
"""
    + PARAGRAPH
    + r"""

\subsection{Two points}
\begin{enumerate}
\item First

\item Second, \verb|a_{b|
\end{enumerate}
\begin{theorem}[Mine] It holds. \end{theorem}
\bibliographystyle{plainnat}
\bibliography{refs}
\end{document}
Not printed.
""",
    "story.md": "---\nbibliography: refs.bib\n---\n# The $t$ story\n\n"
    "It costs $5 and $6, 50% off <b>; *see* [@hansen, p. 3] with $a_i*b_j*c$.\n\n$$\na^2\n= c^2\n$$\n\n- one\n- two\n",
    "refs.bib": '@book{seber, author = {George Seber},\n title = {{R}egression}, year=2003, publisher="Wiley"}\n'
    "@book{hansen,\n  author = {Bruce Hansen}, title = {Econometrics}, year = {2022}, publisher = {Princeton}\n}\n"
    "@book{other, author = {Nobody}, title = {Uncited}, year = {2022}}\n",
    "slope.tex.j2": "\\section{Our slope}\nIs << fit.coefficients[1] | number(3) >>.\n<< derive('unbiasedness') >>\n",
    "table.csv": "x,y\n1,2\n2,3\n3,5\n4,6\n",
    "empty.tex": "\n",
    "topic.py": "raise SystemExit(7)\n",
}


@pytest.fixture
def folder(tmp_path, monkeypatch):
    (tmp_path / "week").mkdir()
    for name, text in FILES.items():
        (tmp_path / "week" / name).write_text(text, "utf-8")
    monkeypatch.chdir(tmp_path)
    return tmp_path


@pytest.mark.parametrize(
    ("file", "output", "present", "absent"),
    [
        ("mine.tex", "n.tex", [PARAGRAPH, r"\subsection{Two points}", "natbib"], ["Not printed", "margin=1in", "12pt"]),
        (
            "mine.tex",
            "n.md",
            ["1 Why $R^2$ misleads", r"Gödel say—50% of *all* fits have $\bm{X}'\bm{X}$", "see (1)", "2. Second"],
            ["comment", "Uncited", r"\emph", r"\label"],
        ),
        ("mine.tex", "n.html", ["<em>all</em>", "[seber] George Seber. 2003.", "<code>a_{b</code>"], ['class="latex"']),
        ("story.md", "n.md", ["50% off <b>; *see* [@hansen, p. 3] with $a_i*b_j*c$."], ["bibliography"]),
        ("story.md", "n.tex", [r"\$5 and \$6, 50\% off", r"\cite[{p. 3}]{hansen} with $a_i*b_j*c$"], ["<b>"]),
        ("story.md", "n.html", ["&lt;b&gt;; <em>see</em> [hansen, p. 3]", 'display="block"', "<li>one"], ["Seber"]),
    ],
)
def test_a_file_is_a_topic_in_every_format(folder, file, output, present, absent):
    assert main(["notes", f"week/{file}", "-o", output]) == 0
    text = (folder / output).read_text("utf-8")
    assert [part for part in present if part not in text] == []
    assert [part for part in absent if part in text] == []


@pytest.mark.skipif(not all(map(shutil.which, ["pdflatex", "bibtex", "pdftotext"])), reason="needs TeX")
@pytest.mark.parametrize("options", [[], ["--slides"]])
def test_the_citations_of_two_files_reach_one_list_in_the_pdf(folder, options):
    assert main(["notes", "week/mine.tex", "unbiasedness", "week/story.md", "-o", "n.pdf", *options]) == 0
    text = subprocess.run(["pdftotext", "n.pdf", "-"], capture_output=True, text=True, check=True).stdout
    assert (text.count("Wiley"), text.count("Princeton"), text.count("?")) == (1, 1, 0)


def test_a_template_is_filled_in_at_its_place(folder):
    data = ["--data", "week/table.csv", "--formula", "y ~ x"]
    assert main(["notes", "variance", "week/slope.tex.j2", "ols", *data, "-o", "n.md"]) == 0
    text = (folder / "n.md").read_text("utf-8")
    parts = ["The variance of the estimator", "Our slope", "1.40", "is unbiased", "Least squares by calculus"]
    assert sorted(parts, key=text.rindex) == parts


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["week/topic.py"], "a .tex, .md or .qmd file"),
        (["week/absent.tex"], "cannot read"),
        (["week/empty.tex"], "is empty"),
        (["week/slope.tex.j2"], "slope.tex.j2"),
        (["week/mine.tex", "-o", "week/mine.tex"], "also an input"),
    ],
)
@pytest.mark.parametrize("command", ["notes", "derive"])
def test_refusals(folder, capsys, command, arguments, cause):
    assert main([command, *arguments]) == 2
    assert cause in capsys.readouterr().err
    assert (folder / "week/mine.tex").read_text("utf-8") == FILES["mine.tex"]


@pytest.mark.parametrize(
    "text",
    [
        r"\emph{" * 2000 + "}" * 2000,
        r"\begin{tabular}{ll}\end{tabular} \begin{thebibliography}{1}\bibitem\end{thebibliography}",
        r"\def\a{\a}\a $x {{ \emph",
    ],
    ids=["deep", "empty", "unclosed"],
)
def test_latex_that_cannot_be_read_is_still_passed_on(text):
    topic = lesson("mine")(lambda m: [Latex(f"Mine. {text}")])
    assert text in bh.render(bh.notes(topic), "article")
    assert "Mine." in bh.render(bh.notes(topic), "html")


def test_only_marked_text_is_latex():
    @lesson("mine")
    def mine(m):
        yield Latex(r"See \cite{seber} on $\alpha$.")
        yield say("{} has {}.", Latex(r"\emph{It}"), m.X)
        yield r"\emph{plain}"

    tex, page = (bh.render(bh.notes(mine), format) for format in ("article", "html"))
    assert all(part in tex for part in (r"See \cite{seber} on $\alpha$.", r"\emph{It} has", r"\textbackslash{}emph"))
    assert all(part in page for part in ("See [seber] on <math", "<em>It</em> has", r"\emph{plain}"))
