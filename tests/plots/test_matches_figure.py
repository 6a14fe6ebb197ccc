import io

import matplotlib.pyplot as plt
import numpy as np
import pytest

from warpseek.inputs.sources import Chunk, Source
from warpseek.plots.matches import plot_matches
from warpseek.plots.outline import MOST_BUCKETS, trace_outline

pytestmark = pytest.mark.filterwarnings("error")


class Pieces(Source):
    def __init__(self, values, times=None, size=777, **facts):
        self.whole, self.size = Chunk(values.reshape(len(values), -1), times), size
        vars(self).update(facts)

    def chunks(self):
        assert self.repeatable
        return (self.read(start, start + self.size) for start in range(0, len(self.whole.values), self.size))

    def read(self, start, stop):
        return Chunk(*(None if part is None else part[start:stop] for part in self.whole))


@pytest.fixture(autouse=True)
def close_figures():
    yield
    plt.close("all")


def draw(sources, starts, origins=None):
    query = sources[0].read(0, 20).values
    origins = np.zeros(len(starts), int) if origins is None else np.array(origins)
    distances = np.arange(len(starts), dtype=float)
    figure = plot_matches(
        query, [query] * min(len(starts), 5), np.array(starts, int), distances, sources=sources, origins=origins
    )
    figure.savefig(io.BytesIO(), format="png", dpi=30)
    return figure


@pytest.mark.parametrize(("length", "size", "width"), [(1, 5, 1), (4096, 100, 1), (4097, 7, 2), (50_001, 20_011, 16)])
def test_outline_holds_each_buckets_extremes_and_first_time(length, size, width):
    values = np.random.default_rng(0).normal(size=(length, 2))
    times = 10 * np.arange(length)
    outline = trace_outline(Pieces(values, times, size), 2, np.unique([0, length // 2, length - 1]))
    buckets = [values[start : start + width] for start in range(0, length, width)]
    np.testing.assert_array_equal(outline.lows.T, [bucket.min(axis=0) for bucket in buckets])
    np.testing.assert_array_equal(outline.highs.T, [bucket.max(axis=0) for bucket in buckets])
    np.testing.assert_array_equal(outline.places, times[::width])
    np.testing.assert_array_equal(outline.marks, 10 * np.unique([0, length // 2, length - 1]))


def test_outline_passes_over_gaps():
    values = np.ones(2 * MOST_BUCKETS)
    values[:6] = np.nan, 3, np.inf, 4, -np.inf, np.nan
    outline = trace_outline(Pieces(values), 1, np.empty(0, int))
    np.testing.assert_array_equal(outline.highs[0, :4], [3, 4, np.nan, 1])


def test_matches_are_marked_at_their_times():
    axes = draw([Pieces(np.arange(1000.0), rate=10)], [500, 100]).axes[0]
    assert {text.get_text(): text.get_position()[0] for text in axes.texts} == pytest.approx({"1": 50.95, "2": 10.95})


def test_the_ranks_of_neighbouring_matches_do_not_hide_each_other():
    axes = draw([Pieces(np.arange(100_000.0))], [50_000, 50_020, 49_980]).axes[0]
    second, third = (axes.texts[rank].get_position()[0] - axes.texts[0].get_position()[0] for rank in (1, 2))
    assert second == pytest.approx(-third)
    assert second > 1500


def test_crowded_matches_stay_inside_the_axes_and_share_markers():
    axes = draw([Pieces(np.arange(100_000.0))], range(50_000)).axes[0]
    assert min(text.get_position()[0] for text in axes.texts) > axes.get_xlim()[0]
    assert MOST_BUCKETS / 3 < len(axes.lines[-1].get_xdata()) < MOST_BUCKETS


def test_no_line_crosses_a_pause():
    times = np.datetime64("2020-01-01T00") + np.r_[0:100, 500:600]
    line = draw([Pieces(np.arange(200.0), times)], range(0, 160, 20)).axes[0].lines[0]
    assert np.flatnonzero(np.isnan(line.get_ydata())).tolist() == [200, 201]


def test_names_are_not_typeset():
    source = Pieces(np.ones((50, 2)), name=r"$\nonsense$.csv", channels=("$a_$", "b\n"))
    labels = draw([source], [3]).axes[0].get_yticklabels()
    assert [label.get_text() for label in labels] == [r"\$a_\$", r"b\n"]


def test_a_stream_is_not_read_again():
    axes = draw([Pieces(np.arange(100.0), repeatable=False)], [30, 5]).axes[0]
    assert axes.lines[0].get_xydata().tolist() == [[30, 0], [5, 1]]


def test_no_matches():
    assert draw([Pieces(np.arange(100, dtype=np.int16))], []).axes[-1].get_title("left") == "No matches"


def test_of_many_recordings_those_with_the_best_matches_are_shown():
    sources = [Pieces(np.arange(100.0), name=name) for name in "abcdefg"]
    titles = [axes.get_title("left") for axes in draw(sources, [1, 2, 50], [6, 5, 6]).axes[:5]]
    assert titles == ["a: 0 matches", "b: 0 matches", "c: 0 matches", "f: 1 match", "g: 2 matches"]


@pytest.mark.parametrize("fill", [np.finfo(float).max, -1e308])
def test_a_fill_value_near_the_end_of_float64_is_drawn_as_a_gap(fill):
    values = np.arange(100.0)
    values[50] = fill
    drawn = draw([Pieces(values)], [0]).axes[0].lines[0].get_ydata()[::2]
    np.testing.assert_array_equal(drawn, np.where(values == fill, np.nan, values))
