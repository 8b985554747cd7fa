"""What each event does to a learner. Live use, replay and simulation all come through here."""

import hashlib
from collections.abc import Sequence
from functools import cached_property

from graspkit.course.catalog import Catalog
from graspkit.events.assistance import Assistance
from graspkit.events.types import TESTS, Event, EventType, TaskKind, task_number
from graspkit.mastery.fitted import Fitted
from graspkit.mastery.learner import Begun, LearnerState
from graspkit.mastery.machine import LEARNING, MASTERED, Record, advance, fresh, refresh
from graspkit.mastery.programme import ProgrammeFold
from graspkit.mastery.rules import Rules
from graspkit.values import to_json

# Raise this when the same events would fold to another state, or the layout of a stored state
# changes. Those are then rebuilt.
FOLD_VERSION = 2

# Reading an enum's member is slow enough to matter on the path of every answer.
_LEARN, _UNAIDED = TaskKind.LEARN, Assistance.NONE
_DIAGNOSTIC, _REMEDIATE = TaskKind.DIAGNOSTIC, TaskKind.REMEDIATE
_MAX_REMEMBERED_NAMES = 100_000

Subject = tuple[tuple[int, ...], int | None]


class Fold:
    """A course with its rules and model: all that decides what state some events lead to."""

    def __init__(self, catalog: Catalog, rules: Sequence[Rules], fitted: Fitted) -> None:
        self.catalog = catalog
        self.rules = tuple(rules)
        self.fitted = fitted
        self._programme = ProgrammeFold(catalog, self.rules)
        untouched = {shared: fresh(shared) for shared in set(rules)}
        self._fresh = tuple(untouched[shared] for shared in rules)
        self._found: dict[object, Subject] = {}

    def start(self, learner: str) -> LearnerState:
        return LearnerState(learner, self._fresh)

    @cached_property
    def fingerprint(self) -> str:
        """Equal for folds that give equal states. Rewording a question does not change it."""
        catalog, model = self.catalog, self.fitted.model
        described = {shared: shared.description() for shared in set(self.rules)}
        facts = (
            FOLD_VERSION,
            catalog.course.courses,
            catalog.course.is_academy,
            [(c.id, c.renamed_from) for c in catalog.concepts],
            [described[shared] for shared in self.rules],
            catalog.encompasses,
            [(problem.id, len(problem.steps)) for problem in catalog.problems],
            catalog.concepts_of,
            [(s.id, s.concepts, s.exam and [s.exam.time_limit_minutes]) for s in catalog.sections],
            to_json(model.with_validity(None)) if model and model.extended else None,
        )
        return hashlib.blake2b(ascii(facts).encode(), digest_size=16).hexdigest()

    def concerns(self, event: Event) -> bool:
        """Whether an event is of this course, or names one of its concepts."""
        return event.course in self.catalog.courses or bool(self.subject(event)[0])

    def subject(self, event: Event) -> Subject:
        """The positions of an event's concepts and problem, as far as this course has them."""
        return self.resolve(event.course, event.concepts, event.problem)

    def resolve(self, course: str, concepts: tuple[str, ...], problem: str | None) -> Subject:
        found = self._found.get((course, concepts, problem))
        if found is None:
            catalog = self.catalog
            numbers = (catalog.find(catalog.concept_at, course, name) for name in concepts)
            found = (
                tuple(dict.fromkeys(number for number in numbers if number is not None)),
                catalog.find(catalog.problem_at, course, problem) if problem else None,
            )
            if len(self._found) >= _MAX_REMEMBERED_NAMES:
                self._found.clear()
            self._found[course, concepts, problem] = found
        return found

    def apply(self, state: LearnerState, event: Event, at: float) -> None:
        """Fold in one event (for an answer, a summed opportunity). `at` is its time in seconds."""
        correct, level, kind = event.correct, event.assistance, event.kind
        names = (event.course, event.concepts, event.problem)
        concepts, problem = self._found.get(names) or self.resolve(*names)
        if correct is None or level is None:
            if event.type is not EventType.SKIP:
                self._programme.apply(state, event, concepts, at)
            elif (begun := state.begun) and (begun.problem, begun.step) == (problem, event.step):
                state.begun = self._after_step(*begun)
            return
        if self.fitted.extended and concepts:
            item = (event.course, event.problem) if event.problem else None
            self.fitted.observe(state, concepts, item, event.step, correct, level)
        if kind is not None or problem is not None:
            self._follow_task(state, event, concepts, problem)
        # A diagnostic's answers reach the estimates through its result, and so count only once.
        counts = kind is not _DIAGNOSTIC
        for concept in concepts:
            rules, old = self.rules[concept], state.records.get(concept) or self._fresh[concept]
            new = advance(old, rules, at, correct, level, counts)
            state.put(concept, old, new)
            if new.misses or state.stuck is not None:
                self._watch_for_trouble(state, concept, old, new, kind)
            if rules.policy.checks.share:
                self._programme.schedule_check(state, concept, old, at)
            if self.catalog.encompasses[concept] and correct and level is _UNAIDED and counts:
                self._credit(state, concept, at)
        if kind in TESTS or state.programme.owed:
            self._programme.answer(state, event, concepts, problem, at)

    def _follow_task(
        self, state: LearnerState, event: Event, concepts: tuple[int, ...], problem: int | None
    ) -> None:
        """Keep track of the problem under way, the pool and the concepts being learned."""
        kind, step = event.kind, event.step or 0
        # The learner's place follows the task served last, whatever the clocks said.
        number = task_number(event.task) if event.task else state.last_task
        if kind is not None and number >= state.last_task:
            state.last_task = number
            state.begun = None if problem is None else self._after_step(problem, step, kind)
        if problem is not None:
            if step:
                return
            bit = 1 << problem
            # Serving a problem again to learn from is how the pool refills.
            state.served = bit if kind is _LEARN and state.served & bit else state.served | bit
            state.seen |= bit
            state.last_problem = problem
            concepts = self.catalog.concepts_of[problem]
        if kind is _LEARN and concepts != state.focus:
            unclaimed = tuple([c for c in concepts if state.record(c).stage <= LEARNING])
            state.focus = unclaimed or state.focus

    def _after_step(self, problem: int, step: int, kind: TaskKind) -> Begun | None:
        more = step + 1 < len(self.catalog.problems[problem].steps)
        return Begun(problem, step + 1, kind) if more else None

    def _credit(self, state: LearnerState, concept: int, at: float) -> None:
        """Implicit review of what the concept encompasses."""
        for target, weight in self.catalog.credits(concept):
            old = state.record(target)
            if (new := refresh(old, self.rules[target], at, weight)) is not old:
                state.put(target, old, new)

    def _watch_for_trouble(
        self, state: LearnerState, concept: int, old: Record, new: Record, kind: TaskKind | None
    ) -> None:
        """Every few misses in a row call for remediation, which lasts while it is itself missed."""
        missed = new.misses > old.misses
        every = self.rules[concept].policy.remediation.stuck_after
        if kind is _REMEDIATE:
            if not (missed and new.stage >= MASTERED):
                state.stuck = None
        elif missed and every and new.misses % every == 0 and old.stage <= LEARNING:
            state.stuck = concept
        elif state.stuck == concept and not missed:
            state.stuck = None
