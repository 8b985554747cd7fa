"""Many concepts at once: one learner's progress, a class, and the effect of a course change."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from datetime import datetime
from types import MappingProxyType

import attrs

from graspkit.mastery.bits import members
from graspkit.mastery.concept_state import ConceptState, concept_state
from graspkit.mastery.fold import Fold
from graspkit.mastery.learner import LearnerState
from graspkit.mastery.machine import Basis, MasteryState
from graspkit.mastery.timeline import Timeline
from graspkit.practice.engine import Engine
from graspkit.stores.base import Store
from graspkit.values import Value


@attrs.frozen
class Progress(Value):
    """One learner in the whole course."""

    learner: str
    at: datetime
    concepts: Mapping[str, ConceptState]
    states: Mapping[MasteryState, int]  # how many concepts are in each
    bases: Mapping[Basis, int]  # how many claims rest on each
    mastered_share: float
    frontier: tuple[str, ...]
    exams: Mapping[str, bool]  # by section: passed or not


@attrs.frozen
class ClassView(Value):
    """States by learner, then by concept."""

    at: datetime
    concepts: tuple[str, ...]
    learners: Mapping[str, Mapping[str, ConceptState]]


@attrs.frozen
class Preview(Value):
    """By learner, the claims of mastery that a change would add (new ids) and remove (old ids)."""

    learners: int  # how many were looked at
    gained: Mapping[str, tuple[str, ...]]
    lost: Mapping[str, tuple[str, ...]]


def progress(engine: Engine, state: LearnerState, at: datetime) -> Progress:
    catalog, now = engine.catalog, at.timestamp()
    concepts = {
        name: concept_state(engine.fold, state, catalog.concept_at[name], now)
        for name in catalog.course.concepts
    }
    states = Counter(one.mastery_state for one in concepts.values())
    bases = Counter(one.basis for one in concepts.values())
    passed = state.programme.passed
    return Progress(
        state.learner,
        at,
        MappingProxyType(concepts),
        MappingProxyType({name: states[name] for name in MasteryState}),
        MappingProxyType({name: bases[name] for name in Basis}),
        states[MasteryState.MASTERED] / max(1, len(concepts)),
        engine.view(state, now).frontier,
        MappingProxyType({catalog.sections[n].id: n in passed for n, _ in engine.keeper.exams}),
    )


def class_view(
    engine: Engine, states: Iterable[LearnerState], concepts: Sequence[int], at: datetime
) -> ClassView:
    fold, now = engine.fold, at.timestamp()
    # Most cells of a large class are untouched, and those are alike for everyone.
    newcomer = fold.start("")
    blank = [concept_state(fold, newcomer, concept, now) for concept in concepts]
    rows = {}
    for stored in states:
        state = engine.assessments.settled(stored, now)
        cells = (
            concept_state(fold, state, concept, now) if concept in state.records else untouched
            for concept, untouched in zip(concepts, blank, strict=True)
        )
        rows[state.learner] = MappingProxyType({cell.concept: cell for cell in cells})
    return ClassView(at, tuple(cell.concept for cell in blank), MappingProxyType(rows))


def preview(old: Fold, new: Fold, store: Store, learners: Sequence[str]) -> Preview:
    """Replays each log under both folds, and so leaves nothing in the store."""
    successor = [
        new.catalog.find(new.catalog.concept_at, concept.course, concept.local_id)
        for concept in old.catalog.concepts
    ]
    gained, lost = {}, {}
    for learner in learners:
        events = store.events(learner)
        before, after = (
            set(members(Timeline.replay(fold, learner, events).state.claimed))
            for fold in (old, new)
        )
        if added := after - {successor[concept] for concept in before}:
            gained[learner] = tuple(new.catalog.concepts[concept].id for concept in sorted(added))
        if removed := [concept for concept in sorted(before) if successor[concept] not in after]:
            lost[learner] = tuple(old.catalog.concepts[concept].id for concept in removed)
    return Preview(len(learners), MappingProxyType(gained), MappingProxyType(lost))
