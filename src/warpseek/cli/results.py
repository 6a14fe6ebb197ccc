"""Results as columns, ready to be written."""

from collections.abc import Mapping, Sequence
from typing import Any


def as_cells(
    arrays: Mapping[str, Any], recordings: Sequence[Any], format: str, *, live: bool = False
) -> dict[str, Any]:
    from ..subsequence import display  # It imports NumPy, which `--help` has no need of.

    return display.as_cells(arrays, recordings, format, live=live)
