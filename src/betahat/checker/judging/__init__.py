"""Deciding what each relation sign does, and whether it holds. Only formulas and declarations reach this."""
