"""JSON Schema 2020-12 for courses, academies and events, generated from the models."""

import json
import os
from pathlib import Path
from typing import Any

from graspkit.course.specs import FORMAT_VERSION, AcademyFile, CourseFile, FileSpec, IncludedFile
from graspkit.errors import InputError
from graspkit.files import replacing

_DIALECT = {"$schema": "https://json-schema.org/draft/2020-12/schema"}
_FILES: dict[str, type[FileSpec]] = {
    "course": CourseFile,
    "included": IncludedFile,
    "academy": AcademyFile,
}


def json_schema(kind: str) -> dict[str, Any]:
    """Generate a JSON Schema.

    Args:
        kind: `course`, `included` (a file that a course includes), `academy` or `event`.

    Returns:
        The schema, in the 2020-12 dialect.

    Raises:
        InputError: There is no such kind.
    """
    if kind == "event":
        from graspkit.events.codec import event_schema

        return _DIALECT | event_schema()
    if kind not in _FILES:
        kinds = ", ".join([*_FILES, "event"])
        raise InputError(f"There is no schema for {kind!r}. Use one of {kinds}.")
    schema = _FILES[kind].model_json_schema()
    for model in (schema, *schema["$defs"].values()):
        if "properties" in model:
            _as_the_loader_reads(model)
    schema["properties"]["formatVersion"]["const"] = FORMAT_VERSION
    return _DIALECT | schema | {"title": f"graspkit {kind}"}


def write_schemas(folder: str | os.PathLike[str]) -> None:
    """Write each kind of schema, as `course.schema.json` and so on.

    Args:
        folder: Where to write them.

    Raises:
        InputError: The folder does not exist.
    """
    for kind in (*_FILES, "event"):
        with replacing(Path(folder, f"{kind}.schema.json")) as draft:
            text = json.dumps(json_schema(kind), indent=2, sort_keys=True)
            draft.write_text(text + "\n", "utf-8", newline="\n")


def _as_the_loader_reads(model: dict[str, Any]) -> None:
    """Allow no unknown keys but `x-` ones. An optional key may be left out, but not null."""
    model.pop("propertyNames", None)
    model.update(patternProperties={"^x-": {}}, additionalProperties=False)
    for field in model["properties"].values():
        field.pop("title", None)
        if field.get("default", ...) is None:
            del field["default"]
            choices = [choice for choice in field.pop("anyOf") if choice != {"type": "null"}]
            field.update(choices[0] if len(choices) == 1 else {"anyOf": choices})
