"""The selector that looks ahead, to spend least practice on what is already mastered.

`shapes` indexes the pool once, and `plan` rehearses the way to mastery at each pick.
"""

from random import Random

from graspkit.course.model import Course
from graspkit.practice.candidates import Candidate, Candidates
from graspkit.practice.selectors.least_overpractice.plan import Plan
from graspkit.practice.selectors.least_overpractice.shapes import Pool
from graspkit.practice.view import LearnerView

# In a course this small, learners often come to the same point, so picks are worth remembering.
_FEW_CONCEPTS, _FEW_PROBLEMS = 32, 500
_MAX_REMEMBERED = 8192


class LeastOverpractice:
    """Looks ahead to mastery, and serves the problem that leads there with least overpractice."""

    def __init__(self) -> None:
        self._indexed: tuple[Pool, dict[object, int]] | None = None

    def prepare(self, course: Course) -> None:
        self._index(course, "endings")

    def select(self, learner: LearnerView, candidates: Candidates, rng: Random) -> Candidate:
        course, offered, frontier = learner.course, candidates.offered, learner.frontier
        pool, picks = self._index(course, learner.skips)
        if len(course.concepts) > _FEW_CONCEPTS or len(course.problems) > _FEW_PROBLEMS:
            return candidates.at(Plan(pool, learner, frontier, offered).pick())
        point = (offered, frontier, *map(learner.right_answers_needed, course.order))
        if (place := picks.get(point)) is None:
            if len(picks) >= _MAX_REMEMBERED:
                picks.clear()
            place = picks[point] = Plan(pool, learner, frontier, offered).pick()
        return candidates.at(place)

    def _index(self, course: Course, skips: str) -> tuple[Pool, dict[object, int]]:
        indexed = self._indexed
        if indexed is None or indexed[0].course is not course or indexed[0].skips != skips:
            indexed = self._indexed = (Pool(course, skips), {})
        return indexed
