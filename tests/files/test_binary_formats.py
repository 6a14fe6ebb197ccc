"""Binary files as instruments and other programs really write them, and the limits on what a small one unpacks to."""

import gzip
import struct
import tracemalloc

import edfio
import h5py
import numpy as np
import pytest
import scipy.io
import soundfile
from numpy.testing import assert_allclose, assert_array_equal

import warpseek as ws

COUNTS = np.random.default_rng(0).integers(-2000, 2000, (400, 2)).astype(np.int16)
TONE = np.sin(np.arange(30_000) / 9) / 2


@pytest.fixture(autouse=True)
def _in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def refusal(path, **options):
    with pytest.raises(ValueError, match=r"\A[^\n]*\Z") as error:
        ws.read_series(path, **options).load()
    return str(error.value).removeprefix(f"{path}: ")


def values(path, **options):
    return np.asarray(ws.read_series(path, **options)).squeeze()


def patch(path, old, new):
    content = path.read_bytes()
    assert old in content
    path.write_bytes(content.replace(old, new))


@pytest.mark.parametrize("name", ["x.aiff", "x.caf", "x.ogg", "x.mp3"])
def test_audio_of_other_kinds_is_the_same_in_any_blocks(name, tmp_path, monkeypatch):
    monkeypatch.setattr("warpseek.files.readers.audio.BLOCK_VALUES", 1000)
    soundfile.write(name, TONE, 8000)
    played, _ = soundfile.read(name, dtype="float32")
    recording = ws.read_series((tmp_path / name).rename("unnamed"))
    assert (recording.format, recording.rate) == ("audio", 8000)
    assert_allclose(recording[:, 0], played, atol=1e-6)
    assert_array_equal(recording[20_000:20_100], np.asarray(recording)[20_000:20_100])


@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("x.mp3", {}),
        ("x.mp3", {"bitrate_mode": "CONSTANT", "compression_level": 0.5}),
        ("x.ogg", {}),
        ("x.ogg", {"subtype": "OPUS"}),
    ],
)
def test_lossy_audio_that_is_cut_is_refused_but_not_for_its_tags(name, options, tmp_path):
    soundfile.write(path := tmp_path / name, np.random.default_rng(0).normal(0, 0.1, 50_000), 8000, **options)
    cover = b"ID3\3\0\0\0\1\0\0" + bytes(1 << 14) if name == "x.mp3" else b""
    for whole in path.read_bytes(), cover + path.read_bytes():
        for trailer in b"", b"TAG" + bytes(125):
            path.write_bytes(whole + trailer)
            assert len(values(path)) == 50_000
        in_last_header = [whole.rindex(b"OggS") + kept for kept in (0, 2, 20, 28)] if name == "x.ogg" else []
        for size in len(whole) - 1, len(whole) - 3001, *in_last_header:
            path.write_bytes(whole[:size])
            assert "is truncated" in refusal(path)


@pytest.mark.parametrize("rate", [8000, 22050, 44100, 48000])
def test_an_mp3_is_never_read_in_part(rate, tmp_path):
    rng = np.random.default_rng(0)
    soundfile.write(path := tmp_path / "x.mp3", np.r_[rng.normal(0, 0.3, 9000), np.zeros(91_000)], rate)
    whole = path.read_bytes()
    path.write_bytes(whole + b"APETAGEX" + rng.bytes(1 << 19))
    assert len(values(path)) == 100_000
    path.write_bytes(whole + whole)
    assert "only 100,000 can be read, as when several files were joined" in refusal(path)
    path.write_bytes(whole[whole.index(whole[:2], whole.index(b"LAME")) :])
    assert "its bit rate varies and it states no length" in refusal(path)


@pytest.mark.parametrize("subtype", ["VORBIS", "OPUS"])
def test_joined_ogg_files_are_not_read_in_part(subtype, tmp_path):
    for name in "a.ogg", "b.ogg":
        soundfile.write(tmp_path / name, TONE, 8000, subtype=subtype)
    (path := tmp_path / "x.ogg").write_bytes((tmp_path / "a.ogg").read_bytes() + (tmp_path / "b.ogg").read_bytes())
    assert "several recordings in a row" in refusal(path)


