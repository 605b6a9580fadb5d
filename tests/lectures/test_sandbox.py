from pathlib import Path

import pytest

import betahat as bh
from betahat.lectures import scope
from betahat.lectures.sandbox import Listed

CODE = "\"open('ran', 'w')\""


@pytest.mark.parametrize(
    "expression",
    [
        "m.X.subs(CODE, 1)",
        "m.sigma.subs(m.sigma, CODE)",
        "m.X['subs']",
        "m.X.func(CODE)",
        "m.X.__class__",
        "derive.function",
        "derive.__call__",
        "m.X | attr('subs')",
        "[m.X] | map(attribute='subs')",
        "'{0.__class__}'.format(m)",
        "'%s' % m",
        "m.X[CODE, 0]",
        "m.X[CODE:]",
        "m.X[(CODE,)]",
        "m.X + CODE",
        "CODE * m.sigma",
        "m.sigma ** (CODE,)",
        "m.sigma == (CODE,)",
        "m.X < (CODE,)",
        "(CODE,) in [m.sigma]",
        "[(CODE,), m.sigma] | max",
        "m.x(CODE)",
        "m.x(*[CODE])",
        "m.equation([CODE])",
        "m.value('x', CODE)",
        "m.named('a', m.X, CODE)",
        "LinearModel(covariance=CODE)",
        "Variable('A', CODE)",
        "Matrix([[CODE]])",
        "E({CODE: 1})",
        "sqrt(namespace(a=CODE))",
        "equation(CODE, 1)",
        "figure('ridge-path', penalty=CODE)",
        "expand(observation=CODE)",
        "substitute(m.sigma, values={m.sigma: CODE})",
        "substitute(m.sigma, values={m.sigma: (CODE,)})",
        "simplify(m.X, assume=[(CODE, CODE)])",
        "simplify(CODE)",
        "simplify((CODE,))",
        "simplify(m.X, assume=[[CODE]])",
        "substitute((CODE,))",
        "substitute(m.X, values={(CODE,): 1})",
        "substitute(m.X, predictors=[[CODE]])",
        "substitute(m.X, predictors={'x': [CODE]})",
        "fit.restricted([[CODE, 1]])",
        "m.value((CODE,))",
        "Symbol((CODE,))",
        "0 %><% set m = (CODE,) %><% set it = Chain(1)",
        "[nothing] | length",
        "simplify('X', notation='other.toml')",
        "fit.predict('other.csv')",
        "fit.design",
        "lipsum()",
        "self.__init__",
    ],
)
def test_nothing_is_run_as_python_or_reached_unlisted(refusal, expression):
    Path("other.csv").write_text("x\n1\n")
    Path("other.toml").write_text("format = 1\n")
    assert refusal(f"<% set it = {expression.replace('CODE', CODE)} %><< it is none or it >>").startswith(
        "t.tex.j2:1: "
    )
    assert not Path("ran").exists()


@pytest.mark.parametrize("statement", ["include", "extends", "import"])
def test_no_file_is_read(refusal, statement):
    assert "reads no other file" in refusal(f'<% {statement} "t.tex.j2" {"as t" * (statement == "import")} %>')


DOUBLED = "<% set ns = namespace(a={0}) %><% for _ in range(99) %><% set ns.a = {1} %><% endfor %>"


@pytest.mark.parametrize(
    "template",
    [
        "<% for i in range(10**9) %><% endfor %>",
        "<% for i in range(9999) %><% for j in range(9999) %><% endfor %><% endfor %>",
        "<% for i in range(9999) %>" + "text " * 999 + "<% endfor %>",
        "<% for i in range(9999) %><< derive('ols') >><% endfor %>",
        "<% macro f(n) %><% if n %><< f(n - 1) >><< f(n - 1) >><% endif %><% endmacro %><< f(99) >>",
        "<< 9 ** (9 ** 9) >>",
        "<< 2 ** (1 / 10 ** 99) >>",
        "<< m.n ** (9 ** 9) >>",
        "<< substitute((m.y_bar ** 999) ** 999) >>",
        "<< LinearModel(n=10**9).X | written_out(10**9) >>",
        "<< 1 >>" * 10_001,
        DOUBLED.format("'ab'", "ns.a ~ ns.a"),
        DOUBLED.format("[1]", "[ns.a, ns.a]"),
        DOUBLED.format("3", "ns.a * ns.a"),
        DOUBLED.format("m.hat_matrix", "(ns.a * ns.a).T"),
    ],
    ids=lambda template: template[-50:],
)
def test_a_runaway_template_meets_a_limit(refusal, template):
    assert "past the limit" in refusal(template)


@pytest.mark.parametrize(
    "template, words",
    [
        ("<% macro f() %><< f() >><% endmacro %><< f() >>", "nested too deeply"),
        ("<< " + "(" * 999 + "1" + ")" * 999 + " >>", "nested too deeply"),
        ("<< 'a' * 10**10 >>", "needs numbers"),
        ("<% for x in LinearModel(n=10**9).y %><% endfor %>", "needs a list"),
    ],
    ids=lambda value: value[:30],
)
def test_other_runaways(refusal, template, words):
    assert words in refusal(template)


@pytest.mark.parametrize(
    "template, text",
    [
        ("<% for a, b in zip(fit.terms, [1, 2]) if b is even %><< loop.index >><< a | upper >><% endfor %>", "1X"),
        ("<% set ns = namespace(a=0) %><% for y in fit.y %><% set ns.a = ns.a + y %><% endfor %><< ns.a >>", "55"),
        ("<% macro f(a, b=2) %>[<< a >> << b >> << caller() >>]<% endmacro %><% call f(1) %>c<% endcall %>", "[1 2 c]"),
        ("<% set s %>n=<< fit.n >><% endset %><< s >>, << s >>", "n=5, n=5"),
        ("<% for k, v in {'a': 1}.items() %><< k ~ v >><% endfor %> << missing | default(3) >>", "a1 3"),
        ("<< 'yes' if 0 < fit.p_values[1] < 0.05 and 'x' in fit.terms >><< 'no' if false >>", "yes"),
        ("<< fit.coefficients | map('number', 2) | join(' and ') >>; << fit.terms[1:] | length >>", "0.20 and 3.6; 1"),
        (
            "<% with m = LinearModel(k=3) %><< simplify(m.hat_matrix.trace()) >><% endwith %> << simplify('tr(H)') >>",
            "4 2",
        ),
        ("<< fit.predict({'x': [10]})[0].value >> << fit.anova[1].df >>", "36.2 3"),
    ],
)
def test_what_is_listed_works(render, template, text):
    assert render(template).text == text


def test_every_listed_attribute_exists():
    m = bh.LinearModel(formula="y ~ x")
    fit = bh.fit({"x": [1, 2, 3], "y": [1, 3, 4]}, "y ~ x")
    ols, (new,) = bh.derive("ols"), fit.predict({"x": [4]})
    values = [m, m.fit, m.beta_hat, m.equation(), fit, fit.anova[0], fit.observations([0])[0], new, new.confidence]
    two_stage = bh.fit({"x": [1, 2, 3], "z": [1, 3, 2], "y": [1, 3, 4]}, "y ~ x", instruments="z")
    values += [two_stage, two_stage.first_stages["x"], fit.compare("y ~ 1")]
    for value in [*values, ols, ols.steps[0], bh.explain(bh.E(m.y), m)]:
        assert scope.attributes(type(value))
        for read in scope.attributes(type(value)).values():
            if isinstance(found := read(value), Listed):
                assert set(found.texts.split()) <= set(found.signature.parameters)
            else:
                assert not callable(found) or hasattr(found, "free_symbols")
