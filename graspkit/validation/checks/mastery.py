"""Finds concepts that nobody can master, or that guessing masters, by running the mastery rules."""

from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from itertools import repeat

from graspkit.course.document import Place
from graspkit.course.findings import quoted
from graspkit.course.model import Concept
from graspkit.course.policy import PluginChoice, Policy
from graspkit.errors import GraspkitError
from graspkit.events.assistance import Assistance
from graspkit.knowledge.extended import NO_PROBLEM, History, Predictor, PredictorStep
from graspkit.knowledge.model_file import built_in
from graspkit.mastery import machine
from graspkit.mastery.evidence import EvidenceRule, Strict
from graspkit.mastery.memory import NoDecay
from graspkit.mastery.rules import Rules
from graspkit.plugins import Group, build
from graspkit.validation.checks.context import CheckContext, Fault

_GUESSES = 5


def unmasterable(context: CheckContext) -> Iterator[Fault]:
    """One finding for each setting at fault, however many concepts inherit it."""
    rules = _RulesByPolicy()
    # The predicted chance is set to 0, so the right answers alone must reach any `accuracy`.
    is_masterable = cache(
        lambda policy: machine.right_answers_needed(
            machine.fresh(rules[policy]), rules[policy], 0, repeat(0.0)
        )
    )
    blamed: dict[Place, list[Concept]] = {}
    for concept in context.course.concepts.values():
        if not is_masterable(concept.policy) and _settings_are_intact(context, concept):
            layers = _policy_layers(context, concept)
            place = next(place for policy, place in layers if not is_masterable(policy))
            blamed.setdefault(place, []).append(concept)
    for place, (first, *others) in blamed.items():
        bkt, mastery = first.policy.bkt, first.policy.mastery
        key = next((k for k in ("bkt", "mastery") if place.at(k).value is not None), "evidence")
        yield Fault(
            "unmasterable",
            place.at(key),
            f"No run of right answers masters {quoted(first.id)}"
            + (f" or {len(others):,} more" if others else "")
            + f", with pL0 {bkt.prior:g}, pT {bkt.learn:g}, pF {bkt.forget:g}, a threshold of "
            f"{mastery.threshold:g}"
            + (f", an accuracy of {mastery.accuracy:g}" if mastery.accuracy else "")
            + f" and a streak of {mastery.consecutive_correct}.",
            "Raise pT, or lower pF, 'threshold', 'accuracy' or 'consecutiveCorrect'.",
        )


def guessable(context: CheckContext) -> Iterator[Fault]:
    """Report concepts that blind guesses are likely to master, if steps are drawn at random."""
    chances: dict[str, list[float]] = {}
    for question in context.questions:
        chance = 0.0 if question.misfit else question.step.blind_chance
        for name in question.step.concepts:
            chances.setdefault(name, []).append(chance)
    rules = _RulesByPolicy()
    mastery_chance = cache(lambda policy, chance: _mastery_chance(rules[policy], chance))
    for name, own in chances.items():
        concept, place = context.course.concepts[name], context.layout.concepts[name]
        chance = sum(own) / len(own)
        # Exactly 50% is reported, as true/false alone gives that when `guessRisk` is turned off.
        if not chance or (risk := mastery_chance(concept.policy, chance)) < 0.5 - 1e-9:
            continue
        if place.is_intact and _settings_are_intact(context, concept):
            yield Fault(
                "guessable",
                place,
                f"Guessing masters {quoted(name)} within {_GUESSES} answers {risk:.0%} of the "
                f"time, as a guess is right {chance:.0%} of the time.",
                "Add problems with more options or none, or lower 'guessRisk'.",
            )


class _RulesByPolicy:
    """Builds the mastery rules for each policy, with no forgetting over time.

    An evidence rule that cannot be built is replaced by `Strict`, as another check reports it.
    """

    def __init__(self) -> None:
        self._evidence: dict[PluginChoice, EvidenceRule] = {Policy().evidence: Strict()}
        self._rules: dict[Policy, Rules] = {}

    def __getitem__(self, policy: Policy) -> Rules:
        if (rules := self._rules.get(policy)) is None:
            if (choice := policy.evidence) not in self._evidence:
                self._evidence[choice] = Strict()
                with suppress(GraspkitError):
                    evidence = build(Group.EVIDENCE_RULES, choice.name, choice.options)
                    Rules.build(policy, policy.bkt, evidence, NoDecay())
                    self._evidence[choice] = evidence
            rules = Rules.build(policy, policy.bkt, self._evidence[choice], NoDecay())
            self._rules[policy] = rules
        return rules


def _policy_layers(context: CheckContext, concept: Concept) -> list[tuple[Policy, Place]]:
    """The policies that a concept inherits and then its own, each with where it is written."""
    layers = [
        (context.layout.policies[concept.course], context.files[concept.course].at("policy")),
        (concept.policy, context.layout.concepts[concept.id]),
    ]
    if context.sources.manifest:
        layers.insert(0, (context.layout.shared_policy, context.top.at("policy")))
    return layers


def _settings_are_intact(context: CheckContext, concept: Concept) -> bool:
    return not context.lost("policy", "bkt", "mastery") and all(
        place.at(key).value is None or place.at(key).is_intact
        for _, place in _policy_layers(context, concept)
        for key in ("bkt", "mastery")
    )


def _mastery_chance(rules: Rules, lucky: float) -> float:
    """The chance of mastery within `_GUESSES` answers, if each is right with the chance `lucky`."""
    predictor, asked = Predictor(built_in()), PredictorStep(("",), NO_PROBLEM, 0.0, lucky)

    def onwards(old: machine.ConceptRecord, learner: History, concept: History, left: int) -> float:
        if old.stage == machine.MASTERED or not left:
            return float(old.stage == machine.MASTERED)
        total = 0.0
        for right, chance in (True, lucky), (False, 1 - lucky):
            own, after = predictor.observe(learner, [concept], asked, 0.0, right, Assistance.NONE)
            guess = machine.Opportunity(0.0, right, Assistance.NONE, True, None, lucky, None)
            new = machine.advance(old, rules, guess, predictor.predict(own, after, asked, 0.0), 0.0)
            total += chance * onwards(new, own, after[0], left - 1)
        return total

    return onwards(machine.fresh(rules), (), (), _GUESSES)
