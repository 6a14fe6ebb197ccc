"""Each format gives back what its own library wrote, and a damaged file gets one line with its name and the cause."""

import decimal
import gzip
import pickle
import subprocess
import sys
import zipfile

import edfio
import h5py
import numpy as np
import openpyxl
import pandas as pd
import pyarrow as pa
import pytest
import scipy.io
import soundfile
from numpy.testing import assert_array_equal
from pyarrow import parquet

import warpseek as ws

WHOLE = np.random.default_rng(0).integers(-2000, 2000, (600, 2)).astype(np.int16)


def write_excel(path, sheets=None):
    book = openpyxl.Workbook()
    for title, rows in (sheets or {"log": [["Export"], [], ["a", "b"], *WHOLE.tolist()]}).items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
    book.save(path)


def write_hdf5(path):
    with h5py.File(path, "w") as file:
        file.create_dataset("run/values", data=WHOLE, chunks=(64, 1), compression="gzip")
        file["rate"] = 100


def write_matlab_73(path):
    with h5py.File(path, "w", userblock_size=512) as file:
        file["values"] = WHOLE.T
    with path.open("r+b") as file:
        file.write(b"MATLAB 7.3 MAT-file".ljust(124) + b"\x00\x02IM")


def write_edf(path, rates=(100, 100)):
    signals = [
        edfio.EdfSignal(WHOLE[: 6 * rate, at] * 1.0, rate, label="ab"[at], physical_range=(-32768, 32767))
        for at, rate in enumerate(rates)
    ]
    edfio.Edf(signals).write(path)


def write_bdf(path):
    signals = [
        edfio.BdfSignal(WHOLE[:, at] * 1.0, 100, label="ab"[at], physical_range=(-(2**23), 2**23 - 1)) for at in (0, 1)
    ]
    edfio.Bdf(signals).write(path)


def write_wfdb(path, per_frame=(1, 1)):
    frames = len(WHOLE) // sum(per_frame) * 2 // max(per_frame)
    WHOLE.ravel()[: frames * sum(per_frame)].tofile(path)
    lines = [f"{path.name} 16x{count} 1(0)/mV 16 0 0 0 0 {name}\n" for count, name in zip(per_frame, "ab", strict=True)]
    path.with_suffix(".hea").write_text(f"{path.stem} 2 100 {frames}\n" + "".join(lines))


WRITERS = {
    "x.npy": lambda path: np.save(path, WHOLE),
    "fortran.npy": lambda path: np.save(path, np.asfortranarray(WHOLE).astype(">f4")),
    "x.csv.gz": lambda path: pd.DataFrame(WHOLE, columns=["a", "b"]).to_csv(path),
    "x.parquet": lambda path: pd.DataFrame(WHOLE, np.arange(600) ** 2, ["a", "b"]).to_parquet(path, row_group_size=99),
    "x.xlsx": write_excel,
    "x.wav": lambda path: soundfile.write(path, WHOLE, 100),
    "rf64.wav": lambda path: soundfile.write(path, WHOLE, 100, format="RF64"),
    "x.flac": lambda path: soundfile.write(path, WHOLE, 8000),
    "x.h5": write_hdf5,
    "x.mat": lambda path: scipy.io.savemat(path, {"values": WHOLE, "rate": 100, "note": "text"}),
    "v73.mat": write_matlab_73,
    "x.edf": write_edf,
    "x.bdf": write_bdf,
    "x.dat": write_wfdb,
}


@pytest.fixture(params=WRITERS)
def path(request, tmp_path):
    folder = tmp_path / "é [1] *"
    folder.mkdir()
    WRITERS[request.param](folder / request.param)
    return folder / request.param


def refusal(path, **options):
    with pytest.raises(ValueError, match=r"\A[^\n]*\Z") as error:
        ws.read_series(path, **options).load()
    assert str(error.value).startswith(f"{path}: ")
    return str(error.value).removeprefix(f"{path}: ")


def test_values_slices_and_columns(path):
    recording = ws.read_series(path)
    expected = WHOLE / 32768 if recording.format == "audio" else WHOLE
    assert_array_equal(recording, expected)
    assert_array_equal(np.concatenate([chunk.values for chunk in recording.chunks()]), expected)
    assert_array_equal(recording.select([1, 0]).read(77, 9999).values, expected[77:, ::-1])
    assert recording.read(600, 700).values.shape == (0, 2)
    assert path in recording.paths


