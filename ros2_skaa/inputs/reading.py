"""One call that reads any recording."""

from collections.abc import Iterator
from pathlib import Path

from ros2_skaa.extras import needs_extra
from ros2_skaa.formats.files import FileError, naming
from ros2_skaa.formats.poses.conventions import Conventions
from ros2_skaa.formats.recordings import read_recording, refuse_conventions
from ros2_skaa.inputs.kinds import Kind, kind_of
from ros2_skaa.inputs.settings import CameraSettings
from ros2_skaa.skeleton.recording import Frame


def read_input(
    path: str | Path,
    topic: str | None = None,
    settings: CameraSettings | None = None,
    conventions: Conventions | None = None,
) -> Iterator[Frame]:
    """Read lazily: stored skeletons as they are, and pixels through the pose model."""
    path, settings = located(path), settings or CameraSettings()
    try:
        kind = kind_of(path, topic)
    except FileError:
        kind = Kind.SKELETONS  # their reader knows best what to say of a damaged bag
    if kind is Kind.SKELETONS:
        if settings.fixed_frame or settings.mount:
            raise FileError(f"{path}: holds skeletons, to which no fixed frame or mount applies")
        return read_recording(path, topic, conventions)
    refuse_conventions(path, conventions)
    with needs_extra("camera"):
        from ros2_skaa.inputs.footage import read_footage
    return read_footage(path, kind, topic, settings)


def located(path: str | Path) -> Path:
    path = Path(path).expanduser()
    with naming(path):
        path.stat()
    return path.parent if path.name == "metadata.yaml" else path
