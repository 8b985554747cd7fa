"""Turns files, frames, stores and xAPI statements into a `Log` of opportunities."""
