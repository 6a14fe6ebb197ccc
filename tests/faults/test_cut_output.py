"""Writes that fail, are interrupted or are killed: the outcome is whole or it is an error that names the file."""

import errno
import os
import random
import subprocess
import sys
from pathlib import Path

import pytest
from faults.interrupts import interrupted

from warpseek.files import output
from warpseek.inputs.errors import Option

pytestmark = pytest.mark.skipif(os.name != "posix", reason="needs signals and a limit on the size of files")

# A stand-in command, so that no process has to load NumPy or the kernels.
PRINT_ROWS = """
import resource, sys
from warpseek.cli import demo, main, output
demo.run = lambda args: output.write_rows({"source": ["日本.csv"] * 2000, "start": range(2000)}, "csv")
resource.setrlimit(resource.RLIMIT_FSIZE, (int(sys.argv.pop(1)),) * 2)
sys.exit(main())
"""
ROWS = ("source,start\n" + "".join(f"日本.csv,{start}\n" for start in range(2000))).encode()


@pytest.fixture(autouse=True)
def _in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def print_to_file(limit, command="demo", **settings):
    with Path("out").open("wb") as file:
        line = [sys.executable, "-B", "-c", PRINT_ROWS, str(limit), command]
        done = subprocess.run(line, stdout=file, stderr=subprocess.PIPE, text=True, env=os.environ | settings)
    return done.returncode, done.stderr, Path("out").read_bytes()


@pytest.mark.parametrize("unbuffered", ["", "1"])
def test_standard_output_that_is_cut_short_is_an_error(unbuffered):
    error = f"warpseek: error: standard output: {os.strerror(errno.EFBIG)}.\n"
    for limit in [*random.Random(0).sample(range(len(ROWS)), 3), len(ROWS) - 1]:
        assert print_to_file(limit, PYTHONUNBUFFERED=unbuffered) == (2, error, ROWS[:limit])
    assert print_to_file(len(ROWS), PYTHONUNBUFFERED=unbuffered) == (0, "", ROWS)
    assert print_to_file(5, "--help", PYTHONUNBUFFERED=unbuffered) == (2, error, b"usage")


@pytest.mark.parametrize("encoding", ["cp1252", "ascii"])
def test_names_are_whole_in_csv_whatever_the_console_encodes(encoding):
    assert print_to_file(len(ROWS), PYTHONIOENCODING=encoding) == (0, "", ROWS)


def write_new(name="out"):
    with output.write_whole(name) as file:
        for _ in range(3):
            file.write(b"new" * 5000)


def test_a_full_disk_is_named_and_leaves_the_old_file():
    import resource

    Path("out").write_bytes(b"old")
    before = resource.getrlimit(resource.RLIMIT_FSIZE)
    for limit in random.Random(1).sample(range(45_000), 20):
        resource.setrlimit(resource.RLIMIT_FSIZE, (limit, before[1]))
        try:
            with pytest.raises(OSError, match=os.strerror(errno.EFBIG)) as error:
                write_new()
        finally:
            resource.setrlimit(resource.RLIMIT_FSIZE, before)
        assert error.value.filename == "out"
        assert {path.name: path.read_bytes() for path in Path().iterdir()} == {"out": b"old"}


def test_an_interrupt_at_any_line_leaves_the_old_file_or_the_new():
    seen, stop = set(), 0
    while Path("out").write_bytes(b"old") and interrupted(lambda: [write_new()], stop) is None:
        seen.add(Path("out").read_bytes())
        assert len(list(Path().iterdir())) <= 2
        stop += 1
    assert seen == {b"old", b"new" * 15_000}
    assert list(Path().iterdir()) == [Path("out")]


@pytest.mark.parametrize("name", ["run [1].checkpoint", "x" * 60])
def test_drafts_do_not_pile_up_when_the_writer_is_killed(name):
    script = "import os, sys, warpseek.files.output as o\nwith o.write_whole(sys.argv[1]): os.kill(os.getpid(), 9)"
    for _ in range(3):
        assert subprocess.run([sys.executable, "-c", script, name]).returncode == -9
    write_new(name + "y")  # Another file's draft is left alone.
    assert len(list(Path().glob(".*.part"))) == 1
    write_new(name)
    assert sorted(map(str, Path().iterdir())) == [name, name + "y"]


def test_of_two_writers_of_one_file_the_earlier_is_told():
    with pytest.raises(ValueError, match="out is being written by another process"), output.write_whole("out"):
        write_new()
    assert Path("out").read_bytes() == b"new" * 15_000


def test_writing_to_standard_output_keeps_what_is_printed_around_it(capfd):
    os.write(1, b"before ")
    with output.write_whole("/dev/stdout") as file:
        file.write(b"file")
    os.write(1, b" after")
    assert capfd.readouterr().out == "before file after"


@pytest.mark.parametrize("other", ["a.png", "./a.png", "link/a.png"])
def test_two_outputs_may_not_share_a_path(other):
    Path("link").symlink_to(".")
    output.check_outputs([Option("plot", "a.png"), Option("checkpoint", other + ".npz"), Option("predictions", None)])
    with pytest.raises(ValueError, match=f"^plot='a.png' and checkpoint='{other}' would write the same file"):
        output.check_outputs([Option("plot", "a.png"), Option("checkpoint", other)])
