"""The filter that runs on the CPU: its prepared queries, and the loop that takes a block through its kernels."""
