from pathlib import Path

import numpy as np
import pytest

import warpseek as ws


@pytest.fixture(autouse=True)
def recording(folder):
    """Twenty bumps and ten notches in noise at 100 Hz, with an example of each."""
    random, bump = np.random.default_rng(0), np.hanning(40) ** 3 * np.sin(np.arange(40) / 3)
    series = random.normal(size=(30, 100)) / 50
    series[:, 30:70] += np.where(np.arange(30)[:, None] % 3, bump, -(np.hanning(40) ** 4))
    np.savetxt("log.csv", np.c_[np.arange(3000) / 100, series.ravel()], delimiter=",", header="time,x", comments="")
    np.savetxt("bump.txt", bump)
    np.savetxt("a=notch.txt", -(np.hanning(40) ** 4))


def test_from_a_file_to_annotations_and_a_picture(run):
    line = "detect log.csv --like bump=bump.txt --like notch=0.3s..0.7s --mark 0.2s --annotate out.txt --plot out.png"
    outcome = run(line, "--format", "csv")
    assert outcome.column("label") == ["notch", "bump", "bump"] * 10
    assert np.abs(outcome.column("mark", int) - np.arange(50, 3000, 100)).max() <= 2
    assert "30 events (bump 20, notch 10) with scores up to" in outcome.err
    assert Path("out.txt").read_text().startswith("0.500000\t0.500000\tnotch\n")
    assert Path("out.png").stat().st_size > 10_000


def test_flags_reach_the_library(run):
    flags = "--max-score 0.9 -k 25 --stretch 0.8..1.3 --overlap 0.1 --amplitude 0.5.. --ignore 0..200 --window 3"
    options = {
        "max_score": 0.9,
        "k": 25,
        "stretch": (0.8, 1.3),
        "overlap": 0.1,
        "amplitude": (0.5, np.inf),
        "window": 3,
    }
    events = ws.detect(["bump.txt"], "log.csv", unlike=["a=notch.txt"], ignore=(0, 200), **options)
    outcome = run(f"detect log.csv --like bump.txt --unlike a=notch.txt {flags} --format csv")
    assert outcome.column("score", float) == events.scores.tolist() != []


def test_watch_reports_what_detect_does(run):
    flags = "--like bump=bump.txt --like a=notch.txt --max-score 0.3 --stretch 0.9..1.1 --format csv"
    live = run(f"watch {flags}", stdin=Path("log.csv").read_bytes())
    assert live.rows == run(f"detect log.csv {flags}").rows
    assert live.column("label") == ["event", "bump", "bump"] * 10
    assert run(f"watch {flags}", stdin=b"1\n2\n").out == "start,stop,label,score,example,amplitude\n"


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("detect log.csv", "required: --like"),
        ("detect log.csv --like =bump.txt", "neither empty"),
        ("detect log.csv --like 2990..3100", "The example 2990..3100 runs past the end"),
        ("detect log.csv --like bump.txt --stretch 2..1", "--stretch must run from a lower"),
        ("detect log.csv --like bump.txt --mark 40", "--mark 40 is sample 40, past the end"),
        ("detect log.csv --like bump.txt --annotate bump.txt", "would replace the input"),
        ("detect log.csv log.csv --like bump.txt --annotate log.wsk", "can annotate one recording"),
        ("detect log.csv --like bump.txt --normalize none", "give a number as --max-score, or give -k"),
        ("watch --like bump.txt", "--max-score is required"),
        ("watch --like bump.txt --max-score auto", "--max-score must be a number for a live stream"),
        ("watch --like 1..9 --max-score 1", "Save the example as a file"),
        ("watch --like bump.txt --max-distance 1", "--max-distance does not go with --like"),
        ("watch bump.txt --max-distance 1 --stretch 1..2", "--stretch does not go with a QUERY"),
        ("watch bump.txt --like bump.txt --max-score 1", "either a QUERY"),
    ],
)
def test_refusals(run, line, message):
    assert message in run(line, stdin=b"1\n2\n").error


def test_no_match_gives_the_nearest_distance(run):
    nearest = ws.search("bump.txt", "log.csv").distances[0]
    assert f"The nearest is at distance {nearest:.6g}." in run("search bump.txt log.csv --max-distance 0.01").err


def test_groups_share_one_threshold(run):
    values = np.loadtxt("log.csv", delimiter=",", skiprows=1)[:600, 1]
    Path("long.csv").write_text("sensor,x\n" + "".join(f"{'ab'[i // 300]},{x}\n" for i, x in enumerate(values)))
    assert run("detect long.csv --group-by sensor --like bump.txt --max-score 0.3 --format csv").column("source") == [
        *"aabb"
    ]
