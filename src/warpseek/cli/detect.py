"""Find and label every event in long recordings that is like a few examples.
The threshold is chosen from the scores unless you give one.

Events are printed in order of start. A score is the root mean square
difference between an example and a window, once they are aligned."""

import argparse
import contextlib
import time
from typing import TYPE_CHECKING, Any

from .examples import add_examples, by_label, detection_options, places_of
from .messages import as_flag, note
from .options import add_amplitude, add_comparison, add_max_gap, count, duration, output_file
from .output import as_cells, check_files, save_figure, write_rows
from .reading import add_reading, note_summaries, paths_of
from .searching import (
    add_ignore,
    add_output,
    add_running,
    cut_spans,
    ignored_spans,
    one_or_all,
    open_inputs,
    report_stats,
    search_options,
)

if TYPE_CHECKING:
    from ..events.result import Events

EXAMPLES = """\
warpseek detect 119.hea --like V=1.2s..1.8s --unlike 2.5s..3.1s --plot beats.png
warpseek detect 119.hea --like V=beat.csv --annotate 119.wsk --mark 0.2s
warpseek detect imu.csv --like walk=a.csv --like run=b.csv --stretch 0.7..1.4"""


def _mark(text: str) -> int | str:
    with contextlib.suppress(argparse.ArgumentTypeError):
        return int(text) if text.isdecimal() else duration(text)
    raise argparse.ArgumentTypeError(f"expected a sample, from 0 up, or a time such as 0.2s, but got {text!r}")


def configure(parser: argparse.ArgumentParser) -> None:
    parser.usage = "%(prog)s SERIES... --like [LABEL=]FILE|A..B ... [options]"
    parser.add_argument("files", nargs="+", metavar="SERIES", help="the recordings, which share one threshold")
    group = parser.add_argument_group("what to find")
    add_examples(group, live=False)
    group.add_argument("-k", type=count, metavar="N", help="only the N best events")
    add_amplitude(group)
    add_max_gap(group)
    add_ignore(group)
    add_comparison(parser, searching=True)
    group = add_output(parser)
    about = "save the events as .csv, .edf (EDF+), .txt (Audacity) or .wsk (WFDB)"
    group.add_argument("--annotate", type=output_file, metavar="FILE", help=about)
    group.add_argument(
        "--mark", type=_mark, metavar="AT", help="find this sample (72) or time (0.2s) of its example in each event"
    )
    add_running(parser)
    add_reading(parser, query=True, groups=True)


def run(args: argparse.Namespace) -> None:
    from .. import detect

    places = places_of(args)
    files, recordings = open_inputs(places, args.files, args)
    inputs = paths_of([*files.values(), *recordings])
    cuts, _ = cut_spans(places, recordings, args, "example")
    examples, unlike = by_label(args, files | cuts)
    _check_outputs(args, examples, recordings, inputs)

    ignore, options = ignored_spans(recordings, args), search_options(args) | detection_options(args)
    began = time.perf_counter()
    events = detect(examples, one_or_all(recordings, args), unlike=unlike, ignore=ignore, **options)
    seconds = time.perf_counter() - began

    for recording in files.values():
        note(recording.summary())
    note_summaries(recordings, args)
    note(events.summary())
    if remark := events.stats.remark(as_flag):
        note(remark)
    if args.stats:
        report_stats({"": events.stats}, seconds)
    _write(args, events, recordings, inputs)


def _check_outputs(
    args: argparse.Namespace, examples: dict[str, list[Any]], recordings: list[Any], inputs: list[Any]
) -> None:
    """Refuse before the search whatever would fail after it."""
    from ..events.export import require_annotatable
    from ..events.result import place_mark
    from ..files.annotations import check_annotations

    check_files([args.plot], inputs, annotate=args.annotate, checkpoint=args.checkpoint)
    if args.annotate:
        format = check_annotations(args.annotate, inputs, list(examples))
        require_annotatable(args.annotate, format, recordings[: 1 if args.join else None])
    if args.mark is not None:
        if "-" in args.files:
            raise ValueError("--mark reads the recording again, which standard input does not allow. Save it first.")
        if args.resample != "query":  # That would change the examples' lengths.
            lengths = [each.length or len(each) for group in examples.values() for each in group if each.repeatable]
            place_mark(args.mark, lengths, recordings)


def _write(args: argparse.Namespace, events: "Events", recordings: list[Any], inputs: list[Any]) -> None:
    from ..events.export import write_events

    columns = events.columns()
    try:
        if args.mark is not None:
            columns["mark"] = events.marks(args.mark)
        if args.annotate:
            write_events(events, args.annotate, columns.get("mark"))
        if args.plot:
            save_figure(events.plot(), args.plot, inputs)
    finally:  # A file that fails must not cost the printed events.
        write_rows(as_cells(columns, recordings, args.format), args.format)
