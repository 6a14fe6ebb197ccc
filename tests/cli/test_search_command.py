import json
import sys
from pathlib import Path

import numpy as np
import pytest

import warpseek as ws

T = [7, 1, 3, 2, 5, 0, 4, 12, 16, 14, 20, 6]


def write_log(name, hours=range(12), values=T):
    rows = (f"2024-05-01 {hour:02}:00,{value},{hour % 3}\n" for hour, value in zip(hours, values, strict=True))
    Path(name).write_text("when,load,other\n" + "".join(rows))


def test_a_table_on_standard_output_and_what_was_read_on_standard_error(run):
    status, out, err = run("search q.txt t.txt -k 2")
    assert status == 0
    assert out == "rank  start  stop  distance\n   1      1     5    0.0000\n   2      7    11    0.0000\n"
    assert "t.txt: 12 rows, 1 channel, no gaps" in err


@pytest.mark.parametrize(
    ("flags", "options"),
    [
        ("-k 4 --window 1 --exclusion 1", {"k": 4, "window": 1, "exclusion": 1}),
        ("--max-distance 9 --normalize none --window 50%", {"max_distance": 9, "normalize": False, "window": 0.5}),
        ("-k 3 --normalize center --ignore 0..2", {"k": 3, "normalize": "center", "ignore": [(0, 2)]}),
        ("-k 4 --measure mdc --context 3 --window none", {"k": 4, "measure": ws.MDC(context=3), "window": None}),
    ],
)
def test_csv_and_jsonl_are_the_librarys_matches_to_the_bit(run, flags, options):
    matches = ws.search([1, 3, 2, 5], T, **options)
    expected = [{"start": match.start, "stop": match.stop, "distance": match.distance} for match in matches]
    assert list(map(json.loads, run(f"search q.txt {flags} t.txt --format jsonl").out.splitlines())) == expected
    assert run(f"search q.txt t.txt {flags} --format csv").column("distance", float) == matches.distances.tolist()


@pytest.mark.parametrize("span", ["1..5", "2024-05-01 01:00..2024-05-01 05:00"])
def test_a_query_span_is_cut_out_and_ignored(run, span):
    write_log("log.csv")
    (row,) = run("search log.csv --columns load --format csv --query-span", span).rows
    assert (row["start"], row["stop"], np.datetime64(row["time"])) == ("7", "11", np.datetime64("2024-05-01T07"))


def test_a_span_in_seconds_at_a_given_rate(run):
    outcome = run("search --query-span 0.5s..2.5s t.txt --rate 2 --format jsonl")
    assert json.loads(outcome.out) == {"start": 7, "stop": 11, "time": 3.5, "distance": 0}


def test_a_span_is_ignored_only_where_it_was_cut_and_keeps_its_channels_names(run):
    write_log("a.csv")
    Path("b.csv").write_text("other,load\n" + "".join(f"{hour % 3},{value}\n" for hour, value in enumerate(T[:6])))
    rows = run("search --query-span 1..5 a.csv b.csv --time none --max-distance 0 --format csv").rows
    assert [(row["source"], row["start"]) for row in rows] == [("a.csv", "7"), ("b.csv", "1")]


def test_several_queries_each_get_their_matches_and_picture(run):
    np.savetxt("r.txt", [0, 4, 12])
    rows = run("search --query q.txt --query r.txt t.txt --format csv --plot out.svg").rows
    assert [(row["query"], row["start"]) for row in rows] == [("q.txt", "1"), ("r.txt", "5")]
    assert sorted(path.name for path in Path().glob("out*")) == ["out-1.svg", "out-2.svg"]


def test_only_joined_recordings_share_a_match(run):
    np.savetxt("a.txt", T[:9])
    np.savetxt("b.txt", [*T[9:], 0, 9, 0])
    line = "search q.txt a.txt b.txt --max-distance 0 --format csv"
    assert run(line).column("start", int) == [1]
    assert run(f"{line} --join").column("start", int) == [1, 7]


@pytest.mark.parametrize("span", ["7..11", "3.5s..5.5s"])
def test_a_span_may_cross_joined_recordings(run, span):
    np.savetxt("a.txt", T[:9])
    np.savetxt("b.txt", T[9:])
    assert run(f"search --query-span {span} a.txt b.txt --rate 2 --join --format csv").column("start", int) == [1]


def test_max_gap_skips_a_window_across_a_pause(run):
    write_log("log.csv", [0, 1, 2, *range(10, 19)])
    line = "search q.txt log.csv --columns load --max-distance 0 --format csv"
    assert run(line).column("start", int) == [1, 7]
    assert run(f"{line} --max-gap 2h").column("start", int) == [7]


def test_rows_out_of_order_are_sorted_and_the_command_says_so(run):
    write_log("log.csv", range(12)[::-1], T[::-1])
    outcome = run("search q.txt log.csv --columns load -k 2 --format csv")
    assert outcome.column("start", int) == [1, 7]
    assert "sorted by time" in outcome.err


