import gzip

import numpy as np
import pytest
from numpy.testing import assert_array_equal
from scipy.io import arff

import warpseek as ws

NAN = np.nan
VALUES = [[1.5, -2, 3], [4, 5.25, 6]]
TS = "@problemName p\n@classLabel true 1 2\n"
ARFF = "@relation r\n@attribute a numeric\n@attribute b numeric\n@attribute c {x,y}\n@data\n"
RELATIONAL = (
    "@relation r\n@attribute s relational\n@attribute a numeric\n@attribute b numeric\n@end s\n"
    "@attribute c {x,y}\n@data\n"
)


@pytest.fixture
def read(tmp_path):
    def read(content, name="set.txt", **options):
        (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        return ws.read_dataset(tmp_path / name, **options)

    return read


@pytest.mark.parametrize(
    "content",
    [
        "2\t1.5\t-2\t3\n1\t4\t5.25\t6\n",
        "  2.0e+00   1.5  -2  3\n  1.0e+00  4  5.25  6",
        "\ufeff2,1.5,-2,3\r\n\r\n1,4,5.25,6\r\n,,,\r\n",
        "2, 1.5, −2, 3,\r1, 4, 5.25, 6,\r",
        "2;1,5;-2;3\n1;4;5,25;6\n",
        '"2","1,5","-2","3"\n"1","4","5,25","6"\n',
        "# made, by; hand\nGestures; day one,,,\nlabel,t1,t2,t3\n,mm,mm,mm\n2,1.5,-2,3\n1,4,5.25,6\n",
        "a,b,c,Class\n1.5,-2,3,2\n4,5.25,6,1\n",
        ",0,1,2,label\n0,1.5,-2,3,2\n1,4,5.25,6,1\n",
        "label,400,410,420\n2,1.5,-2,3\n1,4,5.25,6\n",
        "Class;0,3;0,2;0,1\n2;1,5;-2;3\n1;4;5,25;6\n",
        "400,410,420,class\n1.5,-2,3,2\n4,5.25,6,1\n",
        "label,2020-01-01,2020-01-02,2020-01-03\n2,1.5,-2,3\n1,4,5.25,6\n",
        "label,0,1,2\n2,1.5,-2,3\nlabel,0,1,2\n1,4,5.25,6\n",
        "label,a,b,c\n2,1.5,-2,3\nlabel,a,b,c\n1,4,5.25,6\n",
        "Gestures,day one,left hand,raw\nt0,t1,t2,y\nmm,mm,mm,\n1.5,-2,3,2\n4,5.25,6,1\n",
        "0,1,2,label\nmm,mm,mm,\n1.5,-2,3,2\n4,5.25,6,1\n",
        "activity,400nm,410nm,420nm\n2,1.5,-2,3\n1,4,5.25,6\n",
        "Study of 3 hands on day 2\n2 1.5 -2 3\n1 4 5.25 6\n",
        "label,thumb,index,middle\n2,1.5,-2,3\n1,4,5.25,6\n",
        "label,Unnamed: 1,Unnamed: 2,Unnamed: 3\n2,1.5,-2,3\n1,4,5.25,6\n",
        ",activity,t0,t1,t2,\n0,2,1.5,-2,3,\n1,1,4,5.25,6,\n",
        "label,x,x.1,x.2\n2,1.5,-2,3\n1,4,5.25,6\n",
        "t0,t1,t2,y\n1.5,-2,3,2\n4,5.25,6,1\n",
        "id,activity,t0,t1,t2\n7,2,1.5,-2,3\n8,1,4,5.25,6\n",
        "label,id,t0,t1,t2\n2,7,1.5,-2,3\n1,8,4,5.25,6\n",
        '"label" "a" "b" "c"\n"1" 2 1.5 -2 3\n"2" 1 4 5.25 6\n',
        "# 0,1,2,3\n2,1.5,-2,3\n#2,7,7,7\n1,4,5.25,6\n",
        "2\t1.5\t-2\t3\tNaN\n1\t4\t5.25\t6\tNaN\n",
        "% note\n@PROBLEMNAME p\r\n@classlabel True 1 2\r\n@DATA\r\n1.5, -2, 3 : 2\r\n\r\n4,5.25,6:1.0\r\n",
        TS + "@timeStamps true\n@data\n(0:00,1.5),(0:01,-2),(0:02,3):2\n(0,4),(1,5.25),(2,6):1\n",
        "@RELATION r\n@ATTRIBUTE 'the class' {1, 2}\n@attribute a REAL\n@attribute b real\n@attribute c real\n"
        "@data\n'2',1.5,-2,3\n% note\n1, 4, 5.25, 6\n",
    ],
)
def test_a_file_as_people_save_it_reads_as_a_clean_one(read, content):
    X, y = read(content)
    assert_array_equal(X, np.array(VALUES)[:, :, None], strict=True)
    assert_array_equal(y, np.array([2, 1]), strict=True)


@pytest.mark.parametrize(
    "content",
    [
        "@classLabel true x y\n@data\n1,2:3,4:y\n5:6:x\n",
        "@classLabel true x y\n@timeStamps true\n@data\n(0,1),(1,2):(0,3),(1,4):y\n(0,5):(0,6):x\n",
        RELATIONAL + "'1,2\\n3,4',y\n\"5,?\\n6,?\",'x'\n",
    ],
)
def test_channels_and_unequal_lengths(read, content):
    X, y = read(content)
    assert [series.tolist() for series in X] == [[[1, 3], [2, 4]], [[5, 6]]]
    assert y.tolist() == ["y", "x"]


@pytest.mark.parametrize(
    ("content", "labels"),
    [
        ("@classLabel true 1 a\n@data\n1,2:1\n", ["1"]),
        ("@classLabel true 1 01\n@data\n1,2:01\n1,2:1\n", ["01", "1"]),
        ("@targetLabel true\n@data\n1,2:0.5\n", [0.5]),
        ("#1,5,6\n#2,7,8\nb,1,2\n", ["#1", "#2", "b"]),
        ("#1,5,?,6\n#2,NA,7,8\nb,1,2,3\n", ["#1", "#2", "b"]),
        (",t1,t2\nup,1,2\nup,3,4\n", ["up", "up"]),
        ("01,5,6\n001,7,8\n", ["01", "001"]),
        ("target,1,2\nother,3,4\ntarget,5,6\n", ["target", "other", "target"]),
        ("t0,t1,y\n1,2,target\n3,5,other\n", ["target", "other"]),
        ("a,1,2\n" * 9 + "b,7,3\n", ["a"] * 9 + ["b"]),
        ("label,a,b,c,d\nnoise,7,3\n1,5,1,2\n2,4,1,9\n1,3,0,2,1\n", ["noise", "1", "2", "1"]),
        ("good,1,2\npoor,3,4\naverage,5,1\n", ["good", "poor", "average"]),
        ("a,2,1\ntotal,3,4\na,5,1\nb,0,3\n", ["a", "total", "a", "b"]),
        ('"a, b",5,6\n', ["a, b"]),
        ("9007199254740993,5,6\n", [9007199254740993]),
        (ARFF.replace("{x,y}", "{'a, b','it\\'s'}") + "1,2,'a, b'\n1,2,'it\\'s'\n", ["a, b", "it's"]),
    ],
)
def test_labels_keep_their_meaning(read, content, labels):
    assert read(content)[1].tolist() == labels


def test_a_file_without_labels(read):
    X, y = read("@classLabel false\n@data\n1,2:3,4\n")
    assert (X.tolist(), y) == ([[[1, 3], [2, 4]]], None)


def test_missing_values_stay_unless_filled(read):
    content = "1\tNaN\t1\t\tn/a\t4\tNaN\n"
    assert_array_equal(read(content)[0].ravel(), [NAN, 1, NAN, NAN, 4])
    assert_array_equal(read(content, fill="linear")[0].ravel(), [1, 1, 2, 3, 4])


def test_fill_may_be_a_count_or_a_duration(read):
    content = "1,?,1,?,3,?,?,6\n"
    assert_array_equal(read(content, fill=1)[0].ravel(), [1, 1, 2, 3, NAN, NAN, 6])
    with pytest.raises(ValueError, match="fill='2h' must be a number of samples"):
        read(content, fill="2h")
    stamped = ",".join(f"(2024-01-01 0{hour}:00:00,{value})" for hour, value in enumerate("1?3??6"))
    X, _ = read(f"{TS}@timeStamps true\n@data\n{stamped}:1\n", fill="1h")
    assert_array_equal(X.ravel(), [1, 2, 3, NAN, NAN, 6])


def test_a_small_archive_that_unzips_to_one_huge_row_is_refused(read):
    with pytest.raises(ValueError, match=r"line 1: .*at most .* 32 MiB each"):
        read(gzip.compress(b"1\t" * (1 << 20)) * 250, "set.tsv.gz")


def test_a_file_of_equal_lengths_has_no_padding(read):
    assert_array_equal(read(TS + "@equalLength true\n@data\n1,2,?:1\n", fill="linear")[0].ravel(), [1, 2, 2])


def test_options_settle_a_file_that_reads_two_ways(read):
    assert read("0,1,2\n1,5,6\n", header=True)[1].tolist() == [1]
    assert read("0,1,2\n1,5,6\n", header=False)[1].tolist() == [0, 1]
    assert read("1;1,250;3\n", decimal=",")[0].ravel().tolist() == [1.25, 3]
    assert read("é\t1\t2\n".encode("utf-16"), encoding="utf-16")[1].tolist() == ["é"]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "holds no cases"),
        (TS + "@data\n", "holds no cases"),
        (b"\x93NUMPY\xff", "not utf-8 text.*encoding="),
        ("just some words\n", "line 1: found no row"),
        ("a,NaN\n", "line 1: found no row"),
        ("1,2,3\n\n2,oops,4\n", "line 3: value 1, 'oops'"),
        ("1,(2),(3)\n2,3,4\n", r"line 1: value 1, '\(2\)'"),
        ("1,2_0,3\n", "line 1: value 1, '2_0'"),
        ("a,NaN,NaN\nb,1,2\n", "line 1: this case has no values"),
        ("1,2,3\n,2,3\n", "line 2: this case has no label"),
        ("1,2,3\n1,2,3\n1,2,3\n1,2", "line 4: this row has 2 values"),
        ('"a\nb",1,2\n', "line 1: the quotes"),
        (",t1,t2\n0,1,2\n1,3,4\n", "line 1: .*Name it label"),
        ("0,1,2\n1,5,6\n", "line 1: .*header=True"),
        ("activity,0,1,2\na,5,6,1\na,1,2,0\n", "line 1: .*header=True"),
        ("nm,400,410\n1,5,6\n2,1,2\n", "line 1: .*header=True"),
        ("target,5,1,7\nother,5,6,1\n", "line 1: .*header=True"),
        ("a,-,-,-\nb,1,2,3\na,1,2,3\n", "line 1: value 1, '-'"),
        ("subject,label,jan,feb\n7,a,1,2\n", "line 1: the column 'subject'"),
        ("label,t0,t1,total\na,1,2,3\n", "line 1: the column 'total'"),
        ("1,1,2\n2,3,4\nTotal,4,6\n", "line 3: the row 'Total' looks like a summary"),
        ("Grand Total,6,4,6\na,2,1,2\nb,4,3,4\n", "line 1: the row 'Grand Total'"),
        ("a,1,2\na,3,4\nb,1,1\nmean,1.7,2.3\nstd,0.9,1.2\n", "line 4: the row 'mean'"),
        ("a,1,2\nb,3,4\nc,1,1\nGesamt,5,7\n", "line 4: the row 'Gesamt'"),
        ("a,1,2\nb,3,4\nc,1,1\nMoyenne,1.667,2.333\n", "line 4: the row 'Moyenne'"),
        ("1\t1,250\t3\n", "the comma in '1,250'.*decimal=','"),
        (TS, "line 2: the file ends before its @data"),
        (TS + "1,2:1\n", "line 3: expected a declaration"),
        ("@problemName p\n@data\n1,2:1\n", "line 2: no @classLabel"),
        (TS + "@univariate maybe\n@data\n1:1\n", "line 3: @univariate must be true or false"),
        (TS + "@data\n1,2:1\n1,2", "line 5: .*cut short"),
        (TS + "@data\n1,2:3\n", "line 4: the label '3'"),
        (TS + "@data\n1,2:1\n1,2:3,4:1\n", "line 5: this case has 2 channels"),
        (TS + "@dimensions 3\n@data\n1,2:1\n", "line 5: .*declares 3"),
        (TS + "@equalLength true\n@seriesLength 3\n@data\n1,2:1\n", "line 6: .*2 samples"),
        (TS + "@timeStamps true\n@data\n(0,1),2:1\n", "line 5: .*pairs"),
        (ARFF + "1,2,x\n1,x\n", "line 7: this row has 2 values"),
        (ARFF + "{0 1,2 x}\n", "line 6: .*sparse"),
        (ARFF.replace("b numeric", "b string") + "1,2,x\n", "line 3: this attribute is not numeric"),
        (RELATIONAL + "'1,2\\n3',x\n", "line 8: a channel of this case has 1 values"),
    ],
)
def test_a_fault_is_named_with_its_file_and_line(read, content, message):
    with pytest.raises(ValueError, match=rf"set\.txt.*{message}"):
        read(content)


