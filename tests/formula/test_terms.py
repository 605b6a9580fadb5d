import re
import subprocess
import sys
from fractions import Fraction

import pytest

from betahat.errors import BetahatError
from betahat.formula import Operation, Variable, read_formula
from betahat.formula.syntax import Call, label, parse


def bracketed(node):
    return f"[{node.name} {' '.join(map(bracketed, node.operands))}]" if isinstance(node, Call) else label(node)


@pytest.mark.parametrize(
    "text, tree",
    [
        ("a - b - c", "[- [- a b] c]"),
        ("a ^ b ** c", "[** a [** b c]]"),
        ("-a^2", "[- [** a 2]]"),
        ("a^-b * c", "[* [** a [- b]] c]"),
        ("-a:b", "[: [- a] b]"),
        ("a * b %in% c:d", "[* a [%in% b [: c d]]]"),
        ("!a > 1 & b | c", "[| [& [! [> a 1]] b] c]"),
        ("y ~ a | b & c", "[~ y [| a [& b c]]]"),
    ],
)
def test_precedence_is_that_of_r(text, tree):
    assert bracketed(parse(text)) == tree


def test_terms_need_no_table():
    x, z, d = map(Variable, "xzd")
    terms = read_formula("y ~ x + I(x**2) + x:d + log(z)").terms
    expected = [[], [x], [Operation("**", (x, Fraction(2)))], [Operation("log", (z,))], [x, d]]
    assert [[factor.expression for factor in term] for term in terms] == expected


def test_nor_any_library():
    code = "import sys, betahat.formula; sys.exit(bool({'flint', 'sympy', 'numpy', 'betahat.data'} & set(sys.modules)))"
    subprocess.run([sys.executable, "-c", code], check=True)


def test_a_long_sum_is_not_too_deep():
    assert len(read_formula("y ~ " + "+".join(f"x{place}" for place in range(1500))).terms) == 1501


@pytest.mark.parametrize(
    "marked, message",
    [
        ("y ~ x + ▸) z", "cannot read ') z'"),
        ("y ~ log(x▸", "expected an operator, a comma or ')'"),
        ("y ~ 2▸x", "expected an operator"),
        ("y ~ d▸$x", "cannot hold '$'"),
        ("y ~ I(1 < x ▸< 3)", "cannot be chained"),
        ("y ~ x + ▸2", "is not a term"),
        ("y ~ 1▸/x", "as in I(1/x)"),
        ("y ~ -x▸:z", "a term on each side"),
        ("y ~ log(x)▸^2", "write I(log(x)^2)"),
        ("y ~ (x + z)^▸w", "a whole number"),
        ("y ~ x + (1 ▸| g)", "no random effects"),
        ("y ~ x:▸offset(z)", "can only be added"),
        ("y ~ x - ▸offset(z)", "can only be added"),
        ("y ~ ▸log(x, 2, 3)", "it takes log(x, base=)"),
        ("y ~ ▸poly(x, 2, TRUE)", "it takes poly("),
        ("y ~ scale(x, center=▸3)", "TRUE or FALSE"),
        ("y ~ ▸C(g, Sum)", "write C(column)"),
        ("y ~ ifelse(x > 1, 'a', ▸0)", "not both"),
        ("y ~ I(x %in% ▸z)", "a list of values"),
        ("y ~ log(▸'x')", "is text"),
        ("y ~ I(x * ▸1e9999)", "past the limit"),
        ("y ~ " + "(" * 50 + "▸(x" + ")" * 51, "limit of 50"),
        ("y ~ ▸.", "there is none"),
        ("y ~ " + "scale(" * 30 + "▸" + "scale(" * 9 + "x" + ")" * 39, "more than the limit"),
    ],
    ids=lambda text: text[:30],
)
def test_an_error_points_at_its_place(marked, message):
    with pytest.raises(
        BetahatError, match=f"^character {marked.index('▸') + 1} of the formula: .*{re.escape(message)}"
    ):
        read_formula(marked.replace("▸", ""))
