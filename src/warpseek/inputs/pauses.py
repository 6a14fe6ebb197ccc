"""Finding the pauses in a time axis, which no match may span."""

import contextlib
from numbers import Real
from typing import Any, Literal

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from .arrays import Doubles, Integers
from .durations import Duration, as_seconds, is_duration
from .errors import Option, OptionError
from .times import widen_times

GivenMaxGap = float | Duration | None
MaxGap = float | Literal["auto"] | None
"""Resolved: seconds, or the axis's own unit where times are plain numbers."""

NO_PAUSES: Integers = np.empty(0, np.int64)

_LOOK_BACK, _RECURRENCES = 4096, 10
_FACTOR = 10.001  # A step of just ten times the others is no pause, however its times were rounded.
_FEWEST_STEPS = 16
_HOUR, _DAY = 3600, 86400


def as_max_gap(max_gap: GivenMaxGap) -> MaxGap:
    if max_gap is None:
        return None
    if isinstance(max_gap, str) and max_gap == "auto":
        return "auto"
    longest = None
    if is_duration(max_gap):
        longest = as_seconds(max_gap, "max_gap")
    elif isinstance(max_gap, str | Real) and not isinstance(max_gap, bool):
        with contextlib.suppress(ValueError):
            longest = float(max_gap)
    rule = f" must be 'auto', seconds, a timedelta, or text such as '250ms', '90min' or '2h', but got {max_gap!r}."
    if longest is None:
        raise OptionError(Option("max_gap"), rule) if isinstance(max_gap, str) else TypeError(f"max_gap{rule}")
    if not longest > 0:
        raise OptionError(Option("max_gap"), f" must be above 0, but got {max_gap!r}.")
    return longest


def require_same_unit(max_gap: GivenMaxGap, has_other_units: bool, owner: str) -> None:
    """Refuse a length of time for `owner`'s times if those are numbers that are known not to be seconds."""
    if has_other_units and is_duration(max_gap):
        raise OptionError(
            Option("max_gap"),
            f" is {max_gap!r}, but the times of {owner} are numbers in a unit other than seconds. "
            "Pass a number in that unit.",
        )


class PauseFinder:
    """Takes a recording's times in order, in chunks of any sizes, and finds the samples that follow a pause.

    With "auto", a pause is a step over ten times the tenth-longest of the 4,096 before it, so breaks that recur are
    none. Steps of 0, which coarse stamps make, are not counted. The rule looks only back, so that a live stream has the
    pauses of its recording.

    Its attributes are plain values that are replaced and never changed in place, so `copy.copy` takes a snapshot.
    """

    def __init__(self, max_gap: MaxGap = "auto", position: int = 0) -> None:
        self.max_gap = max_gap
        self.position = position
        """That of the next sample."""
        self.count = 0
        """The pauses so far."""
        self._latest: NDArray[Any] | None = None
        self._steps: Doubles = np.empty(0)
        self._recent = NO_PAUSES

    def feed(self, times: NDArray[Any]) -> Integers:
        """The positions in the whole recording of those of these samples that follow a pause."""
        found = NO_PAUSES
        if self.max_gap is not None and len(times):
            if self._latest is not None and _is_dated(self._latest) == _is_dated(times):
                found = self._find(np.concatenate([self._latest, times[:1]])) + self.position
            found = np.concatenate([found, self._find(times) + self.position + 1])
            self._latest = times[-1:].copy()
        self.position, self.count = self.position + len(times), self.count + len(found)
        return found

    def in_block(self, start: int, times: NDArray[Any]) -> Integers:
        """The pauses inside a block, as positions in it. A block may overlap the one before."""
        if start > self.position:  # The samples between had no times.
            self.position, self._latest = start, None
        recent = np.concatenate([self._recent, self.feed(times[self.position - start :])])
        self._recent = recent[recent > start]
        return self._recent - start

    def state(self) -> dict[str, Any]:
        """Plain values, from which `restore` makes a new finder carry on."""
        names = ("position", "count", "latest", "steps", "recent")
        return dict(zip(names, (self.position, self.count, self._latest, self._steps, self._recent), strict=True))

    def restore(self, state: dict[str, Any]) -> None:
        self.position, self.count = state["position"], state["count"]
        self._latest, self._steps, self._recent = state["latest"], state["steps"], state["recent"]

    def _find(self, times: NDArray[Any]) -> Integers:
        """Which of the steps between these times are pauses."""
        if len(times) < 2:
            return NO_PAUSES
        ticks, seconds = _as_ticks(times)
        steps = ticks[1:] - ticks[:-1]
        if self.max_gap != "auto":
            # 0.8 - 0.7 exceeds 0.1, but only through the rounding of the times themselves.
            rounding = 2 * np.spacing(np.abs(ticks[1:])) if ticks.dtype.kind == "f" else 0
            return np.flatnonzero((steps - rounding) * seconds > (self.max_gap or 0) * (1 + 1e-15))
        earlier, shortest = self._steps, steps.min() * seconds
        if steps.max() * seconds <= _FACTOR * earlier.min(initial=shortest) > 0:  # The usual, even steps.
            self._steps = np.concatenate([earlier, steps[-_LOOK_BACK:] * seconds], dtype=np.float64)[-_LOOK_BACK:]
            return NO_PAUSES
        forward = np.flatnonzero(steps > 0)
        steps = np.concatenate([earlier, steps[forward] * seconds], dtype=np.float64)
        self._steps = steps[-_LOOK_BACK:].copy()
        pauses = [at for at in _suspects(steps, len(earlier)) if _is_pause(steps, at, times)]
        return forward[np.array(pauses, np.int64) - len(earlier)]


