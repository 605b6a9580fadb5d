"""Derive, typeset and check the algebra of linear regression at generic n and k.

Public names load on first use, so that a command which needs no SymPy does not pay for it.
"""

from importlib import import_module
from typing import Any

__version__ = "0.3.0"

_HOMES = {
    "AR1": "model",
    "BetahatError": "errors",
    "Eigen": "model",
    "Equicorrelated": "model",
    "QR": "model",
    "SVD": "model",
    "Chain": "rewrite",
    "ChiSquare": "model",
    "Converges": "model",
    "Context": "proof.context",
    "Cov": "model",
    "FisherF": "model",
    "Cells": "model",
    "Dummy": "model",
    "Groups": "model",
    "Panel": "model",
    "HasLaw": "model",
    "IID": "model",
    "Independent": "model",
    "Kronecker": "model",
    "MutuallyIndependent": "model",
    "Normal": "model",
    "Random": "model",
    "Plim": "model",
    "Probability": "model",
    "Rank": "model",
    "Regression": "model",
    "StudentT": "model",
    "Vec": "model",
    "E": "model",
    "Lecture": "lectures",
    "LinearModel": "model",
    "ShapeError": "model",
    "Var": "model",
    "derive": "lessons",
    "fit": "data",
    "autograder": "classroom.gradescope",
    "exercises": "classroom.exercises",
    "grade": "classroom.grading",
    "load_assignment": "classroom.assignments.assignment",
    "mark": "classroom.marking",
    "expand": "typeset",
    "annotate": "checker",
    "annotate_file": "checker",
    "check": "checker",
    "check_file": "checker",
    "glossary": "typeset",
    "gradient": "model",
    "handout": "typeset",
    "latex": "typeset",
    "render": "typeset",
    "write": "typeset",
    "lesson": "lessons",
    "moment_at": "model",
    "notes": "lessons.notes.course",
    "to_sympy": "model",
    "predict": "api.prediction",
    "prove": "api.proving",
    "simplify": "api.proving",
    "explain": "api.proving",
    "substitute": "api.substitution",
    "Variable": "model",
    "Verdict": "proof",
    "topics": "lessons",
}

__all__ = sorted(_HOMES)


def __getattr__(name: str) -> Any:
    if name == "pictures":
        return import_module("betahat.pictures")
    if name not in _HOMES:
        raise AttributeError(f"module 'betahat' has no attribute {name!r}")
    found = globals()[name] = getattr(import_module(f"betahat.{_HOMES[name]}"), name)
    return found


def __dir__() -> list[str]:
    return __all__
