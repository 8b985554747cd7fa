"""Says, in a course file's words, how two sets of settings differ."""

from collections.abc import Iterator, Mapping
from typing import Any

import attrs
from pydantic.alias_generators import to_camel

from graspkit.course.model import Concept, Course, Section
from graspkit.course.policy import PluginChoice
from graspkit.course.specs import BktSpec
from graspkit.values import to_json

_STEERING = ("selector", "fast_forward")
_JUDGING = ("bkt", "mastery", "evidence", "review", "checks", "remediation")


def policy_changes(old: Concept, new: Concept) -> Iterator[str]:
    """In the settings under which a concept's answers are folded into a state."""
    if old.policy != new.policy:
        yield from _changes("", old.policy, new.policy, _JUDGING)


def steering_changes(old: Course, new: Course) -> Iterator[str]:
    """In the settings that only choose what comes next."""
    yield from _changes("setting ", old.policy, new.policy, _STEERING)
    yield from _changes("setting diagnostic.", old.diagnostic, new.diagnostic)


def exam_changes(old: Section, new: Section, renames: Mapping[str, str]) -> Iterator[str]:
    assert old.exam and new.exam
    blueprint = {renames.get(name, name): least for name, least in old.exam.blueprint.items()}
    fields = ("passing_score", "question_count", "time_limit_minutes", "blueprint")
    return _changes("", attrs.evolve(old.exam, blueprint=blueprint), new.exam, fields)


def _changes(prefix: str, old: Any, new: Any, fields: tuple[str, ...] = ()) -> Iterator[str]:
    for field in fields or attrs.fields_dict(type(old)):
        before, after = getattr(old, field), getattr(new, field)
        if before == after:
            continue
        bkt = BktSpec.model_fields.get(field)
        name = f"{prefix}{bkt.alias if bkt else to_camel(field)}"
        if attrs.has(type(before)) and not isinstance(before, PluginChoice):
            yield from _changes(f"{name}.", before, after)
        else:
            yield f"{name} goes from {_shown(before)} to {_shown(after)}"


def _shown(value: object) -> str:
    if isinstance(value, PluginChoice):
        return repr(value.name) + (f" with {to_json(value.options)}" if value.options else "")
    return "unset" if value is None else to_json(value)
