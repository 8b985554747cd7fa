"""Reports on a tutor's claims of mastery: `audit`, `validity`, `tune` and `inspect`.

All four `replay` a log under the `tutor_rule`, take their intervals from `statistics`, and are
shown by `page`. Each has a module of its name, which computes, and a `_result` module, which holds
what it returns and puts that into words.
"""
