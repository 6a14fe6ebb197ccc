import os
import shutil
import subprocess
import sys
from pathlib import Path

import warpseek

SCRIPT = "import warpseek as ws; print(ws.lb_keogh([0, 0], [3, 4]))"


def run_copy(folder, script=SCRIPT):
    environment = {name: value for name, value in os.environ.items() if name != "NUMBA_CACHE_DIR"}
    command = [sys.executable, "-c", script]
    return subprocess.run(command, cwd=folder, env=environment, capture_output=True, text=True, check=True).stdout


def copy_package(folder):
    source = Path(warpseek.__file__).parent
    return shutil.copytree(source, folder / "warpseek", ignore=shutil.ignore_patterns("__pycache__"))


def test_the_cache_notices_a_change_in_another_kernel_file(tmp_path):
    lanes = copy_package(tmp_path) / "kernels" / "lanes.py"
    assert run_copy(tmp_path) == "5.0\n"
    assert list(lanes.parent.glob("__pycache__/kernels.bounds-*.kernel"))
    lanes.write_text(lanes.read_text().replace('_instruction("fmul")', '_instruction("fadd") '))
    assert run_copy(tmp_path) == f"{14**0.5}\n"


def test_kernels_run_where_no_folder_is_writable(tmp_path):
    package = copy_package(tmp_path)
    refuse = "import tempfile\ndef refuse(*args, **options): raise PermissionError\ntempfile.TemporaryFile = refuse\n"
    assert run_copy(tmp_path, refuse + SCRIPT) == "5.0\n"
    assert not list(package.rglob("*.kernel"))
