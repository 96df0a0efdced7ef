"""Writing a file or folder so that readers find the old one or the new one, never a part."""

import ctypes
import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

_AT_FDCWD, _RENAME_EXCHANGE = -100, 2


@contextmanager
def replacing(target: Path) -> Iterator[Path]:
    """Yield a path to write a file or folder at; it becomes `target` if the block succeeds."""
    target = target.resolve()
    with _scratch_beside(target) as scratch:
        draft = scratch / target.name
        yield draft
        if not (draft.is_dir() and target.is_dir()):
            draft.replace(target)
        elif not _exchange(draft, target):
            _replace_in_two_steps(draft, target)


def check_writable(target: Path) -> None:
    """Raise now, before long work, the `OSError` that `replacing` would raise after it."""
    with _scratch_beside(target.resolve()) as scratch:
        (scratch / target.name).write_bytes(b"room")


@contextmanager
def _scratch_beside(target: Path) -> Iterator[Path]:
    """Folders that had to be made for it go again, if nothing was left in them."""
    made = [folder for folder in target.parents if not folder.exists()]
    try:
        if made:
            target.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(prefix=f".{target.name}.", dir=target.parent) as scratch:
            yield Path(scratch)
    finally:
        for folder in made:
            with suppress(OSError):
                folder.rmdir()


def _exchange(first: Path, second: Path) -> bool:
    """No plain rename replaces a folder. Linux can swap two, except on file systems like NFS."""
    rename = getattr(ctypes.CDLL(None), "renameat2", None) if os.name == "posix" else None
    arguments = _AT_FDCWD, bytes(first), _AT_FDCWD, bytes(second), _RENAME_EXCHANGE
    return rename is not None and rename(*arguments) == 0


def _replace_in_two_steps(draft: Path, target: Path) -> None:
    """A kill between the two leaves the old folder whole, beside the draft."""
    previous = draft.with_name(f"{target.name}.previous")
    try:
        target.rename(previous)
        draft.rename(target)
    finally:
        if not target.exists():
            previous.rename(target)
