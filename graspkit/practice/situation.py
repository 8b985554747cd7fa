"""One learner at one moment: the facts that the rules of `next` read."""

from collections.abc import Iterator
from copy import copy
from dataclasses import dataclass
from itertools import compress, groupby

from graspkit.bits import flags, mask_of
from graspkit.course.indexes import NO_CONCEPTS, ConceptIndex, ConceptSet, OfferSet
from graspkit.practice.attempts import step_key
from graspkit.practice.fold import Fold, LearnerState
from graspkit.practice.gates import Gatekeeper
from graspkit.practice.goals import Route, Router
from graspkit.practice.offers import Offers
from graspkit.practice.request import Assigned, Request
from graspkit.practice.view import LearnerView
from graspkit.seeding import LazyRandom


@dataclass(frozen=True, slots=True)
class Setup:
    """The parts of a `Situation` that are the same for every learner of one engine."""

    fold: Fold
    offers: Offers
    gatekeeper: Gatekeeper
    router: Router
    seed: int
    skips: str  # what the Fast-Forward strategy says that it skips
    finishes_lessons: bool  # whether the selector asks for unseen lessons

    def paper(self, state: LearnerState, section: int) -> list[int]:
        """The problems of the learner's next sitting of an exam."""
        catalog, exams = self.fold.catalog, self.fold.assessor.exams
        rng = LazyRandom((self.seed, state.learner, state.assessments.sittings, "exam"))
        bank = exams.exam(section).problems if state.attempts.waiting else ()
        helped = mask_of(
            catalog.problem_at[problem.id]
            for problem in map(catalog.course.problems.__getitem__, bank)
            if step_key(problem.course, (), problem.local_id, 0) in state.attempts.waiting
        )
        papers = self.fold.assessor.papers
        return papers.paper(state.assessments, section, state.practice.seen, helped, rng)


