"""Estimates what a learner knows and will get right.

All parameters and predictions come from this package.
"""
