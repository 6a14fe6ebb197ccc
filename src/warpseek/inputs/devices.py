"""The `device` option, and whether this machine has what it asks for."""

from typing import Literal, get_args

import numpy as np

from .errors import Option, OptionError
from .extras import import_extra

Device = Literal["cpu", "cuda"]

ON_GPU = Option("device", "cuda")
_DEVICES = get_args(Device)
_INSTALL = "pip install 'warpseek[cuda]'"


def as_device(device: Device) -> Device:
    if not isinstance(device, str) or device not in _DEVICES:
        hint = " To choose among GPUs, set CUDA_VISIBLE_DEVICES." if str(device).startswith("cuda:") else ""
        raise OptionError(Option("device"), f" must be 'cpu' or 'cuda', but got {device!r}.{hint}")
    if device == "cuda":
        require_gpu()
    return device


def gpu_refusal(*reason: str | Option) -> OptionError:
    """`reason` follows the option's name, as in "searches one channel, but the query has 3"."""
    return OptionError(ON_GPU, " ", *reason, ". Use ", Option("device", "cpu"), ".")


def require_gpu() -> None:
    """Say what is missing, unless kernels can be compiled and run on the first visible GPU."""
    import_extra("numba_cuda", "cuda", "A GPU")
    if np.lib.NumpyVersion(np.__version__) >= "2.5.0a0":  # pip allows an upgrade past the extra's bound.
        raise OptionError(
            ON_GPU, f" needs NumPy before 2.5, as numba-cuda does, but found {np.__version__}. Run: {_INSTALL}"
        )
    from numba import cuda

    if cuda.config.ENABLE_CUDASIM:
        return
    if not cuda.is_available():
        if (error := cuda.cuda_error()) is None:
            raise OptionError(ON_GPU, f" found no CUDA compiler. Run: {_INSTALL}")
        said = " ".join(str(error).split()).partition(". ")[0].rstrip(".")
        raise gpu_refusal(f"found no NVIDIA GPU with a working driver ({said})")
    if current := cuda.get_current_device().id:  # Other threads would start on the first, and could not share arrays.
        raise other_gpu(f"this thread is using GPU {current}")


def other_gpu(fact: str) -> OptionError:
    return OptionError(ON_GPU, f" uses the first visible GPU, but {fact}. Choose one with CUDA_VISIBLE_DEVICES.")
