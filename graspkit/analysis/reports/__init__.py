"""Reports on a tutor's claims of mastery: `audit`, `validity`, `tune` and `inspect`.

Each report has two modules. The one with its name computes the figures. The `_result` module
declares what the report returns, and writes its verdict.

The reports share `tutor_rule` (which rule of mastery applies), `replay` (which applies it to a
log), `statistics` (the intervals), `wording` (how figures are printed) and `page` (the `Report`
class and its HTML).
"""
