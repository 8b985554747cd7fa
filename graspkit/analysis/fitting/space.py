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
_PAIRS = ((SLIP, GUESS), (LEARN, FORGET))
_SHORT_OF = 0.999


class Space(NamedTuple):
    """Each parameter is held + span · logistic(position), so that any position is allowed."""

    held: Floats  # 0 for a free parameter
    span: Floats  # 0 for a held one

    def at(self, positions: Floats) -> tuple[Floats, Floats]:
        """The parameters at these positions, and their derivatives by the positions."""
        share = 1.0 / (1.0 + np.exp(-positions))
        return self.held + self.span * share, self.span * share * (1.0 - share)

    def near(self, parameters: Floats) -> Floats:
        """The position of these parameters, drawn in from the edges."""
        share = np.clip(parameters / np.where(self.span > 0, self.span, 1.0), 0.05, 0.95)
        return np.log(share / (1.0 - share))


def space_of(fixed: Mapping[str, float], forgetting: bool) -> Space:
    """Slip and guess stay below 0.5, as do learn and forget when both are fitted."""
    held = _by_column(fixed)
    if forgetting and FORGET in held:
        raise InputError("Forgetting cannot be both fitted and held fixed. Ask for one of them.")
    if not forgetting:
        held.setdefault(FORGET, 0.0)
    limit = np.array([1.0, 0.5 if forgetting else 1.0, 0.5, 0.5, 0.5])
    for pair in _PAIRS:
        room = 1.0 - sum(held.get(column, 0.0) for column in pair)
        if room < 1.0 - _SHORT_OF:
            raise InputError(
                f"The fixed {' + '.join(FIELDS[column] for column in pair)} must stay below "
                f"{_SHORT_OF}, or a wrong answer would show as much knowledge as a right one."
            )
        limit[list(pair)] = np.minimum(limit[list(pair)], room)
    limit[list(held)] = 0.0
    return Space(np.array([held.get(column, 0.0) for column in range(5)]), limit * _SHORT_OF)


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
