"""How long a learner takes over an answer, and how long they have practised today."""

from typing import NamedTuple

from graspkit.practice.resting import OVERNIGHT

# In seconds. Answers that are closer together were sent in a batch, and say nothing of pace.
# A longer gap is a break, and a longer duration is a page that was left open.
_SHORTEST, _LONGEST = 1.0, 900.0
_KEPT_OF_EACH_ANSWER = 0.98  # so the pace is that of about the last fifty


class Pace(NamedTuple):
    """Times are in seconds.

    Attributes:
        timed: How many answers the mean rests on. Older ones count less.
        seconds: The mean time of an answer.
        today: The time of the answers since `day_began`.
    """

    timed: float = 0.0
    seconds: float = 0.0
    last_at: float = 0.0
    day_began: float = 0.0
    today: float = 0.0

    def after(self, at: float, duration: float | None) -> "Pace":
        """The pace after an answer. With no duration, it took the time since the last answer."""
        timed, seconds, last_at, day_began, today = self
        if at - day_began >= OVERNIGHT:
            day_began, today = at, 0.0
        took = at - last_at if duration is None else min(duration, _LONGEST)
        if _SHORTEST <= took <= _LONGEST:
            timed = timed * _KEPT_OF_EACH_ANSWER + 1.0
            seconds += (took - seconds) / timed
        else:
            took = seconds
        return Pace(timed, seconds, at, day_began, today + took)

    def spent_today(self, now: float) -> float:
        return self.today if 0.0 <= now - self.day_began < OVERNIGHT else 0.0
