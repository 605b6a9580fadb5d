"""Named rules that keep the written order, and chains of steps made with them. The proof core checks every step."""

# ruff: noqa: F401

from betahat.rewrite import rules
from betahat.rewrite.chain import Chain, Lines
from betahat.rewrite.closed import normal, simplify
from betahat.rewrite.known import Known
from betahat.rewrite.rule import Because, Rule, rule
from betahat.rewrite.search import explain
from betahat.rewrite.solving import Solving
from betahat.rewrite.steps import Step
from betahat.rewrite.words import Dimensions, Distribution, Topic, Words, say
