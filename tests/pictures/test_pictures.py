"""What the pictures show is what the fit gives. How they are laid out is tested in tests/typeset/test_drawing.py."""

import subprocess
import sys
from fractions import Fraction
from math import dist

import numpy as np
import pytest
from drawn import HARD, PICTURES, TABLE, table

import betahat as bh
from betahat import pictures
from betahat.typeset.picture import Area, Dots, Line


def marks(figure, kind, style=None, panel=0):
    found = (mark for mark in figure.draw.panels[panel].marks if isinstance(mark, kind))
    return [mark for mark in found if style is None or mark.style == style]


def floats(points):
    return np.array(points, dtype=float)


FITS = [("y ~ x", None), ("y ~ x - 1", None), ("y ~ x", "w"), ("y ~ x + z + g", None), ("log(y) ~ poly(x, 2)", "1/x")]


@pytest.mark.parametrize(("formula", "weights"), FITS)
def test_the_triangle_is_right_and_to_scale(formula, weights):
    fit = bh.fit(TABLE, formula, weights)
    y, fitted, e = (floats(side.points) for side in marks(pictures.projection(fit), Line, "arrow"))
    assert (y[0] == fitted[0]).all() and (fitted[1] == e[0]).all() and (e[1] == y[1]).all()
    assert (fitted[1] - fitted[0]) @ (e[1] - e[0]) == 0
    squares = [dist(*side) ** 2 * float(fit.ss_total) for side in (y, fitted, e)]
    assert squares == pytest.approx(floats([fit.ss_total, fit.ss_regression, fit.ss_residual]))


def test_the_illustration_puts_the_fitted_vector_in_the_span_of_its_columns():
    from betahat.pictures.samples import three_rows

    m = bh.LinearModel()
    _, fitted, _, *columns = (side.points[1] for side in marks(pictures.projection(m).figure, Line, "arrow"))
    assert floats(bh.fit(*three_rows(m)).coefficients) @ floats(columns) == pytest.approx(fitted)


@pytest.mark.parametrize(("formula", "weights"), FITS)
def test_the_segments_square_to_the_sums_of_squares(formula, weights):
    fit = bh.fit(TABLE, formula, weights)
    figure, w = pictures.sum_of_squares(fit), floats([row.weight for row in fit.observations(range(fit.n))])
    for panel, total in enumerate([fit.ss_total, fit.ss_regression, fit.ss_residual]):
        ends = floats([line.points for line in marks(figure, Line, "thin", panel)])
        assert w @ (ends[:, 1, 1] - ends[:, 0, 1]) ** 2 == pytest.approx(float(total))


def test_the_residuals_run_from_the_line_to_the_data():
    fit = bh.fit(TABLE, "y ~ x")
    figure, (a, b) = pictures.fitted_line(fit), fit.coefficients
    assert all(y == a + b * x for x, y in marks(figure, Line, "solid")[0].points)
    assert [(low[1], high[1]) for low, high in (line.points for line in marks(figure, Line, "thin"))] == [
        *zip(fit.fitted, fit.y, strict=True)
    ]


def test_weighted_residuals_are_scaled():
    fit = bh.fit(TABLE, "y ~ x", "w")
    sizes = floats(marks(pictures.residuals(fit), Dots)[0].points)[:, 1]
    assert sizes == pytest.approx(floats(fit.residuals) * np.sqrt(TABLE["w"]))


