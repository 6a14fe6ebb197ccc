"""The search filter: float32 lower bounds that discard windows, so that few need an exact distance.

It has two halves, which `cascade` calls in turn. `scan.scan_tiles` walks a block in tiles, applies the cheap bounds of
`segments` and `correlation` to groups of 16 neighbouring windows, and puts the groups that are left in the `pool`.
`refine.refine` takes the pool through the dearer bounds of `runs`, and last through `pruned_dtw`, with `seeds` going
first. What passes them all is listed in `survivors`. `state` has the memory that they share.

A cost is a sum of squares, and a distance is its root. A window is live until something discards it.
"""
