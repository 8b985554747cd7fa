"""Python objects as the data that a file would hold."""

import re
from collections.abc import Iterator, Mapping
from enum import Enum
from typing import Any

from graspkit.course.document import Document, Place
from graspkit.course.findings import quoted
from graspkit.course.specs import PluginSpec, Spec
from graspkit.course.yaml_reader import MAX_DEPTH
from graspkit.errors import InputError

_SURROGATE = re.compile(r"[\ud800-\udfff]")


def document_from(top: object) -> Document:
    """A document with no text, so that its findings give key paths."""
    if not isinstance(top, Spec | Mapping):
        raise InputError(
            f"A course is built from a CourseFile, an AcademyFile or a dict, "
            f"not from {type(top).__name__}. For a file, use load_course."
        )
    document = Document("<course>")
    document.data = file_data(top)
    for key in ("course", "academy"):
        if isinstance(name := Place(document, (key, "id")).value, str):
            document.file = f"<{key} {name}>"
    return document


def file_data(value: Any, depth: int = 0) -> Any:
    """A copy in dicts and lists, with a file's keys and only what was given."""
    if isinstance(value, Spec):
        value = _given(value)
    if isinstance(value, str) and _SURROGATE.search(value):
        raise InputError(f"The text {quoted(value)} holds a lone surrogate. Decode it again.")
    if not isinstance(value, Mapping | list | tuple | Iterator):
        return value.value if isinstance(value, Enum) else value
    if depth >= MAX_DEPTH:
        raise InputError(f"Values are nested more than {MAX_DEPTH} deep. Flatten them.")
    if isinstance(value, Mapping):
        return {key: file_data(item, depth + 1) for key, item in value.items()}
    return [file_data(item, depth + 1) for item in value]


def _given(spec: Spec) -> dict[str, Any] | str:
    data = {
        field.alias or name: value
        for name, field in type(spec).model_fields.items()
        if name in spec.model_fields_set and (value := spec.__dict__[name]) is not None
    } | spec.__pydantic_extra__
    if isinstance(spec, PluginSpec) and len(data) == 1:
        return spec.name
    return {"id": data["id"], **data} if "id" in data else data