def test_gzip_reads_whole_or_not_at_all(read):
    packed = gzip.compress(b"2\t1.5\t-2\t3\n1\t4\t5.25\t6\n")
    assert read(packed, "set.tsv.gz")[0][:, :, 0].tolist() == VALUES
    with pytest.raises(ValueError, match="truncated or damaged"):
        read(packed[:-6], "set.tsv.gz")


@pytest.mark.parametrize(
    ("name", "other"),
    [
        ("ArrowHead_TRAIN.ts", "ArrowHead_TRAIN.arff"),
        ("ArrowHead_TRAIN.ts", "ArrowHead_TRAIN.tsv"),
        ("BasicMotions_TRAIN.ts", "BasicMotions_TRAIN.arff"),
        ("GunPoint_TRAIN.ts", "GunPoint_TRAIN.txt"),
        ("DodgerLoopGame_TRAIN.ts", "DodgerLoopGame_TRAIN_nan_derived.tsv"),
        ("PickupGestureWiimoteZ_TRAIN.ts", "PickupGestureWiimoteZ_TRAIN_nan_derived.tsv"),
    ],
)
def test_the_archives_formats_agree(data, name, other):
    (X, y), (other_X, other_y) = (ws.read_dataset(data / "formats" / file) for file in (name, other))
    assert_array_equal(y, other_y, strict=True)
    for series, other_series in zip(X, other_X, strict=True):
        np.testing.assert_allclose(series, other_series, atol=1e-7)


