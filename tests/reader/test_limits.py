"""Input just past a limit is refused with a message that names it; input just below is read."""

import json

import pytest

import betahat as bh
from betahat.errors import BetahatError
from betahat.reader import limits, read_document, read_expression, read_file
from betahat.reader.syntax import Math


@pytest.mark.parametrize(
    "number",
    [lambda count: "1" * count, lambda count: "." + "1" * count, lambda count: "1" * (count - 99) + "{,}111" * 33],
    ids=["whole", "decimal", "grouped"],
)
def test_digits(number):
    assert read_expression(f"${number(100)}$").digits.strip(".") == "1" * 100
    with pytest.raises(BetahatError, match="limit of 100"):
        read_expression(f"${number(101)}$")


def test_each_letter_of_a_run_is_a_symbol():
    with pytest.raises(BetahatError, match="limit of 50,000 symbols"):
        read_expression("H" * 50_001)


def document(format, formulas):
    text = "\n\n".join(formula if format == "txt" else f"${formula}$" for formula in formulas)
    return json.dumps({"cells": [{"cell_type": "markdown", "source": text}]}) if format == "ipynb" else text


@pytest.mark.parametrize("format", ["tex", "md", "txt", "ipynb"])
def test_a_document_with_too_much_mathematics_is_refused(format, monkeypatch):
    monkeypatch.setattr(limits, "ITEMS", 20)
    monkeypatch.setattr(limits, "DOCUMENT_SYMBOLS", 100)
    assert sum(isinstance(item, Math) for item in read_document(document(format, ["a=b"] * 20), format).items) == 20
    with pytest.raises(BetahatError, match="limit of 20 formulas"):
        read_document(document(format, ["a=b"] * 21), format)
    for formulas in (["a+b+c=d"] * 15, ["a+" * 100 + "a=b"]):
        with pytest.raises(BetahatError, match="limit of 100 symbols"):
            read_document(document(format, formulas), format)


def test_too_much_latex_is_refused_before_it_is_parsed(monkeypatch):
    monkeypatch.setattr(limits, "DOCUMENT_SYMBOLS", 100)
    monkeypatch.setattr("betahat.reader.scanning.outline.formula", None)
    with pytest.raises(BetahatError, match="limit of 100 symbols"):
        read_document("\\[a+b=c\\]\n" * 21)


@pytest.mark.parametrize(
    "hidden",
    [
        "% MATHS",
        r"\iffalse MATHS \fi",
        r"\begin{verbatim} MATHS \end{verbatim}",
        r"\providecommand{\drop}[1]{}\drop{MATHS}",
        r"\end{document} MATHS",
    ],
)
def test_latex_at_the_limit_is_read_whatever_it_hides(hidden, monkeypatch):
    text = "\\[a+b=c\\]\n" * 19 + "\\[a+\\b=c\\]\\def\\b{d}\n" + hidden.replace("MATHS", r"\[a+b=c\]" * 30)
    expected = read_document(text)
    monkeypatch.setattr(limits, "DOCUMENT_SYMBOLS", 100)
    found = read_document(text)
    assert (found.items, found.source.skipped) == (expected.items, expected.source.skipped)


@pytest.mark.parametrize("format", ["tex", "md"])
def test_one_long_inline_formula(format):
    assert bh.check("$" + r"\beta + " * 80 + r"\beta = 81 \beta$", format).verdict == "correct"


def test_a_named_format_wins_over_the_text(tmp_path):
    (path := tmp_path / "a.txt").write_text("\\section{One}\nX'e = 0\n")
    assert read_file(path, "txt").items == read_document(path.read_text(), "txt").items != read_file(path).items


def test_a_huge_number_in_a_counterexample_is_rounded():
    assert "about 1.63135018534E+4771" in str(bh.prove("3^{10000}", "1"))


def test_a_notebook_line_is_that_of_the_cell_and_not_of_an_output():
    output = {"cell_type": "code", "outputs": [{"source": ["$a = c$"]}], "source": ["$a = b$"]}
    text = json.dumps({"cells": [output, {"cell_type": "markdown", "source": ["So\n", "$a = b$"]}]}, indent=1)
    (math,) = (item for item in read_document(text, "ipynb").items if isinstance(item, Math))
    assert math.span.line == text[: text.rindex("$a = b$")].count("\n") + 1


@pytest.mark.parametrize("opening", ["", "So $b = b$. "])
@pytest.mark.parametrize("term", ["X'y", "2X'y"])
def test_a_long_inline_formula_in_markdown_is_not_taken_for_prose(opening, term):
    items = read_document(opening + "$" + f"{term} + " * 1000 + "X'y = 0$", "md").items
    (statement,) = [item for item in items if isinstance(item, Math)][-1].statements
    assert len(statement.sides[0].terms) == 1001


def test_a_long_definition_in_markdown():
    first, *_ = read_document(r"\newcommand{\a}{" + "b+" * 500 + "b}\n\n$c = c$", "md").items
    assert "limit of 1,000 characters" in first.cause
