"""All that a search has established so far."""

from typing import Any

import numpy as np

from ..inputs.arrays import Doubles
from .job import Job
from .on_threads import Candidates, Report
from .selection import Selector


class SearchState:
    """Between one block's reports and the next's, it is all that is needed to carry on, so a checkpoint saves it."""

    def __init__(self, job: Job) -> None:
        plan = job.plan
        self.selectors = [Selector(ranking, plan.k) for ranking in plan.rankings]
        self.thresholds: Doubles = np.array([job.options.threshold] * len(self.selectors))
        """Shared with the scanners, which read and lower them as they go."""
        self.counts = plan.new_counts()
        self.pauses = 0
        self.done = [0] * len(job.sources)
        """For each recording, the first start that is not yet searched."""
        self.time_types: list[np.dtype[Any] | None] = [None] * len(job.sources)

    def add(self, report: Report) -> None:
        if isinstance(report, Candidates):
            selector = self.selectors[report.ranking]
            selector.feed(report.windows, report.stop)
            # There is no lock, so a scanner may write a looser threshold over this one. That is slower but as safe.
            if selector.threshold < self.thresholds.item(report.ranking):
                self.thresholds[report.ranking] = selector.threshold
        else:
            self.counts += report.counts
            self.pauses += report.pauses
            self.done[report.recording], self.time_types[report.recording] = report.stop, report.time_type
