"""A claim and its assumptions, restated so that both engines read them as a person would."""
