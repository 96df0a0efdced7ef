"""Reading and writing a recording in whichever format its name says."""

from collections.abc import Callable, Collection, Iterable, Iterator
from pathlib import Path

from ros2_skaa.atomic import check_writable
from ros2_skaa.formats import utkinect
from ros2_skaa.formats.bags import bag
from ros2_skaa.formats.files import FileError, naming
from ros2_skaa.formats.poses import arrays, bvh, ntu, openpose, skeleton_csv, trc
from ros2_skaa.formats.poses.conventions import Conventions, in_body_frame, retimed
from ros2_skaa.skeleton.recording import Frame

_AXES = ("units", "up", "swap_sides", "left_handed")  # these apply to skeletons in any format
_TABLE = (skeleton_csv.read_frames, ("rate", "time_unit", "layout", "image_size"))
# By suffix: the reader, and the other conventions that it takes.
_FORMATS: dict[str, tuple[Callable[[Path, Conventions], Iterator[Frame]], tuple[str, ...]]] = {
    ".csv": _TABLE,
    ".tsv": _TABLE,
    ".txt": _TABLE,
    ".bvh": (bvh.read_frames, ("rate",)),
    ".npy": (arrays.read_frames, ("rate", "layout")),
    ".npz": (arrays.read_frames, ("rate", "layout", "time_unit", "array")),
    ".trc": (trc.read_frames, ("rate",)),
    ".skeleton": (ntu.read_frames, ("rate",)),
    ".json": (openpose.read_frames, ("rate",)),
}


def read_recording(
    path: str | Path, topic: str | None = None, conventions: Conventions | None = None
) -> Iterator[Frame]:
    """Read frames lazily. `topic` chooses among a bag's skeleton topics."""
    path, conventions = located(path), conventions or Conventions()
    with naming(path):
        is_openpose = not bag.is_bag(path) and openpose.is_take(path)
    suffix = ".json" if is_openpose else path.suffix.lower()
    if not is_openpose and (path.is_dir() or bag.is_bag(path)):
        frames = bag.read_frames(path, topic)
    elif suffix == ".txt" and utkinect.is_joints_file(path):
        frames = utkinect.read_frames(path)
    elif suffix in _FORMATS:
        read, options = _FORMATS[suffix]
        refuse_conventions(path, conventions, (*_AXES, *options))
        return read(path, conventions)
    else:
        known = ", ".join([*bag.STORAGE_OF_SUFFIX, *_FORMATS])
        raise FileError(f"{path}: unknown format; a recording is a bag folder or ends in {known}")
    refuse_conventions(path, conventions, (*_AXES, "rate", "time_unit"))
    return in_body_frame(retimed(frames, conventions), conventions.or_else("m", "z"))


def located(path: str | Path) -> Path:
    """A recording that exists. A bag's `metadata.yaml` stands for its folder."""
    path = Path(path).expanduser()
    with naming(path):
        path.stat()
    return path.parent if path.name == "metadata.yaml" else path


def refuse_conventions(path: Path, conventions: Conventions, but: Collection[str] = ()) -> None:
    """An option that would do nothing is refused, so that nobody takes it to have worked."""
    for name in conventions.given():
        if name not in but:
            raise FileError(
                f"{path}: --{name.replace('_', '-')} does not apply to this kind of file"
            )


def write_recording(
    path: str | Path, frames: Iterable[Frame], storage: str = "sqlite3", overwrite: bool = False
) -> None:
    """Write all the frames or nothing. `storage`, sqlite3 or mcap, is for a bag folder."""
    path = Path(path).expanduser()
    is_csv = path.suffix.lower() == ".csv"
    is_folder = not is_csv and path.suffix not in bag.STORAGE_OF_SUFFIX
    if is_folder and path.suffix[1:2].isalpha():
        raise FileError(
            f"{path}: cannot write {path.suffix}; use .csv, .mcap, .db3, or no suffix for a bag"
        )
    with naming(path):
        if path.exists() and not overwrite:
            raise FileError(f"{path}: exists already; --overwrite replaces it")
        if path.exists() and not (_holds_only_a_bag(path) if is_folder else path.is_file()):
            raise FileError(f"{path}: is not just a recording, so it is not replaced")
        check_writable(path)
    if is_csv:
        skeleton_csv.write_frames(path, frames)
    else:
        bag.write_frames(path, frames, storage)


def _holds_only_a_bag(folder: Path) -> bool:
    return folder.is_dir() and all(
        file.name == "metadata.yaml" or file.suffix in (*bag.STORAGE_OF_SUFFIX, ".zstd")
        for file in folder.iterdir()
    )
