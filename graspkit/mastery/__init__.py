"""Pure functions from a state and an event to a state: BKT, evidence, memory, prediction."""
