"""The one error that users see."""


class InputError(Exception):
    """A bad file, setting or argument. The message names the cause and the remedy."""
