"""Exact laws, from linear and quadratic forms in normal vectors. Each comes down to equations, by the theorems."""

# ruff: noqa: F401

from betahat.proof.distributions.families import decide_law
from betahat.proof.distributions.independence import decide_independent
from betahat.proof.distributions.intervals import without_probabilities
from betahat.proof.distributions.moments import decide_normal
