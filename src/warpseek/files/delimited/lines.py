"""UTF-8 text that arrives in pieces, as a head to inspect and then as blocks of whole rows.

It stays in bytes, since decoding and encoding it again would add a third to the time that Arrow takes to parse it.
"""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence

import numpy as np

from ...inputs.errors import Option
from ..reader import Fault
from ..streams import as_lines
from .cells import NO_DELIMITER, SPACES, count_notes, split

HEAD_LINES = 1000
_HEAD_SIZE = 1 << 20
_LONG_ROW = 100_000
_LONGEST_ROW = 1 << 26
_LONGEST_QUOTE = 1 << 16
_LONGEST_NOTES = 1 << 12


def read_head(
    pieces: Iterator[bytes], skipped: int, enough: Callable[[list[str]], bool]
) -> tuple[bytes, list[str], bool]:
    """The bytes consumed, their first lines, and whether those are all there is.

    Only whole lines are given, unless one is so long that it must be a series written as a single row.
    """
    head, wanted = b"", HEAD_LINES + skipped
    for piece in pieces:
        _require_text(piece if len(head) < 4096 else b"")
        head += piece
        *lines, rest = as_lines(head, wanted)
        if len(lines) == wanted or (len(head) >= _HEAD_SIZE and len(lines) > skipped + 9):
            return head, lines, False
        for at, line in enumerate([*lines, rest]):
            if len(line) > _LONG_ROW:  # Its start shows all that matters.
                return head, [*lines[:at], re.sub(r"[\s,;|]*[^\s,;|]{0,40}$", "", line[:4096])], False
        if b"\n" in piece and enough(lines):
            return head, lines, False
    return head, as_lines(head), True


def _require_text(piece: bytes) -> None:
    sample = piece[:4096].decode(errors="replace")
    controls, undecoded = len(re.findall(r"[\x00-\x08\x0e-\x19]", sample)), sample.count("\ufffd")
    if controls > len(sample) / 100 or undecoded > 8 + len(sample) / 4:
        raise Fault(
            "is binary, or text that is not UTF-8. For a spreadsheet's Unicode text, pass ",
            *(Option("encoding", "utf-16"), ". For raw samples, pass their type, such as ", Option("dtype", "int16")),
            ". For another format, give it its usual name ending.",
        )


def skip_lines(pieces: Iterable[bytes], count: int) -> Iterator[bytes]:
    for piece in pieces:
        if count:
            *skipped, piece = piece.split(b"\n", count)
            count -= len(skipped)
        if not count:
            yield piece


def whole_rows(pieces: Iterable[bytes], delimiter: str, quoted_text: bool) -> Iterator[bytes]:
    """Blocks that end with a row. Empty rows are held back until another follows, so those at the end are dropped."""
    pending, filler = b"", f"\r\n \t{delimiter}".encode()
    for piece in pieces:
        cut = _end_of_rows(piece, filler)
        if cut and not quoted_text:
            yield b"".join([pending, memoryview(piece)[:cut]]) if pending else piece[:cut]
            pending = piece[cut:]
            continue
        pending += piece
        cut = _end_of_rows(pending, filler) if b"\n" in piece else 0
        if cut := _outside_quotes(pending, cut) if quoted_text else cut:
            yield pending[:cut]
            pending = pending[cut:]
        elif len(pending) > _LONGEST_ROW:
            raise Fault(f"has more than {_LONGEST_ROW >> 20} MiB in one row, or in a run of empty rows.")
    if pending.strip(filler + b"\x1a"):  # DOS ends a file with that character.
        yield pending + b"\n"


def without_notes(blocks: Iterable[bytes], delimiter: str, kinds: Sequence[str]) -> Iterator[bytes]:
    """What may be a legend is held back. If more rows follow, it is passed on, and refused as any other text is."""
    held = b""
    for block in blocks:
        block = held + block if held else block
        cut = _start_of_notes(block, delimiter, kinds)
        held = block[cut:]
        if cut:
            yield block[:cut]


def _start_of_notes(block: bytes, delimiter: str, kinds: Sequence[str]) -> int:
    tail = block[-_LONGEST_NOTES:].split(b"\n")[len(block) > _LONGEST_NOTES : -1]  # Whole lines only.
    rows = (next(split(as_lines(line), delimiter)) for line in reversed(tail))
    cut = len(block) - sum(len(line) + 1 for line in tail[len(tail) - count_notes(rows, kinds) :])
    is_quoted = cut < len(block) and block.count(b'"', 0, cut) % 2  # Then they are paragraphs of a cell.
    return len(block) if is_quoted else cut


def _end_of_rows(data: bytes, filler: bytes) -> int:
    """Where the last whole line ends that is not empty, or 0."""
    stop = data.rfind(b"\n") + 1
    start = max(0, stop - 256)  # Stripping the whole block would copy it.
    kept = len(data[start:stop].rstrip(filler))
    end = start + kept if kept else len(data[:start].rstrip(filler))
    return data.find(b"\n", end) + 1 if end else 0


def _outside_quotes(data: bytes, cut: int) -> int:
    """Move the cut back before a quoted cell that runs on over it."""
    if b'"' not in data or data.count(b'"', 0, cut) % 2 == 0:
        return cut
    stop = cut
    while stop and cut - stop < _LONGEST_QUOTE:
        start = data.rfind(b"\n", 0, stop - 1) + 1
        if data.count(b'"', start, stop) % 2:
            return start
        stop = start
    return cut


def as_column(pieces: Iterable[bytes], delimiter: str, one_row: bool) -> Iterator[bytes]:
    """Numbers in reading order, one to a line."""
    pending, ended = b"", False
    separator = None if delimiter in (SPACES, NO_DELIMITER) else delimiter.encode()
    for piece in pieces:
        if one_row:
            row, newline, after = (b"", b"\n", piece) if ended else piece.partition(b"\n")
            if after.strip():
                raise Fault(
                    *("has several very long rows. Pass ", Option("channels_first", True), " if each is a channel, "),
                    *("or ", Option("format", "numbers"), " if they are consecutive parts of one series."),
                )
            piece, ended = row, bool(newline)
        pending += piece
        cut = max(map(pending.rfind, (separator or b" ", b"\t", b"\n"))) + 1
        yield _stack(pending[:cut], separator)
        pending = pending[cut:]
        if len(pending) > _LONG_ROW:
            raise Fault(f"has {pending[:40].decode(errors='replace')!r}…, which is too long to be a number.")
    yield _stack(pending, separator)


def _stack(data: bytes, separator: bytes | None) -> bytes:
    if separator is None:
        return b"\n".join([*data.split(), b""])
    return data.replace(b"\r", b"").replace(separator + b"\n", b"\n").replace(separator, b"\n")


def count_lines(block: bytes) -> int:
    return int(np.count_nonzero(np.frombuffer(block, np.uint8) == ord("\n")))


def squeeze(block: bytes) -> bytes:
    """Cells that are lined up with spaces and tabs, one space apart."""
    codes = np.frombuffer(block.replace(b"\t", b" "), np.uint8)
    blank = codes <= ord(" ")
    spare = codes == ord(" ")
    spare[1:] &= blank[:-1]
    if spare.any():
        codes = codes[~spare]
    spare = (codes[:-1] == ord(" ")) & (codes[1:] < ord(" "))  # Before the end of a line.
    return (codes[np.append(~spare, True)] if spare.any() else codes).tobytes()
