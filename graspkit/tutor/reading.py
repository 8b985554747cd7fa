"""The results of reads: a learner's progress, a view of a class, and the effect of a
course change.
"""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from datetime import datetime
from functools import cache
from types import MappingProxyType
from typing import Any

import attrs

from graspkit.assessment.exams import ExamStanding
from graspkit.bits import members
from graspkit.events.opportunities import effective
from graspkit.events.types import Event
from graspkit.mastery import machine
from graspkit.mastery.machine import Basis, MasteryState
from graspkit.mastery.tracer import ConceptState
from graspkit.practice.engine import Engine
from graspkit.practice.fold import Fold, LearnerState
from graspkit.practice.request import Request
from graspkit.stores.base import Store
from graspkit.values import Value


@attrs.frozen
class Progress(Value):
    """One learner in the whole course, or in the concepts of a goal.

    Attributes:
        states: How many concepts are in each.
        bases: How many claims rest on each.
        mastered_share: Of concepts that are mastered now. It falls when a review is due.
        earned_share: Of those that were ever mastered, for a grade. Only a reset, a void or a
            change of rules lowers it. A placement counts while it stands, or once it is confirmed.
        exams: By section, whether it is passed. With a goal, only the exams that are part of it,
            and those that lock it.
        exam_results: For the same sections, the score and the number of sittings too.
        profile: The one that the learner has now.
    """

    learner: str
    at: datetime
    concepts: Mapping[str, ConceptState]
    states: Mapping[MasteryState, int]
    bases: Mapping[Basis, int]
    mastered_share: float
    earned_share: float
    frontier: tuple[str, ...]
    exams: Mapping[str, bool]
    profile: str | None = None
    exam_results: Mapping[str, ExamStanding] = MappingProxyType({})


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


def progress(engine: Engine, state: LearnerState, at: datetime, request: Request) -> Progress:
    catalog, now, goal = engine.catalog, at.timestamp(), request.goal
    numbers = catalog.numbers(catalog.course.concepts) if goal is None else goal
    listed = [engine.fold.tracer.concept_state(state.knowledge, n, now) for n in numbers]
    earned = sum(
        machine.is_earned(state.knowledge.record(n))
        for n in catalog.numbers(one.concept for one in listed)
    )
    states = Counter(one.mastery_state for one in listed)
    bases = Counter(one.basis for one in listed)
    learner, exams = engine.situation(state, now, request), list(engine.exams.sections)
    if goal is not None:
        names = {catalog.concepts[n].section for n in learner.route.concepts}
        sections = [catalog.section_at[name] for name in names if name is not None]
        locks = {exam for each in sections for exam in engine.exams.locking(each, ())}
        exams = sorted(locks | engine.exams.of_goal(goal))
    standings, size = engine.exams.standings(state.assessments.outcomes), max(1, len(listed))
    examined = (catalog.sections[section].id for section in exams)
    results = {name: standings.get(name, ExamStanding()) for name in examined}
    return Progress(
        learner=state.learner,
        at=at,
        concepts=MappingProxyType({one.concept: one for one in listed}),
        states=MappingProxyType({name: states[name] for name in MasteryState}),
        bases=MappingProxyType({name: bases[name] for name in Basis}),
        mastered_share=states[MasteryState.MASTERED] / size,
        earned_share=earned / size,
        frontier=learner.frontier(),
        exams=MappingProxyType({name: result.passed for name, result in results.items()}),
        exam_results=MappingProxyType(results),
        profile=engine.fold.profile,
    )


def class_view(
    fold: Fold, states: Iterable[LearnerState], concepts: Sequence[int], at: datetime
) -> ClassView:
    now, names = at.timestamp(), tuple(fold.catalog.concepts[concept].id for concept in concepts)

    @cache
    def blanks_under(rules: Fold) -> dict[int, tuple[Any, ...]]:
        """The states of untouched concepts.

        Most cells of a class view are untouched, and those differ between learners only in their
        last field.
        """
        new = rules.start("").knowledge
        return {c: attrs.astuple(rules.tracer.concept_state(new, c, now))[:-1] for c in concepts}

    def cells(state: LearnerState) -> Iterator[ConceptState]:
        own, known = fold.of(state), state.knowledge
        tracer, alike, blanks = own.tracer, own.knowledge.alike, blanks_under(own)
        accuracies: dict[int, float] = {}
        for concept in concepts:
            if concept in known.records:
                yield tracer.concept_state(known, concept, now)
                continue
            if (kind := alike[concept]) not in accuracies:
                accuracies[kind] = tracer.accuracy(known, concept, now)
            yield ConceptState(*blanks[concept], accuracies[kind])  # type: ignore[call-arg]

    rows = {
        state.learner: MappingProxyType(dict(zip(names, cells(state), strict=True)))
        for state in states
    }
    return ClassView(at, names, MappingProxyType(rows))


def preview(old: Fold, new: Fold, store: Store, learners: Sequence[str]) -> Preview:
    """Compare two folds by replaying each log under both. Nothing is written to the store."""
    successor = [
        new.catalog.find(new.catalog.concept_at, concept.course, concept.local_id)
        for concept in old.catalog.concepts
    ]
    gained, lost = {}, {}
    for learner, events in store.logs(learners):
        before, after = _claims(old, learner, events), _claims(new, learner, events)
        if added := after - {successor[concept] for concept in before}:
            gained[learner] = tuple(new.catalog.concepts[concept].id for concept in sorted(added))
        if removed := [concept for concept in sorted(before) if successor[concept] not in after]:
            lost[learner] = tuple(old.catalog.concepts[concept].id for concept in removed)
    return Preview(len(learners), MappingProxyType(gained), MappingProxyType(lost))


def _claims(fold: Fold, learner: str, events: Sequence[Event]) -> set[int]:
    state = fold.start(learner)
    for event in effective(list(filter(fold.concerns, events))):
        fold.apply(state, event)
    return set(members(state.knowledge.claimed))
