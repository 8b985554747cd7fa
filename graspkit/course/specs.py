"""The course and academy file formats, as pydantic models.

They hold what the author wrote, with None for a setting that is left to be inherited. Use them
with `build_course` to make a course in Python. The JSON Schemas are generated from them.
"""

from collections.abc import Mapping
from types import MappingProxyType
from typing import TYPE_CHECKING, Annotated, Any, Literal

from pydantic import (
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Discriminator,
    Field,
    StringConstraints,
    Tag,
    ValidationError,
)
from pydantic.alias_generators import to_camel

from graspkit.course.problem_types import ProblemType
from graspkit.course.scalars import (
    Count,
    Data,
    Days,
    Fraction,
    Hours,
    Id,
    ListOf,
    Locale,
    OneToFive,
    OneToTen,
    PlainNumber,
    PositiveCount,
    PositiveFraction,
    Prose,
    RequiredForm,
    Text,
    Threshold,
    Tolerance,
    Truth,
    ZeroToTen,
    frozen,
)
from graspkit.course.text_formats import TextFormat
from graspkit.errors import InputError

if TYPE_CHECKING:
    from pydantic._internal._model_construction import ModelMetaclass
else:
    ModelMetaclass = type(BaseModel)  # pydantic gives it no public name

FORMAT_VERSION = 1
NOTHING: Mapping[str, Any] = MappingProxyType({})

UNKNOWN_KEY = ("string_pattern_mismatch", "invalid_key")  # as pydantic calls it

Level = Literal["off", "warning", "error"]


def _optional(description: str, default: Any = None, *, alias: str | None = None) -> Any:
    """A field that may be left out. Editors show the description."""
    if alias:
        return Field(default, description=description, alias=alias)
    return Field(default, description=description)


class _RaisesInputError(ModelMetaclass):
    """Turns pydantic's error into ours.

    This is a metaclass because an `__init__` would also run for each object in a file.
    """

    def __call__(cls, /, **fields: Any) -> Any:
        try:
            return super().__call__(**fields)
        except ValidationError as error:
            faults = "; ".join(
                f"{'.'.join(map(str, fault['loc']))}: "
                + ("no such field" if fault["type"] in UNKNOWN_KEY else fault["msg"])
                for fault in error.errors()
            )
            raise InputError(f"Cannot build {error.title}. {faults}.") from None


class Spec(BaseModel, metaclass=_RaisesInputError):
    """Keys are camelCase in a file and snake_case in Python. `x-` keys are the app's."""

    # Deferred, so that only the model at the top of a file is ever compiled.
    model_config = ConfigDict(
        alias_generator=to_camel,
        validate_by_name=True,
        extra="allow",
        frozen=True,
        defer_build=True,
        allow_inf_nan=False,
    )
    __pydantic_extra__: dict[Annotated[str, StringConstraints(pattern="^x-")], Data]

    def vendor_keys(self) -> Mapping[str, Any]:
        extra = self.__pydantic_extra__
        return frozen(extra) if extra else NOTHING


class LintedSpec(Spec):
    """An object for which validation rules can be switched."""

    lint: dict[str, Level] | None = _optional(
        "Rule levels for this object and all that it holds, such as {few-problems: off}."
    )


class FileSpec(LintedSpec):
    """The top of a file."""

    format_version: Data = _optional("The version of the file format.", FORMAT_VERSION)


class PluginSpec(Spec):
    """A plugin and its options."""

    name: Id = Field(description="The registered name; `graspkit plugins` lists them.")
    options: dict[str, Data] | None = _optional("Options, which must fit the plugin's own schema.")


def _named(value: object) -> object:
    return {"name": value} if isinstance(value, str) else value


Plugin = Annotated[PluginSpec, BeforeValidator(_named, json_schema_input_type=Id | PluginSpec)]


