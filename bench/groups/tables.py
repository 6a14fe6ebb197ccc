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
from bench.signals import CHUNK, power, scratch_folder, walk, walk_chunks, walk_query, walk_seed

SPEED = Target("Time of searching a CSV over that of PyArrow reading those columns", at_most=1.3, summary="worst")
ALL_COLUMNS = Target("The same with all 50 columns compared, where the search itself takes most time", at_most=1.3)
UNPARSED = Target("The same with day-first dates that PyArrow leaves as text")
MEMORY = Target("Peak memory for ten times the rows", at_most=1.2)
LINEAR = Target("Time for ten times the rows", at_most=12)
PASSES = Target("Reading of a file for 32 queries", at_most=1, unit="pass")
GROUPS = Target("Time of searching a CSV of 1,000 groups over that of PyArrow reading it", at_most=3, summary="worst")
WIDE, GROUP_COUNT = 50, 1000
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


def save(path, columns):
    import pyarrow as pa
    import pyarrow.csv

    with path.open("wb") as file:
        pyarrow.csv.write_csv(pa.table(columns), file, pyarrow.csv.WriteOptions(quoting_style="none"))
        file.flush()
        os.fsync(file.fileno())


def seconds_from_2023(offsets):
    return (1_700_000_000 + offsets).astype("datetime64[s]")


def write_wide(path, seed, rows):
    walks = np.random.default_rng(seed).normal(size=(WIDE, rows)).cumsum(axis=1).round(3)
    save(path, {"time": seconds_from_2023(np.arange(rows))} | {f"c{at}": each for at, each in enumerate(walks)})


def write_groups(path, seed, rows, in_turns):
    """One walk cut into equal parts, which lie one below another or take turns."""
    import pyarrow as pa

    order = np.arange(rows).reshape(GROUP_COUNT, -1)
    order = (order.T if in_turns else order).ravel()
    group, step = np.divmod(order, rows // GROUP_COUNT)
    labels = pa.array([f"meter {at:03}" for at in range(GROUP_COUNT)]).take(group)
    save(path, {"meter": labels, "time": seconds_from_2023(step), "value": walk(seed, rows).round(3)[order]})


def group_search(query, path):
    import warpseek as ws

    return lambda: places(ws.search(query, ws.read_groups(path, "meter"), k=10, threads=1))


def group_places(query, seed, rows):
    return places(our_search(query, dict(enumerate(walk(seed, rows).round(3).reshape(GROUP_COUNT, -1))), k=10)())


def pyarrow_options(columns, spelling):
    """Only the columns in use, with nothing to infer. Day-first dates are parsed too, unless they are left as text."""
    import pyarrow as pa
    import pyarrow.csv

    types = {"time": pa.type_for_alias(spelling if spelling in ("int64", "string") else "timestamp[s]")}
    types |= {name: pa.string() if name == "meter" else pa.float64() for name in columns or ["value"]}
    parsers = [spelling] if spelling == DAY_FIRST else None
    return {
        "read_options": pyarrow.csv.ReadOptions(use_threads=False),
        "convert_options": pyarrow.csv.ConvertOptions(
            column_types=types, include_columns=list(types), timestamp_parsers=parsers
        ),
    }


def pyarrow_read(path, columns=None, spelling=None):
    """In blocks. To hold the whole table, PyArrow would wait longer for fresh memory than it takes to parse."""
    import pyarrow.csv

    return lambda: sum(batch.num_rows for batch in pyarrow.csv.open_csv(path, **pyarrow_options(columns, spelling)))


def file_search(query, path, columns=None):
    search = our_search(query, path, k=10, columns=columns)
    return lambda: places(search())


def array_places(query, path, columns=None):
    import pyarrow.csv

    table = pyarrow.csv.read_csv(path, **pyarrow_options(columns, "string"))
    return places(our_search(query, np.column_stack([table[name] for name in columns or ["value"]]), k=10)())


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


def speed(bench, name, query, path, spelling=None, columns=None, target=SPEED):
    peer, ours = bench.in_turns(
        bench.timer(pyarrow_read, path, columns, spelling), bench.timer(file_search, query, path, columns)
    )
    bench.agree(name, ours.answer, bench.call(array_places, query, path, columns), tolerance=0)
    bench.ratio(target, name, ours, peer)


def compile_narrowing():
    from warpseek.files.delimited import narrowing

    narrowing.compile_narrowing()  # As `warpseek compile` does, or else the first few searches of such a file.


def wide(bench, query, path, seed, rows):
    bench.call(compile_narrowing)
    bench.call(write_wide, path, seed, rows)
    speed(bench, f"{rows:,} rows, 1 of {WIDE} columns", query, path, columns=["c7"])
    for count, target in (3, SPEED), (WIDE, ALL_COLUMNS):
        shape = bench.rng("wide", count).normal(size=(len(query), count)).cumsum(axis=0)
        speed(
            bench,
            f"{rows:,} rows, {count} of {WIDE} columns",
            shape,
            path,
            columns=[f"c{at}" for at in range(count)],
            target=target,
        )


def groups(bench, query, path, seed, rows):
    expected = bench.call(group_places, query, seed, rows)
    for in_turns, layout in enumerate(["one below another", "taking turns"]):
        bench.call(write_groups, path, seed, rows, in_turns)
        reading = bench.timer(pyarrow_read, path, ["meter", "value"])
        peer, ours = bench.in_turns(reading, bench.timer(group_search, query, path))
        bench.agree(layout, ours.answer, expected, tolerance=0)
        bench.ratio(GROUPS, f"{power(rows)} rows, {layout}", ours, peer)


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
        speed(bench, f"{power(rows)} rows with day-first dates", query, dated, DAY_FIRST)
        speed(bench, f"{power(rows)} rows with day-first dates", query, dated, "string", target=UNPARSED)
        bench.call(write_csv, small, seed, rows, "int64")
        speed(bench, f"{power(rows)} rows with seconds", query, small, "int64")
        passes(bench, small)
        wide(bench, query, dated, seed, rows // 25)
        groups(bench, query, dated, seed, rows)

        name = f"{power(rows)} to {power(10 * rows)} rows"
        bench.call(write_csv, large, seed, 10 * rows, "int64")
        growth(bench, name, query, small, large)
        less, more = (bench.call(process_peak, query, path, fresh=True) for path in (small, large))
        bench.record(MEMORY, name, more / less, note=f"{more:.0f} MB / {less:.0f} MB")
