"""Progress, shown only in a terminal and only once the work takes a while."""

from collections.abc import Iterable, Iterator
from typing import TypeVar

from tqdm import tqdm

T = TypeVar("T")


def with_progress(items: Iterable[T], unit: str = "frames") -> Iterator[T]:
    return iter(tqdm(items, unit=f" {unit}", delay=1, leave=False, disable=None))
