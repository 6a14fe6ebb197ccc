"""The flags that say how files are read, and opening files with them."""

import argparse
from pathlib import Path
from typing import TYPE_CHECKING, Any

from .messages import note
from .options import Group, count, duration, fill

if TYPE_CHECKING:
    from ..sources.recording import Recording


def _names(text: str) -> list[str]:
    import csv

    return [name.strip() for name in next(csv.reader([text], skipinitialspace=True)) or [""]]


def _time(text: str) -> str | bool:
    return False if text.lower() == "none" else text


def _switch(keyword: str, value: bool, help: str) -> dict[str, Any]:
    return {"dest": keyword, "action": "store_const", "const": value, "help": help}


FLAGS: dict[str, dict[str, Any]] = {
    "columns": {"type": _names, "metavar": "A,B", "help": "the channels, by name or by position among them from 0"},
    "time": {"type": _time, "metavar": "COLUMN", "help": "the time column's name or position, or none"},
    "rate": {"type": float, "metavar": "HZ", "help": "samples a second, where the file has no times"},
    "part": {"metavar": "NAME", "help": "the Excel sheet, HDF5 dataset, netCDF or MATLAB variable, or FASTA record"},
    "input-format": {
        "metavar": "NAME",
        "help": "text, numbers, parquet, feather, excel, npy, raw, audio, wfdb, edf, hdf5, netcdf, matlab or fasta",
    },
    "delimiter": {"metavar": "C", "help": "what separates a table's cells: a character, tab or space"},
    "decimal": {"metavar": "C", "help": "the decimal mark: . or ,"},
    "header": _switch("header", True, "the first row holds names"),
    "no-header": _switch("header", False, "the first row holds samples"),
    "skip-rows": {"type": int, "metavar": "N", "help": "the lines at the top to pass over"},
    "day-first": _switch("day_first", True, "01/02/2024 is in February"),
    "month-first": _switch("day_first", False, "01/02/2024 is in January"),
    "time-format": {"metavar": "FORMAT", "help": "how times are spelled, as for strptime: %%y-%%m-%%d"},
    "gaps": {"type": _names, "metavar": "A,B", "help": "other words or numbers that mean a missing value"},
    "sort": _switch("sort", True, "the table is one series: put it in order of time, whatever that shuffles"),
    "encoding": {"metavar": "NAME", "help": "the text's encoding, such as utf-16 or cp1252"},
    "dtype": {"metavar": "TYPE", "help": "the numbers in raw binary, such as int16 or '>f4'"},
    "channel-count": {"type": count, "metavar": "N", "help": "the interleaved channels in raw binary"},
    "channels-first": _switch("channels_first", True, "an array is (channels, time)"),
    "channels-last": _switch("channels_first", False, "an array is (time, channels)"),
}
_DESTS = {flag: settings.get("dest", flag.replace("-", "_")) for flag, settings in FLAGS.items()}
# These describe what one kind of file holds, so a query of another kind does not inherit them.
_PARTICULAR = ("time", "part", "input_format", "header", "skip_rows", "encoding", "time_format")


def add_reading(parser: argparse.ArgumentParser, *, query: bool = False, groups: bool = False) -> None:
    """With `query`, each flag has a twin for the query's file. With `groups`, the command calls `open_groups`."""
    about = "Most files need none of these, and a message says when one does."
    if query:
        about += "\nTo give the query's file its own, start a flag with --query-, as in --query-part."
    group = parser.add_argument_group("how files are read", about)
    for flag, settings in FLAGS.items():
        group.add_argument(f"--{flag}", **settings)
        if query:
            twin: dict[str, Any] = {**settings, "dest": f"query_{_DESTS[flag]}", "help": argparse.SUPPRESS}
            group.add_argument(f"--query-{flag}", **twin)
    if groups:
        about = "the column, or columns, whose labels part a table in long format into series"
        group.add_argument("--group-by", type=_names, metavar="A,B", help=about)
    add_fill(group)
    about = "put the samples on an even grid with this step, such as 30min"
    group.add_argument(
        "--resample",
        type=(lambda text: text if text == "query" else duration(text)) if query else duration,
        metavar="STEP",
        help=about + "; query brings the query to the recording's rate" * query,
    )


