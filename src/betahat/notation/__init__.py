"""Textbook conventions as data, used to print and to read."""

# ruff: noqa: F401

from betahat.notation.conventions import Notation
from betahat.notation.glyphs import Glyph
from betahat.notation.settings import PRESETS, load
