"""The rules of `next`, in the order in which they are tried.

A rule reads a `Situation`, and yields what it would serve, best first. It yields nothing when it
does not apply. It can yield two things:

- `Work` is a set of offers for the engine to choose among. The engine serves the first work that
  has an offer the learner can take, so a rule need not think about skips or exclusions.
- A `Choice` is a finished task, which is served as it is.

A rule stores nothing, so it must tell from the learner's state whether it has already been served.
Put a new rule after `finish_the_problem`: `Engine.choose` usually serves the next step of a problem
without running the rules. `Tutor.plan` and the simulator run the rules too, but `forecast` does
not. CONTRIBUTING.md lists the steps to add a rule.

The rules that narrow new work for the selector are in `narrowing`. When no rule has anything to
serve, `ending` says what happens.
"""

from collections.abc import Callable, Iterator
from typing import NamedTuple

from graspkit.assessment.exams import SITTINGS_IN_A_TURN
from graspkit.assessment.papers import Question
from graspkit.course.indexes import NO_CONCEPTS, ConceptIndex, ConceptSet, OfferSet
from graspkit.events.types import TaskKind
from graspkit.practice import reviews
from graspkit.practice.narrowing import must_return
from graspkit.practice.practice_state import Begun
from graspkit.practice.situation import Situation
from graspkit.practice.tasks import REASONS, Choice


class Work(NamedTuple):
    """A set of offers from which the engine may serve any one.

    For work of the kind `learn`, the selector chooses. Every other kind is about one mastered
    concept, and `reviews.best_offer` chooses. Only `next` gives the `reason`: a task that is looked
    up later by its id has the general reason for its kind.
    """

    kind: TaskKind
    concepts: ConceptSet
    offers: OfferSet
    reason: str = ""


def continue_the_exam(learner: Situation) -> Iterator[Choice]:
    """An exam under way goes on to its next question."""
    sitting = learner.tests.exam
    if sitting and (sitting.is_invigilated or _is_on_the_route(learner, sitting.section)):
        asked = _question(learner, lambda avoided: learner.papers.next_question(sitting, avoided))
        reason = f"Question {len(sitting.answers) + 1} of {sitting.size} in the exam."
        yield Choice(TaskKind.EXAM, reason, *asked, until=sitting.deadline(learner.now))


def finish_the_problem(learner: Situation) -> Iterator[Choice]:
    """A problem under way goes on to its next step."""
    begun = learner.practice.begun
    if begun and begun.problem not in learner.request.excluded:
        concepts = ConceptSet.of(learner.catalog.concepts_of[begun.problem])
        is_wanted = concepts.overlaps(learner.route.related) and begun.problem not in learner.barred
        if is_wanted or begun.kind is TaskKind.DIAGNOSTIC:
            yield next_step(begun)


def continue_the_diagnostic(learner: Situation) -> Iterator[Choice]:
    """A diagnostic under way goes on to its next question."""
    if run := learner.tests.diagnostic:
        ask, excluded = learner.setup.fold.assessor.diagnostic_question, learner.request.excluded
        questions = (ask(run, avoided.mask, False) for avoided in learner.avoidances(excluded))
        if asked := next(filter(None, questions), None) or ask(run, excluded.mask, True):
            reason = f"Question {len(run.answers) + 1} of the diagnostic."
            yield Choice(TaskKind.DIAGNOSTIC, reason, *asked)


def check_what_has_lasted(learner: Situation) -> Iterator[Work]:
    """A delayed check is served once it is due."""
    for due_at, concept in learner.tests.checks:
        if due_at <= learner.now and concept in learner.route.concepts:
            check = _revisit(learner, TaskKind.CHECK, concept, REASONS[TaskKind.CHECK])
            if concept not in learner.gates.claimed | learner.gates.frontier:
                # The concept was begun, and then closed because a prerequisite was forgotten. Serve
                # its check anyway: it teaches nothing new, and without it we would have no checks
                # of the learners who struggle.
                own = learner.offers.problems_of(concept) & learner.offers.on_one_concept
                check = check._replace(offers=own & learner.setup.gatekeeper.pool or check.offers)
            yield check


def unblock_the_assignment(learner: Situation) -> Iterator[Work]:
    """If only reviews keep the assignment that is due first from going on, they come first."""
    route = next(learner.assigned_routes(), None) if learner.to_review else None
    if route and not route.concepts.overlaps(learner.new):
        for concept in reviews.holding_up(learner, route):
            yield _revisit(learner, TaskKind.REVIEW, concept, REASONS[TaskKind.REVIEW])


def review_within_the_share(learner: Situation) -> Iterator[Work]:
    """A due review goes ahead of new work, as long as reviews keep to their share."""
    if not (learner.to_review or learner.tests.owed) or not reviews.room(learner):
        return
    for work in review_the_rest(learner):
        if pool := work.offers - learner.unwanted:
            offer = reviews.best_offer(learner, work.concepts.lowest(), pool)
            if _review_must_wait(learner, len(learner.offers.all[offer].steps)):
                return
            yield work._replace(offers=OfferSet.of([offer]))
        else:
            yield work


