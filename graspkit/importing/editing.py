"""Changes concepts' prerequisites in the text of a course's files, and leaves all else as it is."""

import json
import re
from collections.abc import Mapping, Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import Any

import yaml

from graspkit.core import is_literal, quoted, read_bytes, read_text
from graspkit.errors import InputError
from graspkit.files import replacing
from graspkit.importing.outputs import course_files, is_as_imported, stamped

_Loader = getattr(yaml, "CBaseLoader", yaml.BaseLoader)
_NEEDS_NO_QUOTES = re.compile(r"[^\W\d][\w.-]*").fullmatch
_LINE_END = re.compile(r"\r?\n|\Z")

# The start and end of a stretch of text, and what takes its place.
_Edit = tuple[int, int, str]


def set_prerequisites(
    course: Path, changes: Mapping[str, Sequence[str]], *, keep_stamp: bool
) -> None:
    """Change all the files or none. With `keep_stamp`, an imported file counts as unedited."""
    try:
        with ExitStack() as drafts:
            for path in course_files(course):
                content, encoding = read_bytes(path)
                before = content.decode(encoding)
                after = _edited(before, changes, path)
                if after == before:
                    continue
                if keep_stamp and is_as_imported(before):
                    after = stamped(after.partition("\n")[2])
                drafts.enter_context(replacing(path)).write_bytes(after.encode(encoding))
    except OSError as error:
        raise InputError(f"Cannot change {course}: {error}.") from error


def _edited(text: str, changes: Mapping[str, Sequence[str]], path: Path) -> str:
    expected = read_text(text, str(path)).data
    concepts = _entries(yaml.compose(text, _Loader)).get("concepts")
    edits = []
    for index, concept in enumerate(expected.get("concepts", ())):
        if (needs := changes.get(concept["id"])) is not None:
            concept["prerequisites"] = list(needs)
            if concepts and "id" in _entries(node := concepts[1].value[index]):
                edits.append(_edit(text, node, needs))
    pieces, position = [], 0
    for start, end, replacement in sorted(edits):
        pieces += [text[position:start], replacement]
        position = end
    edited = "".join(pieces) + text[position:]
    # An anchor, an alias or `<<` can make one stretch of text count in several places.
    if read_text(edited, str(path)).data != expected:
        raise InputError(
            f"{path} cannot be changed safely, as concepts such as {quoted(next(iter(changes)))} "
            "may share text through YAML anchors. Write their prerequisites out, and merge again."
        )
    return edited


def _entries(mapping: Any) -> dict[str, tuple[Any, Any]]:
    """The key's node and the value's node, for each key of a mapping's node."""
    return {key.value: (key, value) for key, value in mapping.value}


def _edit(text: str, concept: Any, needs: Sequence[str]) -> _Edit:
    entries = _entries(concept)
    written = f"[{', '.join(map(_scalar, needs))}]"
    if "prerequisites" not in entries:
        key, value = entries["id"]
        end = value.end_mark.index
        if concept.flow_style:
            return end, end, f", prerequisites: {written}"
        end += len(_LINE_END.split(text[end : end + 10_000], 1)[0])  # past any comment
        newline = "\r\n" if "\r\n" in text[: end + 2] else "\n"
        return end, end, f"{newline}{' ' * key.start_mark.column}prerequisites: {written}"
    key, value = entries["prerequisites"]
    if not isinstance(value, yaml.SequenceNode):
        return value.start_mark.index, value.end_mark.index, written
    start, end = key.end_mark.index, (value if value.flow_style else value.value[-1]).end_mark.index
    # The list becomes one line, so the comments between its items go after it.
    gap_starts = [start, *(item.end_mark.index for item in value.value)]
    gap_ends = [*(item.start_mark.index for item in value.value), end]
    gaps = "\n".join(text[a:b] for a, b in zip(gap_starts, gap_ends, strict=True))
    comments = "".join(f"  {comment}" for comment in re.findall(r"#[^\r\n]*", gaps))
    return start, end, f": {written}{comments}"


def _scalar(id: str) -> str:
    is_plain = _NEEDS_NO_QUOTES(id) and not is_literal(id)
    return id if is_plain else json.dumps(id, ensure_ascii=False)
