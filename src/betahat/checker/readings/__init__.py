"""From the clues in a text to its problems, and to the model that each is about."""
