"""Dividing a join into bands of consecutive windows, and gathering what the bands find."""

import contextlib
from collections.abc import Callable, Generator, Iterator
from typing import NamedTuple

import numpy as np

from ..runners.threads import chain_in_order
from . import exhaustive
from .euclidean import EuclideanFilter
from .shortlist import Bounded, Judged, Nearest, Shortlist, judge_candidates
from .warped import WarpedFilter, repays_filter
from .windows import Windows

_FEWEST_SHARED = 1 << 18  # Judging fewer values is not worth handing to other threads.


class Band(NamedTuple):
    """The pairs whose earlier window starts from `top` up to `bottom`."""

    top: int
    bottom: int


class BandScanner:
    """Takes bands through whichever filter suits the measure. Any number of threads may share one."""

    def __init__(self, windows: Windows) -> None:
        self.windows, join = windows, windows.join
        self._filter: EuclideanFilter | WarpedFilter | None = None
        if join.is_euclidean:
            self._filter = EuclideanFilter(windows)
        elif repays_filter(join):
            self._filter = WarpedFilter(windows)

    def bands(self, first: int, stop: int | None = None) -> list[Band]:
        """Those from the start `first`, which is 0 or a band's bottom, up to `stop` or the end."""
        size = exhaustive.BAND_SIZE if self._filter is None else self._filter.band_size
        stop = stop or self.windows.join.seekers
        return [Band(top, min(top + size, stop)) for top in range(first, stop, size)]

    def count_pairs(self, band: Band) -> int:
        join, rows = self.windows.join, band.bottom - band.top
        if join.split:
            return rows * (join.count - join.split)
        most, fewest = (max(0, join.count - join.exclusion - row) for row in band)
        return (most * (most + 1) - fewest * (fewest + 1)) // 2

    def scan(self, band: Band) -> Iterator[float | Judged | Bounded | None]:
        """Yields the share that is done, what it had to judge on the way, and at last what it has not judged."""
        windows = self.windows
        if self._filter is None:
            yield from exhaustive.judge_band(windows, *band)
        elif windows.active[band.top : band.bottom].any():
            shortlist = Shortlist(windows)
            for share, candidates in self._filter.scan(*band):
                shortlist.add(candidates)
                # Where DTW only bounds the measure, the judge alone can lower the thresholds.
                if shortlist.is_crowded or not windows.join.measure.is_dtw:
                    yield from judge_candidates(windows, shortlist.take())
                yield share
            yield shortlist.take()


class Gatherer:
    """Runs bands on this machine's threads, and keeps each window's nearest neighbour."""

    def __init__(self, scanner: BandScanner, nearest: Nearest, threads: int) -> None:
        self._scanner, self._nearest, self._threads = scanner, nearest, threads
        self._shortlist = Shortlist(scanner.windows)

    def run(self, bands: list[Band], advance: Callable[[int], None]) -> Generator[Band | None, None, None]:
        """Yields each band as it ends, in order, and None between. `advance` is told of the pairs that are done."""
        done: dict[Band, int] = {}
        told = 0

        def scan(band: Band) -> Iterator[Judged | Bounded | Band | None]:
            pairs = self._scanner.count_pairs(band)
            for report in self._scanner.scan(band):
                if isinstance(report, float):  # Reports are read in order, but the bar counts every thread's work.
                    done[band] = int(report * pairs)
                yield None if isinstance(report, float) else report
            done[band] = pairs
            yield band

        with contextlib.closing(chain_in_order(scan, bands, threads=self._threads, size=_bytes_of)) as reports:
            for report in reports:
                if isinstance(report, Judged):
                    self._nearest.add(report)
                elif isinstance(report, Bounded):
                    self._shortlist.add(report)
                    if self._shortlist.is_crowded:
                        self.settle()
                else:
                    reached = sum(list(done.values()))
                    advance(reached - told)
                    told = reached - (0 if report is None else done.pop(report))
                    yield report

    def settle(self) -> None:
        """Judge the waiting candidates, so that the nearest neighbours take in all the bands that have ended."""
        windows, candidates = self._scanner.windows, self._shortlist.take()
        parts = [candidates]
        if self._threads > 1 and len(candidates.windows) * windows.join.length > _FEWEST_SHARED:
            owners = candidates.windows * self._threads // windows.join.seekers
            parts = [candidates.take(np.flatnonzero(owners == owner)) for owner in range(self._threads)]
        reports = chain_in_order(lambda part: judge_candidates(windows, part), parts, threads=self._threads)
        with contextlib.closing(reports):
            for judged in reports:
                if judged is not None:
                    self._nearest.add(judged)


def _bytes_of(report: Judged | Bounded | Band | None) -> int:
    return 24 * len(report.windows) if isinstance(report, Judged | Bounded) else 0
