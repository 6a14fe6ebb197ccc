"""Short queries in everyday recordings."""

from bench.groups.search import time_checked, time_peer
from bench.labelled import on_further
from bench.results import Target
from bench.signals import cut_query, recordings, split

SIGNALS = ("ECG", "ECG at 90 Hz", "power demand", "EEG", "random walk", "steps", "spikes")
MOST_POINTS = 600_000
WARPED = ((24, 5), (24, 20), (50, 10), (100, 5), (100, 20), (200, 10), (1024, 1))  # Lengths and windows in percent.
STRAIGHT = ((24, 0), (100, 0), (256, 0), (1024, 0))

DTW = Target("DTW against `ucrdtw`, queries of 24 to 200 at 5 to 20% and of 1,024 at 1%", at_least=60)
EUCLIDEAN = Target("Euclidean against `ucrdtw` at radius 0, queries of 24 to 1,024", at_least=45)
WORST = Target("The worst of all those cases", at_least=16, summary="worst")
ROUGH = Target("The worst with a query of 24 in steps or spikes", at_least=16, summary="worst")


def compare(bench, signal, series, spare, row=lambda target: target):
    for length, percent in (WARPED[1], STRAIGHT[1]) if bench.quick else WARPED + STRAIGHT:
        query = cut_query(bench, signal, spare, length)
        job = time_peer(bench, signal, query, series[:MOST_POINTS], percent, in_core=False)
        targets = [DTW if percent else EUCLIDEAN, WORST]
        if length == 24 and signal in ("steps", "spikes"):
            targets.append(ROUGH)
        for cpu in bench.cpus:
            bench.ratio(list(map(row, targets)), job.name, job.peer, time_checked(bench, job, cpu))


def run(bench):
    for signal, series, spare in recordings(bench, SIGNALS):
        compare(bench, signal, series, spare)
    for signal, values in bench.further_signals().items():
        compare(bench, f"further {signal}", *split(bench, values), on_further)
