"""The error that a user can act on."""


class UserError(Exception):
    """One sentence with the cause and the next step. It is shown without a traceback."""


class MissingExtra(UserError):
    """A lab needs a package that the rest of the book does without."""

    def __init__(self, lab: str, module: str) -> None:
        super().__init__(
            f"{lab} needs the package {module}; install it with `pip install {module}`."
        )
