"""`validity`: mastery estimates, set against a later test."""
