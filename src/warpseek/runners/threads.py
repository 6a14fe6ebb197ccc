"""Running a function over blocks on this machine's cores, with results in order.

The threads meet only through `SimpleQueue`s. A `Condition`, and so a `ThreadPoolExecutor`, takes its lock in Python
code, where a Ctrl-C can leave it held and the other threads waiting for ever.
"""

import itertools
import sys
import threading
from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator
from contextlib import suppress
from queue import Empty, SimpleQueue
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
    unclaimed: SimpleQueue[_Pipe[Result] | None] = SimpleQueue()  # None ends a worker.
    own: _Pipe[Result] | None = None  # The one that the caller's thread is filling.
    workers: list[threading.Thread] = []

    def work() -> None:
        while pipe := unclaimed.get():
            pipe.fill()

    def read_first() -> Iterator[Result]:
        nonlocal own
        first, is_done = pipes[0], False
        while not is_done:
            if caller_works and not first.finished and (own is None or own.finished):
                with suppress(Empty):
                    own = unclaimed.get_nowait()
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
            unclaimed.put(pipes[-1])
            if len(workers) < threads - caller_works:
                # A daemon, so that a generator that is never closed cannot keep the process from ending.
                workers.append(threading.Thread(target=work, name=f"warpseek_{len(workers)}", daemon=True))
                workers[-1].start()
            while pipes and (len(pipes) >= ahead or pipes[0].finished):
                yield from read_first()
        while pipes:
            yield from read_first()
    finally:
        for pipe in pipes:
            pipe.cancel()
        for _ in workers:
            unclaimed.put(None)
        for worker in workers:
            if worker.is_alive() and not sys.is_finalizing():  # By then a daemon is frozen, and would never end.
                worker.join()


def _results_of(function: Callable[[Item], Iterable[Result]], item: Item) -> Iterator[Result]:
    """Even the call is left for the thread that iterates."""
    yield from function(item)


class _Pipe(Generic[Result]):
    """One item's results, on their way from the thread that computes them to the thread that reads them."""

    def __init__(self, source: Iterator[Result], size: Callable[[Result], int], capacity: int) -> None:
        self.finished = False
        self.error: BaseException | None = None
        self._source, self._size, self._capacity = source, size, capacity
        self._results: deque[Result] = deque()
        self._made = self._taken = 0  # In bytes. Only one thread writes each.
        self._cancelled = False
        self._wakes_reader: SimpleQueue[None] = SimpleQueue()
        self._wakes_filler: SimpleQueue[None] = SimpleQueue()

    @property
    def _has_work(self) -> bool:
        """Whether more may come, and there is room for it."""
        return not self.finished and self._made - self._taken < self._capacity

    def advance(self) -> bool:
        """Compute one more result. Returns False if there is no room for it, or if there were no more already."""
        if not self._has_work:
            return False
        try:
            result = next(self._source)
        except StopIteration:
            self._finish(None)
        except Exception as error:  # It waits for its turn among the results, unlike a Ctrl-C.
            self._finish(error)
        else:
            self._results.append(result)
            self._made += self._size(result)
        return True

    def fill(self) -> None:
        """Compute all the results, pausing whenever the pipe is full."""
        try:
            while not (self.finished or self._cancelled):
                if not self.advance():
                    self._wakes_reader.put(None)
                    while not (self._has_work or self._cancelled):
                        self._wakes_filler.get()
        except BaseException as error:
            self._finish(error)

    def _finish(self, error: BaseException | None) -> None:
        self.error, self.finished = error, True
        self._wakes_reader.put(None)

    def cancel(self) -> None:
        self._cancelled = True
        self._wakes_filler.put(None)

    def wait(self) -> None:
        """Until the pipe is finished or full, or it is time to see what it holds."""
        if self._has_work:
            with suppress(Empty):
                self._wakes_reader.get(timeout=_POLL_SECONDS)

    def take(self) -> tuple[list[Result], bool]:
        """The unread results, and whether they are the last."""
        are_last, made = self.finished, self._made  # Read first, since more may come meanwhile.
        results = [self._results.popleft() for _ in range(len(self._results))]
        if made > self._taken:
            self._taken = made
            self._wakes_filler.put(None)
        return results, are_last
