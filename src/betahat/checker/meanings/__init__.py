"""From a syntax tree to an expression, under one reading."""
