"""LMNN: a large-margin metric for DTW, reconstructed after Shen et al., Neural Processing Letters 2017."""

from contextlib import closing
from typing import NamedTuple

import numpy as np
from scipy.optimize import minimize

from ..compare.listed import PreparedCases
from ..inputs.arrays import Doubles, Integers
from ..inputs.durations import Duration
from ..inputs.memory import require_memory
from ..inputs.options import RAW, Window, as_count
from ..kernels.metric import fill_scatters
from ..kernels.path_batches import Paths
from ..measures import DTW
from .metric import MetricLearner, MetricTraining, mapped, require_between
from .neighbors.index import nearest_first
from .paths import PathBatches

_STRATA = 32
_TOLERANCE = 1e-3
_SOLVER_STEPS = 100


class _Pairs(NamedTuple):
    """For each case its targets, the nearest of its class, and then a sample of impostors, of other classes."""

    others: Integers
    """Shape (cases, targets + _STRATA)."""
    weights: Doubles
    """How many cases each stands for; 0 where a class is too small to fill the row."""
    costs: Doubles
    targets: int


class LMNN(MetricLearner):
    """Learns a map of the channels that pulls each case's nearest classmates in, and pushes other classes out.

    `make_pipeline(LMNN(), KNeighborsClassifier())` is LMNN-DTW. X is an array of shape (cases, time, channels), or a
    list of series of any lengths.

    Args:
        n_neighbors: How many classmates each case pulls in.
        push: The weight of the push, above 0 and below 1. The pull has the rest.
        max_iter: The most rounds of aligning and then solving.
        window, channels_first: As for `distance`.
        n_jobs: Threads; -1 is every core.

    Attributes:
        components_: The (channels, channels) map M. The metric is MᵀM, scaled to the identity's trace.
        n_iter_: The number of rounds run.

    >>> X = np.random.default_rng(0).normal(size=(40, 20, 2))
    >>> X[20:, :, 0] += 1
    >>> weights = np.linalg.norm(ws.LMNN().fit(X, [0] * 20 + [1] * 20).components_, axis=0)
    >>> bool(weights[0] > weights[1])
    True
    """

    def __init__(
        self,
        n_neighbors: int = 3,
        *,
        push: float = 0.5,
        max_iter: int = 10,
        window: Window | Duration = None,
        channels_first: bool | None = None,
        n_jobs: int | None = -1,
    ) -> None:
        self.n_neighbors = n_neighbors
        self.push = push
        self.max_iter = max_iter
        self.window = window
        self.channels_first = channels_first
        self.n_jobs = n_jobs

    def _check_parameters(self) -> None:
        as_count(self.n_neighbors, "n_neighbors")
        require_between(self.push, "push", 0, 1)

    def _learn(self, training: MetricTraining, rounds: int) -> tuple[Doubles, int]:
        count, channels = len(training.cases), training.cases.channels
        targets = min(self.n_neighbors, int(np.bincount(training.codes).max()) - 1)
        require_memory(
            8 * count * (targets + _STRATA) * channels**2, f"LMNN on {channels:,} channels", "Pass fewer channels."
        )
        best = np.eye(channels)
        pairs = _choose_pairs(training, best, targets)
        if (typical := np.average(pairs.costs, weights=pairs.weights)) == 0:
            return best, 1
        best, pairs = best / np.sqrt(typical), pairs._replace(costs=pairs.costs / typical)
        least = _loss(pairs.costs, pairs, self.push)[0]
        for done in range(1, rounds + 1):
            trial = _solve(_scatters(training, pairs, best), pairs, self.push, best)
            pairs = _choose_pairs(training, trial, targets)
            loss = _loss(pairs.costs, pairs, self.push)[0]
            if loss < least and trial.any():
                best = trial
            if best is not trial or loss > least * (1 - _TOLERANCE):
                return best, done
            least = loss
        return best, rounds


