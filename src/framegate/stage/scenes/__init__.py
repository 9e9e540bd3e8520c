"""The stage's scenes. The demo copies these files into its project."""
