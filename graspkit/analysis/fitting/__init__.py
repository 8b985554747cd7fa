"""Fits models to a log, predicts a log with them and cross-validates them.

`fit` hands a log to `bkt_fit` (on `histories`, `likelihood` and `bounds`) and to `extended_fit`,
or instead to `afm` (both on `regression`). `replay` runs a log through a model's equations, for
`predict` and `evaluate`. `compiled` makes the kernels, and `blocks` writes into course files.
"""
