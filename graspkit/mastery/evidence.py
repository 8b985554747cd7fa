"""Evidence rules: how much an opportunity counts, given the help behind it."""

from typing import Any, ClassVar, Protocol, runtime_checkable

from graspkit.events.assistance import ANSWER_LEVELS, ASSISTED, Assistance, is_unaided_right


@runtime_checkable
class EvidenceRule(Protocol):
    """Says how much one opportunity counts.

    It must be a pure function, because its results are cached in a table.
    """

    def weigh(self, correct: bool, assistance: Assistance) -> float | None:
        """From 0 (a miss) to 1 (right), or None if the opportunity is not evidence.

        Above 0.5 it counts as right for streaks and reviews.
        """


class Strict:
    """An assisted opportunity is a failed first attempt."""

    def weigh(self, correct: bool, assistance: Assistance) -> float | None:
        return float(is_unaided_right(correct, assistance))


class FaceValue:
    """An opportunity counts as it ended, whatever the help."""

    def weigh(self, correct: bool, assistance: Assistance) -> float | None:
        return float(correct)


class Tempered:
    """An assisted right answer counts in part, by how much help it took."""

    options_schema: ClassVar[dict[str, Any]] = {
        "type": "object",
        "properties": {
            level.value: {"type": "number", "minimum": 0, "maximum": 1}
            for level in ANSWER_LEVELS
            if level in ASSISTED
        },
        "additionalProperties": False,
    }

    def __init__(
        self, retry: float = 0.75, hint: float = 0.5, example: float = 0.25, answer: float = 0.0
    ) -> None:
        self._weights = {
            Assistance.RETRY: retry,
            Assistance.HINT: hint,
            Assistance.EXAMPLE: example,
            Assistance.ANSWER: answer,
        }

    def weigh(self, correct: bool, assistance: Assistance) -> float | None:
        return float(self._weights.get(assistance, 1.0)) if correct else 0.0


class UnaidedOnly:
    """An assisted opportunity is not evidence."""

    def weigh(self, correct: bool, assistance: Assistance) -> float | None:
        return None if assistance in ASSISTED else float(correct)


class BaseRate:
    """No answer counts as evidence. Audits use this as a baseline. A course may not use it."""

    def weigh(self, correct: bool, assistance: Assistance) -> float | None:
        return None
