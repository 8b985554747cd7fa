"""The BKT parameters that a fit may choose from. None of them is degenerate."""

from collections.abc import Mapping
from numbers import Real
from typing import NamedTuple

import attrs
import numpy as np

from graspkit.analysis.fitting.rows import FORGET, GUESS, LEARN, SLIP, Floats
from graspkit.course.policy import BktParameters
from graspkit.errors import InputError, suggestion

FIELDS = tuple(attrs.fields_dict(BktParameters))
COURSE_KEYS = ("pL0", "pT", "pS", "pG", "pF")
_COLUMNS = {name: column for names in (FIELDS, COURSE_KEYS) for column, name in enumerate(names)}
# Were either pair to reach 1, a wrong answer would leave P as high as a right one does.
_PAIRS = ((SLIP, GUESS), (FORGET, LEARN))
_SHORT_OF = 0.999
# Slip and forget stay below one half. Guess and learn take a share of what those two leave, so a
# right answer is at least a third likelier from a learner who knows than from one who does not.
_LIMITS = (_SHORT_OF, _SHORT_OF, _SHORT_OF / 2, 0.75, _SHORT_OF / 2)


class Space(NamedTuple):
    """A free parameter is logistic(position) of its room, so that any position is allowed."""

    held: Floats  # 0 for a free parameter
    limit: Floats  # 0 for a held one

    def at(self, positions: Floats) -> tuple[Floats, Floats]:
        """The parameters at these positions, and each one's derivative by each position."""
        share = 1.0 / (1.0 + np.exp(-positions))
        table = self.held + self.limit * share
        stretch = (self.limit * share * (1.0 - share))[..., None] * np.eye(5)
        for first, second in _PAIRS:
            if self.limit[second]:
                left = 1.0 - table[..., first]
                stretch[..., second, first] = -table[..., second] * stretch[..., first, first]
                stretch[..., second, second] *= left
                table[..., second] *= left
        return table, stretch

    def near(self, parameters: Floats) -> Floats:
        """A position near these parameters, away from the edges."""
        share = np.clip(parameters / np.where(self.limit > 0, self.limit, 1.0), 0.05, 0.95)
        return np.log(share / (1.0 - share))


def space_of(fixed: Mapping[str, float], forgetting: bool) -> Space:
    held = _by_column(fixed)
    if forgetting and FORGET in held:
        raise InputError("Forgetting cannot be both fitted and held fixed. Ask for one of them.")
    if not forgetting:
        held.setdefault(FORGET, 0.0)
    if held.get(GUESS) == 0:
        raise InputError("A guess of 0 makes one right answer certain proof. Fix it above 0.")
    limit = np.array(_LIMITS)
    for first, second in _PAIRS:
        pair = [column for column in (first, second) if column in held]
        room = _SHORT_OF - sum(held[column] for column in pair)
        if room <= 0:
            raise InputError(
                f"The fixed {' + '.join(FIELDS[column] for column in pair if held[column])} must "
                f"stay below {_SHORT_OF}, or a wrong answer would show as much knowledge as a "
                "right one."
            )
        limit[first] = min(limit[first], room)
    limit[list(held)] = 0.0
    return Space(np.array([held.get(column, 0.0) for column in range(5)]), limit)


def _by_column(fixed: Mapping[str, object]) -> dict[int, float]:
    if not isinstance(fixed, Mapping):
        raise InputError(f"fixed is {fixed!r}. Give a mapping, such as {{'slip': 0.1}}.")
    held: dict[int, float] = {}
    for name, value in fixed.items():
        if name not in _COLUMNS:
            raise InputError(
                f"There is no parameter {name!r} to hold fixed.{suggestion(str(name), _COLUMNS)} "
                f"The parameters are {', '.join(FIELDS)} (or {', '.join(COURSE_KEYS)})."
            )
        if not isinstance(value, Real) or not 0 <= float(value) < 1:
            raise InputError(f"The fixed {name} is {value!r}. Give a number from 0 to below 1.")
        if _COLUMNS[name] in held:
            raise InputError(f"{FIELDS[_COLUMNS[name]]} is fixed twice. Give it once.")
        held[_COLUMNS[name]] = float(value)
    return held
