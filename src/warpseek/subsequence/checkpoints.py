"""Saving a search's progress, and resuming from it."""

import os
from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np

from .. import migration
from ..inputs.fingerprints import checksum
from ..inputs.sources import Reordered
from ..sources.opening import settle_order
from .blocks import Block, UnreadSpan, divide
from .checkpoint_file import CheckpointFile, Saved, damaged, digest, fingerprint, identify_options, identify_series
from .job import Job
from .selection import Selector
from .state import SearchState


class Checkpoint:
    """A search's file of progress.

    A recording that has a fingerprint is recognised by that, and resumed without reading what is done. Any other is
    read again from its start, and must give the checksum that it gave before.
    """

    def __init__(self, path: str | os.PathLike[str], job: Job) -> None:
        fingerprints = [fingerprint(source) for source in job.sources]
        options = job.options.non_default()
        if options.pop("ignore", None) is not None:  # The same spans have many spellings.
            options["ignore"] = job.ignored
        queries: list[Any] = [query.tolist() for query in job.plan.queries]
        identity = {
            "query": digest(queries if job.plan.overlap is None else [*queries, job.plan.counter_examples]),
            "series": identify_series(job.sources, fingerprints),
            "options": identify_options(options),
        }
        self._job, self._file = job, CheckpointFile(path, job.sources, identity)
        self._saved = self._file.load(lambda old: migration.upgrade_checkpoint(old, job, identity, self._file))
        self._is_read_again = [each is None for each in fingerprints]
        self._blocks_read = self._checksum = 0

    def resume(self, state: SearchState, firsts: list[int | None]) -> Iterator[UnreadSpan | Block]:
        """Fill a new state from the file, and return the work that is left.

        A second call starts afresh, as it comes only when a file has turned out to need sorting.
        """
        saved, self._saved, self._blocks_read, self._checksum = self._saved, None, 0, 0
        expected = (0, 0) if saved is None else self._restore(state, saved)
        firsts = [
            None if is_read_again else done or first
            for first, is_read_again, done in zip(firsts, self._is_read_again, state.done, strict=True)
        ]
        return self._verified(divide(self._job, firsts), list(state.done), *expected)

    def _restore(self, state: SearchState, saved: Saved) -> tuple[int, int]:
        plan, (header, arrays) = self._job.plan, saved
        try:
            state.done, state.pauses, state.counts = header["done"], header["pauses"], arrays["counts"].astype(np.int64)
            state.time_types = [name and np.dtype(name) for name in header["time_types"]]
            for number, (ranking, settled) in enumerate(zip(plan.rankings, header["settled"], strict=True)):
                windows = arrays[f"windows_{number}"].astype(np.int64)
                state.selectors[number] = selector = Selector(ranking, plan.k, windows, settled)
                state.thresholds[number] = min(state.thresholds[number], selector.threshold)
            return header["blocks_read"], header["checksum"]
        except KeyError:
            raise damaged(self._file.path) from None

    def _verified(
        self, parts: Iterable[UnreadSpan | Block], done: list[int], blocks_read: int, expected: int
    ) -> Iterator[UnreadSpan | Block]:
        """The parts that are not done, held back until what was read before is known to be unchanged.

        That includes the blocks that were being scanned at the save, since their thresholds pruned what was saved.
        """
        waiting = []
        for part in parts:
            if isinstance(part, Block) and self._is_read_again[part.track.number]:
                self._blocks_read, self._checksum = self._blocks_read + 1, checksum([part.chunk], self._checksum)
                if self._blocks_read == blocks_read and self._checksum != expected:
                    raise Reordered if settle_order(self._job.parts) else self._file.changed_series()
            if part.start >= done[part.track.number]:
                waiting.append(part)
            while waiting and self._blocks_read >= blocks_read:
                yield waiting.pop(0)
        if self._blocks_read < blocks_read:
            raise self._file.changed_series()

    def save_if_due(self, state: SearchState) -> None:
        if self._file.is_due():
            self.save(state)

    def save(self, state: SearchState) -> None:
        header = {
            "done": state.done,
            "pauses": state.pauses,
            "time_types": [None if kind is None else kind.name for kind in state.time_types],
            "settled": [selector.settled for selector in state.selectors],
            "blocks_read": self._blocks_read,
            "checksum": self._checksum,
        }
        windows = {f"windows_{number}": selector.windows for number, selector in enumerate(state.selectors)}
        self._file.save(header, {"counts": state.counts, **windows})
