"""Events from examples.

The rule for `max_score="auto"` was chosen on the TUNING records, with other seeds than these, and on the strides,
gestures and digits. The HELD_OUT records had no part in it.
"""

import csv
import tracemalloc

import numpy as np

from bench.results import Target
from bench.signals import QUICK_POINTS, power, read, walk_chunks, walk_query, walk_seed

TUNING, HELD_OUT = (106, 119, 201, 214, 228), (116, 200, 210, 219, 233)
"""Those with 50 ventricular beats or more. Record 100, which has one, was also used in tuning."""
TASKS = {
    "five ventricular examples": 0.89,
    "five ventricular examples and five normal counter-examples": 0.94,
    "five normal examples": 0.96,
}
BEFORE, AFTER, TOLERANCE = 0.2, 0.4, 0.15  # Seconds from a beat's label.

NOISE = Target("Events in white noise", at_most=0, summary="worst", unit="events")
MARKS = Target("Mean error of `marks` at the R peaks of normal beats", summary="worst", unit="ms")
TEN = Target("Time of `detect` with ten examples over that of their ten profiles", at_most=0.5, summary="worst")
LENGTHS = Target("Time of `detect` at seven lengths over that at one", at_most=4, summary="worst")
GROWTH = Target("Peak memory that `detect` allocates, for ten times the samples and few events", at_most=1.2)


def f1(places, truth, tolerance, uncounted=()):
    """Each true place may be hit once. A miss beside one of the `uncounted` places is no fault."""
    places, uncounted = np.asarray(places)[:, None], np.asarray(uncounted)
    nearest = np.abs(places - truth).argmin(axis=1)
    hits = np.unique(nearest[np.abs(places[:, 0] - truth[nearest]) <= tolerance])
    is_near = (np.abs(places - truth) <= tolerance).any(axis=1)
    excused = np.count_nonzero(~is_near & (np.abs(places - uncounted) <= tolerance).any(axis=1))
    return 2 * len(hits) / (len(places) - excused + len(truth))


class Record:
    """A record's first lead, and the places of its labelled beats that have room for a whole window."""

    def __init__(self, header):
        import wfdb

        import warpseek as ws

        recording, labels = ws.read_series(header, [0]), wfdb.read_annotations(header.with_suffix(".atr"))
        self.series, self.rate = np.asarray(recording, float).ravel(), recording.rate
        self.before, self.after = round(BEFORE * self.rate), round(AFTER * self.rate)
        fits = (labels.sample >= self.before) & (labels.sample + self.after <= len(self.series))
        self.ventricular, self.normal, self.uncounted = (
            labels.sample[fits & np.isin(labels.symbol, list(symbols))] for symbols in ("V", "NLR", "FfQ")
        )

    def draw(self, rng, beats):
        return [self.series[beat - self.before : beat + self.after] for beat in rng.choice(beats, 5, replace=False)]


def score_record(header, generators):
    """The mean F1 of each of TASKS."""
    import warpseek as ws

    record, scores = Record(header), []
    for rng in generators:
        odd, usual = record.draw(rng, record.ventricular), record.draw(rng, record.normal)
        tasks = (odd, None, record.ventricular), (odd, usual, record.ventricular), (usual, None, record.normal)
        for examples, unlike, truth in tasks:
            places = ws.detect(examples, record.series, unlike=unlike).starts + record.before
            scores.append(f1(places, truth, TOLERANCE * record.rate, record.uncounted))
    return np.reshape(scores, (-1, len(TASKS))).mean(axis=0)


def header_of(bench, number):
    return bench.data(f"long/{'mitdb' if number in (106, 119, 200, 233) else 'mitdb90'}/{number}.hea")


