"""Decides what comes next for a learner. It reads a state and changes none."""

from collections.abc import Iterable
from math import ceil, inf
from typing import NamedTuple

from graspkit.errors import InputError, PluginError
from graspkit.events.types import TESTS, TaskKind
from graspkit.mastery import machine
from graspkit.mastery.fold import Fold
from graspkit.mastery.learner import LearnerState
from graspkit.plugins import Group
from graspkit.practice import exams, reviews
from graspkit.practice.assembly import build_plugin
from graspkit.practice.assessments import Assessments
from graspkit.practice.candidates import Candidates, Offers
from graspkit.practice.gates import FRONTIER, Gatekeeper, Gates
from graspkit.practice.protocols import FastForward, Selector
from graspkit.practice.seeding import LazyRandom
from graspkit.practice.selectors.guided import unseen_lessons
from graspkit.practice.turns import Turns
from graspkit.practice.view import LearnerView

_LEARN = TaskKind.LEARN
# These put mastered concepts to the learner on purpose.
_NEVER_SKIPPED = TESTS | {TaskKind.REMEDIATE}


class Choice(NamedTuple):
    """A task in `Catalog` positions, before it is given an id."""

    kind: TaskKind
    reason: str
    concept: int | None = None  # what to practise, where there is no problem
    problem: int | None = None
    step: int = 0
    opens_exam: int | None = None
    until: float = inf  # when `done` ends, or an exam's time is up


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
        self.keeper = Gatekeeper(self.catalog, self._pool(getattr(self._selector, "pool", None)))
        self.assessments = Assessments(fold, seed)
        self._turns = Turns(fold)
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
        """The next task. `state` must have no test left unmarked: see `Assessments.settled`."""
        if begun := state.begun:
            return Choice(begun.kind, "The next step of this problem.", None, *begun[:2])
        programme = state.programme
        if run := programme.exam:
            reason = f"Question {len(run.answers) + 1} of {len(run.paper)} in the exam."
            question = exams.next_question(run, now)
            return Choice(TaskKind.EXAM, reason, problem=question, until=run.deadline)
        if programme.diagnostic:
            concept, problem = self.assessments.diagnostic_question(programme.diagnostic)
            reason = f"Question {len(programme.diagnostic.answers) + 1} of the diagnostic."
            return Choice(TaskKind.DIAGNOSTIC, reason, concept, problem)
        if programme.checks and programme.checks[0][0] <= now:
            reason = "A check, without help, that {} has lasted."
            return self._revisit(TaskKind.CHECK, reason, state, programme.checks[0][1], now)
        if (due := state.due(now)) and (pressing := reviews.pressing(self.fold, state, due)):
            concept, covered = reviews.next_review(self.fold, state, pressing, now)
            reason = "{} is due for review" + (f", and covers {covered} more." if covered else ".")
            return self._revisit(TaskKind.REVIEW, reason, state, concept, now)
        if programme.owed:
            reason = "{} was missed in the exam: review it before the retake."
            return self._revisit(TaskKind.REVIEW, reason, state, programme.owed[0], now)
        gates = self.keeper.gates(state, due)
        stuck = state.stuck
        if stuck is not None and gates.frontier[stuck] and self.catalog.prerequisites[stuck]:
            concept = reviews.weakest_prerequisite(self.fold, state, stuck, now)
            reason = "{} is the weakest prerequisite of a concept that keeps being missed."
            return self._revisit(TaskKind.REMEDIATE, reason, state, concept, now)
        section = exams.ready_exam(self.keeper, state, gates)
        if section is None or exams.gives_way(state, section):
            if choice := self._learn(state, gates, now):
                return choice
            if section is None:
                return self._done(state)
        reason = f"{self.catalog.sections[section].name} is mastered, so its exam begins."
        first = self.assessments.paper(state, section)[0]
        return Choice(TaskKind.EXAM, reason, problem=first, opens_exam=section)

    def steps_to_skip(self, state: LearnerState, now: float) -> range:
        """The steps of the begun problem to fast-forward, after an answer to the one before."""
        begun = state.begun
        if begun is None or begun.kind in _NEVER_SKIPPED or state.programme.owed:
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
        problem = reviews.problem_to_revisit(self.fold, self.keeper, state, concept, now)
        return Choice(kind, reason.format(self.catalog.concepts[concept].name), concept, problem)

    def _learn(self, state: LearnerState, gates: Gates, now: float) -> Choice | None:
        view = self.view(state, now)
        offered = self._unserved(state, gates) if gates.helpful else self._last_lessons(view, gates)
        if not offered:
            return None
        rng, catalog = LazyRandom((self.seed, state.learner, state.count)), self.catalog
        place = self._select(view, Candidates(self._offers, offered, gates.helpful), rng)
        if others := self._turns.fresher(state, gates, offered, place):
            place = self._select(view, Candidates(self._offers, others, gates.helpful), rng)
        if (concept := place - len(catalog.problems)) >= 0:
            return Choice(_LEARN, f"Learning {catalog.concepts[concept].name}.", concept)
        own = catalog.concepts_of[place]
        names = [catalog.concepts[c].name for c in own if gates.concepts[c] == FRONTIER]
        reason = f"Learning {', '.join(names)}." if names else "More practice on what is mastered."
        return Choice(_LEARN, reason, None, place)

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
        unserved, helpful = gates.eligible & ~state.served, gates.helpful & self._problems
        if unserved & helpful or not helpful:
            return unserved
        others = -1 if state.last_problem is None else ~(1 << state.last_problem)
        return gates.eligible & others if helpful & others else gates.eligible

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
        checks = (ceil(due) for due, _ in state.programme.checks[:1])
        until = min([machine.first_second_due(state.first_due()), *checks])
        if state.mastered.bit_count() == len(self.catalog.concepts):
            return Choice(TaskKind.DONE, "Everything is mastered.", until=until)
        waiting = next(
            concept.id
            for number, concept in enumerate(self.catalog.concepts)
            if state.record(number).stage < machine.MASTERED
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
