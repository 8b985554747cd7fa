"""What the writers of exam events need of a learner's log. A `practice.Journal` has it all."""

from collections.abc import Sequence
from datetime import datetime
from typing import Protocol

from graspkit.assessment.state import AssessmentState
from graspkit.events.types import Event, Stamp


class AssessmentLog(Protocol):
    def tests(self) -> AssessmentState: ...

    def events(self) -> Sequence[Event]: ...

    def stamp(self, now: datetime) -> Stamp: ...

    def derived_stamp(self, now: datetime, at: datetime) -> Stamp: ...

    def append(self, event: Event) -> None: ...

    def void(self, target: Event, reason: str | None, now: datetime) -> None: ...
