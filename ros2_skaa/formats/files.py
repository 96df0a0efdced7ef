"""What all readers and writers share: opening text, and errors that name the file."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from ros2_skaa.errors import InputError

MAX_LINE_LENGTH = 100_000


class FileError(InputError):
    """An `InputError` that already names its file."""


@contextmanager
def naming(path: Path, *faults: type[Exception]) -> Iterator[None]:
    """Turn what goes wrong with a file, and a library's own `faults`, into a line naming it."""
    expected: tuple[type[Exception], ...] = (InputError, *faults)
    try:
        yield
    except (FileError, BrokenPipeError):
        raise
    except OSError as error:
        raise FileError(f"{path}: {error.strerror or error}") from error
    except expected as error:
        raise FileError(f"{path}: {' '.join(str(error).split())}") from error


def read_lines(path: Path) -> Iterator[str]:
    with path.open(encoding="utf-8-sig") as file:
        try:
            for number, line in enumerate(iter(lambda: file.readline(MAX_LINE_LENGTH + 1), ""), 1):
                if len(line) > MAX_LINE_LENGTH:
                    raise InputError(f"line {number}: longer than {MAX_LINE_LENGTH} characters")
                if "\0" in line:
                    raise InputError(f"line {number}: has NUL bytes; save it as UTF-8 text")
                yield line
        except UnicodeDecodeError as error:
            raise InputError("not UTF-8 text; save it as UTF-8") from error
