"""An NVIDIA GPU."""

import time

import numpy as np

from bench.environments import CORES
from bench.results import Target
from bench.signals import cut_query, power, recordings, walk, walk_query, walk_seed

CELLS = Target("`pairwise` in float64, the whole call", at_least=1000, unit="billion cells/s")
MATRIX = Target("That against all cores")
RESIDENT = Target("Search of a random walk that is on the GPU", at_least=20, unit="billion points/s")
PINNED = Target("The same from pinned memory, as a share of the rate of copying it", at_least=0.9)
WALK = Target("Search of a random walk against all cores")
HARD = Target("Hard searches against all cores", at_least=5, summary="worst")
TRILLION = Target("Scanning 10¹² points made on the GPU", at_most=60, summary="worst", unit="s")


def gpu_name():
    """None without a card. The simulator's times say nothing."""
    from warpseek.inputs.devices import require_gpu

    try:
        require_gpu()
    except (ModuleNotFoundError, ValueError):
        return None
    from numba import cuda

    if cuda.config.ENABLE_CUDASIM:
        return None
    name = cuda.get_current_device().name
    return name.decode() if isinstance(name, bytes) else name


def matrix(cases, window, device):
    import warpseek as ws

    return lambda: ws.pairwise(cases, window=window, device=device)


def search(query, series, device, **options):
    import warpseek as ws

    def call():
        matches = ws.search(query, series, device=device, **options)
        return np.r_[matches.starts, matches.distances]

    return call


def pinned_walk(seed, points):
    from numba import cuda

    series = cuda.pinned_array(points)
    series[:] = walk(seed, points)
    return series


def search_walk(query, seed, points, place):
    from numba import cuda

    series = pinned_walk(seed, points) if place == "pinned memory" else walk(seed, points)
    return search(query, cuda.to_device(series) if place == "the GPU" else series, "cuda" if place else "cpu")


def copy_walk(seed, points):
    from numba import cuda

    series, copy = pinned_walk(seed, points), cuda.device_array(points)
    return lambda: copy.copy_to_device(series)


def scan_parts(query, seed, size, parts):
    """The seconds spent searching one walk that CuPy makes a part at a time, where its match is, and where found."""
    import cupy

    import warpseek as ws

    overlap, generator = len(query) - 1, cupy.random.default_rng(seed)
    part, seconds, best, found = cupy.zeros(size + overlap), 0.0, None, None
    ws.search(query, cupy.asarray(query), device="cuda")
    for number in range(parts):
        part[:overlap] = part[-overlap:]
        cupy.cumsum(generator.standard_normal(size, dtype=np.float32), dtype=np.float64, out=part[overlap:])
        part[overlap:] += part[overlap - 1].item()
        if number == parts - 1:  # Too late to help with pruning.
            part[size // 2 :][: len(query)] = cupy.asarray(query) + part[size // 2].item()
        cupy.cuda.Device().synchronize()
        start = time.perf_counter()
        for match in ws.search(query, part, k=1, max_distance=best, device="cuda"):
            best, found = match.distance, number * size + match.start
        seconds += time.perf_counter() - start
    return seconds, (parts - 1) * size + size // 2, found


def time_matrices(bench, machine):
    for count, length in [(200, 100)] if bench.quick else [(5000, 100), (2000, 300), (1200, 1000)]:
        cases = bench.rng("cases", length).normal(size=(count, length)).cumsum(axis=1)
        for window in (None, 0.1):
            cpu, gpu = (bench.time(matrix, cases, window, device, cores=len(CORES)) for device in ("cpu", "cuda"))
            name = f"{count:,} × {length:,}, window {window}"
            outside = 0 if window is None else length - 1 - int(window * length)
            cells = count * (count - 1) // 2 * (length**2 - outside * (outside + 1))
            bench.agree(name, gpu.answer, cpu.answer, tolerance=0)
            bench.record(CELLS, name, cells / gpu.seconds / 1e9, note=machine)
            bench.ratio(MATRIX, name, cpu, gpu, note=machine)


def time_walk(bench, machine):
    query, seed, points = walk_query(bench), walk_seed(bench), 10**6 if bench.quick else 10**9
    cpu, timings = bench.time(search_walk, query, seed, points, None, cores=len(CORES)), {}
    for place in ("the GPU", "pinned memory", "a NumPy array"):
        name = f"{power(points)} points in {place}, query of 128"
        timings[place] = bench.time(search_walk, query, seed, points, place, cores=len(CORES))
        bench.agree(name, timings[place].answer, cpu.answer, tolerance=0)
        bench.ratio(WALK, name, cpu, timings[place], note=machine)
    name = f"{power(points)} points, query of 128"
    bench.record(RESIDENT, name, points / timings["the GPU"].seconds / 1e9, note=machine)
    bench.ratio(PINNED, name, bench.time(copy_walk, seed, points), timings["pinned memory"], note=machine)


def time_hard_searches(bench, machine):
    for name, series, spare in recordings(bench, ["noise"] if bench.quick else ["speech", "EEG", "noise"]):
        query = cut_query(bench, name, spare, 1024)
        cpu, gpu = (bench.time(search, query, series, side, window=0.1, cores=len(CORES)) for side in ("cpu", "cuda"))
        bench.agree(name, gpu.answer, cpu.answer, tolerance=0)
        bench.ratio(HARD, f"{name}, query of 1,024, 10% window", cpu, gpu, note=machine)


def run(bench):
    if (name := bench.call(gpu_name, fresh=True)) is None:
        bench.skip("the whole group, which needs an NVIDIA GPU and the `cuda` extra")
        return
    machine = f"{name} and {len(CORES)} cores"
    time_matrices(bench, machine)
    time_walk(bench, machine)
    time_hard_searches(bench, machine)
    if not bench.quick:
        seconds, planted, found = bench.call(scan_parts, walk_query(bench), walk_seed(bench), 10**8, 10**4)
        bench.check(found == planted, f"the match planted at {planted:,} was found at {found:,}")
        bench.record(TRILLION, "a random walk, query of 128", seconds, note=machine)
