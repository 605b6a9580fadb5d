"""The numbers of a large table in NumPy, as exact as those of a small one."""
