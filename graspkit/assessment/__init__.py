"""Diagnostics, exams and checks: their state, papers and marks."""
