"""Kernels for NVIDIA GPUs, compiled by numba-cuda. Import them only after `inputs.devices.require_gpu`.

As a lane does on the CPU, each thread takes a whole cost matrix (`strips`). `pairs` does that in float64 and in the
CPU's order of operations, for `pairwise`, and `cases` prepares the cases that are on the GPU already. A search's filter
gives every window a cheap lower bound (`window_bounds`), raises the bounds that are still within the threshold by DTW
in float32 (`runs`), and leaves the rest to the judge.

No kernel uses warp shuffles or votes, so Numba's simulator can run them all. The simulator replaces the name `cuda`
only in the module of the kernel that it runs, so the parts of a kernel never use that name.
"""
