"""The one error that users see."""

import errno


class InputError(Exception):
    """A bad file, setting or argument. The message names the cause and the remedy."""


def why_not_listening(error: OSError) -> str:
    """In words on Windows too, where a taken port has only a number."""
    if error.errno == errno.EADDRINUSE:
        return "Address already in use"
    return str(error.strerror or error).partition(" (while")[0]
