"""No input raises, hangs or gives a span outside its text. BETAHAT_FUZZ=100000 runs that many fresh examples."""

import json
import os

from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from betahat.errors import BetahatError
from betahat.reader import read_document, read_expression, read_formula, symbols
from betahat.reader.glyphs import commands
from betahat.reader.printing import show
from betahat.reader.syntax import Math, Name
from betahat.reader.tex import conditionals, definitions
from betahat.reader.trees import join_words, walk

EXAMPLES = int(os.environ.get("BETAHAT_FUZZ", 0))
fuzz = settings(
    max_examples=EXAMPLES or 150,
    derandomize=not EXAMPLES,
    deadline=5000,
    database=None,
    suppress_health_check=list(HealthCheck),
)

COMMON = [*"xXyidTn012.,;:'^_{}()[]|&=+-*/<>!~ \n", r"\\", r"\quad ", r"\sum", r"\frac", r"\partial ", r"\text{", "{,}"]
ENVIRONMENTS = [
    "align*",
    "aligned",
    "bmatrix",
    "array",
    "cases",
    "multline",
    "tabular",
    "enumerate",
    "document",
    "frame",
]
MATHS = [
    *(f"{name} " for name in sorted({*commands.HANDLERS, *symbols.SIMPLE, *symbols.SPACES, *symbols.INVISIBLE})),
    *(f"\\{side}{{{name}}}" for side in ("begin", "end") for name in ENVIRONMENTS),
    *(rf"\text{{{words}}}" for words in (" and ", "for ", "since $a$", "(by", "SSE", "a b", "x:", "")),
    *(r"\right.", r"\left\{", r"(\#eq:a)", "[2ex]", "$", "%", "#", "\\", "`", "\0"),
]
PLAIN = [
    *'βΣ̂̄ᵀ⁻¹ᵢ²√∂½𝐗ŷ−′’٣①\t"@#%',
    *(
        "sum",
        "sum(",
        "sqrt(",
        "t(",
        "hat",
        "_hat",
        "beta",
        "bar",
        "**",
        "[[",
        "]]",
        "],[",
        "the ",
        " for ",
        "(since ",
        "e-",
    ),
]
MACROS = [
    *sorted(definitions.DEFINERS),
    *(f"{name} " for name in (*conditionals.ACTIONS, r"\else", r"\fi", r"\endcsname", r"{\equal{}{}}")),
    r"\a",
    r"\b",
    r"{\a}",
    "#1",
    "#2",
    "##",
    "[1]",
    "[2][x]",
    "{sO{1}m}",
    *"{}{}{}$$=*",
]
TEXT = [
    *(
        "$",
        "$$",
        r"\[",
        r"\]",
        r"\(",
        r"\)",
        "\n\n",
        "\n",
        "```",
        "```math\n",
        "`",
        "<!--",
        "-->",
        "> ",
        "# ",
        "---\n",
        "|",
    ),
    *("|---|\n", "1. ", "- ", "(a) ", "Problem 2. ", ":::", "$5 ", "x 1 2\n", "{{< include a >}}", "<<a>>=\n", "===\n"),
    *(
        rf"\{name}"
        for name in [
            "item",
            "section{",
            "input{a}",
            "iffalse",
            "fi",
            "verb",
            "url{",
            "documentclass",
            "ensuremath",
            "question",
            "part",
        ]
    ),
]


def soup(*vocabularies):
    return st.lists(st.one_of(*map(st.sampled_from, vocabularies)), max_size=40).map("".join)


def _around(inner):
    shapes = [
        *("(%s)", "{%s}", "|%s|", "[%s]", r"\hat{%s}", r"\sqrt{%s}", r"\text{$%s$}", "x^{%s}", "x_{%s}", r"\sum_i %s"),
        *("%s%s", "%s + %s", "%s = %s", "%s/%s", r"\frac{%s}{%s}", r"\frac{\partial %s}{\partial %s}", r"%s \\ & %s"),
        *(r"\underbrace{%s}_{%s}", r"\overset{%s}{%s}", r"\begin{bmatrix}%s & %s\end{bmatrix}", r"{%s \over %s}"),
        *(r"\sum_{%s}^{%s}", r"%s \qquad (%s)", r"%s \text{ for } %s", "d%s/d%s", r"%s\big|_{%s}"),
    ]
    return st.builds(lambda shape, a, b: shape % (a, b)[: shape.count("%s")], st.sampled_from(shapes), inner, inner)


nearly_right = st.recursive(
    st.sampled_from([*"xyij12", ""] * 3 + COMMON) | st.sampled_from(MATHS), _around, max_leaves=15
)


def examine(item):
    for node in walk(item):
        assert 0 <= node.span.start <= node.span.end <= len(node.span.source.text)
        assert node.span.line >= 1 and node.span.column >= 1
        assert not isinstance(node, Name) or node.text
    if isinstance(item, Math):
        assert all(len(statement.sides) == len(statement.relations) + 1 for statement in item.statements)
        hash(join_words(item, {"xX", "Tn"}))
        show(item)


@fuzz
@given(soup(COMMON, MATHS) | soup(COMMON, PLAIN) | nearly_right | st.text(max_size=30))
def test_formulas(text):
    examine(read_formula(text))
    try:
        examine(read_expression(text))
    except BetahatError as error:
        assert str(error).startswith("<formula>:")


@fuzz
@given(soup(COMMON, TEXT, TEXT, MATHS, PLAIN), st.sampled_from(["tex", "md", "txt", "ipynb"]))
def test_documents(text, format):
    if format == "ipynb":
        cells = [{"cell_type": "markdown", "source": part.splitlines(keepends=True)} for part in text.split("&")]
        text = json.dumps({"cells": cells}, indent=1)
    for item in read_document(text, format).items:
        examine(item)


@fuzz
@given(soup(MACROS, MACROS, COMMON), soup(MACROS, COMMON), st.sampled_from(["tex", "md"]))
def test_macros(preamble, use, format):
    for item in read_document(rf"\def\b#1{{#1#1}} {preamble} $\a {use}$", format).items:
        examine(item)
