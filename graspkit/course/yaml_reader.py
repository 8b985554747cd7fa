"""Reads YAML text into a `Document`, within limits on size, nesting and aliases.

It reads the parser's events, because PyYAML's own loaders recurse, keep the last of two equal
keys, and turn `no` into False.
"""

import json
import re
from functools import lru_cache
from itertools import islice
from pathlib import Path
from typing import Any

import yaml
from yaml.events import (
    AliasEvent,
    DocumentStartEvent,
    MappingEndEvent,
    MappingStartEvent,
    ScalarEvent,
    SequenceEndEvent,
    SequenceStartEvent,
)

from graspkit.course.document import MAX_FAULTS, TOO_MANY_FAULTS, Document
from graspkit.course.findings import quoted
from graspkit.course.scalars import Unquoted, is_literal

MAX_BYTES = 32 * 2**20
MAX_DEPTH = 50
MAX_KEYS = 100_000
MAX_MARKS = 2_000_000
MAX_ALIASED_VALUES = 500_000

_Parser = getattr(yaml, "CBaseLoader", yaml.BaseLoader)
_CORE = "tag:yaml.org,2002:"
_LITERAL_TAGS = {_CORE + name for name in ("int", "float", "bool", "null")}
_TAGS = {"!", *_LITERAL_TAGS, *(_CORE + name for name in ("str", "map", "seq"))}
_MERGE = Unquoted("<<")
# Every key and value needs one of these characters. Counting them limits the work before parsing
# starts.
_MARK = re.compile(r"[\[{,:]|[-?](?!\S)")
# Git does not indent its markers, so a lesson that shows them in a text is not mistaken for one.
_CONFLICT_MARKER = re.compile(r"\n(?:<{7}|>{7})(?!\S)")
_TOO_LARGE = f"The file is larger than {MAX_BYTES // 2**20} MiB."
_SPLIT = "Split the course into an academy of smaller files."
_ODD_SPACES = "\xa0\u202f\u3000"  # no-break and wide
# An odd space where YAML needs a plain one: as indentation, or after a key or a dash.
_ODD_SPACE = re.compile(rf"^ *(?:- ?)?(?:\w+:)?([{_ODD_SPACES}])", re.MULTILINE)


class _Refused(Exception):
    """Reading cannot go on. The arguments are those of `Document.finding`."""


def read_bytes(path: Path) -> tuple[bytes, str]:
    """A file's content, up to just past the limit, and its encoding."""
    with path.open("rb") as file:
        content = file.read(MAX_BYTES + 1)
    # JSON and YAML define the same encodings, told apart in the same way.
    return content, json.detect_encoding(content)


def read_file(path: Path) -> Document:
    """Read a file. If it is not YAML, the document has a finding and no data."""
    content, encoding = read_bytes(path)
    if len(content) > MAX_BYTES:
        return _refuse(Document(str(path)), "limit", 0, _TOO_LARGE, _SPLIT)
    try:
        return read_text(content.decode(encoding), str(path))
    except UnicodeDecodeError as error:
        before = error.object[: error.start].decode(encoding, "replace")
        document = Document(str(path), content.decode(encoding, "replace"))
        message = f"The file is not valid {encoding.removesuffix('-sig').upper()} text."
        return _refuse(document, "syntax", len(before), message, "Save it as UTF-8.")


def read_text(text: str, file: str) -> Document:
    """Read text. If it is not YAML, the document has a finding and no data."""
    if excess := size_fault(text):
        return _refuse(Document(file), "limit", 0, excess, _SPLIT)
    document = Document(file, text.lstrip("\ufeff"))
    if marker := _CONFLICT_MARKER.search(f"\n{document.text}"):
        message = "A merge conflict is not resolved: the file holds git's conflict markers."
        fix = "Keep the lines that you want, and delete the <<<<<<<, ======= and >>>>>>> lines."
        return _refuse(document, "merge-conflict", marker.start(), message, fix)
    if odd := yaml.reader.Reader.NON_PRINTABLE.search(document.text):
        message = f"YAML does not allow the character U+{ord(odd[0]):04X}."
        return _refuse(document, "syntax", odd.start(), message, "Remove it.")
    try:
        _DocumentBuilder(document).run()
    except _Refused as refusal:
        _refuse(document, *refusal.args)
    except yaml.MarkedYAMLError as error:
        # libyaml looks ahead, and may meet its own limit on nesting before the builder meets ours.
        rule = "limit" if "nesting depth" in (error.problem or "") else "syntax"
        _refuse(document, rule, *_explain(error, document))
    except UnicodeDecodeError:  # libyaml passes on any bytes that a tag spells with %
        _refuse(document, "syntax", 0, "A tag (!...) is not valid text.", "Remove it.")
    return document


