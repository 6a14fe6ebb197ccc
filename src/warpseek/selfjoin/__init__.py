"""Patterns with no example: every window's nearest neighbour, and the motifs and discords among them.

    recordings ─ layout ─ Join ─ Windows ─┬─ driver ─ seeds ─ bands ─ shortlist ─ judge ─ the profile, `closest` motifs
                                          └─ `farthest`, which searches only for the windows that may be discords

Each band of windows goes through a filter: `euclidean`, `warped` for DTW and what it bounds, or else `exhaustive`.
A filter only discards pairs. Every distance that is reported comes from the exact kernels.
"""
