"""Which concept to review or remediate, with which problem, and how often reviews may come."""

from collections.abc import Iterator
from functools import cache
from itertools import chain

from graspkit.bits import lowest, mask_of, members
from graspkit.mastery import machine
from graspkit.practice.fold import Fold
from graspkit.practice.place import RECENT_TASKS, Place
from graspkit.practice.view import Situation


class Reviews:
    """Concepts and problems are `Catalog` positions, and sets of them are masks."""

    def __init__(self, fold: Fold) -> None:
        self._catalog, self._tracer, self._exams = fold.catalog, fold.tracer, fold.assessor.exams
        self._most = int(RECENT_TASKS * fold.catalog.course.policy.review.max_share + 1e-9)
        self.always_first = self._most >= RECENT_TASKS
        self._on_one_concept = mask_of(
            problem for problem, own in enumerate(fold.catalog.concepts_of) if len(own) == 1
        )
        self._no_longer_than = cache(self._with_at_most)

    def room(self, place: Place) -> int:
        """How many review tasks may come now, in a row, without passing their share of any ten."""
        recent, window = place.recent_reviews, (1 << RECENT_TASKS) - 1
        for room in range(self._most):
            recent = (recent << 1 | 1) & window
            if recent.bit_count() > self._most:
                return room
        return self._most

    def fits(self, place: Place, steps: int) -> bool:
        """A problem is never cut short, so one longer than the share waits for all of it."""
        return self.always_first or 0 < min(steps, self._most) <= self.room(place)

    def in_order(self, learner: Situation) -> Iterator[tuple[int, int]]:
        """Concepts to review, best first, each with how many other reviews passing it would clear.

        Those that hold up new work come first, then the longest overdue. A due prerequisite goes
        ahead of its dependents, unless passing one of those would clear all that are before it.
        """
        due, offered = learner.to_review, 0
        for target in chain(self._held_up(learner), self._longest_overdue(learner)):
            behind = due & (self._catalog.ancestors(target) | 1 << target)
            if behind and not offered >> (first := lowest(behind)) & 1:
                offered |= 1 << first
                yield from self._covering(learner, first)

    def weakest_prerequisite(self, learner: Situation, concept: int) -> int:
        """The one least likely to be both learned and still remembered."""

        def strength(prerequisite: int) -> float:
            record = learner.state.knowledge.record(prerequisite)
            kept = machine.retention(record, self._tracer.rules[prerequisite], learner.now)
            return machine.p_learned(record) * (kept or 0.0)

        return min(self._catalog.prerequisites[concept], key=strength)

    def problem(self, learner: Situation, concept: int, pool: int) -> int:
        """The best of a mastered concept's problems in `pool` to put to the learner again."""
        place, gates = learner.state.place, learner.gates
        fitting = -1 if self.always_first else self._no_longer_than(self.room(place))
        for preferred in (
            learner.route.offers,
            ~gates.helpful,  # which would begin another concept
            self._no_longer_than(self._most),
            ~place.served,
            fitting,
            self._on_one_concept,
            ~place.seen,
        ):
            pool = pool & preferred or pool
        problems = self._catalog.problems_of[concept]
        turn = problems[learner.state.knowledge.record(concept).attempts % len(problems)]
        return lowest(pool >> turn << turn or pool)

    def _with_at_most(self, steps: int) -> int:
        return mask_of(
            n for n, each in enumerate(self._catalog.problems) if len(each.steps) <= steps
        )

    def _held_up(self, learner: Situation) -> Iterator[int]:
        """The concepts that only reviews keep shut, begun ones first; then those before an exam."""
        catalog, key, state = self._catalog, learner.gates.key, learner.state
        shut = learner.route.concepts & ~(key.claimed | key.locked | learner.gates.new)
        dependents = chain.from_iterable(
            map(catalog.dependents.__getitem__, members(learner.to_review))
        )
        for concept in chain(state.place.unfinished, dependents):
            needs = catalog.prerequisites[concept]
            if shut >> concept & 1 and all(key.claimed >> each & 1 for each in needs):
                yield concept
        for section in self._exams.ready(state.assessments, key.claimed):
            yield from members(self._exams.sections[section] & learner.to_review)

    def _longest_overdue(self, learner: Situation) -> Iterator[int]:
        records = learner.state.knowledge.records
        yield from sorted(members(learner.to_review), key=lambda concept: records[concept].due)

    def _covering(self, learner: Situation, first: int) -> list[tuple[int, int]]:
        """The reviews that would clear this one, itself included, those that clear most first."""
        choices = [(first, self._cleared(learner, first).bit_count())]
        for concept, _ in self._catalog.creditors(first):
            if learner.to_review >> concept & 1:
                cleared = self._cleared(learner, concept)
                waits = self._catalog.ancestors(concept) & learner.to_review & ~cleared
                if cleared >> first & 1 and not waits:
                    choices.append((concept, cleared.bit_count()))
        return sorted(choices, key=lambda choice: -choice[1])

    def _cleared(self, learner: Situation, concept: int) -> int:
        """The due concepts that a right answer on this one would refresh past this sitting."""
        knowledge, rules, now = learner.state.knowledge, self._tracer.rules, learner.now
        return mask_of(
            target
            for target, weight in self._catalog.credits(concept)
            if now > (record := knowledge.record(target)).due
            and machine.refresh(record, rules[target], now, weight).due > now + machine.SITTING
        )
