"""The event log: each type of event, its stored forms, and how tries add up."""
