"""scikit-learn's own checks of an estimator."""

from sklearn.utils.estimator_checks import parametrize_with_checks

import warpseek as ws

# Each of these demands an error for a row of another width, which here is a series of another length.
ASSUME_A_TABLE = dict.fromkeys(
    ["check_classifiers_train", "check_n_features_in_after_fitting", "check_transformer_general"],
    "assumes rows of one width",
)
ESTIMATORS = [
    ws.KNeighborsClassifier(),
    ws.KNeighborsRegressor(),
    ws.KernelRidgeClassifier(),
    ws.NearestNeighbors(),
    ws.KMeans(3),
    ws.LDML(),
    ws.LMNN(),
]


@parametrize_with_checks(ESTIMATORS, expected_failed_checks=lambda _: dict(ASSUME_A_TABLE))
def test_estimator_check(estimator, check):
    check(estimator)
