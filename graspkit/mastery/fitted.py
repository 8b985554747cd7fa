"""Joins a fitted model to a course: which name each concept has in it, and predictions."""

from collections import Counter
from collections.abc import Sequence

import attrs

from graspkit.course.catalog import Catalog
from graspkit.course.inheritance import degeneracy
from graspkit.course.model import Concept
from graspkit.course.policy import BktParameters
from graspkit.errors import InputError
from graspkit.events.assistance import Assistance
from graspkit.knowledge.bkt import MAX_ODDS, p_correct, to_probability, update
from graspkit.knowledge.extended import Running, combine
from graspkit.knowledge.model import Model
from graspkit.mastery.learner import LearnerState


class Fitted:
    """What a model, or the lack of one, means for a course."""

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

    def predict(
        self,
        state: LearnerState,
        concepts: Sequence[int],
        problem: tuple[str, str] | None,
        step: int | None,
    ) -> float:
        """The chance of an unaided right answer. `problem` is its course and local id."""
        if self.extended:
            histories = self._histories(state, concepts)
            return self.extended.predict(state.ability, histories, self._problem(problem), step)
        given = self.parameters
        return combine(
            [p_correct(state.record(c).odds, given[c].slip, given[c].guess) for c in concepts]
        )

    def observe(
        self,
        state: LearnerState,
        concepts: Sequence[int],
        problem: tuple[str, str] | None,
        step: int | None,
        correct: bool,
        level: Assistance,
    ) -> None:
        """Let the extended model take in an opportunity."""
        assert self.extended
        histories, name = self._histories(state, concepts), self._problem(problem)
        state.ability, after = self.extended.observe(
            state.ability, histories, name, step, correct, level
        )
        for concept, running in zip(concepts, after, strict=True):
            record = state.record(concept)
            state.put(concept, record, record._replace(running=running))

    def _histories(self, state: LearnerState, concepts: Sequence[int]) -> list[tuple[str, Running]]:
        return [(self.names[concept], state.record(concept).running) for concept in concepts]

    def _problem(self, problem: tuple[str, str] | None) -> str | None:
        if problem is None:
            return None
        return ":".join(problem) if self._qualified else problem[1]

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
