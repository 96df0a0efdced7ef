"""Using every core. The networks and the decoders release the GIL, and no result depends on it."""

import os
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar, cast

T = TypeVar("T")
R = TypeVar("R")

_CORES = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
_AHEAD = 8
_END = object()
_workers = ThreadPoolExecutor(max(_CORES - 1, 1), "skaa-people")


def in_parallel(function: Callable[[T], R], items: Sequence[T]) -> list[R]:
    """The caller works too, from the other end, so it never waits for a worker to wake."""
    if min(_CORES, len(items)) < 2:
        return list(map(function, items))
    offered = [_workers.submit(function, item) for item in items[:-1]]
    own = {len(offered): function(items[-1])}
    for place in reversed(range(len(offered))):
        if offered[place].cancel():
            own[place] = function(items[place])
    return [own[place] if place in own else offered[place].result() for place in range(len(items))]


def ahead(items: Iterator[T]) -> Iterator[T]:
    """The same items and errors, made a little in advance on a thread of their own."""
    worker = ThreadPoolExecutor(1, "skaa-ahead")
    try:
        coming = deque(worker.submit(next, items, _END) for _ in range(_AHEAD))
        while (item := coming.popleft().result()) is not _END:
            coming.append(worker.submit(next, items, _END))
            yield cast(T, item)
    finally:
        worker.shutdown(cancel_futures=True)
