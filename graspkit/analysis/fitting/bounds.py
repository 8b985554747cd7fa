"""The BKT parameters that a fit may choose from.

No choice is degenerate, and with any choice right answers lead to mastery. A bounded fit also
keeps to parameters that a tutor can teach with:

- slip ≤ 0.3 and guess ≤ 0.5. Past these, "knowing" no longer means getting it right, and not
  knowing would beat a blind guess between two options;
- misses alone never leave P above 0.5;
- nobody starts above 0.8, and one right answer does not take P to 0.95.
"""

from collections.abc import Mapping
from numbers import Real
from typing import NamedTuple

import attrs
import numpy as np

from graspkit.analysis.fitting.rows import FORGET, GUESS, LEARN, PRIOR, SLIP, Floats
from graspkit.core import BktParameters
from graspkit.errors import InputError, suggestion

FIELDS = tuple(attrs.fields_dict(BktParameters))
COURSE_KEYS = ("pL0", "pT", "pS", "pG", "pF")
_COLUMNS = {name: column for names in (FIELDS, COURSE_KEYS) for column, name in enumerate(names)}
# If the sum of either pair reached 1, a wrong answer would leave P as high as a right one does.
_PAIRS = ((SLIP, GUESS), (FORGET, LEARN))
_SHORT_OF = 0.999  # keeps a parameter within its bound after rounding
_MOST_SLIP, _MOST_GUESS, _MOST_PRIOR_ODDS = 0.3, 0.5, 4.0
# The odds of 0.95, the highest threshold in common use, and of a little over the default one.
_STRICT_ODDS, _DEFAULT_ODDS = 19.0, 6.0
_NUDGE = 1e-6
# A position itself, then each of its five numbers a little higher, then each a little lower.
_NUDGES = _NUDGE * np.vstack([np.zeros(5), np.eye(5), -np.eye(5)])


class Bounds(NamedTuple):
    """Maps positions, which can be any numbers, to allowed parameters.

    A free parameter is logistic(position) times its upper limit.
    """

    held: Mapping[int, float]  # by column
    teachable: bool

    def parameters(self, positions: Floats) -> Floats:
        """The parameters at these positions.

        The upper limit of each depends on the ones before it.
        """
        shares, table = 1.0 / (1.0 + np.exp(-positions)), np.zeros_like(positions)
        table[..., list(self.held)] = list(self.held.values())
        for column in SLIP, GUESS, LEARN, PRIOR, FORGET:
            if column not in self.held:
                table[..., column] = shares[..., column] * self._room(column, table)
        return table

    def with_derivatives(self, positions: Floats) -> tuple[Floats, Floats]:
        """The parameters, and each one's derivative by each position, by central differences."""
        tables = self.parameters(positions[:, None] + _NUDGES)
        here, above, below = tables[:, 0], tables[:, 1:6], tables[:, 6:]
        return here, (above - below).mT / (2 * _NUDGE)

    def near(self, parameters: Floats) -> Floats:
        """A position near these parameters, away from the edges."""
        rooms = np.array([self._room(column, parameters) for column in range(5)])
        shares = np.clip(parameters / rooms, 0.05, 0.95)
        positions: Floats = np.log(shares / (1.0 - shares))
        return positions

    def _room(self, column: int, table: Floats) -> Floats:
        """The most that a parameter may be, given those that are held or already chosen."""
        learn, slip, guess, forget = (table[..., each] for each in (LEARN, SLIP, GUESS, FORGET))
        if column == SLIP:
            most = np.minimum(_MOST_SLIP if self.teachable else 0.5, 1.0 - guess)
        elif column == GUESS:
            # Either way, a right answer is at least a third likelier from a learner who knows.
            most = np.minimum(_MOST_GUESS if self.teachable else 1.0, 0.75 * (1.0 - slip))
        elif column == LEARN:
            # Under misses the odds settle at learn / (1 − learn − slip / (1 − guess)).
            settling = (1.0 - slip / (1.0 - guess)) / 2 if self.teachable else 1.0
            most = np.minimum(settling, 1.0 - forget)
        elif column == PRIOR:
            after_miss = (1.0 - 2.0 * learn) * (1.0 - guess) / np.maximum(slip, _NUDGE)
            after_right = (_STRICT_ODDS * (1.0 - learn) - learn) * guess / (1.0 - slip)
            odds = np.clip(np.minimum(after_miss, after_right), 0.0, _MOST_PRIOR_ODDS)
            most = odds / (1.0 + odds) if self.teachable else np.ones_like(odds)
        else:
            # A right answer must not lower P while it is below the threshold.
            odds = _STRICT_ODDS if self.teachable else _DEFAULT_ODDS
            known = odds * (1.0 - slip) / guess
            reaching = (known + learn - odds * (1.0 - learn)) / (known * (1.0 + odds))
            most = np.minimum(reaching, 1.0 - learn)
        # fixed values may leave no range for this parameter
        room: Floats = np.maximum(_SHORT_OF * most, _NUDGE)
        return room


def bounds_of(fixed: Mapping[str, float], forgetting: bool, teachable: bool) -> Bounds:
    held = _by_column(fixed)
    if forgetting and FORGET in held:
        raise InputError("Forgetting cannot be both fitted and held fixed. Ask for one of them.")
    if not forgetting:
        held.setdefault(FORGET, 0.0)
    if held.get(GUESS) == 0:
        raise InputError("A guess of 0 makes one right answer certain proof. Fix it above 0.")
    for pair in _PAIRS:
        if sum(held.get(column, 0.0) for column in pair) >= _SHORT_OF:
            raise InputError(
                f"The fixed {' + '.join(FIELDS[column] for column in pair if held.get(column))} "
                f"must stay below {_SHORT_OF}, or a wrong answer would show as much knowledge as "
                "a right one."
            )
    return Bounds(held, teachable)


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