def _choose_pairs(training: MetricTraining, transposed: Doubles, targets: int) -> _Pairs:
    """Sample the impostors by rank of distance: all the nearest, and ever fewer of the farther, with greater weights.

    That keeps memory linear in the cases, while the loss stays close to its sum over all impostors.
    """
    shape = len(training.cases), targets + _STRATA
    pairs = _Pairs(np.zeros(shape, dtype=np.int64), np.zeros(shape), np.zeros(shape), targets)
    strata: dict[int, tuple[Integers, Integers]] = {}
    for case, (classmates, impostors) in enumerate(training.same_and_other_class(transposed)):
        count = len(impostors.cases)
        ranks, sizes = strata.get(count) or strata.setdefault(count, _stratify(count))
        nearest = nearest_first(classmates.costs, targets)
        spread = _at_ranks(impostors.costs, ranks)
        for first, group, chosen, weights in (0, classmates, nearest, 1), (targets, impostors, spread, sizes):
            place = case, slice(first, first + len(chosen))
            pairs.others[place], pairs.costs[place] = group.cases[chosen], group.costs[chosen]
            pairs.weights[place] = weights
    return pairs


def _at_ranks(costs: Doubles, ranks: Integers) -> Integers:
    """The positions of the costs with these ranks, with ties to the earlier."""
    order = np.argsort(costs)  # Several times quicker than a stable sort, which only a tie at those ranks needs.
    ordered = costs[order]
    tied = ordered.searchsorted(ordered[ranks], "right") - ordered.searchsorted(ordered[ranks]) > 1
    return (np.argsort(costs, kind="stable") if tied.any() else order)[ranks]


def _stratify(count: int) -> tuple[Integers, Integers]:
    """The middle rank and the size of each of up to _STRATA ranges of ranks, which grow geometrically."""
    steps = np.arange(min(count, _STRATA) + 1)
    edges = steps + np.round((count - steps[-1] + 1) ** (steps / steps[-1])).astype(np.int64) - 1
    return (edges[:-1] + edges[1:] - 1) // 2, np.diff(edges)


def _scatters(training: MetricTraining, pairs: _Pairs, transposed: Doubles) -> Doubles:
    """For each pair, the flattened matrix C that makes its cost tr(W·C) for as long as its path stays."""
    cases, width = pairs.others.shape
    listed = np.column_stack([np.repeat(np.arange(cases), width), pairs.others.ravel()])
    scatters = np.empty((len(listed), *transposed.shape))

    values, offsets, channels = training.cases.values, training.cases.offsets, training.cases.channels
    prepared = PreparedCases(mapped(training.cases, transposed), DTW(), RAW)

    def fill(first: int, paths: Paths) -> None:
        fill_scatters(values, offsets, paths, np.empty(channels), scatters[first:])

    effort = 2 * prepared.longest * channels**2
    batches = PathBatches(prepared, prepared, training.window, training.threads, use_effort=effort)
    with closing(batches.map(listed, fill)) as filling:
        list(filling)
    return scatters.reshape(len(listed), -1)


def _loss(costs: Doubles, pairs: _Pairs, push: float) -> tuple[float, Doubles]:
    """The loss, divided by the number of cases, and its derivative by each pair's cost."""
    pulled, pushed = np.split(pairs.weights, [pairs.targets], axis=1)
    shortfalls = 1 + costs[:, : pairs.targets, None] - costs[:, None, pairs.targets :]
    active = push * (shortfalls > 0) * pulled[:, :, None] * pushed[:, None, :]
    slopes = np.hstack([(1 - push) * pulled + active.sum(axis=2), -active.sum(axis=1)])
    return (np.vdot(slopes, costs) + active.sum()) / len(costs), slopes / len(costs)


def _solve(scatters: Doubles, pairs: _Pairs, push: float, start: Doubles) -> Doubles:
    """Minimise the loss with the paths fixed. Solving for the map keeps the metric positive semidefinite."""
    unit = np.linalg.norm(start)  # The solver's first step has length 1.

    def loss_and_gradient(flat: Doubles) -> tuple[float, Doubles]:
        transposed = flat.reshape(start.shape) * unit
        costs = scatters @ (transposed @ transposed.T).ravel()
        loss, slopes = _loss(costs.reshape(pairs.costs.shape), pairs, push)
        return loss, (2 * (slopes.ravel() @ scatters).reshape(start.shape) @ transposed * unit).ravel()

    solved = minimize(
        loss_and_gradient, (start / unit).ravel(), jac=True, method="L-BFGS-B", options={"maxiter": _SOLVER_STEPS}
    )
    return solved.x.reshape(start.shape) * unit
