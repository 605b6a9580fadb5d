"""The proof core. Normal forms prove a statement for all sizes; exact trials refute it."""

# ruff: noqa: F401

from betahat.proof.algebra import decide_normal, plausible
from betahat.proof.calculus import differential
from betahat.proof.evaluate import evaluate
from betahat.proof.grid import Grid
from betahat.proof.jets import Undefined
from betahat.proof.prepare import in_force
from betahat.proof.statements import decide, normal_form, provable
from betahat.proof.verdict import Undecided, Verdict