def test_an_mp3_that_states_no_length_is_read_unless_it_ends_in_a_frame(tmp_path):
    soundfile.write(path := tmp_path / "x.mp3", TONE, 8000, bitrate_mode="CONSTANT", compression_level=0.5)
    patch(path, b"Info", bytes(4))
    assert len(values(path)) >= len(TONE)
    path.write_bytes(path.read_bytes()[:-10])
    assert "ends in the middle of a frame" in refusal(path)


def test_audio_whose_header_was_never_completed(tmp_path):
    soundfile.write(path := tmp_path / "x.wav", COUNTS, 100, format="RF64")
    patch(path, struct.pack("<QQ", 1600, 400), struct.pack("<QQ", 1600, 0))
    assert_array_equal(values(path), COUNTS / 32768)
    path.write_bytes(path.read_bytes()[:-40])
    assert "is truncated" in refusal(path)
    soundfile.write(path, COUNTS, 100)
    patch(path, b"data" + struct.pack("<I", 1600), b"data" + bytes(4))
    assert "gives the size of its sound as 0" in refusal(path)
    soundfile.write(path := tmp_path / "x.flac", COUNTS, 8000)
    path.write_bytes(path.read_bytes()[:22] + bytes(4) + path.read_bytes()[26:])
    assert_array_equal(values(path), COUNTS / 32768)
    path.write_bytes(path.read_bytes()[:-40])
    assert "truncated" in refusal(path)


@pytest.mark.parametrize("name", ["x.aiff", "x.caf"])
def test_other_audio_that_is_cut_is_refused(name, tmp_path):
    soundfile.write(path := tmp_path / name, COUNTS, 8000)
    path.write_bytes(path.read_bytes()[:-40])
    assert "truncated" in refusal(path)


@pytest.mark.parametrize("kind", ["Edf", "Bdf"])
@pytest.mark.parametrize("seconds", [0.1, 5])
def test_edf_and_bdf_agree_with_edfio(kind, seconds):
    waves = [TONE[:15_000] * 80 - 3, TONE[:7_500], TONE[15_000:] * 1e3]
    signals = [getattr(edfio, kind + "Signal")(wave, len(wave) / 15, label=f"s{at}") for at, wave in enumerate(waves)]
    note = edfio.EdfAnnotation(1, None, "mark")
    getattr(edfio, kind)(signals, data_record_duration=seconds, annotations=[note]).write(path := f"x.{kind.lower()}")
    expected = getattr(edfio, f"read_{kind.lower()}")(path).signals
    recording = ws.read_series(path, columns=["s2", "s0"])
    for start, stop in (0, 15_000), (4_999, 10_001), (77, 78):
        assert_array_equal(recording[start:stop].T, [expected[at].data[start:stop] for at in (2, 0)])
    assert_array_equal(values(path, columns="s1"), expected[1].data)


def test_edf_with_decimal_commas_inexact_onsets_or_a_pause(tmp_path):
    signal = edfio.EdfSignal(COUNTS[:, 0] / 40, 100, physical_range=(-100.5, 100.5))
    note = edfio.EdfAnnotation(1, None, "a long note leaves room in every record")
    edfio.Edf([signal], data_record_duration=0.1, annotations=[note]).write(path := tmp_path / "x.edf")
    patch(path, b"100.5", b"100,5")
    last = path.read_bytes()[path.read_bytes().rindex(b"+3.9") :][:24]
    patch(path, last, inexact := b"+3.9000000000000004\x14\x14".ljust(24, b"\0"))
    assert_array_equal(values(path), signal.data)
    patch(path, inexact, inexact.replace(b"3.90", b"3.92"))
    assert "discontinuous" in refusal(path)
    patch(path, b"3.92", b"3.90")
    patch(path, b"-100,5", b"      ")
    assert "damaged" in refusal(path)


def test_wfdb_headers_with_no_length_another_name_or_no_signal_file(tmp_path):
    COUNTS[:, 0].tofile("x.dat")
    for record in "x 1 100 0", "other 1 100 400":
        (tmp_path / "x.hea").write_text(f"{record}\nx.dat 16 200\n")
        assert_array_equal(values("x.hea"), COUNTS[:, 0] / 200)
    (tmp_path / "x.dat").unlink()
    assert refusal("x.hea") == "needs the file 'x.dat' beside it, which is missing."


