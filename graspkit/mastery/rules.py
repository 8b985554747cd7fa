"""Builds the plugins of a concept's policy, and caches their results for the state machine."""

from collections.abc import Callable, Mapping
from functools import cache, partial
from typing import Any

import attrs

from graspkit.course.catalog import Catalog
from graspkit.course.policy import BktParameters, PluginChoice, Policy
from graspkit.errors import PluginError
from graspkit.events.assistance import ANSWER_LEVELS, Assistance
from graspkit.knowledge.knowledge import Knowledge
from graspkit.mastery.evidence import EvidenceRule, Strict
from graspkit.mastery.memory import (
    DAY,
    DEFAULT_THRESHOLD,
    FittedForgetting,
    Memory,
    MemoryModel,
    search_due_day,
)
from graspkit.plugins import Group, build
from graspkit.values import to_json

# An opportunity's weight under the course's rule, under `strict`, and under `strict` without
# right answers of unknown assistance. The last two tell what a claim rests on.
Weights = tuple[float | None, float | None, float | None]


@attrs.frozen(eq=False)
class Rules:
    """The mastery and review settings of a concept.

    Concepts with equal settings share one object.
    """

    policy: Policy
    bkt: BktParameters
    weights: Mapping[Assistance, tuple[Weights, Weights]]  # by level, then by `correct`
    memory: MemoryModel
    review_threshold: float
    due_day: Callable[[Memory, float], float] | None
    for_learner: Callable[[float], MemoryModel] | None

    @classmethod
    def build(
        cls, policy: Policy, bkt: BktParameters, evidence: EvidenceRule, memory: MemoryModel
    ) -> "Rules":
        threshold = policy.review.threshold or getattr(
            memory, "default_threshold", DEFAULT_THRESHOLD
        )
        weigh = partial(checked_weights, policy.evidence.name, evidence)
        weights = {level: (weigh(False, level), weigh(True, level)) for level in ANSWER_LEVELS}
        due_day, for_learner = (getattr(memory, name, None) for name in ("due_day", "for_learner"))
        rules = cls(policy, bkt, weights, memory, threshold, due_day, for_learner)
        first, due = rules.remember(None, 0.0, True, 1.0)
        if not (isinstance(first, tuple) and due >= 0):
            raise PluginError(
                f"The memory model {policy.review.model.name!r} must keep a tuple of finite "
                "numbers, and start with a retention from the threshold to 1."
            )
        return rules

    def remember(
        self, memory: Memory | None, at: float, right: bool, weight: float, miss_share: float = 0.0
    ) -> tuple[Memory, float]:
        """The memory after an answer, and the time its review falls due, in seconds.

        `miss_share` is of the learner's recent reviews.
        """
        day, threshold = at / DAY, self.review_threshold
        try:
            model = self.for_learner(miss_share) if self.for_learner else self.memory
            memory = model.update(memory, day, right, weight, threshold)
            if self.due_day is None:
                return memory, search_due_day(self.memory, memory, day, threshold) * DAY
            return memory, self.due_day(memory, threshold) * DAY
        except Exception as error:
            name = self.policy.review.model.name
            raise PluginError(f"The memory model {name!r} failed: {error!r}.") from error

    def remembers_like(self, other: "Rules") -> bool:
        """Whether a memory that was made under the other rules can be used under these."""
        same_choice = self.policy.review.model == other.policy.review.model
        return same_choice and type(self.memory) is type(other.memory)

    def description(self) -> str:
        """Text for the fingerprint.

        It changes whenever these rules would treat an answer differently.
        """
        # A plugin can be upgraded and keep its name. So the text also includes some sample results.
        probes: list[tuple[Memory, float]] = [self.remember(None, 0.0, True, 1.0)]
        for day, right, weight in ((2, True, 1.0), (9, False, 1.0), (10, True, 0.5)):
            probes.append(self.remember(probes[-1][0], day * DAY, right, weight, day / 50))
        policy = self.policy
        settings = (self.bkt, policy.mastery, policy.review, policy.checks, policy.remediation)
        return to_json(settings) + repr((list(self.weights.values()), probes))


def build_rules(catalog: Catalog, knowledge: Knowledge) -> tuple[Rules, ...]:
    """The rules of each concept, with the plugins that its policy names.

    A model's fitted forgetting schedules the reviews, unless the course names a memory model.
    """

    @cache
    def plugin(group: Group, choice: PluginChoice) -> Any:
        return build(group, choice.name, choice.options)

    @cache
    def rules(policy: Policy, bkt: BktParameters, forgetting: tuple[float, float] | None) -> Rules:
        if forgetting and not policy.review.names_model:
            memory = FittedForgetting(*forgetting)
        else:
            memory = plugin(Group.MEMORY_MODELS, policy.review.model)
        return Rules.build(policy, bkt, plugin(Group.EVIDENCE_RULES, policy.evidence), memory)

    return tuple(
        rules(concept.policy, knowledge.parameters[number], knowledge.forgetting(number))
        for number, concept in enumerate(catalog.concepts)
    )


def checked_weights(name: str, rule: EvidenceRule, correct: bool, level: Assistance) -> Weights:
    label = f"The evidence rule {name!r}"
    try:
        weight = rule.weigh(correct, level)
    except Exception as error:
        raise PluginError(f"{label} failed on ({correct}, {level}): {error!r}.") from error
    if weight is not None and not (isinstance(weight, int | float) and 0 <= weight <= 1):
        raise PluginError(
            f"{label} gave {weight!r} for ({correct}, {level}). Return None or from 0 to 1."
        )
    strict = Strict().weigh(correct, level)
    unaided = None if correct and level is Assistance.UNKNOWN else strict
    return None if weight is None else float(weight), strict, unaided
