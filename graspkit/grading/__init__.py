"""Shows a step to a learner without its key, and marks what they answer.

`presenting` makes the view, and `marking` compares an answer with the key. Both leave what differs
between types to the classes in `graspkit.course.question_types`. Typed answers go to one
of the `graders`: `text`, `numbers`, `expressions` or a plugin. Maths is read in three steps
(`characters`, `latex`, `parsing`) and then compared by value (`evaluating`) and by form (`forms`).
`typed` lets the built-in graders take the question into account, which `questions` reads.
`notation` decides when an expression must be typed again. `units` knows how units are spelt,
and `inference` chooses a type for an imported key.
`templates` chooses the variant of a problem with variables, and `formulas` fills in its text.
"""

from graspkit.grading.graders import Grader
from graspkit.grading.latex import readable
from graspkit.grading.marking import Answer, Grade, grade
from graspkit.grading.presenting import BlankView, ProblemView, present, with_numbered_gaps
from graspkit.grading.templates import variant_of

__all__ = [
    "Answer",
    "BlankView",
    "Grade",
    "Grader",
    "ProblemView",
    "grade",
    "present",
    "readable",
    "variant_of",
    "with_numbered_gaps",
]