@pytest.mark.parametrize(("format", "frames"), [(16, 400), (212, 533), (80, 800)])
def test_a_wfdb_record_with_no_length_must_end_with_a_frame(format, frames, tmp_path):
    (tmp_path / "x.hea").write_text("x 2 100\n" + f"x.dat {format} 200\n" * 2)
    (tmp_path / "x.dat").write_bytes(whole := bytes(1600 - (format == 212)))
    assert values("x.hea").shape == (frames, 2)
    (tmp_path / "x.dat").write_bytes(whole[:-1])
    assert "ends in the middle of a frame" in refusal("x.hea")


def test_a_wfdb_header_cut_in_its_last_line_never_gives_other_values(tmp_path):
    COUNTS[:, 0].tofile("x.dat")
    (tmp_path / "all.hea").write_text("all/1 1 100 400\nx 400")
    record, signal = "x 1 100 400\n", "x.dat 16 250(10)/mV 16 0 0 0 0 "
    for name in "x.hea", "all.hea":
        for size in range(1, len(signal) + 1):
            (tmp_path / "x.hea").write_text(record + signal[:size])
            assert "truncated" in refusal(name)
        for ending in "II", "\n", "\r\n ", "\n# a note":
            (tmp_path / "x.hea").write_text(record + signal + ending)
            assert_array_equal(values(name), (COUNTS[:, 0] - 10.0) / 250)


def test_a_time_of_day_is_not_taken_for_hours_from_the_start(tmp_path):
    COUNTS[:, 0].tofile("x.dat")
    (tmp_path / "x.hea").write_text("x 1 100 400 08:30:00 01/03/2024\nx.dat 16 200\n")
    record = ws.read_series("x.hea")
    with pytest.raises(ValueError, match=r"from its start, at 08:30:00. For '08:30:00.2' that day, write '0.2s'"):
        record.position("08:30:00.2")
    assert [record.position(time) for time in ("0.2s", "0:00:00.2", "1:00:00")] == [20, 20, 400]


def write_netcdf_3(stored, times=None, clock=(), time_last=False, **attributes):
    with scipy.io.netcdf_file("x.nc", "w") as file:
        file.createDimension("time", len(stored) if time_last else None)  # With None, variables are interleaved.
        file.createDimension("place", stored[0].size)
        file.createDimension("level", 1)
        time = file.createVariable("time", "d", ["time"])
        time[:] = np.arange(len(stored)) if times is None else times
        variable = file.createVariable("temp", stored.dtype, [*["time", "place"][:: 1 - 2 * time_last], "level"])
        variable[:] = (stored.T if time_last else stored.reshape(len(stored), -1))[:, :, None]
        for owner, named in (time, dict(clock)), (variable, attributes):
            for name, value in named.items():
                setattr(owner, name, np.array([value]) if isinstance(value, float) else value)


def write_netcdf_4(stored, times=None, clock=(), time_last=False, **attributes):
    with h5py.File("x.nc", "w") as file:
        file.attrs["_NCProperties"] = "version=2"
        file.create_dataset("time", data=np.arange(len(stored)) if times is None else times).attrs.update(clock)
        stored = stored.T if time_last else stored.reshape(len(stored), -1)
        file.create_dataset("temp", data=stored[:, :, None], compression="gzip").attrs.update(attributes)
        file["temp"].dims[int(time_last)].attach_scale(file["time"])


@pytest.mark.parametrize("write", [write_netcdf_3, write_netcdf_4])
@pytest.mark.parametrize(
    ("stored", "attributes", "expected"),
    [
        (
            np.int16([421, -9, 0]),
            {"scale_factor": 0.01, "add_offset": 20.0, "_FillValue": -9},
            [24.21, np.nan, 20],
        ),
        (np.float32([1, 2, -99.9]), {"missing_value": -99.9}, [1, 2, np.nan]),
        (np.float32([1, 9.96921e36, 3]), {}, [1, np.nan, 3]),
        (np.int8([-2, 3, -1]), {"_Unsigned": "true", "_FillValue": -1}, [254, 3, np.nan]),
        (np.int8([-2, 3, -1]), {"_Unsigned": "true", "missing_value": 255}, [254, 3, np.nan]),
        (np.int8([0, -15, 2]), {"missing_value": np.array([-9999, 1e20])}, [0, -15, 2]),  # Neither fits the type.
        (np.int16([-99, 0, 2]), {"missing_value": "-99", "scale_factor": "none"}, [np.nan, 0, 2]),
    ],
)
@pytest.mark.filterwarnings("error")
def test_netcdf_is_unpacked(write, stored, attributes, expected):
    write(stored, **attributes)
    assert_allclose(values("x.nc"), expected, rtol=1e-15)
    assert_array_equal(values("x.nc", part="time"), [0, 1, 2])


