"""Events as a file of annotations."""

import csv
import io
from collections.abc import Sequence

import numpy as np

from ..files import annotations
from ..files.output import AnyPath, write_whole
from ..inputs.arrays import Doubles, Integers
from ..inputs.durations import steps_between
from ..inputs.errors import Option, OptionError
from ..inputs.names import spreadsheet_cell
from ..inputs.sources import Source
from ..sources.durations import first_times, step_of
from ..subsequence.display import as_cells
from .result import Events


def write_events(events: Events, path: AnyPath, marks: Integers | None) -> None:
    sources = events._searched.sources
    inputs: list[AnyPath] = [*events._examples.paths, *{file for source in sources for file in source.paths}]
    format = annotations.check_annotations(path, inputs, list(map(str, events._examples.labels)))
    recordings = [sources[number] for number in np.unique(events._recordings)] or sources[:1]
    require_annotatable(path, format, recordings)
    source, labels = recordings[0], list(map(str, events.labels))
    if format == "csv":
        content = _as_csv(events, marks)
    elif format == "wfdb":
        middles = (events.starts + events.stops) // 2
        content = annotations.as_wfdb(middles if marks is None else marks, labels, source.rate)
    else:
        encode = annotations.as_edf if format == "edf" else annotations.as_audacity
        content = encode(*_in_seconds(events, marks, source), labels)
    with write_whole(path, inputs=inputs) as file:
        file.write(content)


def require_annotatable(path: AnyPath, format: annotations.Format, recordings: Sequence[Source]) -> None:
    if format != "csv" and len(recordings) > 1:
        raise ValueError(
            f"{path} can annotate one recording, but there are {len(recordings)}. Write a .csv file, which names "
            "each event's recording, or write each recording's events to a file of their own."
        )
    if format in ("edf", "audacity") and not step_of(recordings[0]):
        raise OptionError(
            f"{path} needs times in seconds, but {recordings[0].name} has no steady rate. Open it with its ",
            Option("rate"),
            ", or write a .csv file.",
        )


def _in_seconds(events: Events, marks: Integers | None, source: Source) -> tuple[Doubles, Doubles]:
    """Each event's onset from the recording's first sample, and its duration."""
    step, first = step_of(source) or 0, first_times(source)
    onsets = events.starts.astype(np.float64) * step
    if first is not None and len(events):  # Stored times may pause, so samples cannot be counted.
        times = np.r_[first[:1], np.array(list(events.times))]  # type: ignore[arg-type]
        onsets = steps_between(times).cumsum()
    if marks is None:
        return onsets, np.multiply(events.stops - events.starts, step, dtype=np.float64)
    return onsets + (marks - events.starts) * step, np.zeros(len(events))


def _as_csv(events: Events, marks: Integers | None) -> bytes:
    columns = events.columns() | ({} if marks is None else {"mark": marks})
    cells = as_cells(columns, events._searched.sources, "csv")
    for title in {"source", "label"} & set(cells):
        cells[title] = [spreadsheet_cell(str(cell)) for cell in cells[title]]
    text = io.StringIO()
    csv.writer(text, lineterminator="\n").writerows([list(cells), *zip(*cells.values(), strict=True)])
    return text.getvalue().encode()
