import shlex

import pytest

import warpseek
from warpseek.cli import options, reading
from warpseek.cli.messages import explain
from warpseek.cli.program import COMMANDS, load_command
from warpseek.inputs.errors import Option, OptionError


def test_version(run):
    assert run("--version") == (0, f"warpseek {warpseek.__version__}\n", "")


@pytest.mark.parametrize("line", ["", "--help"])
def test_help_lists_every_command(run, line):
    status, out, _ = run(line)
    assert status == 0
    assert all(f"\n  {name} " in out for name in COMMANDS)


@pytest.mark.parametrize("name", COMMANDS)
def test_each_commands_help_has_examples_that_parse(run, name):
    status, out, _ = run(f"{name} --help")
    examples = out.partition("\nexamples:\n")[2].splitlines()
    assert status == 0
    assert examples
    _, parser = load_command([name])
    for example in examples:
        _, arguments = example.partition(" > ")[0].split(f"warpseek {name}")
        parser.parse_intermixed_args(shlex.split(arguments))


def test_help_names_the_librarys_measures_and_formats(run):
    from warpseek.files.formats import FORMATS
    from warpseek.measures import NAMES

    assert set(options.MEASURES) == set(NAMES)
    assert all(name in reading.FLAGS["input-format"]["help"] for name in FORMATS)


@pytest.mark.parametrize(
    ("text", "window"), [("6", 6), ("1", 1), ("1.0", 1.0), ("5%", 0.05), ("1.1%", 0.011), ("100%", 1.0), ("None", None)]
)
def test_window_spellings(text, window):
    assert repr(options.window(text)) == repr(window)


@pytest.mark.parametrize(
    ("error", "expected"),
    [
        (OptionError(Option("max_distance"), " must be at least 0."), "--max-distance must be at least 0."),
        (OptionError("A gap. Pass ", Option("fill", "linear"), "."), "A gap. Pass --fill linear."),
        (OptionError(Option("day_first", True), " or ", Option("day_first", False)), "--day-first or --month-first"),
        (OptionError("Pass ", Option("channels_first", False), "."), "Pass --channels-last."),
        (OptionError("Pass ", Option("n_init", 2), "."), "Pass n_init=2."),
        (ValueError("run fill=2.csv: line 3 holds 'fill=2'."), "run fill=2.csv: line 3 holds 'fill=2'."),
        (ValueError("two\n  lines"), "two lines"),
    ],
)
def test_errors_speak_of_flags(error, expected):
    assert explain(error, ["--max-distance", "--fill", "--day-first", "--channels-first"]) == expected


@pytest.mark.parametrize(
    ("flag", "text", "value"),
    [
        ("gap", "-1e3", -1000),
        ("gap", "-.5", -0.5),
        ("gaps", "-9999,-1", ["-9999", "-1"]),
        ("ignore", "-1.5..2.5", [("-1.5", "2.5")]),
    ],
)
def test_a_value_may_start_with_a_minus_sign(flag, text, value):
    _, parser = load_command(["search"])
    args = parser.parse_intermixed_args(["q.txt", f"--{flag}", text, "t.txt"])
    assert (getattr(args, flag), args.files) == (value, ["q.txt", "t.txt"])


def test_names_may_be_capitals_and_shares_percentages():
    _, parser = load_command(["detect"])
    args = parser.parse_intermixed_args(shlex.split("t.txt --like q.txt --measure MDC --format CSV --overlap 25%"))
    assert (args.measure, args.format, args.overlap) == ("mdc", "csv", 0.25)


@pytest.mark.parametrize("flag", ["--plot", "--annotate", "--checkpoint"])
def test_an_output_needs_a_name(run, flag):
    assert run(f"detect t.txt --like q.txt {flag}", "").error.startswith(f"{flag}: expected the name of a file")
