"""Reads a log of answers, from any source, as one row for each opportunity.

One pipeline, which `reading` runs:

1. `sources` opens the input as a table, or as JSON records.
2. `columns` says which column has which role, and loads them as `tries`.
3. The format says what its columns mean: `plain`, `gradebooks`, `assistments`, `datashop`,
   `events`, `xapi` or `caliper`.
4. `answer_rows` joins the rows of one answer, and `Tries.sum_tries` the tries of one opportunity.
   `attempts` has the rules for the tutor's own task ids and help.
5. The result is a `log.Log`.

Where two readings would differ and the file does not settle it, a step refuses, and names the
option that does.
"""
