import csv
from pathlib import Path

import matplotlib.pyplot as plt
import numpy as np
import pytest
import tqdm

import warpseek as ws
from warpseek.inputs.collections import as_collection
from warpseek.plots.clusters import plot_clusters

PEAK, SHELF = [0, 0, 9, 0], [4, 5, 5, 4]


def write_log(name="log.csv", *, zone="", drop=(), empty=()):
    """A reading every six hours: half a day, then a peak, a shelf, a peak and a shelf from Tuesday 2 January."""
    times = np.datetime64("2024-01-01T12:00") + np.arange(18) * np.timedelta64(6, "h")
    rows = enumerate(zip(times, [1, 1, *PEAK, *SHELF, *PEAK, *SHELF], strict=True))
    lines = (f"{time}{zone},{'' if row in empty else value}\n" for row, (time, value) in rows if row not in drop)
    Path(name).write_text("time,load\n" + "".join(lines))


def groups(outcome, title):
    """Which names are together, whatever the clusters' numbers."""
    pairs = list(zip(outcome.column("cluster"), outcome.column(title), strict=True))
    return sorted([name for number, name in pairs if number == cluster] for cluster in dict(pairs))


def test_a_labelled_set_gives_the_librarys_result(run):
    X = np.random.default_rng(0).normal(size=(12, 9))
    np.savetxt("set.tsv", np.column_stack((np.arange(12) % 2, X)), fmt="%.17g", delimiter="\t")
    outcome = run("cluster set.tsv -k 3 --seed 5 --starts 2 --window 2 --normalize z --format csv --centers c.csv")
    model = ws.KMeans(3, window=2, n_init=2, normalize=True, random_state=5).fit(X)
    assert outcome.column("cluster", int) == model.labels_.tolist()
    assert outcome.column("distance", float) == model.distances_.tolist()
    assert outcome.column("label", int) == [0, 1] * 6
    assert np.loadtxt("c.csv", delimiter=",", skiprows=1)[:, 3].tolist() == model.cluster_centers_.ravel().tolist()
    assert "adjusted Rand index" in outcome.err


def test_progress_counts_the_rounds_and_changes_no_result(run, monkeypatch):
    monkeypatch.setattr("tqdm.tqdm", lambda bar=tqdm.tqdm, **options: bar(**options | {"delay": 0}))
    write_log()
    shown, plain = (run(f"cluster log.csv --every 1d -k 2 {flag}") for flag in ("--progress", "--no-progress"))
    assert shown.out == plain.out
    assert "rounds" in shown.err
    assert "rounds" not in plain.err


def test_files_are_matched_by_their_channels_names(run):
    Path("a.csv").write_text("=x,y\n0,5\n1,5\n")
    Path("b.csv").write_text("y,=x\n5,0\n5,1\n5,1\n")
    Path("c.csv").write_text("=x,y\n5,0\n5,1\n")
    outcome = run("cluster a.csv b.csv c.csv -k 2 --format csv --centers out.csv")
    assert groups(outcome, "source") == [["a.csv", "b.csv"], ["c.csv"]]
    assert {row["channel"] for row in csv.DictReader(Path("out.csv").read_text().splitlines())} == {"'=x", "y"}


def test_groups_and_their_periods(run):
    shapes = {"north": PEAK * 2, "south": SHELF * 2, "west": PEAK + PEAK[::-1]}
    rows = (f"{site},{time},{value}\n" for site, values in shapes.items() for time, value in enumerate(values))
    Path("long.csv").write_text("site,time,load\n" + "".join(rows))
    assert groups(run("cluster long.csv --group-by site -k 2 --format csv"), "source") == [["north", "west"], ["south"]]
    outcome = run("cluster long.csv --group-by site --every 4s -k 2 --format csv")
    assert groups(outcome, "source") == [["north", "north", "west", "west"], ["south", "south"]]
    assert "taken to be seconds" in outcome.err


def test_days_begin_at_midnight_and_a_partial_one_is_left_out(run):
    write_log()
    outcome = run("cluster log.csv --every 1d -k 2 --window 6h --format csv --plot days.png")
    assert groups(outcome, "time") == [["2024-01-02", "2024-01-04"], ["2024-01-03", "2024-01-05"]]
    assert (outcome.column("start", int), outcome.column("stop", int)) == ([2, 6, 10, 14], [6, 10, 14, 18])
    assert "left out 1 period with too few samples" in outcome.err
    assert Path("days.png").stat().st_size


def test_an_outage_or_a_gap_costs_only_its_own_day(run):
    write_log(drop=[3, 4], empty=[7])
    outcome = run("cluster log.csv --every 1d -k 2 --format csv")
    assert outcome.column("time") == ["2024-01-04", "2024-01-05"]
    assert "2 periods with too few samples" in outcome.err
    assert "1 period with gaps" in outcome.err
    assert run("cluster log.csv --every 1d -k 2 --fill 1 --format csv").column("time")[0] == "2024-01-03"


@pytest.mark.parametrize(
    ("flags", "starts"),
    [
        ("--every 1d --offset 12h", [0, 4, 8, 12]),
        ("--every 4", [0, 4, 8, 12]),
        ("--every 4 --offset 2", [2, 6, 10, 14]),
    ],
)
def test_other_boundaries(run, flags, starts):
    write_log()
    assert run(f"cluster log.csv -k 2 --format csv {flags}").column("start", int) == starts


