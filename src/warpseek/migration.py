"""Opening what earlier releases stored. This is the only code that is kept for the past.

A pickle names the module of each class and function in it, so a module that has moved must still be importable by its
old name. The functions turn old state into today's. This module loads with the package, so they import what they need
only when they are called.
"""

import sys
from collections.abc import Callable
from importlib import import_module
from importlib.machinery import ModuleSpec
from types import ModuleType
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from .subsequence.checkpoint_file import CheckpointFile, Saved
    from .subsequence.job import Job

# The modules that pickles of 0.1.0 and 0.2.0 name, and where their contents are now. An entry for "module.name"
# takes precedence over its module's, and one that is None is loaded as a `Retired` object.
MOVED: dict[str, str | None] = {
    "compare.matrix": "compare.pairwise",
    "files.audio": None,
    "files.edf": None,
    "files.fasta": None,
    "files.hdf5": None,
    "files.layout": None,
    "files.matrix": None,
    "files.parquet": None,
    "files.physionet": None,
    "files.recording": "sources.recording",
    "files.recording.read_series": "sources.reading",
    "files.tally": None,
    "files.text": None,
    "inputs.stores": "sources.arrays",
    "inputs.stores.MappedArray": "sources.memory_maps",
    "inputs.stores._Mapping": None,
    "inputs.streams": "sources.joined",
    "learn.classifier": "learn.knn_classifier",
    "learn.classifier._Memory": None,
    "measures.family": "measures",
    "subsequence.matches.Gone": "subsequence.searched",
    "subsequence.matches.Searched": "subsequence.searched",
    "subsequence.searching": "subsequence.api",
}


class Retired:
    """Stands in for an instance of a class that is gone, and holds whatever was pickled for it."""

    arguments: tuple[Any, ...]
    """Those of its constructor, which for a named tuple are its fields."""

    def __new__(cls, *arguments: Any) -> "Retired":
        self = super().__new__(cls)
        self.arguments = arguments
        return self


class _MovedModules:
    """An import finder and loader for the modules of `MOVED`. Python asks it only about modules that have no file."""

    def find_spec(self, name: str, path: Any = None, target: Any = None) -> ModuleSpec | None:
        package, _, module = name.partition(".")
        return ModuleSpec(name, self) if package == __package__ and module in MOVED else None  # type: ignore[arg-type]

    def create_module(self, spec: ModuleSpec) -> None:
        return None

    def exec_module(self, module: ModuleType) -> None:
        vars(module)["__getattr__"] = moved_from(module.__name__.partition(".")[2])


def moved_from(old: str) -> Callable[[str], Any]:
    """A `__getattr__` for the module `old`, which finds what has left it."""

    def find(name: str) -> Any:
        home = MOVED.get(f"{old}.{name}", MOVED.get(old, ""))
        if name.startswith("__") or home == "":
            raise AttributeError(f"module '{__package__}.{old}' has no attribute {name!r}")
        if home is None:
            return type(name, (Retired,), {})
        return getattr(import_module(f".{home}", __package__), name)

    return find


def install() -> None:
    sys.meta_path.append(_MovedModules())


def fields_of(stored: Any) -> tuple[Any, ...]:
    """A plain tuple, or the fields of the named tuple that 0.2.0 pickled in its place."""
    return stored.arguments if isinstance(stored, Retired) else tuple(stored)


def upgrade_recording(state: dict[str, Any]) -> dict[str, Any]:
    """0.2.0's attributes of a Recording, which held its whole reader, as version 1 of a FileSource's state."""
    reader, positions = state["_reader"], list(state["_positions"])
    is_table = type(reader).__name__ in ("TableReader", "ParquetReader")
    samples = state["_held"] and tuple(state["_held"])
    if type(reader).__name__ == "ArrayReader":  # It holds its values, so it needs no file.
        samples = (reader.values[:, positions], None)
    return {
        "version": 1,
        "path": str(reader.paths[0]) if reader.paths else None,
        "format": state["format"],
        "options": state["_options"].non_default() | (_how_table_was_read(reader) if is_table else {}),
        "positions": positions,
        "table_columns": [reader.signals[at] for at in positions] if is_table else None,
        "are_signals_named": is_table,
        "stamp": tuple((str(path), None) for path in reader.paths),
        "given_rate": state["_given_rate"],
        "description": {name: value for name, value in state.items() if name[0] != "_" and name != "format"},
        "samples": samples,
    }


def _how_table_was_read(reader: Any) -> dict[str, Any]:
    """What 0.2.0 guessed, as options. Today's guesses may differ, and stored positions would then be other samples."""
    options: dict[str, Any] = {"sort": True, "day_first": reader.day_first} if reader.time else {"time": False}
    if len(reader.time) == 1:
        options["time"] = reader.time[0]
    if hasattr(reader, "layout"):
        delimiter, decimal, start, names, *_ = fields_of(reader.layout)
        options |= {"delimiter": delimiter, "decimal": decimal}
        options |= {} if names else {"header": False, "skip_rows": start}
    return options


