"""Mathematics is read or is listed, wherever it stands. What is not mathematics is neither."""

import pytest

from betahat.checker import check, check_file

# Each holds the equation that fills it.
READ = [
    ("md", "```{proof}\n$$%s$$\n```"),
    ("md", '```{theorem, label, name="Hat"}\n$%s$\n```'),
    ("md", "```{block2, type='note'}\n$%s$\n```"),
    ("md", "````{card}\n```{math}\n:label: a\n%s\n```\n````"),
    ("md", "```{prf:lemma} $%s$\n```"),
    ("md", "```{math} %s\n```"),
    ("md", ":::{math}\n%s\n:::"),
    ("md", ":::{note} So $%s$\n:::"),
    ("md", "(sec-hat)=\n## Hat\n\n{math}`%s`"),
    ("md", "Hence %s, as we hoped."),
    ("md", "| Step | %s |\n|--|--|\n| a | b |"),
    ("tex", "Hence %s."),
    ("tex", r"\newif\ifsol \ifsol $H = 3H$ \else $%s$ \fi"),
    ("tex", r"\newif\ifsol \soltrue \ifsol \verb|$| \ifpdf a \else $%s$ \fi \else $H = 3H$ \fi"),
    ("tex", r"\newif\ifsol \ifdefined\key \soltrue \else \solfalse \fi \ifsol $%s$ \fi"),
    ("tex", r"\newif\ifsol \unless\ifsol $%s$ \fi"),
    ("tex", r"\iftrue $%s$ \else $H = 3H$ \fi"),
]
LISTED = [
    ("md", "So rank($H$) = $n$."),
    ("md", "So tr($H$) = n - 1."),
    ("md", "So tr(H)\n= 2 here."),
    ("md", "So HH = **2**H."),
    ("md", "```{eval-rst}\n.. math:: HH = 2H\n```"),
    ("md", "<math><mi>H</mi></math>"),
    ("md", "```{r child=name}\n```"),
    ("md", "{math}`HH = 2H"),
    ("tex", r"\includepdf[pages=-]{scan.pdf}"),
]
NO_MATHEMATICS = [
    ("md", "Run `lm(y ~ x, data = d)` on y ~ x, and see http://example.org/?a=b."),
    ("md", "Here $x$ = hours worked, with mean = 5. A -> B => C."),
    ("md", "```{r}\nd$x = d$y\n```\n```{code-cell} python\na = '$b$'\n```"),
    ("tex", r"\parindent=0pt \begin{box}[width=3cm, label=(a)] \texttt{lm(y ~ x, data = d)} \end{box}"),
]
INCLUDES = [
    ("tex", r"\input{%s}"),
    ("tex", r"\import{./}{%s}"),
    ("Rnw", "<<a, child='%s'>>=\n@"),
    ("Rmd", '```{r, child="%s"}\n```'),
    ("Rmd", "```{r child = c('empty.md', '%s')}\n```"),
    ("Rmd", '`r knitr::knit_child("%s")`'),
    ("Rmd", r"\input{%s}"),
    ("qmd", "```{r}\n#| child: %s\n```"),
    ("qmd", '{{< include "%s" >}}'),
    ("md", "```{include} %s\n```"),
]


def verdict(format, text):
    return check(f"$H' = H$\n\n{text}\n", format).verdict


@pytest.mark.parametrize(("format", "template"), READ)
def test_it_is_read(format, template):
    assert [verdict(format, template % each) for each in ("HH = H", "HH = 2H")] == ["correct", "wrong"]


@pytest.mark.parametrize(("format", "text"), LISTED)
def test_it_is_listed(format, text):
    assert [step.status for step in check(f"$H' = H$\n\n{text}\n", format).steps][:2] == ["proved", "unreadable"]


@pytest.mark.parametrize(("format", "text"), NO_MATHEMATICS)
def test_it_is_passed_over(format, text):
    assert len(check(f"$H' = H$\n\n{text}\n", format).steps) == 1


@pytest.mark.parametrize(("suffix", "template"), INCLUDES)
def test_a_file_is_included_only_from_the_folder(suffix, template, tmp_path):
    (own := tmp_path / "own").mkdir()
    (own / "empty.md").touch()
    (own / "part.tex").write_text("$HH = 2H$")
    (tmp_path / "key.tex").write_text("$HH = 7H$")
    (own / "link.tex").symlink_to(tmp_path / "key.tex")
    statuses = []
    for name in ("part.tex", "missing.tex", "../key.tex", tmp_path / "key.tex", "link.tex"):
        (main := own / f"main.{suffix}").write_text(f"$H' = H$\n\n{template % name}\n")
        statuses.append(check_file(main).steps[-1].status)
    assert statuses == ["wrong", *["unreadable"] * 4]
