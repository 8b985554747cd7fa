"""Fits models to a log, predicts a log with them and cross-validates them.

`fit` hands a log to `bkt_fit` (`prefix_tree`, `likelihood`, `scoring`), then to `extended_fit`
or instead to `afm` (both on `regression`). `trace` and `walk` replay a log under given parameters,
for `predict` and `evaluate`. `compiled` makes the kernels, and `blocks` writes into course files.
"""
