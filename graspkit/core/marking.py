"""The part of `graspkit.core` that reads maths. Some of it needs the `math` extra."""

from graspkit.grading.inference import differs_from_all, disguise_word_answers, infer_marking
from graspkit.grading.numbers import read_quantity
from graspkit.grading.questions import expression_to_rewrite
from graspkit.grading.units import same_unit

__all__ = [
    "differs_from_all",
    "disguise_word_answers",
    "expression_to_rewrite",
    "infer_marking",
    "read_quantity",
    "same_unit",
]
