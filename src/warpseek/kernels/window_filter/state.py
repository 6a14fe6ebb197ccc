"""The memory that the filter's stages share. `subsequence.cpu_filter` sizes and fills it."""

from ...inputs.arrays import Doubles, Integers
from ..jit import kernel
from ..structs import Singles, Struct, address_of, advance

GROUP = 16
"""How many windows with consecutive starts are bounded together, one a lane. Also the lanes of a DTW batch."""
ALL_LANES = 2**GROUP - 1
BUNDLE = 4
"""How many segments are summed between checks for early abandoning."""
MOST_TILE_WINDOWS = 32768
MOST_RUNS = 5 * GROUP
"""The length of the queue for DTW."""

STAGES = ("skipped", "lb_means", "lb_keogh", "lb_improved", "dtw", "judged")
SKIPPED, LB_MEANS, LB_KEOGH, LB_IMPROVED, DTW, JUDGED, STAGE_COUNT = range(len(STAGES) + 1)

FLOAT64, FLOAT32, INT16 = range(3)  # Each is half the size of the last.

# The columns of Pool.groups. The group's first sample lies at AT in Pool.samples and at START in the block, and the
# usable samples after it end at REACH. LIVE has a bit for each window that is still to be dealt with, and SOLVED for
# each that DTW found within the threshold. NEXT is the query's next group, or -1.
AT, START, REACH, LIVE, SOLVED, NEXT, GROUP_COLUMNS = range(7)
# The columns of Survivors.entries. An entry is COUNT consecutive windows of the query OWNER, from the start FIRST.
# IDENTICAL says that they hold the same samples, so that one distance serves them all.
OWNER, FIRST, COUNT, IDENTICAL, SURVIVOR_COLUMNS = range(5)

OFFSET_RATIO = 256.0
"""The most deviations that a window's mean may lie from its tile's origin, which limits float32's error."""
VARIANCE_ERROR = 2.0**-19
"""The largest relative error that rounding in the running squares may put in a window's variance."""


class Payoff(Struct):
    """What an optional stage has cost and saved, by which it is skipped where it does not pay."""

    credit: float  # The cycles that it has saved later stages, less its own.
    unit_cycles: float  # What it has lately cost for one window or run.


class Segments(Payoff):
    """The query cut into segments of one width, with its envelope's mean over each. Those that prune most are first."""

    width: int
    layers: int  # How many layers of LB_Kim it adds at each corner. The segments leave those rows out.
    bundles: int  # Of BUNDLE segments each.
    channels: Integers  # The channel of each bundle.
    offsets: Integers  # The first row of each segment,
    lower: Singles  # and the means of the envelope over it.
    upper: Singles


class Spectrum(Struct):
    """A query without a band, for correlation by FFT. Complex numbers are pairs of floats."""

    rows: int
    windows: int  # How many dot products the real part of one transform gives, and the imaginary part too.
    error: float  # In a dot product, as a share of the product of the norms.
    twiddles: Singles  # The first half of the roots of unity.
    delays: Singles  # What moves each frequency on by a row. Frequencies are in bit-reversed order.
    weights: Singles  # (channels, rows, GROUP): the conjugate spectrum of each of the query's columns, over `rows`.
    sums: Doubles  # Of each channel, and of its squares.
    energies: Doubles
    buffer: Singles
    scratch: Singles


class Level(Payoff):
    """A stage of DTW in which each lane bounds a run of up to `width` neighbouring windows at once."""

    width: int
    lower: Singles  # (channels, stride): the range of query values that each row of a run can meet.
    upper: Singles
    improved: Payoff  # Of LB_Improved, at this level.
    excluding: Payoff  # Of looking for excluded windows before it.


class Query(Struct):
    """One query: first what is prepared once, then its threshold, and then how far it has come in the block."""

    index: int
    length: int
    radius: int
    stride: int  # From one channel to the next, in every table of the query.
    values: Singles  # (channels, stride), normalised, and NaN past the end.
    shorts: Singles  # Room for one channel's `values` as 16-bit integers.
    inner_lower: Singles  # For LB_Improved: the running minimum of the upper envelope,
    inner_upper: Singles  # and the running maximum of the lower one.
    band_mask: Singles  # Added to a cell: 0 on the diagonals in the band, and infinity on those beside it.
    origin: Doubles  # Of each channel, and set only without normalisation.
    gain: float  # The filter sees (x - origin) * gain, so that any scale fits float32.
    amplitude: float  # The largest of `values`, without its sign.
    distance_gain: float  # A window at distance d has a DTW of at most d * distance_gain in the filter's units,
    margin: float  # which rounding can make as large as (d * distance_gain + margin) * margin_factor.
    margin_factor: float
    segment_stages: int
    segments: Integers  # Room for so many Segments, coarse to fine.
    spectrum: int  # The address of a Spectrum, or 0.
    warps_groups: int  # Whether `group_dtw` suits it,
    warping: Payoff  # and what that has saved.
    level_count: int
    levels: Integers  # Room for so many Levels, from wide runs to single windows.
    tables: Singles  # The memory that the Levels and the Segments point into.
    indices: Integers
    spare_doubles: Doubles  # Used only while preparing.
    spare_integers: Integers

    threshold: float  # The distance past which no window matters.
    cost_threshold: float  # The same as a cost in the filter's units, with the margin for rounding.
    k: int  # How many matches are wanted, or 0 if the filter is not to lower the threshold itself.
    groups_a_seed: int  # One seed is taken from each stretch of so many pooled groups.
    exclusion: int  # A match excludes the windows that start nearer to it than this.
    excludes: int  # Whether the filter looks for windows that are sure to be excluded.
    best_starts: Integers  # The best k windows so far of which no match can exclude two.
    best_distances: Doubles  # An upper bound on each one's distance.

    cursor: int  # The next window of the block, and the end of them.
    stop: int
    next_skip: int  # Its next row in the block's table of starts to skip.
    at_irregular: int  # Whether the last tile could not resolve the window at the cursor.
    first_group: int  # Its groups in the pool are a linked list.
    last_group: int
    pooled_from: int  # From this window up to the cursor, any that is not in the pool is past the threshold.


