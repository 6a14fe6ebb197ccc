"""The commands `motifs` and `discords`."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import warpseek as ws

WALK = np.random.default_rng(2).normal(size=300).cumsum().round(3)
HOURS = pd.date_range("2024-03-01", periods=300, freq="h", tz="UTC")


@pytest.fixture(autouse=True)
def log(folder):
    pd.DataFrame({"time": HOURS, "load": WALK}).to_csv("log.csv", index=False)


@pytest.mark.parametrize("command", ["motifs", "discords"])
def test_a_command_has_the_library_s_defaults(run, command):
    outcome = run(f"{command} log.csv --length 1d --format csv --plot out.png --checkpoint saved --ignore 0..30")
    expected = getattr(ws, command)(WALK, 24, ignore=(0, 30))
    assert outcome.column("distance", float) == expected.distances.tolist()
    assert outcome.column("neighbor_time", pd.Timestamp) == [HOURS[row.neighbor] for row in expected]
    assert Path("out.png").read_bytes().startswith(b"\x89PNG")


def test_standard_input_against_another_file(run):
    outcome = run("discords - --other t.txt --length 3 --n-neighbors 2 -k 1 --format csv", stdin=b"1\n3\n2\n50\n")
    expected = ws.discords([1, 3, 2, 50], 3, other=np.loadtxt("t.txt"), n_neighbors=2)[0]
    assert outcome.rows == [{name: str(getattr(expected, name)) for name in ("start", "stop", "neighbor", "distance")}]


def test_several_recordings_are_named(run):
    (row,) = run("motifs q.txt t.txt --length 4 -k 1 --format csv").rows
    assert (row["source"], row["neighbor_source"], row["neighbor"]) == ("q.txt", "t.txt", "1")


def test_groups_are_recordings(run):
    Path("long.csv").write_text("sensor,value\n" + "a,9\na,1\na,3\na,2\n" + "b,1\nb,3\nb,2\nb,7\n")
    (row,) = run("motifs long.csv --group-by sensor --length 3 -k 1 --format csv").rows
    assert list(row.values()) == ["a", "1", "4", "b", "0", "0.0"]


def test_n_neighbors_is_not_spelled_as_k(run):
    assert "lower --n-neighbors" in run("discords t.txt --length 3 --n-neighbors 9 --checkpoint saved").err
    assert "it had --n-neighbors 9" in run("discords t.txt --length 3 --checkpoint saved").error


def test_messages_name_flags(run):
    assert run("motifs t.txt --length 13").error == "--length is 13 samples, but t.txt has only 12."
    assert run("motifs log.csv --length 20d").error == "--length 20d is 480 samples, but log.csv has only 300."
    assert "lower --length or --exclusion" in run("motifs t.txt --length 7").err
    assert "t.txt" in run("discords q.txt --other t.txt --length 2 --checkpoint t.txt").error
