"""Plain values shared by every layer. Nothing here reads a file or loads a pixel library."""
