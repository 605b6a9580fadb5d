"""Exact laws, from linear and quadratic forms in normal vectors."""
