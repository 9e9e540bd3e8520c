"""Measuring one scene: a streaming pass over its frames and their delivery."""
