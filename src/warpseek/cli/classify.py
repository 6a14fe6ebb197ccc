"""Learn from the labelled series in TRAIN, label those in TEST, and print the
accuracy and a confusion table. Without TEST, cross-validate on TRAIN.

Files are in the UCR and UEA archives' formats: .ts, .tsv, .txt or .arff."""

import argparse
from collections import Counter
from typing import Any

from ..inputs.names import counted
from .labelled import checked_set, read_set
from .options import add_comparison, add_progress, add_threads, comparison, count, output_file
from .output import table_lines, write_rows
from .reading import FLAGS, add_fill

EXAMPLES = """\
warpseek classify GunPoint_TRAIN.tsv GunPoint_TEST.tsv --window auto
warpseek classify GunPoint_TRAIN.tsv GunPoint_TEST.tsv --model ridge
warpseek classify Libras_TRAIN.ts --folds 5 --measure mdc --predictions out.csv"""

# Past this many classes, a square table is wider than a terminal.
MOST_CLASSES_ACROSS = 20
CASES_A_STEP = 256


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("train", metavar="TRAIN", help="labelled series")
    parser.add_argument("test", metavar="TEST", nargs="?", help="the series to classify, with or without labels")
    parser.add_argument(
        "--model",
        choices=("neighbors", "ridge"),
        default="neighbors",
        help="the nearest neighbours' vote, or kernel ridge, which is usually more accurate (default: neighbors)",
    )
    parser.add_argument("-k", type=count, default=1, metavar="N", help="how many neighbours vote (default: 1)")
    parser.add_argument(
        "--weights", choices=("uniform", "distance"), default="uniform", help="how votes count (default: uniform)"
    )
    parser.add_argument("--metric", choices=("ldml", "lmnn"), help="first learn a map of the channels")
    parser.add_argument("--folds", type=count, metavar="N", help="stratified folds, without TEST (default: 5)")
    parser.add_argument("--seed", type=int, default=0, metavar="N", help="shuffles the folds (default: 0)")
    parser.add_argument(
        "--predictions", type=output_file, metavar="FILE", help="write each series' predicted label to a CSV file"
    )
    add_threads(parser)
    add_progress(parser)
    add_comparison(parser, learning=True)
    parser.set_defaults(measure=None)
    group = parser.add_argument_group("how files are read")
    add_fill(group)
    for flag in ("header", "no-header", "decimal", "encoding"):
        group.add_argument(f"--{flag}", **FLAGS[flag])


def run(args: argparse.Namespace) -> None:
    from ..files.output import check_output, write_whole

    _check_model(args)
    if args.test and args.folds:
        raise ValueError("--folds cross-validates on TRAIN alone. Leave out either it or TEST.")
    inputs = [path for path in (args.train, args.test) if path]
    if args.predictions:
        check_output(args.predictions, inputs)
    labels, predicted, how = _test(args) if args.test else _cross_validate(args)
    columns = {"case": range(len(predicted)), "predicted": predicted} | ({"label": labels} if labels else {})
    try:
        if args.predictions:
            with write_whole(args.predictions, inputs=inputs, text=True) as file:
                write_rows(columns, "csv", file=file)
    finally:  # A file that fails must not cost the report.
        if labels:
            _report(labels, predicted, how)
        elif not args.predictions:
            write_rows(columns, "table")


def _check_model(args: argparse.Namespace) -> None:
    """Refuse the flags that the model would ignore, and fill in the default measure."""
    args.uses_views = args.model == "ridge" and args.measure is None
    args.measure = args.measure or "dtw"
    if args.model != "ridge":
        return
    for flag, is_given in {
        "-k": args.k != 1,
        "--weights": args.weights != "uniform",
        "--window auto": args.window == "auto",
        "--relax": args.relax is not None,
    }.items():
        if is_given:
            raise ValueError(f"{flag} is for nearest neighbours, and does not go with --model ridge.")
    if args.uses_views and (args.window is not None or comparison(args)["measure"] != "dtw"):
        raise ValueError("--model ridge has distances of its own. To give it yours instead, name a --measure too.")


def _read(path: str, args: argparse.Namespace, *, labelled: bool) -> tuple[Any, Any]:
    cases, labels = read_set(path, args)
    if labelled and labels is None:
        raise ValueError(f"{path} has no labels to learn from. The labelled file comes first: TRAIN, then TEST.")
    if labels is not None and labels.dtype.kind == "f":
        raise ValueError(f"{path} has numbers to predict, such as {labels.max():g}, where class labels should be.")
    return checked_set(path, cases, labels), labels