def size_fault(text: str) -> str | None:
    """Why a text is too much for one course file, if it is."""
    if len(text) > MAX_BYTES or len(text.encode(errors="replace")) > MAX_BYTES:
        return _TOO_LARGE
    # Counting is ten times as fast as searching, and clears most files.
    at_most = sum(map(text.count, "[{,:-?"))
    if at_most > MAX_MARKS and any(islice(_MARK.finditer(text), MAX_MARKS, None)):
        return f"The file holds over {MAX_MARKS:,} of the marks that open a value: [ {{ , : - ?"
    return None


def _refuse(document: Document, rule: str, offset: int, message: str, fix: str) -> Document:
    document.findings.append(document.finding(rule, offset, message, fix))
    return document


class _Open:
    """A list or mapping whose end has not been read yet."""

    __slots__ = (
        "anchor",
        "height",
        "is_two_items",
        "key",
        "key_offset",
        "merged",
        "offset",
        "offsets",
        "value",
        "values_before",
    )

    def __init__(self, value: Any, offset: int, anchor: str | None, values_before: int) -> None:
        self.value = value
        self.offsets: Any = type(value)()
        self.offset = offset
        self.anchor = anchor
        self.values_before = values_before
        self.height = 1
        self.is_two_items = False
        self.key: str | None = None
        self.key_offset = 0
        self.merged: list[Any] = []


class _DocumentBuilder:
    def __init__(self, document: Document) -> None:
        self.document = document
        # By name: the value, how many values it holds, and how deep it is.
        self.anchors: dict[str, tuple[Any, int, int]] = {}
        self.stack: list[_Open] = []
        self.values = 0
        self.aliased_values = 0
        self.aliased_characters = 0

    def run(self) -> None:
        parser = _Parser(self.document.text)
        root = top = _Open([], 0, None, 0)
        stack = self.stack
        # Keys and small numbers repeat throughout a file, and are then read and kept only once.
        unquoted = lru_cache(1024)(lambda text: Unquoted(text) if is_literal(text) else text)
        event: Any
        for event in iter(parser.get_event, None):
            kind = type(event)
            offset = event.start_mark.index
            if kind is ScalarEvent:
                value = event.value
                if event.tag or event.anchor:
                    value = self._decorated_scalar(event)
                elif not event.style:
                    value = unquoted(value)
                    if top.key is None and type(top.value) is dict:
                        if value == "<<":
                            value = _MERGE
                        elif value and value[0] in _ODD_SPACES:
                            message = "This line is indented with a space that YAML reads as text."
                            raise _Refused("syntax", offset, message, _replace_space(value[0]))
            elif kind is MappingStartEvent or kind is SequenceStartEvent:
                self._check_tag(event)
                stack.append(top)
                self._check_depth(len(stack), offset)
                empty: Any = {} if kind is MappingStartEvent else []
                top = _Open(empty, offset, event.anchor, self.values)
                continue
            elif kind is MappingEndEvent or kind is SequenceEndEvent:
                closed, top = top, stack.pop()
                self._close(closed)
                top.height = max(top.height, closed.height + 1)
                value, offset = closed.value, closed.offset
            elif kind is AliasEvent:
                value, height = self._alias(event)
                self._check_depth(len(stack) + height, offset)
                top.height = max(top.height, height + 1)
            else:
                if kind is DocumentStartEvent and root.value:
                    message = "The file holds a second YAML document."
                    raise _Refused("syntax", offset, message, "Keep one course in each file.")
                continue
            self._add(top, value, offset)
        if root.value:
            self.document.data, self.document.start = root.value[0], root.offsets[0]
        else:
            self.document.data = Unquoted()

    def _add(self, top: _Open, value: Any, offset: int) -> None:
        self.values += 1
        if type(top.value) is list:
            top.value.append(value)
            top.offsets.append(offset)
            return
        key, top.key = top.key, None
        if key is None:
            if not isinstance(value, str):
                message = "A key is a list or a mapping."
                raise _Refused(
                    "syntax", offset, message, "Put quotes around text that starts with [ or {."
                )
            top.key, top.key_offset = value if value is _MERGE else str(value), offset
        elif key is _MERGE:
            merged = value if isinstance(value, list) else [value]
            if not all(isinstance(item, dict) for item in merged):
                message = "'<<' merges only mappings."
                raise _Refused(
                    "syntax", offset, message, "Give it an alias of one, or a list of them."
                )
            top.merged += merged
        elif len(top.value) >= MAX_KEYS:
            message = f"A mapping has over {MAX_KEYS:,} keys."
            raise _Refused("limit", top.key_offset, message, "Make it a list, or split it.")
        elif key in top.value:
            self._repeat(top, key)
        else:
            top.value[key] = value
            top.offsets[key] = (top.key_offset, offset)

    def _repeat(self, top: _Open, key: str) -> None:
        document = self.document
        if len(document.findings) >= MAX_FAULTS:
            document.findings.clear()
            raise _Refused("limit", 0, *TOO_MANY_FAULTS)
        if not top.is_two_items:
            first = document.line_at(top.offsets[key][0])
            message = f"The key {quoted(key)} is repeated; it is first given on line {first}."
            fix = "Keep one, or start a new item with '- '."
            _refuse(document, "repeated-key", top.key_offset, message, fix)
        # A second `id` means that a dash is missing. Repeated keys after it are part of the same
        # fault.
        top.is_two_items |= key == "id"
        document.lost.add(key)
        document.mark_damaged(top.value, *(holder.value for holder in self.stack))

    def _close(self, closed: _Open) -> None:
        offsets = self.document.offsets
        for other in closed.merged:
            for key, value in other.items():
                if key not in closed.value:
                    closed.value[key] = value
                    closed.offsets[key] = offsets[id(other)][key]
        if closed.value:
            offsets[id(closed.value)] = closed.offsets
            self.document.containers.append(closed.value)
        if closed.anchor:
            size = self.values - closed.values_before + 1
            self.anchors[closed.anchor] = (closed.value, size, closed.height)

    def _decorated_scalar(self, event: Any) -> str:
        self._check_tag(event)
        value: str = event.value
        if (event.tag in _LITERAL_TAGS or not (event.tag or event.style)) and is_literal(value):
            value = Unquoted(value)
        if event.anchor:
            self.anchors[event.anchor] = (value, 1, 0)
        return value

    def _alias(self, event: Any) -> tuple[Any, int]:
        offset = event.start_mark.index
        if event.anchor not in self.anchors:
            message = f"The alias {quoted('*' + event.anchor)} names no finished anchor above it."
            raise _Refused("syntax", offset, message, "Define it first, or put the text in quotes.")
        value, size, height = self.anchors[event.anchor]
        self.values += size - 1
        self.aliased_values += size
        self.aliased_characters += _characters(value)
        if self.aliased_values > MAX_ALIASED_VALUES or self.aliased_characters > MAX_BYTES:
            message = (
                f"Aliases expand to over {MAX_ALIASED_VALUES:,} values "
                f"or {MAX_BYTES // 2**20} MiB of text."
            )
            raise _Refused("limit", offset, message, "Use fewer aliases.")
        return value, height

    @staticmethod
    def _check_tag(event: Any) -> None:
        if event.tag and event.tag not in _TAGS:
            message = f"The tag {quoted(event.tag)} is not supported."
            fix = "Remove it, or put quotes around text that starts with '!'."
            raise _Refused("syntax", event.start_mark.index, message, fix)

    @staticmethod
    def _check_depth(depth: int, offset: int) -> None:
        if depth > MAX_DEPTH:
            message = f"Values are nested more than {MAX_DEPTH} deep."
            raise _Refused("limit", offset, message, "Flatten them.")


