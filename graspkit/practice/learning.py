"""New work: which problems the selector may choose from, and its pick."""

from collections.abc import Iterable
from functools import reduce
from math import inf
from operator import or_

from graspkit.bits import mask_of, members
from graspkit.errors import InputError, PluginError
from graspkit.events.types import TaskKind
from graspkit.mastery.memory import DAY
from graspkit.plugins import Group, build_plugin
from graspkit.practice.candidates import Candidates, Offers, Selector
from graspkit.practice.fold import Fold, LearnerState
from graspkit.practice.goals import EVERYWHERE
from graspkit.practice.selectors.guided import unseen_lessons
from graspkit.practice.tasks import REASONS, Choice
from graspkit.practice.view import LearnerView, Situation
from graspkit.seeding import LazyRandom

# A concept whose problems are used up rests for this many tasks, so that an answer just seen is
# not simply recalled. It waits for no more than the second number.
_REST, _LONGEST_WAIT = 2, 5
# A concept left unfinished for this long was begun in an earlier sitting.
_OVERNIGHT = DAY / 2


class Learning:
    """Narrows the eligible problems, so that no selector can break gating or abandon a concept.

    Concepts are `Catalog` positions, and sets of offers are masks as in `Gates`.
    """

    def __init__(self, fold: Fold, selector: object, seed: int) -> None:
        self._catalog, self._tracer, self._seed = fold.catalog, fold.tracer, seed
        self._selector: Selector
        self.selector_name, self._selector = build_plugin(Group.SELECTORS, selector)
        self.pool = self._pool(getattr(self._selector, "pool", None))
        self._offers = Offers(fold.catalog)
        if prepare := getattr(self._selector, "prepare", None):
            try:
                prepare(fold.catalog.course)
            except Exception as error:
                raise self._failure(error) from error

    def must_return(self, learner: Situation, allowed: int, ahead: int = 0) -> int:
        """The offers of a begun concept that has used up its problems and must now come back.

        `ahead` is the number of tasks that would otherwise come first.
        """
        place, least = learner.state.place, min(_REST, _LONGEST_WAIT + 1 - ahead)
        for concept, last in place.unfinished.items():
            if place.tasks - last < least:
                break
            if not self._own(concept) & allowed & ~place.seen and (
                own := self._unfinished(learner, concept, allowed)
            ):
                return own & ~place.served or own
        return 0

    def choose(self, learner: Situation, view: LearnerView, allowed: int) -> Choice | None:
        """The selector's pick among the `allowed` offers, or None if none would teach anything."""
        state, helpful = learner.state, allowed & self._helpful(learner)
        if not helpful:
            offered = self._last_lessons(learner, view, allowed)
            return self._choice(learner, self._select(view, state, offered, 0)) if offered else None
        # Recycling frees a problem only for as long as it helps.
        unserved = allowed & ~state.place.served & (helpful | ~state.place.seen)
        offered = (
            self.must_return(learner, allowed)
            or self._left_overnight(learner, allowed)
            or (unserved if unserved & helpful else allowed)
        )
        pick = self._select(view, state, offered, helpful)
        if fresher := self._instead_of_wheel_spinning(learner, helpful, pick):
            pick = self._select(view, state, fresher & unserved or fresher, helpful)
        steps = len(self._offers.all[pick].steps)
        if steps > _REST and (owed := self.must_return(learner, allowed, steps)):
            pick = pick if owed >> pick & 1 else self._select(view, state, owed, helpful)
        return self._choice(learner, pick)

    def _own(self, concept: int) -> int:
        return self._catalog.problem_mask(concept) | self._catalog.no_problem(1 << concept)

    def _offers_of(self, concepts: int) -> int:
        masks = map(self._catalog.problem_mask, members(concepts))
        return reduce(or_, masks, self._catalog.no_problem(concepts))

    def _helpful(self, learner: Situation) -> int:
        """The offers with a new concept that is on the way."""
        if learner.route is EVERYWHERE:
            return learner.gates.helpful | self._catalog.no_problem(learner.new)
        return self._offers_of(learner.new)

    def _unfinished(self, learner: Situation, concept: int, allowed: int) -> int:
        """A begun concept's offers, if it is open and is not giving way for wheel-spinning."""
        is_open = learner.new >> concept & 1
        if not is_open or self._tracer.turns_used(learner.state.knowledge, concept):
            return 0
        return self._own(concept) & allowed

    def _left_overnight(self, learner: Situation, allowed: int) -> int:
        """The offers of the concept that has waited longest, if it is from an earlier sitting."""
        state = learner.state
        for concept in state.place.unfinished:
            if learner.now - (state.knowledge.records[concept].last_at or 0.0) < _OVERNIGHT:
                break
            if own := self._unfinished(learner, concept, allowed):
                return own & ~state.place.served or own
        return 0

    def _instead_of_wheel_spinning(self, learner: Situation, helpful: int, pick: int) -> int:
        """Other offers, if the pick teaches only wheel-spinning concepts, which give way.

        They do not give way to a repeat of what is mastered, or they might never come back.
        """
        knowledge, own = learner.state.knowledge, self._offers.concepts[pick]
        used = [self._tracer.turns_used(knowledge, c) for c in own if learner.new >> c & 1]
        if not (all(used) if used else learner.state.place.seen >> pick & 1):
            return 0
        touched = [concept for concept in knowledge.records if learner.new >> concept & 1]
        if not (resting := self._tracer.resting(knowledge, touched)):
            return 0
        beside = reduce(or_, map(self._catalog.neighbours, members(resting)), 0)
        shared = self._offers_of(beside & learner.new & ~resting)
        if fresher := helpful & (shared | ~self._offers_of(resting)):
            return fresher
        # Only wheel-spinning concepts are open, so they take turns.
        turns = {
            concept: self._tracer.turns_used(knowledge, concept)
            for concept in members(resting)
            if self._own(concept) & helpful
        }
        fewest, picked = min(turns.values()), min(used, default=inf)
        waiting = mask_of(concept for concept in turns if turns[concept] == fewest < picked)
        return helpful & self._offers_of(waiting)

    def _last_lessons(self, learner: Situation, view: LearnerView, allowed: int) -> int:
        """With the whole course mastered, only the current concepts' unseen knowledge points."""
        if learner.route is not EVERYWHERE or not getattr(self._selector, "finishes_lessons", 0):
            return 0
        eligible, concepts = Candidates(self._offers, allowed, 0), view.course.concepts
        lessons = 0
        for name in filter(view.is_mastered, view.current):
            lessons |= unseen_lessons(view, concepts[name], eligible)
        return lessons

    def _select(self, view: LearnerView, state: LearnerState, offered: int, helpful: int) -> int:
        """The selector's pick, as its place among the offers."""
        candidates = Candidates(self._offers, offered, helpful)
        rng = LazyRandom((self._seed, state.learner, state.count))
        try:
            picked = self._selector.select(view, candidates, rng)
        except Exception as error:
            raise self._failure(error) from error
        if picked not in candidates:
            raise PluginError(
                f"The selector {self.selector_name!r} returned something that is not eligible: "
                f"{picked!r:.80}. Return one of the candidates it is given, not its problem or id."
            )
        return self._offers.position[picked]

    def _choice(self, learner: Situation, pick: int) -> Choice:
        catalog, own = self._catalog, self._offers.concepts[pick]
        names = [catalog.concepts[concept].name for concept in own if learner.new >> concept & 1]
        reason = (
            REASONS[TaskKind.LEARN].format(", ".join(names))
            if names
            else "More practice on what is mastered."
        )
        if pick < len(catalog.problems):
            return Choice(TaskKind.LEARN, reason, problem=pick)
        return Choice(TaskKind.LEARN, reason, concept=own[0])

    def _failure(self, error: Exception) -> PluginError:
        return PluginError(f"The selector {self.selector_name!r} failed: {error!r}.")

    def _pool(self, problem_ids: Iterable[str] | None) -> list[int] | None:
        if problem_ids is None:
            return None
        if isinstance(problem_ids, str) or not isinstance(problem_ids, Iterable):
            raise PluginError(f"The pool of the selector {self.selector_name!r} must list ids.")
        try:
            return [self._catalog.problem_number(name) for name in problem_ids]
        except InputError as error:
            raise PluginError(f"The selector {self.selector_name!r}: {error}") from None