def test_weeks_begin_on_monday_and_a_day_of_23_hours_is_whole(run):
    times = np.delete(np.datetime64("2024-03-27T00") + np.arange(24 * 21), 4 * 24 + 2)
    Path("hours.csv").write_text("time,load\n" + "".join(f"{time}:00,{row % 7}\n" for row, time in enumerate(times)))
    assert run("cluster hours.csv --every 1w -k 1 --format csv").column("time") == ["2024-04-01", "2024-04-08"]
    assert len(run("cluster hours.csv --every 1d -k 1 --format csv").rows) == 21


def test_zoned_times_are_cut_in_utc_and_say_so(run):
    write_log(zone="+06:00")
    outcome = run("cluster log.csv --every 1d --offset 18h -k 2 --format csv")
    assert (outcome.column("start", int), outcome.column("time")[0]) == ([2, 6, 10, 14], "2024-01-01 18:00:00Z")
    assert "UTC" in outcome.err


def test_tenths_of_a_second_are_cut_evenly(run):
    np.savetxt("fast.txt", np.arange(1000) % 7)
    outcome = run("cluster fast.txt --rate 100 --every 0.1s -k 2 --format csv")
    assert outcome.column("start", int) == list(range(0, 1000, 10))


@pytest.mark.parametrize("name", ["rows.csv", "rows.npy"])
def test_rows_may_be_fewer_than_their_samples(run, name):
    np.savetxt("rows.csv", [PEAK, SHELF, PEAK], delimiter=",")
    np.save("rows.npy", [PEAK, SHELF, PEAK])
    assert groups(run(f"cluster {name} -k 2 --rows --format csv"), "case") == [["0", "2"], ["1"]]


def test_rows_without_labels_lose_no_sample(run):
    Path("rows.csv").write_text("0.5,1,1\n7.5,1,1\n0.25,1,1\n")
    assert "--rows" in run("cluster rows.csv -k 2").error
    assert groups(run("cluster rows.csv -k 2 --rows --format csv"), "case") == [["0", "2"], ["1"]]


@pytest.mark.parametrize("text", ["time,a\n{},1\n{},2\n{},3\n", "time,a,b\n{},1,2\n{},2,3\n{},3,5\n"])
def test_a_log_is_not_taken_for_a_labelled_set(run, text):
    Path("log.csv").write_text(text.format("2024-01-01", "2024-01-02", "2024-01-03"))
    assert "--every 1d" in run("cluster log.csv -k 2").error


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("q.txt t.txt -k 3", "only 2 series"),
        ("q.txt t.txt -k 2 --measure mdc", "k-medoids"),
        ("q.txt t.txt -k 2 --measure euclidean", "t.txt has 12"),
        ("q.txt t.txt -k 2 --centers t.txt", "would replace the input"),
        ("q.txt t.txt -k 2 --centers a.png --plot a.png", "a.png"),
        ("q.txt t.txt -k 2 --rows", "one file"),
        ("q.txt t.txt -k 2 --offset 3", "--every"),
        ("q.txt log.csv -k 2", "log.csv"),
        ("log.csv -k 2 --rows --fill 1", "would mix"),
        ("q.txt t.txt -k 2 --relax 1", "k-medoids"),
        ("t.txt -k 2 --every 1d", "--rate"),
        ("t.txt -k 1 --every 100", "no whole period"),
        ("t.txt -k 1 --every 4 --offset 1h", "both be times"),
        ("log.csv -k 1 --every 1s", "no whole period"),
        ("log.csv -k 1 --every 0s", "--every"),
        ("log.csv -k 1 --columns load", "--columns does not apply"),
    ],
)
def test_refusals(run, line, words):
    write_log(empty=[7])
    assert words in run(f"cluster {line}").error


def test_each_centre_is_drawn_over_its_own_members():
    cases = as_collection([PEAK, SHELF, [0, 8, 0]], "X")
    figure = plot_clusters(cases, np.array([0, 1, 0]), [np.ones((4, 1)), np.zeros((2, 1))])
    drawn = [[line.get_ydata().tolist() for line in axes.lines] for axes in figure.axes]
    plt.close(figure)
    assert drawn == [[PEAK, [0, 8, 0], [1, 1, 1, 1]], [SHELF, [0, 0]]]


@pytest.mark.parametrize("command", ["cluster set.tsv -k 2 --centers=", "classify set.tsv --predictions="])
def test_an_output_needs_a_name(run, command):
    assert "expected the name of a file" in run(command).err


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs a device that is always full")
@pytest.mark.parametrize(
    ("command", "output"),
    [
        ("cluster set.tsv -k 2", "--centers full.csv"),
        ("classify set.tsv", "--predictions full.csv"),
        ("align a.csv a.csv", "--plot full.png"),
    ],
)
def test_a_full_disk_does_not_cost_what_is_printed(run, command, output):
    np.savetxt("a.csv", np.sin(np.arange(9)))
    Path(name := output.split()[1]).symlink_to("/dev/full")
    np.savetxt("set.tsv", np.column_stack((np.arange(12) % 2, np.eye(12))), fmt="%d", delimiter="\t")
    whole, failed = run(command), run(f"{command} {output}")
    assert whole.out
    assert (failed.status, failed.out) == (2, whole.out)
    assert f"error: {name}" in failed.err
