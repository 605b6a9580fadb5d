"""Checking as one types: the page, the marking screen, the language server and the static site. None of them judges."""

from pathlib import Path

STATIC = Path(__file__).with_name("static")
