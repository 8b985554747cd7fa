"""A selector that looks ahead to mastery, and picks the problem that wastes the least practice.

A concept's need is the number of right answers in a row that would master it. For each promising
problem, the selector rehearses the rest of the course, assuming that every answer is right.

A rehearsal works on the hardest concept first. That is the one whose problems include the most
other concepts. It is best to do it while those others are still unmastered, so that the practice on
them is not wasted.
"""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from itertools import compress, groupby, islice
from math import inf
from random import Random

from graspkit.course.model import Course
from graspkit.practice.candidates import Candidates
from graspkit.practice.offers import Candidate
from graspkit.practice.view import LearnerView

Steps = tuple[tuple[str, ...], ...]


class _Sizes(dict[int, int]):
    """The number of opportunities in a set of steps. The set is given as a bit mask."""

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
        """Rehearse this shape with all answers right.

        Return the overpractice, and the value of the needs that it meets.
        """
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


class ShapePool:
    """The shapes of each concept, with the lowest `burden` first."""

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
        """The concept's shapes that are on offer, each with its number of offered problems."""
        shapes, places = self._problems[concept]
        for shape, group in groupby(compress(shapes, map(offered.__getitem__, places))):
            yield shape, len(list(group))

    def is_served(self, concept: str, offered: bytes) -> bool:
        return any(map(offered.__getitem__, self._problems[concept][1]))


# These limits keep a pick quick in a course of any size.
MAX_TARGETS = 16  # concepts planned for
MAX_NEED = 8
MAX_WEIGHED = 320  # shapes, over all targets
MAX_LOCKED = 16  # shapes behind a gate, for each target
SHORTLIST = 4  # shapes that a rehearsal chooses among, for each target
OPENINGS = 8  # rehearsals

# Weights, in opportunities of overpractice.
HARDNESS_WORTH = 0.5  # the value of meeting a need, for each unit of the concept's hardness
COMPANION_COST = 0.3  # the cost of meeting a need that other problems would meet anyway
MISS_RISK = 0.5  # how likely a concept is to need one problem more than was planned
OUT_OF_STOCK = 1.0  # the cost of planning to use a problem that was already served
SPARE = 2  # opportunities beyond its need that a concept's hardness allows for


class _Needs(dict[str, int]):
    """Each concept's need, read from the learner on first use."""

    def __init__(self, learner: LearnerView) -> None:
        self._learner = learner

    def __missing__(self, concept: str) -> int:
        needed = self._learner.right_answers_needed(concept)
        need = self[concept] = MAX_NEED if needed is None or needed > MAX_NEED else needed
        return need


