"""Levers: deliberate changes, with predictions made in advance."""
