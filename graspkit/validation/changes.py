"""What a new version of a course does to the learners of the old one.

Progress is stored under a course's id and a local id, so those two identify a thing here: a course
that moves into an academy is the same course.
"""

import os
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from enum import StrEnum
from typing import Any

import attrs
from pydantic.alias_generators import to_camel

from graspkit.course.findings import quoted
from graspkit.course.loading import load_course
from graspkit.course.model import Concept, Course, Goal, Problem, Section, Step
from graspkit.course.policy import PluginChoice
from graspkit.course.question_types.base import KeyFault
from graspkit.course.specs import BktSpec
from graspkit.errors import InputError
from graspkit.values import Value, to_json

Key = tuple[str, str]
# The settings that affect only future tasks. They do not change how past answers count.
_STEERING = ("selector", "fastForward", "passScore", "retries", "review.maxShare")


class Impact(StrEnum):
    """From worst to mildest."""

    STRANDS = "strands"  # recorded progress no longer counts
    AFFECTS = "affects"  # some learners' states or open concepts change
    HARMLESS = "harmless"


@attrs.frozen
class Change(Value):
    """One difference. `ids` are those of the concepts, goals, problems and so on concerned."""

    kind: str
    impact: Impact
    ids: tuple[str, ...]
    message: str


@attrs.frozen
class Diff(Value):
    """The changes, worst first.

    `ok` is false if any change would make recorded progress stop counting.
    """

    ok: bool
    changes: tuple[Change, ...]


def diff(
    old: Course | str | os.PathLike[str],
    new: Course | str | os.PathLike[str],
    *,
    allow: Iterable[str] = (),
) -> Diff:
    """Compare two versions of a course, and say how the change would affect its learners.

    Args:
        old: The version that learners are on, loaded or as a path.
        new: The version to replace it.
        allow: The ids of concepts, sections or courses whose progress you mean to give up.

    Returns:
        The changes, and whether all progress survives them.

    Raises:
        CourseError: Either version has structural faults.
        InputError: A path cannot be read, or `allow` is not a list.
    """
    before, after = (c if isinstance(c, Course) else load_course(c) for c in (old, new))
    if isinstance(allow, str):
        raise InputError(f"`allow` takes a list of ids: write allow=[{allow!r}].")
    allowed = set(allow)
    changes = [
        attrs.evolve(change, impact=Impact.AFFECTS)
        if change.impact is Impact.STRANDS and allowed.issuperset(change.ids)
        else change
        for change in _CourseComparison(before, after).changes()
    ]
    changes.sort(key=lambda change: list(Impact).index(change.impact))
    return Diff(all(change.impact is not Impact.STRANDS for change in changes), tuple(changes))


