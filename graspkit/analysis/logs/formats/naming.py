"""What a log calls the concepts and problems of events, which hold a course and a local id."""

from collections.abc import Collection

from graspkit.course.catalog import Catalog
from graspkit.course.model import Course


class Naming:
    """With a course: its own current ids. Without: local ids, or `course:id` among several."""

    def __init__(self, courses: Collection[str], course: Course | None) -> None:
        self._courses = frozenset(courses)
        self._catalog = None if course is None else Catalog(course)

    def concept(self, course: str, stored_id: str) -> str | None:
        """None for one that is not, or no longer, in the course."""
        if (catalog := self._catalog) is None:
            return self.problem(course, stored_id)
        number = catalog.find(catalog.concept_at, course, stored_id)
        return None if number is None else catalog.course.order[number]

    def concepts(self, course: str, stored_ids: Collection[str]) -> list[str]:
        return [name for stored in stored_ids if (name := self.concept(course, stored))]

    def problem(self, course: str, stored_id: str) -> str:
        qualified = self._catalog.course.is_academy if self._catalog else len(self._courses) > 1
        owner, colon, _ = stored_id[1:].partition(":")
        if stored_id.startswith(":") and colon and owner != course:  # one of another course
            return stored_id[1:]
        return f"{course}:{stored_id}" if qualified else stored_id
