"""Filters for the join of a series with itself: which pairs of windows may be a window and its nearest neighbour.

Every window has its own threshold: a cost that its nearest neighbour is known not to exceed. A filter bounds a pair's
cost from both sides, with margins for its own rounding. The upper bound lowers the thresholds of both windows, and the
pair is a *candidate* for each window whose threshold the lower bound does not pass. Only the exact kernels say what it
really costs. A window that takes no part in the join, such as one with a gap, is *barred*.

`diagonals` and `screen` filter under the Euclidean distance, and `runs`, `batches` and `blocks` under DTW.
"""
