"""Patterns with no example: every window's nearest neighbour, and the motifs and discords among them.

    recordings ─ layout ─ Join ─ Windows ─┬─ bands ─ euclidean | warped | exhaustive ─ shortlist ─ profile, motifs
                                          └─ discords, which searches only for the windows that may be farthest

A filter only discards pairs. Every distance that is reported comes from the exact kernels, through `judge`.
"""
