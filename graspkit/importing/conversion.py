"""What the readers share: the course so far, notes on what was lost, ids, and JSON files."""

import json
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any, TypeVar

import attrs
from pydantic import BaseModel, ConfigDict, TypeAdapter, ValidationError
from pydantic.alias_generators import to_camel

from graspkit.core import cycles, quoted
from graspkit.errors import DataError
from graspkit.values import Value

MAX_JSON_BYTES = 64 * 2**20
# The key that holds the source's own id for a thing, by which a later import knows it again.
IDENTIFIER = "x-identifier"
_LINKS_SHOWN = 50

T = TypeVar("T")


@attrs.frozen
class ImportNote(Value):
    """One kind of thing that was left out or changed, and every one of that kind."""

    what: str
    names: tuple[str, ...]


@attrs.define
class Conversion:
    """A source in the terms of a course file."""

    file: dict[str, Any] = attrs.Factory(dict)
    # Each figure's file or content, by its address from the course's folder.
    figures: dict[str, Path | bytes] = attrs.Factory(dict)
    _noted: dict[str, dict[str, None]] = attrs.Factory(dict)

    def note(self, what: str, name: str) -> None:
        """Record that something was left out or changed."""
        self._noted.setdefault(what, {})[name] = None

    def notes(self) -> tuple[ImportNote, ...]:
        return tuple(ImportNote(what, tuple(names)) for what, names in self._noted.items())

    def losses(self) -> str:
        """Lines to end an error with, which say what was left out."""
        lines = []
        for note in self.notes():
            lines += [f"\n{note.what}: {len(note.names):,}"]
            lines += [f"\n  {name}" for name in note.names[:_LINKS_SHOWN]]
        return "".join(lines)


class SourceRecord(BaseModel):
    """An object in a source's JSON, whose keys are camelCase."""

    model_config = ConfigDict(alias_generator=to_camel, coerce_numbers_to_str=True)


def read_json(path: Path, shape: TypeAdapter[T]) -> T:
    """A JSON file as the given type. A `DataError` names the first value that does not fit."""
    try:
        if path.stat().st_size > MAX_JSON_BYTES:
            raise DataError(f"{path} is larger than {MAX_JSON_BYTES // 2**20} MiB.")
        content = path.read_bytes()
        return shape.validate_json(content.decode(json.detect_encoding(content)))
    except ValidationError as error:
        fault = error.errors()[0]
        place = "".join(f", at {key}" for key in [".".join(map(str, fault["loc"]))] if key)
        raise DataError(f"{path}{place}: {fault['msg']}.") from None
    except UnicodeDecodeError:
        raise DataError(f"{path} is not UTF-8 text. Save it as UTF-8.") from None
    except OSError as error:
        raise DataError(f"Cannot read {path}: {error.strerror}.") from error


def filled(keys: Mapping[str, Any]) -> dict[str, Any]:
    """The keys that have a value, so that the course file holds no empty ones."""
    return {key: value for key, value in keys.items() if value not in (None, "", [], {})}


def slug(name: str) -> str:
    """A name as an id that is easy to type: `Lesson 2.3` gives `lesson-2.3`."""
    return re.sub(r"[\s!-,/:-@\[-`{-~-]+", "-", name.lower()).strip("-.") or "untitled"


class FreeIds:
    """Hands out ids. One that is taken gets a number."""

    def __init__(self, taken: Mapping[str, object] | None = None) -> None:
        self._last_number = dict.fromkeys(taken or (), 1)

    def take(self, wanted: str) -> str:
        name = wanted
        while name in self._last_number:
            self._last_number[wanted] += 1
            name = f"{wanted}-{self._last_number[wanted]}"
        self._last_number[name] = 1
        return name


def refuse_cycles(source: Path, needs: Mapping[str, Mapping[str, str]]) -> None:
    """`needs` gives each concept's prerequisites, each with where the source says so."""
    lines = [
        f"{where}: {quoted(name)} needs {quoted(need)}"
        for cycle, _ in cycles(needs)
        for name, need in zip(cycle, [*cycle[1:], cycle[0]], strict=True)
        for where in [needs[name][need]]
    ]
    if len(lines) > _LINKS_SHOWN:
        lines[_LINKS_SHOWN:] = [f"and {len(lines) - _LINKS_SHOWN:,} more"]
    if lines:
        heading = f"The prerequisites in {source} form a cycle. Remove a link from each:"
        raise DataError("\n  ".join([heading, *lines]))
