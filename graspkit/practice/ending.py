"""The end of a session: what `next` gives when no rule has anything to serve."""

from collections.abc import Iterator
from math import ceil, inf

from graspkit.course.indexes import ConceptSet
from graspkit.events.types import TaskKind
from graspkit.mastery import machine
from graspkit.mastery.tracer import to_datetime
from graspkit.practice import reviews
from graspkit.practice.situation import Situation
from graspkit.practice.tasks import Choice


def review_early(learner: Situation) -> Choice | None:
    """A review that falls due within twelve hours is served now, to save another session."""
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
        stuck = learner.resting  # the remaining concepts share their problems with these
    times = [
        *_times_of_work(learner),
        *(ceil(learner.practice.struggles[c].ends_at) for c in stuck),
    ]
    reason, opens_at = _reason(learner, stuck, missing), None
    if retakes := _awaited_retakes(learner):
        opens_at, section = min(retakes)
        times.append(opens_at)
        wait = _retake_reason(learner, section, opens_at)
        reason = f"{reason} {wait}" if stuck else wait
    until = min((time for time in times if time > learner.now), default=inf)
    return Choice(TaskKind.DONE, reason, until=until, stuck=tuple(stuck), exam_opens_at=opens_at)


def _awaited_retakes(learner: Situation) -> list[tuple[float, int]]:
    """The exams on the route that may not be retaken yet: when each opens, and its section."""
    to_pass = learner.route.exams - learner.tests.passed
    retakes = [(learner.exams.opens_at(learner.tests, section), section) for section in to_pass]
    return [retake for retake in retakes if retake[0] > learner.now]


def _retake_reason(learner: Situation, section: int, opens_at: float) -> str:
    name = learner.catalog.sections[section].name
    if opens_at == inf:
        return f"No sitting of the exam of {name} is left. Ask a teacher for another."
    minute = to_datetime(60.0 * ceil(opens_at / 60))
    return f"The exam of {name} can be taken again from {minute:%Y-%m-%d at %H:%M} UTC."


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