def test_times_from_a_zone_are_marked_as_utc(run):
    write_log("local.csv")
    Path("zoned.csv").write_text(Path("local.csv").read_text().replace(":00,", ":00+01:00,"))
    outcome = run("search q.txt local.csv zoned.csv --columns load -k 3 --format csv")
    assert outcome.column("time") == ["2024-05-01 01:00:00", "2024-05-01 07:00:00", "2024-05-01 00:00:00Z"]


def test_a_query_file_can_have_its_own_options(run):
    np.array([1, 3, 2, 5], "f4").tofile("q.bin")
    np.array(T, ">i2").tofile("t.bin")
    outcome = run("search q.bin t.bin --dtype >i2 --query-dtype f4 --max-distance 0 --format csv")
    assert outcome.column("start", int) == [1, 7]


def test_a_query_of_another_kind_does_not_lose_a_row_to_the_recordings_header(run):
    Path("t.csv").write_text("\n".join(map(str, [0, *T])))
    (row,) = run("search q.txt t.csv --header --format csv").rows
    assert (row["start"], row["stop"]) == ("1", "5")


def test_standard_input_is_searched_and_plotted(run):
    outcome = run("search q.txt - -k 2 --format csv --plot out.png", stdin=Path("t.txt").read_bytes())
    assert outcome.column("start", int) == [1, 7]
    assert Path("out.png").read_bytes().startswith(b"\x89PNG")


def test_no_match_is_a_header_and_a_remark(run):
    outcome = run("search q.txt t.txt --max-distance 0 --ignore 0..12 --format csv")
    assert outcome[:2] == (0, "start,stop,distance\n")
    assert "No match for q.txt in 9 windows, of which 9 were skipped." in outcome.err


def test_stats_stay_off_standard_output(run):
    plain, counted = run("search q.txt t.txt"), run("search q.txt t.txt --stats")
    assert counted.out == plain.out
    assert "windows" in counted.err.removeprefix(plain.err)


def test_a_checkpoint_serves_only_its_own_search(run):
    first = run("search q.txt t.txt -k 2 --checkpoint state")
    assert run("search q.txt t.txt -k 2 --checkpoint state")[:2] == first[:2]
    assert "state" in run("search q.txt t.txt -k 3 --checkpoint state").error


def test_a_scheduler_runs_the_search(run):
    distributed = pytest.importorskip("distributed")
    settings = {"n_workers": 1, "processes": False, "protocol": "tcp", "dashboard_address": None}
    with distributed.LocalCluster(host="127.0.0.1", **settings) as cluster:
        outcome = run("search q.txt t.txt -k 2 --format csv --scheduler", cluster.scheduler_address)
        assert cluster.workers[0].state.executed_count > 0
    assert outcome.column("start", int) == [1, 7]


def test_a_missing_extra_is_named_before_the_search(run, monkeypatch):
    monkeypatch.setitem(sys.modules, "matplotlib.pyplot", None)
    outcome = run("search q.txt t.txt --plot out.png")
    assert outcome.err.count("\n") == 1
    assert "pip install 'warpseek[plot]'" in outcome.error


@pytest.mark.parametrize("flag", ["--plot", "--checkpoint"])
def test_an_output_never_replaces_an_input(run, flag):
    before = Path("t.txt").read_bytes()
    Path("link.png").symlink_to("t.txt")
    assert "would replace the input" in run(f"search q.txt t.txt {flag} link.png").error
    assert Path("t.txt").read_bytes() == before


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("q.txt", "--query-span"),
        ("q.txt missing.csv", "missing.csv"),
        ("q.txt empty.csv", "empty.csv"),
        ("q.txt words.txt", "line 3"),
        ("gap.txt t.txt", "gap.txt"),
        ("t.txt q.txt", "12 samples"),
        ("q.txt log.csv", "--columns"),
        ("q.txt log.csv --columns lod", "load"),
        ("q.txt t.txt --window -1", "--window"),
        ("q.txt t.txt --window 1.5", "--window"),
        ("q.txt t.txt -k 0", "-k"),
        ("q.txt t.txt --max-distance nan", "--max-distance"),
        ("q.txt t.txt --max-gap 2h", "--max-gap"),
        ("q.txt t.txt --plot out.doc", "--plot"),
        ("q.txt t.txt --plot nowhere/out.png", "nowhere"),
        ("q.txt t.txt --input-format doc", "--input-format must"),
        ("q.txt t.txt --bogus", "--bogus"),
        ("--query-span 5 t.txt", "START..STOP"),
        ("--query-span 5..2 t.txt", "holds no sample"),
        ("--query-span 5..13 t.txt", "past the end"),
        ("--query-span 1s..2s t.txt", "t.txt"),
    ],
)
def test_bad_input_gets_one_line(run, line, words):
    Path("empty.csv").touch()
    Path("words.txt").write_text("1\n2\nthree\n4\n5\n6\n")
    Path("gap.txt").write_text("1\nnan\n3\n")
    write_log("log.csv")
    outcome = run(f"search {line}", stdin=Path("t.txt").read_bytes())
    assert words in outcome.error
    assert outcome.err.count("\n") == 1


