"""Expressions to LaTeX, and documents through the templates. Names load on first use."""

from importlib import import_module
from typing import Any

_MODULES = {
    "document": (
        "Block Callout Code Display Displayed Document Emphasis Exercise Figure Item Items NewPage Paragraph Ref "
        "Section Setting Step Steps Strong System Tabular Text Verbatim joined prose"
    ),
    "statements": "Conditional Distribution Math Relation Size Span equal",
    "templating": "fill mathml",
    "output": "latex render write",
    "glossaries": "glossary",
    "handouts": "handout",
    "printing.plain": "unicode",
    "expansion": "Expansion expand",
}
_HOMES = {name: module for module, names in _MODULES.items() for name in names.split()}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'betahat.typeset' has no attribute {name!r}")
    return getattr(import_module(f"betahat.typeset.{_HOMES[name]}"), name)
