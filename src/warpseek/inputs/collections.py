"""Collections of series, from an array or a list, with any lengths."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import chain, pairwise
from struct import pack
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from .arrays import Doubles, Integers, as_numbers, is_time_last, require_finite
from .errors import Option, OptionError

_JOINED_AT_ONCE = 1024  # `join` allocates 80 bytes an array, and fresh pages for all would undo its gain.
_MOST_JOINED_SAMPLES = 1 << 17  # In so many arrays. Longer ones lose more by a second copy than they gain.


@dataclass(frozen=True, eq=False)
class Collection:
    """Series laid end to end, without gaps. Indexing and iteration give (time, channels) views."""

    values: Doubles
    """C-ordered, of shape (samples of all cases, channels)."""
    offsets: Integers
    """Case i is `values[offsets[i]:offsets[i + 1]]`."""
    name: str = "X"
    """What messages call it."""
    labels: tuple[str, ...] = ()
    """The channels' names, if the cases had any."""

    @classmethod
    def join(cls, cases: Iterable[NDArray[Any]], name: str = "X") -> Self:
        """A copy of (time, channels) arrays that are known to agree in their channels."""
        arrays = list(cases)
        values = np.ascontiguousarray(np.concatenate(arrays, dtype=np.float64))
        return cls(values, offsets_of([len(array) for array in arrays]), name)

    @property
    def lengths(self) -> Integers:
        return self.offsets[1:] - self.offsets[:-1]

    @property
    def channels(self) -> int:
        return self.values.shape[1]

    def __len__(self) -> int:
        return len(self.offsets) - 1

    def __getitem__(self, case: int) -> Doubles:
        case = range(len(self))[case]
        return self.values[self.offsets[case] : self.offsets[case + 1]]

    def __iter__(self) -> Iterator[Doubles]:
        return (self.values[start:stop] for start, stop in pairwise(self.offsets.tolist()))


def as_collection(
    cases: Any, name: str, channels_first: bool | None = None, *, remedy: str = "", keys: Sequence[Any] | None = None
) -> Collection:
    """A private float64 copy of a (cases, time) or (cases, time, channels) array, or of a list of arrays.

    Trailing samples that are NaN in every channel are padding, and are dropped. Any other gap is an error, to whose
    message `remedy` is added. Messages call the cases by their `keys`, or by position. A `Collection` passes through.
    """
    if isinstance(cases, Collection):
        return cases
    if is_list(cases):
        cases = list(cases)
        collection = join_plain(cases, name, channels_first) or _from_list(cases, name, channels_first, keys)
    else:
        collection = _from_array(cases, name, channels_first)
    return without_padding(collection, remedy, keys)


def name_case(name: str, index: int, keys: Sequence[Any] | None) -> str:
    return f"{name}[{index if keys is None else repr(keys[index])}]"


def offsets_of(lengths: Sequence[int] | Integers) -> Integers:
    """Where cases of these lengths begin when laid end to end, and where the last one ends."""
    return np.concatenate(([0], np.cumsum(lengths)), dtype=np.int64)


def is_list(cases: Any) -> bool:
    if hasattr(cases, "shape"):  # An object array or a pandas column can hold one series in each cell.
        return len(cases.shape) == 1 and cases.shape[0] > 0 and np.ndim(next(iter(cases))) > 0
    return isinstance(cases, Iterable) and not (isinstance(cases, str | bytes | Mapping) or hasattr(cases, "__array__"))


def _not_a_collection(name: str, shape: tuple[int, ...]) -> ValueError:
    if shape and shape[0] == 0:
        return ValueError(f"{name} is empty, with shape {shape}. A collection needs at least one series.")
    return ValueError(
        f"{name} must have shape (cases, time) or (cases, time, channels), or be a list of series, "
        f"but has shape {shape}." + (f" For a single series, pass [{name}]." if len(shape) == 1 else "")
    )


def _from_array(cases: Any, name: str, channels_first: bool | None) -> Collection:
    array = as_numbers(cases, name)
    if array.ndim not in (2, 3) or len(array) == 0:
        raise _not_a_collection(name, array.shape)
    if is_time_last(array.shape[1:], f"each case of {name}", channels_first):
        array = array.transpose(0, 2, 1)
    count, length = array.shape[:2]
    values = np.array(array, dtype=np.float64, order="C").reshape(count * length, -1)
    return Collection(values, np.arange(count + 1, dtype=np.int64) * length, name)


