"""framegate."""
