"""Where each side runs: warpseek compiled for three kinds of CPU, and the peers in environments of their own."""

import os
import pickle
import platform
import shutil
import subprocess
import sys
from importlib import metadata
from pathlib import Path

from .worker import PROTOCOL

ROOT = Path(__file__).resolve().parents[1]
CORES = sorted(os.sched_getaffinity(0), reverse=True)  # The first core also serves interrupts, so it comes last.
CPU_INFO = Path("/proc/cpuinfo").read_text()

ONE_THREAD = {f"{library}_NUM_THREADS": "1" for library in ("NUMBA", "OMP", "OPENBLAS", "MKL")}
CPUS = {
    "native": {},
    "avx2": {
        "NUMBA_CPU_NAME": "znver3" if "AuthenticAMD" in CPU_INFO else "haswell",
        "NUMBA_CPU_FEATURES": "+avx,+avx2,+fma,+bmi,+bmi2,+popcnt,+lzcnt,+sse4.2",
    },
    "generic": {"NUMBA_CPU_NAME": "generic", "NUMBA_CPU_FEATURES": ""},
}
# Each peer environment's interpreter, and the `pip install` commands that fill it.
PEERS = {
    "peers": (
        sys.executable,
        [["aeon", "dtaidistance", "stumpy", "tslearn", "tsdistances", "dtw-python", "fastdtw", "librosa"]],
    ),
    "ucr": ("python3.11", [["numpy<2", "setuptools", "wheel"], ["--no-build-isolation", "ucrdtw"]]),
}
PACKAGES = (
    "warpseek",
    "numba",
    "numpy",
    "pyarrow",
    "aeon",
    "dtaidistance",
    "stumpy",
    "tslearn",
    "tsdistances",
    "dtw-python",
    "fastdtw",
    "librosa",
    "ucrdtw",
)


def hardware():
    names = [line.partition(":")[2].strip() for line in CPU_INFO.splitlines() if line.startswith("model name")]
    vectors = "AVX-512" if "avx512f" in CPU_INFO else "AVX2" if "avx2" in CPU_INFO else platform.machine()
    memory = os.sysconf("SC_PAGE_SIZE") * os.sysconf("SC_PHYS_PAGES")
    return {
        "cpu": names[0] if names else platform.machine(),
        "vectors": vectors,
        "cores": len(CORES),
        "memory": f"{memory / 2**30:.0f} GiB",
        "system": f"{platform.system()} {platform.machine()}",
    }


def versions():
    installed = {package.name.lower(): package.version for package in metadata.distributions()}
    return {"Python": platform.python_version()} | {name: installed[name] for name in PACKAGES if name in installed}


def variables(name):
    # Installed packages have their bytecode. Without it, start-up would be mostly Python's own compiling.
    return os.environ | {"PYTHONDONTWRITEBYTECODE": ""} | ONE_THREAD | CPUS.get(name, {})


def interpreter(name):
    """The Python of an environment. A peers' environment is installed on first use, unless a variable names one."""
    if name in CPUS:
        return sys.executable
    variable = f"BENCH_{name.upper()}_PYTHON"
    if variable in os.environ:
        return os.environ[variable]
    folder = ROOT / f".venv-{name}"
    python, done = folder / "bin" / "python", folder / "installed"
    if not done.exists():
        base, installs = PEERS[name]
        if shutil.which(base) is None:
            raise RuntimeError(f"the {name} environment needs {base}. Install it, or set {variable}.")
        print(f"Installing {folder.name}", flush=True)
        subprocess.run([base, "-m", "venv", folder], check=True)
        for arguments in installs:
            subprocess.run([python, "-m", "pip", "install", "--quiet", *arguments], check=True)
        done.touch()
    return python


class Worker:
    """A process in one environment, which runs module-level functions for the harness."""

    def __init__(self, name):
        self.name = name
        self.process = subprocess.Popen(
            [interpreter(name), "-m", "bench.worker"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            cwd=ROOT,
            env=variables(name),
        )

    def call(self, function, args=(), options=None, cores=1):
        for thread in Path(f"/proc/{self.process.pid}/task").iterdir():
            os.sched_setaffinity(int(thread.name), CORES[:cores])
        pickle.dump((function, args, options or {}), self.process.stdin, PROTOCOL)
        self.process.stdin.flush()
        if not self.process.stdout.peek(1):
            raise RuntimeError(f"the {self.name} worker ended with status {self.process.wait()}")
        result, error = pickle.load(self.process.stdout)
        if error:
            raise RuntimeError(f"the {self.name} worker raised:\n{error}")
        return result

    def close(self):
        self.process.communicate()
