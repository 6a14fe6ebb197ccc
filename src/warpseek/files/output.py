"""Writing a file whole or not at all, and never over an input or another output."""

import glob
import itertools
import os
import stat
import sys
import zlib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO, Any

from ..inputs.errors import Option, OptionError

AnyPath = str | os.PathLike[str]


def check_output(path: AnyPath, inputs: Iterable[AnyPath] = ()) -> None:
    """Refuse a path that cannot be written or that is one of `inputs`, under any name. Call it before long work."""
    target = Path(path).resolve()
    if target.is_dir():
        raise ValueError(f"{path} is a folder. Give the name of a file to write.")
    if not target.parent.is_dir():
        raise ValueError(f"{path} cannot be written: the folder {Path(path).parent} does not exist.")
    for source in inputs:
        if target.is_file() and _are_one_file(target, source):
            raise ValueError(f"{path} would replace the input {source}. Choose another name for the output.")
    needed = [path] if _is_stream(path) else [target.parent, *([target] if target.exists() else [])]
    if not all(os.access(place, os.W_OK) for place in needed):
        raise ValueError(f"{path} cannot be written: permission denied.")


def check_outputs(outputs: Iterable[Option], inputs: Iterable[AnyPath] = ()) -> None:
    """`check_output` for each option whose value is a path and not None. No two may name one file."""
    given, inputs = [output for output in outputs if output.value is not None], list(inputs)
    for output in given:
        check_output(output.value, inputs)
    for first, second in itertools.combinations(given, 2):
        if _are_one_file(first.value, second.value) and not _is_stream(first.value):
            raise OptionError("", first, " and ", second, " would write the same file. Give each its own.")


@contextmanager
def write_whole(path: AnyPath, *, inputs: Iterable[AnyPath] = (), text: bool = False) -> Iterator[IO[Any]]:
    """An open file that takes the place of `path` only once the block has ended without an error.

    It takes bytes, or with `text` it writes UTF-8 and leaves line ends as they are. A failed write names `path`.
    """
    check_output(path, inputs)
    mode = "w" if text else "wb"
    options: dict[str, Any] = {"encoding": "utf-8", "newline": ""} if text else {}
    target = Path(path).resolve()  # A link keeps pointing at the new file.
    name = target.name if len(target.name) <= 50 else f"{target.name[:42]}{zlib.crc32(os.fsencode(target.name)):08x}"
    draft = target.with_name(f".{name}.{os.urandom(6).hex()}.part")
    try:
        if _is_stream(path) or _is_standard_output(path):
            descriptor = os.dup(1) if _is_standard_output(path) else os.open(path, os.O_WRONLY)
            with os.fdopen(descriptor, mode, **options) as file:
                yield file
            return
        for abandoned in target.parent.glob(f".{glob.escape(name)}.{'[0-9a-f]' * 12}.part"):  # By a killed process.
            with suppress(OSError):
                abandoned.unlink()
        with draft.open(mode.replace("w", "x"), **options) as file:
            if target.exists():
                draft.chmod(stat.S_IMODE(target.stat().st_mode))
            yield file
            file.flush()
            os.fsync(file.fileno())
        if not draft.exists():
            raise ValueError(f"{path} is being written by another process too. Give each its own file.")
        draft.replace(target)
    except OSError as error:
        if error.errno is None or error.filename not in (None, str(draft)):
            raise
        raise OSError(error.errno, error.strerror, os.fspath(path)) from None
    finally:
        with suppress(OSError):
            draft.unlink()


def _are_one_file(first: AnyPath, second: AnyPath) -> bool:
    with suppress(OSError):  # Either may not exist yet.
        return Path(first).samefile(second)
    names = [str(Path(path).resolve()) for path in (first, second)]
    return len(set(map(str.casefold, names) if sys.platform in ("darwin", "win32") else names)) == 1


def _is_stream(path: AnyPath) -> bool:
    """Whether it is a pipe or a device, which must be written to and not replaced."""
    return Path(path).exists() and not Path(path).is_file()


def _is_standard_output(path: AnyPath) -> bool:
    """The shell may have sent that to a file, and replacing the file would lose all else that is printed."""
    return os.fspath(path) in ("/dev/stdout", "/dev/fd/1")
