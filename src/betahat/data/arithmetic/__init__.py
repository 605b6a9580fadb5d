"""Exact rationals, and balls that enclose an irrational: one at a time, in columns and in matrices."""
