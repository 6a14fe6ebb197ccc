"""The cache never gives code that was compiled from anything else. Each test has its own copy of the package."""

import ast
import os
import random
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import warpseek
from warpseek.kernels import cache
from warpseek.kernels.exact.moves import Recurrence

PACKAGE = Path(warpseek.__file__).parent
MODULES = {
    "elsewhere.py": "from collections import namedtuple\nOFFSET = 10\nPair = namedtuple('Pair', 'first second')\n",
    "kernels/part.py": "from .jit import kernel\n@kernel(inline=True)\ndef scaled(x):\n    return 2 * x\n",
    "kernels/whole.py": """
from ..elsewhere import OFFSET
from .jit import kernel
from .part import scaled
@kernel
def shifted(x):
    return scaled(x) + OFFSET
@kernel
def first_of(pair):
    return pair.first
def adding(amount):
    return kernel(lambda x: x + amount)
""",
}
PRELUDE = """
from pathlib import Path
from warpseek.kernels.jit import is_ready, kernel
def entries(): return sorted(Path("warpseek/kernels/__pycache__").glob("*.kernel"))
"""
IMPORT = "from warpseek.kernels.whole import *\n"


@pytest.fixture
def package(tmp_path):
    """The cache's own modules, and a few kernels that compile at once."""
    (tmp_path / "warpseek/kernels").mkdir(parents=True)
    for name in ("__init__.py", "cache.py", "compiler.py", "jit.py"):
        shutil.copy(PACKAGE / "kernels" / name, tmp_path / "warpseek/kernels")
    for name, source in {"__init__.py": "", **MODULES}.items():
        (tmp_path / "warpseek" / name).write_text(source)
    return tmp_path / "warpseek"


def run(package, script, before="", **settings):
    environment = {name: value for name, value in os.environ.items() if not name.startswith("NUMBA_")} | settings
    command = [sys.executable, "-B", "-c", PRELUDE + before + "\n" + IMPORT + script]
    return subprocess.check_output(command, cwd=package.parent, env=environment, text=True).split()


def edit(path, old, new):
    path.write_text(path.read_text().replace(old, new))


def test_a_change_in_anything_that_was_compiled_in_is_noticed_and_old_entries_go(package):
    script = "from warpseek.elsewhere import Pair\nprint(shifted(1), first_of(Pair(first=1, second=2)))"
    assert run(package, script) == ["12", "1"]
    edit(package / "elsewhere.py", "OFFSET = 10", "OFFSET = 20")
    edit(package / "elsewhere.py", "first second", "second first")
    assert run(package, script) == ["22", "1"]
    edit(package / "kernels/part.py", "2 * x", "3 * x")
    for litter in ("scan-12.py311.nbi", "scan-12.py311.1.nbc", "kernels.gone-00-00.kernel"):
        (package / "kernels/__pycache__" / litter).touch()
    assert run(package, script) == ["23", "1"]
    assert len(list((package / "kernels/__pycache__").iterdir())) == 2


def test_an_entry_serves_only_its_own_signature_closure_and_cpu(package):
    script = "print(is_ready(shifted, 1), shifted(1), is_ready(shifted, 1), is_ready(shifted, 0.25), shifted(0.25))"
    assert run(package, script + "; print(adding(1)(0), adding(2)(0))") == [
        "False",
        "12",
        "True",
        "False",
        "10.5",
        "1",
        "2",
    ]
    assert run(package, script + "; print(len(shifted.stats.cache_hits))") == [
        "True",
        "12",
        "True",
        "True",
        "10.5",
        "2",
    ]
    assert run(package, script, NUMBA_CPU_NAME="generic") == ["False", "12", "True", "False", "10.5"]


def test_a_damaged_or_misplaced_entry_is_compiled_again_and_mended(package):
    places = [random.Random(seed).random() for seed in range(4)]
    script = f"""
shifted(0.25); [other] = entries(); shifted(1); [entry] = set(entries()) - {{other}}
whole = entry.read_bytes()
cuts = [0, *(int(share * len(whole)) for share in {places})]
flipped = [whole[:at] + bytes([whole[at] ^ 1]) + whole[at + 1 :] for at in cuts]
for damaged in [other.read_bytes(), *(whole[:at] for at in cuts), *flipped]:
    entry.write_bytes(damaged)
    for _ in range(2):
        fresh = kernel(shifted.py_func)
        print(fresh(1), len(fresh.stats.cache_hits))
"""
    assert run(package, script) == ["12", "0", "12", "1"] * 11


@pytest.mark.skipif(os.name != "posix", reason="needs a limit on the size of files")
def test_a_write_that_is_cut_short_after_an_upgrade_does_no_harm(package):
    assert run(package, "print(shifted(1))") == ["12"]
    edit(package / "kernels/whole.py", "+ OFFSET", "- OFFSET")
    limit = "import resource; resource.setrlimit(resource.RLIMIT_FSIZE, (4096, 4096))"
    assert run(package, "print(shifted(0.25), entries()[0].stat().st_size)", limit) == ["-9.5", "4096"]
    assert run(package, "print(shifted(0.25), shifted(1))") == ["-9.5", "-8"]


def test_a_process_that_outlives_an_upgrade_stores_nothing_for_the_new_sources(package):
    upgrade = """
import warpseek.kernels.part
part = Path("warpseek/kernels/part.py")
part.write_text(part.read_text().replace("2 * x", "3 * x"))
"""
    assert run(package, "print(shifted(1))", upgrade) == ["12"]
    assert run(package, "print(shifted(1))") == ["13"]


def test_kernels_run_where_no_folder_is_writable(package):
    refuse = "import tempfile\ndef refuse(*args, **options): raise PermissionError\ntempfile.TemporaryFile = refuse"
    assert run(package, "print(shifted(1), is_ready(shifted, 1), len(entries()))", refuse) == ["12", "True", "0"]


def test_the_cache_follows_every_import_between_kernel_modules():
    for path in set((PACKAGE / "kernels").rglob("*.py")) - {*PACKAGE.rglob("cache.py"), PACKAGE / "kernels/jit.py"}:
        parts = path.relative_to(PACKAGE).with_suffix("").parts
        running = [node for node in ast.parse(path.read_bytes()).body if "if TYPE_CHECKING" not in ast.unparse(node)]
        imports = [node for top in running for node in ast.walk(top) if isinstance(node, ast.ImportFrom)]
        named = {".".join([*parts[: -node.level], node.module or ""]) for node in imports if node.level}
        assert {name for name in named if name.startswith("kernels.")} <= set(cache._modules_reached(".".join(parts)))


def test_the_sweep_is_compiled_again_when_any_recurrence_changes():
    defined = {kind.__module__.removeprefix("warpseek.") for kind in Recurrence.__subclasses__()}
    assert {"kernels.exact.moves.edits"} < defined <= set(cache._modules_reached("kernels.exact.matrices"))
