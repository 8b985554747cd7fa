"""What a new version of a course does to the learners of the old one.

Progress is stored under a course's id and a local id, so those two identify a thing here: a course
that moves into an academy is the same course.
"""

import os
from collections import Counter
from collections.abc import Iterable, Iterator
from enum import StrEnum

import attrs

from graspkit.course.findings import quoted
from graspkit.course.loading import load_course
from graspkit.course.model import Concept, Course, Problem, Section
from graspkit.errors import InputError
from graspkit.validation.settings import exam_changes, policy_changes, steering_changes
from graspkit.values import Value

Key = tuple[str, str]


class Impact(StrEnum):
    """From worst to mildest."""

    STRANDS = "strands"  # recorded progress no longer counts
    AFFECTS = "affects"  # some learners' states or open concepts change
    HARMLESS = "harmless"


@attrs.frozen
class Change(Value):
    """One difference. `ids` are those of the concepts, problems, sections or courses concerned."""

    kind: str
    impact: Impact
    ids: tuple[str, ...]
    message: str


@attrs.frozen
class Diff(Value):
    """The changes, worst first. `ok` is false if any strands progress."""

    ok: bool
    changes: tuple[Change, ...]


def diff(
    old: Course | str | os.PathLike[str],
    new: Course | str | os.PathLike[str],
    *,
    allow: Iterable[str] = (),
) -> Diff:
    """Compare two versions. `allow` lists the ids whose progress you mean to give up."""
    before, after = (c if isinstance(c, Course) else load_course(c) for c in (old, new))
    if isinstance(allow, str):
        raise InputError(f"`allow` takes a list of ids: write allow=[{allow!r}].")
    allowed = set(allow)
    changes = [
        attrs.evolve(change, impact=Impact.AFFECTS)
        if change.impact is Impact.STRANDS and allowed.issuperset(change.ids)
        else change
        for change in _Comparison(before, after).changes()
    ]
    changes.sort(key=lambda change: list(Impact).index(change.impact))
    return Diff(all(change.impact is not Impact.STRANDS for change in changes), tuple(changes))


