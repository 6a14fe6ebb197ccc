from pathlib import Path

import pytest
from hypothesis import settings

from warpseek.subsequence import filter_choice

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=100)
settings.load_profile("seeded")

# Searches use the filter as they would once it is cached, so that what is tested does not depend on the cache.
filter_choice.COMPILING_CELLS = 0


@pytest.fixture(scope="session")
def data():
    """The folder of real recordings and labelled sets, which is not part of the repository."""
    folder = Path(__file__).resolve().parents[2] / "shared" / "data"
    if not folder.is_dir():
        pytest.skip(f"needs the real data in {folder}")
    return folder
