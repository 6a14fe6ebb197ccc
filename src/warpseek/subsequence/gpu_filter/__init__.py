"""The filter that runs on a GPU: its prepared queries, its stages, and the trial that a GPU must first pass."""
