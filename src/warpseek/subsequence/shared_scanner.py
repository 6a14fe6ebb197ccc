"""Scanning for queries that share one ranking.

Most windows within the threshold lie beside a better one, of their own query or another, and will be excluded. So each
part of a block is scanned several times, under a threshold that rises to the real one. A low threshold is cheap, since
the filter discards nearly everything, and greedy selection takes the best windows first whatever comes later. So the
events that one pass proves are final, and the next pass skips every start that they exclude.
"""

import math
from collections.abc import Generator, Iterator
from dataclasses import replace
from functools import partial
from typing import Any, cast

import numpy as np
from numpy.typing import NDArray

from ..inputs.arrays import Doubles, Integers
from ..inputs.options import STANDARDIZED
from ..inputs.sources import Chunk
from ..kernels.overlaps import EXCLUDED, TAKEN, UNDECIDED
from ..kernels.selection import AMPLITUDE, QUERY, SCORE, SHARED_COLUMNS, START, STOP
from ..kernels.window_filter.state import DTW, JUDGED, SKIPPED
from .amplitudes import Amplitudes
from .filters import Filter, NoFilter, Skips, sort_skips
from .flat_stretches import outranked_starts
from .plan import Plan
from .rankings import SharedRanking, Windows, add_times, floats_of, pack_windows
from .scanner import Ranked, Scanner

# For z-normalised windows. Background begins to pass at about 0.5, so from there the threshold rises by even steps.
_PASS_SCORES = np.array([0.06, 0.12, 0.22, 0.36, 0.52, 0.68, 0.84, 1.0, 1.16])
_LEAST_RISE = 1.08  # A pass just under the real threshold would only do its work twice.
_WINDOWS_A_PART = 1 << 17  # Nothing can be proved near a part's ends, so every pass does the work there again.
_MOST_CANDIDATES = 1 << 18  # Held at once.
_LONG_CHAIN = 1024  # More undecided windows than a part's two ends usually hold.
_NO_ROWS: Windows = np.empty((0, SHARED_COLUMNS), np.int64)


class _TooMany(Exception):
    """A part holds too many windows within the threshold, as where all of them tie."""


