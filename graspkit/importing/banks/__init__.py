"""Reads question banks: Moodle XML, Canvas's QTI 1.2, and tables with a row for each question.

`moodle`, `qti` and `rows` each read one format. They work out a question's key with `keys`, and
add the question to a `Bank`, which makes the course. `packages` finds the XML files in an archive.
"""