def _characters(value: Any) -> int:
    if isinstance(value, str):
        return len(value)
    return sum(map(_characters, [*value, *value.values()] if isinstance(value, dict) else value))


def _explain(error: yaml.MarkedYAMLError, document: Document) -> tuple[int, str, str]:
    """Explain a YAML error. Return the offset of its likely cause, a message and a fix."""
    problem, context = error.problem or "", error.context or ""
    offset = error.problem_mark.index if error.problem_mark else 0
    began = error.context_mark.index if error.context_mark else offset
    fix = "Check the indentation, and put quotes around text that holds punctuation."
    if "\t" in document.text[max(0, offset - 1) : offset + 1]:
        fix = "Indent with spaces, not tabs."
    elif document.text.startswith("```", offset):
        fix = "Remove the Markdown fence."
    elif odd := _ODD_SPACE.search(document.text, max(0, offset - 200), offset + 1):
        offset, fix = odd.start(1), _replace_space(odd[1])
    elif "mapping values" in problem:
        fix = "Put quotes around text that holds ': ', or fix the indentation."
    elif "escape" in problem or "hexdecimal" in problem:
        fix = "Use single quotes around text that holds a backslash."
    elif "quoted scalar" in context:
        offset, fix = began, "Close the quote that opens here."
    elif "simple key" in context:
        offset, fix = began, "Follow the key with ': ', or indent the line."
    elif "flow" in context:
        fix = f"Check the brackets and commas from line {document.line_at(began)} on."
    return offset, f"This is not valid YAML: {f'{problem} {context}'.strip()}.", fix


def _replace_space(space: str) -> str:
    return f"Replace the space U+{ord(space):04X} with a plain one."
