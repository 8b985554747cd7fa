"""What validation found, and the forms in which CI services take it."""

import json
import re
from pathlib import Path
from typing import Any
from urllib.parse import quote

import attrs

from graspkit.course.findings import Finding, Severity
from graspkit.validation.rules import RULES, Rule
from graspkit.values import Value

_IN_MESSAGE = {"%": "%25", "\r": "%0D", "\n": "%0A"}
_GITHUB_MESSAGE = str.maketrans(_IN_MESSAGE)
_GITHUB_PROPERTY = str.maketrans({**_IN_MESSAGE, ":": "%3A", ",": "%2C"})
_SARIF_SCHEMA = (
    "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json"
)


@attrs.frozen
class Report(Value):
    """The findings by file and line, and the course files and manifests that were checked."""

    findings: tuple[Finding, ...]
    files: tuple[str, ...]

    @property
    def errors(self) -> tuple[Finding, ...]:
        return tuple(found for found in self.findings if found.severity is Severity.ERROR)

    @property
    def warnings(self) -> tuple[Finding, ...]:
        return tuple(found for found in self.findings if found.severity is Severity.WARNING)

    @property
    def ok(self) -> bool:
        """Whether there are no errors."""
        return not self.errors

    def to_github(self) -> str:
        """A GitHub Actions workflow command for each finding, one to a line."""
        return "\n".join(map(_annotation, self.findings))

    def to_sarif(self) -> str:
        """A SARIF 2.1.0 log."""
        from importlib.metadata import version

        rules = [
            {
                "id": rule.id,
                "shortDescription": {"text": rule.summary},
                "fullDescription": {"text": rule.summary},
                "help": {"text": _help(rule)},
                "defaultConfiguration": {"level": rule.severity},
            }
            for rule in RULES.values()
        ]
        run = {
            "tool": {
                "driver": {"name": "graspkit", "version": version("graspkit"), "rules": rules}
            },
            "columnKind": "unicodeCodePoints",
            "results": [_result(found) for found in self.findings],
        }
        return json.dumps({"$schema": _SARIF_SCHEMA, "version": "2.1.0", "runs": [run]})


def _annotation(found: Finding) -> str:
    file = Path(found.file).as_posix().translate(_GITHUB_PROPERTY)
    place = f"file={file},line={found.line},col={found.column},title={found.rule}"
    return f"::{found.severity} {place}::{found.message.translate(_GITHUB_MESSAGE)}"


def _help(rule: Rule) -> str:
    setting = f"To allow it, set '{rule.id}: off' under 'lint' in the course or in .graspkit.yaml."
    level = "It is always an error." if rule.fixed else setting
    return f"{rule.summary} Each finding says how to fix it. {level}"


def _result(found: Finding) -> dict[str, Any]:
    path = Path(found.file)
    uri = path.as_uri() if path.is_absolute() else quote(path.as_posix(), errors="surrogateescape")
    location: dict[str, Any] = {"artifactLocation": {"uri": uri}}
    if found.line:
        # A finding knows where its value starts, so the region is the first word of that value.
        word = re.match(r"[^\s,:\]}]*", found.excerpt[found.caret :])
        location["region"] = {
            "startLine": found.line,
            "startColumn": found.column,
            "endLine": found.line,
            "endColumn": found.column + max(1, word.end() if word else 0),
        }
    # In a SARIF message, braces make a placeholder and [text](target) makes a link.
    text = found.message.replace("{", "{{").replace("}", "}}").replace("](", "] (")
    return {
        "ruleId": found.rule,
        "level": found.severity,
        "message": {"text": text},
        "locations": [{"physicalLocation": location}],
    }
