"""What each measure is: its descriptor, its moves, its score, and which bounds hold for it."""

from ..inputs.options import Itakura
from .base import Measure, Score
from .descriptors import DDTW, MDC, Described, Euclidean, IndependentDTW
from .edits import ERP, LCSS, MSM, TWE
from .limits import Relax
from .names import NAMES, as_measure
from .warping import DTW, WDTW

__all__ = [
    "DDTW",
    "DTW",
    "ERP",
    "LCSS",
    "MDC",
    "MSM",
    "NAMES",
    "TWE",
    "WDTW",
    "Described",
    "Euclidean",
    "IndependentDTW",
    "Itakura",
    "Measure",
    "Relax",
    "Score",
    "as_measure",
]