class _Comparison:
    def __init__(self, old: Course, new: Course) -> None:
        self.old, self.new = old, new
        # The concept that progress under each id now goes to.
        self.heirs = {
            (concept.course, name): concept
            for concept in new.concepts.values()
            for name in (concept.local_id, *concept.renamed_from)
        }
        self.pairs = [
            (concept, self.heirs[_key(concept)])
            for concept in old.concepts.values()
            if _key(concept) in self.heirs
        ]
        self.renames = {before.id: after.id for before, after in self.pairs}
        kept = set(self.renames.values())
        self.added = [concept for name, concept in new.concepts.items() if name not in kept]

    def changes(self) -> Iterator[Change]:
        yield from self._removals()
        yield from self._renames()
        yield from self._prerequisites()
        yield from self._encompassing()
        yield from self._exams()
        yield from self._settings()
        yield from self._problems()
        if names := tuple(concept.id for concept in self.added):
            yield Change(
                "concept-added", Impact.HARMLESS, names, f"New: {_some(names, 'concept')}."
            )

    def _removals(self) -> Iterator[Change]:
        courses = set(self.new.courses)
        for course in self.old.courses:
            if course not in courses:
                message = (
                    f"The course {quoted(course)} is gone, and all progress is stored under that "
                    "id. If it was renamed, change its 'name' and keep its id."
                )
                yield Change("course-removed", Impact.STRANDS, (course,), message)
        likenesses = {mark: concept for concept in self.added for mark in _marks(concept)}
        for name, concept in self.old.concepts.items():
            if concept.course in courses and name not in self.renames:
                like = next((likenesses[m] for m in _marks(concept) if m in likenesses), None)
                message = (
                    f"The concept {quoted(name)} is gone, and its progress with it. If it became "
                    f"{quoted(like.id) if like else 'another concept'}, give that "
                    f"'renamedFrom: [{quoted(concept.local_id)[1:-1]}]'."
                )
                yield Change("concept-removed", Impact.STRANDS, (name,), message)

    def _renames(self) -> Iterator[Change]:
        for before, after in self.pairs:
            if before.local_id != after.local_id:
                message = f"{quoted(before.id)} is now {quoted(after.id)}; its progress follows."
                yield Change("concept-renamed", Impact.HARMLESS, (before.id, after.id), message)
            for former in before.renamed_from:
                if self.heirs.get((before.course, former)) is not after:
                    name = f"{before.course}:{former}" if self.old.is_academy else former
                    message = (
                        f"Progress recorded as {quoted(former)} no longer reaches "
                        f"{quoted(after.id)}. Keep that id in its 'renamedFrom'."
                    )
                    yield Change("former-id-dropped", Impact.STRANDS, (name,), message)

    def _prerequisites(self) -> Iterator[Change]:
        for before, after in self.pairs:
            had = [self.renames[need] for need in before.prerequisites if need in self.renames]
            if new := _without(after.prerequisites, had):
                message = (
                    f"{quoted(after.id)} now needs {_some(new, 'concept')}, and closes for "
                    "learners who have not mastered what it needs."
                )
                yield Change("prerequisite-added", Impact.AFFECTS, (after.id, *new), message)
            if gone := _without(had, after.prerequisites):
                message = f"{quoted(after.id)} no longer needs {_some(gone, 'concept')}."
                yield Change("prerequisite-removed", Impact.HARMLESS, (after.id, *gone), message)

    def _encompassing(self) -> Iterator[Change]:
        names = tuple(
            after.id
            for before, after in self.pairs
            if after.encompassing
            != {self.renames[n]: w for n, w in before.encompassing.items() if n in self.renames}
        )
        if names:
            message = f"For {_some(names, 'concept')}, 'encompassing' changes, so reviews may move."
            yield Change("encompassing-changed", Impact.AFFECTS, names, message)

    def _exams(self) -> Iterator[Change]:
        old, new = _exams(self.old), _exams(self.new)
        successors: set[Key] = set()
        for key, section in old.items():
            if key in new:
                for setting in exam_changes(section, new[key], self.renames):
                    message = f"In the exam of {quoted(new[key].id)}, {setting}. Passes stand."
                    yield Change("exam-changed", Impact.AFFECTS, (new[key].id,), message)
            elif heir := self._successor(section, old):
                successors.add(_key(heir))
                message = (
                    f"Passes of the exam of {quoted(section.id)} do not count for "
                    f"{quoted(heir.id)}, which now examines its concepts. Keep the section's id."
                )
                yield Change("exam-replaced", Impact.STRANDS, (section.id,), message)
            elif section.course in self.new.courses:
                message = f"{quoted(section.id)} no longer has an exam."
                yield Change("exam-removed", Impact.HARMLESS, (section.id,), message)
        for key, section in new.items():
            if key not in old and key not in successors and section.course in self.old.courses:
                message = (
                    f"{quoted(section.id)} has a new exam, which locks the later sections of its "
                    "course for every learner until they pass it."
                )
                yield Change("exam-added", Impact.AFFECTS, (section.id,), message)
        yield from self._new_locks([section for key, section in new.items() if key in old])

    def _successor(self, section: Section, old: dict[Key, Section]) -> Section | None:
        """The new exam that most of a section's concepts now come under."""
        homes = [
            self.new.concepts[self.renames[n]].section
            for n in section.concepts
            if n in self.renames
        ]
        heir = self.new.sections.get(Counter(homes).most_common(1)[0][0] or "") if homes else None
        return heir if heir and heir.exam and _key(heir) not in old else None

    def _new_locks(self, exams: list[Section]) -> Iterator[Change]:
        """Concepts that have moved behind an exam that was already there."""
        bits = {_key(section): 1 << number for number, section in enumerate(exams)}
        old, new = _locks(self.old, bits), _locks(self.new, bits)
        moved: dict[str, list[str]] = {}
        for before, after in self.pairs:
            if fresh := new.get(after.section, 0) & ~old.get(before.section, 0):
                moved.setdefault(exams[fresh.bit_length() - 1].id, []).append(after.id)
        for exam, names in moved.items():
            message = f"The exam of {quoted(exam)} now locks {_some(names, 'concept')}."
            yield Change("lock-added", Impact.AFFECTS, tuple(names), message)

    def _settings(self) -> Iterator[Change]:
        changed: dict[str, list[str]] = {}
        for before, after in self.pairs:
            for setting in policy_changes(before, after):
                changed.setdefault(setting, []).append(after.id)
        for setting, names in changed.items():
            message = (
                f"For {_some(names, 'concept')}, {setting}. Past answers are judged again under "
                "the new value."
            )
            yield Change("policy-changed", Impact.AFFECTS, tuple(names), message)
        for setting in steering_changes(self.old, self.new):
            yield Change("steering-changed", Impact.HARMLESS, (self.new.id,), f"The {setting}.")

    def _problems(self) -> Iterator[Change]:
        old = {_key(problem): problem for problem in self.old.problems.values()}
        new = {_key(problem): problem for problem in self.new.problems.values()}
        groups = {
            "removed": [problem.id for key, problem in old.items() if key not in new],
            "changed": [
                p.id for key, p in new.items() if key in old and self._differs(old[key], p)
            ],
            "added": [problem.id for key, problem in new.items() if key not in old],
        }
        for verb, names in groups.items():
            if names:
                note = "" if verb == "added" else " Answers already given count as before."
                message = f"{verb.title()}: {_some(names, 'problem')}.{note}"
                yield Change(f"problem-{verb}", Impact.HARMLESS, tuple(names), message)

    def _differs(self, before: Problem, after: Problem) -> bool:
        steps = tuple(
            attrs.evolve(step, concepts=tuple(self.renames.get(c, c) for c in step.concepts))
            for step in before.steps
        )
        return (before.question, steps) != (after.question, after.steps)


def _key(item: Concept | Problem | Section) -> Key:
    return item.course, item.local_id


def _marks(concept: Concept) -> list[tuple[str, ...]]:
    """What a concept keeps when only its id changes."""
    problems = (problem for point in concept.knowledge_points for problem in point.problems)
    return [(concept.course, "name", concept.name), *map(_key, problems)]


def _exams(course: Course) -> dict[Key, Section]:
    return {_key(section): section for section in course.sections.values() if section.exam}


def _locks(course: Course, bits: dict[Key, int]) -> dict[str | None, int]:
    """By section: the bits of those of these exams that come before it in its course."""
    locks: dict[str | None, int] = {}
    so_far: dict[str, int] = {}
    for name, section in course.sections.items():
        locks[name] = so_far.get(section.course, 0)
        so_far[section.course] = locks[name] | bits.get(_key(section), 0)
    return locks


def _without(names: Iterable[str], others: Iterable[str]) -> tuple[str, ...]:
    unwanted = set(others)
    return tuple(name for name in dict.fromkeys(names) if name not in unwanted)


def _some(names: list[str] | tuple[str, ...], noun: str) -> str:
    """A few names in full, or a count and the first few."""
    shown = ", ".join(map(quoted, names[:5]))
    return (
        shown
        if len(names) == 1
        else f"{len(names):,} {noun}s ({shown}{', ...' * (len(names) > 5)})"
    )