def beats(bench):
    seeds, scores = range(1 if bench.quick else 10), {}
    for number in (201, 210) if bench.quick else (*TUNING, *HELD_OUT):
        if (header := header_of(bench, number)) is None:
            return
        scores[number] = bench.call(score_record, header, [bench.rng(number, seed) for seed in seeds])
    for column, (task, least) in enumerate(TASKS.items()):
        for half, numbers in (("all", scores), ("tuning", TUNING), ("held-out", HELD_OUT)):
            own = {number: row[column] for number, row in scores.items() if number in numbers}
            goal = least if half == "all" else None
            target = Target(f"Mean F1 of `detect` from {task}: {half} records", at_least=goal, unit="F1")
            note = "" if half == "all" else ", ".join(f"{number}: {value:.2f}" for number, value in own.items())
            bench.record(target, f"{len(own)} records, {len(seeds)} seeds", np.mean(list(own.values())), note=note)


def score_classes(series, spans, labels, examples):
    """The mean F1 of the classes when each is sought by itself, and when all share one ranking."""
    import warpseek as ws

    middles, tolerance = spans.mean(axis=1), np.median(np.diff(spans)) / 2
    together = ws.detect(examples, series)
    scores = [
        [f1((events.starts + events.stops) / 2, middles[labels == label], tolerance) for events in (alone, shared)]
        for label, own in examples.items()
        for alone, shared in [(ws.detect(own, series), together[together.labels == label])]
    ]
    return np.mean(scores, axis=0)


def gestures(bench):
    """The test set's gestures end to end in random order, and examples from the training set."""
    import warpseek as ws

    paths = [bench.data(f"uea/UWaveGestureLibrary_{part}.ts.gz") for part in ("TRAIN", "TEST")]
    if None in paths:
        return None
    (train, known), (test, labels) = (map(np.asarray, ws.read_dataset(path)[:2]) for path in paths)
    rng = bench.rng("gestures")
    order = rng.permutation(len(test))[: 40 if bench.quick else None]
    edges = np.arange(len(order) + 1) * test.shape[1]
    examples = {label: list(rng.permutation(train[known == label])[:5]) for label in np.unique(labels[order])}
    return np.concatenate(test[order]), np.c_[edges[:-1], edges[1:]], labels[order], examples


def digits(bench):
    """Twelve mel cepstral coefficients of 25 ms, every 10 ms, and examples from among the words spoken."""
    from scipy.fft import dct

    sound, table = read(bench, "long/speech/digits.wav"), bench.data("long/speech/digits.csv")
    if sound is None or table is None:
        return None
    frames = np.lib.stride_tricks.sliding_window_view(sound.ravel(), 200)[::80]
    energy = np.abs(np.fft.rfft(frames * np.hanning(200), 256)) ** 2
    edges, frequencies = 700 * np.expm1(np.linspace(0, np.log1p(4000 / 700), 26)), np.fft.rfftfreq(256, 1 / 8000)
    bands = np.array([np.interp(frequencies, edges[band : band + 3], [0, 1, 0]) for band in range(24)])
    series = dct(np.log(energy @ bands.T + 1e-8 * energy.mean()), norm="ortho")[:, :12]
    rows = list(csv.DictReader(table.read_text().splitlines()))
    spans, labels = (
        np.array([(int(r["start"]), int(r["end"])) for r in rows]) // 80,
        np.array([r["digit"] for r in rows]),
    )
    rng, wanted = bench.rng("digits"), np.unique(labels)[: 2 if bench.quick else None]
    examples = {label: [series[a:b] for a, b in rng.permutation(spans[labels == label])[:5]] for label in wanted}
    return series, spans, labels, examples


def score_strides(walk):
    """The guide's stride against the walk's 16, which are its best 16 matches."""
    import warpseek as ws

    stride = walk[7945:8423]
    return f1(ws.detect([stride], walk).starts, ws.search(stride, walk, k=16, window=0.1).starts, 200)


def count_in_noise(header, rng, samples):
    import warpseek as ws

    record = Record(header)
    examples = [*record.draw(rng, record.ventricular), *record.draw(rng, record.normal)]
    return len(ws.detect(examples, rng.normal(size=samples)))


