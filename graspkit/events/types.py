"""Each type of event, defined once. Its JSON, its row and its schema follow from its fields."""

import json
import os
from collections.abc import Mapping
from datetime import UTC, datetime, timedelta
from enum import StrEnum
from hashlib import blake2b
from itertools import chain, islice
from typing import Annotated, Any, ClassVar, TypedDict, TypeVar

import attrs
from pydantic import AfterValidator, AwareDatetime, Field, GetPydanticSchema
from pydantic_core.core_schema import literal_schema

from graspkit.errors import InputError
from graspkit.events.assistance import ANSWER_LEVELS, HELP_LEVELS, Assistance
from graspkit.values import Value, plain

EVENT_VERSION = 3
# Of a learner id, an event id or an opportunity key, so that any database can index them.
MAX_ID_LENGTH = 255
# How far a time that a caller gives may be ahead of the tutor's clock.
MAX_CLOCK_SKEW = timedelta(minutes=5)
MAX_DURATION = 366 * 86400  # seconds
MAX_META_BYTES = 8192  # as compact JSON in UTF-8
MAX_META_DEPTH = 16
# The `response` of a learner who gave up.
GAVE_UP = "null"


class EventType(StrEnum):
    """The name under which each type of event is stored."""

    ANSWER = "answer"
    HELP = "help"
    SKIP = "skip"
    TASK_SKIP = "task_skip"
    VOID = "void"
    SET_MASTERY = "set_mastery"
    RESET = "reset"
    EARNED = "earned"
    SET_PROFILE = "set_profile"
    DIAGNOSTIC_START = "diagnostic_start"
    DIAGNOSTIC_RESULT = "diagnostic_result"
    EXAM_START = "exam_start"
    EXAM_EXTENSION = "exam_extension"
    EXAM_STRIKE = "exam_strike"
    EXAM_RESULT = "exam_result"


class TaskKind(StrEnum):
    """Why a task is served."""

    DIAGNOSTIC = "diagnostic"
    CHECK = "check"
    REVIEW = "review"
    REMEDIATE = "remediate"
    EXAM = "exam"
    LEARN = "learn"
    DONE = "done"


# Tasks that measure rather than teach.
TESTS = frozenset({TaskKind.DIAGNOSTIC, TaskKind.EXAM, TaskKind.CHECK})


def _one_of(*members: StrEnum) -> GetPydanticSchema:
    return GetPydanticSchema(lambda *_: literal_schema(list(members)))


def checked_meta(meta: object) -> dict[str, Any]:
    """A copy of an answer's `meta`, as every store will give it back."""
    if not isinstance(meta, Mapping):
        raise InputError(f"meta must be a JSON object (a dict), not {type(meta).__name__}.")
    level: list[Any] = [meta]
    for _ in range(MAX_META_DEPTH + 1):
        mappings = [each for each in level if isinstance(each, Mapping)]
        if not all(isinstance(key, str) for each in mappings for key in each):
            raise InputError("The keys in meta must be text.")
        inner = [*(each.values() for each in mappings), *filter(_is_array, level)]
        level = list(islice(chain.from_iterable(inner), MAX_META_BYTES))
        if len(level) == MAX_META_BYTES:
            raise InputError(f"meta may take {MAX_META_BYTES:,} bytes as JSON, and takes more.")
    if level:
        raise InputError(f"meta may be nested {MAX_META_DEPTH} deep, and is nested deeper.")
    try:
        text = json.dumps(dict(meta), ensure_ascii=False, allow_nan=False, separators=(",", ":"))
        size = len(text.encode())
    except (TypeError, ValueError) as error:
        raise InputError(f"meta must be JSON: {error!s:.100}.") from None
    if size > MAX_META_BYTES:
        raise InputError(f"meta may take {MAX_META_BYTES:,} bytes as JSON, and takes {size:,}.")
    return dict(json.loads(text))


def _is_array(value: object) -> bool:
    return isinstance(value, list | tuple)


# The limits in these types are checked when an event is read from JSON, and stated in its schema.
Text = Annotated[str, Field(min_length=1, pattern=r"^[^\x00]*$")]
Id = Annotated[Text, Field(max_length=MAX_ID_LENGTH)]
Time = Annotated[AwareDatetime, AfterValidator(lambda moment: moment.astimezone(UTC))]
Share = Annotated[float, Field(ge=0, le=1)]
StepIndex = Annotated[int, Field(ge=0, lt=2**31)]
Meta = Annotated[dict[str, Any], AfterValidator(checked_meta)]
ServedKind = Annotated[TaskKind, _one_of(*(kind for kind in TaskKind if kind != TaskKind.DONE))]


class Stamp(TypedDict):
    """The fields that say which event this is, whose, and when."""

    id: str
    learner: str
    at: datetime
    arrived_at: datetime
    at_given: bool
    stated_at: datetime | None


