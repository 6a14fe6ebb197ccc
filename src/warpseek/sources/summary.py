"""The one line that tells a user what was read from a file."""

from collections.abc import Mapping

from ..files.reader import listing
from ..files.table.roles import TEXT
from ..files.tally import Tally
from ..inputs.columns import is_index_name, is_time_name
from ..inputs.names import counted, printable
from ..inputs.sources import Source


def summarize(read: Source, tally: Tally, aside: Mapping[str, str]) -> str:
    """`read` has the channels that were read, and `aside` the role of each column that is no signal."""
    rows = read.length or tally.rows
    names = f" ({listing(read.channels, 4)})" if read.channels else ""
    facts = [counted(rows, "row")] if rows else []
    facts.append(counted(read.channel_count, "channel") + names + (f" at {read.rate:g} Hz" if read.rate else ""))
    if tally.covers(rows):
        facts.append(counted(tally.gaps, "gap") if tally.gaps else "no gaps")
    # A column that was set aside on its values is the reader's judgement, which the user should see.
    judged = [name for name, role in aside.items() if not (role == TEXT or is_time_name(name) or is_index_name(name))]
    facts += [f"{repr(name) if read.channels else name} taken as {aside[name]}" for name in judged[:3]]
    if read.timezone is not None:
        facts.append("times in UTC")
    if tally.in_order is False:
        facts.append("sorted by time (positions count in that order)")
    return f"{printable(read.name)}: {', '.join(facts)}"
