"""Arithmetic with the data that a text gives."""

from betahat.checker.arithmetic.worksheet import Miss, Worksheet

__all__ = ["Worksheet", "Miss"]
