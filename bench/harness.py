"""What a group is given: it times sides, checks that they agree, and records figures."""

import contextlib
import functools
import statistics
import zlib
from typing import Any, NamedTuple

import numpy as np

from .environments import CPUS, Worker, versions
from .results import Case, Target
from .worker import measure

ROUNDS = 3


class Timing(NamedTuple):
    seconds: float
    answer: Any
    on: str


def show_seconds(seconds):
    scale, unit = (1, "s") if seconds >= 1 else (1e3, "ms") if seconds >= 1e-3 else (1e6, "µs")
    return f"{seconds * scale:.3g} {unit}" if seconds * scale < 100 else f"{seconds * scale:.0f} {unit}"


class Bench:
    """One group's view of a run.

    `on` names where a function runs: "native", "avx2" or "generic" for warpseek compiled for that CPU, "peers" for
    aeon, dtaidistance, STUMPY and tslearn, and "ucr" for ucrdtw. Functions, arguments and answers are pickled.
    """

    def __init__(self, run, group, *, data, cpus, save, further=None):
        self.quick = run.quick
        self.cpus = [cpu for cpu in cpus if cpu != "generic"]  # Those on which every ratio should hold.
        self.generic = "generic" in cpus
        self._run, self._group, self._data, self._save = run, group, data, save
        self._further, self._workers = further, {}

    def rng(self, *labels):
        """A generator fixed by the run's seed and the labels, so a case is the same whatever else runs."""
        return np.random.default_rng([self._run.seed, zlib.crc32(repr(labels).encode())])

    def data(self, relative):
        """The path of some real data, or None, with a note in the results, if it is absent."""
        path = self._data / relative
        if not path.exists():
            self.skip(f"cases that need {relative}, which is not in the data folder (--data)")
            return None
        return path

    def further_sets(self):
        """{archive: its sets' training files}, from the folder that `--further` names, if any."""
        archives = {}
        for train in sorted(self._further.resolve().glob("*/*_TRAIN.*")) if self._further else ():
            archives.setdefault(train.parent.name, []).append(train)
        return archives

    def further_signals(self):
        """{name: samples}, from the same folder."""
        return (
            {path.stem: np.load(path) for path in sorted(self._further.glob("signals/*.npy"))} if self._further else {}
        )

    def skip(self, what):
        if what not in self._group.skipped:
            self._group.skipped.append(what)
            print(f"  Skipped: {what}", flush=True)

    def call(self, function, /, *args, on="native", cores=1, fresh=False, **options):
        """Run a module-level function in a pinned worker. A `fresh` worker serves this call alone."""
        if fresh:
            with contextlib.closing(Worker(on)) as worker:
                return worker.call(function, args, options, cores)
        if on not in self._workers:
            self._workers[on] = Worker(on)
            self._run.versions["native" if on in CPUS else on] = self._workers[on].call(versions)
        return self._workers[on].call(function, args, options, cores)

    def time(self, prepare, /, *args, on="native", cores=1, **options):
        """Time, once it is warm, the call without arguments that `prepare(*args, **options)` returns."""
        return Timing(*self.call(measure, prepare, args, options, on=on, cores=cores), on)

    def timer(self, *args, **options):
        """`time`, put off for `in_turns`."""
        return functools.partial(self.time, *args, **options)

    def in_turns(self, *timers):
        """Each timer's median over a few rounds, so that one slow spell of the machine settles no side's time."""
        rounds = [[timer() for timer in timers] for _ in range(1 if self.quick else ROUNDS)]
        return [
            timings[0]._replace(seconds=statistics.median(timing.seconds for timing in timings))
            for timings in zip(*rounds, strict=True)
        ]

    def check(self, holds, message):
        """Fail the run, once it has ended, unless this holds."""
        if not holds:
            self._group.failures.append(message)
            print(f"  FAILED: {message}", flush=True)

    def agree(self, name, ours, theirs, tolerance=1e-9):
        same = np.shape(ours) == np.shape(theirs) and np.allclose(ours, theirs, rtol=tolerance, atol=tolerance)
        self.check(same, f"{name}: the answers differ")

    def record(self, targets, name, value, *, cpu="native", note="", **tags):
        """Count a case towards a target, or towards each of a list of them."""
        targets = [targets] if isinstance(targets, Target) else targets
        self._group.cases += [Case(target, cpu, name, float(value), note, tags) for target in targets]
        print(f"  {targets[0].show(value):>12}  {cpu:<7}  {name}{f'  ({note})' if note else ''}", flush=True)
        self._save()

    def ratio(self, targets, name, numerator, denominator, *, note="", **tags):
        """Record one timing over another: the peer's over ours for a speed-up."""
        cpu = next(side.on for side in (denominator, numerator) if side.on in CPUS)
        times = f"{show_seconds(numerator.seconds)} / {show_seconds(denominator.seconds)}"
        note = f"{times}, {note}" if note else times
        self.record(targets, name, numerator.seconds / denominator.seconds, cpu=cpu, note=note, **tags)

    def close(self):
        for worker in self._workers.values():
            worker.close()
