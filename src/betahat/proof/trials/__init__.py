"""Exact trials: the engine that refutes, and shows that assumptions can be met and that inverses exist."""