class SharedScanner:
    """A `RankingScanner` for a plan with a `SharedRanking`, whose one threshold is a score."""

    def __init__(self, plan: Plan, expected_windows: int) -> None:
        ranking = cast(SharedRanking, plan.rankings[0])
        self._ranking, self._k = ranking, plan.k
        # A query's own best window may lose to another query's, so by itself it excludes nothing and bounds nothing.
        apart = replace(plan, exclusions=(1,) * len(plan.queries), k=None, overlap=None)
        self._new_scanner = partial(Scanner, apart, expected_windows)
        self._scanner, self._counts = self._new_scanner(), plan.new_counts()
        self._divisors = np.sqrt([query.size for query in plan.queries])
        self._amplitudes = [Amplitudes(query) for query in plan.queries]
        self._best_scores = np.empty(0)
        self._safe_size = max(_MOST_CANDIDATES // len(plan.queries), 8 * max(ranking.lengths))
        self._pass_scores = _PASS_SCORES
        if plan.normalization != STANDARDIZED:
            with np.errstate(over="ignore", invalid="ignore"):
                self._pass_scores = _PASS_SCORES * min(math.sqrt(query.var(axis=0).mean()) for query in plan.queries)

    def peek_counts(self) -> Integers:
        return self._counts.copy()

    def take_counts(self) -> Integers:
        counts = self.peek_counts()
        self._counts.fill(0)
        return counts

    def candidates(
        self, chunk: Chunk, offset: int, count: int, breaks: Integers | None, thresholds: Doubles
    ) -> Iterator[Ranked]:
        longest = max(self._ranking.lengths)
        first, step = 0, max(_WINDOWS_A_PART, 8 * longest)
        while first < count:
            size, best_scores = min(step, count - first), self._best_scores
            values = chunk.values[first : first + size + longest - 1]
            near = None
            if breaks is not None:
                near = breaks[(breaks[:, 1] > first) & (breaks[:, 0] < first + len(values))] - first
            try:
                rows = yield from self._scan_part(values, offset + first, size, near, thresholds)
            except _TooMany:  # Go on in smaller parts, without counting the abandoned part's events twice.
                step = max(size // 8, self._safe_size)
                self._scanner, self._best_scores = self._new_scanner(), best_scores
                continue
            self._add_amplitudes(rows, values)
            rows[:, [START, STOP]] += offset + first
            yield Ranked(0, add_times(rows, chunk.times, offset), offset + first + size)
            first += size

    def _scan_part(
        self, values: NDArray[Any], offset: int, count: int, breaks: Integers | None, thresholds: Doubles
    ) -> Generator[Ranked, None, Windows]:
        """Return the windows that are not sure to be excluded, with starts that count from the part's first."""
        skips = self._scanner.find_skips(values, count, breaks)
        outranked = outranked_starts(self._ranking, values, count, breaks, skips, partial(self._measure, values))
        skips = sort_skips(skips, outranked) if len(outranked) else skips
        chosen = self._scanner.choose_filter(count, can_discard=self._k is not None or thresholds[0] < np.inf)
        # Without a filter each pass costs as much as the last, and near a part's ends nothing can be proved.
        has_passes = not isinstance(chosen, NoFilter) and 0 < 8 * self._ranking.reach < count
        events, counts, chain, chain_score = [], [], _NO_ROWS, 0.0
        for pass_score in [*self._pass_scores[: None if has_passes else 0], np.inf]:
            threshold = float(thresholds[0])  # Another thread may lower it.
            is_last = not pass_score * _LEAST_RISE < threshold
            rows = yield from self._find(chosen, values, offset, count, skips, threshold if is_last else pass_score)
            counts.append(self._scanner.take_counts().sum(axis=0))
            if len(chain):
                rows = _in_order(np.concatenate([chain, rows[floats_of(rows, SCORE) > chain_score]]))
            states, _ = self._ranking.decide(rows, (0, count))
            taken = rows[states == TAKEN]
            thresholds[0] = min(thresholds[0], self._kth_score(taken))
            events.append(rows[states != EXCLUDED] if is_last else taken)
            if is_last:
                break
            skips = sort_skips(skips, self._ranking.excluded_starts(taken))
            # Where a signal repeats exactly, each tie waits for the one before, back to the part's unseen past. Later
            # passes skip what such a chain is sure to exclude. That covers its own starts, so it is carried along.
            if len(chain) + _LONG_CHAIN < np.count_nonzero(states == UNDECIDED) < count // 2:
                chain, chain_score = rows[states == UNDECIDED], pass_score
                skips = sort_skips(skips, self._ranking.starts_lost_anyway(chain, count))
        self._count_passes(counts, int(np.diff(outranked[:, 1:]).sum()))
        return _in_order(np.concatenate(events))

    def _measure(self, values: NDArray[Any], start: int) -> tuple[Doubles, Doubles]:
        distances = self._scanner.distances_at(values, start)
        return distances / self._divisors, distances

    def _find(
        self, chosen: Filter, values: NDArray[Any], offset: int, count: int, skips: Skips, score: float
    ) -> Generator[Ranked, None, Windows]:
        """Return every window that is not skipped and is within this score."""
        parts, held = [], 0
        distances = score * self._divisors * (1 + 2.0**-50)  # Dividing may round a slightly greater one to `score`.
        for found in self._scanner.scan_with(chosen, values, 0, count, skips, distances):
            if len(found.starts):
                parts.append(found)
                if (held := held + len(found.starts)) > _MOST_CANDIDATES and count > self._safe_size:
                    raise _TooMany
            if found.query == 0:  # Nothing is settled, but the caller may want to stop.
                yield Ranked(0, _NO_ROWS, offset)
        if not parts:
            return _NO_ROWS
        queries = np.repeat([part.query for part in parts], [len(part.starts) for part in parts])
        starts = np.concatenate([part.starts for part in parts])
        distances = np.concatenate([part.distances for part in parts])
        order = _by_start(starts, queries)
        order = order[distances[order] / self._divisors[queries[order]] <= score]
        rows, queries = pack_windows(starts[order], distances[order], SHARED_COLUMNS), queries[order]
        rows[:, STOP], rows[:, QUERY] = rows[:, START] + np.take(self._ranking.lengths, queries), queries
        floats_of(rows, SCORE)[:] = distances[order] / self._divisors[queries]
        return rows

    def _kth_score(self, taken: Windows) -> float:
        """Note more events, and return the score of the k-th best so far, or infinity."""
        if self._k is None:
            return np.inf
        scores = np.r_[self._best_scores, floats_of(taken, SCORE)[taken[:, QUERY] < self._ranking.reported]]
        self._best_scores = np.sort(scores)[: self._k]
        return self._best_scores[-1] if len(scores) >= self._k else np.inf

    def _count_passes(self, passes: list[Integers], outranked: int) -> None:
        """Count each window once: as the last pass left it, or if that skipped it, as an earlier pass did.

        Every pass skipped the `outranked` windows, but they were ruled out by distance, as if by DTW.
        """
        counts, earlier = passes[-1].copy(), sum(each[JUDGED] for each in passes[:-1])
        excluded = counts[SKIPPED] - passes[0][SKIPPED]
        counts[SKIPPED] -= excluded + outranked
        counts[JUDGED] += min(excluded, earlier)
        counts[DTW] += max(excluded - earlier, 0) + outranked
        counts[JUDGED + 1 :] = passes[0][JUDGED + 1 :]
        self._counts += counts

    def _add_amplitudes(self, rows: Windows, values: NDArray[Any]) -> None:
        values = np.require(values, np.float64, ["C", "A", "W"]) if len(rows) else values
        for query in np.unique(rows[:, QUERY]).tolist():
            is_own = rows[:, QUERY] == query
            floats_of(rows, AMPLITUDE)[is_own] = self._amplitudes[query].of(values, rows[is_own, START])


def _in_order(rows: Windows) -> Windows:
    return rows[_by_start(rows[:, START], rows[:, QUERY])]


def _by_start(starts: Integers, queries: Integers) -> NDArray[np.intp]:
    """By start and then query, so that the order does not depend on which pass or batch found a window."""
    return (starts * (queries.max(initial=0) + 1) + queries).argsort(kind="stable")
