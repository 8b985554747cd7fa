"""Works out the level of a rule at a place.

The rule's default is overridden by the config file, and that by each `lint` around the place.
"""

import os
from collections.abc import Iterator, Mapping
from pathlib import Path

from graspkit.course.document import Document, Place
from graspkit.course.findings import Finding, quoted
from graspkit.course.loading import open_document
from graspkit.course.sources import Sources
from graspkit.course.spec_reader import read_spec
from graspkit.course.specs import FileSpec, LintedSpec
from graspkit.validation.discovery import folders_above
from graspkit.validation.rules import RULES

CONFIG_NAME = ".graspkit.yaml"


class Configs:
    """Reads each config file once. Their faults are collected in `findings`."""

    def __init__(self, chosen: Path | None) -> None:
        self.findings: list[Finding] = []
        self._read: dict[Path, Mapping[str, str]] = {}
        self._chosen = None if chosen is None else self._levels_in(chosen)

    def levels_for(self, file: Path | None) -> Mapping[str, str]:
        """The levels in the chosen config, or else in the nearest one above the file."""
        if self._chosen is None and file is not None:
            for folder in folders_above(file):
                if os.path.isfile(folder / CONFIG_NAME):
                    return self._levels_in(folder / CONFIG_NAME)
        return self._chosen or {}

    def _levels_in(self, path: Path) -> Mapping[str, str]:
        if path not in self._read:
            document, spec = open_document(path, "config"), None
            if isinstance(document.data, dict):
                spec = read_spec(document, FileSpec)
            elif document.data:
                fix = "Write it as 'lint: {rule-id: off}'."
                Place(document).report("invalid-value", "The file is not a mapping.", fix)
            self.findings += document.findings
            self.findings += _misuses(spec, Place(document)) if spec else ()
            self._read[path] = (spec.lint if spec else None) or {}
        return self._read[path]


class Levels:
    """The levels within one course or academy."""

    def __init__(self, sources: Sources, configured: Mapping[str, str]) -> None:
        self._configured = configured
        # By file: its course's entry in the manifest, and the top of each file that includes it.
        self._outer: dict[Document, list[Place]] = {
            part.place.document: [*filter(None, [source.entry]), *part.includers]
            for source in sources.courses
            for part in source.parts
        }

    def at(self, place: Place, rule: str) -> str:
        """`off`, `warning` or `error`. The innermost setting wins."""
        level = self._configured.get(rule, RULES[rule].severity)
        for outer in (*self._outer.get(place.document, ()), place):
            holders = [holder for holder, _ in outer.document.walk(outer.path)]
            for holder in (*holders, outer.value):
                if isinstance(holder, dict) and isinstance(lint := holder.get("lint"), dict):
                    level = lint.get(rule, level)
        return level if level in ("off", "warning", "error") else RULES[rule].severity


def misused_settings(sources: Sources) -> Iterator[Finding]:
    """Report `lint` settings that have no effect, because an author would not notice that."""
    if sources.manifest:
        yield from _misuses(sources.manifest, Place(sources.documents[0]))
    for source in sources.courses:
        for part in source.parts:
            yield from _misuses(part.spec, part.place)


_HOLDERS = {
    "courses": "courses",
    "sections": "sections",
    "goals": "goals",
    "concepts": "concepts",
    "knowledge_points": "knowledgePoints",
    "problems": "problems",
    "steps": "steps",
}


def _misuses(spec: LintedSpec, place: Place) -> Iterator[Finding]:
    for name, level in (spec.lint or {}).items():
        if name not in RULES:
            message = f"No rule is named {quoted(name)}."
            fix = place.document.suggestion(name, RULES) or "Use the id shown with a finding."
        elif RULES[name].fixed and level != "error":
            message, fix = f"The rule {name!r} is always an error.", "Remove this setting."
        else:
            continue
        yield place.at("lint", name).finding("rule-setting", message, fix, at_key=True)
    for field in _HOLDERS.keys() & spec.model_fields_set:
        for index, inner in enumerate(getattr(spec, field)):
            if isinstance(inner, LintedSpec):
                yield from _misuses(inner, place.at(_HOLDERS[field], index))
