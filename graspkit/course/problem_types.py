"""Finds the classes in `question_types`, and names them for the file format and the course."""

from collections.abc import Iterator, Mapping
from enum import StrEnum
from importlib import import_module
from pkgutil import iter_modules
from typing import TYPE_CHECKING

from graspkit.course import question_types
from graspkit.course.question_types.base import QuestionType


def _named_classes() -> Iterator[type[QuestionType]]:
    for module in iter_modules(question_types.__path__, f"{question_types.__name__}."):
        for value in vars(import_module(module.name)).values():
            if isinstance(value, type) and QuestionType in value.__mro__ and "name" in vars(value):
                yield value


QUESTION_TYPES: Mapping[str, type[QuestionType]] = {each.name: each for each in _named_classes()}

if TYPE_CHECKING:

    class ProblemType(StrEnum):
        """The members are found at run time, which a type checker cannot follow.

        This declaration lists them for it.
        """

        BLANKS = "blanks"
        EXPRESSION = "expression"
        FILL_BLANK = "fill_blank"
        MATCHING = "matching"
        MULTIPLE_CHOICE = "multiple_choice"
        MULTI_SELECT = "multi_select"
        NUMBER = "number"
        ORDERING = "ordering"
        SCENARIO = "scenario"
        TRUE_FALSE = "true_false"

else:
    ProblemType = StrEnum("ProblemType", {name.upper(): name for name in sorted(QUESTION_TYPES)})
    ProblemType.__doc__ = "How a step is answered and marked."
