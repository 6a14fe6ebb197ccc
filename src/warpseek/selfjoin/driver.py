"""Carrying a join through its bands, on threads or a cluster, with a bar and a checkpoint if they are wanted."""

import contextlib
import math

import numpy as np

from ..inputs.arrays import Doubles
from ..inputs.options import as_threads
from ..kernels.selfjoin.state import UNWANTED
from ..runners.progress import Progress
from .bands import BandScanner, Gatherer
from .checkpoints import Checkpoint
from .join import Mask
from .layout import Layout
from .seeds import find_seeds, repays_seeds
from .shortlist import Nearest
from .windows import Windows, as_thresholds


class Driver:
    """Finds neighbours in passes over all pairs of windows. A profile takes one pass, and motifs seldom take more."""

    def __init__(self, layout: Layout, checkpoint: Checkpoint | None) -> None:
        self._options, self._checkpoint, self._threads = layout.options, checkpoint, as_threads(layout.options.threads)
        self.nearest = Nearest(layout.join.count)
        self.threshold, self._done = math.nan, 0
        """The latest pass's threshold, or NaN before any, and the start before which its bands have ended."""
        if checkpoint is not None and (saved := checkpoint.saved) is not None:
            self.threshold, self._done = saved["cutoff"].item(), saved["done"].item()
            self.nearest.distances[:], self.nearest.neighbors[:] = saved["distances"], saved["neighbors"]
        self.windows = Windows(layout.join, self._threads)
        self._seeds: Nearest | None = None

    def guesses(self) -> Nearest:
        """A good neighbour for most windows, with an upper bound on the distance, if seeds are worth finding."""
        if self._seeds is None:
            join = self.windows.join
            if repays_seeds(join) and not join.is_euclidean:
                self._seeds = find_seeds(
                    self.windows, np.arange(join.seekers), self._threads, progress=self._options.progress
                )
            else:
                self._seeds = Nearest(join.count)
        self._seeds.add(self.nearest.known())
        return self._seeds

    def run(self, threshold: float = math.inf, wanted: Mask | None = None) -> None:
        """Make `nearest` exact for each wanted window whose neighbour is within the threshold.

        With the threshold of a pass that the checkpoint holds, only the rest of that pass is done.
        """
        windows, join, nearest = self.windows, self.windows.join, self.nearest
        if threshold != self.threshold:
            self.threshold, self._done = threshold, 0
        if self._done < join.seekers:
            self._set_thresholds(np.minimum(self.guesses().distances, threshold), wanted)
            self._scan()
        copies, originals = windows.copies, windows.originals
        nearest.distances[copies], nearest.neighbors[copies] = (
            nearest.distances[originals],
            nearest.neighbors[originals],
        )

    def _set_thresholds(self, distances: Doubles, wanted: Mask | None) -> None:
        windows = self.windows
        seeks = windows.active & (np.arange(windows.join.count) < windows.join.seekers)
        if wanted is not None:
            needed = wanted.copy()
            needed[windows.originals[wanted[windows.copies]]] = True
            seeks &= needed
        windows.thresholds[:] = np.where(seeks, as_thresholds(distances), UNWANTED)

    def _scan(self) -> None:
        scanner, options = BandScanner(self.windows), self._options
        gatherer, bands = Gatherer(scanner, self.nearest, self._threads), scanner.bands(self._done)
        total, left = (sum(map(scanner.count_pairs, each)) for each in (scanner.bands(0), bands))
        with Progress(options.progress, total=total, unit="pairs", done=total - left) as bar:
            if options.client is None:
                ends = gatherer.run(bands, bar.advance)
            else:
                from .on_cluster import run_on_cluster

                ends = run_on_cluster(scanner, self.nearest, bands, bar.advance, options.client)
            with contextlib.closing(ends):
                for band in ends:
                    if band is not None and self._checkpoint is not None and self._checkpoint.is_due():
                        gatherer.settle()
                        self._save(band.bottom)
            gatherer.settle()
        self._save(self.windows.join.seekers)

    def _save(self, done: int) -> None:
        # A band's candidate is dropped only for a better pair, which is saved or lies in a band that is still to do.
        self._done, nearest = done, self.nearest
        if self._checkpoint is not None:
            self._checkpoint.save(
                cutoff=self.threshold, done=done, distances=nearest.distances, neighbors=nearest.neighbors
            )