def test_a_recording_pickles_without_its_values_or_handles(path):
    recording = ws.read_series(path, columns=1)
    first = recording[5:50]
    assert_array_equal(pickle.loads(pickle.dumps(recording))[5:50], first)
    if recording.seekable and path.name != "x.mat":
        assert len(pickle.dumps(recording)) < WHOLE.nbytes


@pytest.mark.parametrize("share", [0.02, 0.5, 0.97])
def test_a_truncated_file_is_refused(path, share):
    content = path.read_bytes()
    path.write_bytes(content[: int(len(content) * share)])
    assert "truncated" in refusal(path)


def test_an_empty_file_is_refused(path):
    path.write_bytes(b"")
    assert refusal(path) == "is empty."


def test_text_under_another_name_is_refused(path):
    path.write_text("1.5\n2.5\n" * 100)
    assert any(
        cause in refusal(path) for cause in ("is named", "cannot be read as a MATLAB", "truncated or incomplete")
    )


def test_another_format_named_as_text_is_refused_until_the_format_is_given(path):
    format, expected = ws.read_series(path).format, np.asarray(ws.read_series(path))
    renamed = path.rename(path.with_name("renamed.csv"))
    cause = {"text": "Add .gz to its name", "wfdb": "is binary"}.get(format, f"format={format!r}")
    assert cause in refusal(renamed)
    if format != "wfdb":
        assert_array_equal(ws.read_series(renamed, format=format), expected)


def test_a_bad_checksum_is_refused(save):
    content = bytearray(gzip.compress(b"1\n2\n"))
    content[-6] ^= 1
    assert "CRC" in refusal(save(bytes(content), "x.csv.gz"))


@pytest.mark.parametrize("name", ["x.npy", "x.pkl", "x.csv", "x"])
def test_nothing_is_unpickled(tmp_path, name):
    class Trap:
        def __reduce__(self):
            return (tmp_path / "sprung").touch, ()

    with (tmp_path / name).open("wb") as file:
        np.save(file, np.array([Trap()] * 2)) if name == "x.npy" else pickle.dump(Trap(), file)
    assert any(cause in refusal(tmp_path / name) for cause in ("pickle", "is binary"))
    assert not (tmp_path / "sprung").exists()


@pytest.mark.parametrize("name", ["x.parquet", "x.dat", "x.csv.gz"])
def test_a_name_that_looks_like_an_address_is_a_local_file(tmp_path, monkeypatch, name):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(FileNotFoundError):
        ws.read_series(f"memory://bucket/{name}")
    (folder := tmp_path / "memory:" / "bucket").mkdir(parents=True)
    WRITERS[name](folder / name)
    assert_array_equal(ws.read_series(f"memory://bucket/{name}"), WHOLE)


def test_a_missing_extra_is_named_with_its_install_command(tmp_path, monkeypatch):
    write_hdf5(tmp_path / "x.h5")
    monkeypatch.setitem(sys.modules, "h5py", None)
    with pytest.raises(ModuleNotFoundError, match=r"pip install 'warpseek\[hdf5\]'"):
        ws.read_series(tmp_path / "x.h5")


@pytest.mark.parametrize(
    ("name", "unwanted"), [("x.npy", "pyarrow"), ("x.csv", "pyarrow.compute"), ("x.parquet", "h5py")]
)
def test_reading_imports_only_what_it_needs(tmp_path, name, unwanted):
    np.save(tmp_path / "x.npy", WHOLE)
    (tmp_path / "x.csv").write_text("date,x\n31/01/2024,\n01/02/2024,2\n")
    WRITERS["x.parquet"](tmp_path / "x.parquet")
    script = "import sys, warpseek; warpseek.read_series(sys.argv[1]).load(); print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", script, tmp_path / name], text=True).split()
    assert "numpy" in loaded
    assert not {unwanted, "pandas", "numba", "scipy"} & set(loaded)


@pytest.mark.parametrize(("name", "dtype"), [("x.npy", "i2"), ("x.parquet", "i2"), ("x.h5", "i2"), ("x.wav", "f4")])
def test_a_narrow_type_is_kept(tmp_path, name, dtype):
    WRITERS[name](tmp_path / name)
    assert ws.read_series(tmp_path / name)[:5].dtype == dtype


