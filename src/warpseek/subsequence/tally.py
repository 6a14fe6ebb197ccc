"""All that a search has established so far."""

from typing import Any

import numpy as np

from ..inputs.arrays import Doubles
from .job import Job
from .on_threads import Candidates, Report
from .scanner import STAGES
from .selection import Selector


class Tally:
    """Between one block's reports and the next's, it is all that is needed to carry on."""

    def __init__(self, job: Job) -> None:
        plan = job.plan
        self.selectors = [Selector(exclusion, plan.k) for exclusion in plan.exclusions]
        self.limits: Doubles = np.full(len(plan.queries), job.max_distance)
        """Shared with the scanners, which read and lower them as they go."""
        self.counts = np.zeros((len(plan.queries), len(STAGES)), np.int64)
        self.done = [0] * len(job.sources)
        """For each recording, the sample before which every window's start is dealt with."""
        self.time_types: list[np.dtype[Any] | None] = [None] * len(job.sources)

    def add(self, report: Report) -> None:
        if isinstance(report, Candidates):
            selector = self.selectors[report.query]
            selector.feed(report.windows, report.stop)
            # A scanner may write over this with a looser limit of its own, which is slower but as safe.
            if selector.threshold < self.limits[report.query]:
                self.limits[report.query] = selector.threshold
        else:
            self.counts += report.counts
            self.done[report.recording], self.time_types[report.recording] = report.stop, report.time_type
