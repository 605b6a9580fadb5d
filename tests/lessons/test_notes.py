import re

import pytest

import betahat as bh
from betahat.lessons import Chain, lesson
from betahat.notation import PRESETS

TABLE = {
    "y": [3.5, 1, 4, 1, 5, 9, 2, 6, 5, 3, 5, 8],
    "a": [2, 7, 1, 8, 2, 8, 1, 8, 2, 8, 4, 5],
    "b": [1, 4, 1, 4, 2, 1, 3, 5, 6, 2, 3, 7],
    "50% & up": [1, -7, 3, 2, 0, 5, 0, 8, 0, 7, 5, 6],
    "kind": list("pqrpqrpqrpqr"),
}


@pytest.mark.parametrize(
    ("formula", "closed_form"),
    [
        ("y ~ 1", r"\hat{\beta}_{0} = \bar{y}"),
        ("y ~ 0 + a", r"\frac{\sum_{i=1}^{n} x_{i} y_{i}}{\sum_{i=1}^{n} x_{i}^{2}}"),
        ("y ~ a + b", "These are the estimates that the matrices gave"),
        ("y ~ a + b + `50% & up`", "These are the estimates that the matrices gave"),
        ("y ~ 0 + a + log(b)", "Cramer"),
        ("log(y) ~ a * kind + I(b^2)", r"\sum_{i=1}^{n} x_{i6} y_{i}"),
    ],
)
def test_any_formula_gets_its_closed_form_and_its_numbers(formula, closed_form, compile_tex):
    tex = bh.render(bh.notes(data=TABLE, formula=formula), "article")
    assert closed_form in tex
    assert "The fitted equation" in tex
    assert compile_tex(tex).exists()


@pytest.mark.parametrize(("table", "formula"), [({"y": [1, 3], "x": [0, 2]}, "y ~ x"), ({"y": [4]}, "y ~ 1")])
def test_a_table_with_no_row_to_spare(table, formula):
    assert "The fitted equation" in bh.render(bh.notes(data=bh.fit(table, formula)), "markdown")


def test_topics_with_data_carry_the_numbers_further():
    plain, more = (bh.render(bh.notes(topics, data=TABLE, formula="y ~ a")) for topics in ([], ["unbiasedness"]))
    for heading in ("The estimator is unbiased", "Analysis of variance"):
        assert heading in more
        assert heading not in plain


@pytest.mark.parametrize("weights", [None, "b"])
@pytest.mark.parametrize(
    ("topics", "robust", "classical"),
    [(["sandwich"], True, False), (["variance"], False, True), (["sandwich", "t-test"], True, True)],
)
def test_the_standard_errors_are_those_that_were_derived(topics, robust, classical, weights):
    fit = bh.fit(TABLE, "y ~ a", weights)
    text = bh.render(bh.notes(topics, data=fit), "markdown")
    for errors, expected in ((fit.robust("HC0").standard_errors, robust), (fit.standard_errors, classical)):
        assert (f"{errors[1]:.5}" in text) == expected


@pytest.mark.parametrize(("weights", "kind"), [(None, "ordinary"), ("b", "weighted")])
def test_the_numbers_name_their_estimator(weights, kind):
    text = bh.render(bh.notes("ridge", data=bh.fit(TABLE, "y ~ a", weights)), "markdown")
    assert f"The numbers are those of {kind} least squares" in text


@pytest.mark.parametrize("intercept", [True, False])
@pytest.mark.parametrize("notation", PRESETS)
def test_the_t_statistic_is_about_coefficient_j_in_every_book(notation, intercept):
    tex = bh.latex(bh.derive("t-test", bh.LinearModel(intercept=intercept)), notation)
    place = "j+1,j+1" if intercept and notation not in ("greene", "hansen") else "j,?j"
    assert re.search(rf"\]_\{{{place.replace('+', '[+]')}\}}", tex)
    assert re.search(r"_\{j\} - (\\beta|w)_\{j\}", tex)


@pytest.mark.parametrize(
    ("formula", "left"),
    [
        ("log(y) ~ log(a)", r"\widehat{\log(y)}"),
        ("sqrt(y) ~ a", r"\widehat{\sqrt{y}}"),
        ("I(y^2) ~ a", r"\widehat{y^{2}}"),
        ("y ~ log(a)", r"\hat{y}"),
        ("`50% & up` ~ a", r"\widehat{\text{50"),
    ],
)
def test_a_transformed_response_is_printed_as_a_term_is(formula, left):
    assert bh.latex(bh.fit(TABLE, formula).equation()).startswith(left)


