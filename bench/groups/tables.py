"""Searching a CSV file."""

import os
import time
from functools import partial
from pathlib import Path

import numpy as np

from bench.harness import Timing
from bench.probes import bytes_read, process_peak_megabytes
from bench.results import Target
from bench.sides import our_search, places
from bench.signals import CHUNK, power, scratch_folder, walk_chunks, walk_query, walk_seed

SPEED = Target("Time of searching a CSV over that of PyArrow reading it on one thread", at_most=1.3, summary="worst")
MEMORY = Target("Peak memory for ten times the rows", at_most=1.2)
LINEAR = Target("Time for ten times the rows", at_most=12)
PASSES = Target("Reading of a file for 32 queries", at_most=1, unit="pass")
DAY_FIRST = "%d/%m/%Y %H:%M:%S"


def write_csv(path, seed, rows, time_type, spelling=None):
    import pyarrow as pa
    import pyarrow.compute
    import pyarrow.csv

    with path.open("wb") as file:
        for index, values in enumerate(walk_chunks(seed, rows)):
            seconds = 1_700_000_000 + index * CHUNK + np.arange(len(values))
            times = pa.array(seconds.astype(time_type))
            times = pyarrow.compute.strftime(times, spelling) if spelling else times
            options = pyarrow.csv.WriteOptions(include_header=index == 0, quoting_style="none")
            pyarrow.csv.write_csv(pa.table({"time": times, "value": values.round(3)}), file, options)
        file.flush()
        os.fsync(file.fileno())  # Otherwise the system writes it back in the middle of a timing.


def read_table(path):
    import pyarrow.csv

    return pyarrow.csv.read_csv(path, read_options=pyarrow.csv.ReadOptions(use_threads=False))


def pyarrow_read(path):
    return lambda: read_table(path).num_rows


def file_search(query, path):
    search = our_search(query, path, k=10)
    return lambda: places(search())


def array_places(query, path):
    return places(our_search(query, read_table(path)["value"].to_numpy(), k=10)())


def time_from_cache(query, path):
    """One search of a file that was just read through, since the system may drop a large one from its cache."""
    search = file_search(query, path)
    with path.open("rb") as file:
        while file.read(1 << 20):
            pass
    start = time.perf_counter()
    search()
    return Timing(time.perf_counter() - start, None, "native")


def process_peak(query, path):
    file_search(query, path)()
    return process_peak_megabytes()


def bytes_for_many(queries, path):
    import warpseek as ws

    ws.search_many(queries[:2], path, threads=1)  # Imports and compiled code are read too.
    return bytes_read(lambda: ws.search_many(queries, path, threads=1))


def speed(bench, name, query, path, note=""):
    peer, ours = bench.in_turns(bench.timer(pyarrow_read, path), bench.timer(file_search, query, path))
    bench.agree(name, ours.answer, bench.call(array_places, query, path), tolerance=0)
    bench.ratio(SPEED, name, ours, peer, note=note)


def growth(bench, name, query, small, large):
    more, less = bench.in_turns(*(partial(bench.call, time_from_cache, query, path) for path in (large, small)))
    bench.ratio(LINEAR, name, more, less, note="both from the page cache")


def passes(bench, path):
    queries = list(bench.rng("queries").normal(size=(32, 128)).cumsum(axis=1))
    read, size = bench.call(bytes_for_many, queries, path), path.stat().st_size
    # Whole passes: the top of a file is also read to learn its layout.
    bench.check(read >= size, "the file was not read through system calls, so its passes were not counted")
    bench.record(PASSES, "`search_many` on a CSV", round(read / size), note=f"{read:,} bytes read of {size:,}")


def run(bench):
    rows, seed, query = 10**6 if bench.quick else 10**7, walk_seed(bench), walk_query(bench)
    with scratch_folder() as folder:
        dated, small, large = (Path(folder, f"{name}.csv") for name in ("dated", "small", "large"))
        bench.call(write_csv, dated, seed, rows, "datetime64[s]")
        speed(bench, f"{power(rows)} rows with dates", query, dated)
        bench.call(write_csv, dated, seed, rows, "datetime64[s]", DAY_FIRST)
        speed(bench, f"{power(rows)} rows with day-first dates", query, dated, "which PyArrow leaves as text")
        bench.call(write_csv, small, seed, rows, "int64")
        speed(bench, f"{power(rows)} rows with seconds", query, small)
        passes(bench, small)

        name = f"{power(rows)} to {power(10 * rows)} rows"
        bench.call(write_csv, large, seed, 10 * rows, "int64")
        growth(bench, name, query, small, large)
        less, more = (bench.call(process_peak, query, path, fresh=True) for path in (small, large))
        bench.record(MEMORY, name, more / less, note=f"{more:.0f} MB / {less:.0f} MB")
