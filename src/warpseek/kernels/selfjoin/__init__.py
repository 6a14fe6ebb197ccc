"""Filters for the join of a series with itself: which pairs of windows may be a window and its nearest neighbour.

Every window has a *limit*: a cost that its nearest neighbour is known not to exceed. A filter bounds a pair's cost from
both sides, with margins for its own rounding. The upper bound lowers the limits of both windows, and the pair is a
*candidate* for each window whose limit the lower bound does not pass. Only the exact kernels say what it really costs.

`diagonals` and `screen` filter under the Euclidean distance, and `runs`, `batches` and `blocks` under DTW.
"""
