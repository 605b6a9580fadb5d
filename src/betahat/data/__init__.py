"""A table and a formula in, an exact least-squares fit out. SymPy is imported only for a fit's model or its LaTeX."""

from betahat.data.arithmetic.dependence import DependentColumns
from betahat.data.fitting import Fit, fit

__all__ = ["DependentColumns", "Fit", "fit"]
