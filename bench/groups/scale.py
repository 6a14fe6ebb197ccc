"""Ten billion points, and a cluster."""

import itertools
import time
from pathlib import Path

import numpy as np

from bench.environments import CORES
from bench.harness import Timing
from bench.probes import process_peak_megabytes
from bench.results import Target
from bench.sides import places
from bench.signals import CHUNK, fill_with_walk, power, scratch_folder, walk_chunks, walk_query, walk_seed

RATE = Target("Rate of a streamed search on one core, apart from generating the points", unit="million points/s")
TRILLION = Target("Projection of that rate to 10¹² points, not measured", unit="min")
MEMORY = Target("Peak memory of the whole process", at_most=300, summary="worst", unit="MB")
LINEAR = Target("Time for ten times the points", at_most=12, summary="worst")
CLUSTER = Target("Two single-threaded Dask workers against one", at_least=1.6)


def planted_start(points):
    """In the last chunk, where it is too late to help with pruning."""
    return (points - 1) // CHUNK * CHUNK + 1000


def planted_walk(query, seed, points, costs):
    """Chunks of a walk with a copy of the query in it. The time that each took to make is added to `costs`."""
    chunks = walk_chunks(seed, points)
    for first in range(0, points, CHUNK):
        start = time.thread_time()  # A reading thread shares the core with the search, so wall time would mislead.
        chunk, place = next(chunks), planted_start(points) - first
        if place < CHUNK:
            chunk[place : place + len(query)] = chunk[place] + query
        costs.append(time.thread_time() - start)
        yield chunk


def scan(query, seed, points):
    import warpseek as ws
    from warpseek.subsequence.filter_choice import compile_filter

    compile_filter()
    ws.search(query, planted_walk(query, seed, 100_000, []), threads=1)
    costs, start = [], time.perf_counter()
    matches = ws.search(query, planted_walk(query, seed, points, costs), threads=1)
    seconds = time.perf_counter() - start - sum(costs)
    return Timing(seconds, int(matches.starts[0]), "native"), process_peak_megabytes()


def stream(bench, sizes):
    query, seed, timings = walk_query(bench), walk_seed(bench), {}
    bench.call(scan, query, seed, 100_000)  # Compiles, which the fresh processes then need not.
    for points in sizes:
        timings[points], peak = bench.call(scan, query, seed, points, fresh=True)
        found, planted = timings[points].answer, planted_start(points)
        bench.check(found == planted, f"the match planted at {planted:,} was found at {found:,}")
        bench.record(MEMORY, f"{power(points)} points, match found at {found:,}", peak)
    for less, more in itertools.pairwise(sizes):
        bench.ratio(LINEAR, f"{power(less)} to {power(more)} points", timings[more], timings[less])
    name, rate = f"random walk of {power(sizes[-1])} points, query of 128", sizes[-1] / timings[sizes[-1]].seconds
    bench.record(RATE, name, rate / 1e6)
    bench.record(TRILLION, name, 1e12 / rate / 60)


def write_walk(path, seed, points):
    fill_with_walk(np.lib.format.open_memmap(path, "w+", np.int16, (points,)), seed).flush()


def cluster_search(query, path, workers):
    from distributed import Client, LocalCluster

    import warpseek as ws

    settings = {"n_workers": workers, "threads_per_worker": 1, "host": "127.0.0.1", "dashboard_address": None}
    with LocalCluster(**settings) as cluster, Client(cluster) as client:
        ws.search(query, path, k=10, client=client)  # Each worker loads its code.
        start = time.perf_counter()
        matches = ws.search(query, path, k=10, client=client)
        return Timing(time.perf_counter() - start, places(matches), "native")


def cluster(bench, points):
    if len(CORES) < 2:
        bench.skip("the cluster, which needs two cores")
        return
    name = f"`.npy` file of {power(points)} int16 points, query of 128"
    with scratch_folder() as folder:
        path = Path(folder, "walk.npy")
        bench.call(write_walk, path, walk_seed(bench), points)
        one, two = (bench.call(cluster_search, walk_query(bench), path, workers, cores=2) for workers in (1, 2))
    bench.agree(name, two.answer, one.answer, tolerance=0)
    bench.ratio(CLUSTER, name, one, two)


def run(bench):
    stream(bench, (10**7, 10**8) if bench.quick else (10**8, 10**9, 10**10))
    cluster(bench, 10**8 if bench.quick else 10**9)
