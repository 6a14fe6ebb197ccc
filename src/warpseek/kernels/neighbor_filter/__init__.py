"""A float32 filter for nearest neighbours: it encloses DTW distances, so that few pairs need the exact kernels."""