class BktSpec(Spec):
    """Bayesian knowledge tracing parameters."""

    prior: Fraction | None = _optional(
        "The chance of knowing at the start. Default 0.1.", alias="pL0"
    )
    learn: Fraction | None = _optional(
        "The chance of learning at each try. Default 0.2.", alias="pT"
    )
    slip: Fraction | None = _optional("The chance of a miss when known. Default 0.1.", alias="pS")
    guess: Fraction | None = _optional("The chance of a lucky guess. Default 0.25.", alias="pG")
    forget: Fraction | None = _optional(
        "The chance of forgetting at each try. Default 0.", alias="pF"
    )


class MasterySpec(Spec):
    """When a concept is mastered, and when it lapses."""

    threshold: Threshold | None = _optional("The least P(known) for mastery. Default 0.85.")
    consecutive_correct: Count | None = _optional("Right answers in a row for mastery. Default 2.")
    lapse_after: Count | None = _optional(
        "Misses in a row that undo mastery; 0: only P counts. Default 2."
    )
    accuracy: Threshold | None = _optional(
        "The least predicted chance of a right answer for mastery. Off unless set."
    )
    guess_risk: PositiveFraction | None = _optional(
        "The chance that a blind guesser is ever called mastered. Default 0.05; 1 turns it off."
    )


class ReviewSpec(Spec):
    """How mastery fades."""

    model: Plugin | None = _optional(
        "The memory model: half-life (default), fsrs, none or a plugin."
    )
    threshold: Threshold | None = _optional("The retention below which a review is due.")
    max_share: Fraction | None = _optional(
        "The largest share of tasks that are reviews while new work is open. Default 0.5."
    )


class ChecksSpec(Spec):
    """Delayed, unaided checks of what a learner knows."""

    share: Fraction | None = _optional("The share of concepts that are checked. Default 0.")
    after_days: Days | None = _optional(
        "Days from mastering or beginning a concept to its check. Default 14."
    )
    among: Literal["mastered", "begun"] | None = _optional(
        "Which concepts are sampled. Use begun to compare an experiment's arms. Default mastered."
    )


class RemediationSpec(Spec):
    """When a learner needs another way."""

    stuck_after: Count | None = _optional(
        "Misses in a row that count as stuck; 0 is off. Default 3."
    )
    wheel_spinning_after: Count | None = _optional(
        "Attempts without mastery that count as wheel-spinning; 0 is off. Default 10."
    )


class DiagnosticSpec(Spec):
    """When the placement diagnostic stops."""

    enabled: Truth | None = _optional("Whether a diagnostic may be started. Default true.")
    min_questions: Count | None = _optional("The least number of questions. Default 0.")
    max_questions: PositiveCount | None = _optional("The most questions. Default 60.")
    convergence_threshold: Threshold | None = _optional(
        "The mean entropy, in bits, at which it stops."
    )
    skip_for_beginners: Truth | None = _optional(
        "Stop if the first three answers are misses. Default false."
    )


class PolicySpec(Spec):
    """The settings that steer the engine."""

    bkt: BktSpec | None = _optional("Bayesian knowledge tracing parameters.")
    mastery: MasterySpec | None = _optional("When a concept is mastered, and when it lapses.")
    evidence: Plugin | None = _optional(
        "How assisted answers count: strict (default), face_value, tempered or unaided_only."
    )
    review: ReviewSpec | None = _optional("How mastery fades.")
    selector: Plugin | None = _optional("What picks the next problem. Default guided.")
    fast_forward: Plugin | None = _optional(
        "When a problem ends early. Default remaining-mastered."
    )
    checks: ChecksSpec | None = _optional("Delayed, unaided checks of what a learner knows.")
    remediation: RemediationSpec | None = _optional("When a learner counts as stuck.")
    pass_score: PositiveFraction | None = _optional("The least score that is right. Default 1.")
    retries: ZeroToTen | None = _optional("How many more tries follow a miss. Default 1.")


class ImageBlock(Spec):
    """A picture."""

    type: Literal["image"] = Field(description="The kind of block.")
    url: Id = Field(description="Where the picture is.")
    alt: Id = Field(description="What it shows, for those who cannot see it.")
    caption: Prose | None = _optional("Text below the picture.")
    width: PositiveCount | None = _optional("Its width in pixels.")