def _require_lengths(args: argparse.Namespace, *collections: Any) -> None:
    """The estimator checks these too, but knows no file's name, and counts cases within a batch or a fold."""
    from ..measures import as_measure

    measure, known = as_measure(comparison(args)["measure"]), collections[0]
    for cases in collections:
        lengths = cases.lengths
        shortest, odd = lengths.argmin(), (lengths != len(known[0])).argmax()
        measure.require_length(lengths[shortest], f"{cases.name}[{shortest}]")
        measure.require_comparable(len(known[0]), f"{known.name}[0]", lengths[odd], f"{cases.name}[{odd}]")


def _model(args: argparse.Namespace) -> Any:
    from sklearn.pipeline import make_pipeline

    import warpseek

    shared: dict[str, Any] = {"channels_first": False, "n_jobs": args.threads or -1}
    options = comparison(args) | shared
    if args.model == "ridge":
        measure = options.pop("measure")
        options |= {} if args.uses_views else {"measures": [measure]}
        steps: list[Any] = [warpseek.KernelRidgeClassifier(**options)]
    else:
        steps = [warpseek.KNeighborsClassifier(args.k, weights=args.weights, **options)]
    if args.metric:
        window = None if args.window == "auto" else args.window
        steps.insert(0, getattr(warpseek, args.metric.upper())(window=window, **shared))
    return make_pipeline(*steps)


def _test(args: argparse.Namespace) -> tuple[list[Any] | None, list[Any], str]:
    import numpy as np

    from ..runners.progress import Progress

    known, answers = _read(args.train, args, labelled=True)
    cases, labels = _read(args.test, args, labelled=False)
    if cases.channels != known.channels:
        raise ValueError(
            f"{args.train} has {counted(known.channels, 'channel')}, but {args.test} has {cases.channels}."
        )
    _require_lengths(args, known, cases)
    model, series, batches = _model(args).fit(known, answers), list(cases), []
    size = CASES_A_STEP if args.progress else len(series)
    with Progress(args.progress, total=len(series), unit="cases") as bar:
        for start in range(0, len(series), size):
            batches.append(model.predict(series[start : start + size]))
            bar.advance(len(batches[-1]))
    predicted = np.concatenate(batches)
    if labels is not None and (labels.dtype.kind == "U") != (predicted.dtype.kind == "U"):
        labels, predicted = labels.astype(str), predicted.astype(str)  # Only one file's labels are all numbers.
    how = f", with a learned window of {counted(model[-1].window_, 'sample')}" if args.window == "auto" else ""
    return None if labels is None else labels.tolist(), predicted.tolist(), how


def _cross_validate(args: argparse.Namespace) -> tuple[list[Any], list[Any], str]:
    cases, labels = _read(args.train, args, labelled=True)
    _require_lengths(args, cases)
    from ..learn.folds import predict_by_folds, stratified_folds
    from ..runners.progress import Progress

    folds = stratified_folds(labels, args.folds or 5, args.seed)
    model, series, predicted = _model(args), list(cases), labels.copy()
    with Progress(args.progress, total=len(series), unit="cases") as bar:
        for train, test in folds:
            predicted[test] = predict_by_folds(model, series, labels, [(train, test)])[test]
            bar.advance(len(test))
    return labels.tolist(), predicted.tolist(), f", in {len(folds)} folds"


def _report(labels: list[Any], predicted: list[Any], how: str) -> None:
    confusion = Counter(zip(labels, predicted, strict=True))
    classes = sorted({*labels, *predicted})
    right = sum(confusion[label, label] for label in classes)
    print(f"accuracy {right / len(labels):.4f} ({right:,} of {len(labels):,}){how}\n")
    if len(classes) <= MOST_CLASSES_ACROSS:
        rows = [[str(label), *(confusion[label, guess] for guess in classes)] for label in classes]
        lines = table_lines(["label \\ predicted", *map(str, classes)], zip(*rows, strict=True))
    else:
        rows = [[str(label), str(guess), cases] for (label, guess), cases in sorted(confusion.items())]
        lines = table_lines(["label", "predicted", "cases"], zip(*rows, strict=True))
    print("\n".join(lines))
