"""Turns a template, which is a problem with `variables`, into one of its variants.

Each learner goes through a template's variants in an order of their own. A task's id holds a
`Draw`, which names that order and a turn in it. So the id alone says which variant is meant, and
yet shows none of its values.
"""

import re
from collections.abc import Iterator, Mapping
from functools import lru_cache, partial
from hashlib import blake2b
from math import prod
from types import MappingProxyType
from typing import Any, NamedTuple

import attrs

from graspkit.course.findings import quoted
from graspkit.course.model import Problem, Step
from graspkit.course.question_types.base import KeyFault
from graspkit.errors import DataError, GraspkitError, InputError, NotFoundError
from graspkit.grading.characters import separators
from graspkit.grading.formulas import FormulaError, filled

Seed = int | str

# A learner's order holds at most so many variants. After the last, it starts again.
MOST_VARIANTS = 200
_LONGEST_LABEL = 200
_DRAW = re.compile(r"~([0-9]{1,10})~([0-9]{1,9})~([0-9]{1,10})\.")


class Draw(NamedTuple):
    """Which order of the variants, and which turn in it, counting from 0.

    `checksum` is that of the template's variables when the draw was made.
    """

    order: int
    turn: int
    checksum: int

    @classmethod
    def for_learner(cls, template: Problem, learner: str, turn: int) -> "Draw":
        return cls(_hashed(learner) % 2**32, turn, _checksum(template))

    @classmethod
    def from_seed(cls, template: Problem, seed: Seed) -> "Draw":
        """Read the draw from a task's id.

        Any other seed gives the first turn of an order that depends on that seed.
        """
        found = _DRAW.search(seed) if isinstance(seed, str) else None
        if found is None:
            return cls(_hashed(seed), 0, _checksum(template))
        draw = cls(*map(int, found.groups()))
        if draw.checksum != _checksum(template):
            raise NotFoundError(
                f"The variables of the problem {template.id!r} are not those that this task was "
                "served with, so its variant is not known. It can still be recorded or skipped."
            )
        return draw

    def __str__(self) -> str:
        """The draw as it is written in a task's id, just before the dot of the signature."""
        return f"~{self.order}~{self.turn}~{self.checksum}"


class VariantFault(ValueError):
    """A variant cannot be asked. `key` is the key of the step at fault, as a file writes it."""

    def __init__(self, message: str, key: str, step: int = 0) -> None:
        super().__init__(message)
        self.message, self.key, self.step = message, key, step


def variant_of(problem: Problem, seed: Seed) -> Problem:
    """Fill in a template. A problem with no variables is returned as it is.

    Args:
        problem: One of `course.problems`. `task.problem` is filled in already.
        seed: Any whole number or text. A task's id gives that task's variant.

    Returns:
        A problem with no variables, whose `variant` names the values that were used.

    Raises:
        InputError: The seed is of another type.
        NotFoundError: The seed is the id of a task that was served with other variables.
        DataError: No variant can be asked. `validate` finds such templates beforehand.
    """
    if not problem.variables:
        return problem
    if type(seed) not in (int, str):
        raise InputError(f"seed must be a whole number or text, such as task.id, not {seed!r:.80}.")
    draw = Draw.from_seed(problem, seed)
    # Variants that cannot be asked are passed over, and so are those that read the same.
    different: dict[object, Problem] = {}
    faults = []
    for number in variant_numbers(problem, draw.order):
        try:
            variant = _askable_variant(problem, number)
        except VariantFault as fault:
            faults.append(fault)
            continue
        different.setdefault((variant.question, variant.steps), variant)
        if len(different) > draw.turn:
            break
    if not different:
        raise DataError(f"The problem {problem.id!r} has no variant to ask. {faults[0]}")
    return list(different.values())[draw.turn % len(different)]


def variant_if_any(problem: Problem, seed: Seed) -> Problem:
    """As `variant_of`, but a broken template is returned as it is, so that it can be skipped."""
    try:
        return variant_of(problem, seed)
    except NotFoundError:
        raise
    except GraspkitError:
        return problem


