"""DNA as a series: the UCR Suite's walk, which steps by +2 at A, +1 at G, -1 at C and -2 at T."""

from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np

from ...inputs.extras import import_extra
from ...inputs.sources import Chunk
from ..options import Options
from ..reader import BLOCK_VALUES, Fault, Reader, choose_part

_STEPS = np.zeros(256, np.int8)
_STEPS[list(b"AGCTUagctu")] = [2, 1, -1, -2, -2] * 2
_CODES = b"ACGTURYSWKMBDHVNXacgturyswkmbdhvnx-."


class FastaReader(Reader):
    """One sequence. An unknown base is a gap, and takes no step."""

    width = 1

    def __init__(self, path: Path, options: Options) -> None:
        names, self.bases = [], b""
        # With threads it would start another program to unzip.
        with import_extra("dnaio", "fasta", "Reading FASTA").open(path, fileformat="fasta", open_threads=0) as records:
            for record in records:
                names.append(record.id)
                if record.id.casefold() == (options.part or names[0]).casefold():
                    self.bases = record.sequence.encode()
        name = choose_part(names, options.part, "sequence")
        if [each.casefold() for each in names].count(name.casefold()) > 1:
            raise Fault(f"has several sequences named {name!r}. Give each its own name.")
        if not self.bases:
            raise Fault(f"holds no bases in {name!r}.")
        if stray := self.bases.translate(None, _CODES)[:1]:
            raise Fault(f"is not DNA: {name!r} has {stray.decode('latin-1')!r} at base {self.bases.index(stray):,}.")
        self.length = len(self.bases)

    def blocks(self, channels: Sequence[int]) -> Iterator[Chunk]:
        bases, level = np.frombuffer(self.bases, np.uint8), 0.0
        for start in range(0, len(bases), BLOCK_VALUES):
            steps = _STEPS.take(bases[start : start + BLOCK_VALUES])
            walk = level + np.cumsum(steps, dtype=np.int64)
            level = walk[-1]
            walk[steps == 0] = np.nan
            yield Chunk(walk[:, None])
