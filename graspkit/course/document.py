"""One file's data, the position of every value in it, and the faults found so far."""

import re
import unicodedata
from bisect import bisect_right
from collections.abc import Collection, Iterator
from difflib import get_close_matches
from functools import cached_property
from typing import Any, NamedTuple

from graspkit.course.findings import Finding, KeyPath, Severity, quoted

# With YAML aliases, a few kilobytes can hold more faults than we have memory to describe.
MAX_FAULTS = 100_000
TOO_MANY_FAULTS = (
    f"Over {MAX_FAULTS:,} keys or values are faulty.",
    "Check a small part of the file first.",
)

_EXCERPT_REACH = 60
# Each suggestion compares a name with every known name. After this many comparisons, faults get no
# suggestion.
_COMPARISONS = 50_000


class Document:
    """Data as dicts, lists and strings. Faulty values are cut out so that checking can go on."""

    def __init__(self, file: str, text: str = "") -> None:
        self.file = file
        self.text = text
        self.data: Any = None
        self.start = 0
        # For each list or dict, by its id(): the offset in the text of each item, or of each key
        # and value.
        self.offsets: dict[int, Any] = {}
        self.containers: list[Any] = []  # kept alive, so that no id() is used twice
        self.findings: list[Finding] = []
        # The keys under which something was cut out.
        self.lost: set[str] = set()
        self._damaged: set[int] = set()
        self._comparisons = 0

    def walk(self, path: KeyPath) -> Iterator[tuple[Any, Any]]:
        """Each (container, key) along a path, as far as the data goes."""
        value = self.data
        for key in path:
            if isinstance(value, dict):
                if key not in value:
                    return
            elif not (isinstance(value, list) and isinstance(key, int) and key < len(value)):
                return
            yield value, key
            value = value[key]

    @property
    def is_past_fault_limit(self) -> bool:
        """Whether the limit on faults has been reached.

        Further faults are not reported, so there is no need to look for them.
        """
        return len(self.findings) > MAX_FAULTS

    def mark_damaged(self, *containers: object) -> None:
        self._damaged.update(map(id, containers))

    def is_intact(self, path: KeyPath) -> bool:
        """Whether the value at a path is complete, with no faulty part cut out."""
        if not self._damaged:
            return True
        values = [self.data, *(container[key] for container, key in self.walk(path))]
        return id(values[-1]) not in self._damaged

    def offset(self, path: KeyPath, *, at_key: bool = False) -> int:
        found = self.start
        for container, key in self.walk(path) if self.text else ():
            found = self.offsets[id(container)][key]
            if isinstance(container, dict):
                at_scalar = isinstance(container[key], str) and container[key] and not at_key
                found = found[1] if at_scalar else found[0]
        return found

    def finding(
        self, rule: str, offset: int, message: str, fix: str, path: KeyPath = ()
    ) -> Finding:
        whole = f"{message} {fix.strip()}".rstrip()
        if not self.text and path:
            return Finding(rule, Severity.ERROR, self.file, 0, 0, whole, fix.strip(), path)
        line = self.line_at(offset)
        start = self._line_starts[line - 1]
        left = max(start, offset - _EXCERPT_REACH)
        excerpt = re.split("[\r\n]", self.text[left : offset + _EXCERPT_REACH], maxsplit=1)[0]
        column = offset - start + 1
        return Finding(
            rule,
            Severity.ERROR,
            self.file,
            line,
            column,
            whole,
            fix.strip(),
            path,
            excerpt,
            offset - left,
        )

    def line_at(self, offset: int) -> int:
        return bisect_right(self._line_starts, offset)

    def nearest(self, name: str, known: Collection[str]) -> str | None:
        if self._comparisons > _COMPARISONS or len(name) > 200:
            return None
        self._comparisons += len(known)
        by_folded = {_folded(candidate): candidate for candidate in known}
        close = get_close_matches(_folded(name), by_folded, n=1)
        return by_folded[close[0]] if close else None

    def suggestion(self, name: str, known: Collection[str]) -> str:
        nearest = self.nearest(name, known)
        if nearest is None:
            return ""
        if len({unicodedata.normalize("NFC", text) for text in (name, nearest)}) == 1:
            return f"It only looks like {quoted(nearest)}: the characters differ. Copy that id."
        return f"Did you mean {quoted(nearest)}?"

    @cached_property
    def _line_starts(self) -> list[int]:
        # As editors count them: YAML 1.1 would also break lines at U+0085 and U+2028.
        return [0, *(found.end() for found in re.finditer("\r\n?|\n", self.text))]


class Place(NamedTuple):
    """The location of a value in a document."""

    document: Document
    path: KeyPath = ()

    def at(self, *keys: str | int) -> "Place":
        return Place(self.document, self.path + keys)

    @property
    def value(self) -> Any:
        """What is written here, or None."""
        trail = list(self.document.walk(self.path))
        if len(trail) < len(self.path):
            return None
        return trail[-1][0][trail[-1][1]] if trail else self.document.data

    @property
    def is_intact(self) -> bool:
        return self.document.is_intact(self.path)

    def mark_damaged(self) -> None:
        """Record that this value is faulty, and so is every list or dict that contains it."""
        holders = [holder for holder, _ in self.document.walk(self.path)]
        self.document.mark_damaged(*holders, self.value)

    def finding(self, rule: str, message: str, fix: str, *, at_key: bool = False) -> Finding:
        offset = self.document.offset(self.path, at_key=at_key)
        return self.document.finding(rule, offset, message, fix, self.path)

    def report(self, rule: str, message: str, fix: str, *, at_key: bool = False) -> None:
        """Record a structural fault here, unless the file is past the limit on faults."""
        findings = self.document.findings
        if len(findings) < MAX_FAULTS:
            findings.append(self.finding(rule, message, fix, at_key=at_key))
        elif len(findings) == MAX_FAULTS:
            findings.append(Place(self.document).finding("limit", *TOO_MANY_FAULTS))

    def __str__(self) -> str:
        document = self.document
        if document.text:
            return f"line {document.line_at(document.offset(self.path))}"
        return ".".join(map(str, self.path))


def _folded(name: str) -> str:
    return unicodedata.normalize("NFKC", name).casefold()
