"""DNA as a series: the UCR Suite's walk, which steps by +2 at A, +1 at G, -1 at C and -2 at T."""

import itertools
import re
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np

from ...inputs.sources import Chunk
from ..options import Options
from ..reader import BLOCK_VALUES, Fault, Reader, choose_part
from ..streams import Stream, as_utf8

_STEPS = np.zeros(256, np.int8)
_STEPS[list(b"AGCTUagctu")] = [2, 1, -1, -2, -2] * 2
_CODES = b"ACGTURYSWKMBDHVNXacgturyswkmbdhvnx-."
_MOST_SEQUENCES = _MOST_TITLE_BYTES = 1 << 20


class FastaReader(Reader):
    """One sequence, of any length: none is ever held whole. An unknown base is a gap, and takes no step."""

    width = 1

    def __init__(self, path: Path, options: Options) -> None:
        self.paths, self.length, names, stray = (path,), 0, list[str](), ""
        for number, name, bases in self._pieces():
            names += [name[:256]] * (number == len(names))
            if name.casefold() == (options.part or names[0]).casefold():
                if not stray and (code := bases.translate(None, _CODES)[:1]):
                    stray = f"{code.decode('latin-1')!r} at base {self.length + bases.index(code):,}"
                self.number, self.length = number, self.length + len(bases)
        name = choose_part(names, options.part, "sequence")
        if [each.casefold() for each in names].count(name.casefold()) > 1:
            raise Fault(f"has several sequences named {name!r}. Give each its own name.")
        if stray or not self.length:
            raise Fault(f"is not DNA: {name!r} has {stray}." if stray else f"holds no bases in {name!r}.")

    def _pieces(self) -> Iterator[tuple[int, str, bytes]]:
        """Consecutive bases, each time with their sequence's number and name."""
        number, name, unfinished_title = -1, "", b""
        for piece in itertools.chain(as_utf8(Stream(self.paths[0]).pieces(), None), [b"\n"]):
            text = unfinished_title + piece
            cut = text.find(b">", text.rfind(b"\n") + 1)
            text, unfinished_title = (text, b"") if cut < 0 else (text[:cut], text[cut:])
            parts = re.split(rb">[ \t]*(\S*).*\n", text) if b">" in text else [text]
            for title, lines in zip([None, *parts[1::2]], parts[::2], strict=True):
                number, name = (number, name) if title is None else (number + 1, title.decode(errors="replace"))
                if number >= _MOST_SEQUENCES or len(unfinished_title) > _MOST_TITLE_BYTES:
                    raise Fault(f"is past a limit: {_MOST_SEQUENCES:,} sequences, or as many bytes in a title.")
                if number >= 0:
                    for space in b"\n", b"\r", b" ", b"\t":  # Three times as quick as one `translate`.
                        lines = lines.replace(space, b"")
                    yield number, name, lines
                elif re.search(rb"(?m)^[^#;\s]", lines):
                    raise Fault("is not FASTA: it does not start with a title, such as '>name'.")

    def blocks(self, channels: Sequence[int]) -> Iterator[Chunk]:
        level = np.float64(0)
        for number, _, bases in itertools.takewhile(lambda piece: piece[0] <= self.number, self._pieces()):
            for start in range(0, len(bases) * (number == self.number), BLOCK_VALUES):
                steps = np.frombuffer(bases[start : start + BLOCK_VALUES].translate(_STEPS.data), np.int8)
                walk = level + np.cumsum(steps, dtype=np.int32)
                level = walk[-1]
                walk[steps == 0] = np.nan
                yield Chunk(walk[:, None])
