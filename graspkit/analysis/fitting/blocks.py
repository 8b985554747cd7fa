"""Writes fitted BKT parameters as a course's `bkt:` blocks."""

import os
import re
from decimal import Decimal
from typing import Any

import attrs
import yaml

from graspkit.analysis.fitting.bounds import COURSE_KEYS
from graspkit.core import (
    BktParameters,
    CourseError,
    Model,
    as_model,
    match_names,
    open_document,
    read_text,
)
from graspkit.errors import DataError

_Loader = getattr(yaml, "CBaseLoader", yaml.BaseLoader)
_ALIAS = re.compile(r"\s*:\s*\*[^\s,\]}]+")
_LINE_END = re.compile(r"[\r\n]")


def bkt_blocks(
    model: Model | str | os.PathLike[str], course: str | os.PathLike[str] | None = None
) -> str:
    """YAML text: a list of concepts with their fitted `bkt:` blocks.

    Args:
        model: A fitted model, or its path.
        course: A course file, which is not changed. The result is then its text with each fitted
            concept's block written in, and the rest as its author wrote it.

    Raises:
        DataError: The model file cannot be read.
        CourseError: The course has faults.
    """
    model = as_model(model)
    if course is not None:
        return _written_in(model, course)
    lines = ["concepts:"]
    for name, fit in model.concepts.items():
        quoted = yaml.safe_dump(name, default_style='"', allow_unicode=True, width=2**31).strip()
        lines += [f"  - id: {quoted}", f"    {_block(fit.parameters)}"]
    return "\n".join([*lines, ""])


def _values(parameters: BktParameters) -> dict[str, str]:
    # Write all five parameters, or the missing ones would be inherited from the policy. Avoid
    # exponents, because YAML 1.1 reads 1e-05 as text.
    numbers = (f"{Decimal(str(value)):f}" for value in attrs.astuple(parameters))
    return dict(zip(COURSE_KEYS, numbers, strict=True))


def _block(parameters: BktParameters) -> str:
    return f"bkt: {{{', '.join(f'{key}: {value}' for key, value in _values(parameters).items())}}}"


def _written_in(model: Model, course: str | os.PathLike[str]) -> str:
    document = open_document(course)
    if document.findings:
        raise CourseError(document.findings)
    text, data = document.text, document.data
    try:
        fits = _fitted(model, data["course"]["id"], data["concepts"])
        nodes = _entries(yaml.compose(text, _Loader))["concepts"][1].value
    except (KeyError, TypeError):
        raise DataError(
            f"{document.file} is not a course with concepts. Check it with `graspkit validate`. "
            "For an academy, give each of its course files in turn."
        ) from None
    if not any(fits):
        raise DataError(
            f"The model has none of the concepts of {document.file}: it has "
            f"{list(model.concepts)[:3]}. Fit it on a log that uses the course's concept ids."
        )

    parts, done = [], 0
    newline = "\r\n" if "\r\n" in text else "\n"
    for concept, node, parameters in zip(data["concepts"], nodes, fits, strict=True):
        if parameters:
            start, end, lead = _place(text, node, newline)
            parts += [text[done:start], lead, _block(parameters)]
            concept["bkt"], done = _values(parameters), end
    written = "".join(parts) + text[done:]
    if read_text(written, document.file).data != data:
        raise DataError(
            f"Cannot write into {document.file} without changing more than its bkt blocks, as its "
            "concepts share parts through YAML anchors. Spell those out, or paste the blocks in."
        )
    return written


def _fitted(model: Model, course_id: str, concepts: Any) -> list[BktParameters | None]:
    local_ids = [[concept["id"], *(concept.get("renamedFrom") or ())] for concept in concepts]
    ids = [[name for one in own for name in (f"{course_id}:{one}", one)] for own in local_ids]
    titles = [str(concept.get("name", "")) for concept in concepts]
    matched = match_names(model.concepts, ids, titles)
    return [None if name is None else model.parameters(name) for name in matched]


def _entries(mapping: Any) -> dict[str, tuple[Any, Any]]:
    return {key.value: (key, value) for key, value in mapping.value}


def _place(text: str, concept: Any, newline: str) -> tuple[int, int, str]:
    """Find where a concept's block is, or where a new one goes.

    Also return the text to put before it.
    """
    entries = _entries(concept)
    if "bkt" in entries:
        return entries["bkt"][0].start_mark.index, _end(text, *entries["bkt"]), ""
    key, value = entries.get("id", concept.value[0])
    end = _end(text, key, value)
    if concept.flow_style:
        return end, end, ", "
    end = found.start() if (found := _LINE_END.search(text, end)) else len(text)
    return end, end, newline + " " * key.start_mark.column


def _end(text: str, key: Any, value: Any) -> int:
    """Where an entry's own text ends. The parser's mark would take in the comments after it."""
    if alias := _ALIAS.match(text, key.end_mark.index):
        return alias.end()
    if isinstance(value, yaml.MappingNode) and not value.flow_style:
        return _end(text, *value.value[-1])
    return int(value.end_mark.index)
