"""Conformance checks for evidence rules and memory models."""

from itertools import pairwise
from math import inf, isfinite
from random import Random

from graspkit.course import BktParameters, PluginChoice, Policy, ReviewPolicy
from graspkit.events.assistance import ANSWER_LEVELS, Assistance
from graspkit.mastery.evidence import BaseRate, Strict
from graspkit.mastery.memory import DAY, DEFAULT_THRESHOLD, Memory, NoDecay
from graspkit.mastery.rules import Rules
from graspkit.plugins import Group, build_plugin
from graspkit.testing.conformance import checking, require

_FIRST_DAY = 20_000.0
_WAITS = (0.0, 0.001, 0.5, 1.0, 3.0, 10.0, 60.0, 400.0, 5000.0)
_MINUTE = 1 / 1440


def check_evidence_rule(rule: object) -> None:
    """Raise `ConformanceError` unless the rule is pure, in range, and ranks answers sanely.

    Args:
        rule: A registered name, `{"name": ..., "options": {...}}` or an object.

    Raises:
        ConformanceError: It breaks the contract. The message says how.
    """
    name, built = build_plugin(Group.EVIDENCE_RULES, rule)
    with checking(f"The evidence rule {name!r}"):
        first, *again = (
            Rules.build(Policy(), BktParameters(), built, NoDecay()).weights for _ in range(20)
        )
        require(
            all(table == first for table in again),
            "gave the same answer two different weights. It is called only once for each kind "
            "of answer, so it must be a pure function.",
        )
        best = first[Assistance.NONE][True][0]
        require(
            best is not None or isinstance(built, BaseRate),
            "returns None for an unaided right answer, so nothing can be mastered. Return 1.",
        )
        require(best is None or best > 0.5, "counts an unaided right answer as a miss.")
        for level in ANSWER_LEVELS:
            miss, right = (weights[0] for weights in first[level])
            where = f"at the level {level.value!r}"
            require(miss is None or miss <= 0.5, f"counts a wrong answer {where} as right.")
            require(
                miss is None or right is None or miss <= right,
                f"weighs a wrong answer above a right one {where}.",
            )
            require(
                right is None or best is None or right <= best,
                f"weighs a right answer {where} above an unaided one.",
            )


def check_memory_model(model: object) -> None:
    """Check that a memory model is pure, that retention never rises with time, and that reviews
    help.

    Args:
        model: A registered name, `{"name": ..., "options": {...}}` or an object.

    Raises:
        ConformanceError: It breaks the contract. The message says how.
    """
    name, built = build_plugin(Group.MEMORY_MODELS, model)
    with checking(f"The memory model {name!r}"):
        threshold = getattr(built, "default_threshold", DEFAULT_THRESHOLD)
        require(0 < threshold < 1, "has a default_threshold outside 0 to 1.")
        policy = Policy(review=ReviewPolicy(PluginChoice(name)))
        rules, rng = Rules.build(policy, BktParameters(), Strict(), built), Random(0)
        for _ in range(10):
            day = _FIRST_DAY
            memory = _checked_update(rules, None, day, True, 1.0)
            for _ in range(12):
                day += rng.choice(_WAITS[:-1])
                after_right = _checked_update(rules, memory, day, True, 1.0)
                after_miss = _checked_update(rules, memory, day, False, 1.0)
                after_credit = _checked_update(rules, memory, day, True, 0.5)
                later = [built.retention(each, day + 30) for each in (after_miss, after_right)]
                require(later[0] <= later[1], "remembers more after a miss than a right answer.")
                memory = rng.choice((after_right, after_right, after_miss, after_credit))


def _checked_update(
    rules: Rules, before: Memory | None, day: float, right: bool, weight: float
) -> Memory:
    memory, due_at = rules.remember(before, day * DAY, right, weight)
    require(
        type(memory) is tuple and all(isinstance(x, int | float) and isfinite(x) for x in memory),
        f"gave the memory {memory!r:.80}. Return a tuple of finite numbers: it is stored as JSON.",
    )
    require(
        rules.remember(before, day * DAY, right, weight) == (memory, due_at),
        "gave two results for the same arguments. Replays need it to be pure.",
    )
    curve = [rules.memory.retention(memory, day + wait) for wait in (-1000.0, *_WAITS)]
    require(
        all(0 <= kept <= 1 for kept in curve),
        "gave a retention outside 0 to 1. Count a day before the last update as no time elapsed.",
    )
    require(all(a >= b for a, b in pairwise(curve)), "lets retention rise as time passes.")
    due, threshold = due_at / DAY, rules.review_threshold
    if right and weight == 1.0:
        require(due > day, "leaves a review due straight after it is passed, so reviews never end.")
    if due > day:
        holds = rules.memory.retention(memory, min(due - _MINUTE, day + _WAITS[-1])) >= threshold
        falls = due == inf or rules.memory.retention(memory, due + _MINUTE) < threshold
        require(holds and falls, "has a due_day that is not when retention falls to the threshold.")
    return memory
