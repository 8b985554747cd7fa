"""Reads a step's `correct` as the answer key of its type. The validator and the grader share it."""

import re

import attrs

from graspkit.course.findings import quoted
from graspkit.course.model import TYPED as TYPED
from graspkit.course.model import ProblemType, Step

_INDEX = re.compile(r"0*([0-9]{1,9})(\.0+)?")
TRUTHS = {"true": True, "yes": True, "false": False, "no": False}


@attrs.frozen
class ChoiceKey:
    """multiple_choice and scenario: the index of the right option."""

    index: int


@attrs.frozen
class TruthKey:
    value: bool


@attrs.frozen
class TextKey:
    """fill_blank, number and expression: what a grader compares the typed answer with."""

    text: str


@attrs.frozen
class OrderKey:
    """The indices of the options, in their right order."""

    indices: tuple[int, ...]


@attrs.frozen
class PairsKey:
    """Each left side with its right side. Right sides may repeat."""

    pairs: tuple[tuple[str, str], ...]


AnswerKey = ChoiceKey | TruthKey | TextKey | OrderKey | PairsKey


def answer_key(step: Step) -> AnswerKey | None:
    """The step's key, or None if it has no type or no key, and so is the vendor's to grade.

    Raises ValueError if the key does not fit: the reason, then the mend as a last sentence that
    holds none of the author's text. It names no place: the caller adds that.
    """
    if step.type is None or step.correct is None:
        return None
    written = step.correct.strip()
    if step.type in TYPED:
        if not written:
            raise ValueError("`correct` is blank. Give the answer to type.")
        return TextKey(written)
    if step.type is ProblemType.TRUE_FALSE:
        return TruthKey(_truth(written, step.options))
    if len(step.options) < 2:
        raise ValueError(f"The type {step.type} needs at least two `options`. Add them.")
    if step.type is ProblemType.ORDERING:
        return OrderKey(_permutation(written, step.options))
    if step.type is ProblemType.MATCHING:
        return PairsKey(_pairs(written, step.options))
    return ChoiceKey(_choice(written, step.options))


def _index(written: str, count: int) -> int | None:
    found = _INDEX.fullmatch(written.strip())
    return int(found[1]) if found and int(found[1]) < count else None


def _choice(written: str, options: tuple[str, ...]) -> int:
    index = _index(written, len(options))
    if index is None:
        mend = "Count the options from 0."
        if written in options:
            mend = f"That option has index {options.index(written)}."
        raise ValueError(
            f"`correct` is {quoted(written)}, but must be the index of an option, "
            f"from 0 to {len(options) - 1}. {mend}"
        )
    return index


def _truth(written: str, options: tuple[str, ...]) -> bool:
    if written.casefold() in TRUTHS:
        return TRUTHS[written.casefold()]
    # A number is an index where there are options; otherwise 0 is false and 1 is true.
    choices = options or ("false", "true")
    index = _index(written, len(choices))
    if index is None:
        raise ValueError(
            f"`correct` is {quoted(written)}, which is no truth value. Write true or false."
        )
    chosen = choices[index].strip()
    if chosen.casefold() not in TRUTHS:
        raise ValueError(
            f"`correct` picks the option {quoted(chosen)}, which is neither true nor false. "
            "Write true or false, or use the type multiple_choice."
        )
    return TRUTHS[chosen.casefold()]


def _permutation(written: str, options: tuple[str, ...]) -> tuple[int, ...]:
    listed = [_index(part, len(options)) for part in written.split(",")]
    indices = tuple(index for index in listed if index is not None)
    if not len(listed) == len(set(indices)) == len(options):
        raise ValueError(
            f"`correct` is {quoted(written)}, but must list each index from 0 to "
            f"{len(options) - 1} once. Put commas between them, and quotes around the whole."
        )
    return indices


def _pairs(written: str, options: tuple[str, ...]) -> tuple[tuple[str, str], ...]:
    """The nth left side goes with the right side of the nth option that the key lists."""
    rights: dict[str, str] = {}
    for option in options:
        left, _, right = (side.strip() for side in option.partition("|"))
        if not left or not right:
            raise ValueError(f"The option {quoted(option)} is no pair. Write it as left|right.")
        if left in rights:
            raise ValueError(f"Two options have the left side {quoted(left)}. Reword one.")
        rights[left] = right
    sides = tuple(rights.values())
    return tuple(zip(rights, (sides[i] for i in _permutation(written, options)), strict=True))
