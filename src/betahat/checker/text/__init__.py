"""A document as lines, with the words round each. Nothing here has a mathematical meaning yet."""
