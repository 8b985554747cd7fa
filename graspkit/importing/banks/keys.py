"""Writes each kind of answer key as a course file has it. All the formats share these."""

import re
import unicodedata
from collections.abc import Sequence
from decimal import Decimal
from typing import Any, NamedTuple, TypeAlias

from graspkit.importing.conversion import filled

# Keys of a problem in a course file, such as `type`, `options` and `correct`.
Keys: TypeAlias = dict[str, Any]

# Stands for an input while a question's text is converted. It is a private-use character, so
# unlike `___` it means nothing in Markdown, and authors do not type it.
GAP = "\ue000"
_NUMBER = re.compile(r"[-+]?(\d+[.,]?\d*|[.,]\d+)([eE][-+]?\d{1,2})?")


class CannotHold(Exception):
    """A course cannot hold this question. The message says why, in a few words."""


class Range(NamedTuple):
    """The numbers that are right: `value`, and all within `tolerance` of it."""

    value: Decimal
    tolerance: Decimal

    def covers(self, other: "Range") -> bool:
        return abs(self.value - other.value) + other.tolerance <= self.tolerance


def number(text: str) -> Decimal:
    """A number with a decimal point or comma, and no marks between thousands."""
    text = unicodedata.normalize("NFKC", text)
    if len(text) > 100 or not _NUMBER.fullmatch(text.strip()):
        raise CannotHold(f"{text[:40]!r} is not a number")
    return Decimal(text.strip().replace(",", "."))


def choice(options: Sequence[str], right: Sequence[int], *, several: bool = False) -> Keys:
    """A choice among options. `right` holds the indices of the right ones.

    Editors leave empty options behind, and an option may be there twice. Those are dropped.
    """
    right_texts = {options[index] for index in right}
    kept = list(dict.fromkeys(filter(None, options)))
    if not right:
        raise CannotHold("no answer is marked as right")
    if "" in right_texts:
        raise CannotHold("a right option is empty")
    if len(kept) < 2:
        raise CannotHold("it has fewer than two options")
    if any(text in right_texts for index, text in enumerate(options) if index not in right):
        raise CannotHold("a right option and a wrong one have the same text")
    indices = [index for index, text in enumerate(kept) if text in right_texts]
    if several:
        return {"type": "multi_select", "options": kept, "correct": indices}
    if len(indices) > 1:
        raise CannotHold("one option is to be chosen, but several are right")
    return {"type": "multiple_choice", "options": kept, "correct": indices[0]}


def truth(value: bool) -> Keys:
    return {"type": "true_false", "correct": "true" if value else "false"}


def typed(answers: Sequence[str], *, case_sensitive: bool | None) -> Keys:
    """Typed text. The first answer is the one that is shown."""
    different = list(dict.fromkeys(filter(None, answers)))
    if not different:
        raise CannotHold("no answer is marked as right")
    keys = {"correct": different[0], "accept": different[1:], "caseSensitive": case_sensitive}
    return {"type": "fill_blank"} | filled(keys)


def numeric(ranges: Sequence[Range]) -> Keys:
    """A typed number. A problem has one tolerance, which all its right answers must share."""
    if not ranges:
        raise CannotHold("no answer is marked as right")
    needed: list[Range] = []
    for each in sorted(ranges, key=lambda each: -each.tolerance):
        if not any(wider.covers(each) for wider in needed):
            needed.append(each)
    if len({each.tolerance for each in needed}) > 1:
        raise CannotHold("its right answers have different tolerances")
    first, *others = (f"{each.value:f}" for each in needed)
    keys = {"correct": first, "accept": others, "tolerance": float(needed[0].tolerance) or None}
    return {"type": "number"} | filled(keys)


def ordering(options: Sequence[str], order: Sequence[int]) -> Keys:
    return {"type": "ordering", "options": list(options), "correct": ",".join(map(str, order))}


def matching(question: str, pairs: Sequence[tuple[str, str]], offered: Sequence[str]) -> Keys:
    """Pairs to match, in HTML. `offered` holds every right side, also those that fit nothing.

    The type `matching` has no spare right sides, so such a question becomes a list of blanks.
    """
    offered = list(dict.fromkeys(offered))
    lefts = {left for left, _ in pairs}
    if len(lefts) == len(pairs) > 1 and set(offered) == {right for _, right in pairs}:
        options = ["|".join(side.replace("|", "&#124;") for side in pair) for pair in pairs]
        key = ",".join(map(str, range(len(pairs))))
        return {"question": question, "type": "matching", "options": options, "correct": key}
    items = "".join(f"<li>{left} {GAP}</li>" for left, _ in pairs)
    inputs = [choice(offered, [offered.index(right)]) for _, right in pairs]
    return with_gaps(f"{question}<ul>{items}</ul>", inputs)


def with_gaps(question: str, inputs: Sequence[Keys]) -> Keys:
    """An HTML question with a `GAP` for each of its inputs."""
    if not inputs or question.count(GAP) != len(inputs):
        raise CannotHold("its text does not have one gap for each answer")
    # A line that the author drew with underscores must not be taken for an input.
    text = re.sub(r"_{3,}|_+(?=\ue000)|(?<=\ue000)_+", _as_entities, question)
    text = text.replace(GAP + GAP, f"{GAP} {GAP}").replace(GAP + GAP, f"{GAP} {GAP}")
    text = text.replace(GAP, "___")
    if len(inputs) == 1:
        return {"question": text} | inputs[0]
    if any(each["type"] == "multi_select" for each in inputs):
        raise CannotHold("one of its gaps takes several choices")
    return {"question": text, "type": "blanks", "blanks": list(inputs)}


def _as_entities(underscores: re.Match[str]) -> str:
    return "&#95;" * len(underscores[0])
