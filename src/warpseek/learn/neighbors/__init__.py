"""Exact nearest neighbours. Float32 bounds rule most cases out, and the exact kernels judge the rest.

`index` is the way in. For each block of queries, `finder` runs `filter`, and judges what is left by
`compare.listed`.
"""
