"""Glyphs to statements and expression trees."""