def test_arrays_are_never_turned_on_a_guess(tmp_path):
    np.save(path := tmp_path / "x.npy", np.ascontiguousarray(WHOLE.T))
    assert "channels_first=True" in refusal(path)
    assert_array_equal(ws.read_series(path, channels_first=True), WHOLE)
    np.save(path, WHOLE[:, :1].T)
    assert_array_equal(ws.read_series(path), WHOLE[:, :1])


@pytest.mark.parametrize(
    ("array", "cause"), [(np.ones(3, complex), "complex"), (np.ones((4, 3, 2)), "(4, 3, 2)"), (np.ones(0), "is empty")]
)
def test_an_array_that_is_no_series_is_refused(tmp_path, array, cause):
    np.save(tmp_path / "x.npy", array)
    assert cause in refusal(tmp_path / "x.npy")


def test_raw_binary(save):
    path = save(WHOLE.astype(">i2").tobytes(), "x.bin")
    assert "dtype='int16'" in refusal(path)
    assert "no whole number of samples" in refusal(path, dtype=">i2", channel_count=7)
    assert_array_equal(ws.read_series(path, dtype=">i2", channel_count=2), WHOLE)
    assert_array_equal(ws.read_series(save("1\n2\n"), dtype="int16"), [[1], [2]])


def test_channels_of_different_rates_are_read_apart_and_never_averaged(tmp_path):
    write_edf(tmp_path / "x.edf", rates=(100, 50))
    assert "a at 100 Hz; b at 50 Hz" in refusal(tmp_path / "x.edf")
    slow = ws.read_series(tmp_path / "x.edf").select("B")
    assert (slow.rate, slow.length) == (50, 300)
    assert_array_equal(slow[7:, 0], WHOLE[7:300, 1])
    write_wfdb(tmp_path / "x.dat", per_frame=(2, 1))
    assert "a at 200 Hz; b at 100 Hz" in refusal(tmp_path / "x")
    assert_array_equal(ws.read_series(tmp_path / "x", "a")[3:8, 0], WHOLE.reshape(-1, 3)[:, :2].ravel()[3:8])


def test_a_wfdb_record_in_segments_or_without_a_length(tmp_path):
    write_wfdb(tmp_path / "a.dat")
    (tmp_path / "all.hea").write_text("all/2 2 100 1200\na 600\na 600\n")
    recording = ws.read_series(tmp_path / "all")
    assert_array_equal(recording[590:610], np.vstack([WHOLE, WHOLE])[590:610])
    assert tmp_path / "a.dat" in recording.paths
    (tmp_path / "a.hea").write_text((tmp_path / "a.hea").read_text().replace("100 600", "100"))
    assert_array_equal(ws.read_series(tmp_path / "a")[5:9], WHOLE[5:9])


def test_a_given_rate_must_agree_with_the_file(tmp_path):
    write_edf(tmp_path / "x.edf")
    assert "states a rate of 100 Hz" in refusal(tmp_path / "x.edf", rate=250)


def test_unwritten_parts_of_a_dataset_are_gaps(tmp_path):
    with h5py.File(path := tmp_path / "x.h5", "w") as file:
        file.create_dataset("part", (10,), "i4", chunks=(4,))[:4] = 7
        file.create_dataset("none", (10,), "i4")
    assert "Choose with part from: none, part" in refusal(path)
    assert "none were ever written" in refusal(path, part="none")
    assert_array_equal(ws.read_series(path, part="/part")[2:6, 0], [7, 7, np.nan, np.nan])


def test_a_sheet_is_read_past_a_stale_size_and_its_errors_are_not_blanks(tmp_path):
    write_excel(path := tmp_path / "x.xlsx", {"good": [["a"], [1], [], [0.1]], "bad": [["a"], [1], ["#DIV/0!"], [2]]})
    with zipfile.ZipFile(path) as book, zipfile.ZipFile(stale := tmp_path / "stale.xlsx", "w") as copy:
        assert b'ref="A1:A4"' in book.read("xl/worksheets/sheet2.xml")
        for name in book.namelist():
            copy.writestr(name, book.read(name).replace(b'ref="A1:A4"', b'ref="A1:A2"'))
    assert "from: good, bad" in refusal(stale)
    assert_array_equal(ws.read_series(stale, part="Good")[:, 0], [1, np.nan, 0.1])
    assert "line 3 has '#DIV/0!'" in refusal(stale, part="bad")


