import pytest

ESTIMATOR = r"(\mathbf{X}' \mathbf{X})^{-1} \mathbf{X}' \mathbf{y}"
ODD = "a_b%&$#{x}*"


@pytest.mark.parametrize(
    "expression, text",
    [
        ("m.beta_hat.definition", ESTIMATOR),
        ("fit.coefficients[1] | number(3)", "3.60"),
        ("fit.coefficients[1]", "3.6"),
        ("(-fit.coefficients[1]) | number(1)", "-4"),
        ("9.996 | number(3)", "10.0"),
        ("0.125 | number(2)", "0.13"),
        ("1234 | number(2)", "1200"),
        ("12000000 | number(3)", r"1.20 \times 10^{7}"),
        ("0.00000012 | number(3)", r"1.20 \times 10^{-7}"),
        ("2.675 | round(2)", "2.68"),
        ("3 | round(2)", "3.00"),
        ("(2 ** 0.5) | number(25)", "1.414213562373095048801689"),
        ("sqrt(2) | number(3)", "1.41"),
        ("(fit.coefficients[1] / fit.standard_errors[1]) | number(4)", "31.18"),
        ("none | number(3)", r"\text{undefined}"),
        ("none", r"\text{undefined}"),
        ("fit.confidence_intervals()[1] | number(3)", "3.23, 3.97"),
        ("Matrix([[m.sigma, 1]])", r"\begin{bmatrix} \sigma & 1 \end{bmatrix}"),
        ("1 / 3", r"\frac{1}{3}"),
        ("fit.xtx", r"\begin{bmatrix} 5 & 15 \\ 15 & 55 \end{bmatrix}"),
        ("[1 / 3, 2] | number(2)", r"\begin{bmatrix} 0.33 \\ 2 \end{bmatrix}"),
        ("substitute(m.s_xx())", "10"),
        ("substitute(m.estimate(1)) | number(3)", "3.60"),
        ("substitute(m.y_bar, response=[1, 2, 3, 4, 5])", "3"),
        (r'simplify("Var(\hat\beta)")', r"\sigma^{2} (\mathbf{X}' \mathbf{X})^{-1}"),
        ("simplify(E(m.beta_hat), m)", r"\boldsymbol{\beta}"),
        ("equation(m.r_squared, fit.r_squared | number(3))", r"R^{2} \approx 0.997"),
        ("equation(m.estimate(1), fit.coefficients[1] | number(3))", r"\hat{\beta}_{1} = 3.60"),
        ("fit.equation()", r"\hat{y} = 0.2 + 3.6 x"),
        ("m.X | size", r"5 \times 2"),
    ],
)
def test_a_value_in_a_formula(render, expression, text):
    assert render(f"$<< {expression} >>$").text == f"${text}$"


@pytest.mark.parametrize(
    "kind, template, text",
    [
        ("tex", "a @ b", r"a \ensuremath{\sigma} b"),
        ("tex", r"$a$ \$ @ $$ @ $$ @", r"$a$ \$ \ensuremath{\sigma} $$ \sigma $$ \ensuremath{\sigma}"),
        ("tex", r"$a$$@$ \(@\) \[@\]", r"$a$$\sigma$ \(\sigma\) \[\sigma\]"),
        ("tex", r"a \\[2ex] @", r"a \\[2ex] \ensuremath{\sigma}"),
        ("tex", "% $5\n@", "% $5\n\\ensuremath{\\sigma}"),
        ("tex", r"\url{a%20b} @", r"\url{a%20b} \ensuremath{\sigma}"),
        ("tex", "\\[ a \\ee\n\n@", "\\[ a \\ee\n\n\\ensuremath{\\sigma}"),
        ("tex", r"\verb|$| @", r"\verb|$| \ensuremath{\sigma}"),
        ("tex", r"\def\be{\begin{equation}} @", r"\def\be{\begin{equation}} \ensuremath{\sigma}"),
        ("tex", r"\begin{align*}@\text{@}\end{align*}", r"\begin{align*}\sigma\text{\ensuremath{\sigma}}\end{align*}"),
        ("tex", r"$@x \mu<< m.i >> x^<< 12 >>$", r"$\sigma x \mu i x^{12}$"),
        ("tex", "$<< -3 >>^2 << m.sigma + 1 >>^2 @^2$", r"$(-3)^2 (\sigma + 1)^2 \sigma^2$"),
        ("tex", "<< 3.6 | number(3) >> << -3.6 | number(3) >>", r"3.60 \ensuremath{-3.60}"),
        ("tex", "% betahat: assume @ > 0\n% << derive('ols') >>", "% betahat: assume \\sigma > 0\n% "),
        ("md", "@, $@$, $ @ $ and $$\n@\n$$", "$\\sigma$, $\\sigma$, $ \\sigma $ and $$\n\\sigma\n$$"),
        ("md", "From $5 to @ or $6.", r"From $5 to $\sigma$ or $6."),
        ("md", "```{r}\nd$x * << -1 / 4 >>\n```\n@ `$`", "```{r}\nd$x * -0.25\n```\n$\\sigma$ `$`"),
        ("md", "`lm(<< fit.formula >>)` << fit.formula >>", r"`lm(y ~ x)` y \~ x"),
        ("qmd", '---\ntitle: "<< \'a"b: c_d\' >>"\n---\n', '---\ntitle: "a&#34;b&#58; c_d"\n---\n'),
    ],
)
def test_a_value_fits_its_place(render, kind, template, text):
    assert render(template.replace("@", "<< m.sigma >>"), kind).text == text


@pytest.mark.parametrize(
    "template, words",
    [
        ("$<< derive('ols') >>$", "outside the formula"),
        ("<< m.y == m.fitted >>", "equation(left, right)"),
        ("<< m.x_bar >>", "call it"),
        ("<< 100 * fit.r_squared | number(3) >>", "rounds before"),
        ("<< fit.response | number(3) >>", "cannot be text"),
        ("<< 1 | number(0) >>", "from 1 to 30"),
    ],
)
def test_what_cannot_be_printed(refusal, template, words):
    assert words in refusal(template)


def test_a_name_stays_text(render, compile_tex):
    options = {"data": {"x": [1, 2, 4], ODD: [1, 3, 4]}, "formula": f"`{ODD}` ~ x"}
    template = r"<< fit.response >> $<< fit.response >> \text{<< fit.response >>}$ << m.equation() >> << fit >>"
    compile_tex(render(template + "<< table('data') >> << figure('fitted-line') >>", **options).text)
    assert render("<< fit.response >>", "md", **options).text == r"a\_b%\&\$\#\{x\}\*"


def test_the_notation_and_the_data_are_followed(render):
    template = "$<< m.ss_residual >> = << fit.ss_residual >>$"
    assert render(template).text == r"$\mathrm{RSS} = 0.4$"
    assert render(template, notation="kutner", formula="y ~ 1").text == r"$\mathrm{SSE} = 130$"
