"""What numba-cuda's compiler can show with no card. `make test-gpu-simulated` runs this file."""

import json
import os
import re
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import warpseek as ws

PAIRWISE = {"copy_case", "check_cases", "stack_cases", "fill_matrix"}  # Each is compiled for two shapes.
SEARCH = {"bound_windows", "skip_spans", "count_discarded", "list_runs", "bound_runs", "take"}


def compile_offline(cache):
    script, variables = Path(__file__).with_name("compile_offline.py"), os.environ | {"NUMBA_CACHE_DIR": str(cache)}
    return json.loads(subprocess.check_output([sys.executable, script, "float64"], env=variables))


def test_kernels_compile_as_they_must_and_are_cached(tmp_path):
    kernels = compile_offline(tmp_path)
    assert sorted(each["name"] for each in kernels) == sorted([*PAIRWISE, *PAIRWISE, *SEARCH])
    assert len({each["ptx"] for each in kernels}) == len(kernels)
    for each in kernels:
        assert not each["cached"]
        assert ".local" not in each["ptx"], f"{each['name']} keeps a strip outside registers"
        if each["name"] in ("fill_matrix", "stack_cases"):  # A fused product rounds otherwise than the CPU's.
            assert "mul.rn.f64" in each["ptx"]
            assert "fma.rn.f64" not in each["ptx"]
            assert not re.search(r"\.approx\S*\.f64", each["ptx"])
    assert compile_offline(tmp_path) == [each | {"cached": True} for each in kernels]


def test_no_card_is_an_error_of_one_line(tmp_path):
    np.save(path := tmp_path / "series.npy", np.arange(9.0))
    command = [sys.executable, "-m", "warpseek", "search", path, path, "--device", "cuda"]
    done = subprocess.run(command, env=os.environ | {"CUDA_VISIBLE_DEVICES": ""}, capture_output=True, text=True)
    assert (done.returncode, done.stdout) == (2, "")
    (line,) = done.stderr.splitlines()
    assert "--device cuda found no NVIDIA GPU with a working driver" in line
    assert line.endswith("Use --device cpu.")


def test_a_numpy_that_breaks_the_compiler_is_named(monkeypatch):
    monkeypatch.setattr(np, "__version__", "2.5.2")
    with pytest.raises(ValueError, match=r"needs NumPy before 2\.5.*found 2\.5\.2"):
        ws.pairwise([[1, 2]], device="cuda")
