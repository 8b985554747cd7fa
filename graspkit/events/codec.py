"""The stored form of an event: pydantic models that check it, and its JSON Schema."""

from datetime import UTC
from functools import cache
from typing import Annotated, Any, ClassVar, Literal, Self

from pydantic import (
    AwareDatetime,
    BaseModel,
    ConfigDict,
    Field,
    TypeAdapter,
    ValidationError,
    model_validator,
)

from graspkit.errors import DataError
from graspkit.events import types as events
from graspkit.events.assistance import Assistance
from graspkit.events.types import EVENT_VERSION, MAX_ID_LENGTH, Event, EventType, TaskKind

Text = Annotated[str, Field(min_length=1, pattern=r"^[^\x00]*$")]
Id = Annotated[Text, Field(max_length=MAX_ID_LENGTH)]
Share = Annotated[float, Field(ge=0, le=1)]
StepIndex = Annotated[int, Field(ge=0, lt=2**31, description="The step's index, from 0.")]


class _Strict(BaseModel):
    model_config = ConfigDict(extra="forbid", strict=True, use_attribute_docstrings=True)


class _Event(_Strict):
    builds: ClassVar[type[events.Detail] | None] = None

    version: Literal[1]
    """The version of the event format."""
    id: Id
    """Unique among the learner's events."""
    learner: Id
    course: Text
    """The course whose local ids it uses. An id of another is `:course-id:local-id`."""
    at: AwareDatetime
    """When it happened."""
    arrived_at: AwareDatetime
    """When it was recorded."""
    at_given: bool = False
    """False where the clock filled in `at`."""
    concepts: tuple[Text, ...] = ()


class Answer(_Event):
    """One try at one step."""

    type: Literal["answer"]
    concepts: Annotated[tuple[Text, ...], Field(min_length=1)]
    problem: Text | None = None
    step: StepIndex | None = None
    task: Text | None = None
    """The id of the task that was answered, if the tutor chose it."""
    kind: Literal["diagnostic", "check", "review", "remediate", "exam", "learn"] | None = None
    opportunity: Text | None = None
    """Tries that share this key count once."""
    correct: bool
    """How this try ended."""
    assistance: Literal["none", "unknown", "retry", "hint", "example", "answer"]


class Skip(_Event):
    """A fast-forwarded step. It is never evidence."""

    type: Literal["skip"]
    problem: Text
    step: StepIndex
    assistance: Literal["system"]


class VoidDetail(_Strict):
    target: Id
    """The id of the event that no longer counts."""
    reason: Text | None = None


class Void(_Event):
    """Takes another event out of the learner's state."""

    builds = events.Void
    type: Literal["void"]
    detail: VoidDetail


class DiagnosticStartDetail(_Strict):
    max_questions: Annotated[int, Field(ge=1)]


class DiagnosticStart(_Event):
    """A diagnostic begins."""

    builds = events.DiagnosticStart
    type: Literal["diagnostic_start"]
    detail: DiagnosticStartDetail


class DiagnosticResultDetail(_Strict):
    p_learned: tuple[Share, ...]
    """One estimate for each of the event's concepts."""


class DiagnosticResult(_Event):
    """A diagnostic ends, and sets each concept's estimate."""

    builds = events.DiagnosticResult
    type: Literal["diagnostic_result"]
    detail: DiagnosticResultDetail

    @model_validator(mode="after")
    def _one_estimate_each(self) -> Self:
        if len(self.concepts) != len(self.detail.p_learned):
            raise ValueError("concepts and detail.p_learned differ in length")
        return self


class ExamStartDetail(_Strict):
    section: Text
    problems: tuple[Text, ...]
    """The paper, in order."""


class ExamStart(_Event):
    """A sitting of a section's exam begins."""

    builds = events.ExamStart
    type: Literal["exam_start"]
    detail: ExamStartDetail


class ExamResultDetail(_Strict):
    section: Text
    passed: bool
    score: Share | None = None


class ExamResult(_Event):
    """A sitting ends. The event's concepts are those to review before a retake."""

    builds = events.ExamResult
    type: Literal["exam_result"]
    detail: ExamResultDetail


_Stored = Answer | Skip | Void | DiagnosticStart | DiagnosticResult | ExamStart | ExamResult


@cache
def _adapter() -> TypeAdapter[_Stored]:
    return TypeAdapter(Annotated[_Stored, Field(discriminator="type", title="graspkit event")])


def event_schema() -> dict[str, Any]:
    """The JSON Schema of one event."""
    return _adapter().json_schema()


def event_from_json(text: str | bytes, where: str = "The event") -> Event:
    """Check and read what `Event.to_json` wrote. `where` names the place in an error."""
    try:
        stored = _adapter().validate_json(text)
        fields = dict(stored.__dict__)
        fields["at"] = stored.at.astimezone(UTC)
        fields["arrived_at"] = stored.arrived_at.astimezone(UTC)
    except ValidationError as error:
        raise DataError(f"{where} is not a valid event: {_faults(error)}.") from None
    except OverflowError:
        raise DataError(f"{where} has a time out of range.") from None
    for name, enum in (("type", EventType), ("kind", TaskKind), ("assistance", Assistance)):
        if fields.get(name) is not None:
            fields[name] = enum(fields[name])
    if stored.builds:
        fields["detail"] = stored.builds(**fields["detail"].__dict__)
    if fields.get("task"):
        fields["opportunity"] = fields["task"]
    return Event(**fields)


def _faults(error: ValidationError) -> str:
    faults = error.errors()
    for fault in faults:
        if fault["loc"][1:] == ("version",) and fault["type"] != "missing":
            return (
                f"its format version is {fault['input']!r}, and this graspkit reads "
                f"{EVENT_VERSION}. Upgrade graspkit"
            )
    return "; ".join(
        ": ".join(filter(None, (".".join(map(str, fault["loc"][1:])), fault["msg"])))
        for fault in faults
    )
