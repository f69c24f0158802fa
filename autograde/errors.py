"""The error that a user can act on."""


class UserError(Exception):
    """One sentence with the cause and the next step. It is shown without a traceback."""
