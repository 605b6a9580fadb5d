"""The jobs of a relation sign, and the record of what a problem has established."""
