"""What each measure but plain DTW charges for the moves into a cell.

A recurrence is a named tuple of its parameters. Its class is part of its Numba type, so its methods are compiled into
the one sweep. docs/elastic.md writes each recurrence out. Import each one here, since the cache of compiled kernels
follows imports to notice a change.
"""

from .base import Place, Recurrence, diagonals_of, distances_of, moves_of, sum_terms, sum_terms_ahead
from .edits import ERPMoves, LCSSMoves, MSMMoves, TWEMoves
from .warping import MOST_EXPONENT, CosineMoves, EuclideanMoves, GivenMoves, ManhattanMoves, SquaredMoves, WDTWMoves

__all__ = [
    "MOST_EXPONENT",
    "CosineMoves",
    "ERPMoves",
    "EuclideanMoves",
    "GivenMoves",
    "LCSSMoves",
    "MSMMoves",
    "ManhattanMoves",
    "Place",
    "Recurrence",
    "SquaredMoves",
    "TWEMoves",
    "WDTWMoves",
    "diagonals_of",
    "distances_of",
    "moves_of",
    "sum_terms",
    "sum_terms_ahead",
]
