"""Settings as a file gives them. What is left out is inherited."""

from typing import Annotated

from pydantic import BeforeValidator, Field

from graspkit.course.scalars import (
    Count,
    Data,
    Days,
    Fraction,
    Id,
    PositiveCount,
    PositiveFraction,
    Threshold,
    Truth,
)
from graspkit.course.specs.base import Spec, doc


class PluginSpec(Spec):
    """A plugin and its options."""

    name: Id = Field(description="The registered name; `graspkit plugins` lists them.")
    options: dict[str, Data] | None = doc("Options, which must fit the plugin's own schema.")


def _named(value: object) -> object:
    return {"name": value} if isinstance(value, str) else value


Plugin = Annotated[PluginSpec, BeforeValidator(_named, json_schema_input_type=Id | PluginSpec)]


class BktSpec(Spec):
    """Bayesian knowledge tracing parameters."""

    prior: Fraction | None = doc("The chance of knowing at the start. Default 0.1.", alias="pL0")
    learn: Fraction | None = doc("The chance of learning at each try. Default 0.2.", alias="pT")
    slip: Fraction | None = doc("The chance of a miss when known. Default 0.1.", alias="pS")
    guess: Fraction | None = doc("The chance of a lucky guess. Default 0.25.", alias="pG")
    forget: Fraction | None = doc("The chance of forgetting at each try. Default 0.", alias="pF")


class MasterySpec(Spec):
    """When a concept is mastered, and when it lapses."""

    threshold: Threshold | None = doc("The least P(known) for mastery. Default 0.85.")
    consecutive_correct: Count | None = doc("Right answers in a row for mastery. Default 2.")
    lapse_after: Count | None = doc(
        "Misses in a row that undo mastery; 0: only P counts. Default 2."
    )
    accuracy: Threshold | None = doc(
        "The least predicted chance of a right answer for mastery. Off unless set."
    )


class ReviewSpec(Spec):
    """How mastery fades."""

    model: Plugin | None = doc("The memory model: half-life (default), fsrs, none or a plugin.")
    threshold: Threshold | None = doc("The retention below which a review is due.")
    max_share: Fraction | None = doc(
        "The largest share of tasks that are reviews while new work is open. Default 0.5."
    )


class ChecksSpec(Spec):
    """Delayed, unaided checks of mastered concepts."""

    share: Fraction | None = doc("The share of mastered concepts that are checked. Default 0.")
    after_days: Days | None = doc("Days from mastery to the check. Default 14.")


class RemediationSpec(Spec):
    """When a learner needs another way."""

    stuck_after: Count | None = doc("Misses in a row that count as stuck; 0 is off. Default 3.")
    wheel_spinning_after: Count | None = doc(
        "Attempts without mastery that count as wheel-spinning; 0 is off. Default 10."
    )


class DiagnosticSpec(Spec):
    """When the placement diagnostic stops."""

    enabled: Truth | None = doc("Whether a diagnostic may be started. Default true.")
    min_questions: Count | None = doc("The least number of questions. Default 0.")
    max_questions: PositiveCount | None = doc("The most questions. Default 60.")
    convergence_threshold: Threshold | None = doc("The mean entropy, in bits, at which it stops.")
    skip_for_beginners: Truth | None = doc(
        "Stop if the first three answers are misses. Default false."
    )


class PolicySpec(Spec):
    """The settings that steer the engine."""

    bkt: BktSpec | None = doc("Bayesian knowledge tracing parameters.")
    mastery: MasterySpec | None = doc("When a concept is mastered, and when it lapses.")
    evidence: Plugin | None = doc(
        "How assisted answers count: strict (default), face_value, tempered or unaided_only."
    )
    review: ReviewSpec | None = doc("How mastery fades.")
    selector: Plugin | None = doc("What picks the next problem. Default guided.")
    fast_forward: Plugin | None = doc("When a problem ends early. Default remaining-mastered.")
    checks: ChecksSpec | None = doc("Delayed, unaided checks of mastered concepts.")
    remediation: RemediationSpec | None = doc("When a learner counts as stuck.")
    pass_score: PositiveFraction | None = doc("The least score that is right. Default 1.")
