"""Decides what comes next for a learner. It reads a state and changes none."""

from collections.abc import Iterator
from math import ceil, inf

from graspkit.assessment.exams import SITTINGS_IN_A_TURN
from graspkit.bits import lowest, mask_of
from graspkit.errors import PluginError
from graspkit.events.types import TESTS, TaskKind
from graspkit.mastery import machine
from graspkit.plugins import Group, build_plugin
from graspkit.practice.attempts import step_key
from graspkit.practice.fast_forward import FastForward
from graspkit.practice.fold import Fold, LearnerState
from graspkit.practice.gates import Gatekeeper
from graspkit.practice.goals import EVERYWHERE, Router
from graspkit.practice.learning import Learning
from graspkit.practice.place import Place
from graspkit.practice.reviews import Reviews
from graspkit.practice.tasks import REASONS, Choice
from graspkit.practice.view import LearnerView, Situation
from graspkit.seeding import LazyRandom

# These put mastered concepts to the learner on purpose.
_NEVER_SKIPPED = TESTS | {TaskKind.REMEDIATE}


class Engine:
    """A fold with the selector, Fast-Forward strategy and seed that steer practice on it.

    Concepts, problems and sections are `Catalog` positions. A goal is a mask of concepts, and what
    is excluded or avoided is a mask of offers, as in `Gates`.
    """

    def __init__(
        self, fold: Fold, selector: object = None, fast_forward: object = None, seed: int = 0
    ) -> None:
        self.fold, self.catalog, self.exams, self.seed = (
            fold,
            fold.catalog,
            fold.assessor.exams,
            seed,
        )
        policy = self.catalog.course.policy
        self._learning = Learning(fold, policy.selector if selector is None else selector, seed)
        self.selector_name = self._learning.selector_name
        self._fast_forward: FastForward
        self.fast_forward_name, self._fast_forward = build_plugin(
            Group.FAST_FORWARD, policy.fast_forward if fast_forward is None else fast_forward
        )
        self._skips = str(getattr(self._fast_forward, "skips", "endings"))
        self._keeper = Gatekeeper(self.catalog, self.exams, self._learning.pool)
        self.router = Router(self.catalog, self.exams)
        self._reviews = Reviews(fold)

    def situation(
        self, state: LearnerState, now: float, goal: int | None = None, excluded: int = 0
    ) -> Situation:
        return Situation(self.fold, self._keeper, self.router, state, now, goal, excluded)

    def choose(
        self, state: LearnerState, now: float, goal: int | None = None, excluded: int = 0
    ) -> Choice:
        """The next task. `state` must have no exam left unmarked: see `step.with_results`."""
        if goal is None and (choice := self._next_step(state.place, -1, excluded)):
            return choice
        learner = self.situation(state, now, goal, excluded)
        if choice := self._next_step(state.place, learner.route.related, excluded):
            return choice
        for pick in (self._test_question, self._open_work):
            for avoided in _avoidances(state.place, excluded):
                if choice := pick(learner, avoided, False):
                    return choice
            # With every problem excluded, the app must ask from its own bank, or skip.
            if choice := pick(learner, excluded, True):
                return choice
        return self._done(learner)

    def open_work_on(
        self, state: LearnerState, concepts: tuple[int, ...], at: float
    ) -> TaskKind | None:
        """The diagnostic, check or remediation that an answer on these concepts counts for."""
        tests, stuck = state.assessments, state.place.stuck
        if (run := tests.diagnostic) and at >= run.started_at:
            names = [self.catalog.concepts[concept].id for concept in concepts]
            if not run.among or all(name in run.among for name in names):
                return TaskKind.DIAGNOSTIC
        if any(due <= at and concept in concepts for due, concept in tests.checks):
            return TaskKind.CHECK
        if stuck is not None and not set(concepts).isdisjoint(self.catalog.prerequisites[stuck]):
            is_later = at >= (state.knowledge.record(stuck).last_at or 0.0)
            weakest = self._reviews.weakest_prerequisite(self.situation(state, at), stuck)
            if is_later and weakest in concepts and stuck not in concepts:
                return TaskKind.REMEDIATE
        return None

    def paper(self, state: LearnerState, section: int) -> list[int]:
        """The problems of the learner's next sitting."""
        rng = LazyRandom((self.seed, state.learner, state.assessments.sittings, "exam"))
        bank = self.exams.exam(section).problems if state.attempts.waiting else ()
        helped = mask_of(
            self.catalog.problem_at[problem.id]
            for problem in map(self.catalog.course.problems.__getitem__, bank)
            if step_key(problem.course, (), problem.local_id, 0) in state.attempts.waiting
        )
        return self.exams.paper(state.assessments, section, state.place.seen, helped, rng)

    def steps_to_skip(self, state: LearnerState, now: float) -> range:
        """The steps of the begun problem to fast-forward, after an answer to the one before."""
        begun = state.place.begun
        if begun is None or begun.kind in _NEVER_SKIPPED or state.assessments.owed:
            return range(0)
        remaining = self.catalog.problems[begun.problem].steps[begun.step :]
        rng = LazyRandom((self.seed, state.learner, state.count, "skip"))
        view = LearnerView(
            self.fold, state, now, self._skips, lambda: self.situation(state, now).new
        )
        try:
            count = self._fast_forward.skip(view, remaining, rng)
        except Exception as error:
            raise PluginError(
                f"The Fast-Forward strategy {self.fast_forward_name!r} failed: {error!r}."
            ) from error
        if type(count) is not int or not 0 <= count <= len(remaining):
            raise PluginError(
                f"The Fast-Forward strategy {self.fast_forward_name!r} returned {count!r}. "
                f"Return a number of steps from 0 to {len(remaining)}."
            )
        return range(begun.step, begun.step + count)

    def _next_step(self, place: Place, related: int, excluded: int) -> Choice | None:
        if (begun := place.begun) is None or excluded >> begun.problem & 1:
            return None
        concepts = self.catalog.concepts_of[begun.problem]
        if begun.kind is not TaskKind.DIAGNOSTIC and not any(related >> c & 1 for c in concepts):
            return None
        reason = "The next step of this problem."
        return Choice(begun.kind, reason, problem=begun.problem, step=begun.step)

    def _test_question(self, learner: Situation, avoided: int, last_resort: bool) -> Choice | None:
        """Of an exam or a diagnostic under way. `last_resort` allows a question with no problem."""
        tests = learner.state.assessments
        # Other work on the exam's concepts would show which of them were missed.
        if (sitting := tests.exam) and (
            learner.route.exams >> sitting.section & 1
            or learner.route.related & self.exams.sections[sitting.section]
        ):
            concept, problem = self.exams.next_question(sitting, avoided)
            reason = f"Question {len(sitting.answers) + 1} of {sitting.size} in the exam."
            deadline = sitting.deadline(learner.now)
            choice = Choice(TaskKind.EXAM, reason, concept, problem, until=deadline)
            return choice if last_resort or problem is not None else None
        if run := tests.diagnostic:
            asked = self.fold.assessor.diagnostic_question(run, avoided, last_resort)
            reason = f"Question {len(run.answers) + 1} of the diagnostic."
            return Choice(TaskKind.DIAGNOSTIC, reason, *asked) if asked else None
        return None

    def _open_work(self, learner: Situation, avoided: int, last_resort: bool) -> Choice | None:
        """A check; else a review, if reviews have room; else new work; else a review anyway."""
        state, reviews = learner.state, self._reviews
        for due_at, concept in state.assessments.checks:
            if due_at <= learner.now and learner.route.concepts >> concept & 1:
                reason = REASONS[TaskKind.CHECK]
                if check := self._revisit(
                    TaskKind.CHECK, reason, learner, concept, avoided, last_resort
                ):
                    return check
        offers = learner.gates.eligible | (
            self.catalog.no_problem(learner.new) if last_resort else 0
        )
        allowed = offers & learner.route.offers & ~avoided
        if not (learner.to_review or state.assessments.owed):
            return self._new_work(learner, allowed, avoided, last_resort)
        review = None
        if reviews.room(state.place) and (review := self._review(learner, avoided, last_resort)):
            steps = self.catalog.length(review.problem)
            gives_way = not reviews.fits(state.place, steps) or (
                not reviews.always_first and self._learning.must_return(learner, allowed, steps)
            )
            if not gives_way:
                return review
        new_work = self._new_work(learner, allowed, avoided, last_resort)
        return new_work or review or self._review(learner, avoided, last_resort)

    def _review(self, learner: Situation, avoided: int, last_resort: bool) -> Choice | None:
        for concept, covered in self._reviews.in_order(learner):
            reason = "{} is due for review" + (f", and covers {covered} more." if covered else ".")
            if review := self._revisit(
                TaskKind.REVIEW, reason, learner, concept, avoided, last_resort
            ):
                return review
        reason = "{} was missed in the exam: review it before the retake."
        for concept in learner.state.assessments.owed:
            if learner.route.concepts >> concept & 1 and (
                review := self._revisit(
                    TaskKind.REVIEW, reason, learner, concept, avoided, last_resort
                )
            ):
                return review
        return None

    def _new_work(
        self, learner: Situation, allowed: int, avoided: int, last_resort: bool
    ) -> Choice | None:
        """Remediation; else an exam; else the selector's pick."""
        state, stuck = learner.state, learner.state.place.stuck
        if stuck is not None and learner.new >> stuck & 1 and self.catalog.prerequisites[stuck]:
            concept = self._reviews.weakest_prerequisite(learner, stuck)
            reason = "{} is the weakest prerequisite of a concept that keeps being missed."
            if choice := self._revisit(
                TaskKind.REMEDIATE, reason, learner, concept, avoided, False
            ):
                return choice
        section = self._ready_exam(learner)
        if (
            section is None
            or state.assessments.failed.count(section) >= SITTINGS_IN_A_TURN
            or self._learning.must_return(learner, allowed, self.exams.exam(section).question_count)
        ):
            view = LearnerView(self.fold, state, learner.now, self._skips, lambda: learner.new)
            if (choice := self._learning.choose(learner, view, allowed)) or section is None:
                return choice
        concept, problem = self.exams.first_question(section, self.paper(state, section), avoided)
        reason = f"{self.catalog.sections[section].name} is mastered, so its exam begins."
        choice = Choice(TaskKind.EXAM, reason, concept, problem, opens_exam=section)
        return choice if last_resort or problem is not None else None

    def _ready_exam(self, learner: Situation) -> int | None:
        tests = learner.state.assessments
        if not self.exams.sections:
            return None
        ready = self.exams.ready(tests, learner.gates.key.mastered & ~mask_of(tests.owed))
        return next((section for section in ready if learner.route.exams >> section & 1), None)

    def _revisit(
        self,
        kind: TaskKind,
        reason: str,
        learner: Situation,
        concept: int,
        avoided: int,
        last_resort: bool,
    ) -> Choice | None:
        """A task on a mastered concept, or None if all that could be asked is avoided."""
        catalog, own = self.catalog, self.catalog.problem_mask(concept) & learner.gates.eligible
        reason = reason.format(catalog.concepts[concept].name)
        if pool := own & ~avoided:
            return Choice(kind, reason, concept, self._reviews.problem(learner, concept, pool))
        if last_resort or not (own or avoided & catalog.no_problem(1 << concept)):
            return Choice(kind, reason, concept)
        return None

    def _done(self, learner: Situation) -> Choice:
        state, route = learner.state, learner.route
        times = [r.due for c, r in state.knowledge.records.items() if route.goal >> c & 1]
        checks = (ceil(due) for due, c in state.assessments.checks if route.goal >> c & 1)
        until = min([machine.first_second_due(min(times, default=inf)), *checks])
        missing = route.goal & ~state.knowledge.mastered & ((1 << len(self.catalog.concepts)) - 1)
        if missing:
            waiting = self.catalog.concepts[lowest(missing)].id
            reason = f"Nothing is open, though {waiting!r} is not mastered. Validate the course."
        else:
            reason = "Everything is mastered." if route is EVERYWHERE else "The goal is met."
        return Choice(TaskKind.DONE, reason, until=until)


def _avoidances(place: Place, excluded: int) -> Iterator[int]:
    """What to keep away from the learner, from the most that is wished to the least that must be.

    The problem just served is the first to be let back, and then skipped ones, oldest first.
    """
    skipped = place.skipped
    if place.last_problem is not None:
        yield excluded | mask_of(skipped) | 1 << place.last_problem
    while skipped:
        yield excluded | mask_of(skipped)
        skipped = skipped[max(len(skipped) // 2, 1) :]
    yield excluded