class VideoBlock(Spec):
    """A video."""

    type: Literal["video"] = Field(description="The kind of block.")
    url: Id = Field(description="Where the video is.")
    title: Id = Field(description="Its title.")
    caption: Prose | None = _optional("Text below the video.")


class LinkBlock(Spec):
    """A link."""

    type: Literal["link"] = Field(description="The kind of block.")
    url: Id = Field(description="Where the link leads.")
    title: Id = Field(description="Its text.")
    description: Prose | None = _optional("Why to follow it.")


class CalloutBlock(Spec):
    """A boxed note."""

    type: Literal["callout"] = Field(description="The kind of block.")
    title: Id = Field(description="Its heading.")
    body: Id = Field(description="Its text.")


Block = Annotated[ImageBlock | VideoBlock | LinkBlock | CalloutBlock, Field(discriminator="type")]


class HintSpec(Spec):
    """A hint that says how much help it is."""

    text: Text = Field(description="What the learner is shown.")
    assistance: Literal["hint", "example", "answer"] = _optional(
        "How much it gives away: a nudge, a part of the work, or the step's answer.", "hint"
    )


def _hint_form(value: object) -> str:
    """Tell which form a hint is written in.

    YAML reads an unquoted `Tip: add them` as a mapping, but it is clearer to report it as faulty
    text.
    """
    has_hint_keys = isinstance(value, Mapping) and ("text" in value or "assistance" in value)
    return "mapping" if has_hint_keys or isinstance(value, HintSpec) else "text"


Hint = Annotated[
    Annotated[Text, Tag("text")] | Annotated[HintSpec, Tag("mapping")], Discriminator(_hint_form)
]


def _key_form(value: object) -> str:
    return "list" if isinstance(value, list | tuple) else "text"


Key = Annotated[
    Annotated[Text, Tag("text")] | Annotated[ListOf[Text], Field(min_length=1), Tag("list")],
    Discriminator(_key_form),
]


class AnswerSpec(Spec):
    """How one input is answered and marked."""

    type: ProblemType | None = _optional("How it is answered and graded.")
    options: ListOf[Text] = _optional("The choices, the items to order, or 'left|right' pairs.", ())
    correct: Key | None = _optional(
        "The key: an option's index from 0, true or false, the text, the number, the expression, "
        "or a list of indices such as [2, 0, 1]."
    )
    accept: ListOf[Text] = _optional("Other typed answers that are right too.", ())
    tolerance: Tolerance | None = _optional("How far from the key a number may be.")
    case_sensitive: Truth | None = _optional("Whether letter case counts in a blank.")
    ignore_accents: Truth | None = _optional("Whether a blank ignores accents and vowel marks.")
    require_form: RequiredForm | None = _optional(
        "Whether a number or expression must have the key's form, or just be `simplified`."
    )
    grader: Plugin | None = _optional("An installed grader that marks the typed answer instead.")
    shuffle: Truth | None = _optional("Whether the options are shown in a random order.")


class PromptSpec(LintedSpec):
    """What the learner sees before they answer."""

    question: Prose | None = _optional("What the learner is asked.")
    content: ListOf[Block] = _optional("Pictures, videos, links and callouts to show with it.", ())


class QuestionSpec(AnswerSpec, PromptSpec):
    """What a problem and a step share."""

    blanks: ListOf[AnswerSpec] = _optional("For the type blanks: each input, in order.", ())
    explanation: Prose | None = _optional("Shown after the answer.")
    hints: ListOf[Hint] = _optional("Hints, the gentlest first: text, or {text, assistance}.", ())


class VariableSpec(Spec):
    """The values that a template's variable may take: from `min` to `max`, or `oneOf` a list."""

    min: PlainNumber | None = _optional("The least value. Steps are of its last decimal place.")
    max: PlainNumber | None = _optional("The greatest value.")
    one_of: ListOf[Id] = _optional("The values, which are numbers or text.", ())


