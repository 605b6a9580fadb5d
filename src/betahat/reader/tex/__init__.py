"""Text to TeX's tokens, with the macros expanded."""
