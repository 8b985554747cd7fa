"""Section exams: when one is ready, what is on the paper, and how a sitting ends."""

from collections import Counter
from random import Random

from graspkit.course.catalog import Catalog
from graspkit.mastery.learner import ExamRun, LearnerState
from graspkit.practice.gates import Gatekeeper, Gates

# After this many failed sittings, an exam waits until there is no other open work.
SITTINGS_IN_A_TURN = 3


def ready_exam(keeper: Gatekeeper, state: LearnerState, gates: Gates) -> int | None:
    """An unlocked section that is wholly mastered and not passed: the first of the least failed."""
    passed, failed = state.programme.passed, state.programme.failed
    ready = [
        section
        for section, concepts in keeper.exams
        if gates.mastered & concepts == concepts
        and section not in passed
        and keeper.locking_exam(section, passed) is None
    ]
    return min(ready, key=lambda s: failed.count(s) // SITTINGS_IN_A_TURN) if ready else None


def gives_way(state: LearnerState, section: int) -> bool:
    return state.programme.failed.count(section) >= SITTINGS_IN_A_TURN


def set_paper(catalog: Catalog, state: LearnerState, section: int, rng: Random) -> list[int]:
    """The blueprint's questions, then others spread evenly over the section's concepts.

    Problems that were not on the last paper are preferred, then those the learner has not seen.
    """
    exam = catalog.sections[section].exam
    assert exam is not None
    pool = [catalog.problem_at[name] for name in exam.problems]
    rng.shuffle(pool)
    last = set(state.programme.last_paper)
    pool.sort(key=lambda problem: (problem in last, state.seen >> problem & 1))

    paper: list[int] = []
    asked: Counter[int] = Counter()

    def take(problem: int) -> None:
        pool.remove(problem)
        paper.append(problem)
        asked.update(catalog.concepts_of[problem])

    for name, least in exam.blueprint.items():
        concept = catalog.concept_at[name]
        own = [problem for problem in pool if concept in catalog.concepts_of[problem]]
        for problem in own[: max(0, least - asked[concept])]:
            take(problem)
    while pool and len(paper) < exam.question_count:
        take(min(pool, key=lambda p: (p in last, asked[catalog.concepts_of[p][0]])))
    rng.shuffle(paper)
    return paper


def next_question(run: ExamRun, now: float) -> int | None:
    """None once the sitting is over: every question is answered, or time is up."""
    if now > run.deadline:
        return None
    answered = dict(run.answers)
    return next((problem for problem in run.paper if problem not in answered), None)


def mark(catalog: Catalog, run: ExamRun) -> tuple[bool, float, list[int]]:
    """Whether it was passed, the score, and the concepts to review. Unanswered is wrong."""
    exam = catalog.sections[run.section].exam
    assert exam is not None
    right = {problem for problem, passed in run.answers if passed}
    score = len(right) / len(run.paper) if run.paper else 0.0
    if score >= exam.passing_score:
        return True, score, []
    missed = (problem for problem in run.paper if problem not in right)
    return False, score, sorted({c for problem in missed for c in catalog.concepts_of[problem]})
