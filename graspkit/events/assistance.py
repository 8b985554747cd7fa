"""The help behind an answer, and how it adds up over several tries."""

from enum import StrEnum


class Assistance(StrEnum):
    """The help behind an answer, from least to most."""

    NONE = "none"
    UNKNOWN = "unknown"  # not recorded: the outcome stands, but proves no unaided work
    RETRY = "retry"
    HINT = "hint"
    EXAMPLE = "example"  # more than a hint: a worked example, scaffolding, a teacher, a chatbot
    ANSWER = "answer"  # the answer was shown
    SYSTEM = "system"  # a fast-forwarded step: never evidence


ANSWER_LEVELS: tuple[Assistance, ...] = tuple(Assistance)[:-1]
HELP_LEVELS = (Assistance.HINT, Assistance.EXAMPLE, Assistance.ANSWER)
ASSISTED = frozenset({Assistance.RETRY, *HELP_LEVELS})
_RANKS = {level: rank for rank, level in enumerate(Assistance)}


def is_unaided_right(correct: bool, assistance: Assistance) -> bool:
    """What exams mark, the predictor learns from, and the strict rule credits."""
    return correct and assistance not in ASSISTED


def most_help(*levels: Assistance) -> Assistance:
    return max(levels, key=_RANKS.__getitem__)


def after_failed_try(so_far: Assistance, this_try: Assistance) -> Assistance:
    """The level of an opportunity that is tried again: the highest used, and at least `retry`."""
    return most_help(so_far, this_try, Assistance.RETRY)
