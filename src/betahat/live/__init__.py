"""Checking as one types: the page, the marking screen, the language server and the static site. None of them judges."""
