"""The end of a sitting: what `next` gives when no rule has anything to serve."""

from collections.abc import Iterator
from math import ceil, inf

from graspkit.course.indexes import ConceptSet
from graspkit.events.types import TaskKind
from graspkit.mastery import machine
from graspkit.practice import reviews
from graspkit.practice.situation import Situation
from graspkit.practice.tasks import Choice


def review_early(learner: Situation) -> Choice | None:
    """A review that falls due within twelve hours is served now, to save another sitting."""
    for concept in reviews.due_soon(learner) if learner.request.has_days else ():
        if pool := learner.offers_on(concept) - learner.declined:
            problem = learner.offers.problem(reviews.best_offer(learner, concept, pool))
            reason = f"{learner.catalog.concepts[concept].name} will soon be due for review."
            return Choice(TaskKind.REVIEW, reason, concept, problem)
    return None


def done(learner: Situation) -> Choice:
    """Otherwise the task is `done`, which says why, and when to come back."""
    missing = learner.route.goal - ConceptSet(learner.state.knowledge.mastered)
    stuck = learner.resting & learner.route.concepts
    if not stuck and (missing or learner.to_review):
        stuck = learner.resting  # what is left shares its problems with these
    times = [*_times_of_work(learner), *(ceil(learner.place.struggles[c].ends_at) for c in stuck)]
    until = min((time for time in times if time > learner.now), default=inf)
    return Choice(TaskKind.DONE, _reason(learner, stuck, missing), until=until, stuck=tuple(stuck))


def _reason(learner: Situation, stuck: ConceptSet, missing: ConceptSet) -> str:
    concepts = learner.catalog.concepts
    if stuck:
        names = ", ".join(concepts[concept].name for concept in stuck)
        return f"Stuck on {names} for today. Ask for help, or try again tomorrow."
    if missing:
        waiting = concepts[missing.lowest()].id
        return f"Nothing is open, though {waiting!r} is not mastered. Validate the course."
    if learner.request.assignments is not None:
        return "Every open assignment is done." if learner.route.goal else "No assignment is open."
    return "Everything is mastered." if learner.request.goal is None else "The goal is met."


def _times_of_work(learner: Situation) -> Iterator[float]:
    """When each review or check falls due, and each assignment opens."""
    goal, records = learner.route.goal, learner.state.knowledge.records
    for concept in goal & learner.gates.mastered:
        yield machine.first_second_due(records[concept].due)
    yield from (ceil(due) for due, concept in learner.tests.checks if concept in goal)
    yield from (each.opens for each in learner.request.assignments or ())