SEGMENTS_WORDS, LEVEL_WORDS = len(Segments.positions), len(Level.positions)


@kernel(inline=True)
def segments_of(query: Query, stage: int) -> Segments:
    """`query.segments` is plain memory that holds the structs end to end. Stage 0 has the widest segments."""
    return Segments(address_of(advance(query.segments, stage * SEGMENTS_WORDS)))


@kernel(inline=True)
def level_of(query: Query, depth: int) -> Level:
    """The query's level at this depth, where depth 0 has the widest runs and the last has single windows.

    `query.levels` is plain memory that holds the structs end to end, so this only computes an address.
    """
    return Level(address_of(advance(query.levels, depth * LEVEL_WORDS)))


class Block(Struct):
    """The user's samples, (size, channels), which are read in place."""

    address: int
    kind: int  # FLOAT64, FLOAT32 or INT16.
    size: int
    offset: int  # The position of its first sample in the whole search.
    has_more: int  # Whether some of its windows are not yet scanned.


class Tile(Struct):
    """The cache-sized part of the block that is being scanned."""

    most_windows: int
    next_windows: int  # How many the next tile will hold.
    stride: int
    start: int  # In the block.
    size: int
    at: int  # Where its samples lie in Pool.samples.
    prefetched: int  # The address up to which the next tile has been prefetched, and where that tile should end.
    prefetch_stop: int
    origins: Doubles  # Each channel's samples are held as (x - origin) * gain.
    gains: Doubles
    staging: Doubles  # One channel of several, made contiguous, or the last few samples of a block.
    sums: Doubles  # Running sums, (channels, stride). The next four have that shape too.
    squares: Doubles
    scales: Singles  # Sample y of a window normalises to y * scale + shift.
    shifts: Singles
    means: Singles  # Of the segment that begins at each sample. The FFT puts its dot products here.
    live: Integers  # The groups not yet discarded, each as its first window << GROUP | its live lanes.
    bounds: Singles  # Each window's best lower bound so far.
    chosen: Integers  # The places in `live` of the groups that `group_dtw` takes,
    shorts: Singles  # and the memory for its 16-bit integers.


class Pool(Struct):
    """The groups that the cheap bounds left, from several tiles, so that DTW has enough to fill its lanes."""

    stride: int
    samples: Singles  # (channels, stride): those of the tiles that have groups here.
    quota: int  # It is refined once it has so many groups, or scanning has spent `patience` cycles.
    patience: int
    capacity: int
    count: int
    groups: Integers  # (capacity, GROUP_COLUMNS)
    values: Singles  # (capacity, 1 + 2 * channels, GROUP): lower bounds, then each channel's scales and shifts.


class Agenda(Struct):
    """How far the refining of the pool has come, so that it can go on after a return to Python."""

    query: int  # The queries before it have been refined.
    count: int
    groups: Integers  # Its groups that still matter, in order of start.
    depth: int  # The level.
    step: int  # What is being done at that level,
    next: int  # and to which of `groups` next.
    seeds: int  # How many the step has queued, or -1 if it is left out.
    is_crowded: int  # Whether most of this level's seeds were within the threshold.


class Runs(Struct):
    """The queue for DTW. Each array has a slot for each of MOST_RUNS runs."""

    count: int
    groups: Integers
    masks: Integers  # The run's windows, as lanes of its group.
    places: Integers  # Where its first sample lies in Pool.samples.
    bounds: Singles  # Its LB_Keogh.
    scalings: Singles  # (channels, SCALING_FIELDS, MOST_RUNS): how it is normalised.


class Envelope(Struct):
    """The envelope of Pool.samples from `first` up to `stop`, made when LB_Improved needs it."""

    first: int
    stop: int
    stride: int
    lower: Singles
    upper: Singles


class Recurrence(Struct):
    """The memory of one batch of DTW."""

    strip: Singles  # (channels, 2, STRIP, GROUP): the least and greatest value of each row.
    row: Singles  # The last row of the last strip.
    ends: Singles  # (rows, 2 * GROUP): the cost in the last column, at the last row of each of a run's windows.
    minus_one: float  # A constant that the compiler must not know, or it would turn a product back into a difference.
    paused: Integers  # Where a batch stopped for want of time: its next row, or 0, and the live span of its last.


class Survivors(Struct):
    """The windows that wait for their exact distances."""

    count: int
    windows: int
    is_full: int  # Whether they must be taken before another tile is scanned.
    entries: Integers  # (entries, SURVIVOR_COLUMNS)
    bounds: Doubles  # A lower bound on each entry's distance.


class Work(Struct):
    """All the state of one thread's filter."""

    channels: int
    normalization: int
    is_dtw: int  # Whether DTW is the measure itself, and so bounds it from above as well.
    holds_back: int  # Whether survivors can wait until the list is full or the block ends.
    seeds_only: int  # Whether this pass only solves a few promising windows, to find a first threshold.
    query_count: int
    queries: Integers  # Addresses.
    counts: Integers  # (queries, STAGES): how many windows each stage has dealt with.
    spent: int  # A rough count of cycles. A kernel returns to Python, which answers Ctrl-C, after `cycles_a_call`.
    cycles_a_call: int

    block: Block
    tile: Tile
    pool: Pool
    agenda: Agenda
    runs: Runs
    envelope: Envelope
    dtw: Recurrence
    survivors: Survivors
