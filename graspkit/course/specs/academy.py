"""An academy manifest."""

from pydantic import Field

from graspkit.course.scalars import Id, Locale, Prose, Text
from graspkit.course.specs.base import FileSpec, LintedSpec, Spec, doc
from graspkit.course.specs.policy import DiagnosticSpec, PolicySpec


class AcademyHeader(Spec):
    """What the academy is."""

    id: Id = Field(description="The academy's id.")
    name: Text | None = doc("The title. Default: the id.")
    version: Text | None = doc("Your own version label.")
    description: Prose | None = doc("What the academy teaches.")
    locale: Locale | None = doc("How learners write numbers, in courses that do not say.")
    diagnostic: DiagnosticSpec | None = doc(
        "When the diagnostic stops. Default: the first course's."
    )


class PartSpec(Spec):
    """A group of courses, for display only."""

    id: Id = Field(description="Unique among the parts.")
    name: Text | None = doc("The title.")
    description: Prose | None = doc("What the part teaches.")


class CourseEntry(LintedSpec):
    """One course of the academy."""

    id: Id = Field(description="The same as course.id in the file.")
    file: Id = Field(description="The course file, in or below the manifest's folder.")
    name: Text | None = doc("The title to show for it.")
    description: Prose | None = doc("The description to show for it.")
    part: Id | None = doc("The id of its part.")


class AcademyFile(FileSpec):
    """A graspkit academy: courses whose concepts may require each other."""

    academy: AcademyHeader = Field(description="The academy's id, title and version.")
    policy: PolicySpec | None = doc("The base for each course's policy.")
    parts: tuple[PartSpec, ...] = doc("Groups of courses, for display only.", ())
    courses: tuple[CourseEntry, ...] = Field(min_length=1, description="The courses, in order.")
