"""Statements. In the expected text `;` and a connective divide them, words are quoted, and «» holds a remark."""

import pytest

from betahat.reader import read_formula
from betahat.reader.printing import show

LAYOUTS = {
    r"a &= b \\ &= c \\[2ex] &\le d.": "a = b = c ≤ d",
    r"a &=& b \\ c &=& d": "a = b ;row c = d",
    r"a =& b \nonumber \\ =& c": "a = b = c",
    r"a = b = \\ = c + \\ + d": "a = b = c + d",
    r"a &= b & c &= d \\ &= e & &= f": "a = b = e ;, c = d = f",
    r"a &= b \qquad M = 0 \\ &= c": "a = b = c ;, M = 0",
    r"a = b \Rightarrow c &= d \\ &= e": "a = b ;implies c = d = e",
    r"& E(a) \\ &= b \\ & E(c) \\ &= d": "E (a) = b ;row E (c) = d",
    r"x &= y \\ a + b \\ &= c": "x = y ;row a + b = c",
    # A row that carries a line on, beside one that only looks like it.
    r"a &= b \\ &\quad - c": "a = b - c",
    r"a &= b \\ -c &= d": "a = b ;row - c = d",
    r"& -a = b \\ & -c = d": "- a = b ;row - c = d",
    r"x &= \left( a \right. \\ &\quad \left. + c \right) \\ &= d": "x = (a + c) = d",
    r"x &= (a + b) \\ &\quad (c + d)": "x = (a + b) (c + d)",
    r"\begin{multline*} a = b \\ - c = d \end{multline*}": "a = b - c = d",
    # Several statements on a line.
    r"a = b, \quad c = d \text{ and } e = f \iff g = h": 'a = b ;, c = d ;and "and" e = f ;iff g = h',
    r"a = b \rightarrow c = d": "a = b ;implies c = d",
    r"b \xrightarrow{p} \beta": "b →[p] beta",
    r"x_1, x_2 \overset{iid}{\sim} N(0, 1)": "x_1, x_2 ~[iid] N (0, 1)",
    r"y = Xb, X \text{ fixed}": "y = X b ;, X «aside: fixed»",
    r"H_0: b = 0 \quad \text{vs} \quad H_1: b \neq 0": 'H_0: b = 0 ;, "vs" H_1: b ≠ 0',
    r"\text{Model: } y = Xb, \text{ where } b \in B": '"Model:" y = X b ;, "where" b ∈ B',
    r"(ii) \quad a \triangleq b \overset{\mathrm{def}}{=} c := d": '"(ii)" a := b := c := d',
    r"\left\{\begin{aligned} a &= b \\ c &= d \end{aligned}\right.": "a = b ;row c = d",
    r"\begin{cases} a = b \\ c = d \end{cases}": "a = b ;row c = d",
    r"f = \begin{cases} 1 & \text{if } i = j \\ 0 & \text{otherwise} \end{cases}": (
        "f = matrixcases<1, i = j; 0, otherwise>"
    ),
    # Remarks.
    r"a &= b && \text{since $M = 0$} \\ &= c": 'a = b = c «aside: since "since" M = 0»',
    r"a &= b \qquad (M = 0) \\ &= c \quad (1) \\ &= d && \text{symmetry}": (
        "a = b = c = d «aside: M = 0» «aside: 1» «aside: symmetry»"
    ),
    r"a &= b & \tiny(X \text{ is fixed)} \\ &= c (\#eq:name)": "a = b = c «aside: is fixed) X»",
    r"a &= b \\ &\qquad \mbox{\color{red}\parbox[t]{12em}{Expand it.}} \\ &= c": "a = b = c «aside: Expand it.»",
    r"a &= b \\ \intertext{and as $M = 0$} &= c": 'a = b = c ;and "and as" M = 0',
    r"a &= b \\ \intertext{Setting this to zero,} c &= d": 'a = b ;row "Setting this to zero," c = d',
    r"a = \underbrace{X'e}_{=0} + \cancelto{1}{c}": "a = X^' e + c «brace X^' e: = 0» «brace c: 1»",
    r"y_i = x_i, \quad i = 1, \dots, n": "y_i = x_i «condition: i = 1, …, n»",
    r"c_{ij} = 0 \ \forall i \ne j, \quad V = 1": 'c_{i j} = 0 «condition: for all "for all" i ≠ j» ;, V = 1',
    r"\text{Residual SS} = \frac1n\text{Total SS} = 5 \text{ dollars}": (
        "Residual SS = {1/n} Total SS = 5 «aside: dollars»"
    ),
    r"a = b \ \ \ \ c = d ~~~ (1)": "a = b ;, c = d «aside: 1»",
    r"a = b \text{ by (1)} = 3\,\mathrm{cm} = c": "a = b = 3 = c «aside: by (1)» «aside: cm»",
    r"a &= b \quad \Big| -2 \\ c &= d": "a = b «aside: | -2» ;row c = d",
    r"a \mathrel{\mathop:}= b \perp\!\!\!\perp c \text{ if and only if } d = e": "a := b ⊥[independent] c ;iff d = e",
    r"a &= b \\ \intertext{Expanding} &= c \\ &\text{Cancelling} \\ &= d": (
        "a = b = c = d «aside: Expanding» «aside: Cancelling»"
    ),
    r"a &= b \\ &\qquad \mbox{Set $x = y$.} \\ &= c": 'a = b = c «aside: Set "Set" x = y»',
    r"a &= b && \mbox{By \hyperlink{a}{A1}}": "a = b «aside: By A1»",
    r"a &= b && \mbox{As $c = d$. {[}\hyperlink{a}{A5}, $e = f${]}}": 'a = b «aside: As "As" c = d, A5, e = f»',
    r"\eqref{a} = b": "(a) = b",
    # Only the side at fault is lost.
    r"a &= (b \\ &= c \\ &= \frac{d}{e \\ &= f": "a = <this ( is never closed> = c = <this { is never closed> = f",
}


@pytest.mark.parametrize("text", LAYOUTS)
def test_statements(text):
    assert show(read_formula(text)) == LAYOUTS[text]


@pytest.mark.parametrize(
    ("text", "continues", "unfinished"), [("= a", True, False), ("a =", False, True), ("a", False, False)]
)
def test_a_chain_may_go_on_in_another_formula(text, continues, unfinished):
    (statement,) = read_formula(text).statements
    assert (statement.continues, statement.unfinished) == (continues, unfinished)


def test_a_relation_sign_has_its_own_line_and_column():
    (statement,) = read_formula("a\n  &= b \\\\\n  &= c").statements
    assert [(sign.span.line, sign.span.column) for sign in statement.relations] == [(2, 4), (3, 4)]
