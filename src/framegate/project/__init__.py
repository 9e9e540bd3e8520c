"""The project file, and the verbs that work on a project."""
