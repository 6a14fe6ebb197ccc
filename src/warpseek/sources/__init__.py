"""Anything that users pass as a series, opened as a `Source` that is read a chunk at a time."""
