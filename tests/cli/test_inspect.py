"""`warpseek inspect`, and the flags for long tables."""

from pathlib import Path

import numpy as np
import pytest

ROOMS = "room,time,level\n" + "".join(
    f"{room},2024-05-01 {hour:02}:00,{level}\n"
    for room, levels in {"hall": [9, 9, 8, 9, 7, 7], "attic": [7, 1, 3, 2, 5, 0], "loft": [4]}.items()
    for hour, level in enumerate(levels)
)


@pytest.fixture(autouse=True)
def rooms(folder):
    Path("rooms.csv").write_text(ROOMS)


def test_it_shows_roles_times_gaps_pauses_and_rows(run):
    rows = [f"{at},{(at + 9000 * (at > 150)) / 50},{at % 7 or ''},ok\n" for at in range(200)]
    Path("log.csv").write_text("n,t,force,note\n" + "".join(rows))
    status, out, _ = run("inspect log.csv")
    words = " ".join(out.split())
    assert status == 0
    assert "0 n index it counts, and its name agrees 1 t time it runs one way" in words
    assert "200 rows, 1 channel (force), 29 gaps, 1 pause" in words
    assert "from 0 to 183.98, every 20ms (50 Hz)" in words
    assert words.endswith("4 0.08 4.0000")


def test_a_layout_error_points_to_it_and_it_shows_the_lines(run):
    assert run("search q.txt rooms.csv").error.endswith("warpseek inspect rooms.csv")
    status, out, err = run("inspect rooms.csv")
    assert status == 2
    assert "   2  hall,2024-05-01 00:00,9" in out.splitlines()
    assert "--group-by room" in err
    assert "warpseek inspect" not in err


def test_it_shows_and_draws_groups(run):
    out = run("inspect rooms.csv --group-by room --plot rooms.svg").out
    assert "rooms.csv[attic]: 6 rows" in out
    assert "3 groups" in out
    assert "<svg" in Path("rooms.svg").read_text()


def test_it_takes_other_formats_and_pipes(run):
    np.save("x.npy", np.arange(500.0))
    assert "5s long" in run("inspect x.npy --rate 100").out
    assert "standard input: 3 rows" in run("inspect -", stdin=b"1\n5\n2\n").out


def test_a_search_names_the_group_of_each_match(run):
    found = run("search q.txt rooms.csv --group-by room --format csv")
    assert (found.column("source"), found.column("start", int), found.column("distance", float)) == (
        ["attic"],
        [1],
        [0],
    )
    Path("more.csv").write_text(ROOMS)
    found = run("search q.txt rooms.csv more.csv --group-by room -k 2 --format csv")
    assert found.column("source") == ["rooms.csv[attic]", "more.csv[attic]"]


def test_dashes_can_be_named_as_gaps(run):
    Path("log.csv").write_text("level\n7\n1\n3\n2\n5\n--\n4\n")
    assert "pass --gaps=--." in run("search q.txt log.csv").error
    assert "1 gap" in run("search q.txt log.csv --gaps=--").err


def test_the_flags_that_settle_a_table(run):
    days = [f"24-03-{day:02},{level}\n" for day, level in enumerate([7, 1, 3, 2, 5, "off", -99], 1)]
    Path("log.csv").write_text("day,level\n" + "".join(days))
    assert "--time-format %y-%m-%d. If it comes last, pass --day-first or" in run("search q.txt log.csv").error
    found = run("search q.txt log.csv --time-format %y-%m-%d --gaps off,-99 --format csv")
    assert (found.column("time"), "2 gaps" in found.err) == (["2024-03-02"], True)
    assert "sorted by time" in run("search q.txt rooms.csv --sort").err
