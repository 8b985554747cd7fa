"""Numbers the parts of a course.

The engine works with these positions, while callers and events use ids.
"""

import copy
import heapq
from collections import ChainMap
from collections.abc import Iterable, Mapping, Sequence
from functools import cache, cached_property, lru_cache
from statistics import fmean
from typing import TypeVar

from graspkit.bits import mask_of
from graspkit.course.indexes import ConceptIndex, OfferIndex, ProblemIndex
from graspkit.course.model import Concept, Course, Problem, Section
from graspkit.course.profiles import with_profile
from graspkit.errors import InputError, NotFoundError, suggestion

# Implicit credit reaches this many concepts at most: those with the strongest paths.
MAX_CREDITED = 32

_LONGEST_ECHO = 100
# A guess can be certain to be right, as when all items to be ordered are equal. Events and the
# predictor need a chance below 1, so this is the limit.
_SUREST_GUESS = 0.99

Credits = tuple[tuple[ConceptIndex, float], ...]
Index = TypeVar("Index", bound=int)


@lru_cache(maxsize=65536)
def full_name(course: str, stored_id: str) -> str:
    """Expand an id in an event of `course` to `:course-id:local-id`, which means the same in every
    course.
    """
    return stored_id if stored_id.startswith(":") else f":{course}:{stored_id}"


