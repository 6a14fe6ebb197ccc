"""A float32 filter for nearest neighbours: it bounds DTW from below and above, so few pairs need the exact kernels."""
