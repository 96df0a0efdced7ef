"""The error that the command and the nodes show to users in place of a traceback."""

from pydantic import ValidationError


class InputError(ValueError):
    """Something that a user supplied cannot be used. The message is one line naming the cause."""


class MissingTransform(InputError):
    """The camera's pose at one instant is not known. That frame is dropped; the next may do."""


def describe_invalid(error: ValidationError) -> str:
    """Put a validation failure on one line that names each wrong key."""
    return "; ".join(
        f"{'.'.join(map(str, fault['loc']))}: {fault['msg']}".removeprefix(": ")
        for fault in error.errors()
    )
