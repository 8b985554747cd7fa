"""What a learner's stored state depends on, besides their own events.

It depends on the rules of the concepts that they met, and on a few facts about the problems and
sections that they met. So an edit to a course leaves most stored states valid. This module tells
which: for one learner's snapshot, and for a whole table of concept states.
"""

import json
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from functools import cache, cached_property, lru_cache
from hashlib import blake2b
from typing import Any, NamedTuple, Protocol

from graspkit.assessment.state import AssessmentState
from graspkit.course.catalog import full_name
from graspkit.course.model import Section
from graspkit.events.types import Answer, Event, ExamResult, ExamStart, SetProfile, problem_in
from graspkit.mastery.rules import Rules
from graspkit.mastery.tracer import Tracer

# Raise this when the same events would fold to another state, or a part of the state changes its
# fields. Stored states are then rebuilt.
FOLD_VERSION = 17
# Prefixes that keep the names of profiles and exams different from the names of concepts.
_PROFILE, _EXAM = "profile ", "exam "


@dataclass(slots=True)
class Met:
    """Everything that a learner's events refer to, as `:course-id:local-id`.

    This includes things that the course does not have.
    """

    concepts: set[str] = field(default_factory=set)
    problems: set[str] = field(default_factory=set)
    sections: set[str] = field(default_factory=set)
    profiles: set[str] = field(default_factory=set)  # these are plain names

    def add(self, event: Event) -> None:
        self.concepts.update(_full_names(event.course, event.concepts))
        if problem := problem_in(event):
            self.problems.add(full_name(event.course, problem))
        match event:
            case Answer():
                pass
            case ExamStart():
                self.sections.add(full_name(event.course, event.section))
                self.concepts.update(_full_names(event.course, event.own_questions or ()))
            case ExamResult():
                self.sections.add(full_name(event.course, event.section))
            case SetProfile(profile=str(name)):
                self.profiles.add(name)


class _Learner(Protocol):
    met: Met
    assessments: AssessmentState


class Changes(NamedTuple):
    """Which learners' concept states a course edit may have changed.

    Attributes:
        everything: If true, any learner's states may have changed.
        concepts: Those of learners with a state on one of these, named by their earlier ids.
        problems: Those of learners with an answer of format version 1 or 2 to one of these, each
            a course and a local id. Such an answer does not carry the facts about its problem.
        added: Those of learners for whom `Rulebook.unknown` gave one of these names.
    """

    everything: bool
    concepts: frozenset[str] = frozenset()
    problems: frozenset[tuple[str, str]] = frozenset()
    added: frozenset[str] = frozenset()


