"""A group that release 0.3.0 pickled still opens. The file is never made again."""

import pickle
from pathlib import Path


def test_a_pickled_group_keeps_its_samples():
    """It is the group "a" of the rows a,2,1.5 and b,1,2.5 and a,1,3.5 under room,time,level, in rooms.csv."""
    group = pickle.loads((Path(__file__).parent / "0.3.0/group.pickle").read_bytes())
    assert (group.name, group.channels) == ("rooms.csv[a]", ("level",))
    assert (group[:, 0].tolist(), group.times.tolist()) == ([3.5, 1.5], [1, 2])
