"""Which concept to review or remediate, and with which problem."""

from graspkit.mastery import machine
from graspkit.mastery.fold import Fold
from graspkit.mastery.learner import LearnerState
from graspkit.practice.gates import Gatekeeper


def pressing(fold: Fold, state: LearnerState, due: list[int]) -> list[int]:
    """Reviews that go ahead of other work: not those that wheel-spin, which take turns with it."""
    if not machine.turns_used(state.record(first := min(due)), fold.rules[first]):
        return due
    return [c for c in due if not machine.turns_used(state.record(c), fold.rules[c])]


def next_review(fold: Fold, state: LearnerState, due: list[int], now: float) -> tuple[int, int]:
    """The due concept to review, and how many other due reviews passing it would clear.

    Prerequisites come first. A concept goes ahead of them only if passing it clears them all.
    """
    first = best = min(due)
    most = len(_cleared(fold, state, first, now))
    for concept, _ in fold.catalog.creditors(first):
        record = state.record(concept)
        if now > record.due and not machine.turns_used(record, fold.rules[concept]):
            cleared = _cleared(fold, state, concept, now)
            if (
                len(cleared) > most
                and first in cleared
                and not _waits(fold, state, concept, cleared, first, now)
            ):
                best, most = concept, len(cleared)
    return best, most


def weakest_prerequisite(fold: Fold, state: LearnerState, concept: int, now: float) -> int:
    """The one least likely to be both learned and still remembered."""

    def strength(prerequisite: int) -> float:
        record = state.record(prerequisite)
        kept = machine.retention(record, fold.rules[prerequisite], now)
        return machine.p_learned(record) * (kept or 0.0)

    return min(fold.catalog.prerequisites[concept], key=strength)


def problem_to_revisit(
    fold: Fold, keeper: Gatekeeper, state: LearnerState, concept: int, now: float
) -> int | None:
    """A problem on a mastered concept: unserved and short if possible, and otherwise in turn."""
    catalog = fold.catalog
    problems = catalog.problems_of[concept]
    turn = state.record(concept).attempts

    def preference(place: int) -> tuple[int, ...]:
        problem = problems[place]
        return (
            problem == state.last_problem,
            state.served >> problem & 1,
            len(catalog.concepts_of[problem]) > 1,
            state.seen >> problem & 1,
            (place - turn) % len(problems),
        )

    offers = None
    for place in sorted(range(len(problems)), key=preference):
        problem = problems[place]
        if all(state.claimed >> other & 1 for other in catalog.concepts_of[problem]):
            if keeper.in_pool(problem):
                return problem
            continue
        # Only now are the gates needed, and after a long break they are costly.
        offers = offers or keeper.gates(state, state.due(now)).offers
        if offers[problem]:
            return problem
    return None


def _cleared(fold: Fold, state: LearnerState, concept: int, now: float) -> set[int]:
    """The due concepts that an unaided right answer on this one would refresh past this sitting."""
    return {
        target
        for target, weight in fold.catalog.credits(concept)
        if now > (record := state.record(target)).due
        and machine.refresh(record, fold.rules[target], now, weight).due > now + machine.SITTING
    }


def _waits(
    fold: Fold, state: LearnerState, concept: int, cleared: set[int], first: int, now: float
) -> bool:
    """Whether a prerequisite at any depth would still be due. None before `first` is."""
    pending, visited = [concept], set()
    while pending:
        for prerequisite in fold.catalog.prerequisites[pending.pop()]:
            if prerequisite > first and prerequisite not in visited:
                if now > state.record(prerequisite).due and prerequisite not in cleared:
                    return True
                visited.add(prerequisite)
                pending.append(prerequisite)
    return False
