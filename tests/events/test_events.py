"""What a detection takes, and what can be done with its result."""

import csv
import io
import pickle
from pathlib import Path

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pytest

import warpseek as ws

UP, DOWN = np.array([0, 0, 1, 9, 2, 0, 0, 0.0]), np.array([5, 5, 4, -4, 3, 5, 4, 3, 2, 1.0])
SERIES = np.r_[np.arange(10) % 3, 3 * UP, np.arange(12) % 2, DOWN, np.arange(10) % 4, 0, 0, 0, 1, 9, 2, 0, 0, 1, 3]
EXAMPLES = {"V": [UP], "=dip, deep": [DOWN]}


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    np.savetxt("log.txt", SERIES)
    yield
    plt.close("all")


@pytest.fixture
def events():
    return ws.detect(EXAMPLES, ws.read_series("log.txt", rate=10), max_score=0.05, window=1, ignore=(58, 59))


def test_columns_describe_each_event(events):
    assert events.to_pandas().drop(columns="score").round(9).to_dict("list") == {
        "start": [10, 30, 50],
        "stop": [18, 40, 58],
        "time": [1, 3, 5],
        "label": ["V", "=dip, deep", "V"],
        "example": [0, 1, 0],
        "amplitude": [3, 1, 1],
    }
    assert events.align(2).distance == events.distances[2]
    assert list(pickle.loads(pickle.dumps(events))) == list(events)
    assert str(events[1:]).startswith("2 events (V 1, =dip, deep 1) with scores up to 0.05.")


def test_marks_follow_the_path_and_the_stretch(events):
    assert events.marks(3).tolist() == events.marks("0.3s").tolist() == [13, 33, 54]
    bump = np.exp(-(((np.arange(41) - 30) / 3) ** 2))
    longer = np.interp(np.linspace(0, 40, 60), range(41), bump)
    found = ws.detect([bump], np.r_[np.ones(7), longer, np.ones(7)], stretch=(0.7, 1.5), k=1)
    assert (found.stops - found.starts, found.marks(30)) == ([60], [7 + longer.argmax()])
    with pytest.raises(ValueError, match="past the end of an example of 8"):
        events.marks(8)


@pytest.mark.parametrize(
    "one", [UP, list(UP), [UP], UP[None], (UP,), pd.Series(UP), {"event": UP}, np.r_[UP, np.nan][None]]
)
def test_an_example_may_be_given_in_many_ways(one):
    assert ws.detect(one, SERIES, max_score=1e-6)[0][:3] == (10, 18, "event")


@pytest.mark.parametrize(
    ("examples", "options", "message"),
    [
        ([], {}, "examples is empty"),
        ({"": [UP]}, {}, "A label is empty"),
        ({"up": []}, {}, "'up' has no examples"),
        ([UP, np.column_stack([UP, UP])], {}, "example 1 has 2 channels"),
        (np.column_stack([UP, UP]), {}, "one example or one in each row"),
        ([np.arange(99)], {}, "example 0 has 99 samples"),
        ([UP], {"stretch": (1.4, 0.7)}, "from a lower multiple to a higher"),
        ([UP], {"stretch": (1.01, 1.05)}, "none lies from 1.01 to 1.05"),
        ([UP], {"stretch": (1, np.inf)}, "between 0.01 and 100"),
        ([UP], {"stretch": (0.1, 1)}, "would shrink example 0"),
        ([UP], {"overlap": 1.5}, "share from 0 to 1"),
        ([UP], {"max_score": "best"}, "a number or 'auto'"),
        ([UP], {"max_score": -1}, "at least 0"),
        ([UP], {"normalize": False}, "give a number as max_score"),
        ([UP], {"measure": "msm"}, "squared costs and a root"),
        ([UP], {"device": "cuda"}, "does not detect events"),
        ([[2, 2, 2]], {}, "example 0 is flat"),
    ],
)
def test_what_cannot_be_detected_is_refused(examples, options, message):
    with pytest.raises(ValueError, match=message):
        ws.detect(examples, SERIES, **options)


def test_a_detector_needs_a_number_and_examples_that_agree():
    with pytest.raises(ValueError, match="must be a number for a live stream"):
        ws.Detector([UP], max_score="auto")
    with pytest.raises(ValueError, match="counter-example 0 has 2 channels"):
        ws.Detector([UP], unlike=[np.column_stack([UP, UP])], max_score=1)


def test_wfdb_reads_the_annotations_back(events):
    wfdb = pytest.importorskip("wfdb")
    for _ in range(2):  # Its own file may be replaced.
        events.write("log.wsk", mark=3)
    read = wfdb.read_annotations("log.wsk")
    assert (read.sample.tolist(), read.symbol, read.aux_note[1], read.fs) == (
        [13, 33, 54],
        ["V", '"', "V"],
        "=dip, deep",
        10,
    )
    events.write("log.wsk")
    assert wfdb.read_annotations("log.wsk").sample.tolist() == [14, 35, 54]
    events[:0].write("log.wsk")
    assert not len(wfdb.read_annotations("log.wsk").sample)


