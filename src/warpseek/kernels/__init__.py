"""Compiled loops over clean arrays: no validation, no I/O, no objects."""

import time

IMPORTED_AT = time.time()
"""The cache does not trust a source file that changed after this, since the process may hold its older code."""