@attrs.frozen(kw_only=True)
class Event(Value):
    """One thing that happened to a learner. Each `type` is a subclass with fields of its own.

    Attributes:
        id: Unique among the learner's events.
        course: The course whose local ids name its concepts, problems and sections. One of
            another course is `:course-id:local-id`.
        at: When it happened, in UTC. Events are folded in this order, then in order of arrival.
        arrived_at: When it was recorded, by that worker's clock.
        at_given: False where the clock filled in `at`.
        stated_at: The time that the caller gave, where that had to be corrected.
        version: The version of the event format.
    """

    type: ClassVar[EventType]
    own_fields: ClassVar[tuple[str, ...]]
    # True if the JSON of this type puts its own fields under the key `detail`.
    has_detail: ClassVar[bool] = True

    id: Id
    learner: Id
    course: Text
    at: Time
    arrived_at: Time
    at_given: bool = False
    stated_at: Time | None = None
    concepts: tuple[Text, ...] = ()
    version: Annotated[int, Field(ge=1, le=EVENT_VERSION)] = EVENT_VERSION

    @property
    def happened_at(self) -> datetime:
        """The time to use for forgetting and deadlines.

        When the clock fills in `at`, it is moved forward to the learner's latest event if
        necessary, to keep the events in order. This method undoes that move. Otherwise one worker
        with a fast clock would push all later events into the future.
        """
        return self.at if self.at_given or self.at <= self.arrived_at else self.arrived_at

    def to_dict(self) -> dict[str, Any]:
        """The stored form, as in the event schema. Fields that do not apply are left out."""
        common, own = (
            {name: plain(value) for name in names if (value := getattr(self, name)) is not None}
            for names in (COMMON_FIELDS, self.own_fields)
        )
        return {"type": self.type.value, **common, **({"detail": own} if self.has_detail else own)}


COMMON_FIELDS = tuple(attrs.fields_dict(Event))
EVENT_CLASSES: dict[str, type[Event]] = {}
EventClass = TypeVar("EventClass", bound=type[Event])


def _stored(event_class: EventClass) -> EventClass:
    """Make a type of event known to the readers of JSON and rows, and to the schema."""
    names = attrs.fields_dict(event_class)
    event_class.own_fields = tuple(name for name in names if name not in COMMON_FIELDS)
    EVENT_CLASSES[event_class.type] = event_class
    return event_class


@_stored
@attrs.frozen(kw_only=True)
class Answer(Event):
    """One try at one step.

    Attributes:
        variant: Which of a template's questions was asked.
        difficulty: The question's, from 1 to 5, as the caller gave it or the course stated it.
        guess: The chance that a blind guess is right, from the caller or the course too.
        task: The id of the task that was answered, if the tutor chose it.
        kind: That task's, or that of the open work which an answer by concept counted for.
        opportunity: Tries that share this key count once. It is the task's id, or the caller's own.
        correct: How this try ended.
        assistance: What the caller gave, or the help that was logged for the step if that is more.
        stated_assistance: What the caller gave, where help was logged for the step.
        is_secret: True if `submit` kept its mark from the learner.
        response: What the learner gave to `submit`, as JSON. It is `null` if they gave up.
        score: Partial credit, from 0 to 1.
        duration: The seconds that the learner took.
        meta: The caller's own JSON object.
        selector: The name of the selector in use, for an answer to a task.
        fast_forward: Likewise, that of the Fast-Forward strategy.
        profile: The learner's profile when they answered, if they had one.
    """

    type = EventType.ANSWER
    has_detail = False

    concepts: Annotated[tuple[Text, ...], Field(min_length=1)]
    problem: Text | None = None
    step: StepIndex | None = None
    variant: Id | None = None
    difficulty: Annotated[float, Field(ge=1, le=5)] | None = None
    guess: Annotated[float, Field(ge=0, lt=1)] | None = None
    task: Text | None = None
    kind: ServedKind | None = None
    opportunity: Text | None = None
    correct: bool
    assistance: Annotated[Assistance, _one_of(*ANSWER_LEVELS)]
    stated_assistance: Annotated[Assistance, _one_of(*ANSWER_LEVELS)] | None = None
    is_secret: bool | None = None
    response: Text | None = None
    score: Share | None = None
    duration: Annotated[float, Field(ge=0, le=MAX_DURATION)] | None = None
    meta: Meta | None = attrs.field(default=None, hash=False)
    selector: Text | None = None
    fast_forward: Text | None = None
    profile: Text | None = None


@_stored
@attrs.frozen(kw_only=True)
class Help(Event):
    """Help with a step. It is not evidence by itself: the next answer to that step carries it.

    `hint` is the index of the step's hint that was given, or None for the app's own help.
    """

    type = EventType.HELP
    has_detail = False

    problem: Text | None = None
    step: StepIndex | None = None
    task: Text
    kind: ServedKind
    assistance: Annotated[Assistance, _one_of(*HELP_LEVELS)]
    hint: StepIndex | None = None


@_stored
@attrs.frozen(kw_only=True)
class StepSkip(Event):
    """A fast-forwarded step. It is never evidence."""

    type = EventType.SKIP
    has_detail = False

    problem: Text
    step: StepIndex
    assistance: Annotated[Assistance, _one_of(Assistance.SYSTEM)] = Assistance.SYSTEM


