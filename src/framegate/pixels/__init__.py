"""Array kernels. Nothing here reads or writes a file."""
