"""Exact, fast time series search, alignment and classification under dynamic time warping."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from . import migration

__version__ = "0.3.0"

migration.install()

# Names load on first use, so that no caller waits for Numba or scikit-learn without needing them.
_HOMES = {
    "Alignment": "compare.alignment",
    "DDTW": "measures",
    "DTW": "measures",
    "Described": "measures",
    "Detector": "events.detector",
    "Discords": "selfjoin.results",
    "ERP": "measures",
    "Event": "events.result",
    "Events": "events.result",
    "Itakura": "measures",
    "KMeans": "learn.kmeans",
    "KNeighborsClassifier": "learn.knn_classifier",
    "KNeighborsRegressor": "learn.knn_regressor",
    "KernelRidgeClassifier": "learn.kernel_ridge",
    "LCSS": "measures",
    "LDML": "learn.ldml",
    "LMNN": "learn.lmnn",
    "MDC": "measures",
    "MSM": "measures",
    "Match": "subsequence.matches",
    "Matches": "subsequence.matches",
    "MatrixProfile": "selfjoin.results",
    "Monitor": "subsequence.monitor",
    "Motifs": "selfjoin.results",
    "NearestNeighbors": "learn.nearest_neighbors",
    "Recording": "sources.recording",
    "TWE": "measures",
    "WDTW": "measures",
    "WindowPair": "selfjoin.results",
    "align": "compare.alignment",
    "align_costs": "compare.costs",
    "average": "learn.averaging",
    "detect": "events.api",
    "discords": "selfjoin.api",
    "distance": "compare.pair",
    "distance_profile": "subsequence.profile",
    "envelope": "compare.bounds",
    "lb_keogh": "compare.bounds",
    "lb_kim": "compare.bounds",
    "matrix_profile": "selfjoin.api",
    "motifs": "selfjoin.api",
    "pairwise": "compare.pairwise",
    "read_dataset": "files.datasets",
    "read_groups": "sources.reading",
    "read_series": "sources.reading",
    "search": "subsequence.api",
    "search_many": "subsequence.api",
}
__all__ = list(_HOMES)

if TYPE_CHECKING:
    from .compare.alignment import Alignment as Alignment
    from .compare.alignment import align as align
    from .compare.bounds import envelope as envelope
    from .compare.bounds import lb_keogh as lb_keogh
    from .compare.bounds import lb_kim as lb_kim
    from .compare.costs import align_costs as align_costs
    from .compare.pair import distance as distance
    from .compare.pairwise import pairwise as pairwise
    from .events.api import detect as detect
    from .events.detector import Detector as Detector
    from .events.result import Event as Event
    from .events.result import Events as Events
    from .files.datasets import read_dataset as read_dataset
    from .learn.averaging import average as average
    from .learn.kernel_ridge import KernelRidgeClassifier as KernelRidgeClassifier
    from .learn.kmeans import KMeans as KMeans
    from .learn.knn_classifier import KNeighborsClassifier as KNeighborsClassifier
    from .learn.knn_regressor import KNeighborsRegressor as KNeighborsRegressor
    from .learn.ldml import LDML as LDML
    from .learn.lmnn import LMNN as LMNN
    from .learn.nearest_neighbors import NearestNeighbors as NearestNeighbors
    from .measures import DDTW as DDTW
    from .measures import DTW as DTW
    from .measures import ERP as ERP
    from .measures import LCSS as LCSS
    from .measures import MDC as MDC
    from .measures import MSM as MSM
    from .measures import TWE as TWE
    from .measures import WDTW as WDTW
    from .measures import Described as Described
    from .measures import Itakura as Itakura
    from .selfjoin.api import discords as discords
    from .selfjoin.api import matrix_profile as matrix_profile
    from .selfjoin.api import motifs as motifs
    from .selfjoin.results import Discords as Discords
    from .selfjoin.results import MatrixProfile as MatrixProfile
    from .selfjoin.results import Motifs as Motifs
    from .selfjoin.results import WindowPair as WindowPair
    from .sources.reading import read_groups as read_groups
    from .sources.reading import read_series as read_series
    from .sources.recording import Recording as Recording
    from .subsequence.api import search as search
    from .subsequence.api import search_many as search_many
    from .subsequence.matches import Match as Match
    from .subsequence.matches import Matches as Matches
    from .subsequence.monitor import Monitor as Monitor
    from .subsequence.profile import distance_profile as distance_profile


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'warpseek' has no attribute {name!r}")
    globals()[name] = value = getattr(import_module(f".{_HOMES[name]}", __name__), name)
    return value


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
