"""Gives every concept its full id, and resolves references to them."""

from collections.abc import Iterable
from functools import cached_property

from graspkit.course.document import Place
from graspkit.course.findings import quoted
from graspkit.course.sources import CourseSource, Sources, register_id
from graspkit.course.specs import ConceptSpec


class ConceptIds:
    """The concepts of a course or academy. Of two with one id, the first is kept."""

    def __init__(self, sources: Sources) -> None:
        self._is_academy = sources.manifest is not None
        self._is_whole = sources.is_whole
        self._lost = any(
            {"concepts", "id"} & source.place.document.lost for source in sources.courses
        )
        self.places: dict[str, Place] = {}
        # Every concept as written, with its full id; None if that id was taken.
        self.declared: list[tuple[str | None, ConceptSpec, CourseSource, Place]] = []
        self._local: dict[str, dict[str, str]] = {}
        for source in sources.courses:
            local = self._local[source.id] = {}
            for spec, place in source.items("concepts"):
                name = self.full(source, spec.id)
                is_first = register_id(self.places, "concept", name, place)
                self.declared.append((name if is_first else None, spec, source, place))
                local[spec.id] = name
        self._renamed: dict[str, str] = {}
        for _, spec, source, place in self.declared:
            for index, old in enumerate(spec.renamed_from):
                self._rename(source, old, spec.id, place.at("renamedFrom", index))

    def full(self, source: CourseSource, local_id: str) -> str:
        return f"{source.id}:{local_id}" if self._is_academy else local_id

    def is_concept(self, name: str) -> bool:
        """Whether a full id is a concept's, or was before it was renamed."""
        return name in self.places or name in self._renamed

    def resolve(self, source: CourseSource, reference: str, place: Place) -> str | None:
        """The full id that a reference means. A reference to no concept is reported as a fault."""
        local, trimmed = self._local[source.id], reference.strip()
        if found := local.get(reference) or local.get(trimmed):
            return found
        if trimmed in self.places and self._is_academy:
            return trimmed
        course, _, name = (half.strip() for half in trimmed.partition(":"))
        if found := self._local.get(course, {}).get(name):
            return found
        is_foreign = bool(name) and course not in self._local
        if not self._lost and (self._is_whole or not is_foreign):
            fix = self._fix_for(source, trimmed, is_foreign, place)
            place.report("dangling-reference", f"No concept is named {quoted(trimmed)}.", fix)
        return None

    def resolve_all(
        self, source: CourseSource, references: Iterable[str], place: Place
    ) -> dict[str, int]:
        """The concepts that a list names, once each, with the index of their first mention."""
        found: dict[str, int] = {}
        local = self._local[source.id]
        for index, reference in enumerate(references):
            if name := local.get(reference) or self.resolve(source, reference, place.at(index)):
                found.setdefault(name, index)
            elif place.document.is_past_fault_limit:
                break
        return found

    def _fix_for(self, source: CourseSource, reference: str, is_foreign: bool, place: Place) -> str:
        if new := self._renamed.get(self.full(source, reference)) or self._renamed.get(reference):
            return f"It was renamed: use {quoted(new)}."
        if is_foreign and not self._is_academy:
            return "If it is in another course, load both through their academy manifest."
        if "," in reference:
            return "List each id as an item of its own."
        document = place.document
        if self._is_academy and reference in self._elsewhere:
            return f"Did you mean {quoted(self._elsewhere[reference])}?"
        nearby = "" if ":" in reference else document.suggestion(reference, self._local[source.id])
        return nearby or document.suggestion(reference, self.places) or "Add it, or remove this."

    @cached_property
    def _elsewhere(self) -> dict[str, str]:
        """By local id: the full id of a concept that has it, in any course."""
        return {name: full for local in self._local.values() for name, full in local.items()}

    def _rename(self, source: CourseSource, old: str, new: str, place: Place) -> None:
        course, _, local_id = old.partition(":")
        if self._is_academy and local_id and course in self._local:
            message = f"Progress cannot follow a concept out of the course {quoted(course)}."
            fix = "Keep the concept in that course, or remove this and give up its progress."
            if course == source.id:
                message = "'renamedFrom' takes ids without their course."
                fix = f"Write {quoted(local_id)}."
            place.report("invalid-value", message, fix)
            return
        if old in self._local[source.id]:
            message = f"{quoted(old)} is still the id of a concept."
        elif (heir := self._renamed.setdefault(self.full(source, old), new)) != new:
            message = f"{quoted(heir)} is already renamed from {quoted(old)}."
        else:
            return
        place.report("duplicate-id", message, "Progress can follow only one concept: remove this.")
