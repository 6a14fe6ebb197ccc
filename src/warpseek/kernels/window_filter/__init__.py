"""The search cascade: a float32 filter that discards windows by lower bounds and hands the rest to the judge.

`sift` walks the series in tiles and pools the groups of neighbouring windows that cheap bounds cannot discard.
`refine` takes the pool through dearer bounds, up to DTW itself.
"""
