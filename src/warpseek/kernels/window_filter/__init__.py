"""The search filter: float32 lower bounds that discard windows, so that few need an exact distance.

It has two halves, which `cascade` calls in turn. `scan.scan_tiles` walks a block in tiles, applies the cheap bounds of
`segments`, `correlation` and `group_dtw` to groups of 16 neighbouring windows, and puts the groups that are left in the
`pool`. `refine.refine` takes the pool through the dearer bounds of `runs`, and last through `short_dtw` and
`pruned_dtw`, with `seeds` going first. What passes them all is listed in `survivors`. `state` has the memory that they
share, and `shorts` the 16-bit arithmetic of `group_dtw` and `short_dtw`.

A cost is a sum of squares, and a distance is its root. A window is live until something discards it.
"""
