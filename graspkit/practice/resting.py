"""An end to the day: a concept that a learner keeps missing or skipping rests until tomorrow.

The library knows no time zone. So "tomorrow" is twelve hours after the last task on the concept,
which is past the end of any session, and before the same lesson on the next day.
"""

from dataclasses import dataclass

from graspkit.mastery.memory import DAY

OVERNIGHT = DAY / 2

# Nearly every learner masters a concept within `_MOST_TASKS` tasks. A learner who has not gets
# about `_TASKS_ON_LATER_DAYS` tasks on each later day.
_MOST_TASKS = 30
_TASKS_ON_LATER_DAYS = 10
# With fewer setbacks than this in a day, a learner is not stuck, however long mastery takes.
_FEWEST_SETBACKS = 5


@dataclass(frozen=True, slots=True)
class Struggle:
    """A learner's tasks on a concept since it was last mastered.

    A setback is a task that was missed or skipped, or whose answer did not count as right.
    """

    tasks: int
    last_at: float
    tasks_today: int = 0
    setbacks_today: int = 0
    last_was_setback: bool = False
    skips: int = 0  # how many of `tasks` were skipped

    @property
    def ends_at(self) -> float:
        """The time at which today ends for this concept.

        If it is resting, the rest ends then too.
        """
        return self.last_at + OVERNIGHT

    @property
    def is_long(self) -> bool:
        """Whether the concept has had enough tasks to rest."""
        return self.tasks >= _MOST_TASKS

    def after_task(self, at: float, is_setback: bool, is_skip: bool = False) -> "Struggle":
        tasks, setbacks = (self.tasks_today, self.setbacks_today) if at < self.ends_at else (0, 0)
        last_at, skips = max(at, self.last_at), self.skips + is_skip
        return Struggle(
            self.tasks + 1, last_at, tasks + 1, setbacks + is_setback, is_setback, skips
        )

    def is_resting(self, now: float) -> bool:
        if not self.is_long or self.setbacks_today < _FEWEST_SETBACKS:
            return False
        # A run of right answers may go on, as the learner may just have understood.
        enough = _TASKS_ON_LATER_DAYS if self.last_was_setback else _MOST_TASKS
        return self.tasks_today >= enough and now < self.ends_at


def tasks_in_a_day(earlier_tasks: float) -> float:
    """About how many tasks a concept that is still being missed gets in a day, before it rests."""
    return max(_MOST_TASKS - earlier_tasks, _TASKS_ON_LATER_DAYS)