class Plan:
    def __init__(
        self, pool: ShapePool, learner: LearnerView, frontier: Sequence[str], offered: bytes
    ) -> None:
        self._pool, self._offered, self._needs = pool, offered, _Needs(learner)
        self._stock: dict[Shape, int] = {}  # problems not yet served
        self._open: dict[Shape, None] = {}  # those on offer now
        targets = self._targets(frontier)
        routes = {
            concept: self._routes(concept, MAX_WEIGHED // len(targets)) for concept in targets
        }
        hardness, self._worth = self._appraise(routes)
        self._prices = {shape: self._price(shape, self._needs) for shape in self._stock}
        self._shortlists = {
            concept: self._shortlist(concept, routes[concept]) for concept in routes
        }
        self._order: dict[str, None] = {}
        for concept in sorted(targets, key=lambda c: -hardness[c] * self._needs[c]):
            self._schedule(concept)

    def pick(self) -> int:
        """The place of the best candidate."""
        openings = sorted(self._open, key=self._prices.__getitem__)[:OPENINGS]
        shapes = [*openings, *(shape for each in self._shortlists.values() for shape in each)]
        involved = {concept for shape in shapes for concept in (*shape.counts, *shape.gates)}
        needs = {concept: self._needs[concept] for concept in involved.union(self._order)}
        best, least = openings[0], inf
        for shape in openings if len(openings) > 1 else ():
            if (cost := self._rehearse(shape, needs.copy(), least)) < least:
                best, least = shape, cost
            if not least:
                break
        return next(place for place in best.places if self._offered[place])

    def _targets(self, frontier: Sequence[str]) -> list[str]:
        """The hardest open concepts that can be served, then those that they would unlock."""
        pool, needs = self._pool, self._needs
        hardest = sorted(frontier, key=pool.least_burden.__getitem__, reverse=True)
        targets = list(
            islice((c for c in hardest if pool.is_served(c, self._offered)), MAX_TARGETS)
        )
        targets += [c for c in hardest[:MAX_TARGETS] if c not in targets]
        for concept in targets:  # this list grows during the loop
            for later in pool.dependents[concept][:MAX_TARGETS]:
                if len(targets) >= MAX_TARGETS:
                    return targets[:MAX_TARGETS]
                gates = pool.course.concepts[later].prerequisites
                is_reached = all(gate in targets or not needs[gate] for gate in gates)
                if is_reached and needs[later] and later not in targets:
                    targets.append(later)
        return targets[:MAX_TARGETS]

    def _routes(self, concept: str, most: int) -> list[Shape]:
        """The least burdensome shapes for a concept: on offer, or still behind a gate."""
        routes = dict(islice(self._pool.in_stock(concept, self._offered), most))
        self._open.update(dict.fromkeys(routes))
        lightest = self._pool.shapes[concept][:MAX_LOCKED]
        locked = {
            shape: len(shape.places)
            for shape in lightest
            if shape.gates
            and shape not in routes
            and any(map(self._needs.__getitem__, shape.gates))
        }
        routes = (routes | locked) or dict.fromkeys(lightest, 0)
        self._stock.update(routes)
        if locked:
            return sorted(routes, key=lambda shape: shape.burden(concept))
        return list(routes)

    def _appraise(
        self, routes: dict[str, list[Shape]]
    ) -> tuple[dict[str, float], defaultdict[str, float]]:
        """Work out each target's hardness, and the value of meeting its needs.

        Hardness is the mean burden of its best routes.
        """
        hardness: dict[str, float] = {}
        dragged: defaultdict[str, float] = defaultdict(float)
        for concept, shapes in routes.items():
            need = self._needs[concept]
            found, total = 0, 0.0
            for shape in shapes:
                supply = max(1, self._stock[shape]) * shape.counts[concept]
                taken, burden = min(supply, need + SPARE - found), shape.burden(concept)
                found, total = found + taken, total + taken * burden
                others = sum(shape.counts.values()) - shape.counts[concept]
                for other, count in shape.counts.items() if burden else ():
                    if other != concept:
                        dragged[other] += count / others * taken * burden * need / (need + SPARE)
                if found == need + SPARE:
                    break
            hardness[concept] = total / max(1, found)
        worth: defaultdict[str, float] = defaultdict(float)
        for concept, hard in hardness.items():
            spoken_for = min(1.0, dragged[concept] / self._needs[concept])
            worth[concept] = HARDNESS_WORTH * hard - COMPANION_COST * spoken_for
        return hardness, worth

    def _price(self, shape: Shape, needs: dict[str, int]) -> float:
        cost, gain = shape.play(needs, self._worth)
        return cost - gain

    def _shortlist(self, concept: str, shapes: list[Shape]) -> list[Shape]:
        """Choose the shapes to rehearse with.

        Half are the cheapest now, and half will be the cheapest once the other concepts are
        mastered.
        """
        need, prices = self._needs[concept], self._prices
        cheapest = sorted(
            shapes, key=lambda shape: prices[shape] / min(need, shape.counts[concept])
        )
        return list(dict.fromkeys(cheapest[: SHORTLIST // 2] + shapes[:SHORTLIST]))[:SHORTLIST]

    def _schedule(self, concept: str) -> None:
        """Add a target to the order of work.

        Its prerequisites that are also targets are added first.
        """
        if concept in self._shortlists and concept not in self._order:
            for gate in self._pool.course.concepts[concept].prerequisites:
                self._schedule(gate)
            self._order[concept] = None

    def _rehearse(self, opening: Shape, needs: dict[str, int], bound: float) -> float:
        """The overpractice on the way to mastery of every target.

        It stops early when the total reaches `bound`.
        """
        used: dict[Shape, int] = {}
        total = self._serve(opening, needs, used)
        for concept in self._order:
            while needs[concept] and total < bound:
                if shape := self._cheapest(concept, needs, used, for_worth=True)[0]:
                    total += self._serve(shape, needs, used)
                else:
                    needs[concept] = 0  # the engine would serve it without a problem
        return total

    def _serve(self, shape: Shape, needs: dict[str, int], used: dict[Shape, int]) -> float:
        cost: float = shape.play(needs, self._worth)[0]
        used[shape] = times = used.get(shape, 0) + 1
        if times > self._stock[shape]:
            cost += OUT_OF_STOCK
        finished = []
        for concept, count in shape.counts.items():
            if needs[concept] > count:
                needs[concept] -= count
            elif needs[concept]:
                needs[concept] = 0
                finished.append(concept)
        for concept in finished:
            if concept in self._shortlists:
                needs[concept] = 1
                cost += MISS_RISK * self._cheapest(concept, needs, used, for_worth=False)[1]
                needs[concept] = 0
        return cost

    def _cheapest(
        self, concept: str, needs: dict[str, int], used: dict[Shape, int], *, for_worth: bool
    ) -> tuple[Shape | None, float]:
        """The shortlisted shape that meets the concept's needs at the lowest price each."""
        best, least, need = None, 0.0, needs[concept]
        for shape in self._shortlists[concept]:
            if shape.gates and any(map(needs.__getitem__, shape.gates)):
                continue
            cost, gain = shape.play(needs, self._worth)
            price = cost - gain if for_worth else float(cost)
            if used.get(shape, 0) >= self._stock[shape]:
                price += OUT_OF_STOCK
            if need > 1:
                price /= min(need, shape.counts[concept])
            if best is None or price < least:
                best, least = shape, price
            if not (least or for_worth):
                break
        return best, least


# In a course this small, learners often come to the same point, so picks are worth remembering.
_FEW_CONCEPTS, _FEW_PROBLEMS = 32, 500
_MAX_REMEMBERED = 8192


class LeastOverpractice:
    """Looks ahead to mastery, and serves the problem that leads there with least overpractice."""

    def __init__(self) -> None:
        self._indexed: tuple[ShapePool, dict[object, int]] | None = None

    def prepare(self, course: Course) -> None:
        self._index(course, "endings")

    def select(self, learner: LearnerView, candidates: Candidates, rng: Random) -> Candidate:
        course, offered, frontier = learner.course, candidates.offered, learner.frontier
        pool, picks = self._index(course, learner.skips)
        if len(course.concepts) > _FEW_CONCEPTS or len(course.problems) > _FEW_PROBLEMS:
            return candidates.at(Plan(pool, learner, frontier, offered).pick())
        point = (offered, frontier, *map(learner.right_answers_needed, course.order))
        if (place := picks.get(point)) is None:
            if len(picks) >= _MAX_REMEMBERED:
                picks.clear()
            place = picks[point] = Plan(pool, learner, frontier, offered).pick()
        return candidates.at(place)

    def _index(self, course: Course, skips: str) -> tuple[ShapePool, dict[object, int]]:
        indexed = self._indexed
        if indexed is None or indexed[0].course is not course or indexed[0].skips != skips:
            indexed = self._indexed = (ShapePool(course, skips), {})
        return indexed
