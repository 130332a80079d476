"""Refusals and warnings."""

from collections.abc import Iterator
from contextlib import contextmanager


class Error(Exception):
    """A refusal, whose message names the cause. Nothing has changed.

    Its `kind` is `cycle`, `type`, `not_found`, `refused`, `limit`, `format`, `io` or `cancelled`.
    """

    __module__ = "nestwire"

    def __init__(self, message: str, kind: str = "refused") -> None:
        super().__init__(message)
        self.kind = kind

    def __str__(self) -> str:
        # A KeyError would put it in quotes.
        return str(self.args[0])


class MissingAttributeError(Error, AttributeError):
    """No such port. `hasattr` understands it."""


class MissingKeyError(Error, KeyError):
    """No such node, parameter or attribute. A mapping's `get` understands it."""


class SceneWarning(UserWarning):
    """Something was left out of what was asked for, such as a node that failed."""

    __module__ = "nestwire"


@contextmanager
def missing_as(special: type[Error]) -> Iterator[None]:
    """Raises what is not found as one of the above."""
    try:
        yield
    except Error as error:
        if error.kind != "not_found":
            raise
        raise special(str(error), error.kind) from None
