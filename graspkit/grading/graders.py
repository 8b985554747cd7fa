"""Which grader marks a typed step, and the contract that graders keep."""

import re
from functools import lru_cache
from typing import Protocol

from graspkit.course.model import ProblemType, Step
from graspkit.course.policy import PluginChoice
from graspkit.errors import GraspkitError, PluginError, UnreadableError
from graspkit.grading.characters import separators
from graspkit.grading.typed import built_in_grader


class Grader(Protocol):
    """Marks typed answers. Register one in the entry-point group `graspkit.graders`."""

    def accepts(self, answer: str, key: str, locale: str | None) -> bool:
        """Say whether an answer is right. The same arguments must always give the same mark.

        Args:
            answer: What the learner typed. It may be any text at all.
            key: The step's `correct`, or one of its `accept`.
            locale: How the learner writes numbers, as a language tag, if that is known.

        Returns:
            Whether the answer matches this key.

        Raises:
            UnreadableError: The text is neither right nor wrong, so the learner is asked again.
        """
        ...


def grader_for(step: Step, stem: str | None = None) -> Grader:
    """`stem` is the question of the whole problem, which a built-in grader takes into account."""
    return _installed(step.grader) if step.grader else built_in_grader(step, stem)


@lru_cache(maxsize=256)
def _installed(choice: PluginChoice) -> Grader:
    from graspkit.plugins import Group, build

    grader: Grader = build(Group.GRADERS, choice.name, choice.options)
    return grader


def marks_right(grader: Grader, answer: str, key: str, locale: str | None) -> bool:
    """The grader's mark, with any breach of its contract turned into an error that names it."""
    try:
        mark = grader.accepts(answer, key, locale)
    except GraspkitError:
        raise
    except Exception as error:
        raise PluginError(f"The grader {type(grader).__name__} failed: {error!r:.200}.") from error
    if not isinstance(mark, bool):
        raise PluginError(
            f"The grader {type(grader).__name__} returned {mark!r:.80}. Return True or False."
        )
    return mark


def key_fault(grader: Grader, key: str, locale: str | None = None, typed: str = "") -> str | None:
    """The reason why the grader would not accept a key, or its spelling `typed`.

    None if it accepts it.
    """
    try:
        return None if marks_right(grader, typed or key, key, locale) else "It is marked wrong."
    except UnreadableError as error:
        return str(error)


def typed_keys(step: Step, course_locale: str | None) -> list[str]:
    """`correct`, then each of `accept`. A number written as 2,5 for its locale gets a point."""
    keys = [key.strip() for key in (step.correct or "", *step.accept)]
    if course_locale and step.type is ProblemType.NUMBER and not step.grader:
        return [separators(course_locale).to_point(key) if "," in key else key for key in keys]
    return keys


def localised_key(step: Step, key: str, locale: str | None) -> str:
    """A key as a learner in this locale would write it."""
    if not locale or step.type is ProblemType.FILL_BLANK or step.grader:
        return key
    as_read = separators(None).to_point(key)
    if step.type is ProblemType.NUMBER and separators(locale).to_point(key) != as_read:
        key = as_read  # the comma of 12,500 would be taken for a decimal mark
    if separators(locale).decimal != "," or not re.search(r"\.\d", key):
        return key
    listed = key.replace(",", ";" if step.type is ProblemType.EXPRESSION else "")
    return re.sub(r"\.(?=\d)", ",", listed)
