"""Normal forms: the engine that proves a statement for all sizes."""
