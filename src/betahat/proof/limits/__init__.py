"""Limits in probability and in distribution, brought down to equations in the moments of one row."""

from betahat.proof.limits.deciding import decide_convergence, decide_limits, without_plims

__all__ = ["decide_convergence", "decide_limits", "without_plims"]
