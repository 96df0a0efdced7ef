"""Writing a file or folder so that readers find the old one or the new one, never a part."""

import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path


@contextmanager
def replacing(target: Path) -> Iterator[Path]:
    """Yield a path to write a file or folder at; it becomes `target` if the block succeeds.

    A folder cannot be renamed over another, so the old one steps aside first. A kill between
    those two renames leaves it whole, in a hidden folder beside `target`.
    """
    target = target.resolve()
    target.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix=f".{target.name}.", dir=target.parent) as scratch:
        draft = Path(scratch) / target.name
        yield draft
        if not (draft.is_dir() and target.is_dir()):
            draft.replace(target)
            return
        previous = draft.with_name(f"{target.name}.previous")
        try:
            target.rename(previous)
            draft.rename(target)
        finally:
            if not target.exists():
                previous.rename(target)