def test_archive_files_equal_what_numpy_and_scipy_read(data):
    path = data / "formats" / "GunPoint_TRAIN.tsv"
    X, y = ws.read_dataset(path)
    assert_array_equal(np.column_stack([y, X[:, :, 0]]), np.loadtxt(path))
    path = data / "formats" / "BasicMotions_TRAIN.arff"
    expected = [np.array(case[0].tolist()).T for case in arff.loadarff(path)[0]]
    assert_array_equal(ws.read_dataset(path)[0], expected)


@pytest.mark.parametrize(
    ("attributes", "row"),
    [
        ("ID numeric|a real|b real|c {1,2}", "7,3,4,2"),
        ("'id' string|a real|b real|c {1,2}", "'case 7',3,4,2"),
        ("id {p,q}|a real|b real|target numeric", "q,3,4,2"),
        ("a real|b real|c {1,2}|index integer", "3,4,2,7"),
        ("id numeric|s relational|a real|b real|c {1,2}", "7,'3,4',2"),
        ("class numeric|a real|b real", "2,3,4"),
        ("id {1,2}|a real|b real", "2,3,4"),
        ("a real|b real|id {1,2}", "3,4,2"),
    ],
)
def test_an_arff_index_or_label_is_no_sample(read, attributes, row):
    declared = "".join(f"@attribute {attribute}\n" for attribute in attributes.split("|"))
    X, y = read(f"@relation r\n{declared}@data\n{row}\n")
    assert (X.tolist(), y.tolist()) == ([[[3], [4]]], [2])