@_stored
@attrs.frozen(kw_only=True)
class TaskSkip(Event):
    """A task that was passed over. It is not evidence, but in an exam its question is wrong."""

    type = EventType.TASK_SKIP
    has_detail = False

    problem: Text | None = None
    step: StepIndex | None = None
    task: Text
    kind: ServedKind
    reason: Text | None = None


@_stored
@attrs.frozen(kw_only=True)
class SetMastery(Event):
    """Someone declares the event's concepts mastered. It is never counted as an answer."""

    type = EventType.SET_MASTERY

    by: Id
    reason: Text | None = None


@_stored
@attrs.frozen(kw_only=True)
class Reset(Event):
    """Someone resets the event's concepts. Earlier answers still count for other concepts."""

    type = EventType.RESET

    by: Id
    reason: Text | None = None


@_stored
@attrs.frozen(kw_only=True)
class Earned(Event):
    """The event's concept was earned at this time, and stays so.

    The tutor stores one when a late answer would otherwise take away a claim that it had made.
    """

    type = EventType.EARNED
    has_detail = False


@_stored
@attrs.frozen(kw_only=True)
class SetProfile(Event):
    """From now on, the learner has this profile. None is the course's own policy."""

    type = EventType.SET_PROFILE

    profile: Text | None = None


@_stored
@attrs.frozen(kw_only=True)
class Void(Event):
    """Takes the event with the id `target` out of the learner's state. Both stay in the log."""

    type = EventType.VOID

    target: Id
    reason: Text | None = None


@_stored
@attrs.frozen(kw_only=True)
class DiagnosticStart(Event):
    """A diagnostic begins, on the event's concepts, or on the whole course if it has none."""

    type = EventType.DIAGNOSTIC_START

    max_questions: Annotated[int, Field(ge=1)]


@_stored
@attrs.frozen(kw_only=True)
class DiagnosticResult(Event):
    """A diagnostic ends, with an estimate of P(learned) for each of the event's concepts."""

    type = EventType.DIAGNOSTIC_RESULT

    p_learned: tuple[Share, ...]

    def __attrs_post_init__(self) -> None:
        if len(self.concepts) != len(self.p_learned):
            raise ValueError("concepts and detail.p_learned differ in length")


@_stored
@attrs.frozen(kw_only=True)
class ExamStart(Event):
    """A sitting of a section's exam begins, with `problems` as its paper.

    It holds the pass mark and time limit, so that every worker marks it alike. In format
    version 1 it has no `passing_score`, and both come from the course.

    Attributes:
        own_questions: A concept for each question that the app is to ask from its own bank.
        is_live: The workers time it from `arrived_at`, as `at` may be from a slow device.
        is_invigilated: `start_exam` began it, and not the learner's first answer.
    """

    type = EventType.EXAM_START

    section: Text
    problems: tuple[Text, ...]
    passing_score: Share | None = None
    time_limit_minutes: Annotated[int, Field(ge=1)] | None = None
    own_questions: tuple[Text, ...] | None = None
    is_live: bool | None = None
    is_invigilated: bool | None = None


@_stored
@attrs.frozen(kw_only=True)
class ExamExtension(Event):
    """An invigilator sets the whole time of the sitting whose start has the id `sitting`.

    It is dated at that start. If `stated_at` is earlier still, the time counts from then.
    """

    type = EventType.EXAM_EXTENSION

    section: Text
    sitting: Id
    time_limit_minutes: Annotated[int, Field(ge=1)] | None = None


@_stored
@attrs.frozen(kw_only=True)
class ExamStrike(Event):
    """A question is struck from a sitting's paper, as its answer was voided.

    `sitting` is the id of the sitting's start, and `question` is `:course-id:problem-id`.
    With `gives_credit`, the question stays on the paper, and counts as right.
    """

    type = EventType.EXAM_STRIKE

    sitting: Id
    question: Text
    gives_credit: bool | None = None


@_stored
@attrs.frozen(kw_only=True)
class ExamResult(Event):
    """A sitting ends. The event's concepts are those to review before a retake.

    `sitting` is the id of its start. An exam taken elsewhere has none, nor has format version 1.
    """

    type = EventType.EXAM_RESULT

    section: Text
    passed: bool
    score: Share | None = None
    sitting: Id | None = None


# The events about one step of a problem or about an app's question, and those of them at a task.
StepEvent = Answer | Help | StepSkip | TaskSkip
TaskEvent = Answer | Help | TaskSkip


def problem_in(event: Event) -> str | None:
    """The problem that an event is about, if it is about one."""
    return event.problem if isinstance(event, StepEvent) else None


def task_kind(event: Event) -> TaskKind | None:
    """The kind of task that an event belongs to, if it belongs to one."""
    return event.kind if isinstance(event, TaskEvent) else None


def new_event_id() -> str:
    """A random event id.

    It does not use the seed, because workers with the same seed must never make the same id.
    """
    return os.urandom(16).hex()


def derived_event_id(type: EventType, cause: str) -> str:
    """An event id that is computed from its cause and type, so that a repeat gets the same id."""
    return f"{type}-{blake2b(cause.encode(), digest_size=12).hexdigest()}"