def add_fill(group: Group) -> None:
    about = "interpolate gaps of up to so many samples (3) or so long (2h); linear fills any"
    group.add_argument("--fill", type=fill, metavar="LIMIT", help=about)


def open_series(path: str, args: argparse.Namespace) -> "Recording":
    """All of a file's channels: the library applies --columns, since it depends on both sides of a comparison."""
    return prepare(_open(path, given_options(args) | {"columns": None}), args)


def open_groups(path: str, args: argparse.Namespace) -> dict[str, "Recording"]:
    """A file's groups by their labels, or without --group-by the whole file by its name."""
    if not args.group_by:
        return {path: open_series(path, args)}
    from ..sources.groups import label_of
    from ..sources.reading import read_groups

    options = given_options(args) | {"columns": None}
    groups = read_groups(path, args.group_by, format=options.pop("input_format", None), **options)
    return {label_of(key): prepare(group, args) for key, group in groups.items()}


def open_all(paths: list[str], args: argparse.Namespace) -> list["Recording"]:
    """Each file, or each group of each. The groups of a single file are named by their labels alone."""
    opened = [pair for path in paths for pair in open_groups(path, args).items()]
    for label, recording in opened if len(paths) == 1 and args.group_by else ():
        recording.name = label
    return [recording for _, recording in opened]


def paths_of(recordings: list["Recording"]) -> list[Any]:
    """Every file that they read, which no output may replace."""
    return list({path for recording in recordings for path in recording.paths})


def note_summaries(recordings: list["Recording"], args: argparse.Namespace) -> None:
    """Say what was read. Of many groups, the first few stand for all."""
    shown = recordings[: 5 if args.group_by else None]
    for recording in shown:
        note(recording.summary())
    if len(shown) < len(recordings):
        note(f"and {len(recordings) - len(shown):,} more groups")


def open_query(path: str, args: argparse.Namespace, *, beside: str) -> "Recording":
    options = given_options(args) | {"columns": None}
    if Path(path).suffix.lower() != Path(beside).suffix.lower():
        options = {keyword: value for keyword, value in options.items() if keyword not in _PARTICULAR}
    return prepare(_open(path, options | given_options(args, "query_")), args, is_query=True)


def prepare(recording: "Recording", args: argparse.Namespace, *, is_query: bool = False) -> "Recording":
    """The recording resampled and filled, as far as the flags ask, and counting its gaps for the summary."""
    from ..inputs.pauses import as_max_gap

    max_gap = getattr(args, "max_gap", "auto")
    is_on_grid = is_query and not (recording.rate or recording.has_times)  # As the library takes such a query to be.
    if args.resample not in (None, "query") and not is_on_grid:
        recording, max_gap = recording.resample(args.resample, max_gap=max_gap), None
    if args.fill is not None:
        recording = recording.fill(args.fill, max_gap=max_gap)
    recording.count_gaps(as_max_gap(max_gap))
    return recording


def require_one_stream(paths: list[str]) -> None:
    if paths.count("-") > 1:
        raise ValueError("Standard input (-) can be read only once, but is named twice.")


def given_options(args: argparse.Namespace, prefix: str = "") -> dict[str, Any]:
    given = {dest: value for dest in _DESTS.values() if (value := getattr(args, prefix + dest, None)) is not None}
    return given | {"gaps": ["--"]} if given.get("gaps") == [] else given  # Older argparse drops that value.


def _open(path: str, options: dict[str, Any]) -> "Recording":
    from ..sources.reading import read_series

    return read_series(path, format=options.pop("input_format", None), **options)
