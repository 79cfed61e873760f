"""Errors and warnings, each of which reaches the user as one line."""

import sys

from sessctl.base.text import one_line


class SessctlError(Exception):
    """The message names the cause, and the next step if there is one."""

    status = 2

    def __init__(self, message: str = "", details: str = "") -> None:
        super().__init__(message)
        self.details = details
        """Lines to print below the message, already safe for a terminal."""


class NotFoundError(SessctlError):
    """Nothing matched. With no message, the command ends quietly."""

    status = 1


def warn(message: str) -> None:
    """Print a hint, a warning or an error on stderr."""
    print(f"sessctl: {one_line(message)}", file=sys.stderr)


def reason(error: BaseException) -> str:
    """The cause of an error in a few words."""
    if isinstance(error, OSError) and error.strerror:
        return error.strerror.lower()
    return str(error) or type(error).__name__


def reason_with_path(error: BaseException) -> str:
    """The same after the file that it concerns, if it names one."""
    path = getattr(error, "filename", None)
    return f"{path}: {reason(error)}" if path else reason(error)
