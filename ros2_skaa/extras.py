"""The error for users who lack an optional part's libraries."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from importlib.metadata import version
from typing import Literal

from ros2_skaa.errors import InputError

# Not a requirement in pyproject.toml, where it would make pip replace a Jetson's own torch.
_OLDEST_TORCH = (2, 6)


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