@pytest.mark.parametrize(
    ("topic", "said", "overstated"),
    [
        ("leverage", "has a small variance", "whatever its error"),
        ("likelihood", "Jointly normal errors", "Normal errors that"),
        ("error-variance", "may be correlated", "are correlated"),
        ("prediction-variance", "can shrink", "data shrink"),
    ],
)
def test_the_prose_says_no_more_than_was_shown(topic, said, overstated):
    text = str(bh.derive(topic))
    assert said in text
    assert overstated not in text


def test_chosen_topics_come_in_the_order_given_and_every_link_has_its_target():
    page = bh.render(bh.notes(["variance", "ols", "unbiasedness"]), "html")
    titles = ["The variance of the estimator", "Least squares by calculus", "The estimator is unbiased"]
    assert sorted(titles, key=page.index) == titles
    links = set(re.findall('href="#([^"]+)"', page))
    assert {"sec-topic-unbiasedness", "item-assumption-full-rank"} <= links <= set(re.findall('id="([^"]+)"', page))


def test_a_step_points_at_the_covariance_that_it_used():
    @lesson("mine", needs={"errors": "general"})
    def mine(m):
        yield Chain(bh.Var(m.epsilon), m).work_out()

    text = bh.render(bh.notes([mine, "variance"]), "markdown")
    rows = {
        "Omega" in line: re.search(r"A\d", line)[0]
        for line in text.splitlines()
        if line.startswith("| <a") and "Var" in line
    }
    general, spherical = text.split(" mine")[-1].split("The variance of the estimator")
    assert rows[True] in general and rows[True] not in spherical
    assert rows[False] in spherical and rows[False] not in general


def test_an_unproved_step_stops_the_notes():
    @lesson("slip")
    def slip(m):
        yield Chain(m.hat_matrix * m.y, m).becomes(m.y, "It changes nothing.")

    with pytest.raises(bh.BetahatError, match="not proved"):
        bh.notes(slip)


def test_a_weighted_fit_gets_the_weighted_derivation():
    text = bh.render(bh.notes(data=bh.fit(TABLE, "y ~ a", weights="b")), "markdown")
    assert "Weighted least squares" in text
    assert "from the matrix formula" not in text


def test_a_large_model_is_written_out_at_its_size_and_derived_at_any():
    m = bh.LinearModel(n=100_000, k=20)
    assert "y_{100000}" in bh.latex(bh.derive("model", m))
    assert "n - k - 1" in bh.latex(bh.derive("likelihood", m))
    assert "n - k - 1" not in bh.latex(bh.derive("likelihood", bh.LinearModel(n=10, k=2)))


@pytest.fixture(scope="module")
def course():
    return bh.notes()


def test_the_course_has_every_topic_after_those_that_it_builds_on(course):
    order = [section.label.removeprefix("topic-") for section in course.body[1:]]
    assert sorted(order) == sorted(topic.name for topic in bh.topics())
    assert all(order.index(name) < order.index(topic.name) for topic in bh.topics() for name in topic.after)
    assert "“" not in bh.render(course, "markdown"), "a topic is referred to by its title, so it is not in the course"


@pytest.mark.parametrize(("format", "notation"), [*(("article", name) for name in PRESETS), ("slides", "kutner")])
def test_the_course_compiles_with_nothing_overfull(course, format, notation, compile_tex):
    assert compile_tex(bh.render(course, format, notation), passes=1 + (notation == "default")).exists()


def test_several_processes_write_the_same_course(course):
    assert bh.render(bh.notes(jobs=2), "article") == bh.render(course, "article")


def test_the_page_has_no_formula_left_as_code(course):
    assert 'class="latex"' not in bh.render(course, "html")


@pytest.mark.parametrize("options", [{"k": 1}, {"intercept": False}], ids=str)
def test_the_course_follows_the_model(options, compile_tex):
    tex = bh.render(bh.notes(bh.LinearModel(**options), brief=True), "article")
    assert ("Centring" in tex, "Cramer" in tex) == ("k" in options, "k" not in options)
    assert compile_tex(tex).exists()
