"""Reading and writing a recording in whichever format its name says."""

from collections.abc import Iterable, Iterator
from pathlib import Path

from ros2_skaa.formats import utkinect
from ros2_skaa.formats.bags import bag
from ros2_skaa.formats.files import FileError, naming
from ros2_skaa.formats.poses import arrays, bvh, skeleton_csv
from ros2_skaa.formats.poses.conventions import Conventions
from ros2_skaa.skeleton.recording import Frame

_TEXT_READERS = {
    ".csv": skeleton_csv.read_frames,
    ".tsv": skeleton_csv.read_frames,
    ".txt": utkinect.read_frames,
}
_READERS_WITH_CONVENTIONS = {
    ".bvh": bvh.read_frames,
    ".npy": arrays.read_frames,
    ".npz": arrays.read_frames,
}


def read_recording(
    path: str | Path, topic: str | None = None, conventions: Conventions | None = None
) -> Iterator[Frame]:
    """Read frames lazily. `topic` chooses among a bag's skeleton topics."""
    path = Path(path).expanduser()
    with naming(path):
        path.stat()
    if path.name == "metadata.yaml":
        path = path.parent
    if read := _READERS_WITH_CONVENTIONS.get(path.suffix.lower()):
        return read(path, conventions or Conventions())
    refuse_conventions(path, conventions)
    if path.is_dir() or bag.is_bag(path):
        return bag.read_frames(path, topic)
    if reader := _TEXT_READERS.get(path.suffix.lower()):
        return reader(path)
    known = ", ".join([*bag.STORAGE_OF_SUFFIX, *_TEXT_READERS, *_READERS_WITH_CONVENTIONS])
    raise FileError(f"{path}: unknown format; a recording is a bag folder or ends in {known}")


def refuse_conventions(path: Path, conventions: Conventions | None) -> None:
    if conventions not in (None, Conventions()):
        raise FileError(
            f"{path}: --layout, --units, --up, --rate and --array are for arrays and BVH"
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
    if is_csv:
        skeleton_csv.write_frames(path, frames)
    else:
        bag.write_frames(path, frames, storage)


def _holds_only_a_bag(folder: Path) -> bool:
    return folder.is_dir() and all(
        file.name == "metadata.yaml" or file.suffix in (*bag.STORAGE_OF_SUFFIX, ".zstd")
        for file in folder.iterdir()
    )
