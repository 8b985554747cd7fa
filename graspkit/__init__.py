"""Embeddable knowledge tracing for tutors."""
