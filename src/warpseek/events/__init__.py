"""From a few examples to labelled events.

Each example, at each length tried, is one query of a search in which all queries share a ranking. This folder turns
examples into that plan, chooses the threshold, and presents the result. `subsequence/` does the searching.
"""
