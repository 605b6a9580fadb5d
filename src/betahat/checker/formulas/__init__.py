"""A document as lines of mathematics. Nothing here reads the words, or gives a formula a meaning."""
