"""The default selector: what a good teacher would do."""

from itertools import chain
from operator import attrgetter
from random import Random

from graspkit.course.model import Concept, Course
from graspkit.practice.candidates import Candidate, Candidates
from graspkit.practice.view import LearnerView


class Guided:
    """Stays with one concept, visits its knowledge points in turn, and goes from easy to hard."""

    finishes_lessons = True

    def __init__(self) -> None:
        self._ranked: tuple[Course, dict[str, int]] | None = None

    def select(self, learner: LearnerView, candidates: Candidates, rng: Random) -> Candidate:
        concepts, ranks = learner.course.concepts, self._ranks(learner)
        current = learner.current
        if len(current) > 1:  # those just mastered first, or their unseen lessons would be left
            current = tuple(sorted(current, key=lambda c: (not learner.is_mastered(c), ranks[c])))
        for concept in current:
            offered = candidates.for_concept(concept)
            if learner.is_mastered(concept):
                offered = unseen_lessons(learner, concepts[concept], offered)
            if offered:
                return _next_in_turn(concepts[concept], offered)

        frontier = set(learner.frontier)
        best = next(filter(frontier.__contains__, ranks))
        if not (offered := candidates.for_concept(best)):
            servable = chain.from_iterable(map(attrgetter("concepts"), candidates.helpful()))
            best = next(filter(frontier.intersection(servable).__contains__, ranks))
            offered = candidates.for_concept(best)
        return _next_in_turn(concepts[best], offered)

    def _ranks(self, learner: LearnerView) -> dict[str, int]:
        """In rank order: concepts that unlock most, then those earlier in the file."""
        course, ranked = learner.course, self._ranked
        if ranked is None or ranked[0] is not course:
            order = sorted(course.concepts, key=learner.unlocks, reverse=True)
            ranked = self._ranked = (course, {name: rank for rank, name in enumerate(order)})
        return ranked[1]


def unseen_lessons(
    learner: LearnerView, concept: Concept, offered: list[Candidate]
) -> list[Candidate]:
    """Those of `offered` from knowledge points of which the learner has seen no problem."""
    unseen = {
        problem.id
        for point in concept.knowledge_points
        if not any(map(learner.has_seen, point.problems))
        for problem in point.problems
    }
    return [offer for offer in offered if offer.problem and offer.problem.id in unseen]


def _next_in_turn(concept: Concept, offered: list[Candidate]) -> Candidate:
    """The easiest problem of the first knowledge point that has been served least.

    Once every knowledge point has had a turn, a multi-step problem that is no harder goes first.
    """
    easiest: dict[str | None, tuple[int, int, int]] = {}
    left: dict[str | None, int] = {}
    for place, offer in enumerate(offered):
        if (problem := offer.problem) is None:
            return offer
        point, ease = problem.knowledge_point, (problem.difficulty, len(problem.steps), place)
        left[point] = left.get(point, 0) + 1
        if point not in easiest or ease < easiest[point]:
            easiest[point] = ease
    multi_step = easiest.get(None)
    turns = [
        (len(point.problems) - left[point.id], number, easiest[point.id])
        for number, point in enumerate(concept.knowledge_points)
        if point.id in left
    ]
    if not turns:
        return offered[easiest[None][-1]]
    served, _, best = min(turns)
    if served and multi_step and multi_step[0] <= best[0]:
        best = multi_step
    return offered[best[-1]]
