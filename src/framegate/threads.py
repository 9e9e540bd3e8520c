"""Spreading the frames of a clip over the cores, in order and in bounded memory."""

import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from functools import cache
from typing import Any

from framegate.quota import core_limits

Spread = Callable[[Callable[[Any], Any], Iterable[Any]], Iterator[Any]]  # `map`, or `in_order`

_WORTH_A_THREAD = 200_000  # pixels; a smaller frame is done sooner than it is handed over
_PIXELS_IN_FLIGHT = 13_000_000  # six 1080p frames


def cores() -> int:
    """Return the number of cores that this process may use."""
    return min([os.process_cpu_count() or 1, *core_limits()])


@cache
def _pool(_process: int) -> ThreadPoolExecutor:
    """One pool serves all clips. A forked process has no threads, so it gets its own."""
    return ThreadPoolExecutor(cores(), "framegate-frame")


def in_order[Item, Result](
    work: Callable[[Item], Result], items: Iterable[Item], pixels: int
) -> Iterator[Result]:
    """Map `work` over frames of `pixels` pixels each, a few frames ahead of the consumer."""
    if cores() == 1 or pixels < _WORTH_A_THREAD:
        yield from map(work, items)
        return
    ahead = max(2, min(cores() + 1, _PIXELS_IN_FLIGHT // pixels))
    pending: deque[Future[Result]] = deque()
    try:
        for item in items:
            pending.append(_pool(os.getpid()).submit(work, item))
            if len(pending) >= ahead:
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()
    finally:
        for future in pending:
            future.cancel()


def with_previous[Item](items: Iterable[Item]) -> Iterator[tuple[Item, Item | None]]:
    previous = None
    for item in items:
        yield item, previous
        previous = item
