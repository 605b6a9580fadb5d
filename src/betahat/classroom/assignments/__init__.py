"""An assignment file: its keys, its proved claims, and the sheet and the copy that students get."""
