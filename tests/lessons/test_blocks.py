"""Only what is proved is printed."""

import pytest

from betahat import BetahatError, typeset
from betahat.lessons import (
    Assume,
    Chain,
    Cited,
    Distribution,
    Heading,
    Result,
    Show,
    Theorem,
    Topic,
    derive,
    lesson,
    say,
)
from betahat.lessons import rules as r
from betahat.model import E, Equal, LinearModel, Variable, Zeros

m = LinearModel()
H, y, X = m.hat_matrix, m.y, m.X
D = Variable("D", m.p, m.n)
TRUE, FALSE = Chain(H * H, m).apply(r.idempotent), Chain(H * y, m).becomes(y, "A slip.")
ZERO = Zeros(m.p, m.p)


def topic(*items):
    return derive(lesson("mine")(lambda model: iter(items)), m)


@pytest.mark.parametrize(
    ("proved", "not_proved"),
    [
        ([TRUE], [FALSE]),
        ([Result(TRUE)], [Result(FALSE)]),
        ([Theorem("It holds.", TRUE)], [Theorem("It holds.", FALSE)]),
        ([Theorem(say("As {},", (H * X, "=", X)), TRUE)], [Theorem(say("As {},", (H * y, "=", y)), TRUE)]),
        ([say("So {}.", (H * X, "=", X))], [say("So {}.", (H * y, "=", y))]),
        ([say("If {}.", Equal(H * y, y))], [Chain(H * H, m).becomes(H, say("Since {}.", (H, "=", m.identity)))]),
        ([Assume((D * X, ZERO)), say("{}", (D * H * X, "=", ZERO))], [say("{}", (D * H * X, "=", ZERO))]),
        ([Show(E(m.r_squared))], [Chain(E(m.r_squared), m).becomes(1, "Undecided.", "<")]),
    ],
)
def test_an_unproved_statement_is_refused(proved, not_proved):
    assert typeset.latex(topic(*proved))
    with pytest.raises(BetahatError, match="not proved"):
        typeset.latex(topic(*not_proved))


def test_a_theorem_is_followed_by_its_proof():
    text = typeset.render(topic(Theorem("Twice is once.", TRUE, name="Projection"), "Multiply.", TRUE), "markdown")
    assert text.index("Theorem (Projection)") < text.index("Twice is once.") < text.index("*Proof.* Multiply.")
    assert "Proof." not in typeset.render(topic("Multiply.", TRUE), "markdown")


def test_a_lone_chain_is_refused_too():
    assert "idempotent" in typeset.latex(TRUE)
    with pytest.raises(BetahatError, match="not proved"):
        typeset.latex(FALSE)


def test_a_distribution_that_we_cannot_prove_must_be_cited():
    statement = (m.ss_residual / m.sigma**2, "~", Distribution("chi2", m.n - m.p))
    assert "cited" in typeset.latex(topic(Cited("Cochran's theorem.", statement)))
    with pytest.raises(BetahatError, match="Cited"):
        topic(say("{}", statement)).blocks()


def test_brief_notes_keep_the_ends_of_each_chain_and_its_assumptions():
    def chains(brief):
        lines = Chain(E(m.beta_hat), m).unfold(m.beta_hat).apply(r.linearity).apply(r.known_moments, r.cancel_inverses)
        lines = lines.becomes(2 * m.beta - m.beta, "A detour.", routine=True).apply(r.collect)
        return [block.steps for block in lines.blocks(brief) if isinstance(block, typeset.Steps)]

    (full,), (brief,) = chains(False), chains(True)
    assert len(brief) < len(full)
    assert (brief[0].left, brief[-1].right) == (full[0].left, full[-1].right)
    assert {use for step in brief for use in step.uses} == {use for step in full for use in step.uses}


def test_headings_references_and_text():
    _, first, section = topic(say("See {}.", Topic("ols")), Heading("50% & more"), TRUE).blocks()
    assert first.parts[1].label == "topic-ols"
    assert isinstance(section.body[0], typeset.Steps)
    assert r"50\% \& more" in typeset.render([section], "fragment")


def test_a_bare_expression_is_an_error():
    with pytest.raises(BetahatError, match="Show"):
        topic(H * y).blocks()
