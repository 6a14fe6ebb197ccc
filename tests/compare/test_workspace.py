"""Kernels check no bounds, so each workspace here lies between margins that must stay as they were."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from naive.pairs import collections, windows

import warpseek as ws
from warpseek.compare import pair_solver, tables, tiles
from warpseek.subsequence import judge

MARGIN = 1 << 14


def compare_every_way(X, **options):
    alignment = ws.align(X[0], X[1], **options)
    profile = ws.distance_profile(X[0], np.concatenate(X), threads=1, **options)
    return alignment.distance, alignment.path.tolist(), ws.pairwise(X, threads=1, **options).tolist(), profile.tolist()


@pytest.mark.parametrize("measure", ["dtw", pytest.param("mdc", marks=pytest.mark.kernels), ws.MDC(70)], ids=str)
@settings(max_examples=40)
@given(X=collections(st.integers(2, 10)), window=windows, shift=st.integers(0, 7))
def test_sweeps_stay_inside_their_workspace(measure, X, window, shift):
    margins = []

    def between_margins(*sizes):
        workspace, first = tables.new_workspace(*sizes), MARGIN + shift
        memory = np.concatenate((np.full(first, -np.inf), workspace, np.full(MARGIN, -np.inf)))
        margins.extend((memory[:first], memory[-MARGIN:]))
        return memory[first:-MARGIN]

    options = {"measure": measure, "window": window, "channels_first": False}
    expected = compare_every_way(X, **options)
    with pytest.MonkeyPatch.context() as patch:
        for module in pair_solver, tiles, judge:
            patch.setattr(module, "new_workspace", between_margins)
        assert compare_every_way(X, **options) == expected
    assert (np.concatenate(margins) == -np.inf).all()