def upgrade_monitor(state: dict[str, Any]) -> dict[str, Any]:
    """State version 1 as version 2. Such a monitor found no pauses by itself, and carries on as it began."""
    plan, (max_distance, max_gap, channels_first, channels, rate) = state["plan"], state["options"]
    options = {
        "max_distance": max_distance,
        "window": plan["radii"][0],
        "measure": plan["measure"],
        "normalize": (False, "center", True)[plan["normalization"]],
        "exclusion": plan["exclusions"][0],
        "max_gap": state.get("given_gap") or max_gap,  # 0.1.0 saved only the seconds.
        "channels_first": channels_first,
    }
    added = {"query": plan["queries"][0], "channels": channels, "rate": rate, "finder": None, "pauses": 0}
    return state | added | {"version": 2, "options": options}


def upgrade_matches(state: dict[str, Any]) -> dict[str, Any]:
    """Up to 0.2.0, matches pickled their attributes as they were, and nothing of what a second search needs."""
    kept = {name: state[f"_{name}"] for name in ("windows", "samples", "counts")}
    return kept | {"version": 1, "searched": state["_searched"].state(), "ranking": state["_query"]}


def upgrade_checkpoint(saved: "Saved", job: "Job", identity: dict[str, Any], file: "CheckpointFile") -> "Saved":
    """Format 1 as format 2, with today's `identity`, if it is of this job. Format 1 knew a job only by digests."""
    from .inputs.errors import Option, OptionError
    from .inputs.fingerprints import stamp_files
    from .inputs.pauses import as_max_gap
    from .subsequence.blocks import has_times
    from .subsequence.checkpoint_file import digest

    stored, plan, sources = saved.header["identity"], job.plan, job.sources
    max_gap = as_max_gap(job.options.max_gap)
    options = [
        [plan.radii, plan.exclusions, plan.k, str(plan.measure), plan.normalization],
        job.options.threshold,
        None if max_gap == "auto" else max_gap,
        [None if spans is None else spans.tolist() for spans in job.ignored],
    ]
    series = [
        [_fingerprint_in_format_1(source) for source in sources],
        [source.length if source.seekable else None for source in sources],
        [stamp_files(_files_in_format_1(source)) for source in sources],
    ]
    if stored["query"] != identity["query"]:
        raise file.refusal("for another query")
    if stored["options"] != digest(options) or set(identity["options"]) - _OPTIONS_IN_FORMAT_1:
        raise file.refusal("with other options")
    if max_gap == "auto" and (any(map(has_times, sources)) or any(saved.header["time_types"])):
        raise OptionError(
            f"The checkpoint {file.path} is from a release in which a match could span a pause. Pass ",
            Option("max_gap", None),
            " to resume it, or delete it to search again.",
        )
    if stored["series"] != digest(series):
        raise file.changed_series()
    return saved._replace(header=saved.header | {"version": 2, "identity": identity, "pauses": 0})


_OPTIONS_IN_FORMAT_1 = {
    *("k", "max_distance", "window", "measure", "normalize", "exclusion"),
    *("ignore", "max_gap", "columns", "join", "channels_first"),
}
_READING_OPTIONS_IN_FORMAT_1 = {
    **dict.fromkeys(("time", "delimiter", "decimal", "header")),
    "skip_rows": 0,
    **dict.fromkeys(("day_first", "encoding", "dtype", "channel_count", "part", "channels_first")),
}


def _files_in_format_1(source: Any) -> list[Any]:
    if hasattr(source, "parts"):
        return [file for part in source.parts for file in _files_in_format_1(part)]
    return list(source.paths) if hasattr(getattr(source, "source", None), "reading") else []


def _fingerprint_in_format_1(source: Any) -> str | None:
    from .inputs.fingerprints import stamp_files
    from .subsequence.checkpoint_file import probe

    if not source.seekable:
        return None
    if hasattr(source, "parts"):
        parts = [_fingerprint_in_format_1(part) for part in source.parts]
        return None if None in parts else str(parts)
    if not hasattr(getattr(source, "source", None), "reading"):
        return source.fingerprint()
    reading = source.source.reading()
    options = ", ".join(
        f"{name}={value!r}" for name, value in (_READING_OPTIONS_IN_FORMAT_1 | reading["options"]).items()
    )
    how = f"{reading['format']} Options({options}) {tuple(reading['positions'])}"
    return f"{stamp_files(source.paths)} {source.channels} {how} {probe(source)}"


def upgrade_estimator(state: dict[str, Any]) -> dict[str, Any]:
    """Up to 0.2.0 the state had no version, and the classifier kept its cases and labels in one object."""
    state = {"_version": 1, **state}
    if "_memory" in state:
        cases, labels = state.pop("_memory").arguments
        state.update(_cases=(cases.values, cases.offsets, cases.name), _codes=labels.codes, _last_index=None)
    if "_tuned" in state:
        state["_window_at_fit"] = "auto" if state.pop("_tuned") else state["window_"]
    if "weights" in state:  # The classifier, fitted or not.
        state.setdefault("relax", None)
    return state
