"""What a write returns. Those built for a single answer are named tuples, as `Event` is."""

from collections.abc import Sequence
from datetime import datetime
from typing import Any, NamedTuple

import attrs

from graspkit.mastery.machine import Basis, MasteryState
from graspkit.values import Value, plain, to_json


class Transition(NamedTuple):
    """A concept's change of state. `basis` is that of the claim it now has, if any."""

    learner: str
    concept: str
    from_state: MasteryState
    to_state: MasteryState
    at: datetime
    basis: Basis | None

    def to_dict(self) -> dict[str, Any]:
        return {name: plain(value) for name, value in self._asdict().items()}

    def to_json(self) -> str:
        return to_json(self)


class RecordResult(NamedTuple):
    """What one write did."""

    event_id: str
    duplicate: bool = False  # it was there already, and nothing changed
    transitions: tuple[Transition, ...] = ()
    skipped: tuple[int, ...] = ()  # the indices of the steps fast-forwarded

    def to_dict(self) -> dict[str, Any]:
        return {name: plain(value) for name, value in self._asdict().items()}

    def to_json(self) -> str:
        return to_json(self)


@attrs.frozen
class BatchResult(Value):
    """What many writes did together. `transitions` compares before the batch with after it."""

    recorded: int
    duplicates: int
    transitions: tuple[Transition, ...]

    @classmethod
    def total(cls, parts: Sequence["BatchResult"]) -> "BatchResult":
        return cls(
            sum(part.recorded for part in parts),
            sum(part.duplicates for part in parts),
            tuple(transition for part in parts for transition in part.transitions),
        )
