"""The errors that the command and the nodes show to users in place of a traceback."""

import re
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from importlib.metadata import version
from typing import Literal

from pydantic import ValidationError

# A path keeps one of a URL's two slashes, and a password may hold @ or / unescaped.
_LOGIN = re.compile(r"(\b[a-z][a-z0-9+.-]+:/{1,2}[^\s:/]*:)\S*@", re.IGNORECASE)
_SECRET_FIELD = re.compile(
    r"([?&;/_](?:\w*pass(?:word|wd|phrase)?|pwd|\w*token|\w*key|secret|auth)=)[^\s&;'\"]+",
    re.IGNORECASE,
)

# Not a requirement in pyproject.toml, where it would make pip replace a Jetson's own torch.
_OLDEST_TORCH = (2, 6)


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


@contextmanager
def needs_extra(extra: Literal["camera", "text", "train"]) -> Iterator[None]:
    """Put this around imports of code that uses the extra's libraries."""
    try:
        if extra == "train":
            _check_torch()
        yield
    except ModuleNotFoundError as error:
        raise InputError(
            f"{error.name} is missing: this needs the `{extra}` extra. "
            f"In the project's folder, run {sys.executable} -m pip install '.[{extra}]'"
        ) from error
    except (ImportError, NameError) as error:  # the second is transformers 5's, with an old torch
        hint = "; pyrealsense2 needs the system packages libusb-1.0-0 and libudev1"
        raise InputError(
            f"a library of the `{extra}` extra does not load ({error})"
            + (hint if extra == "camera" else "")
        ) from error


def _check_torch() -> None:
    installed = version("torch")  # its error is a ModuleNotFoundError
    if tuple(map(int, installed.split(".")[:2])) < _OLDEST_TORCH:
        oldest = ".".join(map(str, _OLDEST_TORCH))
        raise InputError(f"training needs torch {oldest} or later, and this is {installed}")
