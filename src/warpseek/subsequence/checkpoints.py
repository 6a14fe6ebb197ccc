"""Saving a search's progress, and resuming from it."""

import hashlib
import json
import os
import time
import zipfile
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

import numpy as np

from ..files.output import check_output, write_whole
from ..inputs.fingerprints import checksum, stamp_files
from ..inputs.sources import Reordered, Source
from ..sources.joined import JoinedSource
from ..sources.opening import settle_order
from .blocks import Block, Stretch, divide
from .job import Job
from .selection import Selector
from .tally import Tally

FORMAT, VERSION = "warpseek checkpoint", 1

_LEAST_SECONDS = 1.0
_WORK_TO_SAVING = 50
_PROBES, _PROBE_SAMPLES = 16, 1024


class Checkpoint:
    """A search's file of progress.

    A recording that has a fingerprint is recognised by that, and resumed without reading what is done. Any other is
    read again from its start, and must give the checksum that it gave before.
    """

    def __init__(self, path: str | os.PathLike[str], job: Job) -> None:
        self._path, self._job = Path(path), job
        check_output(path, [file for source in job.sources for file in _files_of(source)])
        self._saved = _load(self._path) if self._path.exists() and self._path.stat().st_size else None
        prints = [_fingerprint(source) for source in job.sources]
        self._checked = [fingerprint is None for fingerprint in prints]
        self._identity = _identify(job, prints)
        self._blocks_read = self._checksum = 0
        self._due = 0.0
        for part, digest in self._identity.items():
            if self._saved and self._saved[0]["identity"].get(part) != digest:
                raise self._refusal(part)

    def _refusal(self, part: str) -> ValueError:
        other = {"query": "for another query", "options": "with other options"}.get(
            part, "of another or a changed series"
        )
        return ValueError(f"checkpoint {self._path} is from a search {other}. Delete it, or name another file.")

    def resume(self, tally: Tally, firsts: list[int | None]) -> Iterator[Stretch | Block]:
        """Fill a new tally from the file, the first time only, and return the work that is left."""
        saved, self._saved, self._blocks_read, self._checksum = self._saved, None, 0, 0
        expected = (0, 0) if saved is None else self._restore(tally, *saved)
        firsts = [
            None if checked else done or first
            for first, checked, done in zip(firsts, self._checked, tally.done, strict=True)
        ]
        return self._verified(divide(self._job, firsts), list(tally.done), *expected)

    def _restore(self, tally: Tally, header: dict[str, Any], arrays: dict[str, Any]) -> tuple[int, int]:
        plan = self._job.plan
        tally.done, tally.counts = header["done"], arrays["counts"].astype(np.int64)
        tally.time_types = [name and np.dtype(name) for name in header["time_types"]]
        for query, settled in enumerate(header["settled"]):
            selector = Selector(plan.exclusions[query], plan.k, arrays[f"windows_{query}"].astype(np.int64), settled)
            tally.selectors[query], tally.limits[query] = selector, min(tally.limits[query], selector.threshold)
        return header["blocks_read"], header["checksum"]

    def _verified(
        self, pieces: Iterable[Stretch | Block], done: list[int], blocks_read: int, expected: int
    ) -> Iterator[Stretch | Block]:
        # The checksum also covers the blocks that were in flight, since their thresholds pruned what was saved.
        waiting = []
        for piece in pieces:
            if isinstance(piece, Block) and self._checked[piece.track.number]:
                self._blocks_read, self._checksum = self._blocks_read + 1, checksum([piece.chunk], self._checksum)
                if self._blocks_read == blocks_read and self._checksum != expected:
                    raise Reordered if settle_order(self._job.sources) else self._refusal("series")
            if piece.start >= done[piece.track.number]:
                waiting.append(piece)
            while waiting and self._blocks_read >= blocks_read:
                yield waiting.pop(0)
        if self._blocks_read < blocks_read:
            raise self._refusal("series")

    def save_if_due(self, tally: Tally) -> None:
        if (began := time.monotonic()) >= self._due:
            self.save(tally)
            self._due = began + max(_LEAST_SECONDS, _WORK_TO_SAVING * (time.monotonic() - began))

    def save(self, tally: Tally) -> None:
        header = {
            "format": FORMAT,
            "version": VERSION,
            "identity": self._identity,
            "done": tally.done,
            "time_types": [None if kind is None else kind.name for kind in tally.time_types],
            "settled": [selector.settled for selector in tally.selectors],
            "blocks_read": self._blocks_read,
            "checksum": self._checksum,
        }
        arrays: dict[str, Any] = {f"windows_{i}": selector.windows for i, selector in enumerate(tally.selectors)}
        with write_whole(self._path) as file:
            np.savez(file, header=np.frombuffer(json.dumps(header).encode(), np.uint8), counts=tally.counts, **arrays)


def _load(path: Path) -> tuple[dict[str, Any], dict[str, Any]]:
    try:
        with path.open("rb") as file, np.lib.npyio.NpzFile(file, allow_pickle=False) as archive:
            header = json.loads(archive["header"].tobytes())
            if header["format"] != FORMAT:
                raise KeyError(header["format"])
            arrays, version = dict(archive), header["version"]
    except (zipfile.BadZipFile, AttributeError, EOFError, KeyError, TypeError, ValueError):
        raise ValueError(
            f"{path} is not a warpseek checkpoint, or is damaged. Name a new file to start afresh."
        ) from None
    if version != VERSION:
        raise ValueError(
            f"checkpoint {path} has format version {version}, but this warpseek reads version {VERSION}. "
            "Finish the search with the release that began it, or delete the file."
        )
    return header, arrays


def _files_of(source: Source) -> list[Any]:
    if isinstance(source, JoinedSource):
        return [file for part in source.parts for file in _files_of(part)]
    return list(getattr(source, "paths", ()))


def _fingerprint(source: Source) -> str | None:
    if not source.seekable:
        return None
    if isinstance(source, JoinedSource):
        parts = [_fingerprint(part) for part in source.parts]
        return None if None in parts else str(parts)
    if files := _files_of(source):  # Samples from all along catch a rewrite that kept a file's size and date.
        starts = np.linspace(0, max(0, (source.length or 0) - _PROBE_SAMPLES), _PROBES, dtype=np.int64).tolist()
        probed = checksum(source.read(start, start + _PROBE_SAMPLES) for start in starts)
        return f"{stamp_files(files)} {source.channels} {source.fingerprint()} {probed}"
    return source.fingerprint()


def _identify(job: Job, fingerprints: list[str | None]) -> dict[str, str]:
    plan, ignored = job.plan, [None if spans is None else spans.tolist() for spans in job.ignored]
    lengths = [source.length if source.seekable else None for source in job.sources]
    settings = [plan.radii, plan.exclusions, plan.k, str(plan.measure), plan.normalization]
    parts = {
        "query": [query.tolist() for query in plan.queries],
        "series": [fingerprints, lengths, [stamp_files(_files_of(source)) for source in job.sources]],
        "options": [settings, job.max_distance, job.max_gap, ignored],
    }
    return {name: hashlib.sha256(json.dumps(part).encode()).hexdigest() for name, part in parts.items()}
