"""The one line that tells a user what was read."""

from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from threading import Lock

import numpy as np

from ..files.reader import listing
from ..inputs.names import counted, printable
from ..inputs.pauses import MaxGap, PauseFinder
from ..inputs.sources import Chunk, Source

SORTED = "sorted by time (positions count in that order)"
RESAMPLED = "resampled every"


class Summary:
    """Facts that a recording and its selections gather as they are read, in any order and on any thread."""

    def __init__(self) -> None:
        self.rows: int | None = None
        self.is_counting = False
        self.max_gap: MaxGap = "auto"
        self._lock = Lock()
        self.restart(None)

    def restart(self, source: Source | None) -> None:
        """Count afresh, in the channels of this source."""
        self._source, self.gaps, self.pauses = source, 0, PauseFinder(self.max_gap)
        self._edges: list[int] = []  # The start and the stop of each span that is counted, in order.

    def note(self, source: Source, start: int, chunk: Chunk) -> None:
        """Count the rows with a gap, and the pauses, each once however often it is read."""
        values, stop = chunk.values, start + len(chunk.values)
        if not self.is_counting or start == stop:
            self._source = source
            return
        finite = np.isfinite(values if values.dtype.kind == "f" else values[:0])
        rows = np.empty(0, np.intp) if finite.all() else start + np.flatnonzero(~finite.all(axis=1))
        with self._lock:
            if source is not self._source:
                self.restart(source)
            self.gaps += int(np.count_nonzero(np.searchsorted(self._edges, rows, side="right") % 2 == 0))
            first, last = bisect_left(self._edges, start), bisect_right(self._edges, stop)
            self._edges[first:last] = [start] * (first % 2 == 0) + [stop] * (last % 2 == 0)
            if chunk.times is not None and start <= self.pauses.position:
                self.pauses.feed(chunk.times[self.pauses.position - start :])

    def last_read(self, unread: Source) -> Source:
        return unread if self._source is None else self._source

    def line(self, read: Source, remarks: Sequence[str]) -> str:
        rows, names = read.length or self.rows, f" ({listing(read.channels, 4)})" if read.channels else ""
        facts = [counted(rows, "row")] if rows else []
        has_own_rate = read.rate and not any(remark.startswith(RESAMPLED) for remark in remarks)
        facts.append(counted(read.channel_count, "channel") + names + (f" at {read.rate:g} Hz" if has_own_rate else ""))
        if self._edges == [0, rows]:
            facts.append(counted(self.gaps, "gap") if self.gaps else "no gaps")
        if self.pauses.count and self.pauses.position == rows:
            facts.append(counted(self.pauses.count, "pause"))
        if read.timezone is not None:
            facts.append("times in UTC")
        return f"{printable(read.name)}: {', '.join([*facts, *remarks])}"
