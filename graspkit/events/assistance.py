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
_rank = {level: rank for rank, level in enumerate(Assistance)}.__getitem__


def is_unaided_right(correct: bool, assistance: Assistance) -> bool:
    """Whether the answer was right without help.

    Exams, the predictor and the strict rule count only such answers as right.
    """
    return correct and assistance not in ASSISTED


def most_help(*levels: Assistance) -> Assistance:
    return max(levels, key=_rank)


def after_failed_try(so_far: Assistance, this_try: Assistance) -> Assistance:
    """The assistance of an opportunity with several tries: the most help used, and at least
    `retry`.
    """
    return most_help(so_far, this_try, Assistance.RETRY)
