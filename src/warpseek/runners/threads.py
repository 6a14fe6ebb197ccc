"""Running a function over blocks on this machine's cores, with results in order."""

import itertools
import threading
from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from typing import Generic, TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")

_ITEMS_AHEAD = 2  # For each thread: one item at work, and one ready for when that ends.
_WAITING_BYTES = 16 << 20  # Shared among the items in flight.
_POLL_SECONDS = 0.05  # Waking the reader for each result would take a core from the threads at work.


def map_in_order(
    function: Callable[[Item], Result], items: Iterable[Item], *, threads: int
) -> Generator[Result, None, None]:
    """`map(function, items)` on threads. An interrupt waits for the calls under way, so keep each one short."""
    return chain_in_order(lambda item: (function(item),), items, threads=threads)


def chain_in_order(
    function: Callable[[Item], Iterable[Result]],
    items: Iterable[Item],
    *,
    threads: int,
    size: Callable[[Result], int] = lambda _: 0,
    caller_works: bool = False,
) -> Generator[Result, None, None]:
    """All that `function` yields for each item in turn, computed on threads.

    Items are drawn on the caller's thread, only a few ahead, so that reading them overlaps the work. A thread pauses
    when its unread results hold too many bytes, by `size`. An error or closing this generator stops every thread at
    its next yield. One thread, or one item, runs inline.

    With `caller_works`, the caller's thread is one of the `threads`. That spares a job of a few milliseconds the time
    to start and wake another, but suits only items that cost nothing to draw.
    """
    if threads > 1:
        rest = iter(items)
        first = list(itertools.islice(rest, 2))
        threads, items = threads if len(first) > 1 else 1, itertools.chain(_drain(first), rest)
    if threads > 1:
        yield from _chain_on_threads(function, items, threads, size, caller_works)
    else:
        for item in items:
            yield from function(item)


def _drain(items: list[Item]) -> Iterator[Item]:
    """Iterate without keeping the items alive."""
    while items:
        yield items.pop(0)


def _chain_on_threads(
    function: Callable[[Item], Iterable[Result]],
    items: Iterable[Item],
    threads: int,
    size: Callable[[Result], int],
    caller_works: bool,
) -> Iterator[Result]:
    ahead = _ITEMS_AHEAD * threads
    pipes: deque[_Pipe[Result]] = deque()
    own: _Pipe[Result] | None = None  # The one that the caller's thread is filling.
    pool = ThreadPoolExecutor(threads - caller_works, thread_name_prefix="warpseek")

    def read_first() -> Iterator[Result]:
        nonlocal own
        first, is_done = pipes[0], False
        while not is_done:
            if caller_works and not first.finished and (own is None or own.finished):
                own = next((pipe for pipe in pipes if pipe.claim()), None)
            if own is None or first.finished or not own.advance():
                first.wait()
            results, is_done = first.take()
            yield from results
        pipes.popleft()
        if first.error is not None:
            raise first.error

    try:
        for item in items:
            pipes.append(_Pipe(_results_of(function, item), size, _WAITING_BYTES // ahead))
            pipes[-1].submit_to(pool)
            while pipes and (len(pipes) >= ahead or pipes[0].finished):
                yield from read_first()
        while pipes:
            yield from read_first()
    finally:
        for pipe in pipes:
            pipe.cancel()
        pool.shutdown(cancel_futures=True)


def _results_of(function: Callable[[Item], Iterable[Result]], item: Item) -> Iterator[Result]:
    """Even the call is left for the thread that iterates."""
    yield from function(item)


class _Pipe(Generic[Result]):
    """One item's results, on their way from the thread that computes them to the thread that reads them."""

    def __init__(self, source: Iterator[Result], size: Callable[[Result], int], capacity: int) -> None:
        self.finished = False
        self.error: BaseException | None = None
        self._source, self._size, self._capacity = source, size, capacity
        self._results: list[Result] = []
        self._held = 0
        self._cancelled = False
        self._changed = threading.Condition()

    def submit_to(self, pool: ThreadPoolExecutor) -> None:
        self._future = pool.submit(self._fill)

    def claim(self) -> bool:
        """Take the work back from the pool, unless it has begun."""
        return not self.finished and self._future.cancel()

    def advance(self) -> bool:
        """Compute one more result. Returns False if there is no room for it, or if there were no more already."""
        if self.finished or self._held >= self._capacity:
            return False
        try:
            result = next(self._source)
        except StopIteration:
            self._finish(None)
        except Exception as error:  # It waits for its turn among the results, unlike a Ctrl-C.
            self._finish(error)
        else:
            with self._changed:
                self._results.append(result)
                self._held += self._size(result)
        return True

    def _fill(self) -> None:
        try:
            while not (self.finished or self._cancelled):
                if not self.advance():
                    with self._changed:
                        self._changed.notify()
                        self._changed.wait_for(lambda: self._held < self._capacity or self._cancelled)
        except BaseException as error:
            self._finish(error)

    def _finish(self, error: BaseException | None) -> None:
        with self._changed:
            self.error, self.finished = error, True
            self._changed.notify()

    def cancel(self) -> None:
        with self._changed:
            self._cancelled = True
            self._changed.notify()

    def wait(self) -> None:
        """Until the pipe is finished or full, or it is time to see what it holds."""
        with self._changed:
            if not self.finished and self._held < self._capacity:
                self._changed.wait(_POLL_SECONDS)

    def take(self) -> tuple[list[Result], bool]:
        """The unread results, and whether they are the last."""
        with self._changed:
            results, self._results, self._held = self._results, [], 0
            self._changed.notify()
            return results, self.finished
