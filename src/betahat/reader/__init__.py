"""Text to syntax trees with source spans. It knows no statistics, and does not import SymPy.

A scanner (`latex`, `markdown`) finds the formulas of a document. Each becomes tokens (`stream`, `plain`), then glyphs
(`typesetter`, `brackets`), then statements (`layout`, `statements`) whose sides are trees (`grammar`).
"""

from betahat.reader.annotating import anchor, annotated
from betahat.reader.documents import FORMATS, directive, read_document, read_expression, read_file, read_formula
from betahat.reader.source import ReadError, Span

__all__ = [
    "FORMATS",
    "ReadError",
    "Span",
    "anchor",
    "annotated",
    "directive",
    "read_document",
    "read_expression",
    "read_file",
    "read_formula",
]
