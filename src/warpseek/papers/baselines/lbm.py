"""LBM, reconstructed as Rath and Manmatha's lower-bounding measure."""

from typing import Any, Self

import numpy as np
from numpy.typing import NDArray
from sklearn.base import ClassifierMixin

from ...inputs.options import Window, as_radius
from ...kernels.bounds import envelope
from ...learn.base import SeriesEstimator
from .resampling import resampled


class LBMClassifier(ClassifierMixin, SeriesEstimator):
    """1-NN on the multichannel LB_Keogh, with every series resampled to the median training length.

    A new case is ranked against each training case by `lb_keogh(new, training, window=window)`.

    >>> LBMClassifier(window=1).fit([[0, 9, 0, 0], [4, 4, 4, 4]], ["spike", "flat"]).predict([[0, 0, 9, 0]])
    array(['spike'], dtype='<U5')
    """

    def __init__(self, *, window: Window = 0.1, channels_first: bool | None = None) -> None:
        self.window = window
        self.channels_first = channels_first

    def fit(self, X: Any, y: Any) -> Self:
        """Keep a collection of series, of any lengths, and their labels."""
        cases, (classes, self.codes_) = self._read_training(X, y)
        length = int(np.median(cases.lengths))
        self.radius_ = as_radius(self.window, length)
        self.cases_ = resampled(cases, length)
        self.classes_: NDArray[Any] = classes
        return self

    def predict(self, X: Any) -> NDArray[Any]:
        """The label of each case's nearest training case, which is the earliest on a tie."""
        cases, length = self._read_new(X), self.cases_.shape[1]
        nearest = []
        for case in resampled(cases, length):
            gaps = self.cases_ - np.clip(self.cases_, *envelope(case, length, self.radius_))
            nearest.append(np.einsum("itc,itc->i", gaps, gaps).argmin())
        return self.classes_[self.codes_[nearest]]
