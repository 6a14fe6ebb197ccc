"""The series that `cluster` groups: a labelled set, a table's rows, whole files or groups, or their periods."""

import argparse
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from ..inputs.collections import Collection, as_collection
from ..inputs.errors import OptionError
from ..inputs.names import counted
from ..inputs.sources import Chunk, Source
from ..measures import as_measure
from ..sources.opening import match_channels
from ..sources.periods import cut_periods
from ..sources.recording import Recording
from ..subsequence.display import format_times
from .labelled import FILL_REMEDY, checked_set, describe_cases, read_set
from .messages import note
from .options import comparison
from .reading import given_options, note_summaries, open_all, require_one_stream

_SET_OPTIONS = {"fill", "header", "decimal", "encoding"}


class Cases(NamedTuple):
    series: Collection
    names: dict[str, list[Any]]
    """The columns that tell the cases apart in the output."""
    channels: tuple[str, ...] | None = None
    clocks: Sequence[Source] = ()
    """The recordings whose times turn a window that is a duration into samples."""


def open_inputs(args: argparse.Namespace) -> list[Recording]:
    """The recordings, of which there are none if the one file is a labelled set."""
    require_one_stream(args.series)
    if args.rows and (args.every or args.group_by or len(args.series) > 1):
        raise ValueError(
            "--rows reads the rows of one file, so it goes with none of --every, --group-by and more files."
        )
    if args.rows and (args.fill or args.resample):
        raise ValueError("--fill and --resample work down the columns, so they would mix the series of --rows.")
    if args.offset is not None and not args.every:
        raise ValueError("--offset moves the boundaries of --every, which is not given.")
    if len(args.series) == 1 and not (args.rows or args.every or args.group_by):
        return []
    if args.rows and args.channels_first is None:
        args.channels_first = False  # Otherwise the reader would ask which way a wide table lies.
    return open_all(args.series, args)


def load_cases(recordings: list[Recording], args: argparse.Namespace) -> Cases:
    if not recordings:
        return _labelled_set(args.series[0], args)
    _, sources = match_channels(recordings[:1], recordings, args.columns)
    samples = [source.read(0, np.iinfo(np.int64).max) for source in sources]
    note_summaries(recordings, args)
    if args.rows:
        cases = _rows(sources[0], samples[0])
    elif args.every:
        cases = _periods(sources, samples, args)
    else:
        names = [source.name for source in sources]
        series = as_collection([chunk.values for chunk in samples], "series", False, remedy=FILL_REMEDY, keys=names)
        measure, odd = as_measure(comparison(args)["measure"]), (series.lengths != len(series[0])).argmax()
        measure.require_comparable(len(series[0]), names[0], len(series[odd]), names[odd])
        cases = Cases(series, {"source": names}, sources[0].channels, sources)
    note(describe_cases(cases.series))
    return cases


def _labelled_set(path: str, args: argparse.Namespace) -> Cases:
    hint = "If it is a log, cut it with --every 1d or --group-by NAME. If each row is a series, pass --rows."
    if others := sorted(given_options(args).keys() - _SET_OPTIONS) + ["resample"] * bool(args.resample):
        raise ValueError(
            f"{path} is read as a labelled set, to which --{others[0].replace('_', '-')} does not apply. {hint}"
        )
    try:
        cases, labels = read_set(path, args)
    except ValueError as error:
        raise OptionError(*(error.args if isinstance(error, OptionError) else [error]), f" {hint}") from error
    is_table = not {".ts", ".arff"} & {suffix.lower() for suffix in Path(path).suffixes}
    if is_table and (max(map(len, cases)) == 1 or _look_like_times_or_samples(labels)):
        raise ValueError(f"{path} does not seem to have a label and a series in each row. {hint}")
    names: dict[str, list[Any]] = {"case": list(range(len(cases)))}
    return Cases(checked_set(path, cases, labels), names if labels is None else names | {"label": labels.tolist()})


def _look_like_times_or_samples(labels: Any) -> bool:
    """Classes repeat, and names do not start like numbers."""
    texts = labels.astype(str).tolist()
    are_numeric = all(text.lstrip("+-")[:1].isdigit() for text in texts)
    return bool(labels.dtype.kind == "f" or (are_numeric and 2 * len(set(texts)) > len(texts) + 1))


def _rows(source: Source, samples: Chunk) -> Cases:
    names: dict[str, list[Any]] = {"case": list(range(len(samples.values)))}
    if samples.times is not None:
        names["time"] = _spelled(samples.times, source)
    remedy = "Fill it in, or put a label first in each row and pass --fill linear in place of --rows."
    return Cases(as_collection(samples.values, source.name, False, remedy=remedy), names)


def _periods(sources: list[Source], samples: list[Chunk], args: argparse.Namespace) -> Cases:
    cases: list[Any] = []
    short = with_gaps = 0
    names: dict[str, list[Any]] = {"source": [], "start": [], "stop": [], "time": []}
    for source, chunk in zip(sources, samples, strict=True):
        periods = cut_periods(source, chunk, args.every, args.offset)
        short, with_gaps = short + periods.short, with_gaps + periods.with_gaps
        cases += periods.cases
        names["source"] += [source.name] * len(periods.cases)
        names["start"] += periods.starts.tolist()
        names["stop"] += [start + len(case) for start, case in zip(periods.starts.tolist(), periods.cases, strict=True)]
        names["time"] += [] if periods.times is None else _spelled(periods.times, source)
    if isinstance(args.every, str) and any(source.timezone is not None for source in sources):
        note("the times have a zone, so periods are cut in UTC (--offset 5h moves them)")
    if isinstance(args.every, str) and samples[0].times is not None and samples[0].times.dtype.kind not in "Mm":
        note("the times are plain numbers, and are taken to be seconds (--every also takes a number of samples)")
    if short:
        note(f"left out {counted(short, 'period')} with too few samples")
    if with_gaps:
        note(f"left out {counted(with_gaps, 'period')} with gaps (--fill 3 fills short ones)")
    if max(map(len, cases), default=0) < 2:
        raise ValueError(f"--every {args.every} leaves no whole period of two or more samples without gaps.")
    if len(sources) == 1:
        del names["source"]
    names = {title: column for title, column in names.items() if column}
    return Cases(as_collection(cases, "periods", False), names, sources[0].channels, sources)


def _spelled(times: Any, source: Source) -> list[Any]:
    """Dates become text, and other times stay numbers."""
    if times.dtype.kind != "M":
        return (times / np.timedelta64(1, "s") if times.dtype.kind == "m" else times).tolist()
    in_utc = source.timezone is not None
    return [text + "Z" * in_utc for text in format_times(times, days=not in_utc)]
