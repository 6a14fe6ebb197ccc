"""Subsequence search, of recordings and of live streams. docs/design.md follows one search through these files."""