def join_plain(cases: list[Any], name: str, channels_first: bool | None) -> Collection | None:
    """Plain arrays or lists, checked as one: for short series, a look at each would cost more than comparing it.

    None if anything is amiss, for `_from_list` to say which case it is in. Padding and gaps are left in.
    """
    try:
        if (joined := _join_vectors(cases) or _join_alike(cases, channels_first)) is None:
            return None
        values, lengths = as_numbers(joined[0], name), joined[1]
        is_time_last((int(lengths.max()), *values.shape[1:]), name, channels_first)
    except (TypeError, ValueError):
        return None
    samples = np.ascontiguousarray(values.reshape(len(values), -1), dtype=np.float64)
    return Collection(samples, offsets_of(lengths), name) if lengths.all() else None


def _join_vectors(cases: list[Any]) -> tuple[NDArray[Any], Integers] | None:
    """Short contiguous 1-D arrays of one dtype are joined as bytes, which is faster than `np.concatenate`."""
    array, dtype = np.ndarray, cases[0].dtype if cases and type(cases[0]) is np.ndarray else None
    lengths = [len(case) for case in cases if type(case) is array and case.dtype is dtype and case.ndim == 1]
    if dtype is None or len(lengths) < len(cases) or sum(lengths[:_JOINED_AT_ONCE]) > _MOST_JOINED_SAMPLES:
        return None
    counts = np.frombuffer(pack(f"{len(cases)}q", *lengths), np.int64)  # Faster than `np.array`.
    joined, filled = np.empty(counts.sum() * dtype.itemsize, np.uint8), 0
    for first in range(0, len(cases), _JOINED_AT_ONCE):
        try:
            part = b"".join(cases[first : first + _JOINED_AT_ONCE])
        except TypeError:  # One is not contiguous.
            return None
        joined.data[filled : filled + len(part)] = part
        filled += len(part)
    return np.frombuffer(joined, dtype), counts


def _join_alike(cases: list[Any], channels_first: bool | None) -> tuple[Any, Integers] | None:
    """The samples and lengths of cases that are all arrays or all lists."""
    kinds = set(map(type, cases))
    if kinds == {np.ndarray}:
        cases = [case.T for case in cases] if channels_first else cases
        samples: Any = np.concatenate(cases, casting="no")
    elif kinds == {list} and not channels_first:
        samples = list(chain.from_iterable(cases))
    else:
        return None
    return samples, np.fromiter(map(len, cases), np.int64, len(cases))


def _from_list(cases: list[Any], name: str, channels_first: bool | None, keys: Sequence[Any] | None) -> Collection:
    names = [name_case(name, index, keys) for index in range(len(cases))]
    arrays = list(map(as_numbers, cases, names))
    if all(array.ndim == 0 for array in arrays):
        raise _not_a_collection(name, (len(arrays),))
    series = [
        array.T if is_time_last(array.shape, case_name, bool(channels_first)) else array.reshape(len(array), -1)
        for case_name, array in zip(names, arrays, strict=True)
    ]
    # A short case among longer ones says nothing about the layout, so only the longest can raise the doubt.
    longest = max(range(len(arrays)), key=lambda index: arrays[index].shape)
    is_time_last(arrays[longest].shape, names[longest], channels_first)
    for index, case in enumerate(series):
        if case.shape[1] != series[0].shape[1]:
            raise OptionError(
                f"{names[index]} has shape {arrays[index].shape} but {names[0]} has shape {arrays[0].shape}. "
                "Every series needs the same channels; pass ",
                Option("channels_first", True),
                " if they are (channels, time).",
            )
    return Collection.join(series, name)


def without_padding(padded: Collection, remedy: str, keys: Sequence[Any] | None) -> Collection:
    """Drop trailing samples that are NaN in every channel, and refuse any other gap."""
    if np.isfinite(padded.values).all():
        return padded
    starts, name = padded.offsets[:-1], padded.name
    ends = np.arange(1, len(padded.values) + 1)
    stops = np.maximum.reduceat(np.where(np.isnan(padded.values).all(axis=1), 0, ends), starts)
    if not stops.all():
        first = int(stops.argmin())
        # The rows of one padded (time, channels) series look like cases, of which the last few are empty.
        may_be_one_series = first > 0 and padded.channels == 1 and not stops[first:].any()
        raise ValueError(
            f"{name_case(name, first, keys)} is empty: all its samples are NaN. "
            + (f"If {name} is a single padded series, pass [{name}]. Otherwise leave" if may_be_one_series else "Leave")
            + " that case out."
        )
    kept = ends <= np.repeat(stops, padded.lengths)
    collection = replace(padded, values=padded.values[kept], offsets=offsets_of(stops - starts))
    finite = np.isfinite(collection.values).all(axis=1)
    if not finite.all():
        case = int(np.searchsorted(collection.offsets, finite.argmin(), side="right")) - 1
        require_finite(collection[case], name_case(name, case, keys), remedy)
    return collection
