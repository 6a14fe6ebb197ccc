"""The search filter: float32 lower bounds that discard windows, so that few need an exact distance.

It has two halves, which Python calls alternately. `scan.scan_tiles` walks a block in tiles, applies the cheap bounds of
`segments` and `correlation` to groups of 16 neighbouring windows, and puts the groups that are left in a pool.
`refine.refine` takes the pool through the dearer bounds of `runs`, and last through `pruned_dtw`. What passes them all
is listed in `survivors`. `state` has the memory that they share.
"""
