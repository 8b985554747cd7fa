"""One pick: rehearse the way to mastery from each promising problem, and take the cheapest.

A concept's need is the right answers in a row that would master it. A rehearsal takes every
answer to be right, and works on the hardest concept first: the one whose problems drag in most
others. Those others should still be unmastered then, so that practising them is not wasted.
"""

from collections import defaultdict
from collections.abc import Sequence
from itertools import islice
from math import inf

from graspkit.practice.selectors.least_overpractice.shapes import Pool, Shape
from graspkit.practice.view import LearnerView

# What bounds the time of a pick, whatever the size of the course.
MAX_TARGETS = 16  # concepts planned for
MAX_NEED = 8
MAX_WEIGHED = 320  # shapes, over all targets
MAX_LOCKED = 16  # shapes behind a gate, for each target
SHORTLIST = 4  # shapes that a rehearsal chooses among, for each target
OPENINGS = 8  # rehearsals

# Weights, in opportunities of overpractice.
HARDNESS_WORTH = 0.5  # of meeting a need, for each unit of the concept's hardness
COMPANION_COST = 0.3  # of meeting a need that another concept's problems would meet anyway
MISS_RISK = 0.5  # how likely a concept is to need one problem more than was planned
OUT_OF_STOCK = 1.0  # of counting on a problem that has been served
SPARE = 2  # opportunities beyond its need that a concept's hardness allows for


class _Needs(dict[str, int]):
    """Read from the learner on first use."""

    def __init__(self, learner: LearnerView) -> None:
        self._learner = learner

    def __missing__(self, concept: str) -> int:
        needed = self._learner.right_answers_needed(concept)
        need = self[concept] = MAX_NEED if needed is None or needed > MAX_NEED else needed
        return need


class Plan:
    def __init__(
        self, pool: Pool, learner: LearnerView, frontier: Sequence[str], offered: bytes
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
        for concept in targets:  # which grows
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
        """Each target's hardness (the mean burden of its best routes), and its needs' worth."""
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
        """Half that are cheapest now, and half that will be once the other concepts are done."""
        need, prices = self._needs[concept], self._prices
        cheapest = sorted(
            shapes, key=lambda shape: prices[shape] / min(need, shape.counts[concept])
        )
        return list(dict.fromkeys(cheapest[: SHORTLIST // 2] + shapes[:SHORTLIST]))[:SHORTLIST]

    def _schedule(self, concept: str) -> None:
        """Put a target next in the order of work, after those of its prerequisites that are too."""
        if concept in self._shortlists and concept not in self._order:
            for gate in self._pool.course.concepts[concept].prerequisites:
                self._schedule(gate)
            self._order[concept] = None

    def _rehearse(self, opening: Shape, needs: dict[str, int], bound: float) -> float:
        """The overpractice on the way to mastery of every target, or at least `bound`."""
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