def test_edfio_reads_the_annotations_back(events):
    edfio = pytest.importorskip("edfio")
    events.write("notes.edf")
    assert edfio.read_edf("notes.edf").annotations == ((1, 0.8, "V"), (3, 1, "=dip, deep"), (5, 0.8, "V"))
    events.write("notes.edf", mark=3)
    assert edfio.read_edf("notes.edf").annotations[2] == (5.4, None, "V")
    events[:0].write("notes.edf")
    assert edfio.read_edf("notes.edf").annotations == ()


def test_labels_stay_text_in_a_table(events):
    events.write("events.csv")
    assert [row["label"] for row in csv.DictReader(io.StringIO(Path("events.csv").read_text()))] == [
        "V",
        "'=dip, deep",
        "V",
    ]


def test_onsets_follow_stored_times_across_a_pause():
    clock = pd.Timestamp("2024-01-01") + pd.to_timedelta(np.arange(60) + 100 * (np.arange(60) >= 25), "s")
    ws.detect({"a\tb\nc": [UP]}, pd.Series(SERIES, clock), k=2).write("labels.txt")
    assert Path("labels.txt").read_text() == "10.000000\t18.000000\ta\\tb\\nc\n151.000000\t159.000000\ta\\tb\\nc\n"


@pytest.mark.parametrize(
    "name", ["log.atr", "other.qrs", "hypnogram.edf", "log.csv", "log.txt", "log.hea", "log.json", "log"]
)
def test_nothing_of_a_recordings_own_is_replaced(events, name):
    before = Path(name).read_bytes() if name == "log.txt" else b"the user's own"
    if name != "log.txt":
        Path(name).write_bytes(before)
    with pytest.raises(ValueError, match=r"own annotations|would replace the input|names no format"):
        events.write(name)
    assert Path(name).read_bytes() == before


def test_a_format_that_cannot_hold_the_events_is_refused():
    with pytest.raises(ValueError, match="no steady rate"):
        ws.detect([UP], SERIES, k=1).write("labels.txt")
    with pytest.raises(ValueError, match="ASCII"):
        ws.detect({"é": [UP]}, SERIES, k=1).write("a.wsk")
    events = ws.detect([UP], {"a": SERIES, "b": SERIES}, max_score=1e-6)
    with pytest.raises(ValueError, match="one recording, but there are 2"):
        events.write("a.wsk")
    assert [path.name for path in Path().iterdir()] == ["log.txt"]


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(
    ("wrap", "options", "inside", "outside"),
    [
        (np.array, {"max_score": 0.05}, 2, 3),
        (lambda values: pd.Series(values, pd.date_range("2024", periods=60)), {"k": 1}, 1, 3),
        (lambda values: iter([values]), {"max_score": 0.05}, 0, 0),
        (lambda values: {"a": np.arange(40.0), "b": np.arange(30.0)}, {}, 0, 0),
    ],
)
def test_the_picture_shows_the_cases_on_both_sides_of_the_threshold(wrap, options, inside, outside):
    figure = ws.detect({"$up$": [UP], "down": [DOWN]}, wrap(SERIES), **options).plot()
    figure.savefig(io.BytesIO(), format="png", dpi=20)
    titles = [axes.get_title("left").partition("\n")[0] for axes in figure.axes]
    assert (titles.count("Just inside"), titles.count("Left out"), titles.count("Scores")) == (inside, outside, 1)


def test_runners_up_are_the_next_matches_of_the_same_search():
    series = {name: np.random.default_rng(seed).normal(size=300) for seed, name in enumerate("ab")}
    options = {"ignore": {"b": (0, 100)}, "amplitude": (0.2, 0.4)}
    few, _ = ws.search_many([UP, np.arange(50) % 9], series, k=2, **options)
    assert list(few.runners_up(6)) == list(ws.search(UP, series, k=8, **options)[2:])
    titles = [axes.get_title("left") for axes in ws.search(UP, series, max_distance=0.01).plot().axes]
    assert f"Left out\ndistance {ws.search(UP, series).distances[0]:.4g}" in "".join(titles)


@pytest.mark.parametrize(("labels", "cause"), [([np.nan], "label is empty"), ([1, "1"], "written alike")])
def test_labels_that_no_file_could_tell_apart_are_refused(labels, cause):
    with pytest.raises(ValueError, match=cause):
        ws.detect({label: [[0, 1, 5]] for label in labels}, [0, 1, 5, 2], k=1)
