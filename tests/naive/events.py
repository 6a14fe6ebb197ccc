"""Detection by brute force, sharing no code with the product."""

import numpy as np

from . import measures, search


def stretched(example, stretch):
    example, (low, high) = measures.columns(example), stretch or (1, 1)
    lengths = {round(len(example) * 1.1**power) for power in range(-50, 50) if low <= 1.1**power <= high}
    for length in sorted(lengths):
        places = np.linspace(0, len(example) - 1, length)
        yield np.array([np.interp(places, range(len(example)), channel) for channel in example.T]).T


def detect(examples, series, unlike=(), max_score=np.inf, k=None, stretch=None, overlap=0.5, amplitude=None, **options):
    """(start, stop, example, score) for each event, in order of start. `options` may name another `profile`."""
    profile, candidates = options.pop("profile", search.profile), []
    for number, example in enumerate([*examples, *unlike]):
        for query in (query for query in stretched(example, stretch) if len(query) <= len(series)):
            distances = profile(query, series, **options)
            scores, admitted = distances / np.sqrt(query.size), np.isfinite(distances)
            if amplitude is not None:
                amplitudes = search.amplitudes(query, series)
                admitted &= (amplitude[0] <= amplitudes) & (amplitudes <= amplitude[1])
            for start in np.flatnonzero(admitted & (scores <= max_score)).tolist():
                candidates.append((scores[start], distances[start], start, start + len(query), number))
    taken, covering = [], [[] for _ in series]
    for score, _, start, stop, number in sorted(candidates):
        near = (span for sample in range(start, stop) for span in covering[sample])
        if all(min(stop, b) - max(start, a) <= overlap * min(stop - start, b - a) for a, b in near):
            taken.append((start, stop, number, score))
            for sample in range(start, stop):
                covering[sample].append((start, stop))
    reported = [event for event in taken if event[2] < len(examples)][:k]
    return sorted(reported, key=lambda event: (event[0], event[2], event[1]))
