"""scikit-learn estimators, averaging, window tuning and learned metrics."""
