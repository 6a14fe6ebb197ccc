"""Which format a file is in, going by its name and its first bytes, and which reader opens it."""

import errno
import os
import re
from importlib import import_module
from pathlib import Path
from typing import NamedTuple

from ..inputs.errors import Option
from ..inputs.fingerprints import Stamp
from .options import Options
from .reader import Fault, Reader
from .streams import GZIP_MARK, Stream


class Format(NamedTuple):
    title: str
    opener: str
    """The module and the function, so that only the reader in use is imported."""
    suffixes: str
    mark: bytes | None = None
    """A pattern that every file in the format starts with."""
    streams: bool = False
    """Whether it can come from a pipe."""


_AUDIO_MARK = rb"(RIF[FX]|RF64)....WAVE|fLaC|ID3[\2-\4]|\xff[\xe2\xe3\xf2\xf3\xfa\xfb]|OggS\0|FORM....AIF[FC]|caff\0"
_FASTA_MARK = rb"(\xef\xbb\xbf)?>[^\n]*\n[ACGTUNacgtun]{4}"
FORMATS = {
    "text": Format("text", "text.open_text", ".csv .tsv .txt .tab", streams=True),
    "numbers": Format("text", "text.open_numbers", "", streams=True),
    "parquet": Format("Parquet", "parquet.open_parquet", ".parquet .pq", rb"PAR1"),
    "feather": Format("Feather", "parquet.open_feather", ".feather .arrow .ipc", rb"ARROW1"),
    "excel": Format("an Excel workbook", "excel.open_excel", ".xlsx .xlsm", rb"PK\x03\x04"),
    "npy": Format("a NumPy array", "arrays.open_npy", ".npy", rb"\x93NUMPY"),
    "raw": Format("raw binary", "arrays.open_raw", ".bin .raw .pcm", streams=True),
    "audio": Format("audio", "audio.AudioReader", ".wav .flac .mp3 .ogg .oga .opus .aif .aiff .aifc .caf", _AUDIO_MARK),
    "wfdb": Format("a WFDB record", "wfdb.WfdbReader", ".hea"),
    "edf": Format("EDF", "edf.EdfReader", ".edf .bdf", rb"0 {7}[^\n]{160}\d\d\D\d\d|\xffBIOSEMI"),
    "netcdf": Format("netCDF", "netcdf.open_netcdf", ".nc .nc4", rb"CDF[\x01\x02\x05]|\x89HDF\r\n"),
    "hdf5": Format("HDF5", "hdf5.Hdf5Reader", ".h5 .hdf5 .hdf .he5", rb"(.{512}|.{1024}|.{2048})??\x89HDF\r\n"),
    "matlab": Format(
        "a MATLAB file", "matlab.open_matlab", ".mat", rb"MATLAB \d\.\d MAT|.{124}(\x00\x01IM|\x01\x00MI)"
    ),
    "fasta": Format("FASTA", "fasta.FastaReader", ".fa .fasta .fna .ffn .fas", _FASTA_MARK),
}
_BY_SUFFIX = {suffix: key for key, format in FORMATS.items() for suffix in format.suffixes.split()}
# Some of their files start otherwise: MATLAB 4 has no mark, and FASTA may open with any letter.
_MARK_IS_OPTIONAL = ("matlab", "fasta")
_LABELLED = "is a labelled set of cases, not one recording. Use read_dataset (warpseek classify)."
_PICKLED = "is a pickle, which is never loaded because that can run code. Save the values as .npy or Parquet."
_REFUSED = {
    ".ts": _LABELLED,
    ".arff": _LABELLED,
    ".atr": "holds a WFDB record's annotations, not its signal. Read the .hea file beside it.",
    ".pkl": _PICKLED,
    ".pickle": _PICKLED,
    ".xls": "is in the old Excel format. Save it as .xlsx or CSV.",
    ".ods": "is an OpenDocument spreadsheet. Save it as .xlsx or CSV.",
    **dict.fromkeys((".m4a", ".aac", ".wma"), "is a kind of audio that is not read. Convert it to WAV or FLAC."),
    ".npz": "is an archive of NumPy arrays. Save the one to search as .npy.",
    **dict.fromkeys((".zip", ".tar", ".tgz", ".bz2", ".xz", ".zst", ".7z"), "is an archive. Unpack it first."),
    **dict.fromkeys((".json", ".jsonl"), "is JSON, which is not read. Save the values as CSV or Parquet."),
}


def is_known_suffix(suffix: str) -> bool:
    """Whether files with this ending are read, or are refused as what they are known to be."""
    return suffix in _BY_SUFFIX or suffix in _REFUSED


