"""Matches as columns, ready to be written."""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from ..sources.recording import Recording


def as_cells(
    arrays: Mapping[str, Any], recordings: Sequence["Recording"], format: str, *, live: bool = False
) -> dict[str, list[Any]]:
    """Dates become text. Other times stay numbers, except in a table, where their decimal points line up.

    With `live`, more matches may follow, so one at midnight keeps its time of day.
    """
    import numpy as np

    from ..subsequence.display import format_times

    cells = {title: values.tolist() for title, values in arrays.items()}
    if (times := arrays.get("time")) is None:
        return cells
    if times.dtype.kind == "m":
        times = times / np.timedelta64(1, "s")
    if times.dtype.kind not in "fiu":
        in_utc = {recording.name for recording in recordings if recording.timezone is not None}
        sources = cells.get("source") or [recordings[0].name] * len(times)
        texts = format_times(times, days=not (live or in_utc))
        cells["time"] = [text + "Z" * (source in in_utc) for text, source in zip(texts, sources, strict=True)]
    elif format == "table" and times.dtype.kind == "f":
        places = max((len(text.partition(".")[2]) for text in format_times(times)), default=0)
        cells["time"] = [f"{time:.{places}f}" for time in times.tolist()]
    else:
        cells["time"] = times.tolist()
    return cells