@pytest.mark.parametrize(
    ("formula", "weights", "level", "predicts"),
    [("y ~ x", None, 0.95, True), ("y ~ x + I(x^2)", "1/x", 0.8, True), ("y ~ x - 1", "w", 0.99, False)],
)
def test_the_bands_are_the_intervals_of_the_fit(formula, weights, level, predicts):
    fit = bh.fit(TABLE, formula, weights)
    figure = pictures.bands(fit, level)
    outline = marks(figure, Area)[0].points
    lower, upper = outline[: len(outline) // 2], outline[len(outline) // 2 :][::-1]
    new = fit.predict({"x": [x for x, _ in lower]}, level)
    assert [(a[1], b[1]) for a, b in zip(lower, upper, strict=True)] == [at.confidence for at in new]
    dashed = [[y for _, y in line.points] for line in marks(figure, Line, "dashed")]
    assert [*zip(*dashed, strict=True)] == [at.prediction for at in new] * predicts
    assert f"{100 * level:g}%" in figure.caption


def test_a_bad_level_is_not_passed_over():
    with pytest.raises(bh.BetahatError, match="between 0 and 1"):
        pictures.suitable(bh.fit(TABLE, "y ~ x"), lambda fit: pictures.bands(fit, 95))


@pytest.mark.parametrize("weights", [None, "w"])
def test_the_second_line_is_the_fit_without_the_far_point(weights):
    fit = bh.fit(TABLE, "y ~ x", weights)
    far = fit.leverages.index(max(fit.leverages))
    a, b = bh.fit({name: own[:far] + own[far + 1 :] for name, own in TABLE.items()}, "y ~ x", weights).coefficients
    assert all(y == a + b * x for x, y in marks(pictures.leverage(fit), Line, "own")[0].points)


def test_leverages_are_drawn_by_row_for_several_predictors():
    fit = bh.fit(TABLE, "y ~ x + z")
    assert tuple(h for _, h in marks(pictures.leverage(fit), Dots)[0].points) == fit.leverages


@pytest.mark.parametrize(
    ("formula", "slopes", "parallel"),
    [("y ~ x + g", 1, True), ("y ~ x + d + z", 1, True), ("y ~ x * g", 3, False), ("y ~ d * x", 2, False)],
)
def test_lines_are_called_parallel_only_if_they_are(formula, slopes, parallel):
    figure = pictures.dummies(bh.fit(TABLE, formula))
    ends = [(*line.points[0], *line.points[-1]) for line in marks(figure, Line)]
    assert len({(v - y) / (u - x) for x, y, u, v in ends}) == slopes
    assert ("are parallel" in figure.caption) == parallel


def test_the_gap_is_the_coefficient_of_the_dummy():
    fit = bh.fit(TABLE, "y ~ x + d")
    ((_, low), (_, high)) = marks(pictures.dummies(fit, gap="gap"), Line, "span")[0].points
    assert high - low == fit.coefficients[2]


def test_the_bars_are_the_group_means():
    bars = [bar.points[0][1] for bar in marks(pictures.group_means(bh.fit(TABLE, "y ~ g")), Line)]
    y, g = np.array(TABLE["y"]), np.array(TABLE["g"])
    assert floats(bars) == pytest.approx([y[g == level].mean() for level in "abc"])


def test_the_ridge_path_solves_the_penalised_equations():
    Z = floats([TABLE[name] for name in ("x", "z", "w", "y")]).T
    Z = (Z - Z.mean(0)) / Z.std(0)
    X, y = Z[:, :-1], Z[:, -1]
    paths = floats([line.points for line in marks(pictures.ridge_path(bh.fit(TABLE, "y ~ x + z + w")), Line, "own")])
    for power, slopes in zip(paths[0, :, 0], paths[:, :, 1].T, strict=True):
        assert slopes == pytest.approx(np.linalg.solve(X.T @ X + 10**power * np.eye(3), X.T @ y))
    assert paths[:, 0, 1] == pytest.approx(np.linalg.lstsq(X, y)[0], abs=0.02) and abs(paths[:, -1, 1]).max() < 0.05


@pytest.mark.parametrize(
    ("picture", "refused", "cause", "drawn"),
    [
        (pictures.projection, "perfect", "too thin", "line"),
        (pictures.residuals, "perfect", "perfect", "huge"),
        (pictures.bands, "perfect", "no width", "tiny"),
        (pictures.bands, "many levels", "numeric predictor", "several"),
        (pictures.bands, "pole", "runs far", "curve"),
        (pictures.sum_of_squares, "constant", "does not vary", "perfect"),
        (pictures.group_means, "too many levels", "25 levels", "many levels"),
        (pictures.group_means, "line", "one factor", "dummy"),
        (pictures.dummies, "several", "need a factor", "two factors"),
        (pictures.interactions, "several", "no interaction", "two numbers"),
        (pictures.leverage, "mean", "same leverage", "perfect"),
        (pictures.ridge_path, "mean", "1 to 30", "too many levels"),
    ],
)
def test_a_picture_that_would_mislead_is_refused(picture, refused, cause, drawn):
    with pytest.raises(pictures.NoPicture, match=cause):
        picture(bh.fit(*HARD[refused]))
    assert pictures.suitable(bh.fit(*HARD[refused]), picture) == []
    assert len(pictures.suitable(bh.fit(*HARD[drawn]), picture)) == 1


def test_a_long_table_is_sampled_whatever_its_order():
    fit = bh.fit(table(20_000) | {"g": ["a", "b"] * 10_000}, "y ~ x + g")
    figure = pictures.fitted_line(fit)
    assert [round(len(dots.points), -3) for dots in marks(figure, Dots)] == [1000, 1000]
    assert "2,000 are drawn" in (text := bh.render(figure)) and len(text) < 200_000
    assert pictures.suitable(fit, pictures.leverage, pictures.sum_of_squares) == []


def test_an_offset_is_taken_from_the_response():
    figure = pictures.fitted_line(bh.fit({"x": [1, 2, 4], "o": [5, 0, 1], "y": [6, 3, 3]}, "y ~ x + offset(o)"))
    assert marks(figure, Dots)[0].points == [(1, 1), (2, 3), (4, 2)] and figure.draw.axes[1].title == "y - o"


def test_an_illustration_follows_the_model():
    ends = (
        marks(pictures.fitted_line(bh.LinearModel(intercept=has)).figure, Line, "solid")[0] for has in (True, False)
    )
    assert [len({Fraction(y) / x for x, y in line.points}) == 1 for line in ends] == [False, True]


@pytest.mark.parametrize("picture", PICTURES)
def test_only_a_model_or_a_fit_is_drawn(picture):
    with pytest.raises(bh.BetahatError, match="takes a model or a fit"):
        picture(TABLE)


def test_nothing_heavy_is_imported():
    code = (
        "import sys, betahat as bh; m = bh.LinearModel(); one = bh.pictures.ridge_path(m); "
        "print('betahat.data' in sys.modules); bh.render(one); print('numpy' in sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", code], capture_output=True, text=True).stdout.split() == ["False"] * 2
