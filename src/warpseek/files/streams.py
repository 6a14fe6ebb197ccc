"""The bytes of a file or a pipe, as they arrive, and the text in them."""

import codecs
import io
import sys
from collections.abc import Iterable, Iterator
from functools import partial
from itertools import chain
from pathlib import Path

import numpy as np

from .reader import Fault

PIECE_BYTES = 1 << 22
_FIRST_BYTES = 1 << 21  # The first piece is also read, and more slowly, to learn the layout.
GZIP_MARK = b"\x1f\x8b"


class Stream:
    """A file, which can be read many times, or a pipe or standard input (no path), which can be read once."""

    def __init__(self, path: Path | None, *, unzip: bool = True) -> None:
        self.path, self.unzip = path, unzip
        self.repeatable = path is not None and path.is_file()
        self.share_read: float | None = None

    def pieces(self) -> Iterator[bytes]:
        """The content, unzipped. No piece waits for bytes that a pipe has not yet delivered."""
        if self.path is None:
            yield from self._pieces_of(sys.stdin.buffer)  # type: ignore[arg-type]
            return
        with self.path.open("rb") as file:
            yield from self._pieces_of(file)

    def _pieces_of(self, file: io.BufferedReader) -> Iterator[bytes]:
        if not hasattr(file, "peek"):
            file = io.BufferedReader(file)  # type: ignore[arg-type]
        content: io.BufferedIOBase = file
        if self.unzip and file.peek(2).startswith(GZIP_MARK):
            import gzip

            content = gzip.GzipFile(fileobj=file)
        # A gzip file's read1 gives a few kilobytes at a time, so only a pipe is read that way.
        read = content.read1 if not self.repeatable else partial(_read_lines, file) if content is file else content.read
        size = self.path.stat().st_size if self.path and self.repeatable else 0
        piece = read(min(_FIRST_BYTES, PIECE_BYTES))
        while piece:
            self.share_read = file.tell() / size if size else None
            yield piece
            piece = read(PIECE_BYTES)


def _read_lines(file: io.BufferedReader, size: int) -> bytes:
    """About so many bytes, ending with a line if one ends soon after, so that no copy is needed to make rows whole."""
    start = file.tell()
    file.seek(start + size)
    rest_of_line = len(file.readline(size // 16))
    file.seek(start)
    return file.read(size + rest_of_line)


def as_utf8(pieces: Iterable[bytes], encoding: str | None) -> Iterator[bytes]:
    """Text as UTF-8 without a byte-order mark, in which every line ends with LF or CR LF. Most passes untouched."""
    pieces = iter(pieces)
    first = next(pieces, b"")
    if not first:
        raise Fault("is empty.")
    pieces = chain([first.removeprefix(codecs.BOM_UTF8)], pieces)
    return _without_lone_returns(_decoded(pieces, encoding) if encoding else pieces)


def _decoded(pieces: Iterable[bytes], encoding: str) -> Iterator[bytes]:
    try:
        yield from map(str.encode, codecs.iterdecode(pieces, encoding, "replace"))
    except UnicodeError:
        raise Fault(f"is not {encoding} text. A query may have its own encoding (--query-encoding utf-8).") from None


def _without_lone_returns(pieces: Iterable[bytes]) -> Iterator[bytes]:
    ended_in_return = False
    for piece in pieces:
        if ended_in_return:  # Its line is already ended.
            piece = piece.removeprefix(b"\n")
        ended_in_return = piece.endswith(b"\r")
        if b"\r" in piece:
            if _has_lone_return(piece):
                piece = piece.replace(b"\r\n", b"\n").replace(b"\r", b"\n")
            elif ended_in_return:
                piece += b"\n"
        yield piece


def _has_lone_return(piece: bytes) -> bool:
    codes, step = np.frombuffer(piece, np.uint8), 1 << 16  # Masks of this size stay in the cache.
    parts = (codes[start : start + step + 1] for start in range(0, len(codes), step))
    return any(((part[:-1] == ord("\r")) & (part[1:] != ord("\n"))).any() for part in parts)


def as_lines(data: bytes, most: int = -1) -> list[str]:
    """Numbers and dates are ASCII, so a byte that does not decode can only blemish a name or fail as a number."""
    return [line.decode(errors="replace").removesuffix("\r") for line in data.split(b"\n", most)]
