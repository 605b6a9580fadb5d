"""The proof core. Normal forms prove a statement for all sizes; exact trials refute it."""

# ruff: noqa: F401

from typing import Any

from betahat.proof.algebra import plausible
from betahat.proof.calculus import differential
from betahat.proof.evaluate import evaluate
from betahat.proof.grid import Grid
from betahat.proof.jets import Undefined
from betahat.proof.prepare import in_force
from betahat.proof.statements import conflict, decide, normal_form, provable
from betahat.proof.verdict import Undecided, Verdict


def decide_normal(*statement: Any) -> Verdict:
    """That of `distributions`, which is loaded when a law is first met."""
    from betahat.proof.distributions import moments

    return moments.decide_normal(*statement)
