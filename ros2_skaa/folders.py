"""Where downloads are kept, and where the data sets are."""

import os
from pathlib import Path


def cache_folder() -> Path:
    return Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "ros2_skaa"


def data_folder() -> Path:
    return Path(os.environ.get("SKAA_DATA", "../shared/data"))
