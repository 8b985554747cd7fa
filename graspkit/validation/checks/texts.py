"""Lists the texts that learners are shown, each with its place in the file."""

from collections.abc import Iterator
from typing import Any, NamedTuple

from graspkit.course.document import Place

_TEXT_KEYS = {
    *("question", "options", "correct", "accept", "hints", "text", "explanation"),
    *("instruction", "workedExample", "instructions", "name", "description"),
    *("title", "body", "caption", "alt"),
}


class WrittenText(NamedTuple):
    """`key` is the text's own key, or that of its list. `offset` is where it starts in the file."""

    key: str
    value: str
    place: Place
    offset: int


def texts_below(place: Place) -> Iterator[WrittenText]:
    """Every text at or below a place. What an alias repeats is listed once."""
    offsets = place.document.offsets
    seen: set[int] = set()

    def walk(container: Any, here: Place, outer_key: str) -> Iterator[WrittenText]:
        seen.add(id(container))
        is_mapping = isinstance(container, dict)
        for slot, value in container.items() if is_mapping else enumerate(container):
            key = str(slot) if is_mapping else outer_key
            if isinstance(value, str) and key in _TEXT_KEYS:
                offset = offsets[id(container)][slot]
                start = offset[1] if is_mapping else offset  # a mapping has its key's offset too
                yield WrittenText(key, value, here.at(slot), start)
            elif isinstance(value, dict | list) and id(value) not in seen and key[:2] != "x-":
                yield from walk(value, here.at(slot), key)

    if isinstance(place.value, dict):
        yield from walk(place.value, place, "")