@pytest.mark.parametrize(
    ("content", "options"),
    [
        ('a,"3,048.5",2\nb,"-1,000",4\n', {}),
        ("a;3.048,5;2\nb;-1.000;4\n", {}),
        ("a;3\xa0048,5;2\nb;-1\xa0000;4\n", {}),
        ("a\t3,048.5\t2\nb\t-1,000\t4\n", {"decimal": "."}),
        ("label,t0,t1,remarks\na,3048.5,2,\nb,-1000,4,checked twice\n", {}),
    ],
)
def test_grouped_thousands_and_notes_read_as_the_clean_table(read, content, options):
    X, y = read(content, **options)
    assert (X[..., 0].tolist(), y.tolist()) == ([[3048.5, 2], [-1000, 4]], ["a", "b"])


def test_an_arff_attribute_among_the_samples_is_no_index(read):
    declared = "".join(f"@attribute {name} real\n" for name in ("thumb", "index", "middle"))
    X, _ = read(f"@relation r\n{declared}@attribute sign {{a,b}}\n@data\n3,4,5,a\n")
    assert X[..., 0].tolist() == [[3, 4, 5]]


@pytest.mark.parametrize("other", ["0.567", "2.567"])
def test_decimal_points_are_not_taken_for_thousands(read, other):
    X, y = read(f"1.000\t1.234\t{other}\n2.000\t3.125\t4.500\n", decimal=",")
    assert (X[..., 0].tolist(), y.tolist()) == ([[1.234, float(other)], [3.125, 4.5]], [1, 2])
    with pytest.raises(ValueError, match="'4,5'"):
        read(f"a\t1.234\t{other}\nb\t3.125\t4,5\n")


def test_an_accent_is_one_label_however_it_is_encoded(read):
    assert read("caf\u00e9,1,2\ncafe\u0301,3,5\n")[1].tolist() == ["caf\u00e9"] * 2


def test_batches_of_bare_padded_and_grouped_numbers_join_up_and_a_fault_keeps_its_line(read, monkeypatch):
    monkeypatch.setattr("warpseek.files.datasets.rows._BLOCK_LETTERS", 4)
    rows = ["1\t1.5\t-2\t3e0", "2\t 4\t?\t6 ", "1\t−7\t1 000.5\t9", "2\t+1\t.5\t007", "1\t1\t\t3"]
    X, _ = read("\n".join(rows))
    assert_array_equal(X[:, :, 0], [[1.5, -2, 3], [4, NAN, 6], [-7, 1000.5, 9], [1, 0.5, 7], [1, NAN, 3]])
    with pytest.raises(ValueError, match=r"line 7: value 2, '1\.2\.3', is not a number"):
        read("\n".join([*rows, "", "2\t1\t1.2.3\t3"]))
