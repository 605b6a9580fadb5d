import pytest

from betahat import BetahatError
from betahat.lessons import Chain, Heading, course, derive, lesson, say, topics, variant
from betahat.lessons.registry import in_order
from betahat.model import Diagonal, LinearModel, Variable, written


def declared(name, **options):
    return lesson(name, **options)(lambda m: iter(["Prose."]))


def test_each_topic_comes_after_those_that_it_builds_on():
    names = [topic.name for topic in topics()]
    assert all(names.index(earlier) < names.index(topic.name) for topic in topics() for earlier in topic.after)
    chosen = [declared("second", place=1, after="first"), declared("first", place=2)]
    assert [one.name for one in in_order(chosen)] == ["first", "second"]
    assert [one.name for one in course([*chosen, *chosen])] == ["second", "first"]
    with pytest.raises(BetahatError, match="wait for one another"):
        in_order([declared("a", after="b"), declared("b", after="a")])


@pytest.mark.parametrize(
    ("needs", "given", "expected"),
    [
        ({"k": (2, 3)}, {}, {"k": 2}),
        ({"k": (2, 3)}, {"names": list("abc")}, {"k": 3, "names": tuple("abc")}),
        ({"errors": ("spherical", "normal")}, {"errors": "normal"}, {"errors": "normal"}),
        ({"errors": ("spherical", "normal")}, {"errors": "general"}, {"errors": "spherical"}),
        ({}, {"responses": ["first", "second"]}, {"q": 1, "responses": ("first",)}),
        ({"responses": range(2, 99)}, {"responses": 25}, {"q": 25}),
        ({}, {"regressors": "endogenous"}, {"regressors": "fixed"}),
    ],
)
def test_a_topic_gets_the_model_that_it_needs(needs, given, expected):
    model = derive(declared("mine", needs=needs), LinearModel(**given)).model
    assert {key: getattr(model, key) for key in expected} == expected


def test_a_variant_keeps_a_covariance_that_was_given():
    covariance = Diagonal(Variable("v", LinearModel().n))
    assert variant(LinearModel(covariance=covariance), k=1).covariance == covariance


@pytest.mark.parametrize(
    ("topic", "model", "message"),
    [
        ("ols-simpel", None, "did you mean 'ols-simple'"),
        ("ols-simple", LinearModel(k=2), "for k = 1, not k = 2"),
        ("ols-scalar", LinearModel(intercept=False), "with an intercept"),
        ("ols", LinearModel(n=2, k=3), "at least 4 observations"),
        ("t-test", LinearModel(n=3, k=2), "at least 4 observations"),
        ("ols", "m", "must be a LinearModel"),
        (["ols"], None, "unknown topic"),
    ],
)
def test_refusals(topic, model, message):
    with pytest.raises(BetahatError, match=message):
        derive(topic, model)


def test_an_unknown_need_is_named():
    with pytest.raises(BetahatError, match="did you mean 'errors'"):
        declared("mine", needs={"error": "normal"})


def test_a_topic_that_needs_a_kind_of_errors_drops_a_covariance_that_was_given():
    m = LinearModel(covariance=Variable("V", LinearModel().n, LinearModel().n))
    assert derive("error-variance", m).result == written(m.sigma**2)
    assert "V" in str(derive("variance", m).result)
    assert "same variance" not in str(derive("error-vector", m))


@pytest.mark.parametrize(
    ("function", "message"),
    [
        (lambda m: [Heading(say("Why {}", (m.y, "=", m.fitted)))], "not proved"),
        (lambda m: [say("So {}.", (m.y, m.fitted))], "sides and signs"),
        (lambda m: Chain(m.y, m), "must yield"),
    ],
)
def test_a_topic_with_a_slip_is_not_printed(function, message):
    with pytest.raises(BetahatError, match=message):
        derive(lesson("mine")(function)).blocks()
    with pytest.raises(BetahatError, match="@lesson"):
        derive(function)
