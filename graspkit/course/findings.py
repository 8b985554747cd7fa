"""What is wrong with a course, and where."""

from collections.abc import Iterable
from enum import StrEnum

import attrs

from graspkit.errors import GraspkitError
from graspkit.values import NOT_IN_JSON, Value

# The keys and list indices that lead from the top of a file to one value.
KeyPath = tuple[str | int, ...]


class Severity(StrEnum):
    """How much a finding matters. A warning fails `validate` only under `--strict`."""

    ERROR = "error"
    WARNING = "warning"


@attrs.frozen
class Finding(Value):
    """One fault. Lines and columns count from 1, and are 0 in a course built from objects."""

    rule: str
    severity: Severity
    file: str
    line: int
    column: int
    message: str
    mend: str = ""  # how to fix the fault
    path: KeyPath = attrs.field(default=(), eq=False)
    # The source line, cut to a window around the fault, and the fault's index in it.
    excerpt: str = attrs.field(default="", eq=False, repr=False, metadata=NOT_IN_JSON)
    caret: int = attrs.field(default=0, eq=False, repr=False, metadata=NOT_IN_JSON)

    @property
    def location(self) -> str:
        """`file:line:column`, or the key path where there is no file."""
        if self.line:
            return f"{self.file}:{self.line}:{self.column}"
        return f"{self.file}:{'.'.join(map(str, self.path))}"

    def __str__(self) -> str:
        return f"{self.location}: {self.severity}: {self.message} [{self.rule}]"


def in_order(findings: Iterable[Finding]) -> tuple[Finding, ...]:
    """Sort findings by location. A fault that is reached through several aliases is kept once."""
    unique = {(found.location, found.rule, found.message): found for found in findings}
    return tuple(sorted(unique.values(), key=lambda found: (found.file, found.line, found.column)))


class CourseError(GraspkitError, ValueError):
    """A course has faults. `findings` holds every one."""

    def __init__(self, findings: Iterable[Finding]) -> None:
        self.findings = in_order(findings)
        super().__init__(self.findings)

    def __str__(self) -> str:
        count = len(self.findings)
        heading = f"The course has {count} fault{'s' * (count != 1)}:"
        return "\n  ".join([heading, *map(str, self.findings)])


def quoted(text: object) -> str:
    """A user's text, short and escaped, for a message."""
    whole = str(text)
    return repr(whole if len(whole) <= 80 else whole[:77] + "...")