class ProblemSpec(QuestionSpec):
    """A one-step problem on its knowledge point's concept."""

    id: Id = Field(description="Unique among the problems of the course.")
    difficulty: OneToFive | None = _optional("From 1 (easy) to 5. Default 3.")
    text_format: TextFormat | None = _optional("How its text is written. Default: the course's.")
    variables: dict[str, VariableSpec] | None = _optional(
        "Makes it a template: each {{formula}} in its text is worked out from these."
    )


class StepSpec(QuestionSpec):
    """One step of a problem."""

    concepts: ListOf[Id] = Field(min_length=1, description="The concepts it practises.")


class MultiStepProblemSpec(ProblemSpec):
    """A problem outside any knowledge point. It has `steps`, or is one step with `concepts`."""

    model_config = ConfigDict(
        json_schema_extra={"oneOf": [{"required": ["steps"]}, {"required": ["concepts"]}]}
    )

    concepts: ListOf[Id] = Field(
        (), min_length=1, description="The concepts that it practises, if it has no steps."
    )
    steps: ListOf[StepSpec] = Field(
        (),
        min_length=1,
        description="The steps, in order. The problem's own key is a default for the last one.",
    )


class KnowledgePointSpec(LintedSpec):
    """A small lesson within a concept, and the problems that practise it."""

    id: Id | None = _optional("Unique within the concept. Default: its position, from 1.")
    instruction: Prose | None = _optional("The lesson, or the path of a .md, .txt or .html file.")
    instruction_content: ListOf[Block] = _optional("Pictures, videos, links and callouts.", ())
    worked_example: Prose | None = _optional("A solved example, or the path of a file.")
    worked_example_content: ListOf[Block] = _optional("Blocks for the worked example.", ())
    problems: ListOf[ProblemSpec] = _optional("Practice problems; three or more is best.", ())


class CourseHeader(Spec):
    """What the course is."""

    id: Id = Field(description="Progress is stored under this id, so it must not change.")
    name: Text | None = _optional("The title. Default: the id.")
    version: Text | None = _optional("Your own version label.")
    description: Prose | None = _optional("What the course teaches.")
    estimated_hours: Hours | None = _optional("How long the course takes.")
    source_document: Prose | None = _optional("What the course is based on.")
    locale: Locale | None = _optional("How learners write numbers, as a language tag such as de.")
    text_format: TextFormat | None = _optional("How its text is written. Default text.")
    diagnostic: DiagnosticSpec | None = _optional("When the placement diagnostic stops.")


class BlueprintEntry(Spec):
    """An exam's least number of questions on one concept."""

    concept_id: Id = Field(description="A concept of this section.")
    min_questions: PositiveCount = Field(description="The least number of questions on it.")


class ExamSpec(Spec):
    """An exam that locks the later sections of its course until it is passed."""

    enabled: Truth = _optional("Whether the exam is held.", True)
    passing_score: Fraction = _optional("The share of right answers that passes.", 0.75)
    time_limit_minutes: PositiveCount | None = _optional("Counted from the first answer.")
    max_sittings: PositiveCount | None = _optional("How often it may be taken. Default: no limit.")
    retake_after_hours: Hours | None = _optional("The wait between a fail and the next sitting.")
    question_count: PositiveCount = _optional("How many questions are asked.", 10)
    blueprint: ListOf[BlueprintEntry] = _optional("The concepts that it must cover.", ())
    instructions: Prose | None = _optional("Shown before the exam.")


class SectionSpec(LintedSpec):
    """A group of concepts."""

    id: Id = Field(description="Unique among the sections of the course.")
    name: Text | None = _optional("The title. Default: the id.")
    description: Prose | None = _optional("What the section teaches.")
    section_exam: ExamSpec | None = _optional("An exam that locks the later sections until passed.")


class EncompassingSpec(Spec):
    """A concept that is exercised whenever this one is."""

    concept: Id = Field(description="A concept id, or course-id:concept-id in an academy.")
    weight: Fraction = Field(description="How much this counts as a review of that concept.")


