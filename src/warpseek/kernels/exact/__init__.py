"""The exact arithmetic: one normalisation and one recurrence, in float64.

Lanes never mix, each does the same operations in the same order, and none is fused where that could round otherwise.
So a distance is the same to the bit from a pair, a matrix or a search, whatever shares its batch, and on any CPU.

Series x runs down the rows of the cost matrix, and y along its columns. A *sweep* fills the matrix from the top, a
*strip* of a few rows at a time, and crosses each strip from left to right in *steps*. It compares x either with a
register of series, one in each lane, or with one series: a *lone pair*.

    pairs, matrices, listed, windows    the entry points: one pair, all pairs, some pairs, a query's windows
    recurrence                          the sweep, which is the only loop over cells
    steps                               one step of it, and where its cells sit in the registers
    local_costs, moves                  the cost between two points; what each measure charges for a move
    band, region                        which cells a path may use, and where it may start and end
    workspace                           the memory of a sweep, and the `Form` that specialises its code
"""
