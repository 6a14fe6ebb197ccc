"""All that a search has established so far."""

from typing import Any

import numpy as np

from ..inputs.arrays import Doubles
from .job import Job
from .on_threads import Candidates, Report
from .scanner import STAGES
from .selection import Selector


class SearchState:
    """Between one block's reports and the next's, it is all that is needed to carry on, so a checkpoint saves it."""

    def __init__(self, job: Job) -> None:
        plan = job.plan
        self.selectors = [Selector(exclusion, plan.k) for exclusion in plan.exclusions]
        self.thresholds: Doubles = np.full(len(plan.queries), job.options.threshold)
        """Shared with the scanners, which read and lower them as they go."""
        self.counts = np.zeros((len(plan.queries), len(STAGES)), np.int64)
        self.pauses = 0
        self.done = [0] * len(job.sources)
        """For each recording, the first start that is not yet searched."""
        self.time_types: list[np.dtype[Any] | None] = [None] * len(job.sources)

    def add(self, report: Report) -> None:
        if isinstance(report, Candidates):
            selector = self.selectors[report.query]
            selector.feed(report.windows, report.stop)
            # There is no lock, so a scanner may write a looser threshold over this one. That is slower but as safe.
            if selector.threshold < self.thresholds[report.query]:
                self.thresholds[report.query] = selector.threshold
        else:
            self.counts += report.counts
            self.pauses += report.pauses
            self.done[report.recording], self.time_types[report.recording] = report.stop, report.time_type
