"""One-step problems, and what becomes of an answer to them."""

from graspkit import UnreadableError, grade
from graspkit.course import Problem, ProblemType, Step


def problem(kind, correct, *options, locale=None, question="Which?", **more):
    step = Step(("c",), question, kind and ProblemType(kind), options, correct, **more)
    return Problem("p", "course", "p", (step,), ("c",), question, locale=locale)


def mark(asked, answer, **more):
    """True, False, or None for text that cannot be read."""
    try:
        return grade(asked, answer, **more).correct
    except UnreadableError:
        return None


def check(asked, right=(), wrong=(), unreadable=()):
    """The right answer that a grade shows must be right too."""
    expected = [(each, True) for each in right] + [(each, False) for each in wrong]
    expected += [(each, None) for each in unreadable]
    assert [(each, mark(asked, each)) for each, _ in expected] == expected
    assert grade(asked, grade(asked, [*right, *wrong][0]).expected)