@pytest.mark.parametrize(
    ("name", "first"), [("time (ms)", 0), ("t_us", 0), ("Date", 45_362), ("timestamp", 1_700_000_000_000)]
)
def test_seconds_are_not_mistaken_for_a_time_column_s_own_unit(run, name, first):
    rows = (f"{first + 100 * at},{value}\n" for at, value in enumerate(np.loadtxt("t.txt")))
    Path("log.csv").write_text(f"{name},x\n" + "".join(rows))
    assert "other than seconds" in run("search --query-span 100s..500s log.csv").error
    assert "other than seconds" in run("search q.txt log.csv --max-gap 2min").error
    found = run(f"search --query-span {first + 100}.0..{first + 500}.0 log.csv --max-gap 100 --format csv")
    assert found.column("start", int) == [7]


def test_a_span_in_a_file_of_local_times_needs_a_zone(run):
    rows = (f"2024-05-01 {at:02}:00+02:00,{value}\n" for at, value in enumerate(np.loadtxt("t.txt")))
    Path("log.csv").write_text("time,x\n" + "".join(rows))
    assert "local or UTC" in run("search --query-span 2024-05-01T01:00..2024-05-01T05:00 log.csv").error
    found = run("search --query-span 2024-05-01T01:00+02:00..2024-05-01T03:00Z log.csv --max-gap 1h --format csv")
    assert found.column("start", int) == [7]


def test_a_query_need_not_share_the_recording_s_encoding(run):
    for name in ("wide.tsv", "wide.txt"):
        Path(name).write_text(Path("t.txt").read_text(), "utf-16")
    assert run("search q.txt wide.tsv --encoding utf-16 --format csv").column("start", int) == [1]
    assert "--query-encoding utf-8" in run("search q.txt wide.txt --encoding utf-16").error
    assert run("search q.txt wide.txt --encoding utf-16 --query-encoding utf-8").status == 0


def test_watch_gives_the_matches_of_search(run):
    write_log("log.csv")
    flags = "--columns load --max-distance 0.5 --format csv"
    watched = run(f"watch q.txt {flags}", stdin=Path("log.csv").read_bytes())
    assert watched.column("start", int) == [1, 7]
    assert watched.out == run(f"search q.txt log.csv {flags}").out


def test_watch_without_a_match_still_writes_a_csv_header(run):
    assert (
        run("watch q.txt --max-distance 0 --rate 1 --format csv", stdin=b"1\n" * 9).out == "start,stop,time,distance\n"
    )


def test_demo_finds_what_it_planted(run):
    status, out, _ = run("demo")
    rows = [line.split() for line in out.splitlines()[4:9]]
    assert status == 0
    assert all(abs(int(planted) - int(found)) <= 12 for planted, found, _ in rows)
    assert "Found 5 of 5" in out


@pytest.mark.parametrize(
    ("bad", "cause"),
    [
        ("2024-05-01 12:00,oops,a", "line 14 has 'oops'"),
        ("2024-05-01 12:00", "line 14 has 1 cell"),
        ('2024-05-01 12:00,3,"a', "line 14 opens a quote"),
        ("2024-05-41 12:00,3,a", "line 14 has '2024-05-41 12:00'"),
        (",3,a", "line 14 has a value but no time"),
        ("2024-05-01 02:00,3,a", "sample 12 goes back in time"),
        (",3,a\n2024-05-01 13:00,oops,a\n2024-05-01 14:00", "line 14 has a value but no time"),
    ],
)
def test_watch_prints_the_matches_that_settled_before_a_bad_line(run, bad, cause):
    rows = "".join(f"2024-05-01 {hour:02}:00,{value},a\n" for hour, value in enumerate(np.loadtxt("t.txt")))
    status, out, err = run("watch q.txt --max-distance 0 --format csv", stdin=f"time,x,site\n{rows}{bad}\n".encode())
    assert out == "start,stop,time,distance\n1,5,2024-05-01 01:00:00,0.0\n7,11,2024-05-01 07:00:00,0.0\n"
    assert status == 2
    assert cause in err


def test_watch_does_not_take_milliseconds_for_seconds(run):
    rows = "".join(f"{10 * at},{value}\n" for at, value in enumerate(np.loadtxt("t.txt")))
    error = run("watch q.txt --max-distance 0 --max-gap 1s", stdin=f"time (ms),x\n{rows}".encode()).error
    assert error.startswith("--max-gap is '1s', but the times of standard input are numbers in a unit other than")


@pytest.mark.parametrize("other", ["a.png", "./a.png", "link/a.png"])
def test_two_outputs_may_not_share_a_path(other, capsys):
    from warpseek.cli import main

    np.save("x.npy", np.arange(20.0) % 7)
    Path("link").symlink_to(".")
    assert main(["search", "--query-span", "1..5", "x.npy", "--plot", "a.png", "--checkpoint", other]) == 2
    assert f"--plot a.png and --checkpoint {other} would write the same file" in capsys.readouterr().err
    assert not Path("a.png").exists()
