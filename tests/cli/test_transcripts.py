"""The sessions in the docs run in a shell, and print what the docs show. `...` stands for any text."""

import doctest
import gzip
import os
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

DOCS = Path(__file__).resolve().parents[2] / "docs"

pytestmark = pytest.mark.skipif(os.name != "posix", reason="needs a POSIX shell")


def replay(page):
    blocks = re.findall(r"^```console\n(.*?)^```", (DOCS / page).read_text(encoding="utf-8"), re.MULTILINE | re.DOTALL)
    steps = re.findall(r"^\$ (.*)\n((?:(?!\$ ).*\n)*)", "".join(blocks), re.MULTILINE)
    assert steps
    for command, shown in steps:
        script = f'warpseek() {{ {shlex.quote(sys.executable)} -m warpseek "$@"; }}; exec 2>&1; {command}'
        outcome = subprocess.run(script, shell=True, stdout=subprocess.PIPE, text=True)
        printed = f"$ {command}\n{outcome.stdout}"
        assert outcome.returncode == 0, printed
        assert doctest.OutputChecker().check_output(shown, outcome.stdout, doctest.ELLIPSIS), printed


def test_the_reference():
    replay("cli.md")


def test_the_guide(data):
    wfdb = pytest.importorskip("wfdb")
    for name in ("mitdb/119.hea", "mitdb/119.dat", "imu/short_walk.csv", "sensors/nyc_taxi.csv"):
        shutil.copy(data / "long" / name, ".")
    Path("PJME_hourly.csv").write_bytes(gzip.decompress((data / "long/sensors/PJME_hourly.csv.gz").read_bytes()))
    replay("guide.md")
    assert sorted(path.stem for path in Path().glob("*.png")) == ["beats", "days", "strides", "unusual"]

    labels = wfdb.read_annotations(data / "long/mitdb/119.atr")
    premature = labels.sample[np.array(labels.symbol) == "V"]
    ours = wfdb.read_annotations("119.wsk")
    marked = ours.sample[np.array(ours.symbol) == "V"]
    assert (len(premature), len(marked)) == (444, 446)
    assert np.abs(premature[:, None] - marked).min(axis=1).max() < 0.15 * 360
