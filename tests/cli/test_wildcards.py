import shutil
from pathlib import Path


def test_wildcards_that_the_shell_left_are_expanded(run):
    Path("logs[1]").mkdir()
    for name in ("日本.txt", "a.txt", "b.csv"):
        shutil.copy("t.txt", f"logs[1]/{name}")
    found = run("search q.txt logs[1]/*.txt --max-distance 0 --format csv").column("source")
    assert sorted(set(found)) == [str(Path("logs[1]", name)) for name in ("a.txt", "日本.txt")]
    assert run("distance t.txt logs[1]/?.csv").out == run("distance t.txt t.txt").out
    assert run("distance t.txt logs[1]/*").error.startswith("B must be one file, but logs[1]/* matches 3.")
    assert run("search q.txt *.wav").error.startswith("*.wav: No such file")
