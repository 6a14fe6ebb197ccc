"""EDF, EDF+ and BDF: a header of fixed-width text, then records that each hold a stretch of every signal in turn."""

import datetime
import re
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from ...inputs.sources import Chunk
from ...inputs.stored_arrays import StoredArray
from ..options import Options
from ..reader import Fault, Reader, shared_rate

_LONG_STRETCH = 4096  # From this many samples in a record, each signal's are worth a read of their own.


class EdfReader(Reader):
    """Values in physical units. Each signal has a rate of its own."""

    seekable = reads_concurrently = True
    names: tuple[str, ...]

    def __init__(self, path: Path, options: Options) -> None:
        with path.open("rb") as file:
            header = file.read(256).decode("latin-1").replace("\0", " ").replace(",", ".")
            total = int(header[252:256])
            # Each field is given for every signal before the next field begins.
            labels, _, _, *self.ranges, _, counts, _ = (
                [file.read(size).decode("latin-1").rstrip("\0 ") for _ in range(total)]
                for size in (16, 80, 8, 8, 8, 8, 8, 80, 8, 32)
            )
        self.counts, seconds, promised = [*map(int, counts)], float(header[244:252]), int(header[236:244])
        self.firsts, size = np.cumsum([0, *self.counts]), 3 if header.startswith("\xff") else 2
        self.signals = [at for at, label in enumerate(labels) if label not in ("EDF Annotations", "BDF Annotations")]
        if not self.signals:
            raise Fault("holds no signal, only annotations.")
        offset, record_bytes = int(header[184:192]), size * sum(self.counts)
        records, spare = divmod(path.stat().st_size - offset, record_bytes)
        if promised > records:  # It promises -1 while the recording runs.
            raise Fault(f"is truncated: it promises {promised:,} data records, but holds {max(0, records):,}.")
        if spare or not records:
            raise Fault("is truncated: its last data record is incomplete." if spare else "holds no samples.")
        dtype = np.dtype("<i2" if size == 2 else "V3")
        self.stored = StoredArray(str(path), offset, (records, sum(self.counts)), (record_bytes, size), dtype)
        self.names = tuple(labels[at] or f"signal {number}" for number, at in enumerate(self.signals))
        self.width, self.rates = len(self.names), [self.counts[at] / seconds for at in self.signals]
        if clock := re.fullmatch(r"([01]\d|2[0-3])\D([0-5]\d)\D([0-5]\d)", header[176:184]):
            self.start_time = datetime.time(int(clock[1]), int(clock[2]), int(clock[3]))
        if notes := sorted(set(range(total)) - set(self.signals)):
            # Records never overlap, so a pause anywhere makes the last one late.
            span = self._onset(records - 1, notes[0]) - self._onset(0, notes[0])
            if span - (records - 1) * seconds > 0.5 / max(self.rates):
                raise Fault("is a discontinuous recording (EDF+D). Split it into continuous parts first.")

    def _onset(self, record: int, signal: int) -> float:
        """When a record starts, in seconds, which is the first thing in its annotations."""
        text = self.stored.read(record, record + 1, range(*self.firsts[signal : signal + 2])).tobytes()
        return float(text.partition(b"\x14")[0])

    def extent(self, channels: Sequence[int]) -> tuple[int, float]:
        length = self.counts[self.signals[channels[0]]] * self.stored.shape[0]
        return length, shared_rate(self.rates, self.names, channels)

    def read(self, start: int, stop: int, channels: Sequence[int]) -> Chunk:
        signals = [self.signals[channel] for channel in channels]
        count, firsts, per_record = self.counts[signals[0]], self.firsts[signals], self.firsts[-1]
        records, size = range(start // count, -(-stop // count)), self.stored.dtype.itemsize
        if count < _LONG_STRETCH:
            held = self.stored.read(records.start, records.stop, (firsts[:, None] + np.arange(count)).ravel())
            digital = held.reshape(len(records), -1, count).swapaxes(0, 1).reshape(len(signals), -1)
            digital = digital[:, start % count :][:, : stop - start]
        else:
            flat = self.stored._replace(strides=(size, size))  # Its row i of column j is the file's sample i + j.
            spans = ((max(0, start - at * count), min(count, stop - at * count), at * per_record) for at in records)
            digital = np.concatenate([flat.read(low, high, firsts + before).T for low, high, before in spans], axis=1)
        if size == 3:  # BDF's samples have 24 bits.
            parts = np.ascontiguousarray(digital).view([("low", "<u2"), ("high", "i1")])
            digital = parts["low"] + (parts["high"].astype(np.int32) << 16)
        offsets, gains = np.array([self._calibration(signal) for signal in signals]).T[:, :, None]
        values = digital.astype(np.float64)
        values += offsets
        values *= gains
        return Chunk(np.ascontiguousarray(values.T))

    def _calibration(self, signal: int) -> tuple[float, float]:
        """The offset and the gain. A signal whose range is a single value, as a marker's may be, keeps its counts."""
        low, high, digital_low, digital_high = (float(field[signal].replace(",", ".")) for field in self.ranges)
        if low == high or digital_low == digital_high:
            return 0.0, 1.0
        gain = (high - low) / (digital_high - digital_low)
        return high / gain - digital_high, gain