class _CourseComparison:
    def __init__(self, old: Course, new: Course) -> None:
        self.old, self.new = old, new
        # For each id, the concept that now receives the progress stored under it.
        self.current_concepts = {
            (concept.course, name): concept
            for concept in new.concepts.values()
            for name in (concept.local_id, *concept.renamed_from)
        }
        self.pairs = [
            (concept, self.current_concepts[_stored_id(concept)])
            for concept in old.concepts.values()
            if _stored_id(concept) in self.current_concepts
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
        yield from self._goals()
        yield from self._problems()
        if names := tuple(concept.id for concept in self.added):
            yield Change(
                "concept-added", Impact.HARMLESS, names, f"New: {_listed(names, 'concept')}."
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
        added_by_feature = {
            mark: concept for concept in self.added for mark in _identifying_features(concept)
        }
        for name, concept in self.old.concepts.items():
            if concept.course in courses and name not in self.renames:
                like = next(
                    (
                        added_by_feature[m]
                        for m in _identifying_features(concept)
                        if m in added_by_feature
                    ),
                    None,
                )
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
                if self.current_concepts.get((before.course, former)) is not after:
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
                    f"{quoted(after.id)} now needs {_listed(new, 'concept')}, and closes for "
                    "learners who have not mastered what it needs."
                )
                yield Change("prerequisite-added", Impact.AFFECTS, (after.id, *new), message)
            if gone := _without(had, after.prerequisites):
                message = f"{quoted(after.id)} no longer needs {_listed(gone, 'concept')}."
                yield Change("prerequisite-removed", Impact.HARMLESS, (after.id, *gone), message)

    def _encompassing(self) -> Iterator[Change]:
        names = tuple(
            after.id
            for before, after in self.pairs
            if after.encompassing
            != {self.renames[n]: w for n, w in before.encompassing.items() if n in self.renames}
        )
        if names:
            message = (
                f"For {_listed(names, 'concept')}, 'encompassing' changes, so reviews may move."
            )
            yield Change("encompassing-changed", Impact.AFFECTS, names, message)

    def _exams(self) -> Iterator[Change]:
        old, new = _exams(self.old), _exams(self.new)
        successors: set[Key] = set()
        for key, section in old.items():
            if key in new:
                for setting in _exam_changes(section, new[key], self.renames):
                    message = f"In the exam of {quoted(new[key].id)}, {setting}. Passes stand."
                    yield Change("exam-changed", Impact.AFFECTS, (new[key].id,), message)
            elif heir := self._successor(section, old):
                successors.add(_stored_id(heir))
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
        """The new exam that now covers most of a section's concepts."""
        homes = [
            self.new.concepts[self.renames[n]].section
            for n in section.concepts
            if n in self.renames
        ]
        heir = self.new.sections.get(Counter(homes).most_common(1)[0][0] or "") if homes else None
        return heir if heir and heir.exam and _stored_id(heir) not in old else None

    def _new_locks(self, exams: list[Section]) -> Iterator[Change]:
        """Concepts that have moved behind an exam that was already there."""
        bits = {_stored_id(section): 1 << number for number, section in enumerate(exams)}
        old, new = _locks(self.old, bits), _locks(self.new, bits)
        moved: dict[str, list[str]] = {}
        for before, after in self.pairs:
            if fresh := new.get(after.section, 0) & ~old.get(before.section, 0):
                moved.setdefault(exams[fresh.bit_length() - 1].id, []).append(after.id)
        for exam, names in moved.items():
            message = f"The exam of {quoted(exam)} now locks {_listed(names, 'concept')}."
            yield Change("lock-added", Impact.AFFECTS, tuple(names), message)

    def _settings(self) -> Iterator[Change]:
        changed: dict[str, list[str]] = {}
        for before, after in self.pairs:
            for setting in _policy_changes(before, after):
                changed.setdefault(setting, []).append(after.id)
        for setting, names in changed.items():
            message = (
                f"For {_listed(names, 'concept')}, {setting}. Past answers are judged again under "
                "the new value."
            )
            yield Change("policy-changed", Impact.AFFECTS, tuple(names), message)
        for setting in _steering_changes(self.old, self.new):
            yield Change(
                "steering-changed", Impact.HARMLESS, (self.new.id,), f"The setting {setting}."
            )

    def _goals(self) -> Iterator[Change]:
        """Changes to goals. No progress is stored under a goal's id, but apps assign work by it."""
        old = {_stored_id(goal): goal for goal in self.old.goals.values()}
        new = {_stored_id(goal): goal for goal in self.new.goals.values()}
        for key, goal in old.items():
            if goal.course not in self.new.courses:
                continue
            if key not in new:
                message = f"The goal {quoted(goal.id)} is gone, so calls that name it will fail."
                yield Change("goal-removed", Impact.AFFECTS, (goal.id,), message)
                continue
            had = [self.renames.get(name, name) for name in goal.concepts]
            gained, lost = _without(new[key].concepts, had), _without(had, new[key].concepts)
            moves = [
                f"{verb} {_listed(names, 'concept')}"
                for verb, names in (("gains", gained), ("loses", lost))
                if names
            ]
            if moves:
                name = new[key].id
                message = f"The goal {quoted(name)} {' and '.join(moves)}, so progress on it moves."
                yield Change("goal-changed", Impact.AFFECTS, (name, *gained, *lost), message)
        if names := tuple(goal.id for key, goal in new.items() if key not in old):
            yield Change("goal-added", Impact.HARMLESS, names, f"New: {_listed(names, 'goal')}.")

    def _problems(self) -> Iterator[Change]:
        old = {_stored_id(problem): problem for problem in self.old.problems.values()}
        new = {_stored_id(problem): problem for problem in self.new.problems.values()}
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
                message = f"{verb.title()}: {_listed(names, 'problem')}.{note}"
                yield Change(f"problem-{verb}", Impact.HARMLESS, tuple(names), message)
        for key, problem in new.items():
            if key in old and len(old[key].steps) == len(problem.steps):
                yield from _answer_changes(old[key], problem)

    def _differs(self, before: Problem, after: Problem) -> bool:
        steps = tuple(
            attrs.evolve(step, concepts=tuple(self.renames.get(c, c) for c in step.concepts))
            for step in before.steps
        )
        return (before.question, before.content, before.text_format, before.variables, steps) != (
            after.question,
            after.content,
            after.text_format,
            after.variables,
            after.steps,
        )


def _answer_changes(old: Problem, new: Problem) -> Iterator[Change]:
    """The steps with options whose right answer is now another text."""
    for where, before, after in _inputs(old, new):
        if before == after or not after.options:
            continue
        was, now = _right_answer(before), _right_answer(after)
        if not was or not now or was == now:
            continue
        message = (
            f"In {quoted(new.id)}{where}, the right answer was {', '.join(map(quoted, was))} and "
            f"is now {', '.join(map(quoted, now))}."
        )
        options_moved = before.correct == after.correct and before.options != after.options
        if options_moved and set(was) <= set(after.options):
            message += " The options moved but `correct` did not, so check its index."
            yield Change("options-moved", Impact.AFFECTS, (new.id,), message)
        else:
            yield Change("answer-changed", Impact.HARMLESS, (new.id,), message)


def _inputs(old: Problem, new: Problem) -> Iterator[tuple[str, Step, Step]]:
    """Each step and each blank, as it was and as it is, after the words that say which it is."""
    for index, (before, after) in enumerate(zip(old.steps, new.steps, strict=True)):
        where = f", step {index}" if len(new.steps) > 1 else ""
        yield where, before, after
        if len(before.blanks) == len(after.blanks):
            for number, blanks in enumerate(zip(before.blanks, after.blanks, strict=True), 1):
                yield f"{where}, blank {number}", *blanks


def _right_answer(step: Step) -> tuple[str, ...]:
    """The texts that make up a step's right answer. There are none if it has no usable key."""
    try:
        key = step.question_type.key() if step.question_type.has_key else ()
    except KeyFault:
        return ()
    parts = sorted(key) if isinstance(key, frozenset) else key if isinstance(key, tuple) else [key]
    return tuple("|".join(map(str, p)) if isinstance(p, tuple) else str(p) for p in parts)


def _stored_id(item: Concept | Goal | Problem | Section) -> Key:
    return item.course, item.local_id


def _identifying_features(concept: Concept) -> list[tuple[str, ...]]:
    """The name and problems of a concept, by which it is recognised if only its id changes."""
    problems = (problem for point in concept.knowledge_points for problem in point.problems)
    return [(concept.course, "name", concept.name), *map(_stored_id, problems)]


def _exams(course: Course) -> dict[Key, Section]:
    return {_stored_id(section): section for section in course.sections.values() if section.exam}


def _locks(course: Course, bits: dict[Key, int]) -> dict[str | None, int]:
    """For each section, a mask of the exams in `bits` that come before it in its course."""
    locks: dict[str | None, int] = {}
    so_far: dict[str, int] = {}
    for name, section in course.sections.items():
        locks[name] = so_far.get(section.course, 0)
        so_far[section.course] = locks[name] | bits.get(_stored_id(section), 0)
    return locks


def _without(names: Iterable[str], others: Iterable[str]) -> tuple[str, ...]:
    unwanted = set(others)
    return tuple(name for name in dict.fromkeys(names) if name not in unwanted)


def _listed(names: list[str] | tuple[str, ...], noun: str) -> str:
    """A few names in full, or a count and the first few."""
    shown = ", ".join(map(quoted, names[:5]))
    return (
        shown
        if len(names) == 1
        else f"{len(names):,} {noun}s ({shown}{', ...' * (len(names) > 5)})"
    )


def _policy_changes(old: Concept, new: Concept) -> list[str]:
    """Describe the changes to settings that decide how a concept's answers count."""
    changes = _setting_changes("", old.policy, new.policy) if old.policy != new.policy else ()
    return [change for change in changes if not change.startswith(_STEERING)]


def _steering_changes(old: Course, new: Course) -> Iterator[str]:
    """Describe the changes to settings that affect only future tasks."""
    changes = _setting_changes("", old.policy, new.policy)
    yield from (change for change in changes if change.startswith(_STEERING))
    yield from _setting_changes("", old, new, ("locale", "diagnostic"))


def _exam_changes(old: Section, new: Section, renames: Mapping[str, str]) -> Iterator[str]:
    assert old.exam and new.exam
    blueprint = {renames.get(name, name): least for name, least in old.exam.blueprint.items()}
    fields = (
        "passing_score",
        "question_count",
        "time_limit_minutes",
        "blueprint",
        "max_sittings",
        "retake_after_hours",
    )
    return _setting_changes("", attrs.evolve(old.exam, blueprint=blueprint), new.exam, fields)


def _setting_changes(
    prefix: str, old: Any, new: Any, fields: tuple[str, ...] = ()
) -> Iterator[str]:
    for field in fields or attrs.fields_dict(type(old)):
        before, after = getattr(old, field), getattr(new, field)
        if before == after:
            continue
        bkt = BktSpec.model_fields.get(field)
        name = f"{prefix}{bkt.alias if bkt else to_camel(field)}"
        if field == "names_model":  # a course file has no such key
            yield f"{prefix}model is {'now' if after else 'no longer'} named"
        elif attrs.has(type(before)) and not isinstance(before, PluginChoice):
            yield from _setting_changes(f"{name}.", before, after)
        else:
            yield f"{name} goes from {_shown(before)} to {_shown(after)}"


def _shown(value: object) -> str:
    if isinstance(value, PluginChoice):
        return repr(value.name) + (f" with {to_json(value.options)}" if value.options else "")
    return "unset" if value is None else to_json(value)
