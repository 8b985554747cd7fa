"""Decides what comes next for a learner, by running the rules. It never changes a state."""

from graspkit.course.indexes import NO_OFFERS, ConceptIndex, ConceptSet, OfferIndex, OfferSet
from graspkit.errors import PluginError
from graspkit.events.types import TESTS, TaskKind
from graspkit.plugins import Group, build_plugin
from graspkit.practice import reviews, rules
from graspkit.practice.ending import done, review_early
from graspkit.practice.fast_forward import FastForward
from graspkit.practice.fold import Fold, LearnerState
from graspkit.practice.gates import Gatekeeper
from graspkit.practice.goals import Router
from graspkit.practice.narrowing import narrowed
from graspkit.practice.offers import Offers
from graspkit.practice.request import WHOLE_COURSE, Request
from graspkit.practice.rules import Work
from graspkit.practice.selecting import CheckedSelector
from graspkit.practice.situation import Setup, Situation
from graspkit.practice.tasks import REASONS, Choice
from graspkit.practice.view import LearnerView
from graspkit.seeding import LazyRandom

# These tasks ask about mastered concepts on purpose, so Fast-Forward must not skip their steps.
_NEVER_SKIPPED = TESTS | {TaskKind.REMEDIATE}


class Engine:
    """A fold, with the selector, Fast-Forward strategy and seed that steer practice on it."""

    def __init__(
        self, fold: Fold, selector: object = None, fast_forward: object = None, seed: int = 0
    ) -> None:
        self.fold, self.catalog, self.seed = fold, fold.catalog, seed
        self.exams = fold.assessor.exams
        self._own, self._given = self, (selector, fast_forward)
        self._under_profiles: dict[str | None, Engine] = {fold.profile: self}
        policy, offers = self.catalog.course.policy, Offers(self.catalog)
        self._selector = CheckedSelector(offers, policy.selector if selector is None else selector)
        self.selector_name = self._selector.name
        self._fast_forward: FastForward
        self.fast_forward_name, self._fast_forward = build_plugin(
            Group.FAST_FORWARD, policy.fast_forward if fast_forward is None else fast_forward
        )
        self.router = Router(offers, self.exams)
        self._setup = Setup(
            fold=fold,
            offers=offers,
            gatekeeper=Gatekeeper(offers, self.exams, self._selector.pool),
            router=self.router,
            seed=seed,
            skips=str(getattr(self._fast_forward, "skips", "endings")),
            finishes_lessons=self._selector.finishes_lessons,
        )

    def under(self, profile: str | None) -> "Engine":
        """The engine for learners with a profile.

        A plugin that the profile names replaces the tutor's own.
        """
        if profile not in self._under_profiles:
            fold, (selector, fast_forward) = self.fold.under(profile), self._own._given
            policy, usual = fold.catalog.course.policy, self._own.catalog.course.policy
            engine = Engine(
                fold,
                selector if policy.selector == usual.selector else None,
                fast_forward if policy.fast_forward == usual.fast_forward else None,
                self.seed,
            )
            engine._own, engine._under_profiles = self._own, self._under_profiles
            self._under_profiles[profile] = engine
        return self._under_profiles[profile]

    def situation(
        self, state: LearnerState, now: float, request: Request = WHOLE_COURSE
    ) -> Situation:
        return Situation(self._setup, state, now, request)

    def choose(self, state: LearnerState, now: float, request: Request = WHOLE_COURSE) -> Choice:
        """The next task. `state` must have no exam left unmarked: see `step.with_results`."""
        # This is what `finish_the_problem` gives. Most tasks are such steps, so it saves much time.
        begun = None if state.assessments.exam else state.practice.begun
        if begun and request.is_plain and not state.practice.resting(now):
            return rules.next_step(begun)

        learner = Situation(self._setup, state, now, request)
        put_off: list[Work] = []
        for rule in rules.RULES:
            for work in rule(learner):
                if isinstance(work, Choice):
                    return work
                if not work.offers <= learner.unwanted:
                    return self._serve(learner, work, learner.unwanted)
                put_off.append(work)
        return self._least_unwanted(learner, put_off) or review_early(learner) or done(learner)

    def open_work_on(
        self, state: LearnerState, concepts: tuple[ConceptIndex, ...], at: float
    ) -> TaskKind | None:
        """The diagnostic or check that an answer on these concepts counts for."""
        tests = state.assessments
        if (run := tests.diagnostic) and at >= run.started_at:
            names = [self.catalog.concepts[concept].id for concept in concepts]
            if not run.among or all(name in run.among for name in names):
                return TaskKind.DIAGNOSTIC
        if any(due <= at and concept in concepts for due, concept in tests.checks):
            return TaskKind.CHECK
        return None

    def paper(self, state: LearnerState, section: int) -> list[int]:
        """The problems of the learner's next sitting of an exam."""
        return self._setup.paper(state, section)

    def steps_to_skip(self, state: LearnerState, now: float) -> range:
        """The steps of the begun problem to fast-forward, after an answer to the one before."""
        begun = state.practice.begun
        if begun is None or begun.kind in _NEVER_SKIPPED or state.assessments.owed:
            return range(0)
        remaining = self.catalog.problems[begun.problem].steps[begun.step :]
        rng = LazyRandom((self.seed, state.learner, state.count, "skip"))
        view = LearnerView(
            self.fold, state, now, self._setup.skips, lambda: self.situation(state, now).new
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

    def _least_unwanted(self, learner: Situation, put_off: list[Work]) -> Choice | None:
        """Choose a task when every open offer was just served, was skipped or is excluded."""
        for avoided in learner.avoidances(learner.barred):
            for work in put_off:
                if not work.offers <= avoided:
                    return self._serve(learner, work, avoided)
        # Where all of a concept's problems are excluded, the app must ask from its own bank.
        for work in put_off:
            excluded = learner.request.excluded
            lacking = ConceptSet.of(c for c in work.concepts if learner.offers_on(c) <= excluded)
            if bare := learner.offers.without_problem(lacking) - learner.barred:
                work = work._replace(offers=bare)
                return self._serve(learner.also_helped_by(bare), work, learner.barred)
        return None

    def _serve(self, learner: Situation, work: Work, avoided: OfferSet) -> Choice:
        """Choose one of the work's offers, and make its task.

        At least one offer must not be in `avoided`.
        """
        offers = work.offers - avoided
        if work.kind is not TaskKind.LEARN:
            concept = work.concepts.lowest()
            problem = learner.offers.problem(reviews.best_offer(learner, concept, offers))
            return Choice(work.kind, work.reason, concept, problem)
        if not work.concepts:  # lessons on what is mastered
            return _learning_task(learner, self._selector.select(learner, offers, NO_OFFERS))
        # Beside the helpful offers, a selector may pick a problem on what is mastered.
        candidates = narrowed(learner, learner.learnable - avoided)
        return _learning_task(learner, self._selector.select(learner, candidates, offers))


def _learning_task(learner: Situation, offer: OfferIndex) -> Choice:
    concepts, problem = learner.offers.concepts[offer], learner.offers.problem(offer)
    names = [learner.catalog.concepts[each].name for each in concepts if each in learner.new]
    reason = "More practice on what is mastered."
    if names:
        reason = REASONS[TaskKind.LEARN].format(", ".join(names))
    return Choice(TaskKind.LEARN, reason, concepts[0] if problem is None else None, problem)