def remediate(learner: Situation) -> Iterator[Work]:
    """A learner who keeps missing a concept goes back to its weakest prerequisite."""
    stuck = learner.practice.stuck
    if stuck is not None and stuck in learner.new and learner.catalog.prerequisites[stuck]:
        concept = learner.tracer.weakest_prerequisite(learner.state.knowledge, stuck, learner.now)
        reason = "{} is the weakest prerequisite of a concept that keeps being missed."
        if not learner.offers_on(concept) <= learner.barred:
            yield _revisit(learner, TaskKind.REMEDIATE, concept, reason)


def begin_an_exam(learner: Situation) -> Iterator[Choice]:
    """A section's exam begins once the section is mastered."""
    section = _ready_exam(learner)
    if section is not None and not _exam_must_wait(learner, section):
        yield _first_question(learner, section)


def learn(learner: Situation) -> Iterator[Work]:
    """The selector picks a problem on a new concept."""
    yield Work(TaskKind.LEARN, learner.new, learner.helpful)


def finish_the_lessons(learner: Situation) -> Iterator[Work]:
    """With nothing new left, a selector may still show the last concept's unseen lessons."""
    if learner.setup.finishes_lessons and learner.route is learner.setup.router.whole_course:
        yield Work(TaskKind.LEARN, NO_CONCEPTS, learner.unseen_lessons() & learner.gates.eligible)


def begin_an_exam_that_waited(learner: Situation) -> Iterator[Choice]:
    """An exam that was failed three times, or is for a later assignment, begins only now."""
    if (section := _ready_exam(learner)) is not None:
        yield _first_question(learner, section)


def review_the_rest(learner: Situation) -> Iterator[Work]:
    """With no new work open, reviews may pass their share."""
    for concept, covered in reviews.in_order(learner) if learner.to_review else ():
        reason = "{} is due for review" + (f", and covers {covered} more." if covered else ".")
        yield _revisit(learner, TaskKind.REVIEW, concept, reason)
    for concept in learner.tests.owed:
        if concept in learner.route.concepts:
            reason = "{} was missed in the exam: review it before the retake."
            yield _revisit(learner, TaskKind.REVIEW, concept, reason)


RULES: tuple[Callable[[Situation], Iterator[Work | Choice]], ...] = (
    continue_the_exam,
    finish_the_problem,
    continue_the_diagnostic,
    check_what_has_lasted,
    unblock_the_assignment,
    review_within_the_share,
    remediate,
    begin_an_exam,
    learn,
    finish_the_lessons,
    begin_an_exam_that_waited,
    review_the_rest,
)


def next_step(begun: Begun) -> Choice:
    return Choice(begun.kind, "The next step of this problem.", None, begun.problem, begun.step)


def _revisit(learner: Situation, kind: TaskKind, concept: ConceptIndex, reason: str) -> Work:
    """Work on a concept that was mastered. Its name goes in the braces of `reason`."""
    reason = reason.format(learner.catalog.concepts[concept].name)
    return Work(kind, ConceptSet.of([concept]), learner.offers_on(concept), reason)


def _review_must_wait(learner: Situation, steps: int) -> bool:
    if reviews.always_come_first(learner):
        return False
    return not reviews.fits(learner, steps) or _keeps_begun_work_waiting(learner, steps)


def _exam_must_wait(learner: Situation, section: int) -> bool:
    if learner.tests.failed.count(section) >= SITTINGS_IN_A_TURN:
        return True
    first_due = next(learner.assigned_routes(), None)
    if first_due and section not in first_due.exams:
        return True
    return _keeps_begun_work_waiting(learner, learner.exams.exam(section).question_count)


def _keeps_begun_work_waiting(learner: Situation, tasks: int) -> bool:
    return bool(must_return(learner, learner.helpful - learner.unwanted, tasks))


def _is_on_the_route(learner: Situation, section: int) -> bool:
    """Whether an exam concerns this route.

    It also does if the route has other work on the exam's concepts, because that work would reveal
    which questions were missed.
    """
    tested = ConceptSet(learner.exams.sections[section])
    return section in learner.route.exams or tested.overlaps(learner.route.related)


def _ready_exam(learner: Situation) -> int | None:
    """The first section on the route that is mastered, owes no review, and is not passed."""
    if not learner.route.exams:
        return None
    mastered = learner.gates.mastered - ConceptSet.of(learner.tests.owed)
    ready = learner.exams.ready(learner.tests, mastered.mask, learner.now)
    return next((section for section in ready if section in learner.route.exams), None)


def _first_question(learner: Situation, section: int) -> Choice:
    paper = learner.setup.paper(learner.state, section)
    asked = _question(learner, lambda gone: learner.papers.first_question(section, paper, gone))
    reason = f"{learner.catalog.sections[section].name} is mastered, so its exam begins."
    return Choice(TaskKind.EXAM, reason, *asked, opens_exam=section)


def _question(learner: Situation, ask: Callable[[int], Question]) -> Question:
    """Choose the exam question that the learner is least likely to mind.

    One with a problem is preferred to one without.
    """
    excluded = learner.request.excluded
    questions = (ask(avoided.mask) for avoided in learner.avoidances(excluded))
    return next((each for each in questions if each[1] is not None), None) or ask(excluded.mask)
