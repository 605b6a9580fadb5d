"""Common mistakes. The same rule names the mistake in a wrong step, and commits it for an exercise."""

from betahat.checker.mistakes.committing import Committed, commit
from betahat.checker.mistakes.naming import name_mistake
from betahat.checker.mistakes.rules import RULES

__all__ = ["RULES", "Committed", "commit", "name_mistake"]