def locate(name: str) -> Path | None:
    """The local file that a name stands for, whatever it looks like, or None for standard input."""
    if name == "-":
        return None
    path = Path(name).absolute()
    if not path.is_file() and Path(f"{path}.hea").is_file():  # WFDB records go by their bare names.
        return Path(f"{path}.hea")
    if not path.exists():
        raise FileNotFoundError(errno.ENOENT, os.strerror(errno.ENOENT), name)
    if path.is_dir() and not parquet_parts(path):
        raise Fault("is a folder, and not one of Parquet files alone. Name the files in it.")
    if path.is_file() and path.stat().st_size == 0:
        raise Fault("is empty.")
    return path


def parquet_parts(folder: Path) -> list[Path]:
    """The files of a folder that holds one Parquet table, with part-2 before part-10. Empty for any other folder."""
    parts = []
    for parent, folders, names in os.walk(folder):
        folders[:] = [name for name in folders if name[0] not in "._"]
        parts += [Path(parent, name) for name in names if name[0] not in "._"]
        if any(_BY_SUFFIX.get(Path(name).suffix.lower()) != "parquet" and name[0] not in "._" for name in names):
            return []
    return sorted(parts, key=lambda part: re.sub(r"\d+", lambda number: number[0].zfill(20), str(part)))


def marked_format(head: bytes) -> str | None:
    """The format that these first bytes announce. MATLAB 7.3 is HDF5 too, so the later format is tried first."""
    return next((key for key, format in reversed(FORMATS.items()) if _has_mark(format, head)), None)


def _has_mark(format: Format, head: bytes) -> bool:
    return format.mark is not None and re.match(format.mark, head, re.DOTALL) is not None


def identify(path: Path | None, options: Options) -> str:
    if path is not None and path.is_dir():
        return "parquet"
    if path is None or not path.is_file():
        return "text" if options.dtype is None else "raw"
    zipped = path.suffix.lower() == ".gz"
    suffix = (path.with_suffix("") if zipped else path).suffix.lower()
    if suffix in _REFUSED:
        raise Fault(_REFUSED[suffix])
    named = _BY_SUFFIX.get(suffix)
    if named is None and options.dtype is not None and not zipped:
        return "raw"
    if suffix in (".dat", ".mat") and not zipped and path.with_suffix(".hea").is_file():
        return "wfdb"
    if named == "raw" and not zipped:
        return named
    head = _first_bytes(path, zipped)
    found = named if named and _has_mark(FORMATS[named], head) else _reconcile(named, marked_format(head), suffix)
    if zipped and found not in ("text", "fasta"):
        raise Fault(f"is {FORMATS[found].title} inside gzip, which only text and FASTA may be. Unzip it first.")
    return found


def _first_bytes(path: Path, zipped: bool) -> bytes:
    with path.open("rb") as file:
        head = file.read(4096)
    if head.startswith(GZIP_MARK) != zipped:
        raise Fault(
            "is named as gzip but is not compressed. Take .gz off its name."
            if zipped
            else "is compressed with gzip but is not named so. Add .gz to its name."
        )
    return next(Stream(path).pieces(), b"")[:4096] if zipped else head


def _reconcile(named: str | None, marked: str | None, suffix: str) -> str:
    """The format of a file whose first bytes do not confirm its name."""
    if named is None or (marked == "fasta" and suffix == ".txt"):
        return marked or "text"
    if marked is not None:
        cause = f"is named {suffix} but looks like {FORMATS[marked].title}."
        raise Fault(f"{cause} Rename it, or pass ", Option("format", marked), ".")
    if FORMATS[named].mark is not None and named not in _MARK_IS_OPTIONAL:
        raise Fault(
            f"is named {suffix} but does not start as {FORMATS[named].title} does. "
            "It is truncated or damaged, or in another format: then rename it, or pass ",
            *(Option("format"), "."),
        )
    return named


def open_reader(path: Path | None, key: str, options: Options) -> Reader:
    format = FORMATS[key]
    is_pipe = path is None or not (path.is_file() or path.is_dir())
    if is_pipe and not format.streams:
        raise Fault(f"is a pipe, but {format.title} must be read from a file. Save it first.")
    module, _, function = format.opener.partition(".")
    opener = getattr(import_module(f".readers.{module}", __package__), function)
    is_stream = format.streams and (is_pipe or key != "raw")
    with Stamp.of([path] if path else []).reading():
        reader = opener(Stream(path, unzip=key != "raw") if is_stream else path, options)
        reader.paths = reader.paths or ((path,) if path else ())
        reader.stamp = Stamp.of(reader.paths)
    return reader
