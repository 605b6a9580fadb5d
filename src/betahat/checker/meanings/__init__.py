"""From a syntax tree to an expression."""
