"""Diagnostics, exams and checks.

`assessor` owns a learner's `state`. For exams, `exams` has the course's rules, `papers` picks the
questions, `sittings` follows the events, `invigilator` starts and extends sittings, and `marks`
gives results and corrects them.
"""