class Catalog:
    """Concepts are numbered prerequisites first; problems and sections in file order."""

    def __init__(self, course: Course) -> None:
        self.course = course
        self.courses = frozenset(course.courses)
        self.concepts = tuple(course.concepts[name] for name in course.order)
        self.problems = tuple(course.problems.values())
        self.sections = tuple(course.sections.values())
        self.concept_at = {name: ConceptIndex(n) for n, name in enumerate(course.order)}
        self.problem_at = {
            name: ProblemIndex(OfferIndex(n)) for n, name in enumerate(course.problems)
        }
        self.section_at = {name: number for number, name in enumerate(course.sections)}
        for number, concept in enumerate(self.concepts):
            for old in concept.renamed_from:
                self.concept_at[self.public_id(concept.course, old)] = ConceptIndex(number)

        self.prerequisites = tuple(self.numbers(c.prerequisites) for c in self.concepts)
        self.dependents = self._by_concept(self.numbers(course.order), self.prerequisites)
        self.concepts_of = tuple(self.numbers(problem.concepts) for problem in self.problems)
        self.problems_of = self._by_concept(self.problem_at.values(), self.concepts_of)
        self.encompasses = tuple(
            tuple(zip(self.numbers(c.encompassing), c.encompassing.values(), strict=True))
            for c in self.concepts
        )
        self.locate = lru_cache(maxsize=65536)(self._locate)
        self.stored_concepts = cache(self._stored_concepts)
        self.difficulty_and_guess = cache(self._difficulty_and_guess)
        self.lesson_masks = lru_cache(maxsize=16384)(self._lesson_masks)
        self.problem_mask = lru_cache(maxsize=16384)(lambda c: mask_of(self.problems_of[c]))
        self.neighbours = lru_cache(maxsize=4096)(self._neighbours)
        self.ancestors = lru_cache(maxsize=4096)(self._ancestors)
        self.credits = cache(self._credits)
        self.creditors = cache(self._creditors)

    def with_profile(self, name: str) -> "Catalog":
        """The catalog of the course under one of its profiles. Only what policies set differs."""
        twin = copy.copy(self)
        twin.course = with_profile(self.course, name)
        twin.concepts = tuple(twin.course.concepts[concept.id] for concept in self.concepts)
        twin.problems = tuple(twin.course.problems.values())
        twin.difficulty_and_guess = cache(twin._difficulty_and_guess)
        return twin

    def numbers(self, concept_ids: Iterable[str]) -> tuple[ConceptIndex, ...]:
        return tuple([self.concept_at[name] for name in concept_ids])

    def concept_number(self, name: object) -> ConceptIndex:
        """The position of a concept that a caller names, by its id or a former one."""
        return self._number("concept", name, self.concept_at)

    def problem_number(self, name: object) -> ProblemIndex:
        return self._number("problem", name, self.problem_at)

    def section_number(self, name: object) -> int:
        return self._number("section", name, self.section_at)

    @cached_property
    def groups(self) -> dict[str, tuple[str, ...]]:
        """The concepts of each goal, section, and course of an academy, by its id.

        Where ids are equal, a goal comes first, then a concept, and then a section.
        """
        course, groups = self.course, dict[str, tuple[str, ...]]()
        for name in course.courses if course.is_academy else ():
            groups[name] = tuple(c.id for c in course.concepts.values() if c.course == name)
        groups |= {s.id: s.concepts for s in self.sections if s.id not in self.concept_at}
        return groups | {goal.id: goal.concepts for goal in course.goals.values()}

    def goal_concepts(self, goal: object) -> tuple[ConceptIndex, ...]:
        """The concepts that a caller means by the id of a group or a concept, or by several."""
        names = goal if isinstance(goal, Iterable) and not isinstance(goal, str) else [goal]
        groups, concepts = self.groups, dict[ConceptIndex, None]()
        for name in names:
            if isinstance(name, str) and name in groups:
                concepts.update(dict.fromkeys(self.numbers(groups[name])))
            else:
                known = ChainMap(self.concept_at, dict.fromkeys(groups, ConceptIndex(0)))
                concepts[self._number("goal or concept", name, known)] = None
        if not concepts:
            raise InputError("The goal has no concepts. Name some, or pass goal=None for all.")
        return tuple(concepts)

    def length(self, problem: int | None) -> int:
        """The number of steps. Practice with no problem has one."""
        return 1 if problem is None else len(self.problems[problem].steps)

    def offer(self, concepts: Sequence[int], problem: ProblemIndex | None) -> OfferIndex | None:
        """The position of a task's offer.

        The problems come first, and then one offer for each concept with no problem.
        """
        if problem is None and concepts:
            return OfferIndex(len(self.problems) + concepts[0])
        return problem

    def no_problem(self, concepts: int) -> int:
        """The offers to practise these concepts with no problem, which follow the problems."""
        return concepts << len(self.problems)

    def public_id(self, course: str, local_id: str) -> str:
        return f"{course}:{local_id}" if self.course.is_academy else local_id

    def stored_id(self, course: str, item: Concept | Problem | Section) -> str:
        """How an event of `course` names a concept, problem or section.

        The leading colon keeps another course's apart from a local id such as `math:sums`.
        """
        return item.local_id if item.course == course else f":{item.course}:{item.local_id}"

    def stored_ids(self, course: str, concepts: Iterable[int]) -> tuple[str, ...]:
        return tuple([self.stored_id(course, self.concepts[concept]) for concept in concepts])

    def _stored_concepts(self, problem: int, step: int) -> tuple[str, ...]:
        """How an event of a problem's course names the concepts of one of its steps."""
        asked = self.problems[problem]
        return self.stored_ids(asked.course, self.numbers(asked.steps[step].concepts))

    def _difficulty_and_guess(self, problem: int, step: int | None) -> tuple[float, float]:
        """A problem's stated difficulty, and the chance that a blind guess at a step is right."""
        asked = self.problems[problem]
        # The problem may no longer have this step, after a course edit.
        steps = () if step is None else asked.steps[step : step + 1]
        guess = fmean([each.blind_chance for each in steps or asked.steps])
        return float(asked.difficulty), min(guess, _SUREST_GUESS)

    def find(self, positions: Mapping[str, Index], course: str, stored_id: str) -> Index | None:
        """The position of what an event of `course` names, if it is (still) in this course."""
        if course in self.courses and (name := self.public_id(course, stored_id)) in positions:
            return positions[name]
        owner, _, local_id = stored_id[1:].partition(":")
        if stored_id.startswith(":") and owner != course and owner in self.courses:
            return positions.get(self.public_id(owner, local_id))
        return None

    def _locate(
        self, course: str, concepts: tuple[str, ...], problem: str | None
    ) -> tuple[tuple[ConceptIndex, ...], ProblemIndex | None]:
        """The positions of an event's concepts and problem.

        Those that this course does not have are left out.
        """
        numbers = (self.find(self.concept_at, course, name) for name in concepts)
        return (
            tuple(dict.fromkeys(number for number in numbers if number is not None)),
            self.find(self.problem_at, course, problem) if problem else None,
        )

    def _lesson_masks(self, concept: int) -> tuple[int, ...]:
        """The problems of each of a concept's knowledge points, as masks."""
        points = self.concepts[concept].knowledge_points
        return tuple(
            mask_of(self.problem_at[each.id] for each in point.problems) for point in points
        )

    def _neighbours(self, concept: int) -> int:
        """The concepts that share a problem with this one, as a mask."""
        return mask_of({c for p in self.problems_of[concept] for c in self.concepts_of[p]})

    def _ancestors(self, concept: int) -> int:
        """A concept's prerequisites at any depth, as a mask."""
        found, pending = set[int](), [concept]
        while pending:
            new = set(self.prerequisites[pending.pop()]) - found
            found |= new
            pending += new
        return mask_of(found)

    def _credits(self, concept: int) -> Credits:
        """The concepts that this one encompasses, each with its strongest path's weight."""
        return _strongest_paths(concept, self.encompasses)

    def _creditors(self, concept: int) -> Credits:
        """The concepts that encompass this one."""
        return _strongest_paths(concept, self._encompassed_by)

    @cached_property
    def unlocks(self) -> tuple[int, ...]:
        """For each concept, how many others have it among their prerequisites, at any depth."""
        counts = [0] * len(self.concepts)
        below: dict[int, int] = {}  # each set is dropped once used, so a chain takes little memory
        for concept in reversed(range(len(self.concepts))):
            reached = below.pop(concept, 0)
            counts[concept] = reached.bit_count()
            for prerequisite in self.prerequisites[concept]:
                bit = 1 << (len(counts) - concept)
                below[prerequisite] = below.get(prerequisite, 0) | reached | bit
        return tuple(counts)

    @cached_property
    def _encompassed_by(self) -> list[list[tuple[int, float]]]:
        edges: list[list[tuple[int, float]]] = [[] for _ in self.concepts]
        for concept, targets in enumerate(self.encompasses):
            for target, weight in targets:
                edges[target].append((concept, weight))
        return edges

    def _by_concept(
        self, owners: Iterable[Index], groups: Sequence[tuple[int, ...]]
    ) -> tuple[tuple[Index, ...], ...]:
        """Build the reverse index: for each concept, the owners of the groups that contain it."""
        inverse: list[list[Index]] = [[] for _ in self.concepts]
        for number, concepts in zip(owners, groups, strict=True):
            for concept in concepts:
                inverse[concept].append(number)
        return tuple(map(tuple, inverse))

    def _number(self, noun: str, name: object, positions: Mapping[str, Index]) -> Index:
        if not isinstance(name, str):
            raise InputError(f"A {noun} id is text, not {type(name).__name__}: got {name!r:.60}.")
        if name in positions:
            return positions[name]
        name = name[:_LONGEST_ECHO]
        qualified = [full for full in positions if full.partition(":")[2] == name]
        hint = f" Did you mean {qualified[0]!r}?" if qualified else suggestion(name, positions)
        raise NotFoundError(f"The course {self.course.id!r} has no {noun} {name!r}.{hint}")


def _strongest_paths(start: int, edges: Sequence[Sequence[tuple[int, float]]]) -> Credits:
    """Dijkstra's search on products of weights, which stops after the strongest few."""
    found: dict[ConceptIndex, float] = {}
    queue = [(-1.0, start)]
    while queue and len(found) <= MAX_CREDITED:
        negated, concept = heapq.heappop(queue)
        if concept not in found and negated < 0:
            found[ConceptIndex(concept)] = -negated
            for target, weight in edges[concept]:
                heapq.heappush(queue, (negated * weight, target))
    return tuple(found.items())[1:]
