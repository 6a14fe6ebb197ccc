"""Saving a join's progress. The samples are in memory, so a join is recognised by a digest of them all."""

import hashlib
from typing import Any

from ..subsequence.checkpoint_file import CheckpointFile, digest, identify_options
from .layout import Layout


class Checkpoint:
    """Named arrays in the file that the options name. `goal` is what is sought, and `settings` are its own options."""

    def __init__(self, path: Any, layout: Layout, goal: str, **settings: Any) -> None:
        join, options = layout.join, layout.options
        settings |= {"length": join.length, "exclusion": join.exclusion, "window": join.measure.itakura or join.radius}
        identity = {
            "query": digest(goal),
            "options": identify_options({**settings, "measure": join.measure, "normalize": options.normalize}),
            "series": digest(
                [join.split, join.channels, *(hashlib.sha256(a.data).hexdigest() for a in (join.values, join.eligible))]
            ),
        }
        self._file = CheckpointFile(path, layout.parts, identity)
        saved = self._file.load()
        self.saved = None if saved is None else saved.arrays

    def is_due(self) -> bool:
        return self._file.is_due()

    def save(self, **arrays: Any) -> None:
        self._file.save({}, arrays)
