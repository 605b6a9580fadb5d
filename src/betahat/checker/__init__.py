"""Giving a document's formulas a meaning, and judging each step."""

from betahat.checker.annotating import annotate, annotate_file
from betahat.checker.checking import check, check_document, check_file
from betahat.checker.report import Reading, Report, Step
from betahat.checker.together import read_together

__all__ = [
    "Reading",
    "Report",
    "Step",
    "annotate",
    "annotate_file",
    "check",
    "check_document",
    "check_file",
    "read_together",
]
