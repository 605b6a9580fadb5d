"""Seeded exercises with worked keys. Each kind can `draw` itself, and has a `question`, `solution` and `answer`."""

from betahat.classroom.exercises.variants import exercises, write_exercises

__all__ = ["exercises", "write_exercises"]
