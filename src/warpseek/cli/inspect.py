"""Show how a file is read: each column's role and why, its times, gaps and
pauses, and its first rows. Where it cannot be read, show its first lines."""

import argparse
import contextlib
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ..inputs.errors import OptionError
from ..inputs.names import counted, printable
from .options import add_max_gap, add_plot
from .output import check_figure, save_figure, table_lines
from .reading import add_reading, open_groups

if TYPE_CHECKING:
    from ..files.table.description import Table
    from ..inputs.sources import Chunk
    from ..sources.recording import Recording

EXAMPLES = """\
warpseek inspect log.csv
warpseek inspect rooms.csv --group-by room --plot rooms.png"""

_ROWS_SHOWN, _LINES_SHOWN, _COLUMNS_SHOWN, _CHANNELS_SHOWN, _GROUPS_SHOWN = 5, 15, 40, 8, 20


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", metavar="FILE", help="a recording, or - for standard input")
    group = parser.add_argument_group("what to show")
    add_plot(group)
    add_max_gap(group)
    add_reading(parser, groups=True)


def run(args: argparse.Namespace) -> None:
    try:
        _inspect(args)
    except OptionError as error:
        from ..files.reader import POINTER

        _show(_first_lines(Path(args.file), args.encoding))
        raise OptionError(*(part for part in error.args if not str(part).startswith(POINTER))) from None


def _inspect(args: argparse.Namespace) -> None:
    recordings = open_groups(args.file, args)
    first = next(iter(recordings.values()))
    if args.plot:
        check_figure(args.plot, first.paths)
    if table := getattr(getattr(first.origin, "reader", first.origin), "table", None):
        _show(_roles(table))
    recordings = {label: each.select(args.columns) if args.columns else each for label, each in recordings.items()}
    shown = dict(list(recordings.items())[:_GROUPS_SHOWN])
    heads = []
    for recording in shown.values():
        head, last = recording.ends()
        heads.append(head)
        print(recording.summary(), *_span(recording, head, last), sep="\n  ")
    if args.group_by:
        print(counted(len(recordings), "group") + f", of which {len(shown)} are shown" * (len(shown) < len(recordings)))
    print()
    _show(_first_rows(next(iter(shown.values())), heads[0]), end="")
    if args.plot:
        from ..plots.recordings import plot_recordings

        save_figure(plot_recordings(recordings), args.plot, first.paths)


def _show(lines: Any, end: str = "\n") -> None:
    if lines := list(lines):
        print(*lines, sep="\n", end="\n" + end)


def _roles(table: "Table") -> list[str]:
    shown = range(min(len(table.columns), _COLUMNS_SHOWN))
    columns: dict[str, list[Any]] = {
        "column": list(shown),
        "name": [table.columns[at].name or "" for at in shown],
        "role": [table.roles[at].name for at in shown],
        "because": [table.roles[at].why for at in shown],
    }
    rest = len(table.columns) - len(shown)
    return [*table_lines(list(columns), columns.values()), *[f"and {rest:,} more"] * (rest > 0)]


def _span(recording: "Recording", head: "Chunk", last: Any) -> list[str]:
    import numpy as np

    from ..inputs.durations import spell_seconds, usual_step
    from ..subsequence.display import format_times

    if head.times is None:
        return [f"{spell_seconds(len(recording) / recording.rate)} long" if recording.rate else "no times and no rate"]
    start, end = format_times(np.append(head.times[:1], last))
    step = usual_step(head.times)
    if step is None:
        return [f"from {start} to {end}, in uneven steps"]
    if recording.has_other_units:
        return [f"from {start} to {end}, in steps of {step:g}"]
    return [f"from {start} to {end}, every {spell_seconds(step)}" + f" ({1 / step:.6g} Hz)" * (step < 1)]


def _first_rows(recording: "Recording", head: "Chunk") -> list[str]:
    from ..subsequence.display import format_times

    values, times = head.cut(0, _ROWS_SHOWN)
    columns: dict[str, list[Any]] = {"sample": list(range(len(values)))}
    if times is not None:
        columns["time"] = format_times(times)
    for at in range(min(recording.channel_count, _CHANNELS_SHOWN)):
        name = recording.channels[at] if recording.channels else f"channel {at}"
        columns[f"{name} ({at})" if name in columns else name] = values[:, at].tolist()
    return table_lines(list(columns), columns.values())


def _first_lines(path: Path, encoding: str | None) -> Iterator[str]:
    """Those of a text file, numbered as messages and --skip-rows count them."""
    from ..files.streams import Stream, as_lines, as_utf8

    with contextlib.suppress(OSError, ValueError, EOFError):
        head = next(as_utf8(Stream(path).pieces(), encoding)) if path.is_file() else b"\0"
        if b"\0" not in head[:4096]:
            for number, line in enumerate(as_lines(head.removesuffix(b"\n"), _LINES_SHOWN)[:_LINES_SHOWN], 1):
                yield f"{number:>4}  {printable(line[:110].expandtabs())}"
