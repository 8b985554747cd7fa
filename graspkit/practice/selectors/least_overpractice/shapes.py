"""A pool as the look-ahead sees it: problems reduced to the concepts of their steps."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import compress, groupby

from graspkit.course.model import Course

Steps = tuple[tuple[str, ...], ...]


class _Sizes(dict[int, int]):
    """The opportunities in a set of steps, given as a bit mask."""

    __slots__ = ("_steps",)

    def __init__(self, steps: Steps) -> None:
        self._steps = steps

    def __missing__(self, kept: int) -> int:
        size = self[kept] = sum([len(step) for n, step in enumerate(self._steps) if kept >> n & 1])
        return size


class Shape:
    """Problems whose steps have the same concepts, and so cost and teach the same."""

    __slots__ = ("_kept", "_parts", "_sizes", "counts", "gates", "places")

    def __init__(self, steps: Steps, skips: str, course: Course) -> None:
        # For each concept: the steps that are not skipped when it needs 0, 1, 2... right answers.
        kept: dict[str, list[int]] = {}
        for number, step in enumerate(steps):
            reach = -1 if skips == "none" else 1 << number if skips == "any" else (2 << number) - 1
            for concept in step:
                masks = kept.setdefault(concept, [1])
                masks.append(masks[-1] | reach)
        self._parts = [(concept, len(masks) - 1, masks) for concept, masks in kept.items()]
        self._kept, self._sizes = kept, _Sizes(steps)
        self.counts = {concept: count for concept, count, _ in self._parts}
        self.gates = tuple({gate for c in kept for gate in course.concepts[c].prerequisites})
        self.places: list[int] = []  # among the candidates

    def play(self, needs: Mapping[str, int], worth: Mapping[str, float]) -> tuple[int, float]:
        """The overpractice if every answer is right, and the worth of the needs it would meet."""
        kept, met, gain = 1, 0, 0.0
        for concept, count, masks in self._parts:
            if need := needs[concept]:
                if need > count:
                    need = count
                kept |= masks[need]
                met += need
                gain += need * worth[concept]
        return self._sizes[kept] - met, gain

    def burden(self, concept: str) -> float:
        """The overpractice that an opportunity on this concept costs once all else is mastered."""
        masks, few = self._kept[concept], min(self.counts[concept], 3)
        return (self._sizes[masks[1]] + self._sizes[masks[few]] / few) / 2 - 1


class Pool:
    """Each concept's shapes, the least burdensome first."""

    def __init__(self, course: Course, skips: str) -> None:
        self.course, self.skips = course, skips
        shapes: dict[Steps, Shape] = {}
        for place, problem in enumerate(course.problems.values()):
            steps = tuple([tuple(sorted(step.concepts)) for step in problem.steps])
            if steps not in shapes:
                shapes[steps] = Shape(steps, skips, course)
            shapes[steps].places.append(place)

        self.shapes: dict[str, list[Shape]] = {concept: [] for concept in course.order}
        self.dependents: dict[str, list[str]] = {concept: [] for concept in course.order}
        for shape in shapes.values():
            for concept in shape.counts:
                self.shapes[concept].append(shape)
        self.least_burden: dict[str, float] = {}
        self._problems: dict[str, tuple[Sequence[Shape], Sequence[int]]] = {}
        for place, (concept, own) in enumerate(self.shapes.items(), start=len(course.problems)):
            own.sort(key=lambda shape: shape.burden(concept))
            self.least_burden[concept] = own[0].burden(concept) if own else 0.0
            bare = Shape(((concept,),), skips, course)  # practice without a problem
            bare.places.append(place)
            self._problems[concept] = (
                [shape for shape in (bare, *own) for _ in shape.places],
                [each for shape in (bare, *own) for each in shape.places],
            )
            for prerequisite in course.concepts[concept].prerequisites:
                self.dependents[prerequisite].append(concept)

    def in_stock(self, concept: str, offered: bytes) -> Iterator[tuple[Shape, int]]:
        """The concept's shapes that are on offer, each with the number of its problems that are."""
        shapes, places = self._problems[concept]
        for shape, group in groupby(compress(shapes, map(offered.__getitem__, places))):
            yield shape, len(list(group))

    def is_served(self, concept: str, offered: bytes) -> bool:
        return any(map(offered.__getitem__, self._problems[concept][1]))
