"""An end to the day: a concept that a learner keeps missing or skipping rests until tomorrow.

The library knows no time zone. So "tomorrow" is twelve hours after the last task on the concept,
which is past the end of any sitting, and before the same lesson on the next day.
"""

from dataclasses import dataclass

from graspkit.mastery.memory import DAY

OVERNIGHT = DAY / 2

# A concept rests once all three are reached. Nearly every learner masters a concept within the
# first number of tasks. One who has not gets only the second number on each later day.
_TASKS_IN_ALL = 30
_TASKS_TODAY = 10
_SETBACKS_TODAY = 5


@dataclass(frozen=True, slots=True)
class Struggle:
    """A learner's tasks on a concept since it last stood mastered.

    A setback is a task that was missed or skipped, or whose answer did not count as right.
    """

    tasks: int
    tasks_today: int
    setbacks_today: int
    last_at: float

    @property
    def ends_at(self) -> float:
        """When today ends for this concept, and any rest with it."""
        return self.last_at + OVERNIGHT

    def after_task(self, at: float, is_setback: bool) -> "Struggle":
        if at >= self.ends_at:
            return Struggle(self.tasks + 1, 1, int(is_setback), at)
        setbacks = self.setbacks_today + is_setback
        return Struggle(self.tasks + 1, self.tasks_today + 1, setbacks, max(at, self.last_at))

    def is_resting(self, now: float) -> bool:
        return (
            self.tasks >= _TASKS_IN_ALL
            and self.tasks_today >= _TASKS_TODAY
            and self.setbacks_today >= _SETBACKS_TODAY
            and now < self.ends_at
        )
