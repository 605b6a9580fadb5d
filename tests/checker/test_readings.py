"""What the words say of a symbol or of the model binds the reading. Each rule has a near miss beside it."""

import pytest

from betahat.checker import check

OLS_VARIANCE = r"$Var(\hat\beta) = \sigma^2(X'X)^{-1}$."
SANDWICH = r"$Var(\hat\beta) = (X'X)^{-1}X'\Sigma X(X'X)^{-1}$."
UNCENTRED_SLOPE = r"$\hat\beta_1 = \sum x_iy_i/\sum x_i^2$."
LINE = r"In the model $y_i = \beta_0+\beta_1x_i+u_i$, "

CASES = [
    (r"$\hat\sigma^2 = RSS/n$ is unbiased.", "wrong"),
    (r"$\hat\sigma^2 = RSS/(n-p)$ is unbiased.", "correct"),
    (r"$\hat\sigma^2 = RSS/n$ is unbiased only in the limit.", "correct"),
    (r"By maximum likelihood, $\hat\sigma^2 = SSE/(n-2)$.", "wrong"),
    (r"By maximum likelihood, $\hat\sigma^2 = SSE/n$.", "correct"),
    (r"The restricted maximum likelihood estimator is $\hat\sigma^2 = RSS/(n-p)$.", "correct"),
    (r"The restricted maximum likelihood estimator is $\hat\sigma^2 = RSS/n$.", "wrong"),
    (r"The MLE is $\hat\sigma^2 = RSS/n$, while the unbiased estimator is $\hat\sigma^2 = RSS/(n-p)$.", "correct"),
    (r"The MLE is $\hat\sigma^2 = RSS/n$, while the unbiased estimator is $\hat\sigma^2 = RSS/n$.", "wrong"),
    (r"With $SSE$ (error sum of squares), $R^2 = SSE/SST$.", "wrong"),
    (r"With $SSE$ (explained sum of squares), $R^2 = SSE/SST$.", "correct"),
    (r"The unexplained variation is SSE, so $SSE = R^2\cdot SST$.", "wrong"),
    (r"The explained variation is SSE, so $SSE = R^2\cdot SST$.", "correct"),
    (r"SSE and SSR are the explained and residual sums of squares. $R^2 = SSE/SST$.", "correct"),
    (r"SSE and SSR are the residual and explained sums of squares. $R^2 = SSE/SST$.", "wrong"),
    (r"Write $e$ for $y$ minus the fitted values. $E[e'e] = n\sigma^2$.", "wrong"),
    (r"Write $e$ for $y$ minus the fitted values. $E[e'e] = (n-p)\sigma^2$.", "correct"),
    (r"Let $p$ be the number of predictors, not counting the intercept. $tr(H) = p$.", "wrong"),
    (r"Let $p$ be the number of predictors, counting the intercept. $tr(H) = p$.", "correct"),
    (r"In multiple regression, $\hat\beta_1 = S_{xy}/S_{xx}$.", "incomplete"),
    (r"In multiple regression with only one predictor, $\hat\beta_1 = S_{xy}/S_{xx}$.", "correct"),
    ("With autocorrelated errors, " + OLS_VARIANCE, "incomplete"),
    ("With uncorrelated errors, " + OLS_VARIANCE, "correct"),
    ("The errors have unequal variances. " + OLS_VARIANCE, "wrong"),
    ("The errors have equal variances. " + OLS_VARIANCE, "correct"),
    ("Under heteroskedasticity the variance is " + SANDWICH, "correct"),
    (r"Under heteroskedasticity $Var(\varepsilon) = \Sigma$. So " + SANDWICH, "correct"),
    ("With the intercept suppressed, " + UNCENTRED_SLOPE, "correct"),
    ("In simple regression with the intercept forced to zero, " + UNCENTRED_SLOPE, "correct"),
    ("The intercept is included. So " + UNCENTRED_SLOPE, "wrong"),
    ("With the intercept included, " + UNCENTRED_SLOPE, "incomplete"),  # In passing, it may give β̂₁ another meaning.
    (LINE + "we fit a line through the origin. Then " + UNCENTRED_SLOPE, "incomplete"),
    (LINE + "we fit a line. Then " + UNCENTRED_SLOPE, "wrong"),
    ("After subtracting the mean from each variable, " + UNCENTRED_SLOPE, "correct"),
    (r"Since $x$ is measured from its mean, $Var(\hat\beta_0) = \sigma^2/n$.", "correct"),
    (r"Since $x$ is measured in metres, $Var(\hat\beta_0) = \sigma^2/n$.", "wrong"),
    (LINE + "provided the $x$'s sum to zero, " + UNCENTRED_SLOPE, "correct"),
    (LINE + "the deviations of the $x$'s sum to zero. Then " + UNCENTRED_SLOPE, "wrong"),
    (r"Take the noise variance to be one. Then $E[RSS] = n-p$.", "correct"),
    (r"Take the noise variance to be one half. Then $E[RSS] = n-p$.", "incomplete"),
    (r"In the linear model $y = H\theta+w$, $\hat\theta = (H^TH)^{-1}H^Ty$.", "correct"),
    (r"In the linear model $y = H\theta+w$, $\hat\theta = (H^TH)H^Ty$.", "wrong"),
    (r"With $X \in \mathbb{R}^{d\times n}$, least squares gives $w = (XX^T)^{-1}Xy$.", "incomplete"),
    (r"With $X \in \mathbb{R}^{n\times d}$, least squares gives $w = (XX^T)^{-1}Xy$.", "wrong"),
]


@pytest.mark.parametrize(("text", "verdict"), CASES)
def test_words_bind_the_reading(text, verdict):
    assert check(text, "md").verdict == verdict
