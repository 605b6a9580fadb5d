"""Text to syntax trees with source spans. It knows no statistics, and does not import SymPy.

`scanning/` finds the formulas of a document, after `converting/` for a Word file. Each becomes tokens (`tex/`, or
`plain` for plain text), then `glyphs/`, and then by `grammar/` the statements and trees of `syntax`.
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
