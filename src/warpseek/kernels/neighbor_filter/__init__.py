"""A float32 filter for nearest neighbours: it bounds DTW from below and above, so few pairs need the exact kernels.

One query meets a register of training cases, a case in each lane. `scan` drives the two stages, `keogh` and
`pruned_dtw`, over the memory in `state`. In a cost matrix, rows are a case's samples and columns are the query's.
"""
