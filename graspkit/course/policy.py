"""The settings that steer the engine, with their defaults."""

from collections.abc import Mapping
from types import MappingProxyType
from typing import Any

import attrs

from graspkit.values import Value


@attrs.frozen
class PluginChoice(Value):
    """A registered plugin's name, and the options to build it with."""

    name: str
    options: Mapping[str, Any] = attrs.field(default=MappingProxyType({}), hash=False)


@attrs.frozen
class BktParameters(Value):
    """Bayesian knowledge tracing: pL0, pT, pS, pG and pF in a course file."""

    prior: float = 0.1
    learn: float = 0.2
    slip: float = 0.1
    guess: float = 0.25
    forget: float = 0.0


@attrs.frozen
class MasteryPolicy(Value):
    """When a concept is mastered, and when it lapses.

    Attributes:
        accuracy: The least predicted chance of a right answer. None means that any will do.
        guess_risk: The highest chance that a blind guesser is ever called mastered.
    """

    threshold: float = 0.85
    consecutive_correct: int = 2
    lapse_after: int = 2
    accuracy: float | None = None
    guess_risk: float = 0.05

    @property
    def placement_threshold(self) -> float:
        """The least P(learned) at which a diagnostic places a concept.

        A course may lower `threshold` because its `accuracy` condition keeps mastery strict. But a
        placement is not tested for accuracy. So a lower threshold must not make a diagnostic place
        more concepts.
        """
        return max(self.threshold, MasteryPolicy().threshold) if self.accuracy else self.threshold


@attrs.frozen
class ReviewPolicy(Value):
    """How mastery fades, and how much of practice reviews may take.

    Attributes:
        model: The memory model.
        threshold: The retention below which a review is due. None leaves it to the model.
        max_share: The largest share of tasks that are reviews while new work is open.
        names_model: Whether the author chose `model`, or it is only the default.
    """

    model: PluginChoice = PluginChoice("half-life")
    threshold: float | None = None
    max_share: float = 0.5
    names_model: bool = False


@attrs.frozen
class CheckPolicy(Value):
    """Which share of `mastered` or `begun` concepts get an unaided check, and after how long."""

    share: float = 0.0
    after_days: float = 14.0
    among: str = "mastered"


@attrs.frozen
class RemediationPolicy(Value):
    """How many misses in a row count as stuck, and how many attempts as wheel-spinning.

    A value of 0 turns that rule off.
    """

    stuck_after: int = 3
    wheel_spinning_after: int = 10


@attrs.frozen
class DiagnosticPolicy(Value):
    """When a diagnostic stops."""

    enabled: bool = True
    min_questions: int = 0
    max_questions: int = 60
    convergence_threshold: float | None = None
    skip_for_beginners: bool = False


@attrs.frozen
class Policy(Value):
    """A course's settings. A concept holds its course's, with its own overrides applied."""

    bkt: BktParameters = BktParameters()
    mastery: MasteryPolicy = MasteryPolicy()
    evidence: PluginChoice = PluginChoice("strict")
    review: ReviewPolicy = ReviewPolicy()
    selector: PluginChoice = PluginChoice("guided")
    fast_forward: PluginChoice = PluginChoice("remaining-mastered")
    checks: CheckPolicy = CheckPolicy()
    remediation: RemediationPolicy = RemediationPolicy()
    pass_score: float = 1.0
    retries: int = 1  # how many more tries `Tutor.submit` allows after a miss


@attrs.frozen
class Profile(Value):
    """Other settings for some learners: the course's policy with the profile's keys laid over it.

    `concepts` gives each concept's policy. A concept's own overrides still come last.
    """

    policy: Policy
    concepts: Mapping[str, Policy] = attrs.field(hash=False, repr=False)
