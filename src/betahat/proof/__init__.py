"""The proof core. Normal forms prove a statement for all sizes; exact trials refute it."""

# ruff: noqa: F401

from betahat.proof.algebra import cheapest_proof, plausible
from betahat.proof.calculus import differential
from betahat.proof.distributions import decide_normal
from betahat.proof.restating.linear import cannot_be_zero
from betahat.proof.restating.prepare import in_force
from betahat.proof.statements import decide, normal_form, provable
from betahat.proof.trials.evaluate import evaluate
from betahat.proof.trials.grid import Grid
from betahat.proof.trials.jets import Undefined
from betahat.proof.verdict import Undecided, Verdict
