"""Simulated learners who are like those of a log.

`answers` lays the log out, and `estimation` fits the learner model to it. `fitted` makes that a
population for the simulator, and `realism` measures how close it comes to the log. `selection`
makes that comparison fair.
"""
