"""The error for users who lack the optional camera libraries."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager

from ros2_skaa.errors import InputError


@contextmanager
def needs_camera_extra() -> Iterator[None]:
    """Put this around imports of code that uses OpenCV, LiteRT, pyrealsense2 or pytransform3d."""
    try:
        yield
    except ModuleNotFoundError as error:
        raise InputError(
            f"{error.name} is missing: cameras and videos need the `camera` extra. "
            f"In the project's folder, run {sys.executable} -m pip install '.[camera]'"
        ) from error
    except ImportError as error:
        raise InputError(
            f"a library of the `camera` extra does not load ({error}); "
            "pyrealsense2 needs the system packages libusb-1.0-0 and libudev1"
        ) from error
