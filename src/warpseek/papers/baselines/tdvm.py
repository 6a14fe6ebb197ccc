"""TDVM (Orsenigo and Vercellis, 2010), reconstructed."""

import math
from numbers import Real
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import linprog
from sklearn.base import ClassifierMixin
from sklearn.preprocessing import StandardScaler

from ...inputs.arrays import Doubles, Integers
from ...inputs.collections import Collection
from ...inputs.options import as_count
from ...kernels.jit import kernel
from ...learn.base import SeriesEstimator
from .resampling import resampled


class Machine(NamedTuple):
    """What tells one class from the rest."""

    template: Doubles
    scaler: StandardScaler
    weights: Doubles
    bias: float


class TDVMClassifier(ClassifierMixin, SeriesEstimator):
    """Warp each series to one length, then classify that table with a discrete support vector machine.

    Each class has a template, its mean series, and a linear machine that tells it from the rest once all series are
    warped onto that template.

    Args:
        n_steps: The steps in each warping path, or the median training length if that is less.
        penalty: The weight of the margin term, ‖w‖₁ on standardised columns, against one error.
        max_iter: The most linear programs for each class. With 1, the machine is an ordinary 1-norm SVM.

    >>> X = [[0, 5, 0], [0, 0, 6, 0], [3, 3, 3], [3, 2, 3, 3]]
    >>> TDVMClassifier().fit(X, ["spike", "spike", "flat", "flat"]).predict([[0, 0, 0, 5, 0]])
    array(['spike'], dtype='<U5')
    """

    def __init__(
        self, *, n_steps: int = 32, penalty: float = 0.1, max_iter: int = 4, channels_first: bool | None = None
    ) -> None:
        self.n_steps = n_steps
        self.penalty = penalty
        self.max_iter = max_iter
        self.channels_first = channels_first

    def fit(self, X: Any, y: Any) -> Self:
        """Learn from a collection of series, of any lengths, and their labels."""
        steps, rounds = as_count(self.n_steps, "n_steps", least=2), as_count(self.max_iter, "max_iter")
        if not (isinstance(self.penalty, Real) and 0 < self.penalty < math.inf):
            raise ValueError(f"penalty must be a number above 0, but got {self.penalty!r}.")
        cases, (classes, codes) = self._read_training(X, y)
        even = resampled(cases, int(np.clip(np.median(cases.lengths), 2, steps)))
        self.machines_: list[Machine] = []
        self.n_iter_ = 0
        for code in range(len(classes)):
            template, scaler = even[codes == code].mean(axis=0), StandardScaler()
            table = scaler.fit_transform(warped_table(cases, template))
            weights, bias, solved = discrete_svm(table, np.where(codes == code, 1.0, -1.0), self.penalty, rounds)
            self.machines_.append(Machine(template, scaler, weights, bias))
            self.n_iter_ = max(self.n_iter_, solved)
        self.classes_: NDArray[Any] = classes
        return self

    def predict(self, X: Any) -> NDArray[Any]:
        """For each case, the class whose machine scores it highest."""
        cases = self._read_new(X)
        scores = [
            scaler.transform(warped_table(cases, template)) @ weights + bias
            for template, scaler, weights, bias in self.machines_
        ]
        return self.classes_[np.argmax(scores, axis=0)]


def warped_table(cases: Collection, template: Doubles) -> Doubles:
    return np.stack([case[fixed_path(case, template)].ravel() for case in cases])


@kernel
def fixed_path(series: Doubles, template: Doubles) -> Integers:
    """One sample of the series for each of the template's, in order from its first to its last, at the least cost.

    A step may stay on a sample, or advance by up to twice the even pace.
    """
    steps, length = len(template), len(series)
    stride = math.ceil(2 * (length - 1) / (steps - 1))
    costs, origins = np.full((steps, length), np.inf), np.zeros((steps, length), np.int64)
    costs[0, 0] = 0.0
    for step in range(1, steps):
        for i in range(length):
            origin = max(0, i - stride)
            for earlier in range(origin + 1, i + 1):
                if costs[step - 1, earlier] < costs[step - 1, origin]:
                    origin = earlier
            cost = costs[step - 1, origin]
            for channel in range(series.shape[1]):
                cost += (series[i, channel] - template[step, channel]) ** 2
            costs[step, i], origins[step, i] = cost, origin
    path = np.full(steps, length - 1, np.int64)
    for step in range(steps - 1, 0, -1):
        path[step - 1] = origins[step, path[step]]
    return path


def discrete_svm(table: Doubles, signs: Doubles, penalty: float, rounds: int) -> tuple[Doubles, float, int]:
    """A plane that minimises its count of errors plus penalty·‖w‖₁, and how many linear programs that took.

    The exact problem is a mixed-integer program. Here a case that misses its margin by s counts as s / (1 + s),
    which levels off at one error, and each program replaces that curve by its tangent at the last solution.
    """
    prices, solved = np.ones(len(table)), 0
    while solved < rounds:
        weights, bias = _priced_svm(table, signs, penalty, prices)
        shortfalls = np.maximum(0, 1 - signs * (table @ weights + bias))
        earlier, prices, solved = prices, (1 + shortfalls) ** -2, solved + 1
        if np.allclose(prices, earlier, atol=1e-3):
            break
    return weights, bias, solved


def _priced_svm(table: Doubles, signs: Doubles, penalty: float, prices: Doubles) -> tuple[Doubles, float]:
    """Minimise penalty·‖w‖₁ + Σ price·shortfall. The dual is the smaller program, and its multipliers are the plane."""
    signed = (table * signs[:, None]).T
    dual = linprog(
        -np.ones(len(table)),
        A_ub=np.vstack([signed, -signed]),
        b_ub=np.full(2 * len(signed), penalty),
        A_eq=signs[None],
        b_eq=[0],
        bounds=np.column_stack([np.zeros(len(table)), prices]),
        options={"presolve": False},
    )
    if not dual.success:
        raise RuntimeError(f"HiGHS could not solve TDVM's linear program: {dual.message}")
    positive, negative = np.split(-dual.ineqlin.marginals, 2)
    return positive - negative, -dual.eqlin.marginals[0]