@pytest.mark.parametrize("write", [write_netcdf_3, write_netcdf_4])
@pytest.mark.parametrize(
    ("clock", "second"),
    [
        ({"units": "days since 1900-1-1"}, np.datetime64("2024-01-01T01:00")),
        (
            {"units": "Days since 1900-01-01T00:00:0.5Z", "calendar": "gregorian"},
            np.datetime64("2024-01-01T01:00:00.5"),
        ),
        ({"units": "days since 1900-1-1 2:30 -6:00"}, np.datetime64("2024-01-01T09:30")),
        ({"units": "days since 1900-1-1", "calendar": "360_day"}, np.timedelta64(45_290 * 24 + 1, "h")),
        ({"units": "days since 1-1-1"}, np.timedelta64(45_290 * 24 + 1, "h")),
    ],
)
def test_a_netcdf_time_coordinate_gives_the_times(write, clock, second):
    write(COUNTS[:, 0], 45_290 + np.arange(400) / 24, clock)
    assert_array_equal(ws.read_series("x.nc").times, second + np.arange(-1, 399).astype("m8[h]"))
    assert ws.read_series("x.nc", time=False).times is None


@pytest.mark.parametrize("write", [write_netcdf_3, write_netcdf_4])
def test_netcdf_times_settle_the_axis_the_order_and_the_pauses(write):
    clock, hours = {"units": "hours since 2024-01-01"}, np.arange(400.0)
    write(COUNTS.T, [1.0, 0.0], clock, time_last=True)  # 400 places at two times, newest first.
    assert_array_equal(values("x.nc"), COUNTS.T[::-1])
    write(COUNTS, hours + 5000 * (hours >= 300), clock)
    assert ws.search(COUNTS[290:310], "x.nc").distances[0] > 0
    assert ws.search(COUNTS[290:310], "x.nc", max_gap=None).distances[0] == 0
    write(COUNTS, np.where(hours == 7, np.nan, hours), clock)
    assert refusal("x.nc") == "sample 7 has no valid time. To ignore the times, pass time=False."


def test_a_fill_value_does_not_hide_integers_that_would_be_rounded():
    write_netcdf_4(np.int64([1, 2 - 2**63, 3]))
    assert_array_equal(values("x.nc"), [1, np.nan, 3])
    write_netcdf_4(np.int64([2**60 + 1, 2 - 2**63, 3]))
    assert "would round" in refusal("x.nc")


def test_a_cut_netcdf_3_file_is_refused(tmp_path):
    write_netcdf_3(COUNTS[:, 0])
    (path := tmp_path / "x.nc").write_bytes(path.read_bytes()[:-40])
    assert "truncated" in refusal(path)


def test_hdf5_fields_and_links():
    with h5py.File("x.h5", "w") as file:
        file["log"] = np.rec.fromarrays([np.arange(400), COUNTS[:, 0], [b"ok"] * 400], names="t,ecg,note")
        file["raw/x"] = COUNTS
        file["soft"], file["twin"] = h5py.SoftLink("/raw/x"), file["raw/x"]
        file["far"] = h5py.ExternalLink("other.h5", "x")
    assert "from: log.t, log.ecg, raw/x." in refusal("x.h5")
    assert_array_equal(values("x.h5", part="log.ecg"), COUNTS[:, 0])
    for link in "soft", "/twin":
        assert_array_equal(values("x.h5", part=link), COUNTS)
    assert "in another file, 'other.h5'" in refusal("x.h5", part="far")


@pytest.mark.parametrize("turned", [False, True])
def test_unwritten_chunks_of_some_channels_are_gaps(turned):
    expected = np.full((50, 6), np.nan)
    expected[10:30, 2:4] = 7
    with h5py.File("x.h5", "w") as file:
        order = slice(None, None, -1 if turned else 1)
        file.create_dataset("x", (50, 6)[order], "i2", chunks=(10, 2)[order])[np.s_[10:30, 2:4][order]] = 7
    recording = ws.read_series("x.h5", [5, 3, 0], channels_first=turned)
    assert_array_equal(recording[7:33], expected[7:33, [5, 3, 0]])


