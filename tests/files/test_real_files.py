"""Every real recording reads to its reference reader's values, or gets a true message about why it holds no signal."""

import gzip

import edfio
import numpy as np
import pandas as pd
import pytest
import scipy.io.wavfile
import wfdb
from numpy.testing import assert_array_equal

import warpseek as ws


def read_table(path):
    frame = pd.read_csv(path, float_precision="round_trip")
    first = frame.columns[0]
    if "time" not in first.lower():
        return frame.select_dtypes("number"), None
    if not pd.api.types.is_numeric_dtype(frame[first]):
        frame[first] = pd.to_datetime(frame[first], dayfirst="PJME" in path.name)
    frame = frame.sort_values(first, kind="stable")
    return frame.drop(columns=first), frame[first]


def read_walk(path):
    bases = "".join(gzip.decompress(path.read_bytes()).decode().splitlines()[1:])
    return np.cumsum([{"A": 2, "G": 1, "C": -1, "T": -2}[base] for base in bases])


def read_record(path):
    record = wfdb.read_record(path.with_suffix(""), layout="uniform")
    return record.signals.values, record.metadata.fs


def read_edf(path):
    signals = edfio.read_edf(path).signals
    return np.transpose([signal.data for signal in signals]), signals[0].sampling_frequency


def read_wav(path):
    rate, values = scipy.io.wavfile.read(path)
    return values / 32768, rate


def check(path):
    if path.suffix in (".ts", ".arff", ".atr") or path.name == "test_edfann.edf":
        with pytest.raises(ValueError, match="annotations" if path.suffix in (".atr", ".edf") else "labelled set"):
            ws.read_series(path)
    elif "_TRAIN" in path.name:
        with pytest.raises(ValueError, match="labelled case"):
            ws.read_series(path)
        assert_array_equal(ws.read_series(path, channels_first=True), np.loadtxt(path).T)
    elif ".csv" in path.suffixes:
        (values, times), recording = read_table(path), ws.read_series(path)
        assert recording.channels == tuple(values.columns)
        assert_array_equal(recording, values)
        assert_array_equal(recording.times, times)
    else:
        readers = {".hea": read_record, ".dat": read_record, ".mat": read_record, ".edf": read_edf, ".wav": read_wav}
        readers |= {".txt": lambda path: (np.loadtxt(path), None), ".gz": lambda path: (read_walk(path), None)}
        (values, rate), recording = readers[path.suffix](path), ws.read_series(path)
        assert recording.rate == rate
        assert_array_equal(np.concatenate([chunk.values for chunk in recording.chunks()]), np.c_[values])


@pytest.mark.parametrize(
    "folder",
    ["formats", *(f"long/{name}" for name in ["dna", "eeg", "imu", "mitdb", "sensors", "speech", "ucr_suite"])],
)
def test_every_file(data, folder):
    paths = sorted((data / folder).iterdir())
    assert paths
    for path in paths:
        print(path.name)  # Shown if it fails.
        check(path)
