import sys

import pytest

import warpseek as ws

CALLS = [
    lambda device: ws.pairwise([[1, 2, 3]], device=device),
    lambda device: ws.search([1, 3, 2], [1, 3, 2, 5], device=device),
    lambda device: ws.search_many([[1, 3, 2]], [1, 3, 2, 5], device=device),
]


@pytest.mark.parametrize("call", CALLS)
def test_a_missing_extra_is_named(call, monkeypatch):
    monkeypatch.setitem(sys.modules, "numba_cuda", None)
    with pytest.raises(ModuleNotFoundError, match=r"pip install 'warpseek\[cuda\]'"):
        call("cuda")


@pytest.mark.parametrize("call", CALLS)
@pytest.mark.parametrize(("device", "hint"), [("gpu", ""), (None, ""), (0, ""), ("cuda:1", "CUDA_VISIBLE_DEVICES")])
def test_other_devices_are_refused(call, device, hint):
    with pytest.raises(ValueError, match=f"device must be 'cpu' or 'cuda', but got {device!r}.*{hint}"):
        call(device)
