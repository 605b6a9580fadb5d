import re

import pytest
import sympy as sp

import betahat as bh
from betahat import model as e
from betahat.model.views import Sized, WrittenOut
from betahat.typeset.printing.metrics import measure
from betahat.typeset.printing.wrapping import wrap

m, three = bh.LinearModel(), bh.LinearModel(k=3)
NAMES = [f"household income {number}" for number in range(12)]


@pytest.mark.parametrize(
    ("tex", "room", "lines"),
    [
        ("a + b", 10, ["a + b"]),
        ("a b c + d e f", 4, ["a b c", r"\quad + d e f"]),
        ("(a + b) + (c + d)", 6.5, ["(a + b)", r"\quad + (c + d)"]),
        ("(a + b) (c + d)", 5.6, ["(a + b)", r"\quad \times (c + d)"]),
        ("= a + b = c + d", 5, ["= a + b", "= c + d"]),
        (r"\frac{a + b + c}{d}", 1, [r"\frac{a + b + c}{d}"]),
        (r"\sum_{i} x", 1, [r"\sum_{i} x"]),
        (r"\text{a + b}", 1, [r"\text{a + b}"]),
    ],
)
def test_breaks(tex, room, lines):
    assert wrap(tex, room) == lines


def test_long_names_wrap_sooner_than_short_ones():
    short, long = (bh.latex(bh.LinearModel(names=names).equation()) for names in (list("abcd"), NAMES[:4]))
    assert "aligned" not in short and "aligned" in long


def test_wrapping_loses_nothing():
    equation = bh.LinearModel(names=NAMES).equation()
    wrapped = re.sub(r"\\(begin|end){aligned}|\\quad|\\\\|[&\s]", "", bh.latex(equation))
    assert wrapped == bh.latex(equation, width=None).replace(" ", "")


def test_widths_are_those_of_tex(compile_tex):
    values = [
        m.beta_hat.definition,
        bh.Var(m.beta_hat, m.X) + bh.E(m.epsilon.T * m.residual_maker * m.epsilon) * (m.X.T * m.X).inv(),
        m.s_xy().definition / m.s_xx().definition + m.sum(m.x(m.i)) ** 2,
        m.equation(),
        three.equation(12),
        bh.LinearModel(names=["WWW mmm", "illicit"]).equation(),
        WrittenOut(m.X.T * m.X),
        Sized(WrittenOut(m.X)) * Sized(m.beta),
        e.sqrt(m.ss_residual / (m.n - m.p)) + e.Norm(m.y) ** 2,
        sp.Matrix([[sp.Rational(-142455, 859), 1.25], [3, 4]]),
    ]
    formulas = [bh.latex(value, name, width=None) for value in values for name in ("default", "esl")]
    source = "".join(rf"\setbox0\hbox{{$\displaystyle {tex}$}}\typeout{{WIDTH \the\wd0}}" for tex in formulas)
    log = compile_tex(source + "x").with_suffix(".log").read_text(encoding="latin-1")
    actual = [float(points) / 10 for points in re.findall(r"WIDTH ([\d.]+)pt", log)]
    ratios = [round(measure(tex).width / true, 2) for tex, true in zip(formulas, actual, strict=True)]
    assert 0.99 <= min(ratios) <= max(ratios) <= 1.2, ratios
