"""The one error that commands show without a traceback."""


class InputError(ValueError):
    """A fault in the user's files or settings. The message names the place and the way out, never report text."""
