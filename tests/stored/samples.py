"""The inputs behind the stored fixtures. They come from whole-number arithmetic, so no library's version moves them."""

import os
from pathlib import Path

import numpy as np

LENGTH = 400_000
MODIFIED = 1_700_000_000 * 10**9  # A checkpoint knows a file by its time of last change, which git does not keep.


def walk(length=LENGTH):
    counter = np.arange(length, dtype=np.uint64)
    return (counter * counter * np.uint64(0x9E3779B97F4A7C15) >> np.uint64(60)).astype(np.int64).cumsum() - (
        15 * np.arange(length) // 2
    )


def long_query():
    return walk()[1000:1128] + np.arange(128) % 3


def stream():
    return iter(np.array_split(walk().astype(float), 37))


def write_long_files(folder):
    """`walk.npy`, and `walk.csv`, whose times pause for a day before sample 1,064."""
    np.save(Path(folder, "walk.npy"), np.column_stack([walk()[::-1], walk()]).astype("<f4"))
    seconds = np.arange(LENGTH) + 86_400 * (np.arange(LENGTH) >= 1064)
    rows = "".join(f"{second},{value}\n" for second, value in zip(seconds.tolist(), walk().tolist(), strict=True))
    Path(folder, "walk.csv").write_bytes(b"time,level\n" + rows.encode())
    for name in ("walk.npy", "walk.csv"):
        os.utime(Path(folder, name), ns=(MODIFIED, MODIFIED))


def checkpointed_searches():
    """The series and the options of each search that has a stored checkpoint."""
    import warpseek as ws

    return {
        "array": (walk().astype(float), {"k": 3, "measure": "mdc", "normalize": "center"}),
        "file": (ws.read_series("walk.npy", columns=1), {"k": 3, "ignore": (990, 1010)}),
        "stream": (stream(), {"max_distance": 2.5, "window": 3, "exclusion": 100}),
        "table": ("walk.csv", {"k": 3, "max_gap": 60}),
        "table_without_max_gap": ("walk.csv", {"k": 3}),
    }


def short_series():
    """Shape (60, 2)."""
    return walk(120).reshape(2, 60).T.astype(float)


def cases():
    """Twelve labelled cases of shape (10, 2)."""
    return walk(240).reshape(12, 2, 10).transpose(0, 2, 1) % 17.0, np.array(list("aabbccabcabc"))
