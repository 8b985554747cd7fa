"""What to practise next: the frontier, selectors, Fast-Forward, diagnostics, exams, grading."""
