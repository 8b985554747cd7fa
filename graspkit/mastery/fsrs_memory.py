"""The `fsrs` memory model: the fsrs package's scheduler behind the `MemoryModel` protocol."""

import math
from collections.abc import Sequence
from datetime import UTC, datetime, timedelta
from typing import TYPE_CHECKING, Any, ClassVar

from graspkit.errors import needs_extra
from graspkit.mastery.memory import Memory

if TYPE_CHECKING:
    from fsrs import Card

# FSRS looks only at the time between reviews, so every card was last reviewed at this moment.
_LAST_REVIEW = datetime(2000, 1, 1, tzinfo=UTC)
_LONGEST_GAP = 365_000
# Days are floats. Without this extra millisecond, exactly three days could count as two.
_SLACK = 1e-8


class Fsrs:
    """The Free Spaced Repetition Scheduler: a right answer is rated Good, and a miss Again.

    The memory is (stability, difficulty, day of the last review). A review between two whole
    days counts in proportion to each. Implicit credit moves all three by its weight's share of
    what Good would.
    """

    # FSRS forgets on a power curve, which takes some 27 stabilities to fall to 0.6.
    default_threshold = 0.9
    options_schema: ClassVar[dict[str, Any]] = {
        "type": "object",
        "properties": {
            "parameters": {
                "type": "array",
                "items": {"type": "number"},
                "minItems": 21,
                "maxItems": 21,
                "description": "FSRS-6 weights, as its optimizer gives. Default: the package's.",
            }
        },
        "additionalProperties": False,
    }

    def __init__(self, parameters: Sequence[float] | None = None) -> None:
        with needs_extra("fsrs", "The fsrs memory model"):
            import fsrs
        self._fsrs = fsrs
        self._scheduler = fsrs.Scheduler(
            parameters or fsrs.Scheduler().parameters,
            learning_steps=(),
            relearning_steps=(),
            enable_fuzzing=False,
        )

    def update(
        self, memory: Memory | None, day: float, right: bool, weight: float, threshold: float
    ) -> Memory:
        rating = self._fsrs.Rating.Good if right else self._fsrs.Rating.Again

        def reviewed_after(days: float) -> Memory:
            card, _ = self._scheduler.review_card(self._card(memory), rating, _moment(days))
            assert card.stability is not None and card.difficulty is not None
            return card.stability, card.difficulty, day if memory is None else max(day, memory[2])

        if memory is None:
            return reviewed_after(0)
        # The package counts whole days, so 23 hours would earn nothing and 25 a whole day's worth.
        days, part = divmod(max(day - memory[2], 0.0) + _SLACK, 1.0)
        reviewed = reviewed_after(days)
        if weight < 1.0:
            return _between(memory, reviewed, weight)
        return _between(reviewed, reviewed_after(days + 1), part) if part > 2 * _SLACK else reviewed

    def retention(self, memory: Memory, day: float) -> float:
        return self._scheduler.get_card_retrievability(self._card(memory), _moment(day - memory[2]))

    def due_day(self, memory: Memory, threshold: float) -> float:
        """The first whole day on which (1 + factor · days / stability)^−decay < threshold."""
        stability, _, reviewed = memory
        decay = self._scheduler.parameters[20]
        factor = math.pow(0.9, -1.0 / decay) - 1.0
        if threshold <= math.pow(1.0 + factor * _LONGEST_GAP / stability, -decay):
            return math.inf
        days = stability * (math.pow(threshold, -1.0 / decay) - 1.0) / factor
        return reviewed + math.floor(days) + 1.0 - _SLACK

    def _card(self, memory: Memory | None) -> "Card":
        # Without an id and a due time, Card would read the clock.
        if memory is None:
            return self._fsrs.Card(card_id=0, due=_LAST_REVIEW)
        return self._fsrs.Card(
            card_id=0,
            state=self._fsrs.State.Review,
            stability=memory[0],
            difficulty=memory[1],
            due=_LAST_REVIEW,
            last_review=_LAST_REVIEW,
        )


def _moment(days: float) -> datetime:
    return _LAST_REVIEW + timedelta(int(min(max(days + _SLACK, 0.0), _LONGEST_GAP)))


def _between(first: Memory, second: Memory, share: float) -> Memory:
    return tuple(a + share * (b - a) for a, b in zip(first, second, strict=True))
