"""Tokens to glyphs: what a formula shows, before any grammar."""
