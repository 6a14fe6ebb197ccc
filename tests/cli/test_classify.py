from pathlib import Path

import pytest


@pytest.fixture(autouse=True)
def sets(folder):
    Path("train.tsv").write_text("=peak\t0\t0\t9\t0\t0\nflat\t0\t1\t1\t1\t0\n")
    Path("test.tsv").write_text("=peak\t0\t9\t0\t0\t0\nflat\t0\t1\t2\t1\t0\n")


def test_accuracy_confusion_and_predictions(run):
    outcome = run("classify train.tsv test.tsv --window 0 --predictions out.csv")
    assert outcome.out.splitlines() == [
        "accuracy 0.5000 (1 of 2)",
        "",
        r"label \ predicted  =peak  flat",
        "=peak                  0     1",
        "flat                   0     1",
    ]
    assert "train.tsv: 2 cases of 5 samples, 1 channel, 2 classes" in outcome.err
    assert Path("out.csv").read_text() == "case,predicted,label\n0,flat,'=peak\n1,flat,flat\n"


def test_a_wider_window_changes_the_answer(run):
    assert run("classify train.tsv test.tsv --window 1").out.startswith("accuracy 1.0000 (2 of 2)")


def test_unlabelled_cases_get_their_predictions(run):
    Path("new.ts").write_text("@classLabel false\n@data\n0,9,0,0,0\n")
    assert run("classify train.tsv new.ts").out == "case  predicted\n   0  =peak\n"


def test_folds_never_see_the_case_that_they_predict(run):
    Path("mixed.tsv").write_text("".join(f"{case % 2}\t{case}\t{case}\n" for case in range(6)))
    assert run("classify mixed.tsv --folds 6").out.startswith("accuracy 0.0000 (0 of 6), in 6 folds")


def test_many_classes_are_listed_by_pair(run):
    Path("many.tsv").write_text("".join(f"{case}\t{case}\t0\n" for case in range(30)))
    lines = run("classify many.tsv many.tsv").out.splitlines()
    assert [line.split() for line in lines[2:4]] == [["label", "predicted", "cases"], ["0", "0", "1"]]


def test_a_gap_names_its_file_and_the_remedy(run):
    Path("gap.tsv").write_text("flat\t0\t1\tNaN\t1\t0\n")
    error = run("classify train.tsv gap.tsv").error
    assert "gap.tsv" in error
    assert "--fill linear" in error
    assert run("classify train.tsv gap.tsv --fill linear").out.startswith("accuracy 1.0000")


@pytest.mark.parametrize(
    ("flags", "words"),
    [("--predictions train.tsv", "would replace the input"), ("--folds 2", "TRAIN alone"), ("-k 3", "-k")],
)
def test_refusals(run, flags, words):
    assert words in run(f"classify train.tsv test.tsv {flags}").error


@pytest.mark.parametrize(
    ("name", "text", "words"),
    [
        ("log.csv", "monday,3\ntuesday,4\n", "log.csv has one sample in each row"),
        ("prices.ts", "@targetLabel true\n@data\n1,2,3:0.5\n", "prices.ts has numbers to predict"),
        ("two.ts", "@classLabel true a\n@data\n1,2,3:4,5,6:a\n", "train.tsv has 1 channel, but two.ts has 2."),
    ],
)
def test_a_file_of_another_kind_is_named(run, name, text, words):
    Path(name).write_text(text)
    assert words in run(f"classify train.tsv {name}").error


def test_a_progress_bar_changes_no_prediction(run):
    Path("long.tsv").write_text(Path("test.tsv").read_text() * 300)
    assert run("classify train.tsv long.tsv --progress").out.startswith("accuracy 1.0000 (600 of 600)")


@pytest.mark.parametrize("files", ["train.tsv long.ts", "long.ts test.tsv", "long.ts"])
@pytest.mark.parametrize("flags", ["--progress", "--no-progress", "--metric lmnn"])
@pytest.mark.parametrize(("measure", "words"), [("ddtw", "is too short"), ("euclidean", "has 2.")])
def test_a_case_of_the_wrong_length_is_named_by_its_file_and_place(run, files, flags, measure, words):
    cases = ["0,9,0,0,0:a\n", "0,1,2,1,0:b\n"] * 200
    cases[300] = "1,2:a\n"
    Path("long.ts").write_text("@classLabel true a b\n@data\n" + "".join(cases))
    assert f"long.ts[300] {words}" in run(f"classify {files} {flags} --measure {measure}").error


def test_the_archives_published_error(run, data):
    outcome = run("classify", data / "ucr/GunPoint_TRAIN.tsv", data / "ucr/GunPoint_TEST.tsv")
    assert outcome.out.startswith("accuracy 0.9067 (136 of 150)")


@pytest.mark.parametrize(
    ("flags", "accuracy"), [("--measure dtw", "1.0000"), ("--measure dtw --window 0", "0.5000"), ("", "")]
)
def test_ridge_takes_its_own_distances_or_the_one_named(run, flags, accuracy):
    assert run(f"classify train.tsv test.tsv --model ridge {flags}").out.startswith(f"accuracy {accuracy}")


@pytest.mark.parametrize("flags", ["-k 2", "--weights distance", "--window auto", "--window 1", "--relax 1"])
def test_ridge_refuses_what_it_would_ignore(run, flags):
    assert "--model ridge" in run(f"classify train.tsv test.tsv --model ridge {flags}").error