def variant_numbers(template: Problem, order: int) -> Iterator[int]:
    """The variants' numbers, shuffled by Fisher and Yates's method without listing them all."""
    count = prod(variable.count for variable in template.variables)
    moved: dict[int, int] = {}
    for turn in range(min(count, MOST_VARIANTS)):
        other = turn + _hashed((template.local_id, order, turn)) % (count - turn)
        yield moved.get(other, other)
        moved[other] = moved.get(turn, turn)


def values_of(template: Problem, number: int) -> dict[str, str]:
    """The value of each variable in the variant with this number."""
    values = {}
    for variable in template.variables:
        number, index = divmod(number, variable.count)
        values[variable.name] = variable.value(index)
    return values


def label(values: Mapping[str, str]) -> str:
    """What an answer records as its `variant`, such as `a=3,x=7`."""
    text = ",".join(f"{name}={value}" for name, value in sorted(values.items()))
    is_short = len(text) <= _LONGEST_LABEL and text.isprintable()
    return text if is_short else blake2b(ascii(text).encode(), digest_size=16).hexdigest()


@lru_cache(maxsize=4096)
def _askable_variant(template: Problem, number: int) -> Problem:
    variant = with_values(template, values_of(template, number))
    check_variant(template, variant)
    return variant


def check_variant(template: Problem, variant: Problem) -> None:
    """Raise `VariantFault` if filling in has made two options equal, or a key that does not fit."""
    for index, (written, step) in enumerate(zip(template.steps, variant.steps, strict=True)):
        for before, after in zip((written, *written.blanks), (step, *step.blanks), strict=True):
            if len(set(after.options)) < len(set(before.options)):
                twice = max(after.options, key=after.options.count)
                key = "options" if after is step else "blanks"
                raise VariantFault(f"Two options are both {quoted(twice)}.", key, index)
        try:
            if step.question_type.has_key:
                step.question_type.key()
        except KeyFault as fault:
            raise VariantFault(fault.message, str(fault.path[0]), index) from None


def with_values(template: Problem, values: Mapping[str, str]) -> Problem:
    """Fill in a template. Raises `VariantFault` if a formula cannot be worked out."""
    filler = _Filler(values, separators(template.locale).decimal)
    steps = []
    for index, step in enumerate(template.steps):
        try:
            steps.append(filler.step(step))
        except VariantFault as fault:
            raise VariantFault(fault.message, fault.key, index) from None
    return attrs.evolve(
        template,
        steps=tuple(steps),
        variables=(),
        variant=label(values),
        **filler.fields(template, ("question", "content")),
    )


@attrs.frozen
class _Filler:
    values: Mapping[str, str]
    decimal_mark: str  # the course's, for what learners read
    exact: bool = False  # whether an irrational value is a fault

    def step(self, step: Step) -> Step:
        shown = self.fields(step, ("question", "content", "options", "hints", "explanation"))
        # A key has a decimal point in every locale.
        exact = not (step.tolerance or step.grader)
        keys = _Filler(self.values, ".", exact).fields(step, ("correct", "accept"))
        return attrs.evolve(step, **shown, **keys, **self.fields(step, ("blanks",)))

    def fields(self, owner: Problem | Step, names: tuple[str, ...]) -> dict[str, Any]:
        return {name: self._value(name, getattr(owner, name)) for name in names}

    def _value(self, key: str, value: Any) -> Any:
        try:
            match value:
                case str():
                    return filled(value, self.values, self.decimal_mark, exact=self.exact)
                case Step():
                    return self.step(value)
                case tuple():
                    return tuple(map(partial(self._value, key), value))
                case Mapping():
                    return MappingProxyType({k: self._value(key, v) for k, v in value.items()})
        except (FormulaError, VariantFault) as fault:
            raise VariantFault(str(fault), key) from None
        return value


def _checksum(template: Problem) -> int:
    written = (text for v in template.variables for text in (v.name, v.min, v.max, *v.one_of))
    return _hashed("\0".join(written)) % 2**32


def _hashed(value: object) -> int:
    """The same in every process, unlike Python's own hash."""
    return int.from_bytes(blake2b(ascii(value).encode()).digest())