class Rulebook:
    """Digests of the rules and facts of a course with its model."""

    def __init__(self, tracer: Tracer, under_profile: Callable[[str], Tracer]) -> None:
        self._tracer, self._catalog, self._knowledge = tracer, tracer.catalog, tracer.knowledge
        self._profile = cache(lambda name: Rulebook(under_profile(name), under_profile))
        self._profiles = tracer.catalog.course.profiles
        self._described = cache(Rules.description)
        self._concept = cache(self._concept_digest)
        self._named_concept = self._by_name(self._catalog.concept_at, self._snapshot_facts)
        self._named_problem = self._by_name(self._catalog.problem_at, self._problem_facts)
        self._named_section = self._by_name(self._catalog.section_at, self._section_facts)
        # Predictions decide a claim of mastery only where the policy asks for an accuracy.
        policies = [concept.policy for concept in self._catalog.concepts]
        policies += [each for own in self._profiles.values() for each in own.concepts.values()]
        self._claims_use_predictions = any(policy.mastery.accuracy for policy in policies)

    @cached_property
    def version(self) -> str:
        """A hash of the rules.

        Two rulebooks with the same version give every learner the same concept states.
        """
        return _digest(self.to_json())

    def to_json(self) -> str:
        """The hashes of the rules, one by one. This text is called the manifest.

        A store keeps it, so that a later rulebook can tell what has changed.
        """
        return json.dumps(self._manifest, separators=(",", ":"), sort_keys=True)

    def changes_since(self, manifest: str) -> Changes:
        """What differs from the rulebook whose `to_json` gave this text."""
        old, new = json.loads(manifest), self._manifest
        if old["whole"] != new["whole"]:
            return Changes(everything=True)
        problems = {
            (course, local_id)
            for course, facts in new["problems"].items()
            for local_id in _differing(old["problems"][course], facts)
        }
        exams = {_EXAM + name for name in _differing(old["exams"], new["exams"])}
        profiles = {
            _PROFILE + name
            for name in {*old["profiles"], *new["profiles"]}
            if _is_changed(old["profiles"].get(name), new["profiles"].get(name))
        }
        return Changes(
            everything=False,
            concepts=frozenset(_differing(old["concepts"], new["concepts"]) & {*old["concepts"]}),
            problems=frozenset(problems),
            added=frozenset({*new["names"]} - {*old["names"]} | profiles | exams),
        )

    def unknown(self, learner: _Learner) -> set[str]:
        """The names that a learner's stored rows depend on, but do not show.

        They are the learner's profiles, the concepts in their events that this course lacks, and
        the exams that they have sat and not passed. A store keeps these names, to find the learners
        whom an edit to one of them affects.
        """
        met, sections = learner.met, self._catalog.sections
        passed = {_full_name(sections[number]) for number in learner.assessments.passed}
        return (
            (met.concepts - self._names)
            | {_PROFILE + name for name in met.profiles}
            | {_EXAM + name for name in met.sections - passed}
        )

    def digest_for(self, met: Met, compared: Iterable[str]) -> str:
        """A hash of the rules that one learner has met.

        If it is equal under two rulebooks, the learner's events give the same state under both.
        `compared` are the ids of the concepts whose whole lists of problems the state has used.
        """
        catalog, concepts = self._catalog, sorted(met.concepts)
        parts = [
            _digest((self._whole, self._predictor)),
            *map(self._named_concept, concepts),
            *map(self._named_problem, sorted(met.problems)),
            *map(self._named_section, sorted(met.sections)),
            *(_digest(self._problems_of(catalog.concept_at[name])) for name in sorted(compared)),
        ]
        for profile in sorted(met.profiles & self._profiles.keys()):
            parts += [profile, *map(self._profile(profile)._named_concept, concepts)]
        return blake2b(" ".join(parts).encode(), digest_size=16).hexdigest()

    @cached_property
    def fingerprint(self) -> str:
        """A hash of all the rules, and of the order of the course's contents.

        Two rulebooks with the same fingerprint give every learner the same state, and number
        concepts and problems in the same way.
        """
        catalog = self._catalog
        facts = (
            self._whole,
            self._predictor,
            list(map(self._snapshot_facts, range(len(catalog.concepts)))),
            list(map(self._problem_facts, range(len(catalog.problems)))),
            list(map(self._section_facts, range(len(catalog.sections)))),
            [(name, self._profile(name)._concept_digests(True)) for name in self._profiles],
        )
        return _digest(facts)

    @cached_property
    def _manifest(self) -> dict[str, Any]:
        catalog, predicts = self._catalog, self._claims_use_predictions
        problems: dict[str, dict[str, str]] = {course: {} for course in catalog.courses}
        for problem in catalog.problems:
            guesses = [step.blind_chance for step in problem.steps]
            if predicts or any(guesses):
                facts = guesses, predicts and problem.difficulty
                problems[problem.course][problem.local_id] = _digest(facts, size=6)
        return {
            "whole": _digest((self._whole, predicts and self._predictor)),
            "concepts": self._concept_digests(predicts),
            "profiles": {
                name: self._profile(name)._concept_digests(predicts) for name in self._profiles
            },
            "exams": {
                _full_name(section): _digest(self._section_facts(number), size=8)
                for number, section in enumerate(catalog.sections)
                if section.exam
            },
            "names": sorted(self._names),
            "problems": problems,
        }

    def _concept_digests(self, with_predictor: bool) -> dict[str, str]:
        facts = self._concept_facts if with_predictor else self._concept
        concepts = enumerate(self._catalog.concepts)
        return {concept.id: _digest(facts(number), size=8) for number, concept in concepts}

    @cached_property
    def _names(self) -> frozenset[str]:
        return frozenset(
            f":{concept.course}:{local_id}"
            for concept in self._catalog.concepts
            for local_id in (concept.local_id, *concept.renamed_from)
        )

    @property
    def _whole(self) -> object:
        course = self._catalog.course
        return FOLD_VERSION, sorted(course.courses), course.is_academy

    @cached_property
    def _predictor(self) -> str:
        return _digest(self._knowledge.description())

    def _concept_digest(self, number: int) -> str:
        """A hash of all that the state machine uses for an answer on this concept."""
        catalog, rules = self._catalog, self._tracer.rules[number]
        concept = catalog.concepts[number]
        credits = sorted((catalog.concepts[c].id, weight) for c, weight in catalog.credits(number))
        return _digest((concept.id, concept.renamed_from, self._described(rules), credits))

    def _concept_facts(self, number: int) -> object:
        """The facts of `_concept_digest`, plus all that the predictor uses."""
        needs_accuracy = self._tracer.rules[number].policy.mastery.accuracy is not None
        return self._concept(number), self._knowledge.concept_facts(number, needs_accuracy)

    def _snapshot_facts(self, number: int) -> object:
        """The facts of `_concept_facts`, plus the concept's prerequisites.

        The prerequisites decide whether an answer counts as remediation.
        """
        return self._concept_facts(number), self._catalog.concepts[number].prerequisites

    def _problem_facts(self, number: int) -> str:
        problem = self._catalog.problems[number]
        guesses = [step.blind_chance for step in problem.steps]
        return ascii((problem.id, problem.concepts, problem.difficulty, guesses))

    def _section_facts(self, number: int) -> object:
        section = self._catalog.sections[number]
        exam = section.exam
        terms = exam and (exam.time_limit_minutes, exam.passing_score, exam.max_sittings)
        return section.id, terms and (section.concepts, *terms)

    def _problems_of(self, concept: int) -> list[str]:
        catalog = self._catalog
        return sorted(catalog.problems[problem].id for problem in catalog.problems_of[concept])

    def _by_name(
        self, positions: Mapping[str, int], facts: Callable[[int], object]
    ) -> Callable[[str], str]:
        """A function from a name in `Met` to a hash of its facts, or "-" if it is unknown."""

        @lru_cache(maxsize=65536)
        def digest(name: str) -> str:
            number = self._catalog.find(positions, "", name)
            return "-" if number is None else _digest(facts(number), size=8)

        return digest


@lru_cache(maxsize=16384)
def _full_names(course: str, stored_ids: tuple[str, ...]) -> tuple[str, ...]:
    return tuple(full_name(course, stored_id) for stored_id in stored_ids)


def _full_name(section: Section) -> str:
    return f":{section.course}:{section.local_id}"


def _differing(old: Mapping[str, str], new: Mapping[str, str]) -> set[str]:
    return {key for key, _ in old.items() ^ new.items()}


def _is_changed(old: Mapping[str, str] | None, new: Mapping[str, str] | None) -> bool:
    """Whether a profile was added or removed, or its rules have changed.

    Only concepts that are in both versions of the course are compared.
    """
    return old is None or new is None or any(old[name] != new[name] for name in old.keys() & new)


def _digest(facts: object, size: int = 16) -> str:
    return blake2b(ascii(facts).encode(), digest_size=size).hexdigest()
