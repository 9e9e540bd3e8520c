"""Rows on disk: their JSON, their place in git's history, and which of them to compare with."""
