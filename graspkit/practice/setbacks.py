"""A learner's recent misses and skips over all concepts.

Many of them mean that a teacher should help.
"""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace

from graspkit.course.indexes import ConceptIndex
from graspkit.course.positions import StoredConceptKey

# After this many misses or skips in a row, the learner is listed as stuck.
TOO_MANY = 10


@dataclass(frozen=True, slots=True)
class Setbacks:
    """A learner's current run of misses and skips. Exams and diagnostics do not count.

    It is immutable, because copies of a state share it.

    Attributes:
        misses: How many answers were missed since the last right one.
        missed: Their concepts.
        skips: How many tasks were skipped since the last right answer.
        skipped: For each concept, how many of its tasks were skipped since it was last answered.
    """

    misses: int = 0
    missed: frozenset[StoredConceptKey] = frozenset()
    skips: int = 0
    skipped: Mapping[StoredConceptKey, int] = field(default_factory=dict)

    def after_answer(self, concepts: tuple[ConceptIndex, ...], is_right: bool) -> "Setbacks":
        skipped = self._skipped_without(concepts) if self.skipped else self.skipped
        if not is_right:
            return Setbacks(self.misses + 1, self.missed.union(concepts), self.skips, skipped)
        return Setbacks(skipped=skipped) if skipped else NO_SETBACKS

    def after_skip(self, concepts: Iterable[ConceptIndex]) -> "Setbacks":
        counts: dict[int, int] = {concept: self.skipped.get(concept, 0) + 1 for concept in concepts}
        return replace(self, skips=self.skips + 1, skipped={**self.skipped, **counts})

    def after_override(self, concepts: tuple[ConceptIndex, ...]) -> "Setbacks":
        """A teacher has looked at these concepts, so the run is over."""
        return self.after_answer(concepts, is_right=True)

    def often_missed(self) -> Iterable[int]:
        """The concepts of a long run of misses, if there are two or more.

        A long run on one concept is reported as wheel-spinning instead.
        """
        return self.missed if self.misses >= TOO_MANY and len(self.missed) > 1 else ()

    def often_skipped(self) -> Iterable[int]:
        return [c for c, count in self.skipped.items() if max(count, self.skips) >= TOO_MANY]

    def _skipped_without(self, concepts: tuple[ConceptIndex, ...]) -> dict[int, int]:
        return {concept: n for concept, n in self.skipped.items() if concept not in concepts}


NO_SETBACKS = Setbacks()
