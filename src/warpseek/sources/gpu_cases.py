"""Collections that are on the GPU already, whose samples stay there."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Self, cast

import numpy as np
from numpy.typing import DTypeLike

from ..inputs.arrays import Doubles, Integers, is_time_last
from ..inputs.collections import Collection, offsets_of
from ..inputs.options import RAW
from ..kernels.gpu.cases import Spans, check_cases, copy_case, stack_cases
from ..runners.gpu import GpuArray, GpuStream, blocks_for, free_bytes
from .gpu_arrays import is_on_gpu, on_host, views_of

_MOST_FLOAT, _MOST_INTEGER = 1e100, 2.0**53  # Beyond these, squares may overflow and integers round.


@dataclass(frozen=True, eq=False)
class GpuTable:
    """Stands for a (samples, channels) array of cases laid end to end. It can be sliced only between cases."""

    block: GpuArray
    time_last: bool
    spans: Spans
    """On the host."""
    channels: int
    normalization: int = RAW

    @property
    def shape(self) -> tuple[int, int]:
        return len(self), self.channels

    def __len__(self) -> int:
        return int(self.spans.lengths.sum())

    def __getitem__(self, samples: slice) -> Self:
        return self.take(slice(*offsets_of(self.spans.lengths).searchsorted(samples.indices(len(self))[:2])))

    def take(self, cases: slice | Integers) -> Self:
        return replace(self, spans=Spans(*(each[cases] for each in self.spans)))

    def stack(self, stream: GpuStream) -> GpuArray:
        """The normalised cases, as a (time, channels, cases) array on the GPU."""
        count, spans = len(self.spans.rows), Spans(*map(stream.upload, self.spans))
        out = stream.allocate((int(self.spans.lengths.max()), self.channels, count), np.float64)
        blocks = blocks_for(self.channels * count)
        stream.launch(stack_cases, blocks, self.block, self.time_last, spans, self.normalization, out)
        stream.wait()  # The spans are freed on return.
        return out

    def __array__(self, dtype: DTypeLike | None = None, copy: bool | None = None) -> Doubles:
        stream, lengths = GpuStream(), self.spans.lengths
        return stream.download(self.stack(stream)).transpose(2, 0, 1)[np.arange(lengths.max()) < lengths[:, None]]


def cases_in_place(cases: object, name: str, channels_first: bool | None) -> object:
    """A `Collection` whose values are a `GpuTable`, for an array on the GPU or a list or dict of such.

    Cases that are wrong, or so large or faint that they need rescaling, are copied to the host, whose checks then
    say what is wrong or mend it. Anything that is not on the GPU passes through.
    """
    listed = list(cases.values()) if isinstance(cases, Mapping) else cases
    is_block = is_on_gpu(cases)
    if not is_block and not (isinstance(listed, list | tuple) and listed and all(map(is_on_gpu, listed))):
        return on_host(cases, name)
    arrays, stream = views_of([cases] if is_block else cast(Sequence[object], listed), name), GpuStream()
    if all(array.size and (array.dtype.kind in "biu" or array.dtype in (np.float32, np.float64)) for array in arrays):
        table = _from_block(arrays[0], name, channels_first) if is_block else _joined(arrays, channels_first, stream)
        if table is not None:
            most = _MOST_FLOAT if all(array.dtype.kind == "f" for array in arrays) else _MOST_INTEGER
            spans, blocks = Spans(*map(stream.upload, table.spans)), blocks_for(len(table.spans.rows))
            stream.launch(check_cases, blocks, table.block, table.time_last, spans, table.channels, most)
            if (lengths := stream.download(spans.lengths)).all():
                table = replace(table, spans=table.spans._replace(lengths=lengths))
                return Collection(cast(Doubles, table), offsets_of(lengths), name)
    return on_host(cases, name)


def _from_block(block: GpuArray, name: str, channels_first: bool | None) -> GpuTable | None:
    count, *shape = block.shape or (0,)
    if len(shape) not in (1, 2):
        return None
    time_last = is_time_last(tuple(shape), f"each case of {name}", channels_first)
    length, channels = _time_first(shape, time_last)
    spans = Spans(np.arange(count), np.zeros(count, np.int64), np.full(count, length))
    return GpuTable(block, time_last, spans, channels)


def _joined(cases: list[GpuArray], channels_first: bool | None, stream: GpuStream) -> GpuTable | None:
    """Separate arrays are copied end to end into one block, since a kernel cannot take a list."""
    if not all(case.ndim in (1, 2) for case in cases):
        return None
    try:
        is_time_last(max(tuple(case.shape) for case in cases), "", channels_first)
    except ValueError:
        return None
    lengths, widths = zip(*(_time_first(case.shape, bool(channels_first)) for case in cases), strict=True)
    offsets, channels = offsets_of(lengths).tolist(), widths[0]
    if len(set(widths)) > 1 or 8 * offsets[-1] * channels > free_bytes() // 2:
        return None
    joined = stream.allocate((offsets[-1], channels), np.float64)
    for case, start, length in zip(cases, offsets, lengths, strict=False):
        stream.launch(copy_case, blocks_for(length), case, bool(channels_first), joined[start : start + length])
    spans = Spans(np.zeros(len(cases), np.int64), np.array(offsets[:-1]), np.array(lengths))
    return GpuTable(joined.reshape(1, *joined.shape), False, spans, channels)


def _time_first(shape: Sequence[int], time_last: bool) -> tuple[int, int]:
    """A series' length and channels."""
    return (shape[0], 1) if len(shape) == 1 else (shape[1], shape[0]) if time_last else (shape[0], shape[1])