class Situation:
    """A learner's state, with what follows from it at one time and for one request.

    Attributes:
        now: The time, in seconds since 1970.
        catalog: The course, by position. `catalog.concepts[concept]` is a `Concept`.
        offers: All that can be served. `offers.all[offer].problem` is a `Problem`, or None.
        practice: Where the learner is in practice. `practice.pace.last_at` is the time of their
            last answer, or 0.
        tests: Their exams, diagnostic and checks.
        gates: What is mastered and what is open, in the whole course.
        route: What leads to the goal.
        new: The concepts to learn that are open and on the route.
        to_review: The concepts on the route that are due for review.
        learnable: The eligible offers on the route.
        helpful: Those of them that practise a new concept.
        seen: The problems that the learner has ever answered.
        served: The problems answered since their concept last ran out of problems.
        resting: The concepts that get no more tasks until tomorrow.
        barred: The offers that must not be served: the excluded, and those of resting concepts.
        declined: The barred offers, and those that the learner skipped.
        unwanted: The declined offers, and the problem that was just served.
    """

    def __init__(self, setup: Setup, state: LearnerState, now: float, request: Request) -> None:
        self.setup, self.state, self.now, self.request = setup, state, now, request
        self.catalog, self.offers = setup.fold.catalog, setup.offers
        self.tracer, self.exams = setup.fold.tracer, setup.fold.assessor.exams
        self.papers = setup.fold.assessor.papers
        self.practice, self.tests = state.practice, state.assessments
        self.seen, self.served = OfferSet(self.practice.seen), OfferSet(self.practice.served)
        # These are worked out on first use. `cached_property` would take longer than they do.
        self._spinning: ConceptSet | None = None
        self._to_finish: list[ConceptIndex] | None = None

        due = to_review = self._spinning_reviews = NO_CONCEPTS
        if listed := state.knowledge.due(now):
            due = ConceptSet(mask_of(listed))
            # A review that the learner keeps failing takes turns with new work, and does not block
            # it.
            self._spinning_reviews = ConceptSet(self.tracer.resting(state.knowledge, listed))
            to_review = due - self._spinning_reviews
        self.gates = gates = setup.gatekeeper.gates(state, due, to_review)

        self.resting, self.barred = NO_CONCEPTS, request.excluded
        if request.has_days and (resting := self.practice.resting(now)):
            self.resting = ConceptSet.of(resting)
            self.barred |= self.offers.of_concepts(resting)
        self.declined = self.barred
        if self.practice.skipped:
            self.declined |= OfferSet.of(self.practice.skipped)

        if (goal := request.goal_at(now)) is None:
            self.route = setup.router.whole_course
            self.new, self.to_review, self.helpful = gates.new, to_review, gates.helpful
            self.learnable = gates.eligible
        else:
            self.route = route = setup.router.route(goal, gates, self.tests, self.declined)
            self.new, self.to_review = gates.new & route.concepts, to_review & route.concepts
            self.learnable = gates.eligible & route.offers
            self.helpful = self.learnable & route.helpful

        self.unwanted = self.declined
        if self.practice.last_problem is not None:
            self.unwanted = self.unwanted.with_member(self.practice.last_problem)

    def assigned_routes(self) -> Iterator[Route]:
        """The way to each open assignment that is not yet earned. The first one due is first.

        Assignments that are due at the same time share one route.
        """
        for _, same in groupby(self.request.open_assignments(self.now), lambda each: each.due):
            together = list(same)
            to_earn = ConceptSet.union_of(map(self.still_to_earn, together))
            goal = ConceptSet.union_of(each.goal for each in together)
            exams = self.exams.of_goal(goal) - self.tests.passed
            if to_earn or exams:
                yield self.setup.router.route(to_earn, self.gates, self.tests, self.declined, exams)

    def still_to_earn(self, assignment: Assigned) -> ConceptSet:
        """The concepts that keep an assignment from being done.

        After its date, one that was earned and then forgotten is not late work. It is learned
        again when the work that is still to be handed in is done.
        """
        unearned = assignment.goal - self.gates.claimed
        if not unearned or self.now <= assignment.due:
            return unearned
        record = self.state.knowledge.record
        return ConceptSet.of(each for each in unearned if record(each).claimed_at is None)

    def avoidances(self, barred: OfferSet) -> Iterator[OfferSet]:
        """Sets of offers to avoid, from the largest to the smallest.

        The first set has all that the learner might mind, and the last has only `barred`. The
        problem that was just served is allowed again first. Then the skipped ones are, oldest
        first.
        """
        skipped, last = self.practice.skipped, self.practice.last_problem
        if last is not None:
            yield barred | OfferSet.of([*skipped, last])
        while skipped:
            yield barred | OfferSet.of(skipped)
            skipped = skipped[max(len(skipped) // 2, 1) :]
        yield barred

    def offers_on(self, concept: ConceptIndex) -> OfferSet:
        """A concept's eligible problems. If it has none, its offer with no problem."""
        problems = self.offers.problems_of(concept) & self.gates.eligible
        return problems or self.offers.without_problem(ConceptSet.of([concept]))

    def also_helped_by(self, offers: OfferSet) -> "Situation":
        """The same situation, in which these offers count as helpful too."""
        twin = copy(self)
        twin.learnable |= offers
        twin.helpful |= offers
        return twin

    def wheel_spinning(self) -> ConceptSet:
        """The new concepts that have had much practice without mastery, and should give way to
        others.
        """
        if self._spinning is None:
            begun = ConceptSet(self.tracer.resting(self.state.knowledge, self.practice.unfinished))
            self._spinning = (begun | self._spinning_reviews) & self.new
        return self._spinning

    def to_finish(self) -> list[ConceptIndex]:
        """The new concepts that are begun and do not give way. The longest waiting is first."""
        if self._to_finish is None:
            active = self.new - self.wheel_spinning()
            self._to_finish = [concept for concept in self.practice.unfinished if concept in active]
        return self._to_finish

    def unseen_lessons(self) -> OfferSet:
        """The problems of the unseen knowledge points of the concepts that were just mastered."""
        lessons = 0
        for concept in self.practice.focus:
            for mask in (
                self.catalog.lesson_masks(concept) if concept in self.gates.mastered else ()
            ):
                lessons |= 0 if mask & self.practice.seen else mask
        return OfferSet(lessons)

    def frontier(self) -> tuple[str, ...]:
        """The ids of the unmastered concepts on the route whose prerequisites are mastered."""
        frontier = self.gates.frontier & self.route.concepts
        return tuple(compress(self.catalog.course.order, flags(frontier.mask, 0)))

    def view(self) -> LearnerView:
        """The learner as a plugin may see them."""
        setup = self.setup
        return LearnerView(setup.fold, self.state, self.now, setup.skips, lambda: self.new)
