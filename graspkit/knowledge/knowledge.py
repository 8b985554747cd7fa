"""A course with its model: the one source of parameters and predictions."""

from collections import Counter
from collections.abc import Mapping
from typing import NamedTuple, Protocol

import attrs

from graspkit.course.catalog import Catalog
from graspkit.course.inheritance import degeneracy
from graspkit.course.model import Concept
from graspkit.course.policy import BktParameters
from graspkit.errors import InputError
from graspkit.events.assistance import Assistance
from graspkit.knowledge.bkt import MAX_ODDS, p_correct, to_probability, update
from graspkit.knowledge.extended import combine
from graspkit.knowledge.model import Model
from graspkit.values import to_json

# What the predictor keeps of a learner, or of their work on one concept. Empty at first.
History = tuple[float, ...]


class Estimate(Protocol):
    """What is known of one learner on one concept."""

    odds: float
    history: History


class Item(NamedTuple):
    """The step that is asked. The problem is a local id of the course, or the vendor's own id."""

    course: str
    problem: str
    step: int | None


class Knowledge:
    """What a model, or the lack of one, means for a course. Concepts are `Catalog` positions."""

    def __init__(self, catalog: Catalog, model: Model | None) -> None:
        self.model = model
        self.extended = model.extended if model else None
        self._catalog = catalog
        sharing = Counter(concept.local_id for concept in catalog.concepts)
        self.names = tuple(
            self._name(concept, sharing[concept.local_id] == 1) for concept in catalog.concepts
        )
        if model and self.names and not any(name in model.concepts for name in self.names):
            raise InputError(
                f"The model has none of the concepts of {catalog.course.id!r}: it has "
                f"{list(model.concepts)[:3]}. Fit it on a log that uses the course's concept ids."
            )
        self._qualified = any(
            name == f"{concept.course}:{concept.local_id}"
            for name, concept in zip(self.names, catalog.concepts, strict=True)
        )
        self.parameters = tuple(map(self._parameters, catalog.concepts, self.names))

    def description(self) -> str | None:
        """Text that changes when `observe` would keep other histories."""
        return to_json(self.model.with_validity(None)) if self.model and self.extended else None

    def predict(
        self, ability: History, concepts: Mapping[int, Estimate], item: Item | None, at: float
    ) -> float:
        """The chance of an unaided right answer at a time, in seconds since 1970."""
        if self.extended:
            return self.extended.predict(ability, self._named(concepts), *self._problem(item))
        given = self.parameters
        return combine(
            [p_correct(each.odds, given[c].slip, given[c].guess) for c, each in concepts.items()]
        )

    def observe(
        self,
        ability: History,
        concepts: Mapping[int, Estimate],
        item: Item | None,
        at: float,
        correct: bool,
        level: Assistance,
    ) -> tuple[History, tuple[History, ...]]:
        """The histories of the learner and of each concept, in order, after one opportunity."""
        if not self.extended:
            return ability, ((),) * len(concepts)
        named = self._named(concepts)
        return self.extended.observe(ability, named, *self._problem(item), correct, level)

    def _named(self, concepts: Mapping[int, Estimate]) -> list[tuple[str, History]]:
        return [(self.names[concept], each.history) for concept, each in concepts.items()]

    def _problem(self, item: Item | None) -> tuple[str | None, int | None]:
        if item is None:
            return None, None
        return f"{item.course}:{item.problem}" if self._qualified else item.problem, item.step

    def _name(self, concept: Concept, unambiguous: bool) -> str:
        ids = (concept.local_id, *concept.renamed_from)
        name = self.model.name_of(concept.course, ids, bare=unambiguous) if self.model else None
        return name or (concept.local_id if unambiguous else concept.id)

    def _parameters(self, concept: Concept, name: str) -> BktParameters:
        """In order of precedence: the concept's own values, the model's, the policy's."""
        fitted = self.model.parameters(name) if self.model else None
        if fitted is None:
            return concept.policy.bkt
        merged = attrs.evolve(fitted, **concept.own_bkt)
        if fault := degeneracy(merged):
            raise InputError(
                f"The bkt block of {concept.id!r} does not go with the model's parameters. "
                f"{fault[0]} Override both, or neither."
            )
        if merged.forget and (best := _ceiling(merged)) < concept.policy.mastery.threshold:
            raise InputError(
                f"With the model's forgetting, P for {concept.id!r} levels off at {best:.3f}, so "
                "it could not be mastered. Fit without forgetting, or give the concept a lower "
                "pF or mastery threshold."
            )
        return merged


def _ceiling(given: BktParameters) -> float:
    """Where P settles under right answers alone."""
    odds = MAX_ODDS
    for _ in range(100):
        odds = update(odds, 1.0, given.learn, given.slip, given.guess, given.forget)
    return to_probability(odds)
