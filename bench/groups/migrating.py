"""The calls on the page for those who migrate, each run against its library."""

import math
import re
from importlib import import_module
from pathlib import Path

import numpy as np

from bench.results import Target

PAGE = Path(__file__).resolve().parents[2] / "docs" / "migrating.md"
MODULES = {
    "aeon": ["aeon.distances", "aeon.classification.distance_based"],
    "dtaidistance": ["dtaidistance"],
    "dtw-python": ["dtw"],
    "fastdtw": ["fastdtw"],
    "librosa": ["librosa"],
    "tslearn": ["tslearn.metrics", "tslearn.preprocessing", "tslearn.neighbors"],
    "STUMPY": ["stumpy"],
    "UCR Suite": ["_ucrdtw"],
}
DEFINED = 'usual = ws.DTW(cost="euclidean", diagonal=2)', 'summed = ws.DTW(cost="euclidean")'
DEFINED += ('same = dict(measure="euclidean", exclusion=math.ceil(m / 4) + 1)',)

PREDICTED = "_.fit(X, labels).predict(Y)"
# For a row whose two results are not alike as they stand: what to compare. `_` is the value of the row's own code.
COMPARED = {
    "path, cost =": ("np.append(path, cost)", "np.append(alignment.path, alignment.distance**2)"),
    "path, distance =": ("np.append(path, distance)", "np.append(alignment.path, alignment.distance)"),
    "ddtw_distance": ("_", "ws.distance(*((s[1:-1] - s[:-2] + (s[2:] - s[:-2]) / 2) / 2 for s in (x, y))) ** 2"),
    "KNeighbors": (PREDICTED, PREDICTED),
    "lb_envelope": ("np.ravel(_)", "np.ravel(_)"),
    "TimeSeriesScaler": ("dtw(*_.fit_transform([x, y]))", "ws.distance(x, y, normalize=normalize)"),
    "match(": ("_.astype(float)", "np.column_stack((_.distances, _.starts))"),
    "mp = stump": ("[mp.P_, mp.I_]", "[profile.distances, profile.neighbors]"),
    "stump(": ("_.P_", "_.distances"),
    "motifs(": ("sorted(_[1][0, :2])", "motifs.starts[0]"),
    "location, distance =": ("[location, distance]", "[best.start, best.distance]"),
}


def read_rows():
    """{library: [(its code, our code)]}, from the first code in each cell. "No equal" claims nothing."""
    tables = re.findall(r"^\| ([\w -]+) \| warpseek \|\n\|---\|---\|\n((?:\|.*\n)+)", PAGE.read_text(), re.MULTILINE)
    rows = {}
    for library, body in tables:
        for cells in (line.split(" | ") for line in body.splitlines() if "No equal" not in line):
            rows.setdefault(library, []).append([re.search(r"`([^`]+)`", cell)[1] for cell in cells])
    return rows


def evaluate(modules, snippets, inputs):
    """Each snippet's result, in one namespace of the inputs and the names that they take from the modules."""
    names = {"np": np, "math": math, **inputs}
    if modules is None:
        names["ws"] = import_module("warpseek")
        exec("\n".join(DEFINED), names)
    used = set(re.findall(r"\w+", str(snippets))) - set(names)
    if modules == MODULES["dtaidistance"]:
        import_module("dtaidistance.dtw_ndim")  # The package does not load it.
    for module in map(import_module, modules or ()):
        names |= {name: getattr(module, name) for name in used if name != "_" and hasattr(module, name)}
    results = []
    for written, compared in snippets:
        code = written.replace("n_jobs=4", "n_jobs=1")  # A worker has one core, and aeon refuses to ask for more.
        exec(code if re.match(r"[\w, ]+=", code) else f"_ = {code}", names)
        results.append(np.asarray(eval(compared, names), dtype=float))
    return results


def run(bench):
    rng = bench.rng("migrating")
    # Above 0, since dtaidistance's LB_Keogh is looser below it.
    x, y, query = 30 + rng.normal(size=(3, 40)).cumsum(axis=1)
    (X, Y), (U, V) = rng.normal(size=(2, 6, 40)), rng.normal(size=(2, 40, 3))
    T, B = rng.normal(size=(2, 400)).cumsum(axis=1)
    inputs = {"x": x, "y": y, "X": X, "Y": Y, "U": U, "V": V, "labels": np.arange(6), "costs": rng.random((30, 40))}
    inputs |= {"query": query, "series": T, "T": T, "A": T, "B": B, "m": 20, "d": 9.0, "k": 3}
    bench.check(all(f"`{line}`" in PAGE.read_text() for line in DEFINED), "the page defines its names otherwise")
    for library, rows in read_rows().items():
        if bench.quick and library in ("aeon", "tslearn", "STUMPY"):
            continue  # They compile for a minute or more.
        compared = [next((both for key, both in COMPARED.items() if row[0].startswith(key)), "__") for row in rows]
        theirs, ours = ([(row[side], both[side]) for row, both in zip(rows, compared, strict=True)] for side in (0, 1))
        expected = bench.call(evaluate, MODULES[library], theirs, inputs, on="ucr" if "UCR" in library else "peers")
        for (code, _), found, wanted in zip(rows, bench.call(evaluate, None, ours, inputs), expected, strict=True):
            bench.agree(f"{library}'s `{code}`", found, wanted, tolerance=1e-6)
        bench.record(Target(f"Rows of the migration page run against {library}", unit="rows"), library, len(rows))