class ConceptSpec(LintedSpec):
    """What mastery is tracked for."""

    id: Id = Field(description="Unique in the course. To change it, add renamedFrom.")
    name: Text | None = _optional("The title. Default: the id.")
    renamed_from: ListOf[Id] = _optional("Earlier ids, whose progress follows this concept.", ())
    section: Prose | None = _optional("The id of its section.")
    difficulty: OneToTen | None = _optional("From 1 (easy) to 10.")
    estimated_minutes: PositiveCount | None = _optional("How long it takes to learn.")
    tags: ListOf[Text] = _optional("Your own labels.", ())
    source_ref: Prose | None = _optional("Where in the source document it is covered.")
    prerequisites: ListOf[Id] = _optional(
        "Concepts to master first: ids, or course-id:concept-id in an academy.", ()
    )
    encompassing: ListOf[EncompassingSpec] = _optional("Concepts that this one also exercises.", ())
    bkt: BktSpec | None = _optional("Overrides the policy, and any fitted model.")
    mastery: MasterySpec | None = _optional("Overrides the policy.")
    review: ReviewSpec | None = _optional("Overrides the policy.")
    knowledge_points: ListOf[KnowledgePointSpec] = _optional("Lessons and their problems.", ())


class GoalSpec(LintedSpec):
    """A named set of concepts to work towards. Goals may overlap, and they do not lock anything."""

    id: Id = Field(description="Unique among the goals and concepts of the course.")
    name: Text | None = _optional("The title. Default: the id.")
    description: Prose | None = _optional("What the goal covers.")
    concepts: ListOf[Id] = Field(
        min_length=1, description="Its concepts: ids, or course-id:concept-id in an academy."
    )


class IncludedFile(FileSpec):
    """A part of a graspkit course, which its main file names under `include`."""

    include: ListOf[Id] | None = _optional(
        "More files of this course, such as units/*.yaml. Paths start at this file's folder."
    )
    sections: ListOf[SectionSpec] = _optional("Groups of concepts, in order.", ())
    goals: ListOf[GoalSpec] = _optional("Named sets of concepts, such as lessons.", ())
    concepts: ListOf[ConceptSpec] = _optional("What mastery is tracked for.", ())
    problems: ListOf[MultiStepProblemSpec] = _optional("Problems that name their concepts.", ())


_PROFILES = "Named sets of policy keys. Each is laid over the policy, for the learners who have it."


class CourseSettings(FileSpec):
    """What only a course's main file holds."""

    course: CourseHeader = Field(description="The course's id, title and version.")
    policy: PolicySpec | None = _optional("The settings that steer the engine.")
    profiles: dict[Id, PolicySpec] | None = _optional(_PROFILES)


class CourseFile(IncludedFile, CourseSettings):
    """A graspkit course."""


class AcademyHeader(Spec):
    """What the academy is."""

    id: Id = Field(description="The academy's id.")
    name: Text | None = _optional("The title. Default: the id.")
    version: Text | None = _optional("Your own version label.")
    description: Prose | None = _optional("What the academy teaches.")
    locale: Locale | None = _optional("How learners write numbers, in courses that do not say.")
    diagnostic: DiagnosticSpec | None = _optional(
        "When the diagnostic stops. Default: the first course's."
    )


class PartSpec(Spec):
    """A group of courses, for display only."""

    id: Id = Field(description="Unique among the parts.")
    name: Text | None = _optional("The title.")
    description: Prose | None = _optional("What the part teaches.")


class CourseEntry(LintedSpec):
    """One course of the academy."""

    id: Id = Field(description="The same as course.id in the file.")
    file: Id = Field(description="The course file, in or below the manifest's folder.")
    name: Text | None = _optional("The title to show for it.")
    description: Prose | None = _optional("The description to show for it.")
    part: Id | None = _optional("The id of its part.")


class AcademyFile(FileSpec):
    """A graspkit academy: courses whose concepts may require each other."""

    academy: AcademyHeader = Field(description="The academy's id, title and version.")
    policy: PolicySpec | None = _optional("The base for each course's policy.")
    profiles: dict[Id, PolicySpec] | None = _optional(_PROFILES)
    parts: ListOf[PartSpec] = _optional("Groups of courses, for display only.", ())
    courses: ListOf[CourseEntry] = Field(min_length=1, description="The courses, in order.")
