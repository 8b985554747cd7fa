"""One module for each kind of log. Each turns its source into a `Draft`, and finishes it."""
