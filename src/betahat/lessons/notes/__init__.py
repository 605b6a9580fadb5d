"""Lecture notes, as documents made of topics and worked examples."""
