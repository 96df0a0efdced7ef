"""The error that the command and the nodes show to users in place of a traceback."""

import re

from pydantic import ValidationError

# A path keeps one of a URL's two slashes, and a password may hold @ or / unescaped.
_LOGIN = re.compile(r"(\b[a-z][a-z0-9+.-]+:/{1,2}[^\s:/]*:)\S*@", re.IGNORECASE)
_SECRET_FIELD = re.compile(
    r"([?&;/_](?:\w*pass(?:word|wd|phrase)?|pwd|\w*token|\w*key|secret|auth)=)[^\s&;'\"]+",
    re.IGNORECASE,
)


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


def without_password(text: str) -> str:
    """Hide the password or token of any URL in `text`."""
    return _SECRET_FIELD.sub(r"\1***", _LOGIN.sub(r"\1***@", text))
