import numpy as np
import pytest

from warpseek.inputs.times import as_times


@pytest.mark.parametrize("kind", [str, bytes])
def test_a_long_array_of_text_gives_dates_only_if_all_are_valid(kind):
    assert as_times(np.array(["2024-13-01"] * 5000, kind)) is None
    assert (as_times(np.array(["2024-12-01"] * 5000, kind)) == np.datetime64("2024-12-01")).all()
