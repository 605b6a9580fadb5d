"""From formulas and declarations to problems, and to the model and the letters of each."""