@pytest.mark.parametrize(
    "times",
    [
        pa.array(np.array(["2024-02-02", "2024-01-31", "2024-02-01"], "datetime64[ns]"), pa.timestamp("ns", "CET")),
        pa.array(np.array(["2024-02-02", "2024-01-31", "2024-02-01"], "datetime64[D]")),
        pa.array(["02/02/2024", "31/01/2024", "01/02/2024"], pa.large_string()),
    ],
)
def test_parquet_types_nulls_and_times(tmp_path, times):
    columns = {"when": times, "n": [3, None, 2], "price": [decimal.Decimal("0.3")] * 3, "tag": list("abc")}
    parquet.write_table(pa.table(columns), tmp_path / "x.parquet")
    values, times = ws.read_series(tmp_path / "x.parquet").load()
    assert_array_equal(values, [[np.nan, 0.3], [2, 0.3], [3, 0.3]])
    assert_array_equal(times, np.arange("2024-01-31", "2024-02-03", dtype="datetime64[D]"))


def test_dna_is_a_walk_with_gaps(save):
    path = save(">one first\nAGc\nNTA\n>two\nTT\n>protein\nMKLE\n", "x.fasta")
    assert "from: one, two" in refusal(path)
    assert_array_equal(ws.read_series(path, part="one")[:, 0], [2, 3, 2, np.nan, 0, 2])
    assert "is not DNA" in refusal(path, part="protein")


def test_a_wfdb_record_behind_links_is_read_and_still_checked(tmp_path):
    write_wfdb(tmp_path / "x.dat")
    (links := tmp_path / "links").mkdir()
    for name in ("x.hea", "x.dat"):
        (links / name).symlink_to(tmp_path / name)
    assert_array_equal(ws.read_series(links / "x.hea"), WHOLE)
    (tmp_path / "x.dat").write_bytes(WHOLE[:-3].tobytes())
    with pytest.raises(ValueError, match="truncated"):
        ws.read_series(links / "x.hea")


def test_a_field_of_a_matlab_struct(tmp_path):
    scipy.io.savemat(path := tmp_path / "x.mat", {"run": {"ecg": WHOLE, "rate": 100, "who": "a"}, "t": np.arange(5)})
    assert "from: t, run.ecg" in refusal(path)
    assert_array_equal(ws.read_series(path, part="run.ecg"), WHOLE)


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("empty.csv", b"", "is empty"),
        ("noise.csv", WHOLE.tobytes(), "is binary"),
        ("text.npy", b"1\n2\n", "is named .npy"),
        ("cut\nshort.csv.gz", gzip.compress(b"1\n5\n2\n" * 1_000_000)[:-20], "truncated"),
    ],
    ids=["empty", "binary", "misnamed", "truncated late"],
)
def test_the_command_gives_one_line_and_no_partial_result(save, name, content, cause):
    command = [sys.executable, "-m", "warpseek", "search", save("1\n5\n2\n"), save(content, name)]
    done = subprocess.run(command, capture_output=True, text=True)
    assert (done.returncode, done.stdout, done.stderr.count("\n")) == (2, "", 1)
    assert name.replace("\n", "\\n") in done.stderr
    assert cause in done.stderr


@pytest.mark.parametrize("shape", [(1000,), (1000, 2), (2, 1000)])
def test_compressed_hdf5_is_read_by_its_own_chunks(tmp_path, monkeypatch, shape):
    h5py = pytest.importorskip("h5py")
    monkeypatch.setattr("warpseek.files.reader.BLOCK_VALUES", 64)
    values = np.random.default_rng(0).normal(size=shape)
    with h5py.File(tmp_path / "a.h5", "w") as file:
        file.create_dataset("a", data=values, chunks=tuple(min(size, 300) for size in shape), compression="gzip")
    recording, values = (
        ws.read_series(tmp_path / "a.h5", channels_first=shape[0] == 2),
        values.T if shape[0] == 2 else values,
    )
    assert [len(chunk.values) for chunk in recording.chunks()] == [300, 300, 300, 100]
    assert ws.search(values[290:310], recording).starts.tolist() == [290]
