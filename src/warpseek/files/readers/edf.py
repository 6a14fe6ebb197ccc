"""EDF, EDF+ and BDF."""

import warnings
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from ...inputs.extras import import_extra
from ...inputs.sources import Chunk
from ..options import Options
from ..reader import Fault, Reader, shared_rate

_RECORD_COUNT = slice(236, 244)


class EdfReader(Reader):
    """Values in physical units. Each signal has a rate of its own."""

    seekable = True
    names: tuple[str, ...]

    def __init__(self, path: Path, options: Options) -> None:
        self.paths = (path,)
        edf = self._edf
        if not edf.signals:
            raise Fault("holds no signal, only annotations.")
        if not edf.num_data_records:
            raise Fault("holds no samples.")
        if not edf.is_continuous:
            raise Fault("is a discontinuous recording (EDF+D). Split it into continuous parts first.")
        self.names = tuple(signal.label or f"signal {at}" for at, signal in enumerate(edf.signals))
        self.width = len(self.names)
        self.rates = [float(signal.sampling_frequency) for signal in edf.signals]
        self.lengths = [signal.samples_per_data_record * edf.num_data_records for signal in edf.signals]

    @cached_property
    def _edf(self) -> Any:
        edfio, path = import_extra("edfio", "edf", "Reading EDF"), self.paths[0]
        with path.open("rb") as file:
            header = file.read(_RECORD_COUNT.stop)
        read = edfio.read_bdf if header.startswith(b"\xff") else edfio.read_edf
        with warnings.catch_warnings(record=True) as caught:  # The library only warns of truncation.
            warnings.simplefilter("always")
            edf = read(path, header_encoding="latin-1")
        promised = int(header[_RECORD_COUNT])  # It is -1 while the recording runs.
        if promised > edf.num_data_records:
            raise Fault(f"is truncated: it promises {promised:,} data records, but holds {edf.num_data_records:,}.")
        if any("Incomplete data record" in str(warning.message) for warning in caught):
            raise Fault("is truncated: its last data record is incomplete.")
        return edf

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name != "_edf"}

    def extent(self, channels: Sequence[int]) -> tuple[int, float]:
        return self.lengths[channels[0]], shared_rate(self.rates, self.names, channels)

    def read(self, start: int, stop: int, channels: Sequence[int]) -> Chunk:
        signals, rate = self._edf.signals, self.rates[channels[0]]
        return Chunk(np.stack([signals[at].get_data_slice(start / rate, stop / rate) for at in channels], axis=1))
