"""The errors that users see. Each says what happened, where, and what to do."""


class FramegateError(Exception):
    """The job could not be done. The command line prints the message and exits with 2."""


class GoldenError(FramegateError):
    """A bless was refused, or a pinned time names no frame."""


class ComparisonError(FramegateError):
    """A row cannot be read, or the comparison that was asked for makes no sense."""


class MutationError(FramegateError):
    """A lever could not be pulled, or was pulled and left no trace."""


FORESEEN = (FramegateError, OSError, MemoryError)  # any other exception is a fault in framegate


def message_of(error: Exception) -> str:
    return str(error) or "out of memory."
