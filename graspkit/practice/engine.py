"""Decides what comes next for a learner. It reads a state and changes none."""

from collections.abc import Iterable
from functools import lru_cache, reduce
from itertools import compress
from math import ceil
from operator import or_

from graspkit.assessment.exams import SITTINGS_IN_A_TURN
from graspkit.errors import InputError, PluginError
from graspkit.events.types import TESTS, TaskKind
from graspkit.mastery import machine
from graspkit.mastery.bits import mask_of
from graspkit.plugins import Group, build_plugin
from graspkit.practice import reviews
from graspkit.practice.candidates import Candidates, Offers, Selector
from graspkit.practice.fast_forward import FastForward
from graspkit.practice.fold import Fold, LearnerState
from graspkit.practice.gates import FRONTIER, Gatekeeper, Gates
from graspkit.practice.selectors.guided import unseen_lessons
from graspkit.practice.tasks import Choice
from graspkit.practice.view import LearnerView
from graspkit.seeding import LazyRandom

# These put mastered concepts to the learner on purpose.
_NEVER_SKIPPED = TESTS | {TaskKind.REMEDIATE}


class Engine:
    """A fold with the selector, Fast-Forward strategy and seed that steer practice on it."""

    def __init__(
        self, fold: Fold, selector: object = None, fast_forward: object = None, seed: int = 0
    ) -> None:
        self.fold, self.catalog, self.seed = fold, fold.catalog, seed
        policy = self.catalog.course.policy
        self._selector: Selector
        self._fast_forward: FastForward
        self.selector_name, self._selector = build_plugin(
            Group.SELECTORS, policy.selector if selector is None else selector
        )
        self.fast_forward_name, self._fast_forward = build_plugin(
            Group.FAST_FORWARD, policy.fast_forward if fast_forward is None else fast_forward
        )
        self.exams = fold.assessor.exams
        pool = self._pool(getattr(self._selector, "pool", None))
        self.keeper = Gatekeeper(self.catalog, self.exams, pool)
        self._reach = lru_cache(maxsize=1024)(self._offers_and_neighbours)
        self._offers = Offers(self.catalog)
        if prepare := getattr(self._selector, "prepare", None):
            try:
                prepare(self.catalog.course)
            except Exception as error:
                raise self._selector_failure(error) from error
        self._problems = (1 << len(self.catalog.problems)) - 1

    def view(self, state: LearnerState, now: float) -> LearnerView:
        return LearnerView(self.fold, self.keeper, state, now, self._fast_forward)

    def choose(self, state: LearnerState, now: float) -> Choice:
        """The next task. `state` must have no exam left unmarked: see `step.settled`."""
        tracer, knowledge, tests = self.fold.tracer, state.knowledge, state.assessments
        if begun := state.place.begun:
            reason = "The next step of this problem."
            return Choice(begun.kind, reason, problem=begun.problem, step=begun.step)
        if sitting := tests.exam:
            reason = f"Question {len(sitting.answers) + 1} of {len(sitting.paper)} in the exam."
            concept, problem = self.exams.next_question(sitting)
            return Choice(TaskKind.EXAM, reason, concept, problem, until=sitting.deadline)
        if (run := tests.diagnostic) and (asked := self.fold.assessor.diagnostic_question(run)):
            reason = f"Question {len(run.answers) + 1} of the diagnostic."
            return Choice(TaskKind.DIAGNOSTIC, reason, *asked)
        if tests.checks and tests.checks[0][0] <= now:
            reason = "A check, without help, that {} has lasted."
            return self._revisit(TaskKind.CHECK, reason, state, tests.checks[0][1], now)
        if (due := knowledge.due(now)) and (pressing := reviews.pressing(tracer, knowledge, due)):
            concept, covered = reviews.next_review(tracer, knowledge, pressing, now)
            reason = "{} is due for review" + (f", and covers {covered} more." if covered else ".")
            return self._revisit(TaskKind.REVIEW, reason, state, concept, now)
        if tests.owed:
            reason = "{} was missed in the exam: review it before the retake."
            return self._revisit(TaskKind.REVIEW, reason, state, tests.owed[0], now)
        gates, stuck = self.keeper.gates(state, due), state.place.stuck
        if stuck is not None and gates.frontier[stuck] and self.catalog.prerequisites[stuck]:
            concept = reviews.weakest_prerequisite(tracer, knowledge, stuck, now)
            reason = "{} is the weakest prerequisite of a concept that keeps being missed."
            return self._revisit(TaskKind.REMEDIATE, reason, state, concept, now)
        section = next(iter(self.exams.ready(tests, gates.mastered)), None)
        if section is None or tests.failed.count(section) >= SITTINGS_IN_A_TURN:
            if choice := self._learn(state, gates, now):
                return choice
            if section is None:
                return self._done(state)
        reason = f"{self.catalog.sections[section].name} is mastered, so its exam begins."
        first = self.paper(state, section)[0]
        return Choice(TaskKind.EXAM, reason, problem=first, opens_exam=section)

    def paper(self, state: LearnerState, section: int) -> list[int]:
        """The problems of the learner's next sitting."""
        rng = LazyRandom((self.seed, state.learner, state.assessments.sittings, "exam"))
        return self.exams.paper(state.assessments, section, state.place.seen, rng)

    def steps_to_skip(self, state: LearnerState, now: float) -> range:
        """The steps of the begun problem to fast-forward, after an answer to the one before."""
        begun = state.place.begun
        if begun is None or begun.kind in _NEVER_SKIPPED or state.assessments.owed:
            return range(0)
        remaining = self.catalog.problems[begun.problem].steps[begun.step :]
        rng = LazyRandom((self.seed, state.learner, state.count, "skip"))
        try:
            count = self._fast_forward.skip(self.view(state, now), remaining, rng)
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

    def _revisit(
        self, kind: TaskKind, reason: str, state: LearnerState, concept: int, now: float
    ) -> Choice:
        problem = reviews.problem_to_revisit(self.fold.tracer, self.keeper, state, concept, now)
        return Choice(kind, reason.format(self.catalog.concepts[concept].name), concept, problem)

    def _learn(self, state: LearnerState, gates: Gates, now: float) -> Choice | None:
        view = self.view(state, now)
        offered = self._unserved(state, gates) if gates.helpful else self._last_lessons(view, gates)
        if not offered:
            return None
        rng, catalog = LazyRandom((self.seed, state.learner, state.count)), self.catalog
        place = self._select(view, Candidates(self._offers, offered, gates.helpful), rng)
        if others := self._fresher(state, gates, offered, place):
            place = self._select(view, Candidates(self._offers, others, gates.helpful), rng)
        if (concept := place - len(catalog.problems)) >= 0:
            return Choice(TaskKind.LEARN, f"Learning {catalog.concepts[concept].name}.", concept)
        own = catalog.concepts_of[place]
        names = [catalog.concepts[c].name for c in own if gates.concepts[c] == FRONTIER]
        reason = f"Learning {', '.join(names)}." if names else "More practice on what is mastered."
        return Choice(TaskKind.LEARN, reason, None, place)

    def _select(self, view: LearnerView, candidates: Candidates, rng: LazyRandom) -> int:
        """The selector's pick, as its place among the offers."""
        try:
            picked = self._selector.select(view, candidates, rng)
        except Exception as error:
            raise self._selector_failure(error) from error
        if picked not in candidates:
            raise PluginError(
                f"The selector {self.selector_name!r} returned something that is not eligible: "
                f"{picked!r:.80}. Return one of the candidates it is given, not its problem or id."
            )
        return self._offers.position[picked]

    def _unserved(self, state: LearnerState, gates: Gates) -> int:
        """The pool, which refills when no unserved problem would help."""
        unserved, helpful = gates.eligible & ~state.place.served, gates.helpful & self._problems
        if unserved & helpful or not helpful:
            return unserved
        others = -1 if state.place.last_problem is None else ~(1 << state.place.last_problem)
        return gates.eligible & others if helpful & others else gates.eligible

    def _fresher(self, state: LearnerState, gates: Gates, offered: int, pick: int) -> int:
        """The offers to choose from instead, if all that the pick would teach has had its turn."""
        bare, tracer, used = pick - len(self.catalog.problems), self.fold.tracer, []
        for concept in self.catalog.concepts_of[pick] if bare < 0 else (bare,):
            if gates.frontier[concept]:
                used.append(tracer.turns_used(state.knowledge, concept))
                if not used[-1]:
                    return 0
        if not used:
            return 0
        frontier = compress(range(len(gates.frontier)), gates.frontier)
        turns = {concept: tracer.turns_used(state.knowledge, concept) for concept in frontier}
        fewest = min(turns.values())
        if fewest == min(used):
            return 0
        resting = [self._reach(concept) for concept in turns if turns[concept] > fewest]
        beside = {c for _, neighbours in resting for c in neighbours if turns.get(c) == fewest}
        shared = reduce(or_, (self._reach(concept)[0] for concept in beside), 0)
        fresher = gates.helpful & (shared | ~reduce(or_, (offers for offers, _ in resting)))
        # Where their problems have all been served, the pool refills early.
        return fresher & offered or fresher

    def _offers_and_neighbours(self, concept: int) -> tuple[int, frozenset[int]]:
        """A concept's offers as a mask, and the concepts it shares a problem with."""
        catalog = self.catalog
        problems, bare = catalog.problems_of[concept], len(catalog.problems) + concept
        neighbours = frozenset[int]().union(*map(catalog.concepts_of.__getitem__, problems))
        return mask_of((*problems, bare), bare + 1), neighbours

    def _last_lessons(self, view: LearnerView, gates: Gates) -> int:
        """With nothing left to master, only the current concepts' unseen knowledge points."""
        if not getattr(self._selector, "finishes_lessons", False):
            return 0
        eligible, concepts = Candidates(self._offers, gates.eligible, 0), view.course.concepts
        return sum(
            1 << self._offers.position[offer]
            for name in view.current
            for offer in unseen_lessons(view, concepts[name], eligible.for_concept(name))
        )

    def _done(self, state: LearnerState) -> Choice:
        checks = (ceil(due) for due, _ in state.assessments.checks[:1])
        until = min([machine.first_second_due(state.knowledge.first_due()), *checks])
        if state.knowledge.mastered.bit_count() == len(self.catalog.concepts):
            return Choice(TaskKind.DONE, "Everything is mastered.", until=until)
        waiting = next(
            concept.id
            for number, concept in enumerate(self.catalog.concepts)
            if state.knowledge.record(number).stage < machine.MASTERED
        )
        reason = f"Nothing is open, though {waiting!r} is not mastered. Validate the course."
        return Choice(TaskKind.DONE, reason, until=until)

    def _selector_failure(self, error: Exception) -> PluginError:
        return PluginError(f"The selector {self.selector_name!r} failed: {error!r}.")

    def _pool(self, problem_ids: Iterable[str] | None) -> list[int] | None:
        if problem_ids is None:
            return None
        if isinstance(problem_ids, str) or not isinstance(problem_ids, Iterable):
            raise PluginError(f"The pool of the selector {self.selector_name!r} must list ids.")
        try:
            return [self.catalog.problem_number(name) for name in problem_ids]
        except InputError as error:
            raise PluginError(f"The selector {self.selector_name!r}: {error}") from None
