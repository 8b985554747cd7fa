"""A course file."""

from pydantic import Field

from graspkit.course.scalars import (
    Fraction,
    Hours,
    Id,
    Locale,
    OneToTen,
    PositiveCount,
    Prose,
    Text,
    Truth,
)
from graspkit.course.specs.base import FileSpec, LintedSpec, Spec, doc
from graspkit.course.specs.content import KnowledgePointSpec, MultiStepProblemSpec
from graspkit.course.specs.policy import (
    BktSpec,
    DiagnosticSpec,
    MasterySpec,
    PolicySpec,
    ReviewSpec,
)


class CourseHeader(Spec):
    """What the course is."""

    id: Id = Field(description="Progress is stored under this id, so it must not change.")
    name: Text | None = doc("The title. Default: the id.")
    version: Text | None = doc("Your own version label.")
    description: Prose | None = doc("What the course teaches.")
    estimated_hours: Hours | None = doc("How long the course takes.")
    source_document: Prose | None = doc("What the course is based on.")
    locale: Locale | None = doc("How learners write numbers, as a language tag such as de.")
    diagnostic: DiagnosticSpec | None = doc("When the placement diagnostic stops.")


class BlueprintEntry(Spec):
    """An exam's least number of questions on one concept."""

    concept_id: Id = Field(description="A concept of this section.")
    min_questions: PositiveCount = Field(description="The least number of questions on it.")


class ExamSpec(Spec):
    """An exam that locks the later sections of its course until it is passed."""

    enabled: Truth = doc("Whether the exam is held.", True)
    passing_score: Fraction = doc("The share of right answers that passes.", 0.75)
    time_limit_minutes: PositiveCount | None = doc("Counted from the first answer.")
    question_count: PositiveCount = doc("How many questions are asked.", 10)
    blueprint: tuple[BlueprintEntry, ...] = doc("The concepts that it must cover.", ())
    instructions: Prose | None = doc("Shown before the exam.")


class SectionSpec(LintedSpec):
    """A group of concepts."""

    id: Id = Field(description="Unique among the sections of the course.")
    name: Text | None = doc("The title. Default: the id.")
    description: Prose | None = doc("What the section teaches.")
    section_exam: ExamSpec | None = doc("An exam that locks the later sections until passed.")


class EncompassingSpec(Spec):
    """A concept that is exercised whenever this one is."""

    concept: Id = Field(description="A concept id, or course-id:concept-id in an academy.")
    weight: Fraction = Field(description="How much of a review of it that is worth.")


class ConceptSpec(LintedSpec):
    """What mastery is tracked for."""

    id: Id = Field(description="Unique in the course. To change it, add renamedFrom.")
    name: Text | None = doc("The title. Default: the id.")
    renamed_from: tuple[Id, ...] = doc("Earlier ids, whose progress follows this concept.", ())
    section: Prose | None = doc("The id of its section.")
    difficulty: OneToTen | None = doc("From 1 (easy) to 10.")
    estimated_minutes: PositiveCount | None = doc("How long it takes to learn.")
    tags: tuple[Text, ...] = doc("Your own labels.", ())
    source_ref: Prose | None = doc("Where in the source document it is covered.")
    prerequisites: tuple[Id, ...] = doc(
        "Concepts to master first: ids, or course-id:concept-id in an academy.", ()
    )
    encompassing: tuple[EncompassingSpec, ...] = doc("Concepts that this one also exercises.", ())
    bkt: BktSpec | None = doc("Overrides the policy, and any fitted model.")
    mastery: MasterySpec | None = doc("Overrides the policy.")
    review: ReviewSpec | None = doc("Overrides the policy.")
    knowledge_points: tuple[KnowledgePointSpec, ...] = doc("Lessons and their problems.", ())


class GoalSpec(LintedSpec):
    """A named set of concepts to work towards. Goals may overlap, and gate nothing."""

    id: Id = Field(description="Unique among the goals and concepts of the course.")
    name: Text | None = doc("The title. Default: the id.")
    description: Prose | None = doc("What the goal covers.")
    concepts: tuple[Id, ...] = Field(
        min_length=1, description="Its concepts: ids, or course-id:concept-id in an academy."
    )


class CourseFile(FileSpec):
    """A graspkit course."""

    course: CourseHeader = Field(description="The course's id, title and version.")
    policy: PolicySpec | None = doc("The settings that steer the engine.")
    sections: tuple[SectionSpec, ...] = doc("Groups of concepts, in order.", ())
    goals: tuple[GoalSpec, ...] = doc("Named sets of concepts, such as lessons.", ())
    concepts: tuple[ConceptSpec, ...] = doc("What mastery is tracked for.", ())
    problems: tuple[MultiStepProblemSpec, ...] = doc("Problems whose steps name concepts.", ())