def test_matlab_cells_arrays_of_structs_and_hidden_workspaces(tmp_path):
    trials, runs = np.empty(2, object), np.empty(2, [("ecg", object)])
    trials[0], trials[1], runs[0], runs[1] = *COUNTS.T, (COUNTS[:9],), (COUNTS,)
    scipy.io.savemat(path := tmp_path / "x.mat", {"trials": trials, "runs": runs})
    assert "from: trials{1}, trials{2}, runs(1).ecg, runs(2).ecg." in refusal(path)
    assert_array_equal(values(path, part="trials{2}"), COUNTS[:, 1])
    assert_array_equal(values(path, part="runs(2).ecg"), COUNTS)
    scipy.io.savemat(path, {"trials": trials, "ecg": COUNTS})
    assert_array_equal(values(path), COUNTS)
    scipy.io.savemat(path, {"gain": 2.0, "W": np.arange(32, dtype=np.uint8)})
    patch(path, b"\x01\0\x01\0W\0\0\0", b"\x01" + bytes(7))  # MATLAB gives the workspace no name.
    assert refusal(path).startswith("holds no variable")


@pytest.mark.usefixtures("small_pieces")
@pytest.mark.parametrize("end", ["\n", "\r\n", "\r"])
def test_fasta_in_any_pieces(save, end):
    lines = ["\ufeff; a comment", *(f">s{n} from A>T{' ' * n}{end}{'AG' * n}{end}{end}ct" for n in range(60))]
    path = save(end.join(lines), "x.fa")
    for n in 0, 17, 59:
        assert_array_equal(values(path, part=f"s{n}"), np.cumsum([2, 1] * n + [-1, -2]))
    assert_array_equal(values(save("\ufeff>s\nACGT\n", "marked")), [2, 1, 2, 0])
    assert "does not start with a title" in refusal(save("ACGT\n>s\nACGT\n", "x.fa"))


def test_a_long_sequence_is_never_held_whole(save):
    path = save(gzip.compress(b">s\n") + gzip.compress(b"ACGT" * 250_000) * 60, "x.fa.gz")
    tracemalloc.start()
    recording = ws.read_series(path)
    last = next(recording.chunks()).values[-1, 0]
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert (recording.length, last) == (60_000_000, 0)
    assert peak < 40_000_000


def test_a_file_that_must_be_held_whole_is_limited_unless_it_is_as_large_on_disk(save, monkeypatch):
    monkeypatch.setattr("warpseek.sources.opening._MOST_UNPACKED_VALUES", 1000)
    text = "1\n2\n" * 501
    for name, content in ("x.fa.gz", ">s\n" + "AC" * 501), ("x.txt.gz", text):
        with pytest.raises(ValueError, match=f"{name} unpacks to more than 1,000 values"):
            ws.search(save(gzip.compress(content.encode()), name), np.arange(2000))
    assert ws.search(save(text, "x.txt"), [1, 2] * 600).distances[0] == 0


def test_what_a_small_file_unpacks_to_is_limited(save, tmp_path, monkeypatch):
    assert "past a limit" in refusal(save(gzip.compress(b">" + b"x" * 3_000_000), "x.fa.gz"))
    monkeypatch.setattr("warpseek.files.readers.fasta._MOST_SEQUENCES", 100)
    assert "past a limit: 100 sequences" in refusal(save(">s\nA\n" * 101, "x.fa"))
    with h5py.File("x.h5", "w") as file:
        file.create_dataset("sparse", (10**15,), "f8", chunks=(10,))[0] = 1
        file.create_dataset("wide", (2, 10**9), "f8", chunks=(1, 10))[0, 0] = 1
        dense = file.create_dataset("dense", (10**9,), "u1", chunks=(10**9,), compression="gzip")
        dense.id.write_direct_chunk((0,), b"never unpacked")
    for part, cause in ("sparse", "never written"), ("wide", "channels"), ("dense", "as one chunk"):
        assert f"{cause}, but the limit is" in refusal("x.h5", part=part, channels_first=False)
    scipy.io.savemat(path := tmp_path / "x.mat", {"x": COUNTS})
    patch(path, struct.pack("<ii", 400, 2), struct.pack("<ii", 10**9, 2))
    assert "unpacks to 2,000,000,000 values" in refusal(path)
