import math
from pathlib import Path

import numpy as np
import pytest

import warpseek as ws


@pytest.fixture(autouse=True)
def pair(folder):
    np.savetxt("a.txt", [0, 3, 1, 4, 1, 5, 9, 2, 6, 5])
    np.savetxt("b.txt", [2, 7, 1, 8, 2, 8])


@pytest.mark.parametrize(
    ("flags", "distance"),
    [
        ("--measure ddtw", 9.2905),
        ("--measure mdc", 11.0454),
        ("--measure mdc --score descriptors", 23.5319),
        ("--measure mdc --context 4", 9.2736),
    ],
)
def test_distance_takes_a_measures_settings(run, flags, distance):
    assert float(run(f"distance a.txt b.txt {flags}").out) == pytest.approx(distance, abs=1e-4)


def test_distance_is_printed_in_full_and_reads_standard_input(run):
    np.savetxt("a.txt", [0, 1, 2])
    assert float(run("distance a.txt -", stdin=b"0\n3\n5\n").out) == math.sqrt(11)


def test_channels_are_paired_by_name(run):
    Path("a.csv").write_text("x,y\n0,5\n1,6\n2,7\n")
    Path("b.csv").write_text("Y,X\n5,0\n6,1\n7,2\n")
    assert float(run("distance a.csv b.csv").out) == 0


def test_columns_narrow_only_the_file_that_has_more(run):
    Path("wide.csv").write_text("x,y\n0,1\n0,3\n0,2\n0,5\n")
    assert float(run("distance wide.csv q.txt --columns y").out) == 0


def test_a_path_costs_its_distance(run):
    outcome = run("align a.txt b.txt --format csv --plot warp.png")
    gaps = np.loadtxt("a.txt")[outcome.column("a", int)] - np.loadtxt("b.txt")[outcome.column("b", int)]
    assert set(outcome.column("distance", float)) == {np.linalg.norm(gaps)}
    assert Path("warp.png").read_bytes().startswith(b"\x89PNG")


def test_alignment_as_a_table(run):
    assert run("align q.txt q.txt").out == "distance 0.0\n\na  b\n0  0\n1  1\n2  2\n3  3\n"


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("distance a.txt b.txt --context 3", "--context needs --measure mdc"),
        ("distance a.txt b.txt --measure euclidean", "a.txt has 10 samples and b.txt has 6"),
        ("align b.txt a.txt --measure euclidean", "b.txt has 6 samples and a.txt has 10"),
        ("distance a.txt one.txt --measure ddtw", "one.txt is too short"),
        ("align one.txt a.txt --measure mdc", "one.txt is too short"),
        ("distance a.txt gap.txt", "gap.txt has a gap"),
        ("distance a.txt two.csv", "two.csv"),
        ("distance - -", "only once"),
        ("align a.txt b.txt --measure dtw_independent", "dtw_independent"),
    ],
)
def test_bad_pairs(run, line, words):
    Path("gap.txt").write_text("1\nNA\n3\n")
    Path("one.txt").write_text("1\n")
    Path("two.csv").write_text("x,y\n1,2\n3,4\n5,7\n")
    assert words in run(line).error


@pytest.mark.parametrize(
    ("flags", "options"),
    [
        ("--measure twe --stiffness 0.5 --penalty 2", {"measure": ws.TWE(stiffness=0.5, penalty=2)}),
        ("--window itakura:3", {"window": ws.Itakura(3)}),
        ("--relax 0,3,1,0", {"relax": (0, 3, 1, 0)}),
        ("--relax y", {"relax": "y"}),
    ],
)
def test_other_measures_ends_and_bands_are_the_librarys(run, flags, options):
    expected = ws.distance(np.loadtxt("a.txt"), np.loadtxt("b.txt"), **options)
    assert float(run(f"distance a.txt b.txt {flags}").out) == expected


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ("--window itakura:1.1", "a.txt has 10 samples and b.txt has 6, which leaves no path"),
        ("--relax y --normalize z", "--relax y matches x to a stretch of y of any length, so it cannot go with --norm"),
        ("--channel-weights 1,2", "--channel-weights must have a weight for each channel: 1, but has 2"),
        ("--gap 1", "--gap needs --measure erp"),
    ],
)
def test_settings_that_cannot_hold_are_named_as_flags(run, flags, message):
    assert message in run(f"distance a.txt b.txt {flags}").err
