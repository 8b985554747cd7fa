"""Self-contained HTML pages for readers who are no statisticians."""
