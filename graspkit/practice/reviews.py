"""Which concept to review or remediate, and with which problem."""

from graspkit.mastery import machine
from graspkit.mastery.tracer import KnowledgeState, Tracer
from graspkit.practice.fold import LearnerState
from graspkit.practice.gates import Gatekeeper


def pressing(tracer: Tracer, state: KnowledgeState, due: list[int]) -> list[int]:
    """Reviews that go ahead of other work: not those that wheel-spin, which take turns with it."""
    return [concept for concept in due if not tracer.turns_used(state, concept)]


def next_review(
    tracer: Tracer, state: KnowledgeState, due: list[int], now: float
) -> tuple[int, int]:
    """The due concept to review, and how many other due reviews passing it would clear.

    Prerequisites come first. A concept goes ahead of them only if passing it clears them all.
    """
    first = best = min(due)
    most = len(_cleared(tracer, state, first, now))
    for concept, _ in tracer.catalog.creditors(first):
        record = state.record(concept)
        if now > record.due and not tracer.turns_used(state, concept):
            cleared = _cleared(tracer, state, concept, now)
            if (
                len(cleared) > most
                and first in cleared
                and not _waits(tracer, state, concept, cleared, first, now)
            ):
                best, most = concept, len(cleared)
    return best, most


def weakest_prerequisite(tracer: Tracer, state: KnowledgeState, concept: int, now: float) -> int:
    """The one least likely to be both learned and still remembered."""

    def strength(prerequisite: int) -> float:
        record = state.record(prerequisite)
        kept = machine.retention(record, tracer.rules[prerequisite], now)
        return machine.p_learned(record) * (kept or 0.0)

    return min(tracer.catalog.prerequisites[concept], key=strength)


def problem_to_revisit(
    tracer: Tracer, keeper: Gatekeeper, state: LearnerState, concept: int, now: float
) -> int | None:
    """A problem on a mastered concept: unserved and short if possible, and otherwise in turn."""
    catalog = tracer.catalog
    problems = catalog.problems_of[concept]
    turn = state.knowledge.record(concept).attempts

    def preference(place: int) -> tuple[int, ...]:
        problem = problems[place]
        return (
            problem == state.place.last_problem,
            state.place.served >> problem & 1,
            len(catalog.concepts_of[problem]) > 1,
            state.place.seen >> problem & 1,
            (place - turn) % len(problems),
        )

    offers = None
    for place in sorted(range(len(problems)), key=preference):
        problem = problems[place]
        if all(state.knowledge.claimed >> other & 1 for other in catalog.concepts_of[problem]):
            if keeper.in_pool(problem):
                return problem
            continue
        # Only now are the gates needed, and after a long break they are costly.
        offers = offers or keeper.gates(state, state.knowledge.due(now)).offers
        if offers[problem]:
            return problem
    return None


def _cleared(tracer: Tracer, state: KnowledgeState, concept: int, now: float) -> set[int]:
    """The due concepts that an unaided right answer on this one would refresh past this sitting."""
    return {
        target
        for target, weight in tracer.catalog.credits(concept)
        if now > (record := state.record(target)).due
        and machine.refresh(record, tracer.rules[target], now, weight).due > now + machine.SITTING
    }


def _waits(
    tracer: Tracer, state: KnowledgeState, concept: int, cleared: set[int], first: int, now: float
) -> bool:
    """Whether a prerequisite at any depth would still be due. None before `first` is."""
    pending, visited = [concept], set()
    while pending:
        for prerequisite in tracer.catalog.prerequisites[pending.pop()]:
            if prerequisite > first and prerequisite not in visited:
                if now > state.record(prerequisite).due and prerequisite not in cleared:
                    return True
                visited.add(prerequisite)
                pending.append(prerequisite)
    return False
