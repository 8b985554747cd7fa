"""Shows a step to a learner without its key, and grades what they answer.

`presenting` makes the view, `marking` compares an answer with the key, and `blanks` says when two
typed texts are the same answer.
"""

from graspkit.grading.marking import Answer, Grade, grade
from graspkit.grading.presenting import ProblemView, present

__all__ = ["Answer", "Grade", "ProblemView", "grade", "present"]