def _is_dated(times: NDArray[Any]) -> bool:
    return times.dtype.kind in "Mm"


def _as_ticks(times: NDArray[Any]) -> tuple[NDArray[Any], float]:
    """Signed numbers, and the seconds in each. Plain numbers stay in their own unit."""
    if not _is_dated(times):
        return (times if times.dtype.kind == "f" else times.astype(np.int64, copy=False)), 1.0
    unit, multiple = np.datetime_data(times.dtype)
    if unit in ("Y", "M"):
        return _as_ticks(times.astype(f"{times.dtype.kind}8[s]"))
    return widen_times(times).view(np.int64), np.timedelta64(multiple, unit) / np.timedelta64(1, "s")  # type: ignore[call-overload]


def _suspects(steps: Doubles, first: int) -> list[int]:
    """The steps from `first` on that two quick lower bounds on the tenth-longest leave to be tested."""
    half = _LOOK_BACK // 2
    # The whole stretch of `half` steps before a step's own stretch lies within its look-back.
    stretches = steps[: len(steps) // half * half].reshape(-1, half)
    bounds = np.r_[steps[:half].min(initial=np.inf), np.partition(stretches, -_RECURRENCES)[:, -_RECURRENCES]]
    suspects = np.flatnonzero(steps > (_FACTOR * bounds).repeat(half)[: len(steps)])
    if len(suspects) > _RECURRENCES:  # So do the ten suspects before it, if they are near enough.
        shortest = sliding_window_view(steps[suspects[:-1]], _RECURRENCES).min(axis=1)
        later = suspects[_RECURRENCES:]
        recurs = (later - suspects[:-_RECURRENCES] <= _LOOK_BACK) & (steps[later] <= _FACTOR * shortest)
        suspects = np.r_[suspects[:_RECURRENCES], later[~recurs]]
    return suspects[suspects >= max(first, 1)].tolist()


def _is_pause(steps: Doubles, at: int, times: NDArray[Any]) -> bool:
    step, before = steps[at], steps[max(0, at - _LOOK_BACK) : at]
    comparable = np.count_nonzero(_FACTOR * before >= step)
    if comparable >= min(_RECURRENCES, at):
        return False
    if at >= _LOOK_BACK:
        return True
    # So near the start, a break that recurs has had no time to do so ten times.
    unit = 1.0 if _is_dated(times) else _guess_unit(times[0])
    seconds, elapsed = step * unit, (before.sum() + step) * unit
    if _is_dated(times) and seconds > 5 * _DAY:  # No weekend is so long.
        return True
    may_be_a_night = seconds >= _HOUR / 2 and elapsed <= _DAY + _HOUR
    may_be_a_weekend = _DAY <= seconds <= 5 * _DAY and elapsed <= 8 * _DAY
    recurs_often_enough = comparable >= max(1, at * _RECURRENCES // _LOOK_BACK)
    return not (at < _FEWEST_STEPS or may_be_a_night or may_be_a_weekend or recurs_often_enough)


def _guess_unit(time: float) -> float:
    """Plain numbers are taken for seconds, or for thousandths and so on if only those make a date since 1970."""
    return 1000.0 ** -sum(abs(float(time)) > limit for limit in (1e11, 1e14, 1e17))