def mark_errors(header, rng):
    """In milliseconds, by the path and by a fixed offset from each event's start."""
    import warpseek as ws

    record = Record(header)
    events = ws.detect(record.draw(rng, record.normal), record.series)
    marks = np.array([events.marks(record.before), events.starts + record.before])
    errors = np.abs(marks[:, :, None] - record.normal).min(axis=2) / record.rate
    return 1000 * errors[:, errors[1] <= TOLERANCE].mean(axis=1)


def other_signals(bench):
    for name, case in (("eight gestures", gestures(bench)), ("spoken digits", digits(bench))):
        if case is not None:
            alone, together = bench.call(score_classes, *case)
            record_f1(bench, f"{name}, five examples of each, each sought alone", alone)
            record_f1(bench, f"{name}, five examples of each, all in one ranking", together)
    if (walk := read(bench, "long/imu/short_walk.csv")) is not None:
        record_f1(bench, "strides, one example", bench.call(score_strides, walk))
    samples = 10**5 if bench.quick else 10**6
    for number in (210, 233):
        if (header := header_of(bench, number)) is not None:
            found = bench.call(count_in_noise, header, bench.rng("noise", number), samples)
            bench.record(NOISE, f"ten beats of record {number} in {power(samples)} samples", found)
    if (header := header_of(bench, 233)) is not None:
        by_path, by_offset = bench.call(mark_errors, header, bench.rng("marks"))
        bench.record(MARKS, "record 233", by_path, note=f"{by_offset:.1f} ms by a fixed offset")


def our_detection(examples, series, **options):
    import warpseek as ws
    from warpseek.subsequence.filter_choice import compile_filter

    compile_filter()
    return lambda: len(ws.detect(examples, series, threads=1, **options))


def our_profiles(examples, series):
    import warpseek as ws

    return lambda: [ws.distance_profile(example, series, threads=1).min() for example in examples]


def peak_megabytes(examples, seed, samples):
    import warpseek as ws

    our_detection(examples, np.arange(10_000.0))()
    tracemalloc.start()
    ws.detect(examples, walk_chunks(seed, samples), max_score=0.08, stretch=(0.9, 1.1), threads=1)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak / 1e6


def speed(bench):
    for number in (233,) if bench.quick else (200, 233):
        if (header := header_of(bench, number)) is None:
            continue
        record, rng = Record(header), bench.rng("speed", number)
        odd, usual = record.draw(rng, record.ventricular), record.draw(rng, record.normal)
        series = record.series[: QUICK_POINTS // 2 if bench.quick else None]
        for cpu in bench.cpus:
            ours, profiles = (bench.time(side, odd + usual, series, on=cpu) for side in (our_detection, our_profiles))
            bench.ratio(TEN, f"record {number}", ours, profiles)
            for name, examples in (("one ventricular beat", odd[:1]), ("ten beats", odd + usual)):
                timers = (bench.timer(our_detection, examples, series, stretch=s, on=cpu) for s in ((0.7, 1.4), None))
                bench.ratio(LENGTHS, f"record {number}, {name}", *bench.in_turns(*timers))
    examples = [walk_query(bench, length) for length in (128, 200)]
    sizes = (3 * 10**6, 3 * 10**7) if bench.quick else (10**7, 10**8)
    small, large = (bench.call(peak_megabytes, examples, walk_seed(bench), samples) for samples in sizes)
    name = f"a stream of a random walk, {sizes[0]:,} to {sizes[1]:,} samples"
    bench.record(GROWTH, name, large / small, note=f"{large:.1f} MB / {small:.1f} MB")


def record_f1(bench, task, value):
    bench.record(Target(f"Mean F1 of `detect` on {task}", unit="F1"), task, value)


def run(bench):
    beats(bench)
    other_signals(bench)
    speed(bench)
