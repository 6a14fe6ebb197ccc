"""The memory that the cascade's stages share.

`subsequence.stages` and `subsequence.filtering` size and fill it.
"""

from ...inputs.arrays import Doubles, Integers
from ..structs import Singles, Struct

GROUP = 16
"""Windows with consecutive starts that are bounded together, one a lane. Also the lanes of a DTW batch."""
ALL_LANES = 2**GROUP - 1
BUNDLE = 4
"""Segments that are summed between checks for abandoning."""
MOST_TILE_WINDOWS = 32768

STAGES = ("skipped", "lb_means", "lb_keogh", "lb_improved", "dtw", "judged")
SKIPPED, LB_MEANS, LB_KEOGH, LB_IMPROVED, DTW, JUDGED, STAGE_COUNT = range(len(STAGES) + 1)

FLOAT64, FLOAT32, INT16 = range(3)  # Each is half the size of the last.

# The columns of Work.groups.
AT, START, LIVE, NEXT, REACH, GROUP_COLUMNS = range(6)
# The columns of Work.found. An entry is COUNT consecutive windows, which are all the same if ALIKE is set.
OWNER, FIRST, COUNT, ALIKE, FOUND_COLUMNS = range(5)

OFFSET_RATIO = 256.0
"""The most deviations that a window's mean may lie from its tile's origin, which limits float32's error."""
VARIANCE_ERROR = 2.0**-19
"""The largest relative error that rounding in the running squares may put in a window's variance."""


class Gate(Struct):
    """The account of an optional stage."""

    credit: float
    unit_cycles: float


class Segments(Gate):
    """Stretches of the query, of one width, with the means of its envelope. Most telling bundle first."""

    width: int
    layers: int  # How many layers of cells at each corner it adds, and so how many rows it leaves out.
    bundles: int
    channels: Integers  # One for each bundle.
    offsets: Integers
    lower: Singles
    upper: Singles


class Spectrum(Struct):
    """A query without a band, for correlation by FFT. Complex numbers are pairs of floats."""

    rows: int
    windows: int
    error: float  # In a dot product, as a share of the product of the norms.
    turns: Singles  # The first half of the roots of unity.
    delays: Singles  # What moves each frequency on by a row. Frequencies are in bit-reversed order.
    weights: Singles  # (channels, rows, GROUP): the conjugate spectrum of each of the query's columns, over `rows`.
    sums: Doubles  # Of each channel, and of its squares.
    energies: Doubles
    buffer: Singles
    scratch: Singles


class Level(Gate):
    """A stage of DTW in which each lane bounds a run of up to `width` neighbouring windows at once."""

    width: int
    lower: Singles  # (channels, stride): the range of query values that each row of a run can meet.
    upper: Singles
    walls: Singles  # 0 on the diagonals in the band, and infinity on those beside it.
    improved: int  # The address of LB_Improved's Gate.
    queued: int
    groups: Integers  # The queue: each run's group, its live windows, where its samples lie, and its LB_Keogh.
    masks: Integers
    places: Integers
    floors: Singles
    shapes: Singles  # (channels, 4, GROUP): each run's scale, shift, and relative and absolute spread.


class Query(Struct):
    index: int
    length: int
    radius: int
    stride: int
    values: Singles  # (channels, stride), normalised, and NaN past the end.
    inner_lower: Singles  # The envelope of the envelope, for LB_Improved.
    inner_upper: Singles
    origin: Doubles  # The filter sees (x - origin) * gain, so that any scale fits float32.
    gain: float
    slack: float  # A true distance d may look like (d * gain + slack) * stretch to the filter.
    stretch: float
    segment_stages: int
    segments: Integers  # Addresses of Segments, coarse to fine.
    spectrum: int  # The address of a Spectrum, or 0.
    level_count: int
    levels: Integers  # Addresses of Levels, from wide runs to single windows.

    limit: float  # The distance past which no window matters.
    cutoff: float  # The same as a cost in the filter, with its margin.
    spacing: int
    witness_count: int
    witness_starts: Integers
    witness_distances: Doubles

    cursor: int  # The next window of the block, and the end of them.
    stop: int
    next_break: int
    stuck: int  # Whether the window at the cursor did not suit the last tile.
    first_group: int  # Its groups in the pool are a linked list.
    last_group: int
    next_scout: int
    scout_groups: int  # How many groups send one scout.
    admitted: int  # The group that is being refined, or -1 while scouts are out.


class Work(Struct):
    channels: int
    normalization: int
    is_dtw: int  # Whether DTW is the measure itself, and so bounds it from above as well.
    probing: int  # Whether this pass only sends scouts, to find a threshold.
    query_count: int
    queries: Integers
    counts: Integers  # (queries, STAGES): how many windows each stage has dealt with.
    spent: int  # A rough count of cycles, by which a kernel knows when to return to Python.
    cycles_a_call: int

    samples: int  # The block: its address, dtype, length and position on the global axis.
    kind: int
    size: int
    offset: int

    tile_windows: int  # The most that a tile may hold, and how many the next will.
    tile_wanted: int
    tile_stride: int
    tile_start: int
    tile_size: int
    tile_at: int  # The tile's place in `arena`.
    origins: Doubles
    gains: Doubles
    staging: Doubles
    sums: Doubles  # (channels, tile_stride), as are the next four.
    squares: Doubles
    scales: Singles  # Sample y of a window normalises to y * scale + shift.
    shifts: Singles
    means: Singles
    live: Integers  # The tile's live groups, each as its first window << GROUP | its live lanes.
    floors: Singles  # Each window's best lower bound so far.

    arena_stride: int
    arena: Singles  # (channels, arena_stride): the samples of the tiles that have groups in the pool.
    pool_quota: int  # The pool is refined once it has so many groups, or sifting has spent `patience` cycles.
    patience: int
    pool_size: int
    pooled: int
    groups: Integers  # (pool_size, GROUP_COLUMNS)
    group_values: Singles  # (pool_size, 1 + 2 * channels, GROUP): floors, then each channel's scales and shifts.

    refining: int  # The query that the pending runs belong to. Those before it are done.
    pending_count: int
    pending: Integers  # A stack of (group, mask, level) on their way to a level's queue.
    enveloped_from: int  # The stretch of the arena whose envelope is at hand.
    enveloped_to: int
    envelope_stride: int
    envelope_lower: Singles
    envelope_upper: Singles
    strip: Singles  # (channels, 2, STRIP, GROUP): the least and greatest value of each row.
    row: Singles
    ends: Singles
    paused: Integers  # Where a batch stopped for want of time: its next row, or 0, and the state of its last.

    found_count: int
    found_windows: int
    crowded: int  # Whether so much waits for the judge that no more tiles may be sifted.
    found: Integers  # (entries, FOUND_COLUMNS): the windows for the judge.
    found_floors: Doubles  # A lower bound on each entry's distance.
