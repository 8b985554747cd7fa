"""The ways in which a step is answered. Both the file format and the loaded course use them."""

from enum import StrEnum


class ProblemType(StrEnum):
    """How a step is answered and marked."""

    MULTIPLE_CHOICE = "multiple_choice"
    SCENARIO = "scenario"
    TRUE_FALSE = "true_false"
    FILL_BLANK = "fill_blank"
    ORDERING = "ordering"
    MATCHING = "matching"
    NUMBER = "number"
    EXPRESSION = "expression"
